/* mpirun hypre_peer MATRIX [name=value]...: BoomerAMG under CG or BiCGStab, for bench/multigrid.py.
 * It takes the settings of multigrid.h, and
 *
 *     pmis=1         PMIS instead of HMIS
 *     aggressive=N   levels of aggressive coarsening
 *     direct=1       direct interpolation instead of extended+i
 *     jacobi=1       l1-Jacobi instead of Gauss-Seidel
 *     bicgstab=1     for nonsymmetric matrices
 *     unknowns=N     of one node
 *     singular=1     relaxes on the coarsest level, where elimination would fail
 *     rebuild=N      with steps, a new set-up at every Nth
 *     print=1        hypre's own table of levels */
#include "../multigrid.h"

#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>
#include <mpi.h>

enum { MAX_ITERATIONS = 1000 };
enum { PMIS = 8, HMIS = 10 };
enum { DIRECT = 3, EXTENDED_I = 6 };
enum { FORWARD = 3, BACKWARD = 4, L1_SYMMETRIC = 8, L1_JACOBI = 18 };
enum { DOWN = 1, UP = 2, COARSEST = 3 };
static const double TOLERANCE = 1e-8;

typedef struct {
    int steps, pmis, aggressive, direct, jacobi, bicgstab, unknowns, singular, rebuild, print;
    row_block host;
    HYPRE_IJMatrix entries;
    HYPRE_ParCSRMatrix a;
    HYPRE_ParVector b, x;
    HYPRE_Solver multigrid, krylov;
} problem;

static double now(void) {
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime();
}

/* Row by row, which needs no arrays beside the block's. */
static void assemble(problem *p, const double *values) {
    const row_block *a = &p->host;
    HYPRE_IJMatrixInitialize(p->entries);
    for (int i = 0; i < a->rows; ++i)
        HYPRE_IJMatrixSetValues(p->entries, 1, &(int){a->offsets[i + 1] - a->offsets[i]},
                                &(int){a->first + i}, a->columns + a->offsets[i],
                                values + a->offsets[i]);
    HYPRE_IJMatrixAssemble(p->entries);
    HYPRE_IJMatrixGetObject(p->entries, (void **)&p->a);
}

/* With the exact sizes of the rows, hypre assembles in place. */
static void create_matrix(problem *p) {
    const row_block *a = &p->host;
    const int last = a->first + a->rows - 1;
    int *inner = allocate(2 * sizeof *inner * a->rows), *outer = inner + a->rows;
    for (int i = 0; i < a->rows; ++i) {
        inner[i] = outer[i] = 0;
        for (int k = a->offsets[i]; k < a->offsets[i + 1]; ++k)
            // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult)
            ++(a->columns[k] >= a->first && a->columns[k] <= last ? inner : outer)[i];
    }
    HYPRE_IJMatrixCreate(MPI_COMM_WORLD, a->first, last, a->first, last, &p->entries);
    HYPRE_IJMatrixSetObjectType(p->entries, HYPRE_PARCSR);
    HYPRE_IJMatrixSetDiagOffdSizes(p->entries, inner, outer);
    assemble(p, a->values);
    free(inner);
}

/* Zero if `values` is NULL. */
static HYPRE_IJVector create_vector(const row_block *a, const double *values,
                                    HYPRE_ParVector *object) {
    HYPRE_IJVector vector;
    HYPRE_IJVectorCreate(MPI_COMM_WORLD, a->first, a->first + a->rows - 1, &vector);
    HYPRE_IJVectorSetObjectType(vector, HYPRE_PARCSR);
    HYPRE_IJVectorInitialize(vector);
    if (values)
        HYPRE_IJVectorSetValues(vector, a->rows, NULL, values);
    HYPRE_IJVectorAssemble(vector);
    HYPRE_IJVectorGetObject(vector, (void **)object);
    return vector;
}

static void write_values(problem *p, int step) {
    double *values = allocate(p->host.offsets[p->host.rows] * sizeof *values);
    drift(&p->host, step, values);
    assemble(p, values);
    free(values);
}

static void create_multigrid(problem *p) {
    HYPRE_BoomerAMGCreate(&p->multigrid);
    HYPRE_BoomerAMGSetTol(p->multigrid, 0);
    HYPRE_BoomerAMGSetMaxIter(p->multigrid, 1);
    HYPRE_BoomerAMGSetPrintLevel(p->multigrid, p->print);
    HYPRE_BoomerAMGSetCoarsenType(p->multigrid, p->pmis ? PMIS : HMIS);
    HYPRE_BoomerAMGSetInterpType(p->multigrid, p->direct ? DIRECT : EXTENDED_I);
    HYPRE_BoomerAMGSetAggNumLevels(p->multigrid, p->aggressive);
    HYPRE_BoomerAMGSetNumFunctions(p->multigrid, p->unknowns);
    if (p->jacobi)
        HYPRE_BoomerAMGSetRelaxType(p->multigrid, L1_JACOBI);
    else if (p->rebuild > 1) { /* the default's stored l1 norms would go stale */
        HYPRE_BoomerAMGSetCycleRelaxType(p->multigrid, FORWARD, DOWN);
        HYPRE_BoomerAMGSetCycleRelaxType(p->multigrid, BACKWARD, UP);
    }
    if (p->singular)
        HYPRE_BoomerAMGSetCycleRelaxType(p->multigrid, L1_SYMMETRIC, COARSEST);
}

