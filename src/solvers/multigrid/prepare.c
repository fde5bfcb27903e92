/* Readying a hierarchy for its cycle: the precision, the rounded operators and the vectors. */
#include "solvers/multigrid/cycle.h"
#include "sparse/product/columns.h"

/* Rounding a matrix by eps adds about eps^2 times its condition to the error of a cycle. */
static const double SINGLE_CONDITION = 1e10, HALF_CONDITION = 1e6;
/* The ratio of the largest row to the smallest, with room to spare for the vectors. */
static const double SINGLE_RANGE = 0x1p80, HALF_RANGE = 0x1p24;

static double condition_of(const weft_hierarchy *hierarchy) {
    double condition = 1;
    for (int depth = 0; depth < hierarchy->count; ++depth)
        condition = fmax(condition, hierarchy->levels[depth].condition);
    return condition;
}

/* The factor is a power of 2 that puts the rows' sizes around 1. */
static void choose_precision(weft_hierarchy *hierarchy, weft_scalar *scalar) {
    double least = DBL_MAX, most = DBL_MIN;
    for (int depth = 0; depth < hierarchy->count; ++depth) {
        least = fmin(least, hierarchy->levels[depth].least_sum);
        most = fmax(most, hierarchy->levels[depth].most_sum);
    }
    least = fmin(least, most);
    hierarchy->rounds = hierarchy->options->precision != WEFT_PRECISION_FULL &&
                        hierarchy->count > 1 &&
                        hierarchy->options->smoother != WEFT_SMOOTHER_GAUSS_SEIDEL &&
                        most / least <= SINGLE_RANGE &&
                        condition_of(hierarchy) <= SINGLE_CONDITION && least >= DBL_MIN &&
                        (!weft_is_single(hierarchy->scalar) ||
                         hierarchy->options->precision == WEFT_PRECISION_HALF);
    *scalar = hierarchy->rounds ? weft_single_of(hierarchy->scalar) : hierarchy->scalar;
    hierarchy->factor =
        *scalar != hierarchy->scalar ? ldexp(1, -(ilogb(least) + ilogb(most)) / 2) : 1;
}

/* What puts the level's largest row just within half precision, or 0 if that would not do. A level
 * that is visited twice takes the residual of a smooth error, in which nearly all cancels. */
static double half_gain(const weft_hierarchy *hierarchy, const weft_level *level) {
    const bool fits = fabs(logb(hierarchy->factor * level->most_sum)) < 64 &&
                      level->most_sum / level->least_sum <= HALF_RANGE &&
                      condition_of(hierarchy) <= HALF_CONDITION && level->visit == WEFT_CYCLE_V;
    return hierarchy->options->precision == WEFT_PRECISION_HALF && fits
               ? ldexp(1, 14 - ilogb(hierarchy->factor * level->most_sum))
               : 0;
}

/* The Krylov method makes one product for each four of the cycle's. On a CPU, where memory is what
 * limits a problem's size, that is not worth a second copy of the values in full precision, until
 * new values show that there will be many solves. */
static weft_status analyse_finest(const weft_hierarchy *hierarchy, weft_matrix *matrix) {
    const bool frugal = !weft_is_wide(matrix->queue) && !hierarchy->updates;
    if (hierarchy->updates == 1 && matrix->kind == &weft_csr_form)
        weft_drop_form(matrix);
    WEFT_TRY(weft_try_patterns(matrix, frugal));
    return matrix->kind || matrix->wanted || !frugal ? WEFT_OK
                                                     : weft_build_form(matrix, &weft_csr_form);
}

static weft_status round_operator(const weft_hierarchy *hierarchy, weft_level *level) {
    level->unit = 1;
    level->product = level->matrix;
    if (!hierarchy->rounds)
        return weft_matrix_analyse(level->matrix);
    const bool finest = level == hierarchy->levels;
    if (finest)
        WEFT_TRY(analyse_finest(hierarchy, level->matrix));
    /* Only the user's matrix can have been made on a grid. */
    const weft_narrowing how = {hierarchy->factor, half_gain(hierarchy, level),
                                finest && !weft_is_wide(hierarchy->queue)};
    WEFT_TRY(weft_narrow(level->matrix, how, &level->rounded));
    level->product = level->rounded;
    level->unit = level->rounded->narrowed.in_half ? 1 / how.half_gain : 1;
    return WEFT_OK;
}

static weft_status round_transfer(const weft_hierarchy *hierarchy, weft_matrix *matrix,
                                  weft_matrix **rounded) {
    if (!matrix || *rounded)
        return WEFT_OK;
    return hierarchy->rounds ? weft_narrow(matrix, (weft_narrowing){.factor = 1}, rounded)
                             : weft_matrix_analyse(matrix);
}

static weft_status need_vectors(const weft_hierarchy *hierarchy, const weft_level *level, int width,
                                weft_level_vectors *own) {
    void **const vectors[] = {&own->spare, &own->b, &own->x, &own->second};
    const int count = level->visit != WEFT_CYCLE_V ? 4 : level == hierarchy->levels ? 1 : 3;
    for (int i = 0; i < count; ++i)
        WEFT_TRY(weft_need_array(hierarchy->queue, level->matrix->csr.cols * width,
                                 weft_scalar_size(hierarchy->cycle_scalar), vectors[i]));
    return WEFT_OK;
}

static void free_vectors(weft_queue *queue, weft_level_vectors *own) {
    weft_free_all(queue, own->spare, own->b, own->x, own->second);
    *own = (weft_level_vectors){0};
}

