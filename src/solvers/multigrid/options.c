/* Multigrid's section of the table of options, and their defaults. */
#include "solvers/multigrid/hierarchy.h"
#include "solvers/option_table.h"

#define MEMBER(name) offsetof(weft_options, multigrid.name)

const char *const weft_coarsening_names[] = {"auto",     "plain",     "pairwise",
                                             "smoothed", "classical", NULL};
const char *const weft_cycle_names[] = {"auto", "v", "w", "f", "k", NULL};
const char *const weft_smoother_names[] = {"auto",      "jacobi",       "l1-jacobi",
                                           "chebyshev", "gauss-seidel", NULL};
static const char *const interpolations[] = {"extended", "direct", NULL};
static const char *const precisions[] = {"auto", "full", "single", "half", NULL};

const weft_option weft_multigrid_section[] = {
    {"amg-coarsening", CHOICE, MEMBER(coarsening), weft_coarsening_names,
     .help = "how multigrid makes its levels (auto)"},
    {"amg-interpolation", CHOICE, MEMBER(interpolation), interpolations,
     .help = "that of classical coarsening (extended)"},
    {"amg-cycle", CHOICE, MEMBER(cycle), weft_cycle_names, .help = "multigrid's cycle (auto)"},
    {"amg-smoother", CHOICE, MEMBER(smoother), weft_smoother_names,
     .help = "multigrid's smoother (auto)"},
    {"amg-precision", CHOICE, MEMBER(precision), precisions,
     .help = "the least that the cycle may use (auto)"},
    {"amg-strength", REAL, MEMBER(strength),
     .help = "the share of a row's strongest coupling below which one is weak (0.25)",
     .most = 0.99},
    {"amg-aggressive", COUNT, MEMBER(aggressive),
     .help = "first levels that are plain, if smoothed, or coarsened twice, if classical",
     .most = MAX_LEVELS},
    {"amg-row-entries", COUNT, MEMBER(row_entries),
     .help = "the most in a row of a classical prolongator (4)", .most = 64},
    {"amg-sweeps", COUNT, MEMBER(sweeps),
     .help = "of the smoother on each side, or Chebyshev's degree (1 or 2 or 3)",
     .most = MAX_SWEEPS},
    {"amg-coarse-sweeps", COUNT, MEMBER(coarse_sweeps),
     .help = "the same below the finest level (amg-sweeps if that is given, or 2 or 3)",
     .most = MAX_SWEEPS},
    {"amg-cycle-levels", COUNT, MEMBER(cycle_levels),
     .help = "the levels below the finest that a W, F or K cycle visits twice", .most = MAX_LEVELS},
    {"amg-max-levels", COUNT, MEMBER(max_levels), .help = "the most levels (32)",
     .most = MAX_LEVELS},
    {"amg-coarse-rows", COUNT, MEMBER(coarse_rows),
     .help = "a level with no more rows is solved directly (128)", .most = MAX_DENSE_ROWS},
    {"amg-block-size", COUNT, MEMBER(block_size),
     .help = "the unknowns at a node (found from the matrix)", .most = 64},
    {"amg-constant-null-space", FLAG, MEMBER(constant_null_space), weft_flag_names,
     .help = "true to keep the mean of x as it starts, for pure Neumann problems"},
    {0},
};

/* Plain aggregates cost little to make and to keep, which counts most on the large levels. Below
 * each of those a second visit makes up for their poor interpolation. The small levels are
 * smoothed, so that one visit is enough. A wide device takes as long for a small level as for a
 * middling one, so it has one plain level and one visit to each. */
static void settle_levels(weft_multigrid_options *options, bool wide, const weft_modes *modes) {
    if (!options->coarsening) {
        options->coarsening = WEFT_COARSENING_SMOOTHED;
        WEFT_DEFAULT(options->aggressive, modes->values ? 0 : wide ? 1 : 2);
    }
    const bool smoothed = options->coarsening == WEFT_COARSENING_SMOOTHED;
    const int64_t plain_levels = options->coarsening == WEFT_COARSENING_CLASSICAL ? 0
                                 : smoothed ? options->aggressive
                                            : MAX_LEVELS;
    if (!options->cycle) {
        options->cycle = plain_levels > 1 ? WEFT_CYCLE_W : WEFT_CYCLE_V;
        WEFT_DEFAULT(options->cycle_levels, plain_levels);
    }
    WEFT_DEFAULT(options->cycle_levels, MAX_LEVELS);
    WEFT_DEFAULT(options->strength, 0.25);
    WEFT_DEFAULT(options->row_entries, 4);
    WEFT_DEFAULT(options->max_levels, MAX_LEVELS);
    WEFT_DEFAULT(options->coarse_rows, 128);
}

/* Chebyshev's polynomial can grow on complex eigenvalues. */
void weft_settle_multigrid(weft_multigrid_options *options, bool hermitian, bool wide,
                           const weft_modes *modes) {
    settle_levels(options, wide, modes);
    options->block_size = modes->block;
    WEFT_DEFAULT(options->smoother, hermitian ? WEFT_SMOOTHER_CHEBYSHEV : WEFT_SMOOTHER_L1_JACOBI);
    const int64_t usual_sweeps = options->smoother == WEFT_SMOOTHER_GAUSS_SEIDEL ? 1 : 2;
    const bool one_plain_level =
        options->coarsening == WEFT_COARSENING_SMOOTHED && options->aggressive == 1;
    WEFT_DEFAULT(options->coarse_sweeps, options->sweeps);
    WEFT_DEFAULT(options->coarse_sweeps, usual_sweeps + one_plain_level);
    WEFT_DEFAULT(options->sweeps, !hermitian ? 1 : usual_sweeps);
    WEFT_DEFAULT(options->precision, wide ? WEFT_PRECISION_HALF : WEFT_PRECISION_SINGLE);
}
