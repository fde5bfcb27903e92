/* Dense LU and QR, for small systems. They need no library. */
#include "solvers/direct/direct.h"

#include <complex.h>

typedef struct {
    int64_t rows, rank;
    void *values;
    int32_t *pivots; /* what was exchanged with k at step k */
    double *weights; /* of QR's reflections */
} dense_state;

#define number double
#define N(name) real_##name
#define CONJ(x) (x)
#define ABS(x) fabs(x)
#include "solvers/direct/dense_numbers.h"

#define number double _Complex
#define N(name) complex_##name
#define CONJ(x) conj(x)
#define ABS(x) cabs(x)
#include "solvers/direct/dense_numbers.h"

static weft_status analyse_lu(direct_factors *factors, const direct_matrix *a) {
    if (a->rows > WEFT_MOST_DENSE_ROWS)
        return weft_fail(WEFT_UNSUPPORTED, "a dense factorization takes up to %d rows, not %d",
                         WEFT_MOST_DENSE_ROWS, a->rows);
    factors->entries = (double)a->rows * a->rows;
    factors->flops = factors->entries * a->rows * 2 / 3;
    dense_state *self = factors->data = calloc(1, sizeof *self);
    if (!self)
        return weft_no_host_memory();
    self->rows = a->rows;
    self->values = malloc(sizeof(double) * a->rows * a->rows * a->parts + 1);
    self->pivots = malloc((a->rows + 1) * sizeof *self->pivots);
    self->weights = malloc((a->rows + 1) * sizeof *self->weights);
    return self->values && self->pivots && self->weights ? WEFT_OK : weft_no_host_memory();
}

static weft_status analyse_qr(direct_factors *factors, const direct_matrix *a) {
    const weft_status status = analyse_lu(factors, a);
    factors->flops *= 3;
    return status;
}

static dense_state *spread(direct_factors *factors, const direct_matrix *a) {
    dense_state *self = factors->data;
    const size_t size = a->parts * sizeof(double);
    memset(self->values, 0, size * a->rows * a->rows);
    for (int32_t row = 0; row < a->rows; ++row)
        for (int32_t k = a->offsets[row]; k < a->offsets[row + 1]; ++k)
            memcpy((char *)self->values + size * (a->columns[k] * self->rows + row),
                   (const char *)a->values + size * k, size);
    return self;
}

static weft_status factor_lu(direct_factors *factors, const direct_matrix *a) {
    dense_state *self = spread(factors, a);
    (a->parts == 2 ? complex_lu_factor : real_lu_factor)(self);
    factors->broke_down = self->rank < self->rows;
    return WEFT_OK;
}

static weft_status factor_qr(direct_factors *factors, const direct_matrix *a) {
    (a->parts == 2 ? complex_qr_factor : real_qr_factor)(spread(factors, a));
    return WEFT_OK;
}

static weft_status solve_lu(direct_factors *factors, const direct_matrix *a, double *x) {
    (a->parts == 2 ? complex_lu_solve : real_lu_solve)(factors->data, x);
    return WEFT_OK;
}

static weft_status solve_qr(direct_factors *factors, const direct_matrix *a, double *x) {
    (a->parts == 2 ? complex_qr_solve : real_qr_solve)(factors->data, x);
    return WEFT_OK;
}

static void release(direct_factors *factors) {
    dense_state *self = factors->data;
    free(self->values);
    free(self->pivots);
    free(self->weights);
    free(self);
}

const direct_engine weft_lu_engine = {"dense LU", analyse_lu, factor_lu, solve_lu, release};
const direct_engine weft_qr_engine = {"dense QR", analyse_qr, factor_qr, solve_qr, release};
