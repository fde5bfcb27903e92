/* Following the plan: setting its stages up, and saying why. */
#include "solvers/choice/stages.h"
#include "solvers/option_table.h"
#include "sparse/ranks.h"

#include <stdlib.h>

static void note_facts(choice *self, const weft_matrix *matrix) {
    const matrix_facts *facts = &self->facts;
    weft_text *text = &self->reasons;
    text->count = 0;
    weft_appendf(text, "the matrix: %.0f rows, %s", facts->rows,
                 facts->hermitian ? "Hermitian" : "not Hermitian");
    if (facts->zero_diagonals > 0)
        weft_appendf(text, ", %.0f zeros on the diagonal", facts->zero_diagonals);
    else if (weft_has_diagonal(matrix))
        weft_appendf(text, ", a diagonal of %s", facts->one_signed ? "one sign" : "mixed signs");
    if (facts->block_size > 1)
        weft_appendf(text, ", blocks of %d", facts->block_size);
    if (facts->spread > 10)
        weft_appendf(text, ", rows that differ in size by %.0e", facts->spread);
    weft_appendf(text, "\n");
}

static weft_options options_for(const weft_solver *solver, const choice_stage *stage) {
    weft_options options = solver->asked;
    options.precond = stage->precond;
    WEFT_DEFAULT(options.tol, weft_is_single(solver->matrix->scalar) ? 1e-5 : 1e-8);
    WEFT_DEFAULT(options.max_iter, (int64_t)fmax(10 * solver->all_rows, 10000));
    WEFT_DEFAULT(options.direct.max_flops, stage->max_flops);
    WEFT_DEFAULT(options.direct.shift, stage->shift);
    options.direct.least_squares |= stage->least_squares;
    WEFT_DEFAULT(options.precond_options.drop_tol, stage->drop_tol);
    WEFT_DEFAULT(options.precond_options.max_fill, stage->max_fill);
    return options;
}

void weft_start_method(weft_solver *solver, choice *self, int attempt, const char *reason) {
    self->attempt = attempt;
    self->spent = self->refusals = 0;
    self->next_look = current(self)->first_look;
    solver->chosen.solver = weft_method_for(solver, &self->facts, attempt);

    weft_appendf(&self->reasons, "%s with %s: %s\n", weft_method_names[solver->chosen.solver],
                 weft_precond_names[solver->chosen.precond], reason);
}

/* `afresh` drops a preconditioner of the same name, which would otherwise be updated. */
static weft_status build_stage(weft_solver *solver, const choice_stage *stage, bool afresh) {
    const weft_space *space = solver->matrix->space;
    solver->chosen.precond = WEFT_PRECOND_NONE;
    if (afresh)
        WEFT_TRY(weft_use_preconditioner(solver));
    solver->chosen = options_for(solver, stage);
    WEFT_TRY(weft_ranks_enter(space));
    return weft_ranks_agree(space, weft_use_preconditioner(solver));
}

static bool can_pass_over(const weft_solver *solver, weft_status status) {
    return solver->asked.precond == WEFT_PRECOND_AUTO &&
           (status == WEFT_UNSUPPORTED || status == WEFT_OUT_OF_MEMORY);
}

weft_status weft_enter_stage(weft_solver *solver, choice *self) {
    choice_account *account = &self->account;
    const choice_stage *stage = current(self);
    account->stage = account->values = (choice_effort){0};
    for (;; weft_drop_first_stage(&self->plan)) {
        if (stage->if_it_pays)
            WEFT_TRY(weft_weigh_multigrid(solver, &self->facts, &self->plan));
        account->tried_multigrid |= stage->precond == WEFT_PRECOND_AMG;
        const weft_status status = build_stage(solver, stage, solver->preconditioner_version > 0);
        if (!status) {
            weft_start_method(solver, self, 0, stage->reason);
            return WEFT_OK;
        }
        if (!can_pass_over(solver, status) || self->plan.count == 1)
            return status;
        account->refused_flops = fmax(account->refused_flops, stage->max_flops);
        weft_appendf(&self->reasons, "not %s: %s\n", weft_precond_names[stage->precond],
                     weft_message());
    }
}

weft_status weft_leave_stage(weft_solver *solver, choice *self) {
    weft_drop_first_stage(&self->plan);
    return weft_enter_stage(solver, self);
}

/* Takes the stage in use to new values.
 * Earned factors that did not last long enough are given up. */
static weft_status keep_stage(weft_solver *solver, choice *self) {
    const choice_stage *stage = current(self);
    const bool repaid = self->account.values.solves >= self->account.solves_to_repay;
    if (stage->earned && stage->precond == WEFT_PRECOND_DIRECT && !repaid)
        return weft_leave_stage(solver, self);
    self->account.values = (choice_effort){0};
    WEFT_TRY(build_stage(solver, stage, false));
    weft_start_method(solver, self, 0,
                      solver->asked.precond ? "it was named" : "it suited the earlier values");
    return WEFT_OK;
}

static bool is_same_kind(const matrix_facts *a, const matrix_facts *b) {
    return a->hermitian == b->hermitian && a->one_signed == b->one_signed &&
           weft_is_badly_scaled(a) == weft_is_badly_scaled(b);
}

weft_status weft_set_up(weft_solver *solver) {
    const bool is_first = !solver->choice;
    if (is_first && !(solver->choice = calloc(1, sizeof(choice))))
        return weft_no_host_memory();
    choice *self = solver->choice;
    const matrix_facts before = self->facts;
    WEFT_TRY(weft_inspect(solver, &self->facts));
    solver->all_rows = self->facts.rows;
    solver->hermitian = self->facts.hermitian;
    note_facts(self, solver->matrix);
    const bool named = solver->asked.precond != WEFT_PRECOND_AUTO;
    if (self->plan.count && (named || (self->suited && is_same_kind(&before, &self->facts))) &&
        current(self)->shift == 0 && !current(self)->least_squares) {
        const weft_status status = keep_stage(solver, self);
        if (!can_pass_over(solver, status))
            return status;
    }
    self->plan = weft_make_plan(solver, &self->facts);
    self->account = (choice_account){0};
    self->suited = true;
    self->noted_scaling = false;
    return weft_enter_stage(solver, self);
}

void weft_release_choice(weft_solver *solver) {
    const choice *self = solver->choice;
    if (self)
        free(self->reasons.items);
    free(solver->choice);
}

const char *weft_solver_reasons(const weft_solver *solver) {
    const choice *self = solver ? solver->choice : NULL;
    return self && self->reasons.items ? self->reasons.items : "";
}
