/* The modules that a usual solve launches on a GPU, so that a first run can compile them together.
 * One that is missing here is only compiled later, on its own. */
#include "solvers/solver.h"
#include "support/array.h"

#include <weft/precompile.h>

#include <stdlib.h>

/* Lists of module names, which end with NULL. */
typedef struct {
    const char *const *untyped;
    const char *const *working; /* wanted in the matrix's type */
    const char *const *single;  /* wanted in single precision */
    const char *const *half;    /* wanted in half precision, for a real matrix */
} module_set;

#define MODULES(...)        \
    (const char *const[]) { \
        __VA_ARGS__, NULL   \
    }

static const module_set krylov = {
    MODULES("solver_choice", "precond_diagonal", "krylov_run", "cg_steps", "bicgstab_steps",
            "long_rows", "building", "sliced_layout", "tile_scan/*_uint32_t",
            "tile_scan/*_uint64_t", "elements/*_uint32_t"),
    MODULES("patterns_build", "patterns_wide", "csr_product", "sliced_wide", "sliced_fill",
            "blocks_wide", "cg", "bicgstab", "refine"),
    MODULES(NULL), MODULES(NULL)};

static const module_set multigrid = {
    MODULES("multigrid_pays", "multigrid_measure", "multigrid_nodes", "multigrid_weights",
            "multigrid_roots_by_auction", "multigrid_aggregate", "multigrid_prolongator",
            "multigrid_coarsest", "deflated_jacobi", "measure_factors", "count_merge", "count_hash",
            "multiply_heavy", "transpose", "submatrix", "narrow", "vector_moves",
            "tile_sort/*_uint32_t_4"),
    MODULES("multiply_merge", "multiply_hash", "multigrid_cycle"),
    MODULES("patterns_wide", "csr_product", "sliced_wide", "sliced_fill", "blocks_wide",
            "multigrid_cycle"),
    MODULES("patterns_wide", "sliced_wide", "sliced_fill", "blocks_wide")};

static void add_patterns(weft_text *patterns, const char *const *modules, const char *suffix) {
    for (; *modules; ++modules)
        weft_appendf(patterns, "%s%s%s%s ", *modules, strchr(*modules, '/') ? "" : "/*",
                     *suffix ? "_" : "", suffix);
}

static void add_set(weft_text *patterns, const module_set *set, weft_scalar scalar) {
    add_patterns(patterns, set->untyped, "");
    add_patterns(patterns, set->working, weft_scalar_suffix(scalar));
    add_patterns(patterns, set->single, weft_scalar_suffix(weft_single_of(scalar)));
    if (!weft_is_complex(scalar))
        add_patterns(patterns, set->half, "f16");
}

void weft_expect_solve(const weft_matrix *matrix, weft_precond precond) {
    if (matrix->matrix_free || !weft_is_wide(matrix->queue))
        return;
    weft_text patterns = {0};
    add_set(&patterns, &krylov, matrix->scalar);
    if (precond == WEFT_PRECOND_AUTO || precond == WEFT_PRECOND_AMG)
        add_set(&patterns, &multigrid, matrix->scalar);
    weft_expect_modules(matrix->queue, patterns.failed ? NULL : patterns.items);
    free(patterns.items);
}
