#include "support/array.h"

#include <weft/bindings.h>

#include <stdlib.h>

weft_status weft_fail_with(weft_status status, const char *message) {
    return weft_fail(status, "%s", message ? message : weft_status_name(status));
}

weft_status weft_options_create(weft_options **options) {
    if (!options)
        return weft_fail(WEFT_INVALID_VALUE, "the place for the options is NULL");
    *options = calloc(1, sizeof **options);
    return *options ? WEFT_OK : weft_no_host_memory();
}

void weft_options_destroy(weft_options *options) {
    free(options);
}

weft_status weft_options_set_vector(weft_options *options, const char *name, weft_vector vector) {
    if (!options || !name)
        return weft_fail(WEFT_INVALID_VALUE, "the options or the name is NULL");
    if (!strcmp(name, "coordinates"))
        options->multigrid.coordinates = vector;
    else if (!strcmp(name, "near-null-space"))
        options->multigrid.near_null_space = vector;
    else if (!strcmp(name, "null-space"))
        options->multigrid.null_space = vector;
    else
        return weft_fail(
            WEFT_INVALID_VALUE,
            "unknown option '%s': the vectors are coordinates, near-null-space and null-space",
            name);
    return WEFT_OK;
}

weft_status weft_solver_solve_column(weft_solver *solver, weft_vector b, weft_vector x,
                                     int64_t *iterations, double *residual) {
    if (!iterations || !residual)
        return weft_fail(WEFT_INVALID_VALUE, "the place for the iterations or residual is NULL");
    weft_report report;
    const weft_status status =
        b.cols == 1 ? weft_solver_solve(solver, b, x, &report)
                    : weft_fail(WEFT_INVALID_VALUE, "b has %" PRId64 " columns, not 1", b.cols);
    const bool ran = !status || status == WEFT_NOT_CONVERGED;
    *iterations = ran ? report.iterations : 0;
    *residual = ran ? report.residual : NAN;
    return status;
}
