/* The preconditioners' section of the table of options. */
#include "solvers/precond/kinds.h"

#define MEMBER(name) offsetof(weft_options, precond_options.name)

const weft_option weft_precond_section[] = {
    {"block-size", COUNT, MEMBER(block_size), .help = "block-jacobi: rows in a block (detected)", 1,
     WEFT_LARGEST_BLOCK},
    {"omega", REAL, MEMBER(omega), .help = "gs, sgs: the relaxation factor, below 2 (1)", 0, 2},
    {"sweeps", COUNT, MEMBER(sweeps), .help = "gs, sgs: sweeps (1); iterative-ilu: the same (5)"},
    {"fill-level", COUNT, MEMBER(fill_level), .help = "ilu, ic, iterative-ilu: the p of ILU(p) (0)",
     0, WEFT_MAX_FILL_LEVEL},
    {"solve-sweeps", COUNT, MEMBER(solve_sweeps),
     .help = "incomplete factors: Jacobi sweeps for a triangle (0: exact solves)"},
    {"drop-tol", REAL, MEMBER(drop_tol), .help = "ilut: relative size of what is dropped (1e-4)", 0,
     1},
    {"max-fill", REAL, MEMBER(max_fill),
     .help = "ilut: most entries in the factors for each in the matrix (20)", 1},
    {"pattern-power", COUNT, MEMBER(pattern_power),
     .help = "fsai, spai: the power of the matrix whose pattern they have (1)", 1, 8},
    {"degree", COUNT, MEMBER(degree), .help = "chebyshev, neumann: the polynomial's degree (3)", 1,
     1000},
    {"spectral-radius", REAL, MEMBER(spectral_radius),
     .help = "chebyshev, neumann: a bound on that of D^-1 A (estimated)"},
    {"subdomains", COUNT, MEMBER(subdomains),
     .help = "schwarz, ras: how many (one for each 65536 rows, and at least 2)"},
    {"overlap", COUNT, MEMBER(overlap), .help = "schwarz, ras: layers of it, or -1 for none (1)",
     WEFT_NO_OVERLAP},
    {"local-precond", CHOICE, MEMBER(local_precond), weft_precond_names,
     .help = "schwarz, ras: the subdomains' preconditioner (ic or ilu)"},
    {"split", COUNT, MEMBER(split),
     .help = "two fields: rows in the first (the second has those with a zero diagonal)"},
    {"first-precond", CHOICE, MEMBER(first_precond), weft_precond_names,
     .help = "two fields: the first one's preconditioner (ic or ilu)"},
    {"second-precond", CHOICE, MEMBER(second_precond), weft_precond_names,
     .help = "two fields: the second one's, or the Schur complement's (ic or ilu)"},
    {0},
};
