/* Which preconditioners and methods a matrix is given, in what order.
 *
 * The limits follow from rough costs for each entry of the matrix, on one core: 0.6 ns for an
 * iteration with Jacobi, 50 ns for a fill-reducing order, 100 ns for a whole solve by multigrid,
 * and 20 flops a nanosecond in a factorization. */
#include "solvers/choice/choice.h"
#include "solvers/direct/direct.h"
#include "solvers/multigrid/multigrid.h"

static const double MEDIUM_ENTRIES = 2e6;  /* above this, even the order is dear */
static const double ORDERED_ENTRIES = 1e8; /* and above this it is not tried */
static const double TINY_ENTRIES = 5e3;    /* a factorization takes about a millisecond */
static const double TINY_ROWS = 200, DENSE_ROWS = 400;
static const double MODEST_FLOPS = 2e11, MOST_FLOPS = 3e12, MOST_DENSE_FLOPS = 5e10;
static const double FLOPS_LIKE_MULTIGRID = 5000; /* for each entry, where that is no sure thing */

static void add(choice_plan *plan, weft_precond precond, const char *reason, choice_stage stage) {
    stage.precond = precond;
    stage.reason = reason;
    plan->stages[plan->count++] = stage;
}

static bool has_stage(const choice_plan *plan, weft_precond precond) {
    for (int i = 0; i < plan->count; ++i)
        if (plan->stages[i].precond == precond)
            return true;
    return false;
}

static choice_stage on_trial(int64_t first_look, int64_t budget) {
    return (choice_stage){.first_look = first_look, .budget = budget};
}

static choice_stage up_to(double flops) {
    return (choice_stage){.max_flops = flops};
}

static weft_precond simplest(const weft_matrix *matrix) {
    return weft_has_diagonal(matrix) ? WEFT_PRECOND_JACOBI : WEFT_PRECOND_NONE;
}

/* Such a graph hardly fills in, and iterations cross it slowly. */
static bool is_nearly_a_tree(const matrix_facts *facts) {
    return facts->entries < 4 * facts->rows;
}

/* A GPU does nothing for a factorization, so there multigrid wins sooner. */
static bool suits_multigrid(const weft_solver *solver, const matrix_facts *facts) {
    const double entries = facts->entries * (weft_is_on_one_gpu(solver) ? 4 : 1);
    if (!facts->one_signed || solver->matrix->matrix_free)
        return false;
    return facts->entries > MEDIUM_ENTRIES ||
           (facts->diffusive && !is_nearly_a_tree(facts) && weft_outgrows_factors(entries));
}

choice_stage weft_multigrid_stage(const matrix_facts *facts, const char *reason) {
    choice_stage stage = facts->entries > MEDIUM_ENTRIES ? on_trial(100, 1000)
                                                         : on_trial(facts->hermitian ? 25 : 8, 100);
    stage.precond = WEFT_PRECOND_AMG;
    stage.reason = reason;
    return stage;
}

static void add_multigrid(choice_plan *plan, const matrix_facts *facts) {
    plan->stages[plan->count] = weft_multigrid_stage(facts, "multigrid should pay");
    plan->stages[plan->count++].if_it_pays = true;
}

static choice_stage nearly_complete(double max_fill) {
    choice_stage stage = on_trial(30, 300);
    stage.drop_tol = 1e-16;
    stage.max_fill = max_fill;
    return stage;
}

/* Without SuiteSparse ILUT stands in. It cannot foresee its fill, so its matrix must be modest. */
static void add_factoring(choice_plan *plan, const matrix_facts *facts, const char *reason,
                          double flops) {
    if (weft_built_with_suitesparse || facts->rows <= DENSE_ROWS)
        add(plan, WEFT_PRECOND_DIRECT, reason, up_to(flops));
    else if (!weft_outgrows_factors(facts->entries) ||
             (plan->may_factor && is_nearly_a_tree(facts)))
        add(plan, WEFT_PRECOND_ILUT, "with nothing dropped, it stands in for SuiteSparse",
            nearly_complete(20));
}

/* Where ILU(0) works, it is several times quicker than a factorization that fills in. Of Hermitian
 * matrices it fails on indefinite ones, and on the badly scaled ones of plates and beams. Its
 * triangular solves are not for a GPU, and ranks would cut them apart. */
