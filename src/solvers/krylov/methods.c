/* The methods' names and options, and the code behind each. */
#include "solvers/krylov/krylov.h"
#include "solvers/option_table.h"

const char *const weft_method_names[] = {
    "auto",      "cg",     "bicgstab",  "fcg",          "fixed-point",
    "gmres",     "fgmres", "minres",    "cr",           "bicgstab-l",
    "qmrcgstab", "idr",    "chebyshev", "pipelined-cg", "defect-correction",
    NULL};

const weft_option weft_krylov_options[] = {
    {"restart", COUNT, offsetof(weft_options, restart), .help = "GMRES's basis vectors (30)", 1,
     1000},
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
    };
    return methods[method];
}
