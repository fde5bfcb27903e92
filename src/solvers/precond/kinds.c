/* Which code stands behind each preconditioner's name. */
#include "solvers/precond/kinds.h"

#include "solvers/multigrid/multigrid.h"

const char *const weft_precond_names[] = {
    [WEFT_PRECOND_AUTO] = "auto",
    [WEFT_PRECOND_NONE] = "none",
    [WEFT_PRECOND_JACOBI] = "jacobi",
    [WEFT_PRECOND_AMG] = "amg",
    [WEFT_PRECOND_DIRECT] = "direct",
    [WEFT_PRECOND_SOLVER] = "solver",
    [WEFT_PRECOND_BLOCK_JACOBI] = "block-jacobi",
    [WEFT_PRECOND_GS] = "gs",
    [WEFT_PRECOND_SGS] = "sgs",
    [WEFT_PRECOND_ILU] = "ilu",
    [WEFT_PRECOND_IC] = "ic",
    [WEFT_PRECOND_ITERATIVE_ILU] = "iterative-ilu",
    [WEFT_PRECOND_ILUT] = "ilut",
    [WEFT_PRECOND_FSAI] = "fsai",
    [WEFT_PRECOND_SPAI] = "spai",
    [WEFT_PRECOND_CHEBYSHEV] = "chebyshev",
    [WEFT_PRECOND_NEUMANN] = "neumann",
    [WEFT_PRECOND_SCHWARZ] = "schwarz",
    [WEFT_PRECOND_RAS] = "ras",
    [WEFT_PRECOND_BLOCK_DIAGONAL] = "block-diagonal",
    [WEFT_PRECOND_BLOCK_TRIANGULAR] = "block-triangular",
    [WEFT_PRECOND_SCHUR] = "schur",
    [WEFT_PRECOND_DEFLATED_JACOBI] = "deflated-jacobi",
    [WEFT_PRECOND_USER] = "user",
    NULL,
};

static const weft_precond_kind *const KINDS[WEFT_PRECOND_USER + 1] = {
    [WEFT_PRECOND_DIRECT] = &weft_rank_local_kind,
    [WEFT_PRECOND_NONE] = &weft_none_kind,
    [WEFT_PRECOND_JACOBI] = &weft_jacobi_kind,
    [WEFT_PRECOND_CHEBYSHEV] = &weft_polynomial_kind,
    [WEFT_PRECOND_NEUMANN] = &weft_polynomial_kind,
    [WEFT_PRECOND_SOLVER] = &weft_inner_solver_kind,
    [WEFT_PRECOND_DEFLATED_JACOBI] = &weft_deflated_jacobi_kind,
    [WEFT_PRECOND_USER] = &weft_user_kind,
    [WEFT_PRECOND_AMG] = &weft_multigrid_kind,
};

/* Those that work within one rank. */
static const weft_precond_kind *const LOCAL_KINDS[WEFT_PRECOND_USER + 1] = {
    [WEFT_PRECOND_BLOCK_JACOBI] = &weft_block_jacobi_kind,
    [WEFT_PRECOND_GS] = &weft_gauss_seidel_kind,
    [WEFT_PRECOND_SGS] = &weft_gauss_seidel_kind,
    [WEFT_PRECOND_ILU] = &weft_ilu_kind,
    [WEFT_PRECOND_IC] = &weft_ilu_kind,
    [WEFT_PRECOND_ITERATIVE_ILU] = &weft_ilu_kind,
    [WEFT_PRECOND_ILUT] = &weft_ilut_kind,
    [WEFT_PRECOND_FSAI] = &weft_approximate_inverse_kind,
    [WEFT_PRECOND_SPAI] = &weft_approximate_inverse_kind,
    [WEFT_PRECOND_SCHWARZ] = &weft_schwarz_kind,
    [WEFT_PRECOND_RAS] = &weft_schwarz_kind,
    [WEFT_PRECOND_BLOCK_DIAGONAL] = &weft_fields_kind,
    [WEFT_PRECOND_BLOCK_TRIANGULAR] = &weft_fields_kind,
    [WEFT_PRECOND_SCHUR] = &weft_fields_kind,
};

const weft_precond_kind *weft_local_kind_of(weft_precond precond) {
    return LOCAL_KINDS[precond];
}

const weft_precond_kind *weft_precond_kind_of(weft_precond precond) {
    if ((unsigned)precond > WEFT_PRECOND_USER)
        return NULL;
    return LOCAL_KINDS[precond] ? &weft_rank_local_kind : KINDS[precond];
}
