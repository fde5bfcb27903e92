/* Local preconditioners across ranks. Most see only the columns that their rank owns, which is
 * block Jacobi. Schwarz also sees some layers of the neighbours' rows. A direct solve sees all, on
 * one. */
#include "solvers/direct/direct.h"
#include "solvers/precond/kinds.h"
#include "sparse/ranks.h"

typedef struct {
    weft_matrix *block;
    weft_preconditioner *inner;
    /* Unless the block has just the rank's rows:
     * the space of its rows, and room for its vectors. */
    weft_space *space;
    void *r, *z;
} rank_local;

static bool gathers(const weft_preconditioner *self) {
    return self->asked.precond == WEFT_PRECOND_DIRECT;
}

/* A partition says nothing of other ranks' rows, so its subdomains stay within the rank. */
static int64_t layers_of(const weft_preconditioner *self) {
    const weft_precond name = self->asked.precond;
    const weft_precond_options *options = &self->asked.precond_options;
    if ((name != WEFT_PRECOND_SCHWARZ && name != WEFT_PRECOND_RAS) || options->partition)
        return 0;
    return options->overlap ? weft_max(options->overlap, 0) : 1;
}

static weft_status cut_block(const weft_preconditioner *self, weft_matrix **block,
                             weft_space **space) {
    const weft_matrix *a = self->matrix;
    if (layers_of(self))
        return weft_overlap_matrix(a, layers_of(self), block, space);
    if (!gathers(self))
        return weft_matrix_block(a, 0, 0, a->csr.rows, a->csr.rows, block);
    WEFT_TRY(weft_gather_matrix(a, weft_max(weft_busy_ranks(a->space), 1), block, space));
    weft_space_release((*block)->space);
    (*block)->space = NULL;
    return WEFT_OK;
}

/* Ranks that disagreed on these would go on to different methods, and wait for each other. */
static weft_status share_findings(weft_preconditioner *self) {
    const weft_preconditioner *inner = ((const rank_local *)self->data)->inner;
    const weft_direct_options *direct = &inner->options.direct;
    const bool restricted = self->asked.precond == WEFT_PRECOND_RAS && layers_of(self);
    const bool has_rows = inner->matrix->csr.rows;
    double found[] = {restricted || (has_rows && !inner->keeps_symmetry), inner->varies,
                      has_rows ? direct->shift : -INFINITY, has_rows ? direct->factorization : 0};
    WEFT_TRY(weft_ranks_max(self->matrix->space, found, 4));
    self->keeps_symmetry = found[0] == 0;
    self->varies = found[1] > 0;
    self->waits = true;
    self->options.precond_options = inner->options.precond_options;
    if (gathers(self) && isfinite(found[2]))
        self->options.direct =
            (weft_direct_options){(int)found[3], found[2], self->asked.direct.least_squares, 0};
    return WEFT_OK;
}

static weft_status build_across_ranks(weft_preconditioner *self) {
    WEFT_TRY(weft_new_precond_data(self, sizeof(rank_local)));
    rank_local *data = self->data;
    WEFT_TRY(cut_block(self, &data->block, &data->space));
    const int64_t rows = data->block->csr.rows;
    weft_options options = self->options;
    if (layers_of(self))
        WEFT_DEFAULT(options.precond_options.subdomains, weft_max(rows / WEFT_SUBDOMAIN_ROWS, 1));
    if (data->space) {
        WEFT_TRY(weft_new_values(self->matrix, rows, &data->r));
        WEFT_TRY(weft_new_values(self->matrix, rows, &data->z));
    }
    options.precond = rows ? options.precond : WEFT_PRECOND_NONE;
    WEFT_TRY(weft_inner_precond(self, data->block, options, self->hermitian, &data->inner));
    return share_findings(self);
}

static weft_status build(weft_preconditioner *self) {
    const weft_matrix *a = self->matrix;
    if (!a->space && gathers(self)) {
        self->kind = &weft_direct_kind;
        return self->kind->build(self);
    }
    WEFT_TRY(weft_need_entries(a, weft_precond_names[self->options.precond]));
    if (a->space)
        return build_across_ranks(self);
    WEFT_TRY(weft_check_square(weft_precond_names[self->options.precond], a));
    self->kind = a->csr.rows ? weft_local_kind_of(self->options.precond) : &weft_none_kind;
    return self->kind->build(self);
}

static weft_status cut_again(const weft_preconditioner *self, weft_matrix *block) {
    weft_matrix *fresh = NULL;
    weft_space *space = NULL;
    weft_status status = cut_block(self, &fresh, &space);
    status = status ? status : weft_refill_part(fresh, NULL, NULL, block);
    weft_matrix_destroy(fresh);
    weft_space_release(space);
    return status;
}

static weft_status refresh(weft_preconditioner *self) {
    const rank_local *data = self->data;
    WEFT_TRY(data->space ? cut_again(self, data->block)
                         : weft_refill_part(self->matrix, NULL, NULL, data->block));
    WEFT_TRY(weft_precond_update(data->inner, self->hermitian));
    return share_findings(self);
}

static weft_status apply(weft_preconditioner *self, const void *r, void *z) {
    const rank_local *data = self->data;
    const weft_matrix *a = self->matrix;
    const size_t size = weft_scalar_size(a->scalar);
    if (!data->space)
        return weft_precond_apply(data->inner, r, z);
    if (gathers(self)) {
        WEFT_TRY(weft_gather_vector(data->space, size, r, data->r));
        WEFT_TRY(weft_precond_apply(data->inner, data->r, data->z));
        return weft_spread_vector(data->space, size, data->z, z);
    }
    WEFT_TRY(weft_copy_async(a->queue, data->r, r, a->csr.rows * size));
    WEFT_TRY(weft_exchange(data->space, data->r, size));
    WEFT_TRY(weft_precond_apply(data->inner, data->r, data->z));
    if (self->asked.precond == WEFT_PRECOND_SCHWARZ)
        WEFT_TRY(weft_accumulate(data->space, a->scalar, data->z));
    return weft_copy_async(a->queue, z, data->z, a->csr.rows * size);
}

static void release(weft_preconditioner *self) {
    rank_local *data = self->data;
    if (!data)
        return;
    weft_precond_destroy(data->inner);
    weft_matrix_destroy(data->block);
    weft_space_release(data->space);
    weft_free(self->matrix->queue, data->r);
    weft_free(self->matrix->queue, data->z);
    free(data);
}

static void describe(const weft_preconditioner *self, char *text, size_t capacity) {
    snprintf(text, capacity, "%s",
             gathers(self)     ? "gathered on one rank"
             : layers_of(self) ? "overlapping across ranks"
                               : "block Jacobi across ranks");
    weft_describe_inner(((rank_local *)self->data)->inner, "on this rank, ", text, capacity);
}

const weft_precond_kind weft_rank_local_kind = {build, refresh, apply, release, describe};
