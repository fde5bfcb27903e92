/* Scenarios for the solvers: set-up, solves, new values and reports. */
#include "trials.h"

#include "support/host_matrices.h"

#include <stdlib.h>

enum { MAX_ROWS = 1 << 15, MAX_COLUMNS = 4 };

typedef struct {
    weft_host_csr a;
    weft_options options;
    int columns; /* of further solves, if any */
    bool reports;
} problem;

/* A solver may get by with less memory in another way, so its answers are checked, not observed. */
static void solve(weft_solver *solver, const weft_host_csr *a, double factor, int cols) {
    static double b[MAX_ROWS * MAX_COLUMNS], x[MAX_ROWS * MAX_COLUMNS];
    const double *values = a->values;
    for (int64_t i = 0; i < a->rows * cols; ++i) {
        b[i] = (double)(i % 4) - 1.5; /* which sums to 0, for the singular matrix */
        x[i] = 0;
    }
    STEP(weft_solver_solve(solver, weft_vector_wrap(WEFT_F64, b, a->rows, cols),
                           weft_vector_wrap(WEFT_F64, x, a->rows, cols), NULL));
    double r2 = 0, b2 = 0;
    for (int64_t i = 0; i < a->rows * cols; ++i) {
        const int64_t row = i % a->rows;
        double r = b[i];
        for (int64_t k = a->offsets[row]; k < a->offsets[row + 1]; ++k)
            r -= factor * values[k] * x[i - row + a->columns[k]];
        r2 += r * r;
        b2 += b[i] * b[i];
    }
    assert_true(given_up() || r2 <= 1.1e-4 * b2);
}

static void report(weft_solver *solver, weft_matrix *matrix, const problem *posed) {
    static double r[MAX_ROWS] = {1}, z[MAX_ROWS];
    const weft_vector b = weft_vector_of(r, posed->a.rows);
    char text[1000];
    STEP(weft_solver_precondition(solver, b, weft_vector_of(z, b.rows)));
    STEP(weft_solver_describe(solver, text, sizeof text));
    STEP(weft_write_history(scratch_path("history.csv"), solver));
    STEP(weft_plot_history(scratch_path("history.svg"), solver, "history"));
    STEP(weft_dump_system(scratch_path("system"), matrix, b, &b, &posed->options));
    if (solver)
        assert_non_null(weft_solver_reasons(solver));
}

static void set_up_and_solve(const void *setting) {
    const problem *posed = setting;
    weft_matrix *matrix = NULL;
    weft_solver *solver = NULL;
    STEP(weft_matrix_from_host(queue, &posed->a, &matrix));
    STEP(weft_solver_create(matrix, &posed->options, &solver));
    solve(solver, &posed->a, 1, 1);
    if (posed->columns)
        solve(solver, &posed->a, 1, posed->columns);
    STEP(weft_matrix_scale(matrix, WEFT_ALL_ENTRIES, weft_complex(3, 0)));
    solve(solver, &posed->a, 3, 1);
    if (posed->columns)
        solve(solver, &posed->a, 3, posed->columns);
    if (posed->reports)
        report(solver, matrix, posed);
    weft_solver_destroy(solver);
    weft_matrix_destroy(matrix);
}

/* `words` are names and values of options, with spaces between them. */
static void try_options(problem posed, const char *words) {
    char name[32], value[32];
    posed.options.tol = 1e-2;
    int length;
    for (const char *rest = words; sscanf(rest, "%31s %31s%n", name, value, &length) == 2;
         rest += length)
        assert_ok(weft_options_set(&posed.options, name, value));
    fail_each_allocation(words, set_up_and_solve, &posed);
}

/* Each value that the option `name` can take. */
static void try_each(problem posed, const char *words, const char *name) {
    int index = 0;
    while (strcmp(weft_option_name(index), name) != 0)
        ++index;
    for (const char *const *value = weft_option_choices(index); *value; ++value) {
        const bool needs_suitesparse =
            !strcmp(*value, "cholmod") || !strcmp(*value, "klu") || !strcmp(*value, "umfpack");
        if (needs_suitesparse && !weft_has_sparse_direct())
            continue;
        char all[200];
        snprintf(all, sizeof all, "%s %s %s", words, name, *value);
        try_options(posed, all);
    }
}

static problem on(const char *name, int64_t size) {
    return (problem){.a = gallery_matrix(name, size, WEFT_F64)};
}

FAULT_TEST(methods) {
    problem posed = on("poisson7", 2);
    try_each(posed, "precond jacobi", "solver");
    posed = on("porous7", 3);
    posed.columns = MAX_COLUMNS;
    posed.reports = true;
    try_options(posed, "solver cg precond jacobi tol 1e-10 warm-start true guess-history 3");
}

static weft_status copy_residual(void *rows, weft_queue *on_queue, const void *r, void *z) {
    return weft_copy_async(on_queue, z, r, *(const int64_t *)rows * sizeof(double));
}

FAULT_TEST(preconditioners) {
    problem posed = on("poisson7", 2);
    posed.options.precond_options.user =
        (weft_user_precond){copy_residual, .user = &posed.a.rows, .recordable = true};
    try_each(posed, "solver fgmres reuse pattern split 4", "precond");
    try_options(posed, "solver cg precond ic fill-level 1 solve-sweeps 3 reuse nothing");
    try_options(posed, "solver gmres precond spai pattern-power 2 reuse all");
    try_options(on("convect7", 2), "solver bicgstab precond ilut");
}

FAULT_TEST(multigrid) {
    problem posed = on("poisson7", 4);
#define AMG "solver fcg precond amg amg-coarse-rows 4 reuse pattern "
    try_each(posed, AMG, "amg-coarsening");
    try_each(posed, AMG "amg-coarsening plain amg-cycle k", "amg-smoother");
    try_options(posed, AMG "amg-coarsening classical amg-aggressive 1 amg-interpolation direct");
    try_options(posed, AMG "amg-coarsening smoothed amg-precision half");
    posed.columns = MAX_COLUMNS;
    try_options(posed, AMG "solver cg");
    try_options(on("powerlaw", 4), AMG "amg-constant-null-space true");

    problem elastic = on("elastic", 3);
    double *places = host_array(27 * 3 * sizeof *places);
    for (int i = 0; i < 27; ++i)
        for (int axis = 0, step = 1; axis < 3; ++axis, step *= 3)
            places[27 * axis + i] = i / step % 3;
    try_options(elastic, AMG "amg-coarse-rows 20 amg-block-size 3 amg-coarsening plain");
    elastic.options.multigrid.coordinates = weft_vector_wrap(WEFT_F64, places, 27, 3);
    try_options(elastic, AMG "amg-coarse-rows 20");
}

FAULT_TEST(direct_solvers) {
    try_each(on("poisson7", 2), "precond direct reuse pattern", "factorization");
    try_options(on("convect7", 2), "precond direct least-squares true");
}

FAULT_TEST(automatic_choice) {
    problem posed = on("poisson7", 3);
    posed.columns = MAX_COLUMNS;
    posed.reports = true;
    try_options(posed, "solver auto");
    try_options(on("convect7", 3), "solver auto");
    try_options(on("cloud", 4), "solver auto warm-start true");
    try_options(on("powerlaw", 4), "solver auto");
    try_options(on("convect7", 10), "solver auto");
}

/* For compact forms in multigrid, and the survey of whether it pays. */
FAULT_TEST(larger_systems) {
    skip_if_slow();
    try_options(on("porous7", 16), "solver cg precond amg reuse pattern");
    try_options(on("poisson7", 28), "solver auto");
}
