/* Judging a stage by its rounds: whether to go on, to accept x, or to move to another. */
#include "solvers/choice/stages.h"
#include "solvers/direct/direct.h"

enum {
    REFINEMENTS = 3, /* a round of iterations on factors that should need one */
    GMRES_ON_FACTORS = 30,
    MOST_REFUSALS = 3, /* of a residual that hides wrong rows, for each stage */
};

/* The scaled residual may exceed the tolerance by this much. */
static const double SCALED_SLACK = 30;

/* Factors that do not solve the system are those of a singular matrix. The stage becomes the next
 * remedy for that, if there is one. After least squares nothing could do better. */
static bool plan_for_singular(const weft_solver *solver, choice *self) {
    const weft_direct_options *used = &solver->chosen.direct;
    if (used->least_squares || used->factorization == WEFT_FACTOR_QR)
        return false;
    choice_stage *stage = current(self);
    stage->least_squares = used->shift > 0;
    stage->shift = stage->least_squares ? 0 : WEFT_SINGULAR_SHIFT;
    stage->reason = stage->least_squares ? "least squares suit any singular matrix"
                                         : "a shift makes most singular matrices regular";
    stage->max_flops *= 30;
    return true;
}

/* Goes to the next method or stage. `round->go_on` says whether there was one. */
static weft_status move_on(weft_solver *solver, choice *self, weft_round *round, const char *why) {
    const bool is_direct = solver->chosen.precond == WEFT_PRECOND_DIRECT && !current(self)->earned;
    const bool has_method =
        weft_method_for(solver, &self->facts, self->attempt + 1) != WEFT_METHOD_AUTO;
    /* On trial, only a breakdown is the method's fault rather than the preconditioner's. */
    const bool keeps_stage = has_method && (!current(self)->budget ||
                                            (round->stop == BROKE_DOWN && !self->plan.may_factor));
    round->go_on =
        keeps_stage || (is_direct ? plan_for_singular(solver, self) : self->plan.count > 1);
    if (!round->go_on)
        return WEFT_OK;
    weft_appendf(&self->reasons, "  left after %" PRId64 " iterations, at a residual of %.1e: %s\n",
                 self->spent, round->residual, why);
    self->moved = true;
    if (solver->chosen.precond == WEFT_PRECOND_DIRECT)
        self->account.refused_flops = INFINITY;
    if (!keeps_stage)
        return is_direct ? weft_enter_stage(solver, self) : weft_leave_stage(solver, self);
    weft_start_method(solver, self, self->attempt + 1, "it is sturdier");
    return WEFT_OK;
}

/* Why the stage is not worth going on with, or NULL if it is. */
static const char *fault_of(const weft_solver *solver, choice *self, const weft_round *round) {
    const choice_stage *stage = current(self);
    if (round->stop == BROKE_DOWN || round->stop == STALLED)
        return round->stop == STALLED ? "it stagnated" : "it broke down";
    if (solver->chosen.precond == WEFT_PRECOND_DIRECT)
        return round->residual < round->before / 4 ? NULL : "the factors are not accurate enough";
    if (round->stop == REACHED_TARGET)
        return round->go_on || !self->plan.may_factor ? NULL : "rounding held it back";
    if (!stage->budget)
        return NULL;
    const double pace = log(round->before / round->residual) / (double)round->iterations;
    /* A pace that has slowed will slow further. The first look mostly shows how rough b is. */
    const double slowing = self->spent > 3 * stage->first_look ? fmin(pace / self->pace, 1) : 1;
    const double needed = log(round->residual / round->target) / (pace * slowing);
    self->pace = pace;
    return pace > 0 && (double)self->spent + needed <= (double)stage->budget ? NULL
                                                                             : "it was too slow";
}

static weft_status judge_progress(weft_solver *solver, choice *self, weft_round *round) {
    const char *fault = fault_of(solver, self, round);
    if (!fault)
        return WEFT_OK;
    bool unsolvable = false;
    if (!weft_is_small(&self->facts))
        WEFT_TRY(weft_lacks_zero_mean(solver, &self->facts, round, &unsolvable));
    if (unsolvable) {
        weft_appendf(&self->reasons, "  stopped: the rows and columns sum to 0, but b does not\n");
        round->ending = WEFT_SINGULAR;
        round->go_on = false;
        return WEFT_OK;
    }
    const bool would_go_on = round->go_on;
    WEFT_TRY(move_on(solver, self, round, fault));
    round->go_on |= would_go_on; /* with nothing else left, a restart may still help */
    return WEFT_OK;
}

/* Where rows differ much in size, the residual says nothing of the small ones. Factors do not mind
 * that, but they should leave little more than rounding. */
