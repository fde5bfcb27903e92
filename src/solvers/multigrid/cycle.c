/* The multigrid cycle. Every sweep but the first is one product, with the update fused into it. */
#include "solvers/multigrid/multigrid.h"

#define KERNELS "solvers/multigrid/cycle_kernels.h"
#include "sparse/each_scalar.h"

#define ON_LEVEL(hierarchy, level, name, ...)   \
    FOR_SCALAR((hierarchy)->cycle_scalar, name) \
    ((hierarchy)->queue, weft_range((level)->matrix->csr.rows), __VA_ARGS__)

/* One visit to a level. A sweep reads `x` and writes `spare`, and then the two change places. */
typedef struct {
    const weft_hierarchy *hierarchy;
    const weft_level *level;
    void *b, *x, *spare;
} visit;

static weft_status residual(const weft_level *level, const void *b, const void *x, void *r) {
    const weft_product product = {
        .x = x, .z = b, .y = r, .alpha = {-level->unit, 0}, .beta = {1, 0}};
    return weft_multiply(level->product, &product, NULL);
}

static weft_status sweep_colours(const visit *at, bool backward) {
    const weft_level *level = at->level;
    const weft_matrix *matrix = level->matrix;
    for (int sweep = 0; sweep < level->sweeps; ++sweep) {
        WEFT_TRY(weft_exchange(matrix->space, at->x, weft_scalar_size(matrix->scalar)));
        WEFT_TRY(weft_gauss_seidel_sweep(level->colours, backward, at->b, at->x));
    }
    return WEFT_OK;
}

/* On the way down, the first step has been taken already. Gauss-Seidel's is of length 0. */
static weft_status smooth(visit *at, bool on_way_up) {
    const weft_level *level = at->level;
    if (level->colours)
        return sweep_colours(at, on_way_up);
    for (int sweep = !on_way_up; sweep < level->sweeps; ++sweep) {
        const double step = level->steps[sweep];
        const weft_product product = {.x = at->x,
                                      .z = at->b,
                                      .weights = level->weights,
                                      .base = at->x,
                                      .y = at->spare,
                                      .alpha = {-step * level->unit, 0},
                                      .beta = {step, 0}};
        WEFT_TRY(weft_multiply(level->product, &product, NULL));
        at->spare = at->x;
        at->x = product.y;
    }
    return WEFT_OK;
}

static weft_status restrict_to(const visit *at, const void *fine, void *coarse) {
    const weft_grid_transfer *down = &at->level->down;
    if (!down->r)
        return FOR_SCALAR(at->hierarchy->cycle_scalar,
                          sum_members)(at->hierarchy->queue, weft_over_rows(&down->plain.members),
                                       down->plain.members, fine, coarse);
    const weft_product product = {.x = fine, .y = coarse, .alpha = {1, 0}};
    return weft_multiply(down->rounded_r ? down->rounded_r : down->r, &product, NULL);
}

static weft_status correct_from(const visit *at, const void *coarse) {
    const weft_grid_transfer *down = &at->level->down;
    if (!down->p)
        return ON_LEVEL(at->hierarchy, at->level, add_correction, down->plain.map, coarse,
                        at->level->boost, at->x);
    const weft_product product = {
        .x = coarse, .z = at->x, .y = at->x, .alpha = {1, 0}, .beta = {1, 0}};
    return weft_multiply(down->rounded_p ? down->rounded_p : down->p, &product, NULL);
}

static weft_status solve_level(const weft_hierarchy *hierarchy, const weft_level *level, bool once);

/* The visit's x approximates the solution for its b, which is first rounded from `outer` if there
 * is one. With `once`, it is a V-cycle. */
