/* For other languages: the solver, without the layouts of weft_options and weft_report, which grow
 * from one version to the next. */
#ifndef WEFT_BINDINGS_H
#define WEFT_BINDINGS_H

#include <weft/solver.h>

WEFT_BEGIN_API

/* weft_fail, for languages that cannot call a function with a variable number of arguments. */
weft_status weft_fail_with(weft_status status, const char *message);

/* Allocates the default options, for weft_options_set to change. */
weft_status weft_options_create(weft_options **options);

/* NULL is accepted. */
void weft_options_destroy(weft_options *options);

/* Sets an option that is a vector: "coordinates", "near-null-space" or "null-space". Its values
 * must outlive the solver. */
weft_status weft_options_set_vector(weft_options *options, const char *name, weft_vector vector);

/* weft_solver_solve for one column, with the main figures of its report. They are set if the status
 * is WEFT_OK or WEFT_NOT_CONVERGED, and are 0 and NaN otherwise. */
weft_status weft_solver_solve_column(weft_solver *solver, weft_vector b, weft_vector x,
                                     int64_t *iterations, double *residual);

WEFT_END_API

#endif
