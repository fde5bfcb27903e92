/* Sparse approximate inverses. Row i, with the columns J, comes from one small Cholesky factor L:
 *
 *     FSAI   M^-1 = G^H G      L L^H = A(J, J)              G(i, J) is the last row of L^-1
 *     SPAI   least |M^-1 A - I|  L L^H = A(J, :) A(J, :)^H  M^-1(i, J)^H = (L L^H)^-1 A(J, i)
 *
 * A column of J that would spoil the factor's definiteness is left out. */
#define WEFT_SINGLE_ISA 1
#include "solvers/precond/numbers.h"
WEFT_MODULE(approximate_inverse)

/* One worker's share of an array of doubles or pairs: the packed rows of L, with reciprocals on
 * the diagonal, and then one more row for the right-hand side. */
typedef struct {
    value_type type;
    void *values;
    int64_t start, stride;
} packed_factor;

WEFT_INLINE weft_c128 factor_at(packed_factor l, int i, int j) {
    return load_value(l.type, l.values, l.start + (i * (i + 1) / 2 + j) * l.stride);
}

WEFT_INLINE void set_factor(packed_factor l, int i, int j, weft_c128 value) {
    store_value(l.type, l.values, l.start + (i * (i + 1) / 2 + j) * l.stride, value);
}

/* Turns the first `count` entries of row i from the matrix's into the factor's. */
WEFT_INLINE void factor_packed_row(packed_factor l, int i, int count) {
    for (int j = 0; j < count; ++j) {
        const weft_c128 given = factor_at(l, i, j);
        weft_c128 sum = given;
        for (int k = 0; k < j; ++k)
            sum = weft_csub(sum,
                            product_of(l.type, factor_at(l, i, k), weft_conj(factor_at(l, j, k))));
        if (j < i)
            set_factor(l, i, j, weft_cscale(factor_at(l, j, j).re, sum));
        else
            set_factor(l, i, i, weft_complex(sum.re > 1e-13 * given.re ? 1 / sqrt(sum.re) : 0, 0));
    }
}

/* Multiplies row `size` by L^-1, from the right. */
WEFT_INLINE void divide_by_factor(packed_factor l, int size) {
    for (int i = size; i-- > 0;) {
        const weft_c128 y = weft_cscale(factor_at(l, i, i).re, factor_at(l, size, i));
        set_factor(l, size, i, y);
        for (int j = 0; j < i; ++j)
            set_factor(l, size, j,
                       weft_csub(factor_at(l, size, j), product_of(l.type, y, factor_at(l, i, j))));
    }
}

typedef struct {
    weft_csr a, m;
    value_type type;
    double sign;          /* FSAI: of the diagonal */
    const double *scales; /* SPAI: of the rows, so that their products stay in range */
} inverse_work;

WEFT_INLINE void fsai_row(inverse_work w, packed_factor l, int64_t row) {
    const int64_t begin = new_offsets(w.m)[row];
    const int32_t *columns = w.m.columns + begin;
    const int size = (int)row_entries(w.m, row);
    for (int i = 0; i < size; ++i) {
        int64_t k = weft_csr_start(w.a, columns[i]);
        const int64_t end = weft_csr_start(w.a, columns[i] + 1);
        for (int j = 0; j <= i; ++j) {
            if (weft_csr_column(w.a, k) < columns[j]) /* the diagonal is stored, and stops it */
                k = seek_column(w.a.columns, k, end, columns[j] + w.a.base);
            set_factor(l, i, j,
                       weft_csr_column(w.a, k) == columns[j]
                           ? weft_cscale(w.sign, load_value(w.type, w.a.values, k))
                           : weft_czero());
        }
        factor_packed_row(l, i, i + 1);
        set_factor(l, size, i, weft_complex(i == size - 1, 0));
    }
    if (factor_at(l, size - 1, size - 1).re > 0)
        divide_by_factor(l, size);
    else /* A(J, J) is not definite, and Jacobi's row is the safe one */
        set_factor(l, size, size - 1,
                   weft_complex(1 / sqrt(w.sign * entry_or_zero(w.type, w.a, row, row).re), 0));
    for (int j = 0; j < size; ++j)
        store_value(w.type, w.m.values, begin + j, factor_at(l, size, j));
}

