/* Multigrid's section of the table of options. */
#include "solvers/multigrid/multigrid.h"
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
     .help = "of the smoother on each side, or Chebyshev's degree (2)", .most = MAX_SWEEPS},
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
