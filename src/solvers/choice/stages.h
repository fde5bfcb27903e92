/* Where a solver stands in its plan. */
#ifndef WEFT_SOLVERS_CHOICE_STAGES_H
#define WEFT_SOLVERS_CHOICE_STAGES_H

#include "solvers/choice/choice.h"

typedef struct {
    matrix_facts facts;
    choice_plan plan;
    choice_account account;
    int attempt;
    bool suited; /* the latest column gave no cause to start the plan again */
    bool moved;  /* to another stage or method, within this column */
    bool noted_scaling;
    int64_t spent, next_look; /* iterations of this column in this stage */
    double pace;              /* the latest round's gain in log(residual) for each iteration */
    int refusals;
    weft_text reasons;
} choice;

static inline choice_stage *current(choice *self) {
    return self->plan.stages;
}

/* Takes the plan's first stage that can be built. Its last one always can. */
weft_status weft_enter_stage(weft_solver *solver, choice *self);

/* Drops the stage in use, and enters the next. */
weft_status weft_leave_stage(weft_solver *solver, choice *self);

/* Takes the stage's method for this attempt, and notes the reason. */
void weft_start_method(weft_solver *solver, choice *self, int attempt, const char *reason);

#endif
