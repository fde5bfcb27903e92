/* Incomplete factors on a fixed pattern: (L U)(i, j) = A(i, j) wherever the pattern has an entry.
 *
 * A row is eliminated with the rows of U above it. The exact factors take rows by levels. The
 * iterative ones take all at once, with the U of the sweep before. For a Hermitian matrix U is
 * D L^H, so IC is the same elimination,
 * with the diagonal shifted until all pivots have its sign. */
#define WEFT_SINGLE_ISA 1
#include "solvers/precond/schedule.h"
WEFT_MODULE(ilu)

typedef struct {
    weft_csr a, lu;
    value_type type;
    const int64_t *diagonal; /* each row's place of its pivot */
    const void *above;       /* the values that U is read from; NULL for no elimination */
    uint8_t *replaced;       /* for each row, whether its pivot was */
    double stretch;          /* multiplies A's diagonal */
    int32_t hermitian;
} ilu_work;

WEFT_KERNEL(check_pattern, (weft_csr, a), (bool, symmetric), WEFT_ALL(whole)) {
    WEFT_FOR(row) {
        weft_reduce_all(whole, weft_csr_find(a, row, row) >= 0);
        for (int64_t k = weft_csr_start(a, row); symmetric && k < weft_csr_start(a, row + 1); ++k)
            weft_reduce_all(whole, weft_csr_find(a, weft_csr_column(a, k), row) >= 0);
    }
}

WEFT_KERNEL(find_pivots, (weft_csr, lu), (int64_t *, diagonal)) {
    WEFT_FOR(row)
        diagonal[row] = weft_csr_lower_bound(lu, row, row);
}

WEFT_INLINE void load_row(ilu_work w, int64_t row) {
    int64_t from = weft_csr_start(w.a, row);
    const int64_t from_end = weft_csr_start(w.a, row + 1), end = weft_csr_start(w.lu, row + 1);
    for (int64_t k = weft_csr_start(w.lu, row); k < end; ++k) {
        const bool stored =
            from < from_end && weft_csr_column(w.a, from) == weft_csr_column(w.lu, k);
        const weft_c128 value = stored ? load_value(w.type, w.a.values, from++) : weft_czero();
        store_value(w.type, w.lu.values, k,
                    k == w.diagonal[row] ? weft_cscale(w.stretch, value) : value);
    }
}

/* Returns the size of the largest term that went into the pivot. */
WEFT_INLINE double eliminate_row(ilu_work w, int64_t row) {
    const value_type type = w.type;
    const int64_t pivot = w.diagonal[row], end = weft_csr_start(w.lu, row + 1);
    double largest = modulus_of(type, load_value(type, w.lu.values, pivot));
    for (int64_t k = weft_csr_start(w.lu, row); w.above && k < pivot; ++k) {
        const int64_t other = weft_csr_column(w.lu, k), other_end = weft_csr_start(w.lu, other + 1);
        const weft_c128 factor =
            product_of(type, load_value(type, w.lu.values, k),
                       reciprocal_of(type, load_value(type, w.above, w.diagonal[other])));
        store_value(type, w.lu.values, k, factor);
        for (int64_t p = k + 1, q = w.diagonal[other] + 1;
             meet_columns(w.lu.columns, &p, end, &q, other_end); ++p, ++q) {
            const weft_c128 term = product_of(type, factor, load_value(type, w.above, q));
            store_value(type, w.lu.values, p, weft_csub(load_value(type, w.lu.values, p), term));
            largest = p == pivot ? weft_max(largest, modulus_of(type, term)) : largest;
        }
    }
    return largest;
}

/* A pivot that is lost to cancellation gets the size of its terms, or of its row, or 1. */
WEFT_INLINE void factor_row(ilu_work w, int64_t row) {
    load_row(w, row);
    const double terms = eliminate_row(w, row);
    weft_c128 pivot = load_value(w.type, w.lu.values, w.diagonal[row]);
    pivot.im = w.hermitian ? 0 : pivot.im;
    const bool lost = !is_invertible(w.type, pivot) ||
                      modulus_of(w.type, pivot) <= cancellation_of(w.type) * terms;
    if (lost) {
        pivot = weft_complex(terms, 0);
        pivot.re = is_invertible(w.type, pivot) ? terms : largest_in_row(w.type, w.a, row);
        pivot.re = is_invertible(w.type, pivot) ? pivot.re : 1;
        pivot.re = entry_or_zero(w.type, w.a, row, row).re < 0 ? -pivot.re : pivot.re;
    }
    w.replaced[row] = lost;
    store_value(w.type, w.lu.values, w.diagonal[row], pivot);
}