static weft_status judge_answer(weft_solver *solver, choice *self, weft_round *round) {
    const double epsilon = weft_epsilon_of(solver);
    if (solver->chosen.precond == WEFT_PRECOND_DIRECT) {
        round->go_on = round->rounds &&
                       round->residual > fmax(100 * epsilon, round->target / 1000) &&
                       !self->refusals++;
        round->target = round->residual / 2;
        return WEFT_OK;
    }
    /* A matrix that needs ILUT is often ill-conditioned, and more digits then come cheaply. */
    if (solver->chosen.precond == WEFT_PRECOND_ILUT && self->plan.may_factor && round->rounds &&
        round->residual > 100 * epsilon && !self->refusals++) {
        round->target = fmax(round->residual * 1e-6, 50 * epsilon);
        round->go_on = true;
        return WEFT_OK;
    }
    /* ILU that stands in for a factorization shows the error better than any scaling does. */
    const bool stands_in = solver->chosen.precond == WEFT_PRECOND_ILU && self->plan.may_factor;
    if (!stands_in && !weft_is_badly_scaled(&self->facts))
        return WEFT_OK;
    double scaled;
    WEFT_TRY((stands_in ? weft_preconditioned_residual : weft_scaled_residual)(solver, round->x,
                                                                               round->r, &scaled));
    const double allowed = SCALED_SLACK * fmax(round->target, epsilon);
    if (!(scaled > allowed))
        return WEFT_OK;
    round->target = round->residual * fmax(allowed / scaled / 4, epsilon);
    if (self->refusals++ >= MOST_REFUSALS)
        return self->plan.may_factor ? move_on(solver, self, round, "x stayed in doubt") : WEFT_OK;
    if (!self->noted_scaling)
        weft_appendf(&self->reasons, "  going on past the tolerance: %s the residual is %.1e\n",
                     stands_in ? "preconditioned," : "with all rows weighed alike", scaled);
    self->noted_scaling = round->go_on = true;
    return WEFT_OK;
}

static void set_budget(const weft_solver *solver, choice *self, weft_round *round) {
    if (solver->chosen.precond == WEFT_PRECOND_DIRECT)
        round->budget =
            solver->chosen.solver == WEFT_METHOD_FIXED_POINT ? REFINEMENTS : GMRES_ON_FACTORS;
    else if (current(self)->budget) {
        round->budget = weft_min(self->next_look, current(self)->budget);
        self->next_look = 2 * round->budget;
    }
}

/* Between columns, the stage may give way to one that suits a solver in such use better. */
static weft_status review_stage(weft_solver *solver, choice *self) {
    choice_stage *stage = current(self), earned;
    const choice_effort effort = self->account.stage;
    /* A column's count in the histories is made before the first one begins. */
    if (stage->precond == WEFT_PRECOND_DEFLATED_JACOBI && solver->histories.count >= TOGETHER / 2 &&
        weft_suits_columns(solver->matrix)) {
        stage->precond = WEFT_PRECOND_JACOBI;
        stage->reason = "with it, the columns can share each product";
        return weft_enter_stage(solver, self);
    }
    if (stage->earned && stage->precond == WEFT_PRECOND_AMG &&
        weft_multigrid_disappoints(&self->account)) {
        weft_appendf(&self->reasons, "  left after %.0f solves: it was no quicker\n",
                     effort.solves);
        return weft_leave_stage(solver, self);
    }
    if (!weft_earn_stage(&self->account, solver, &self->facts, &earned))
        return WEFT_OK;
    weft_put_stage_first(&self->plan, earned);
    return weft_enter_stage(solver, self);
}

weft_status weft_plan_round(weft_solver *solver, weft_round *round) {
    choice *self = solver->choice;
    if (solver->asked.solver != WEFT_METHOD_AUTO)
        return WEFT_OK;
    self->spent += round->iterations;
    if (!round->all_iterations && !round->rounds && !round->converged && !solver->asked.precond)
        WEFT_TRY(review_stage(solver, self));
    if (!round->rounds) {
        self->spent = self->refusals = 0;
        self->next_look = current(self)->first_look;
    }
    if (round->converged)
        WEFT_TRY(judge_answer(solver, self, round));
    else if (round->rounds)
        WEFT_TRY(judge_progress(solver, self, round));
    set_budget(solver, self, round);
    return WEFT_OK;
}

void weft_note_column(weft_solver *solver, const weft_round *round, double reduction) {
    choice *self = solver->choice;
    /* The stage is not to blame for a limit that the caller set, unless it is the last resort. */
    const bool cut_short =
        round->ending == WEFT_CANCELLED || round->ending == WEFT_PRECISION_LIMIT ||
        (round->ending == WEFT_ITERATION_LIMIT && solver->asked.max_iter && self->plan.count > 1);
    self->suited = round->converged || cut_short || solver->asked.solver != WEFT_METHOD_AUTO;
    /* A column without a round of its own shared its products with others, for a third the work. */
    if (round->all_iterations && !self->moved)
        weft_book_column(&self->account, solver,
                         (double)round->all_iterations / (round->rounds ? 1 : 3),
                         -log10(fmin(fmax(reduction, DBL_EPSILON), 1)));
    self->moved = false;
}