static weft_status cycle_from(visit at, const void *outer, bool once) {
    const weft_hierarchy *hierarchy = at.hierarchy;
    const weft_level *level = at.level;
    const bool coarsest = level == &hierarchy->levels[hierarchy->count - 1];
    if (coarsest && hierarchy->inverse)
        return weft_solve_coarsest(hierarchy, at.b, at.x);
    /* An odd number of sweeps change places, so starting in the spare ends in x. */
    if (!level->colours)
        at = (visit){hierarchy, level, at.b, at.spare, at.x};
    WEFT_TRY(ON_LEVEL(hierarchy, level, first_sweep, outer, at.b, level->weights, level->steps[0],
                      at.x));
    WEFT_TRY(smooth(&at, false));
    if (!coarsest) {
        WEFT_TRY(residual(level, at.b, at.x, at.spare));
        const weft_crossing *crossing = &level->down.crossing;
        const size_t size = weft_scalar_size(hierarchy->cycle_scalar);
        WEFT_TRY(restrict_to(&at, at.spare, weft_near_side(crossing, level[1].b)));
        WEFT_TRY(weft_accumulate(crossing->cols, hierarchy->cycle_scalar, crossing->vector));
        WEFT_TRY(weft_hand_down(crossing, size, level[1].b));
        WEFT_TRY(solve_level(hierarchy, level + 1, once));
        WEFT_TRY(weft_hand_up(crossing, size, level[1].x));
        WEFT_TRY(correct_from(&at, weft_near_side(crossing, level[1].x)));
    }
    return smooth(&at, true);
}

static weft_status cycle(const weft_hierarchy *hierarchy, const weft_level *level, void *x,
                         bool once) {
    return cycle_from((visit){hierarchy, level, level->b, x, level->spare}, NULL, once);
}

/* Sums a visit's inner products. A Hermitian matrix's error is least in its energy, and another's
 * in its residual. */
static weft_status take_dots(const weft_hierarchy *hierarchy, const weft_level *level,
                             const void *x, void *image, double *dots) {
    const weft_product product = {.x = x, .y = image, .alpha = {level->unit, 0}};
    WEFT_TRY(weft_multiply(level->product, &product, NULL));
    WEFT_TRY(ON_LEVEL(hierarchy, level, k_dots, hierarchy->hermitian ? x : image, level->b, image,
                      level->image, dots, dots + 1, dots + 2, dots + 3, dots + 4, dots + 5));
    return weft_sum_over_ranks(level->matrix, dots, K_DOTS);
}

static weft_status visit_again_by_krylov(const weft_hierarchy *hierarchy, const weft_level *level) {
    const weft_c128 *dots = (const weft_c128 *)level->dots;
    WEFT_TRY(take_dots(hierarchy, level, level->x, level->image, level->dots));
    WEFT_TRY(ON_LEVEL(hierarchy, level, k_residual, dots, level->image, level->b));
    WEFT_TRY(cycle(hierarchy, level, level->second, false));
    WEFT_TRY(take_dots(hierarchy, level, level->second, level->second_image, level->dots + K_DOTS));
    return ON_LEVEL(hierarchy, level, k_combine, dots, level->second, level->x);
}

/* From the level's b, which it may overwrite, to its x. */
static weft_status solve_level(const weft_hierarchy *hierarchy, const weft_level *level,
                               bool once) {
    WEFT_TRY(cycle(hierarchy, level, level->x, once));
    if (once || level->visit == WEFT_CYCLE_V)
        return WEFT_OK;
    if (level->visit == WEFT_CYCLE_K)
        return visit_again_by_krylov(hierarchy, level);
    WEFT_TRY(residual(level, level->b, level->x, level->b));
    WEFT_TRY(cycle(hierarchy, level, level->second, level->visit == WEFT_CYCLE_F));
    return ON_LEVEL(hierarchy, level, add_correction, NULL, level->second, 1, level->x);
}

weft_status weft_run_cycle(const weft_hierarchy *hierarchy, const void *r, void *z) {
    const weft_level *finest = hierarchy->levels;
    if (hierarchy->cycle_scalar == hierarchy->scalar)
        return cycle_from((visit){hierarchy, finest, (void *)r, z, finest->spare}, NULL, false);
    /* Until the end, z has room for two vectors in single precision. */
    void *second_half =
        (char *)z + finest->matrix->csr.cols * weft_scalar_size(hierarchy->cycle_scalar);
    WEFT_TRY(cycle_from((visit){hierarchy, finest, z, finest->spare, second_half}, r, false));
    return ON_LEVEL(hierarchy, finest, widen_result, finest->spare, hierarchy->factor, z);
}
