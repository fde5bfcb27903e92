/* What the ranks must have in common before a solver's call, or their steps would not pair up. */
#include "solvers/solver.h"
#include "sparse/ranks.h"

static double fingerprint(const weft_options *options) {
    const weft_multigrid_options *amg = &options->multigrid;
    const int64_t unnamed[] = {options->warm_start,
                               amg->near_null_space.cols,
                               amg->coordinates.cols,
                               amg->null_space.cols,
                               amg->constant_null_space,
                               amg->given_levels,
                               !options->precond_options.partition};
    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof unnamed / sizeof *unnamed; ++i)
        hash = scramble(hash + unnamed[i] + 1);
    for (int i = 0; weft_option_name(i); ++i) {
        char value[64] = "";
        weft_options_get(options, weft_option_name(i), value, sizeof value);
        for (const char *letter = value; *letter; ++letter)
            hash = scramble(hash + (unsigned char)*letter);
        hash = scramble(hash + 1);
    }
    return (double)(hash >> 11);
}

weft_status weft_match_options(const weft_matrix *matrix, const weft_options *options) {
    if (!matrix->space)
        return WEFT_OK;
    const double own = fingerprint(options);
    double extremes[] = {own, -own};
    WEFT_TRY(weft_ranks_max(matrix->space, extremes, 2));
    return extremes[0] == -extremes[1]
               ? WEFT_OK
               : weft_fail(WEFT_INVALID_VALUE, "the ranks differ in the solver's options");
}

weft_status weft_match_call(weft_solver *solver, int64_t columns) {
    weft_matrix *matrix = solver->matrix;
    const bool changed = solver->version != matrix->version;
    double largest[] = {(double)columns, -(double)columns, changed, !solver->ready};
    WEFT_TRY(weft_ranks_max(matrix->space, largest, 4));
    if (largest[0] != -largest[1])
        return weft_fail(WEFT_INVALID_VALUE, "the ranks differ in the number of columns");
    matrix->version += largest[2] > 0 && !changed; /* new values on any rank are a new matrix */
    solver->ready = largest[3] == 0;
    return WEFT_OK;
}
