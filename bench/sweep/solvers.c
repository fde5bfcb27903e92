/* The sweep's cases on solvers: each method's iterations, and each preconditioner's stages. */
#include "sweep.h"

enum { ITERATIONS = 30 };

/* With the products and the passes over a vector that an iteration needs under Jacobi. */
static const struct {
    const char *name;
    double products, passes;
} METHODS[] = {
    {"cg", 1, 9},          {"fcg", 1, 10},      {"pipelined-cg", 1, 16}, {"cr", 1, 12},
    {"minres", 1, 14},     {"bicgstab", 2, 18}, {"bicgstab-l", 2, 22},   {"qmrcgstab", 2, 26},
    {"idr", 1, 22},        {"gmres", 1, 36},    {"fgmres", 1, 37},       {"chebyshev", 1, 6},
    {"fixed-point", 1, 4},
};

/* Each is a preconditioner's name, and perhaps one option. */
static const char *const PRECONDITIONERS[][3] = {
    {"jacobi"},
    {"block-jacobi"},
    {"block-jacobi", "block-size", "16"},
    {"deflated-jacobi"},
    {"gs"},
    {"sgs"},
    {"ilu"},
    {"ilu", "fill-level", "1"},
    {"ilu", "solve-sweeps", "3"},
    {"ic"},
    {"iterative-ilu"},
    {"ilut"},
    {"fsai"},
    {"spai"},
    {"chebyshev"},
    {"neumann"},
    {"schwarz"},
    {"ras"},
    {"block-diagonal"},
    {"block-triangular"},
    {"schur"},
    {"solver"},
    {"direct"},
    {"amg"},
    {"amg", "amg-coarsening", "plain"},
    {"amg", "amg-coarsening", "pairwise"},
    {"amg", "amg-coarsening", "smoothed"},
    {"amg", "amg-coarsening", "classical"},
    {"amg", "amg-smoother", "gauss-seidel"},
    {"amg", "amg-cycle", "w"},
};

typedef struct {
    const subject *s;
    weft_matrix *a;
    weft_solver *solver;
    weft_vector b, x;
    weft_report report;
    double bytes, vector_bytes;
} bench;

static weft_status set_up(bench *b, const weft_options *options) {
    weft_solver_destroy(b->solver);
    b->solver = NULL;
    return weft_solver_create(b->a, options, &b->solver);
}

static weft_status iterate(bench *b) {
    const weft_status status = weft_solver_solve(b->solver, b->b, b->x, &b->report);
    return status == WEFT_NOT_CONVERGED ? WEFT_OK : status;
}

static weft_status refresh(bench *b) {
    WEFT_TRY(weft_matrix_values_changed(b->a));
    return weft_solver_precondition(b->solver, b->b, b->x);
}

static weft_status solve(bench *b, const weft_options *options) {
    WEFT_TRY(set_up(b, options));
    return weft_solver_solve(b->solver, b->b, b->x, &b->report);
}

static void sweep_method(bench *b, const char *method, double products, double passes) {
    char name[WORD];
    snprintf(name, sizeof name, "iterate-%s", method);
    weft_options options = {.precond = WEFT_PRECOND_JACOBI, .tol = 1e-30, .max_iter = ITERATIONS};
    MUST(weft_options_set(&options, "solver", method));
    if (!case_wanted(b->s, name) || set_up(b, &options))
        return;
    const double each =
        products * (double)weft_matrix_format_bytes(b->a) + passes * b->vector_bytes;
    CASE(b->s, name, each * (b->report.iterations + 1), iterate(b), isfinite(b->report.residual));
}

static void sweep_preconditioner(bench *b, const char *const words[3]) {
    const subject *s = b->s;
    weft_options options = {
        .solver = WEFT_METHOD_FGMRES, .restart = 1, .reuse = WEFT_REUSE_PATTERN};
    options.precond_options.split = b->b.rows / 4 * 3;
    MUST(weft_options_set(&options, "precond", words[0]));
    if (words[1])
        MUST(weft_options_set(&options, words[1], words[2]));
    const bool fills = options.precond_options.fill_level || options.precond == WEFT_PRECOND_SCHUR;
    if (fills && has_long_rows(b->a))
        return;
    const char *const stages[] = {"set-up", "apply", "refresh"};
    char names[3][WORD];
    for (int i = 0; i < 3; ++i)
        snprintf(names[i], WORD, words[1] ? "%s-%s,%s=%s" : "%s-%s", stages[i], words[0], words[1],
                 words[2]);
    weft_solver_destroy(b->solver);
    b->solver = NULL;
    CASE(s, names[0], 2 * b->bytes, set_up(b, &options), b->solver);
    if (!b->solver)
        return;
    CASE(s, names[1], b->bytes + 2 * b->vector_bytes,
         weft_solver_precondition(b->solver, b->b, b->x), isfinite(sum_of(s, b->x)));
    CASE(s, names[2], 3 * b->bytes, refresh(b), isfinite(sum_of(s, b->x)));
}

void sweep_solvers(const subject *s) {
    const int64_t n = s->host->rows;
    bench b = {s, .b = ones(s, n, 1), .x = ones(s, n, 1)};
    b.bytes = csr_bytes(n, s->size, b.x.scalar);
    b.vector_bytes = (double)n * weft_scalar_size(b.x.scalar);
    MUST(weft_matrix_from_host(s->queue, s->host, &b.a));
    MUST(weft_matrix_analyse(b.a));
    for (size_t i = 0; i < sizeof METHODS / sizeof *METHODS; ++i)
        sweep_method(&b, METHODS[i].name, METHODS[i].products, METHODS[i].passes);
    for (size_t i = 0; i < sizeof PRECONDITIONERS / sizeof *PRECONDITIONERS; ++i)
        sweep_preconditioner(&b, PRECONDITIONERS[i]);

    /* Whole solves. Their floor is that of 30 products, whatever they take. */
    const bool single = b.x.scalar == WEFT_F32 || b.x.scalar == WEFT_C64;
    weft_options options = {.tol = single ? 1e-2 : 1e-8};
    CASE(s, "solve-auto", ITERATIONS * b.bytes, solve(&b, &options),
         b.report.residual <= options.tol);
    options.solver = WEFT_METHOD_DEFECT_CORRECTION;
    if (!single) {
        CASE(s, "solve-defect-correction", ITERATIONS * b.bytes, solve(&b, &options),
             b.report.residual <= options.tol);
    }
    weft_solver_destroy(b.solver);
    weft_matrix_destroy(b.a);
}
