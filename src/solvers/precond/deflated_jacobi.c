/* Jacobi plus an exact correction along the constant vector e:
 *
 *     z = D^-1 r + e (e, r) / (e, A e)
 *
 * On the Laplacian of a well-connected graph, that vector is all that Jacobi is slow on. */
#define WEFT_SINGLE_ISA 1
#include "sparse/vector/any_scalar.h"
WEFT_MODULE(deflated_jacobi)

WEFT_KERNEL(sum_values, (value_type, type), (const void *, values), WEFT_SUM(double, re),
            WEFT_SUM(double, im), WEFT_SUM(double, sizes)) {
    WEFT_FOR(k) {
        const weft_c128 value = load_value(type, values, k);
        weft_reduce_sum(re, value.re);
        weft_reduce_sum(im, value.im);
        weft_reduce_sum(sizes, s_size_c128(value));
    }
}

WEFT_KERNEL(scale_and_shift, (value_type, type), (const void *, inverse), (weft_c128, weight),
            (const weft_c128 *, sum), (const void *, r), (void *, z)) {
    const weft_c128 shift = weft_cmul(weight, *sum);
    WEFT_FOR(i)
        store_value(
            type, z, i,
            weft_cadd(weft_cmul(load_value(type, inverse, i), load_value(type, r, i)), shift));
}
WEFT_END_MODULE

#include "solvers/precond/kinds.h"
#include "sparse/ranks.h"

typedef struct {
    void *inverse;
    double *sums;     /* on the device, as sum_values gives them */
    weft_c128 weight; /* 1 / (e, A e), or 0 if e is in the null space */
} deflation;

static weft_status sum_over_ranks(const weft_matrix *a, const void *values, int64_t count,
                                  double *sums) {
    WEFT_TRY(sum_values(a->queue, weft_range(count), VALUE_TYPE(a->scalar), values, sums, sums + 1,
                        sums + 2));
    return weft_sum_over_ranks(a, sums, 3);
}

static weft_status refresh(weft_preconditioner *self) {
    const weft_matrix *a = self->matrix;
    deflation *data = self->data;
    WEFT_TRY(weft_invert_diagonal(a, data->inverse, NULL));
    double sums[3];
    WEFT_TRY(sum_over_ranks(a, a->csr.values, a->csr.entries, data->sums));
    WEFT_TRY(weft_copy(a->queue, sums, data->sums, sizeof sums));
    const weft_c128 energy = weft_complex(sums[0], self->hermitian ? 0 : sums[1]);
    const double rounding = (weft_is_single(a->scalar) ? 1e-6 : 1e-13) * sums[2];
    data->weight =
        weft_cabs(energy) > rounding ? weft_cdiv(weft_complex(1, 0), energy) : weft_czero();
    return WEFT_OK;
}

static weft_status build(weft_preconditioner *self) {
    const weft_matrix *a = self->matrix;
    WEFT_TRY(weft_need_entries(a, "deflated-jacobi"));
    WEFT_TRY(weft_new_precond_data(self, sizeof(deflation)));
    deflation *data = self->data;
    self->keeps_symmetry = self->hermitian;
    self->waits = a->space;
    WEFT_TRY(weft_new_values(a, a->csr.rows, &data->inverse));
    WEFT_TRY(weft_new(a->queue, &data->sums, 3));
    return refresh(self);
}

static weft_status apply(weft_preconditioner *self, const void *r, void *z) {
    const weft_matrix *a = self->matrix;
    const deflation *data = self->data;
    WEFT_TRY(sum_over_ranks(a, r, a->csr.rows, data->sums));
    return scale_and_shift(a->queue, weft_range(a->csr.rows), VALUE_TYPE(a->scalar), data->inverse,
                           data->weight, (const weft_c128 *)data->sums, r, z);
}

static void release(weft_preconditioner *self) {
    deflation *data = self->data;
    if (!data)
        return;
    weft_free_all(self->matrix->queue, data->inverse, data->sums);
    free(data);
}

const weft_precond_kind weft_deflated_jacobi_kind = {
    .build = build, .refresh = refresh, .apply = apply, .release = release};
