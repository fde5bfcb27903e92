/* A solver as a preconditioner: one round of it, from 0, with no true residual. For defect
 * correction it works on a copy of the matrix in single precision,
 * scaled to fit that type's range. */
#define WEFT_SINGLE_ISA 1
#include "solvers/krylov/state.h"
#include "sparse/vector/any_scalar.h"
WEFT_MODULE(inner_solver)

WEFT_KERNEL(largest_value, (value_type, type), (const void *, x), WEFT_MAX(double, largest)) {
    WEFT_FOR(i)
        weft_reduce_max(largest, s_size_c128(load_value(type, x, i)));
}

WEFT_KERNEL(enter_inner, (value_type, outer), (const void *, r), (const double *, sums),
            (value_type, inner), (void *, unit), (void *, d)) {
    const double norm = norm_from_sums(sums), factor = norm >= 0x1p-1022 ? 1 / norm : 0;
    WEFT_FOR(i) {
        store_value(inner, unit, i, weft_cscale(factor, load_value(outer, r, i)));
        store_value(inner, d, i, weft_czero());
    }
}

WEFT_KERNEL(leave_inner, (value_type, inner), (const krylov_state *, state), (const void *, d),
            (const void *, p), (const double *, sums), (double, scale), (value_type, outer),
            (void *, z)) {
    const weft_c128 owed = state->lanes[0].owed;
    const double factor = scale * norm_from_sums(sums);
    WEFT_FOR(i) {
        weft_c128 value = factor != 0 ? load_value(inner, d, i) : weft_czero();
        if (is_usable(owed))
            value = weft_cadd(value, weft_cmul(owed, load_value(inner, p, i)));
        store_value(outer, z, i, weft_cscale(factor, value));
    }
}
WEFT_END_MODULE

#include "solvers/option_table.h"
#include "solvers/precond/kinds.h"
#include "solvers/solver.h"
#include "sparse/ranks.h"

enum { MOST_QUEUED = 64 }; /* iterations that go in the outer method's graph */

typedef struct {
    weft_solver *solver;
    weft_matrix *single; /* `scale` times the matrix, on its pattern; or NULL */
    void *single_values;
    double scale;
    double *sums; /* of r's squares */
} inner_solver;

static weft_status find_scale(const weft_matrix *a, inner_solver *data) {
    double largest;
    WEFT_TRY(largest_value(a->queue, weft_range(a->csr.entries), VALUE_TYPE(a->scalar),
                           a->csr.values, &largest));
    largest = fmax(largest, 0);
    WEFT_TRY(weft_ranks_sum(a->space, &largest, 1));
    data->scale = 1 / unit_near(largest);
    return WEFT_OK;
}

static weft_status round_matrix(weft_preconditioner *self, inner_solver *data) {
    weft_matrix *a = self->matrix;
    const weft_scalar scalar = weft_single_of(a->scalar);
    WEFT_TRY(weft_need_entries(a, "defect correction"));
    WEFT_TRY(find_scale(a, data));
    if (!data->single_values)
        WEFT_TRY(weft_alloc(a->queue, WEFT_MEMORY_DEVICE, a->csr.entries, weft_scalar_size(scalar),
                            &data->single_values));
    WEFT_TRY(weft_scale_values(a->queue, data->scale,
                               weft_vector_wrap(a->scalar, a->csr.values, a->csr.entries, 1),
                               weft_vector_wrap(scalar, data->single_values, a->csr.entries, 1)));
    if (data->single)
        return weft_matrix_values_changed(data->single);
    weft_csr csr = a->csr;
    csr.values = data->single_values;
    WEFT_TRY(weft_matrix_borrow(a->queue, scalar, &csr, &data->single));
    weft_matrix_distribute(data->single, a->space);
    return WEFT_OK;
}

static bool corrects_defects(const weft_preconditioner *self) {
    return self->asked.solver == WEFT_METHOD_DEFECT_CORRECTION;
}

static weft_options inner_options(weft_preconditioner *self) {
    weft_options *own = &self->options;
    if (own->inner_tol == 0 && !own->inner_iter && corrects_defects(self))
        own->inner_tol = 1e-4;
    WEFT_DEFAULT(own->inner_iter, own->inner_tol != 0 ? 1000 : 10);
    if (own->inner_precond == WEFT_PRECOND_AUTO)
        own->inner_precond =
            weft_has_diagonal(self->matrix) ? WEFT_PRECOND_JACOBI : WEFT_PRECOND_NONE;
    weft_options inner = *own;
    inner.solver = own->inner_solver;
    inner.precond = own->inner_precond;
    inner.progress = NULL;
    /* Its own parts must not be solvers again, or there would be no end to them. */
    weft_precond *const parts[] = {&inner.precond_options.local_precond,
                                   &inner.precond_options.first_precond,
                                   &inner.precond_options.second_precond};
    for (int i = 0; i < 3; ++i)
        *parts[i] = *parts[i] == WEFT_PRECOND_SOLVER ? WEFT_PRECOND_AUTO : *parts[i];
    return inner;
}

