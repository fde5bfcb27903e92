/* Multigrid as a preconditioner: building its levels, giving them new values, and freeing them. */
#include "solvers/multigrid/coarsen.h"
#include "solvers/multigrid/cycle.h"
#include "sparse/product/columns.h"
#include "support/array.h"

#include <stdlib.h>

/* A level that keeps more of the rows above it would cost more than it gains. */
static const double MOST_KEPT = 0.8;

static int64_t all_rows(const weft_level *level) {
    return weft_total_indices(level->matrix->space, level->matrix->csr.rows);
}

/* Says in `*added` whether there is a new level. */
static weft_status add_level(weft_hierarchy *hierarchy, rough_real **reach, weft_modes *modes,
                             bool *added) {
    const weft_multigrid_options *options = hierarchy->options;
    weft_level *level = &hierarchy->levels[hierarchy->count - 1];
    const bool given = hierarchy->count <= options->given_levels;
    *added =
        hierarchy->count < options->max_levels && (given || all_rows(level) > options->coarse_rows);
    WEFT_TRY(
        weft_measure_level(level, hierarchy->count > 1 ? level - 1 : NULL, *added ? reach : NULL));
    if (!*added)
        return WEFT_OK;
    int64_t coarse_rows;
    WEFT_TRY(weft_coarsen(hierarchy, *reach, modes, &coarse_rows));
    double rows = (double)coarse_rows;
    WEFT_TRY(weft_ranks_sum(level->matrix->space, &rows, 1));
    *added = rows > 0 && (given || rows <= MOST_KEPT * (double)all_rows(level));
    if (!*added) {
        weft_free_transfer(hierarchy->queue, &level->down);
        return WEFT_OK;
    }
    WEFT_TRY(weft_galerkin(level, &level[1].matrix));
    ++hierarchy->count;
    return weft_gather_last_level(hierarchy, modes);
}

static weft_status add_levels(weft_hierarchy *hierarchy, weft_modes *modes) {
    weft_status status = WEFT_OK;
    for (bool added = true; added && !status;) {
        rough_real *reach = NULL;
        status = add_level(hierarchy, &reach, modes, &added);
        weft_free(hierarchy->queue, reach);
    }
    return status;
}

/* The transfers stay as they are, and all that follows from them is done again. */
static weft_status take_new_values(weft_hierarchy *hierarchy) {
    for (int depth = 0; depth < hierarchy->count; ++depth) {
        weft_level *level = &hierarchy->levels[depth];
        WEFT_TRY(weft_measure_level(level, depth ? level - 1 : NULL, NULL));
        if (depth + 1 == hierarchy->count)
            break;
        weft_csr *coarse = &level[1].matrix->csr;
        WEFT_TRY(weft_need_array(hierarchy->queue, coarse->entries,
                                 weft_scalar_size(hierarchy->scalar), &coarse->values));
        WEFT_TRY(weft_galerkin(level, &level[1].matrix));
    }
    return weft_prepare_cycle(hierarchy);
}

static weft_status refresh(weft_preconditioner *self) {
    weft_hierarchy *hierarchy = self->data;
    ++hierarchy->updates;
    return take_new_values(hierarchy);
}

/* A smoother must suit the matrix that it multiplies by, so the finest level is never kept. */
static weft_status keep(weft_preconditioner *self) {
    weft_hierarchy *hierarchy = self->data;
    ++hierarchy->updates;
    if (hierarchy->count == 1)
        return take_new_values(hierarchy);
    weft_level *finest = hierarchy->levels;
    const double before = finest->most_sum;
    WEFT_TRY(weft_measure_level(finest, NULL, NULL));
    /* The cycle's factor was chosen for the old values, and their range. */
    const bool near = finest->most_sum < 16 * before && before < 16 * finest->most_sum;
    return near ? weft_prepare_finest(hierarchy) : take_new_values(hierarchy);
}

static weft_status widen(weft_preconditioner *self) {
    return weft_widen_cycle(self->data);
}

static weft_status apply_interleaved(weft_preconditioner *self, const void *r, void *z) {
    return weft_run_cycle(self->data, COLUMNS, r, z);
}

static weft_status build(weft_preconditioner *self) {
    weft_matrix *matrix = self->matrix;
    weft_multigrid_options *options = &self->options.multigrid;
    WEFT_TRY(weft_need_entries(matrix, "multigrid"));
    weft_hierarchy *hierarchy = self->data = malloc(sizeof *hierarchy);
    if (!hierarchy)
        return weft_no_host_memory();
    *hierarchy = (weft_hierarchy){.queue = matrix->queue,
                                  .options = options,
                                  .hermitian = self->hermitian,
                                  .scalar = matrix->scalar,
                                  .levels[0].matrix = matrix,
                                  .count = 1};
    weft_modes modes;
    weft_status status = weft_first_modes(matrix, options, &modes);
    weft_settle_multigrid(options, self->hermitian, weft_is_wide(matrix->queue), &modes);
    status = status ? status : add_levels(hierarchy, &modes);
    weft_free(matrix->queue, modes.values);
    WEFT_TRY(status);
    self->varies = options->cycle == WEFT_CYCLE_K;
    self->keeps_symmetry = options->cycle != WEFT_CYCLE_F && !options->restrictions;
    self->waits = matrix->space;
    self->keep = keep;
    WEFT_TRY(weft_prepare_null_space(hierarchy));
    if (!self->varies && options->smoother != WEFT_SMOOTHER_GAUSS_SEIDEL &&
        !hierarchy->null_space.cols) {
        self->widen = widen;
        self->apply_interleaved = apply_interleaved;
    }
    return weft_prepare_cycle(hierarchy);
}

static weft_status apply(weft_preconditioner *self, const void *r, void *z) {
    WEFT_TRY(weft_run_cycle(self->data, 1, r, z));
    return weft_remove_null_space(self->data, z);
}

static void release(weft_preconditioner *self) {
    weft_hierarchy *hierarchy = self->data;
    if (!hierarchy)
        return;
    weft_queue *queue = hierarchy->queue;
    for (int depth = 0; depth < hierarchy->count; ++depth) {
        weft_level *level = &hierarchy->levels[depth];
        weft_release_cycle(queue, level);
        weft_free_transfer(queue, &level->down);
        weft_free(queue, level->sums);
        weft_free(queue, level->uncancelled);
        weft_matrix_destroy(depth ? level->matrix : NULL);
    }
    weft_release_interleaved(hierarchy);
    weft_free(queue, hierarchy->inverse);
    weft_free(queue, hierarchy->null_part);
    weft_vector_destroy(queue, &hierarchy->null_space);
    free(hierarchy);
    self->data = NULL;
}

const weft_precond_kind weft_multigrid_kind = {.build = build,
                                               .refresh = refresh,
                                               .apply = apply,
                                               .release = release,
                                               .describe = weft_describe_hierarchy};