WEFT_INLINE weft_c128 inner_of_rows(inverse_work w, int64_t i, int64_t j) {
    const int64_t p_end = weft_csr_start(w.a, i + 1), q_end = weft_csr_start(w.a, j + 1);
    weft_c128 sum = weft_czero();
    for (int64_t p = weft_csr_start(w.a, i), q = weft_csr_start(w.a, j);
         meet_columns(w.a.columns, &p, p_end, &q, q_end); ++p, ++q)
        sum = weft_cadd(
            sum,
            product_of(w.type, weft_cscale(w.scales[i], load_value(w.type, w.a.values, p)),
                       weft_cscale(w.scales[j], weft_conj(load_value(w.type, w.a.values, q)))));
    return sum;
}

/* Each row's scale, and after those its squared norm, which many rows of the inverse need. */
WEFT_KERNEL(measure_rows_of_a, (inverse_work, w), (double *, scales)) {
    WEFT_FOR(row) {
        scales[row] = row_scale_of(w.type, w.a, row);
        scales[w.a.rows + row] = inner_of_rows(w, row, row).re;
    }
}

WEFT_INLINE void spai_row(inverse_work w, packed_factor l, int64_t row) {
    const int64_t begin = new_offsets(w.m)[row];
    const int32_t *columns = w.m.columns + begin;
    const int size = (int)row_entries(w.m, row);
    for (int i = 0; i < size; ++i) {
        for (int j = 0; j < i; ++j)
            set_factor(l, i, j, inner_of_rows(w, columns[i], columns[j]));
        set_factor(l, i, i, weft_complex(w.scales[w.a.rows + columns[i]], 0));
        factor_packed_row(l, i, i + 1);
        set_factor(l, size, i,
                   weft_cscale(w.scales[columns[i]],
                               weft_conj(entry_or_zero(w.type, w.a, columns[i], row))));
    }
    factor_packed_row(l, size, size);
    divide_by_factor(l, size);
    bool empty = true;
    for (int j = 0; j < size; ++j)
        empty &= modulus_of(l.type, factor_at(l, size, j)) == 0;
    for (int j = 0; j < size; ++j) /* a row of zeros would make the inverse singular */
        store_value(w.type, w.m.values, begin + j,
                    weft_cscale(w.scales[columns[j]], empty ? weft_complex(columns[j] == row, 0)
                                                            : factor_at(l, size, j)));
}

/* Workers take turns with runs of rows. */
WEFT_KERNEL(invert_rows, (inverse_work, w), (packed_factor, room), (int64_t, workers),
            (int64_t, run)) {
    WEFT_FOR(worker) {
        packed_factor l = room;
        l.start *= worker;
        for (int64_t first = worker * run; first < w.m.rows; first += workers * run)
            for (int64_t row = first; row < weft_min(first + run, w.m.rows); ++row)
                if (w.scales)
                    spai_row(w, l, row);
                else
                    fsai_row(w, l, row);
    }
}
WEFT_END_MODULE

#include "solvers/precond/kinds.h"

enum {
    LONGEST_FSAI_ROW = 48,
    LONGEST_SPAI_ROW = 32,
    ROOM_VALUES = 1 << 25, /* for all the workers' factors */
    CPU_WORKERS = 256,
    CPU_RUN = 64
};

typedef struct {
    weft_matrix *m, *adjoint; /* FSAI alone has the second, and `middle` */
    void *middle;
    int sign;
} approximate_inverse;

static bool is_factored(const weft_preconditioner *self) {
    return self->options.precond == WEFT_PRECOND_FSAI;
}

