/* The methods' names and options, and the code behind each. */
#include "solvers/krylov/krylov.h"
#include "solvers/option_table.h"

const char *const weft_method_names[] = {
    "auto",      "cg",     "bicgstab",  "fcg",          "fixed-point",
    "gmres",     "fgmres", "minres",    "cr",           "bicgstab-l",
    "qmrcgstab", "idr",    "chebyshev", "pipelined-cg", "defect-correction",
    NULL};

const weft_option weft_krylov_section[] = {
    {"restart", COUNT, offsetof(weft_options, restart), .help = "GMRES's basis vectors (30)", 1,
     MAX_RESTART},
    {"bicgstab-degree", COUNT, offsetof(weft_options, bicgstab_degree),
     .help = "the l of BiCGStab(l) (2)", 1, MAX_POLYNOMIAL},
    {"idr-shadows", COUNT, offsetof(weft_options, idr_shadows), .help = "the s of IDR(s) (4)", 1,
     MAX_SHADOWS},
    {"eig-min", REAL, offsetof(weft_options, eig_min),
     .help = "Chebyshev iteration's bound below the eigenvalues of M^-1 A (estimated)"},
    {"eig-max", REAL, offsetof(weft_options, eig_max),
     .help = "and its bound above them (estimated)"},
    {"inner-solver", CHOICE, offsetof(weft_options, inner_solver), weft_method_names,
     .help = "the method of an inner solver (auto)"},
    {"inner-precond", CHOICE, offsetof(weft_options, inner_precond), weft_precond_names,
     .help = "its preconditioner (jacobi)"},
    {"inner-iter", COUNT, offsetof(weft_options, inner_iter),
     .help = "its iterations (10, or at most 1000 with inner-tol)"},
    {"inner-tol", REAL, offsetof(weft_options, inner_tol),
     .help = "its relative residual (none; 1e-4 in defect correction)", 0, 0.999},
    {"relaxation", REAL, offsetof(weft_options, relaxation),
     .help = "the factor on a step of fixed-point iteration (1)"},
    {0},
};

const krylov_method *weft_krylov_method(weft_method method) {
    static const krylov_method *const methods[WEFT_METHOD_DEFECT_CORRECTION + 1] = {
        [WEFT_METHOD_CG] = &weft_cg_method,
        [WEFT_METHOD_BICGSTAB] = &weft_bicgstab_method,
        [WEFT_METHOD_FCG] = &weft_fcg_method,
        [WEFT_METHOD_FIXED_POINT] = &weft_fixed_point_method,
        [WEFT_METHOD_GMRES] = &weft_gmres_method,
        [WEFT_METHOD_FGMRES] = &weft_fgmres_method,
        [WEFT_METHOD_MINRES] = &weft_minres_method,
        [WEFT_METHOD_CR] = &weft_cr_method,
        [WEFT_METHOD_BICGSTAB_L] = &weft_bicgstab_l_method,
        [WEFT_METHOD_QMRCGSTAB] = &weft_qmrcgstab_method,
        [WEFT_METHOD_IDR] = &weft_idr_method,
        [WEFT_METHOD_CHEBYSHEV] = &weft_chebyshev_method,
        [WEFT_METHOD_PIPELINED_CG] = &weft_pipelined_cg_method,
        [WEFT_METHOD_DEFECT_CORRECTION] = &weft_fixed_point_method,
    };
    return methods[method];
}