static bool suits_ilu(const weft_solver *solver, const matrix_facts *facts) {
    if (weft_is_distributed(solver->matrix) || weft_is_wide(solver->queue) || facts->zero_diagonals)
        return false;
    if (facts->hermitian && (!facts->one_signed || weft_is_badly_scaled(facts)))
        return false;
    return facts->entries > TINY_ENTRIES && facts->rows > TINY_ROWS && !is_nearly_a_tree(facts);
}

/* The larger the matrix, the more iterations a factorization is worth. */
static void add_ilu_trial(choice_plan *plan, const matrix_facts *facts) {
    const int64_t budget = (int64_t)(10 * sqrt(sqrt(facts->entries))) / (facts->hermitian ? 1 : 2);
    add(plan, WEFT_PRECOND_ILU, "it may spare a factorization", on_trial(budget / 8, budget));
}

/* What is cheap if it works, for a matrix that is whole, and not too large to order. */
static void add_quick_stages(choice_plan *plan, const weft_solver *solver,
                             const matrix_facts *facts) {
    const bool small = weft_is_small(facts), ilu = suits_ilu(solver, facts);
    if (small && ilu)
        add_ilu_trial(plan, facts);
    if (small)
        add_factoring(plan, facts, "the matrix is small", 2e8);
    if (!facts->one_signed || suits_multigrid(solver, facts))
        return;
    if (!weft_built_with_suitesparse && facts->hermitian && !is_nearly_a_tree(facts))
        add(plan, WEFT_PRECOND_JACOBI, "without SuiteSparse, factors are dear",
            on_trial(200, 1000));
    else if (!weft_is_badly_scaled(facts) && !is_nearly_a_tree(facts))
        add(plan, WEFT_PRECOND_JACOBI, "a few iterations show whether it is enough",
            weft_is_on_one_gpu(solver) ? on_trial(60, 400)
                                       : on_trial(6, facts->hermitian ? 160 : 80));
    if (!small && ilu)
        add_ilu_trial(plan, facts);
    if (!small)
        add_factoring(plan, facts, "the fill may be small", FLOPS_LIKE_MULTIGRID * facts->entries);
}

static void add_sturdy_stages(choice_plan *plan, const matrix_facts *facts, bool whole) {
    const bool large = facts->entries > MEDIUM_ENTRIES,
               sparse_direct = whole && weft_built_with_suitesparse;
    if (large && !facts->one_signed && !facts->zero_diagonals)
        add(plan, facts->block_size > 1 ? WEFT_PRECOND_BLOCK_JACOBI : WEFT_PRECOND_JACOBI,
            "it may need only a few iterations", on_trial(30, 200));
    if (sparse_direct && facts->entries <= 10 * MEDIUM_ENTRIES)
        add(plan, WEFT_PRECOND_DIRECT,
            facts->one_signed ? "it is sturdier" : "the diagonal has zeros or both signs",
            up_to(MODEST_FLOPS));
    if (large && !facts->zero_diagonals)
        add(plan, WEFT_PRECOND_ILU, "it is sturdier, and takes little memory", on_trial(200, 2000));
    add(plan, WEFT_PRECOND_ILUT, "it pivots, and bounds its fill",
        large ? on_trial(200, 3000) : on_trial(50, 300));
    if (sparse_direct && facts->entries <= ORDERED_ENTRIES)
        add(plan, WEFT_PRECOND_DIRECT, "it is the sturdiest", up_to(MOST_FLOPS));
    if (!large)
        add(plan, WEFT_PRECOND_ILUT, "with nothing dropped it is nearly a direct solve",
            nearly_complete(2e7 / fmax(facts->entries, 1e5)));
    if (whole && !sparse_direct && facts->rows <= WEFT_MOST_DENSE_ROWS)
        add(plan, WEFT_PRECOND_DIRECT, "without SuiteSparse, dense factors are the sturdiest",
            up_to(MOST_DENSE_FLOPS));
}

