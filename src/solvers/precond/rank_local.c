/* Block Jacobi across ranks: a local preconditioner sees only the columns that its rank owns. */
#include "solvers/precond/kinds.h"

typedef struct {
    weft_matrix *block;
    weft_preconditioner *inner;
    double *votes; /* on the device; taken first, so that a rank that fails can still say so */
} rank_local;

enum { FAILED, UNSYMMETRIC, VARIES, WAITS, VOTES };

/* Ranks that disagreed on these would go on to different methods, and wait for each other. */
static weft_status agree(weft_preconditioner *self, weft_status status) {
    const rank_local *data = self->data;
    const weft_preconditioner *inner = status ? NULL : data->inner;
    weft_queue *queue = self->matrix->queue;
    double votes[VOTES] = {!inner, inner && !inner->keeps_symmetry, inner && inner->varies,
                           inner && inner->waits};
    WEFT_TRY(weft_copy(queue, data->votes, votes, sizeof votes));
    WEFT_TRY(weft_sum_over_ranks(self->matrix, data->votes, VOTES));
    WEFT_TRY(weft_copy(queue, votes, data->votes, sizeof votes));
    self->keeps_symmetry = votes[UNSYMMETRIC] == 0;
    self->varies = votes[VARIES] > 0;
    self->waits = votes[WAITS] > 0;
    if (inner)
        self->options.precond_options = inner->options.precond_options;
    if (status || votes[FAILED] == 0)
        return status;
    return weft_fail(WEFT_UNSUPPORTED, "the set-up of %s failed on another rank",
                     weft_precond_names[self->options.precond]);
}

static weft_status build_block(weft_preconditioner *self) {
    rank_local *data = self->data;
    const int64_t rows = self->matrix->csr.rows;
    WEFT_TRY(weft_matrix_block(self->matrix, 0, 0, rows, rows, &data->block));
    return weft_inner_precond(self, data->block, self->options, self->hermitian, &data->inner);
}

static weft_status build(weft_preconditioner *self) {
    const weft_matrix *a = self->matrix;
    WEFT_TRY(weft_need_entries(a, weft_precond_names[self->options.precond]));
    if (!a->neighbours.exchange) {
        WEFT_TRY(weft_check_square(weft_precond_names[self->options.precond], a));
        self->kind = a->csr.rows ? weft_local_kind_of(self->options.precond) : &weft_none_kind;
        return self->kind->build(self);
    }
    WEFT_TRY(weft_new_precond_data(self, sizeof(rank_local)));
    WEFT_TRY(weft_new(a->queue, &((rank_local *)self->data)->votes, VOTES));
    return agree(self, build_block(self));
}

static weft_status refresh(weft_preconditioner *self) {
    const rank_local *data = self->data;
    const weft_status status = weft_refill_part(self->matrix, NULL, NULL, data->block);
    return agree(self, status ? status : weft_precond_update(data->inner, self->hermitian));
}

static weft_status apply(weft_preconditioner *self, const void *r, void *z) {
    return weft_precond_apply(((rank_local *)self->data)->inner, r, z);
}

static void release(weft_preconditioner *self) {
    rank_local *data = self->data;
    if (!data)
        return;
    weft_precond_destroy(data->inner);
    weft_matrix_destroy(data->block);
    weft_free(self->matrix->queue, data->votes);
    free(data);
}

static void describe(const weft_preconditioner *self, char *text, size_t capacity) {
    snprintf(text, capacity, "block Jacobi across ranks");
    weft_describe_inner(((rank_local *)self->data)->inner, "on this rank, ", text, capacity);
}

const weft_precond_kind weft_rank_local_kind = {build, refresh, apply, release, describe};
