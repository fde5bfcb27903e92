/* Choosing and making the transfer from a level to the next. */
#include "solvers/multigrid/coarsen.h"
#include "solvers/multigrid/classical/classical.h"

typedef struct {
    const weft_matrix *matrix;
    weft_queue *queue;
    const weft_multigrid_options *options;
    int depth;
    bool hermitian;

    weft_coarsening kind;
    weft_graph_view rows;

    /* What is coarsened: the rows, or the nodes if each has several. */
    weft_graph_view graph;
    weft_scalar graph_scalar;
    weft_space *nodes;
    weft_crossing *crossing;
    weft_aggregates aggregates;
    weft_csr tentative, of_graph, p;
    weft_csr r_transposed; /* clear if the restriction mirrors the prolongator */
} coarsening;

static weft_coarsening kind_at(const weft_multigrid_options *options, int depth) {
    return options->coarsening == WEFT_COARSENING_SMOOTHED && depth < options->aggressive
               ? WEFT_COARSENING_PLAIN
               : options->coarsening;
}

static weft_status view_nodes(coarsening *job, const weft_modes *modes) {
    job->graph = weft_view_of(WEFT_F64, &(weft_csr){0}, job->rows.strength);
    job->graph_scalar = WEFT_F64;
    WEFT_TRY(weft_nodal_matrix_across(job->matrix, job->rows, modes, &job->graph.csr, &job->nodes));
    return weft_find_reach(job->queue, &job->graph);
}

static weft_status aggregate(coarsening *job) {
    return job->kind == WEFT_COARSENING_PAIRWISE
               ? weft_aggregate_pairwise(job->queue, job->graph_scalar, job->graph,
                                         &job->aggregates)
               : weft_aggregate(job->queue, job->graph, &job->aggregates);
}

/* Dropping weak entries would spoil all modes but the constant, so this smooths with all. */
static weft_status reproduce_modes(coarsening *job, weft_modes *modes) {
    WEFT_TRY(aggregate(job));
    if (job->kind != WEFT_COARSENING_SMOOTHED)
        return weft_fit_modes(job->matrix, &job->aggregates, modes, &job->p);
    WEFT_TRY(weft_fit_modes(job->matrix, &job->aggregates, modes, &job->tentative));
    const weft_scalar scalar = job->matrix->scalar;
    WEFT_TRY(
        weft_reach_across(job->matrix->space, scalar, NULL, &job->tentative, 1, job->crossing));
    return weft_smooth_prolongator(job->queue, scalar, weft_view_of(scalar, &job->rows.csr, 0),
                                   &job->tentative, &job->p);
}

/* Takes a prolongator of the graph, and gives that of the rows. */
static weft_status spread_to_rows(coarsening *job, int block, weft_csr *p) {
    if (block == 1) {
        *p = job->of_graph;
        job->of_graph = (weft_csr){0};
        return WEFT_OK;
    }
    const weft_status status =
        weft_expand_prolongator(job->matrix, job->rows.reach, block, &job->of_graph, p);
    weft_csr_free(job->queue, &job->of_graph);
    return status;
}

static weft_status interpolate_classically(coarsening *job, int block) {
    const weft_multigrid_options *options = job->options;
    const weft_classical_plan plan = {options->strength, (int32_t)options->row_entries,
                                      options->interpolation == WEFT_INTERPOLATION_DIRECT,
                                      job->depth < options->aggressive};
    WEFT_TRY(weft_classical_prolongator(job->queue, job->graph_scalar, &job->graph.csr, &plan,
                                        &job->of_graph));
    return spread_to_rows(job, block, &job->p);
}

/* Couplings too weak to join two rows still improve the interpolation between them. */
static weft_status smooth_aggregates(coarsening *job, int block, bool diffusive, weft_csr *p) {
    weft_graph_view graph = job->graph;
    graph.strength *= 0.4;
    graph.diffusive = diffusive;
    WEFT_TRY(weft_smooth_prolongator(job->queue, job->graph_scalar, graph, &job->tentative,
                                     &job->of_graph));
    return spread_to_rows(job, block, p);
}

/* Smoothing the restriction along a flow would undo the upwinding of the coarse operator, and its
 * smoother would diverge. So the restriction is smoothed by the diffusion alone. */
static weft_status interpolate_smoothly(coarsening *job, int block) {
    WEFT_TRY(aggregate(job));
    WEFT_TRY(
        weft_plain_prolongator(job->queue, job->graph_scalar, &job->aggregates, &job->tentative));
    WEFT_TRY(weft_reach_across(block > 1 ? job->nodes : job->matrix->space, job->graph_scalar,
                               job->graph.reach, &job->tentative, block, job->crossing));
    WEFT_TRY(smooth_aggregates(job, block, false, &job->p));
    return job->hermitian ? WEFT_OK : smooth_aggregates(job, block, true, &job->r_transposed);
}

static weft_status keep_aggregates(coarsening *job, int block, weft_aggregates *plain) {
    WEFT_TRY(aggregate(job));
    if (block > 1)
        return weft_expand_aggregates(job->queue, job->rows, block, &job->aggregates, plain);
    *plain = job->aggregates;
    job->aggregates = (weft_aggregates){0};
    return WEFT_OK;
}

