/* The multigrid cycle, for one column or for interleaved ones. Every sweep but the first is one
 * product, with the update fused into it. */
#include "solvers/multigrid/cycle.h"

#define WIDTH 1
#define KERNELS "solvers/multigrid/cycle_kernels.h"
#include "sparse/each_scalar.h"
#undef WIDTH
#define WIDTH 8
#define KERNELS "solvers/multigrid/cycle_kernels.h"
#include "sparse/each_scalar.h"
#undef WIDTH

/* One visit to a level. A sweep reads `x` and writes `spare`, and then the two change places. */
typedef struct {
    const weft_hierarchy *hierarchy;
    const weft_level *level;
    int width;
    void *b, *x, *spare;
} visit;

#define LAUNCH(at, name, domain, ...) \
    FOR_SCALAR((at)->hierarchy->cycle_scalar, name)((at)->hierarchy->queue, domain, __VA_ARGS__)
#define ON_ROWS(at, name, ...) \
    LAUNCH(at, name, weft_range((at)->level->matrix->csr.rows), __VA_ARGS__)
/* Launches a kernel that is written for both widths. */
#define ON_LEVEL(at, name, ...)               \
    ((at)->width == 1                         \
         ? ON_ROWS(at, name##_1, __VA_ARGS__) \
         : LAUNCH(at, name##_8, weft_column_items((at)->level->matrix, 1), __VA_ARGS__))

static const weft_level_vectors *vectors_of(const visit *at) {
    const weft_hierarchy *hierarchy = at->hierarchy;
    return at->width == 1 ? &at->level->vectors
                          : &hierarchy->interleaved[at->level - hierarchy->levels];
}

/* A visit in the level's own vectors. */
static visit visit_to(const weft_hierarchy *hierarchy, const weft_level *level, int width) {
    visit at = {.hierarchy = hierarchy, .level = level, .width = width};
    const weft_level_vectors *own = vectors_of(&at);
    return (visit){hierarchy, level, width, own->b, own->x, own->spare};
}

static weft_status multiply(const visit *at, weft_matrix *matrix, const weft_product *product) {
    return at->width == 1 ? weft_multiply(matrix, product, NULL)
                          : weft_multiply_interleaved(matrix, product, NULL);
}

static weft_status residual(const visit *at, void *r) {
    const weft_product product = {
        .x = at->x, .z = at->b, .y = r, .alpha = {-at->level->unit, 0}, .beta = {1, 0}};
    return multiply(at, at->level->product, &product);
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
        WEFT_TRY(multiply(at, level->product, &product));
        at->spare = at->x;
        at->x = product.y;
    }
    return WEFT_OK;
}

static weft_status restrict_to(const visit *at, const void *fine, void *coarse) {
    const weft_grid_transfer *down = &at->level->down;
    const weft_product product = {.x = fine, .y = coarse, .alpha = {1, 0}};
    if (down->r)
        return multiply(at, weft_cycle_r(down), &product);
    const weft_csr *members = &down->plain.members;
    if (at->width == 1)
        return LAUNCH(at, sum_members_1, weft_over_rows(members), *members, fine, coarse);
    const int64_t items = members->rows * (weft_is_wide(at->hierarchy->queue) ? COLUMNS : 1);
    return LAUNCH(at, sum_members_8, weft_with_cost(weft_range(items), weft_row_cost(members)),
                  *members, fine, coarse);
}

static weft_status correct_from(const visit *at, const void *coarse) {
    const weft_grid_transfer *down = &at->level->down;
    if (!down->p)
        return ON_LEVEL(at, add_correction, down->plain.map, coarse, at->level->boost, at->x);
    const weft_product product = {
        .x = coarse, .z = at->x, .y = at->x, .alpha = {1, 0}, .beta = {1, 0}};
    return multiply(at, weft_cycle_p(down), &product);
}

static weft_status solve_level(const visit *at, bool once);

/* The visit's x approximates the solution for its b, which is first rounded from `outer` if there
 * is one. With `once`, it is a V-cycle. */
static weft_status cycle(visit at, const void *outer, bool once) {
    const weft_hierarchy *hierarchy = at.hierarchy;
    const weft_level *level = at.level;
    const bool coarsest = level == &hierarchy->levels[hierarchy->count - 1];
    if (coarsest && hierarchy->inverse)
        return weft_solve_coarsest(hierarchy, at.width, at.b, at.x);
    /* An odd number of sweeps change places, so starting in the spare ends in x. */
    if (!level->colours)
        at = (visit){hierarchy, level, at.width, at.b, at.spare, at.x};
    WEFT_TRY(ON_LEVEL(&at, first_sweep, outer, at.b, level->weights, level->steps[0], at.x));
    WEFT_TRY(smooth(&at, false));
    if (!coarsest) {
        WEFT_TRY(residual(&at, at.spare));
        const visit below = visit_to(hierarchy, level + 1, at.width);
        const weft_crossing *crossing = &level->down.crossing;
        const size_t size = weft_scalar_size(hierarchy->cycle_scalar);
        WEFT_TRY(restrict_to(&at, at.spare, weft_near_side(crossing, below.b)));
        WEFT_TRY(weft_accumulate(crossing->cols, hierarchy->cycle_scalar, crossing->vector));
        WEFT_TRY(weft_hand_down(crossing, size, below.b));
        WEFT_TRY(solve_level(&below, once));
        WEFT_TRY(weft_hand_up(crossing, size, below.x));
        WEFT_TRY(correct_from(&at, weft_near_side(crossing, below.x)));
    }
    return smooth(&at, true);
}

/* Sums a visit's inner products. A Hermitian matrix's error is least in its energy, and another's
 * in its residual. */
static weft_status take_dots(const visit *at, void *image, double *dots) {
    const weft_level *level = at->level;
    const weft_product product = {.x = at->x, .y = image, .alpha = {level->unit, 0}};
    WEFT_TRY(weft_multiply(level->product, &product, NULL));
    WEFT_TRY(ON_ROWS(at, k_dots, at->hierarchy->hermitian ? at->x : image, at->b, image,
                     level->image, dots, dots + 1, dots + 2, dots + 3, dots + 4, dots + 5));
    return weft_sum_over_ranks(level->matrix, dots, K_DOTS);
}

/* For one column only. */
static weft_status visit_again_by_krylov(const visit *first, const visit *second) {
    const weft_level *level = first->level;
    const weft_c128 *dots = (const weft_c128 *)level->dots;
    WEFT_TRY(take_dots(first, level->image, level->dots));
    WEFT_TRY(ON_ROWS(first, k_residual, dots, level->image, first->b));
    WEFT_TRY(cycle(*second, NULL, false));
    WEFT_TRY(take_dots(second, level->second_image, level->dots + K_DOTS));
    return ON_ROWS(first, k_combine, dots, second->x, first->x);
}

/* From the visit's b, which it may overwrite, to its x. */
static weft_status solve_level(const visit *at, bool once) {
    const weft_cycle kind = at->level->visit;
    WEFT_TRY(cycle(*at, NULL, once));
    if (once || kind == WEFT_CYCLE_V)
        return WEFT_OK;
    visit second = *at;
    second.x = vectors_of(at)->second;
    if (kind == WEFT_CYCLE_K)
        return visit_again_by_krylov(at, &second);
    WEFT_TRY(residual(at, at->b));
    WEFT_TRY(cycle(second, NULL, kind == WEFT_CYCLE_F));
    return ON_LEVEL(at, add_correction, NULL, second.x, 1, at->x);
}

weft_status weft_run_cycle(const weft_hierarchy *hierarchy, int width, const void *r, void *z) {
    const weft_level *finest = hierarchy->levels;
    void *spare = visit_to(hierarchy, finest, width).spare;
    if (hierarchy->cycle_scalar == hierarchy->scalar)
        return cycle((visit){hierarchy, finest, width, (void *)r, z, spare}, NULL, false);
    /* Until the end, z has room for two vectors in single precision. */
    void *second_half =
        (char *)z + finest->matrix->csr.cols * width * weft_scalar_size(hierarchy->cycle_scalar);
    const visit at = {hierarchy, finest, width, z, spare, second_half};
    WEFT_TRY(cycle(at, r, false));
    return ON_LEVEL(&at, widen_result, spare, hierarchy->factor, z);
}