/* Allocates all that `apply` needs. Its state says "stopped" until an application starts it. */
static weft_status make_ready(weft_preconditioner *self, inner_solver *data) {
    weft_solver *solver = data->solver;
    const weft_preconditioner *built = solver->preconditioner;
    WEFT_TRY(weft_need_vector(solver, &solver->d));
    WEFT_TRY(weft_ready_work(solver, &solver->work, solver->d, NULL));
    self->varies = true;
    self->keeps_symmetry = self->hermitian && (!built || built->keeps_symmetry);
    self->waits = self->options.inner_tol != 0 || self->options.inner_iter > MOST_QUEUED ||
                  !weft_krylov_can_queue(&solver->work);
    return weft_krylov_aim(&solver->work, 0, 1, 0, 0);
}

static weft_status build(weft_preconditioner *self) {
    weft_matrix *a = self->matrix;
    WEFT_TRY(weft_new_precond_data(self, sizeof(inner_solver)));
    inner_solver *data = self->data;
    data->scale = 1;
    const weft_options options = inner_options(self);
    if (options.precond == WEFT_PRECOND_SOLVER || options.solver == WEFT_METHOD_DEFECT_CORRECTION)
        return weft_fail(WEFT_INVALID_VALUE, "an inner solver cannot hold another one");
    WEFT_TRY(weft_new(a->queue, &data->sums, 3));
    const bool rounds = corrects_defects(self) && !weft_is_single(a->scalar);
    if (rounds && options.precond == WEFT_PRECOND_USER)
        return weft_fail(WEFT_INVALID_VALUE,
                         "defect correction would give the user's preconditioner single precision");
    if (rounds)
        WEFT_TRY(round_matrix(self, data));
    WEFT_TRY(weft_solver_create(rounds ? data->single : a, &options, &data->solver));
    self->options.inner_solver = data->solver->chosen.solver;
    return make_ready(self, data);
}

static weft_status refresh(weft_preconditioner *self) {
    inner_solver *data = self->data;
    if (data->single)
        WEFT_TRY(round_matrix(self, data));
    WEFT_TRY(weft_follow_matrix(data->solver));
    return make_ready(self, data);
}

static weft_status apply(weft_preconditioner *self, const void *r, void *z) {
    const inner_solver *data = self->data;
    weft_solver *solver = data->solver;
    krylov_work *work = &solver->work;
    weft_queue *queue = solver->queue;
    const weft_domain rows = weft_owned_rows(solver);
    const value_type outer = VALUE_TYPE(self->matrix->scalar),
                     inner = VALUE_TYPE(solver->matrix->scalar);
    const double target = fmax(self->options.inner_tol, weft_epsilon_of(solver));
    WEFT_TRY(weft_sum_squares(self->matrix, r, data->sums));
    WEFT_TRY(
        enter_inner(queue, rows, outer, r, data->sums, inner, work->vectors.items[0], solver->d));
    WEFT_TRY(weft_krylov_aim(work, 0, target, self->options.inner_iter, INT64_MAX));
    krylov_state state;
    WEFT_TRY(self->waits ? weft_krylov_run(work, (krylov_listener){0}, &state)
                         : weft_krylov_queue(work, self->options.inner_iter));
    return leave_inner(queue, rows, inner, work->state, solver->d,
                       work->vectors.items[work->now.method->direction], data->sums, data->scale,
                       outer, z);
}

static void release(weft_preconditioner *self) {
    inner_solver *data = self->data;
    if (!data)
        return;
    weft_solver_destroy(data->solver);
    weft_matrix_destroy(data->single);
    weft_free(self->matrix->queue, data->single_values);
    weft_free(self->matrix->queue, data->sums);
    free(data);
}

static void describe(const weft_preconditioner *self, char *text, size_t capacity) {
    const inner_solver *data = self->data;
    const weft_options *inner = &data->solver->chosen;
    snprintf(text, capacity, "at most %" PRId64 " iterations of %s with %s%s",
             self->options.inner_iter, weft_method_names[inner->solver],
             weft_precond_names[inner->precond], data->single ? ", in single precision" : "");
}

const weft_precond_kind weft_inner_solver_kind = {build, refresh, apply, release, describe};
