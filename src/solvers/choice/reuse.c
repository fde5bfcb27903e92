/* When a solver that is used again should pay for a dearer set-up: once the work that it would have
 * saved so far covers it. However long the solver then lives, little more than that is lost. */
#include "solvers/choice/choice.h"
#include "solvers/direct/direct.h"

/* On a GPU, the matrices that get here are so small that launches make up the time. */
typedef struct {
    double cycle, set_up;
} multigrid_costs;
static const multigrid_costs ON_A_CPU = {6, 100}, ON_A_GPU = {8, 600};
static const double CYCLES_FOR_A_DIGIT = 1.3;

static const double ILU_STEP = 2.3, ORDER_WORK = 80;
static const double FLOPS_FOR_WORK = 5; /* for each entry that an iteration reads */
static const double USUAL_FLOPS = 1000; /* for each entry, where factors are worth having */
static const double WORTHWHILE = 1.25;  /* a smaller gain is within the error of these figures */

static multigrid_costs costs_for(const weft_solver *solver) {
    return weft_is_on_one_gpu(solver) ? ON_A_GPU : ON_A_CPU;
}

/* 0 for a preconditioner that is never given up for speed. */
static double work_of_a_step(const weft_solver *solver) {
    switch (solver->chosen.precond) {
    case WEFT_PRECOND_JACOBI:
        return 1;
    case WEFT_PRECOND_ILU:
        return ILU_STEP;
    case WEFT_PRECOND_AMG:
        return costs_for(solver).cycle;
    default:
        return 0;
    }
}

static void add_effort(choice_effort *effort, double work, double digits) {
    *effort = (choice_effort){effort->solves + 1, effort->work + work, effort->digits + digits};
}

void weft_book_column(choice_account *account, const weft_solver *solver, double iterations,
                      double digits) {
    const double work = iterations * (solver->chosen.solver == WEFT_METHOD_BICGSTAB ? 2 : 1) *
                        work_of_a_step(solver);
    /* Whole iterations go past the target, by half a digit or so. */
    add_effort(&account->stage, work, digits + 0.5);
    add_effort(&account->values, work, digits + 0.5);
}

static bool earns_multigrid(const choice_account *account, const weft_solver *solver) {
    const multigrid_costs costs = costs_for(solver);
    const double work = account->stage.digits * CYCLES_FOR_A_DIGIT * costs.cycle;
    return !account->tried_multigrid &&
           account->stage.work > fmax(WORTHWHILE * work, work + costs.set_up);
}

/* The flops of the largest factorization that would halve the work of a solve and is paid for, or 0
 * if it is too soon to try. Factors have about sqrt(rows flops) / 2 entries, and each of those
 * costs a solve three times what one of CSR costs an iteration. */
static double earned_flops(const choice_effort *effort, const weft_matrix *matrix) {
    const double rows = (double)matrix->csr.rows, entries = (double)matrix->csr.entries;
    const double read = 3 * rows + (double)weft_matrix_format_bytes(matrix) /
                                       (4.0 + (double)weft_scalar_size(matrix->scalar));
    const double factor_entries = effort->work / effort->solves / 2 * read / 3;
    const double paid = (effort->work / 2 * read - ORDER_WORK * entries) * FLOPS_FOR_WORK;
    if (paid < USUAL_FLOPS * entries || factor_entries < entries)
        return 0;
    return fmin(4 * factor_entries * factor_entries / rows, paid);
}

/* Factors are applied by one of the host's threads. */
static bool suits_factors(const weft_solver *solver, const matrix_facts *facts) {
    return weft_built_with_suitesparse && !weft_outgrows_factors(facts->entries) &&
           !weft_is_distributed(solver->matrix) && !weft_is_on_one_gpu(solver);
}

bool weft_earn_stage(choice_account *account, const weft_solver *solver, const matrix_facts *facts,
                     choice_stage *earned) {
    if (account->stage.work == 0 || solver->matrix->matrix_free)
        return false;
    const double flops = account->values.solves && suits_factors(solver, facts)
                             ? earned_flops(&account->values, solver->matrix)
                             : 0;
    if (flops > 4 * account->refused_flops) {
        *earned = (choice_stage){.precond = WEFT_PRECOND_DIRECT,
                                 .reason = "the solves with these values would have paid for it",
                                 .max_flops = flops};
        account->solves_to_repay = account->values.solves;
    } else if (facts->one_signed && earns_multigrid(account, solver)) {
        *earned = weft_multigrid_stage(facts, "the solves so far would have paid for it");
        account->rival_pace = account->stage.work / account->stage.digits;
    } else
        return false;
    earned->earned = true;
    return true;
}

bool weft_multigrid_disappoints(const choice_account *account) {
    return account->stage.solves >= 2 &&
           account->stage.work > account->rival_pace * account->stage.digits;
}
