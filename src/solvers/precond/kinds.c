/* Which code stands behind each preconditioner's name. */
#include "solvers/preconditioner.h"

const weft_precond_kind *weft_precond_kind_of(weft_precond precond) {
    (void)precond;
    return NULL;
}