/* Gives plain aggregates, or else the job's `p`. */
static weft_status interpolate(coarsening *job, weft_modes *modes, weft_aggregates *plain) {
    const int block = modes->block;
    if (block > 1)
        WEFT_TRY(view_nodes(job, modes));
    if (modes->values)
        return reproduce_modes(job, modes);
    if (job->kind == WEFT_COARSENING_PLAIN || job->kind == WEFT_COARSENING_PAIRWISE)
        return keep_aggregates(job, block, plain);
    return job->kind == WEFT_COARSENING_CLASSICAL ? interpolate_classically(job, block)
                                                  : interpolate_smoothly(job, block);
}

static weft_status make_transfer(const weft_hierarchy *hierarchy, rough_real *reach,
                                 weft_modes *modes, weft_level *level) {
    const weft_matrix *matrix = level->matrix;
    const int depth = hierarchy->count - 1;
    coarsening job = {.matrix = matrix,
                      .queue = matrix->queue,
                      .options = hierarchy->options,
                      .depth = depth,
                      .hermitian = hierarchy->hermitian,
                      .kind = kind_at(hierarchy->options, depth),
                      .rows =
                          weft_view_of(matrix->scalar, &matrix->csr, hierarchy->options->strength),
                      .graph_scalar = matrix->scalar,
                      .crossing = &level->down.crossing};
    /* Smoothing makes up for looser aggregates, and larger ones keep the next level sparse. */
    job.rows.strength *= job.kind == WEFT_COARSENING_SMOOTHED ? 0.6 : 1;
    job.rows.reach = reach;
    job.graph = job.rows;
    level->down.made_by = job.kind;
    const bool has_nodes = modes->block > 1;
    weft_status status = interpolate(&job, modes, &level->down.plain);
    if (!status && job.r_transposed.offsets)
        status = weft_transpose_like(matrix, &job.r_transposed, false, &level->down.r);
    weft_csr_free(job.queue, &job.r_transposed);
    if (has_nodes) {
        weft_csr_free(job.queue, &job.graph.csr);
        weft_free(job.queue, job.graph.reach);
        weft_space_release(job.nodes);
    }
    weft_free_aggregates(job.queue, &job.aggregates);
    weft_csr_free(job.queue, &job.tentative);
    weft_csr_free(job.queue, &job.of_graph);
    return job.p.offsets ? weft_finish_matrix(status, matrix, &job.p, &level->down.p) : status;
}

static weft_status check_given(const weft_matrix *matrix, const weft_matrix *given,
                               const char *name, int depth, int64_t rows, int64_t cols) {
    WEFT_TRY(weft_check_alike("a multigrid hierarchy", matrix, given));
    if (given->csr.rows == rows && given->csr.cols == cols)
        return WEFT_OK;
    return weft_fail(WEFT_INVALID_VALUE,
                     "%s %d is %" PRId64 " x %" PRId64 ", but must be %" PRId64 " x %" PRId64, name,
                     depth, given->csr.rows, given->csr.cols, rows, cols);
}

static weft_status take_given(const weft_multigrid_options *options, int depth, weft_level *level) {
    const weft_matrix *matrix = level->matrix;
    weft_matrix *p = options->prolongators ? options->prolongators[depth] : NULL;
    if (!p)
        return weft_fail(WEFT_INVALID_VALUE, "prolongator %d is NULL", depth);
    WEFT_TRY(check_given(matrix, p, "prolongator", depth, matrix->csr.rows, p->csr.cols));
    level->down = (weft_grid_transfer){.p = p, .borrows_p = true};
    if (!options->restrictions)
        return WEFT_OK;
    weft_matrix *r = options->restrictions[depth];
    WEFT_TRY(check_given(matrix, r, "restriction", depth, p->csr.cols, p->csr.rows));
    level->down.r = r;
    level->down.borrows_r = true;
    return WEFT_OK;
}

weft_status weft_coarsen(weft_hierarchy *hierarchy, rough_real *reach, weft_modes *modes,
                         int64_t *coarse_rows) {
    const int depth = hierarchy->count - 1;
    weft_level *level = &hierarchy->levels[depth];
    weft_grid_transfer *down = &level->down;
    const bool given = depth < hierarchy->options->given_levels;
    WEFT_TRY(given ? take_given(hierarchy->options, depth, level)
                   : make_transfer(hierarchy, reach, modes, level));
    *coarse_rows =
        down->p ? down->p->csr.cols - weft_ghost_count(down->crossing.cols) : down->plain.count;
    if (given && *coarse_rows % modes->block)
        modes->block = 1;
    return down->p && !down->r ? weft_matrix_transpose(down->p, WEFT_CONJUGATE_TRANSPOSE, &down->r)
                               : WEFT_OK;
}

void weft_free_transfer(weft_queue *queue, weft_grid_transfer *transfer) {
    weft_free_aggregates(queue, &transfer->plain);
    weft_matrix_destroy(transfer->rounded_p);
    weft_matrix_destroy(transfer->rounded_r);
    weft_matrix_destroy(transfer->borrows_p ? NULL : transfer->p);
    weft_matrix_destroy(transfer->borrows_r ? NULL : transfer->r);
    weft_csr_free(queue, &transfer->ap);
    weft_free_crossing(queue, &transfer->crossing);
    *transfer = (weft_grid_transfer){0};
}
