/* Which preconditioners and methods a matrix is given, in what order.
 *
 * The limits follow from rough costs for each entry of the matrix, on one core: 0.6 ns for an
 * iteration with Jacobi, 50 ns for a fill-reducing order, 100 ns for a whole solve by multigrid,
 * and 20 flops a nanosecond in a factorization. */
#include "solvers/choice/choice.h"
#include "solvers/direct/direct.h"

static const double MULTIGRID_ENTRIES = 3e5; /* on a mesh, multigrid overtakes it */
static const double MEDIUM_ENTRIES = 2e6;    /* above this, even the order is dear */
static const double ORDERED_ENTRIES = 1e8;   /* and above this it is not tried */
static const double DENSE_ROWS = 400;
static const double MODEST_FLOPS = 2e11, MOST_FLOPS = 3e12, MOST_DENSE_FLOPS = 5e10;
static const double FLOPS_LIKE_MULTIGRID = 5000; /* for each entry, where that is no sure thing */

static void add(choice_plan *plan, weft_precond precond, const char *reason, choice_stage stage) {
    stage.precond = precond;
    stage.reason = reason;
    plan->stages[plan->count++] = stage;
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
    const bool gpu =
        !weft_is_distributed(solver->matrix) &&
        weft_device_describe(weft_queue_device(solver->queue))->kind == WEFT_DEVICE_GPU;
    if (!facts->one_signed || solver->matrix->matrix_free)
        return false;
    return facts->entries > MEDIUM_ENTRIES || (facts->diffusive && !is_nearly_a_tree(facts) &&
                                               facts->entries > MULTIGRID_ENTRIES / (gpu ? 4 : 1));
}

static void add_multigrid(choice_plan *plan, const matrix_facts *facts) {
    const bool large = facts->entries > MEDIUM_ENTRIES;
    choice_stage multigrid = large ? on_trial(100, 1000) : on_trial(facts->hermitian ? 25 : 8, 100);
    multigrid.if_it_pays = true;
    add(plan, WEFT_PRECOND_AMG, "the diagonal has one sign, and multigrid should pay", multigrid);
    add(plan, WEFT_PRECOND_JACOBI, "it may need only a few iterations", on_trial(60, 300));
    multigrid.if_it_pays = false;
    add(plan, WEFT_PRECOND_AMG, "the diagonal has one sign", multigrid);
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
    else if (facts->entries <= MULTIGRID_ENTRIES || (plan->may_factor && is_nearly_a_tree(facts)))
        add(plan, WEFT_PRECOND_ILUT, "with nothing dropped, it stands in for SuiteSparse",
            nearly_complete(20));
}

/* What is cheap if it works, for a matrix that is whole, and not too large to order. */
static void add_quick_stages(choice_plan *plan, const weft_solver *solver,
                             const matrix_facts *facts) {
    const bool small = weft_is_small(facts);
    if (small)
        add_factoring(plan, facts, "the matrix is small", 2e8);
    if (!facts->one_signed || suits_multigrid(solver, facts))
        return;
    if (!weft_built_with_suitesparse && facts->hermitian && !is_nearly_a_tree(facts))
        add(plan, WEFT_PRECOND_JACOBI, "without SuiteSparse, factors are dear",
            on_trial(200, 1000));
    else if (!weft_is_badly_scaled(facts) && !is_nearly_a_tree(facts))
        add(plan, WEFT_PRECOND_JACOBI, "a few iterations show whether it is enough",
            on_trial(6, facts->hermitian ? 160 : 80));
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
            add(&plan, WEFT_PRECOND_AMG, "multigrid should pay",
                (choice_stage){.if_it_pays = true});
        add(&plan, simplest(matrix),
            matrix->matrix_free ? "the operator has no entries" : "it suits every method", untimed);
        return plan;
    }
    plan.may_factor = whole && facts->entries <= MEDIUM_ENTRIES;
    if (plan.may_factor)
        add_quick_stages(&plan, solver, facts);
    if (facts->one_signed)
        add_multigrid(&plan, facts);
    add_sturdy_stages(&plan, facts, whole);
    add(&plan, WEFT_PRECOND_JACOBI, "nothing else is left", untimed);
    return plan;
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