static double set_up(problem *p) {
    const double start = now();
    create_multigrid(p);
    if (p->bicgstab) {
        HYPRE_ParCSRBiCGSTABCreate(MPI_COMM_WORLD, &p->krylov);
        HYPRE_ParCSRBiCGSTABSetTol(p->krylov, TOLERANCE);
        HYPRE_ParCSRBiCGSTABSetMaxIter(p->krylov, MAX_ITERATIONS);
        HYPRE_ParCSRBiCGSTABSetPrecond(p->krylov, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup,
                                       p->multigrid);
        HYPRE_ParCSRBiCGSTABSetup(p->krylov, p->a, p->b, p->x);
    } else {
        HYPRE_ParCSRPCGCreate(MPI_COMM_WORLD, &p->krylov);
        HYPRE_PCGSetTol(p->krylov, TOLERANCE);
        HYPRE_PCGSetMaxIter(p->krylov, MAX_ITERATIONS);
        HYPRE_PCGSetTwoNorm(p->krylov, 1);
        HYPRE_PCGSetRecomputeResidual(p->krylov, 1);
        HYPRE_ParCSRPCGSetPrecond(p->krylov, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup,
                                  p->multigrid);
        HYPRE_ParCSRPCGSetup(p->krylov, p->a, p->b, p->x);
    }
    return now() - start;
}

static void tear_down(const problem *p) {
    (p->bicgstab ? HYPRE_ParCSRBiCGSTABDestroy : HYPRE_ParCSRPCGDestroy)(p->krylov);
    HYPRE_BoomerAMGDestroy(p->multigrid);
}

static double true_residual(const problem *p) {
    HYPRE_ParVector r;
    HYPRE_IJVector storage = create_vector(&p->host, NULL, &r);
    double rr, bb;
    HYPRE_ParVectorCopy(p->b, r);
    HYPRE_ParCSRMatrixMatvec(-1, p->a, p->x, 1, r);
    HYPRE_ParVectorInnerProd(r, r, &rr);
    HYPRE_ParVectorInnerProd(p->b, p->b, &bb);
    HYPRE_IJVectorDestroy(storage);
    return sqrt(rr / bb);
}

/* The peak is read before the check, whose vector is not the solver's. */
static double solve(const problem *p, outcome *total) {
    const double start = now();
    (p->bicgstab ? HYPRE_ParCSRBiCGSTABSolve : HYPRE_ParCSRPCGSolve)(p->krylov, p->a, p->b, p->x);
    const double seconds = now() - start, peak = peak_resident_bytes();
    int iterations;
    (p->bicgstab ? HYPRE_BiCGSTABGetNumIterations : HYPRE_PCGGetNumIterations)(p->krylov,
                                                                               &iterations);
    HYPRE_ClearAllErrors(); /* a solve that does not converge shows in its residual */
    add_solve(total, seconds, iterations, true_residual(p));
    return peak;
}

static outcome run(problem *p, double *peak) {
    HYPRE_ParVectorSetConstantValues(p->x, 0);
    if (p->steps)
        write_values(p, 0);
    outcome total = {.setup = set_up(p)};
    *peak = solve(p, &total);
    for (int step = 1; step < p->steps; ++step) {
        write_values(p, step);
        if (step % p->rebuild == 0) {
            tear_down(p);
            total.setup += set_up(p);
        }
        solve(p, &total);
    }
    tear_down(p);
    return total;
}

static problem take_settings(char **words) {
    problem p = {0};
    p.steps = take_setting(words, "steps", 0);
    p.pmis = take_setting(words, "pmis", 0);
    p.aggressive = take_setting(words, "aggressive", 0);
    p.direct = take_setting(words, "direct", 0);
    p.jacobi = take_setting(words, "jacobi", 0);
    p.bicgstab = take_setting(words, "bicgstab", 0);
    p.unknowns = take_setting(words, "unknowns", 1);
    p.singular = take_setting(words, "singular", 0);
    p.rebuild = take_setting(words, "rebuild", 1);
    p.print = take_setting(words, "print", 0);
    if (*words || p.unknowns < 1 || p.rebuild < 1) {
        fprintf(stderr, "bad setting: %s\n", *words ? *words : "unknowns and rebuild start at 1");
        exit(2);
    }
    return p;
}

int main(int argc, char **argv) {
    if (argc < 2)
        return fputs("usage: hypre_peer MATRIX [name=value]...\n", stderr), 2;
    const int warm = take_setting(argv + 2, "runs", 3), sine = take_setting(argv + 2, "sine", 0);
    problem p = take_settings(argv + 2);
    int rank, ranks;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    HYPRE_Init();
    p.host = read_block(argv[1], sine, rank, ranks, p.unknowns);
    create_matrix(&p);
    HYPRE_IJVector b = create_vector(&p.host, p.host.b, &p.b),
                   x = create_vector(&p.host, NULL, &p.x);
    if (!p.steps)
        free_block(&p.host);
    reset_peak();
    outcome *runs = allocate((warm + 1) * sizeof *runs);
    double peak, later_peak;
    for (int i = 0; i <= warm; ++i)
        runs[i] = run(&p, i ? &later_peak : &peak);
    MPI_Allreduce(MPI_IN_PLACE, &peak, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        print_median(&p.host, runs, warm, peak);
    if (p.steps)
        free_block(&p.host);
    free(runs);
    HYPRE_IJVectorDestroy(b);
    HYPRE_IJVectorDestroy(x);
    HYPRE_IJMatrixDestroy(p.entries);
    HYPRE_Finalize();
    return MPI_Finalize();
}