choice_plan weft_make_plan(const weft_solver *solver, const matrix_facts *facts) {
    const weft_matrix *matrix = solver->matrix;
    /* One rank can hold all of a matrix that is not large, to factorize it. */
    const bool whole = !weft_is_distributed(matrix) || facts->entries <= MEDIUM_ENTRIES;
    const choice_stage untimed = {0};
    choice_plan plan = {0};
    if (solver->asked.precond != WEFT_PRECOND_AUTO) {
        add(&plan, solver->asked.precond, "it was named", untimed);
        return plan;
    }
    /* Who names a method wants it to do the work, which a factorization would take from it. */
    if (solver->asked.solver != WEFT_METHOD_AUTO || matrix->matrix_free || !facts->rows) {
        if (suits_multigrid(solver, facts) && solver->asked.solver != WEFT_METHOD_CHEBYSHEV)
            add_multigrid(&plan, facts);
        add(&plan, simplest(matrix),
            matrix->matrix_free ? "the operator has no entries" : "it suits every method", untimed);
        return plan;
    }
    plan.may_factor = whole && facts->entries <= MEDIUM_ENTRIES;
    if (plan.may_factor)
        add_quick_stages(&plan, solver, facts);
    if (facts->one_signed)
        add_multigrid(&plan, facts);
    if (plan.may_factor && suits_ilu(solver, facts) && !has_stage(&plan, WEFT_PRECOND_ILU))
        add_ilu_trial(&plan, facts);
    add_sturdy_stages(&plan, facts, whole);
    add(&plan, WEFT_PRECOND_JACOBI, "nothing else is left", untimed);
    return plan;
}

void weft_put_stage_first(choice_plan *plan, choice_stage stage) {
    memmove(plan->stages + 1, plan->stages, plan->count++ * sizeof stage);
    plan->stages[0] = stage;
}

void weft_drop_first_stage(choice_plan *plan) {
    memmove(plan->stages, plan->stages + 1, --plan->count * sizeof *plan->stages);
}

weft_status weft_weigh_multigrid(const weft_solver *solver, const matrix_facts *facts,
                                 choice_plan *plan) {
    weft_outlook outlook;
    WEFT_TRY(weft_multigrid_pays(solver->matrix, &outlook));
    plan->stages[0].if_it_pays = false;
    if (outlook == WEFT_MULTIGRID_PAYS)
        return WEFT_OK;
    if (solver->asked.solver != WEFT_METHOD_AUTO) {
        weft_drop_first_stage(plan);
        return WEFT_OK;
    }
    const bool deflates = outlook == WEFT_IS_EXPANDER && facts->hermitian;
    choice_stage jacobi = on_trial(60, 300);
    jacobi.precond = deflates ? WEFT_PRECOND_DEFLATED_JACOBI : WEFT_PRECOND_JACOBI;
    jacobi.reason = deflates ? "on so well-connected a graph, Jacobi is slow on constants alone"
                             : "multigrid should not beat it here";
    plan->stages[0].reason = "the diagonal has one sign";
    weft_put_stage_first(plan, jacobi);
    return WEFT_OK;
}

weft_method weft_method_for(const weft_solver *solver, const matrix_facts *facts, int attempt) {
    static const weft_method refining[MAX_METHODS] = {WEFT_METHOD_FIXED_POINT, WEFT_METHOD_FGMRES},
                             definite[] = {WEFT_METHOD_CG, WEFT_METHOD_MINRES, WEFT_METHOD_GMRES},
                             flexible[MAX_METHODS] = {WEFT_METHOD_FCG, WEFT_METHOD_FGMRES},
                             indefinite[] = {WEFT_METHOD_MINRES, WEFT_METHOD_IDR,
                                             WEFT_METHOD_GMRES},
                             general[] = {WEFT_METHOD_BICGSTAB, WEFT_METHOD_IDR, WEFT_METHOD_GMRES},
                             minimal[MAX_METHODS] = {WEFT_METHOD_FGMRES},
                             multigrid[MAX_METHODS] = {WEFT_METHOD_BICGSTAB, WEFT_METHOD_FGMRES};
    if (solver->asked.solver != WEFT_METHOD_AUTO || attempt >= MAX_METHODS)
        return attempt ? WEFT_METHOD_AUTO : solver->asked.solver;
    const weft_precond precond = solver->chosen.precond;
    const weft_preconditioner *built = solver->preconditioner;
    const bool varies = built && built->varies;
    if (precond == WEFT_PRECOND_DIRECT)
        return refining[attempt];
    if (facts->hermitian && facts->one_signed && (!built || built->keeps_symmetry))
        return (varies ? flexible : definite)[attempt];
    if (precond == WEFT_PRECOND_AMG)
        return multigrid[attempt];
    if (varies || precond == WEFT_PRECOND_ILUT)
        return minimal[attempt];
    return (facts->hermitian && precond == WEFT_PRECOND_NONE ? indefinite : general)[attempt];
}