WEFT_KERNEL(factor_rows, (sweep_rows, rows), (sweep_launch, launch), (ilu_work, w)) {
    WEFT_TEAMS(team)
        for (int32_t g = 0; g < launch.count; ++g) {
            const row_group group = g ? launch.groups[g] : launch.first;
            const int each = weft_team_size() >> group.lane_bits;
            WEFT_LANES(lane)
                for (int64_t index = team * each + (lane >> group.lane_bits);
                     !(lane & ((1 << group.lane_bits) - 1)) &&
                     index * launch.block < group.end - group.begin;
                     index += (int64_t)launch.teams * each) {
                    const row_group block = block_of(rows, launch, group, index);
                    for (int64_t p = block.begin; p < block.end; ++p)
                        factor_row(w, rows.order[p]);
                }
            weft_barrier();
        }
}

/* L = U^H D^-1, which sweeps that have not converged do not give by themselves. */
WEFT_KERNEL(mirror_upper, (ilu_work, w)) {
    WEFT_FOR(row)
        for (int64_t k = weft_csr_start(w.lu, row); k < w.diagonal[row]; ++k) {
            const int64_t other = weft_csr_column(w.lu, k);
            store_value(w.type, w.lu.values, k,
                        weft_cscale(1 / load_value(w.type, w.lu.values, w.diagonal[other]).re,
                                    weft_conj(entry_or_zero(w.type, w.lu, other, row))));
        }
}

WEFT_KERNEL(count_pivots, (ilu_work, w), WEFT_SUM(int64_t, positive), WEFT_SUM(int64_t, replaced)) {
    WEFT_FOR(row) {
        weft_reduce_sum(positive, load_value(w.type, w.lu.values, w.diagonal[row]).re > 0);
        weft_reduce_sum(replaced, w.replaced[row]);
    }
}
WEFT_END_MODULE

#include "solvers/precond/factors.h"

/* The shifts that IC tries after none, as fractions of the diagonal. */
static const double FIRST_SHIFT = 0x1p-10, LAST_SHIFT = 0x1p12;

typedef struct {
    weft_matrix *pattern; /* NULL if the matrix's own will do */
    ilu_work work;
    weft_factors factors;
    int64_t positive, replaced;
    double shift;
} ilu;

static bool is_iterative(const weft_preconditioner *self) {
    return self->options.precond == WEFT_PRECOND_ITERATIVE_ILU;
}

static weft_status launch_rows(const ilu *data, sweep_launch launch, ilu_work work) {
    const weft_sweep *lower = &data->factors.lower;
    return factor_rows(lower->queue, weft_sweep_teams(lower, &launch), lower->rows, launch, work);
}

static weft_status factor_exactly(ilu *data) {
    data->work.above = data->work.lu.values;
    for (size_t i = 0; i < data->factors.lower.stages.count; ++i)
        WEFT_TRY(launch_rows(data, data->factors.lower.stages.items[i].forward, data->work));
    return WEFT_OK;
}

/* A first pass copies A. The passes take turns with two arrays, and end on the factors' own. */
static weft_status factor_by_sweeps(const weft_preconditioner *self, const ilu *data) {
    const weft_matrix *a = self->matrix;
    ilu_work work = data->work;
    void *values[2] = {work.lu.values, NULL};
    WEFT_TRY(weft_new_values(a, work.lu.entries, &values[1]));
    weft_status status = WEFT_OK;
    work.above = NULL;
    for (int64_t left = self->options.precond_options.sweeps; left >= 0 && !status; --left) {
        work.lu.values = values[left % 2];
        status = launch_rows(data, weft_launch_at_once(&data->factors.lower), work);
        work.above = work.lu.values;
    }
    weft_free(a->queue, values[1]);
    if (status || !self->hermitian)
        return status;
    return mirror_upper(a->queue, weft_over_rows(&work.lu), work);
}