static weft_status allocate_vectors(const weft_hierarchy *hierarchy, weft_level *level) {
    WEFT_TRY(need_vectors(hierarchy, level, 1, &level->vectors));
    if (level->visit != WEFT_CYCLE_K)
        return WEFT_OK;
    const int64_t count = level->matrix->csr.cols;
    const size_t size = weft_scalar_size(hierarchy->cycle_scalar);
    WEFT_TRY(weft_need_array(hierarchy->queue, count, size, &level->image));
    WEFT_TRY(weft_need_array(hierarchy->queue, count, size, &level->second_image));
    return weft_need_array(hierarchy->queue, 2 * K_DOTS, sizeof(double), &level->dots);
}

/* A level is visited twice only while that keeps the work on it below that on the ones above. */
static void plan_visits(weft_hierarchy *hierarchy) {
    double work = 0, visits = 1;
    for (int depth = 0; depth < hierarchy->count; ++depth) {
        weft_level *level = &hierarchy->levels[depth];
        const double rows =
            (double)weft_total_indices(level->matrix->space, level->matrix->csr.rows);
        const bool twice = depth + 1 < hierarchy->count &&
                           depth <= hierarchy->options->cycle_levels &&
                           2 * visits * rows <= 0.7 * work;
        level->visit = twice ? hierarchy->options->cycle : WEFT_CYCLE_V;
        visits *= twice ? 2 : 1;
        work = twice || !depth ? visits * rows : work;
    }
}

static weft_status prepare_operators(const weft_hierarchy *hierarchy, weft_level *level) {
    /* Steps between aggregates have about twice the energy of the smooth error that they stand for,
     * which halves a correction. That is so of diffusion, and not of flow. */
    level->boost = hierarchy->hermitian ? 1.8 : level - hierarchy->levels < 2 ? 1.4 : 1;
    WEFT_TRY(round_operator(hierarchy, level));
    WEFT_TRY(round_transfer(hierarchy, level->down.p, &level->down.rounded_p));
    WEFT_TRY(round_transfer(hierarchy, level->down.r, &level->down.rounded_r));
    return weft_prepare_smoother(hierarchy, level);
}

/* What only the set-up reads is made again for new values. */
static weft_status prepare_level(const weft_hierarchy *hierarchy, weft_level *level) {
    if (level != &hierarchy->levels[hierarchy->count - 1] || !hierarchy->inverse)
        WEFT_TRY(prepare_operators(hierarchy, level));
    weft_free(hierarchy->queue, level->sums);
    weft_free(hierarchy->queue, level->uncancelled);
    level->sums = level->uncancelled = NULL;
    if (level != hierarchy->levels && level->rounded && !weft_narrow_reads_source(level->rounded)) {
        weft_free(hierarchy->queue, level->matrix->csr.values);
        level->matrix->csr.values = NULL;
    }
    return allocate_vectors(hierarchy, level);
}

weft_status weft_prepare_cycle(weft_hierarchy *hierarchy) {
    const bool rounded = hierarchy->rounds;
    choose_precision(hierarchy, &hierarchy->cycle_scalar);
    if (hierarchy->rounds != rounded)
        weft_release_interleaved(hierarchy);
    plan_visits(hierarchy);
    WEFT_TRY(weft_invert_coarsest(hierarchy));
    for (int depth = 0; depth < hierarchy->count; ++depth) {
        if (hierarchy->rounds != rounded)
            weft_release_cycle(hierarchy->queue, &hierarchy->levels[depth]);
        WEFT_TRY(prepare_level(hierarchy, &hierarchy->levels[depth]));
    }
    return WEFT_OK;
}

weft_status weft_prepare_finest(weft_hierarchy *hierarchy) {
    return prepare_level(hierarchy, hierarchy->levels);
}

static bool suits_columns(const weft_level *level) {
    const weft_matrix *const operators[] = {level->product, weft_cycle_p(&level->down),
                                            weft_cycle_r(&level->down)};
    for (size_t i = 0; i < sizeof operators / sizeof(weft_matrix *); ++i)
        if (operators[i] && !weft_suits_columns(operators[i]))
            return false;
    return true;
}

/* Interleaved columns read the same operators as one does, so they need only vectors. */
weft_status weft_widen_cycle(weft_hierarchy *hierarchy) {
    weft_status status = WEFT_OK;
    for (int depth = 0; depth < hierarchy->count && !status; ++depth) {
        const weft_level *level = &hierarchy->levels[depth];
        status = suits_columns(level)
                     ? need_vectors(hierarchy, level, COLUMNS, &hierarchy->interleaved[depth])
                     : weft_fail(WEFT_UNSUPPORTED, "level %d cannot take columns together", depth);
    }
    if (status)
        weft_release_interleaved(hierarchy);
    return status;
}

void weft_release_interleaved(weft_hierarchy *hierarchy) {
    for (int depth = 0; depth < hierarchy->count; ++depth)
        free_vectors(hierarchy->queue, &hierarchy->interleaved[depth]);
}

void weft_release_cycle(weft_queue *queue, weft_level *level) {
    free_vectors(queue, &level->vectors);
    void **const arrays[] = {&level->weights, &level->image, &level->second_image,
                             (void **)&level->dots};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; ++i) {
        weft_free(queue, *arrays[i]);
        *arrays[i] = NULL;
    }
    weft_gauss_seidel_destroy(level->colours);
    level->colours = NULL;
    weft_matrix **const copies[] = {&level->rounded, &level->down.rounded_p,
                                    &level->down.rounded_r};
    for (size_t i = 0; i < sizeof copies / sizeof *copies; ++i) {
        weft_matrix_destroy(*copies[i]);
        *copies[i] = NULL;
    }
}