/* A wide device's workers interleave their factors, and a CPU's keep theirs in one piece. */
static weft_status solve_rows(weft_queue *queue, inverse_work work) {
    int64_t longest;
    WEFT_TRY(weft_longest_row(queue, &work.m, &longest));
    const bool wide = weft_is_wide(queue);
    const int64_t each = (longest + 1) * (longest + 2) / 2, run = wide ? 1 : CPU_RUN;
    const int64_t workers =
        weft_min((work.m.rows + run - 1) / run, wide ? ROOM_VALUES / each : CPU_WORKERS);
    packed_factor room = {{work.type.parts, 0}, NULL, wide ? 1 : each, wide ? workers : 1};
    WEFT_TRY(weft_alloc(queue, WEFT_MEMORY_DEVICE, workers * each, work.type.parts * sizeof(double),
                        &room.values));
    const weft_status status =
        invert_rows(queue, weft_with_cost(weft_range(workers), (double)(16 * run * each)), work,
                    room, workers, run);
    weft_free(queue, room.values);
    return status;
}

static weft_status refresh_spai(const weft_matrix *a, inverse_work work) {
    double *scales;
    WEFT_TRY(weft_new(a->queue, &scales, 2 * a->csr.rows));
    work.scales = scales;
    weft_status status = measure_rows_of_a(a->queue, weft_over_rows(&a->csr), work, scales);
    status = status ? status : solve_rows(a->queue, work);
    weft_free(a->queue, scales);
    return status;
}

static weft_status refresh_fsai(const weft_preconditioner *self, inverse_work work) {
    const weft_matrix *a = self->matrix;
    approximate_inverse *data = self->data;
    WEFT_TRY(weft_need_definite(self, &data->sign));
    work.sign = data->sign;
    WEFT_TRY(solve_rows(a->queue, work));
    WEFT_TRY(weft_csr_transpose_values(a->queue, a->scalar, &work.m, true, &data->adjoint->csr));
    return weft_take_inverse(self, data->adjoint);
}

static weft_status refresh(weft_preconditioner *self) {
    const weft_matrix *a = self->matrix;
    const approximate_inverse *data = self->data;
    const inverse_work work = {.a = a->csr, .m = data->m->csr, .type = VALUE_TYPE(a->scalar)};
    WEFT_TRY(is_factored(self) ? refresh_fsai(self, work) : refresh_spai(a, work));
    return weft_take_inverse(self, data->m);
}

static weft_status build(weft_preconditioner *self) {
    const weft_matrix *a = self->matrix;
    const bool factored = is_factored(self);
    int64_t *power = &self->options.precond_options.pattern_power;
    WEFT_DEFAULT(*power, 1);
    WEFT_TRY(weft_new_precond_data(self, sizeof(approximate_inverse)));
    approximate_inverse *data = self->data;
    WEFT_TRY(weft_inverse_pattern(a, *power, factored,
                                  factored ? LONGEST_FSAI_ROW : LONGEST_SPAI_ROW, &data->m));
    if (factored) {
        weft_csr t = {0};
        WEFT_TRY(
            weft_finish_matrix(weft_csr_transpose_pattern(a->queue, a->scalar, &data->m->csr, &t),
                               a, &t, &data->adjoint));
        WEFT_TRY(weft_new_values(a, a->csr.rows, &data->middle));
    }
    self->keeps_symmetry = factored;
    return refresh(self);
}

static weft_status apply(weft_preconditioner *self, const void *r, void *z) {
    const approximate_inverse *data = self->data;
    if (!data->adjoint)
        return weft_multiply_onto(data->m, 1, r, NULL, z);
    WEFT_TRY(weft_multiply_onto(data->m, 1, r, NULL, data->middle));
    return weft_multiply_onto(data->adjoint, data->sign, data->middle, NULL, z);
}

static void release(weft_preconditioner *self) {
    approximate_inverse *data = self->data;
    if (!data)
        return;
    weft_matrix_destroy(data->m);
    weft_matrix_destroy(data->adjoint);
    weft_free(self->matrix->queue, data->middle);
    free(data);
}

static void describe(const weft_preconditioner *self, char *text, size_t capacity) {
    snprintf(text, capacity, "%" PRId64 " entries%s",
             ((approximate_inverse *)self->data)->m->csr.entries,
             is_factored(self) ? " in each factor" : "");
}

const weft_precond_kind weft_approximate_inverse_kind = {build, refresh, apply, release, describe};