static weft_status factor(const weft_preconditioner *self, double shift) {
    ilu *data = self->data;
    data->shift = shift;
    data->work.stretch = 1 + shift;
    WEFT_TRY(is_iterative(self) ? factor_by_sweeps(self, data) : factor_exactly(data));
    return count_pivots(self->matrix->queue, weft_range(data->work.lu.rows), data->work,
                        &data->positive, &data->replaced);
}

/* Manteuffel's shifts. The first that works may leave a pivot barely of the right sign, so it is
 * doubled once more. */
static weft_status factor_definite(const weft_preconditioner *self) {
    const ilu *data = self->data;
    int sign;
    WEFT_TRY(weft_need_definite(self, &sign));
    const int64_t wanted = sign > 0 ? self->matrix->csr.rows : 0;
    WEFT_TRY(factor(self, 0));
    for (int in_a_row = 0; data->positive != wanted || in_a_row == 1;) {
        if (data->shift >= LAST_SHIFT)
            return weft_fail(WEFT_UNSUPPORTED,
                             "ic has pivots of both signs even with a shift of %g times the "
                             "diagonal, so the matrix is not definite: try ilut",
                             LAST_SHIFT);
        WEFT_TRY(factor(self, data->shift > 0 ? 2 * data->shift : FIRST_SHIFT));
        in_a_row = data->positive == wanted ? in_a_row + 1 : 0;
    }
    return WEFT_OK;
}

static weft_status refresh(weft_preconditioner *self) {
    const ilu *data = self->data;
    WEFT_TRY(self->options.precond == WEFT_PRECOND_IC ? factor_definite(self) : factor(self, 0));
    self->keeps_symmetry = self->hermitian && data->positive % self->matrix->csr.rows == 0;
    return weft_factors_fill(self, &data->work.lu, &data->factors);
}

static weft_status find_pattern(const weft_preconditioner *self, ilu *data) {
    const weft_matrix *a = self->matrix;
    const int level = (int)self->options.precond_options.fill_level;
    int whole = 0;
    if (!level)
        WEFT_TRY(check_pattern(a->queue, weft_over_rows(&a->csr), a->csr, self->hermitian, &whole));
    if (whole) {
        data->work.lu = a->csr;
        return weft_new_values(a, a->csr.entries, &data->work.lu.values);
    }
    WEFT_TRY(weft_fill_pattern(a, self->hermitian, level, &data->pattern));
    data->work.lu = data->pattern->csr;
    return WEFT_OK;
}

static weft_status build(weft_preconditioner *self) {
    const weft_matrix *a = self->matrix;
    if (is_iterative(self))
        WEFT_DEFAULT(self->options.precond_options.sweeps, 5);
    WEFT_TRY(weft_new_precond_data(self, sizeof(ilu)));
    ilu *data = self->data;
    ilu_work *work = &data->work;
    *work = (ilu_work){.a = a->csr, .type = VALUE_TYPE(a->scalar), .hermitian = self->hermitian};
    WEFT_TRY(find_pattern(self, data));
    WEFT_TRY(weft_new(a->queue, &work->diagonal, a->csr.rows));
    WEFT_TRY(weft_new(a->queue, &work->replaced, a->csr.rows));
    WEFT_TRY(find_pivots(a->queue, weft_over_rows(&work->lu), work->lu, (int64_t *)work->diagonal));
    WEFT_TRY(weft_factors_build(self, &work->lu, !is_iterative(self), &data->factors));
    return refresh(self);
}

static weft_status apply(weft_preconditioner *self, const void *r, void *z) {
    return weft_factors_solve(&((ilu *)self->data)->factors, r, z);
}

static void release(weft_preconditioner *self) {
    ilu *data = self->data;
    if (!data)
        return;
    weft_queue *queue = self->matrix->queue;
    if (!data->pattern)
        weft_free(queue, data->work.lu.values);
    weft_matrix_destroy(data->pattern);
    weft_free(queue, data->work.diagonal);
    weft_free(queue, data->work.replaced);
    weft_factors_free(queue, &data->factors);
    free(data);
}

static void describe(const weft_preconditioner *self, char *text, size_t capacity) {
    const ilu *data = self->data;
    weft_factors_describe(self, &data->factors, data->replaced, text, capacity);
    if (data->shift > 0)
        snprintf(text + strlen(text), capacity - strlen(text), ", diagonal shifted by %g of itself",
                 data->shift);
}

const weft_precond_kind weft_ilu_kind = {build, refresh, apply, release, describe};
