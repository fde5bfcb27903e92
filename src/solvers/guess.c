/* A better first guess from earlier solutions. With the latest one and its backward differences as
 * the columns of V, which are far less alike than the solutions themselves:
 *
 *     x += V (V^H A V)^-1 V^H r
 *
 * This is taken only if it lowers the true residual, so no matrix or history can do harm. */
#include "solvers/refine.h"
#include "sparse/ranks.h"

enum { USUAL_HISTORY = 6 };

/* The terms of a correction may be this much longer than the latest solution. Beyond that they
 * cancel, or lie in a null space, where the residual would not show them. */
static const double MOST_GROWTH = 100;

typedef struct {
    int count;
    double lengths[MAX_GUESSES];
    /* [V^H A V, V^H r] for vectors of length 1, r among them. */
    weft_c128 rows[MAX_GUESSES][MAX_GUESSES + 1];
} projection;

/* The projection costs about as much as ten iterations with Jacobi, but only one or two with
 * multigrid. */
static int depth_of(const weft_solver *solver) {
    const weft_options *chosen = &solver->chosen;
    if (solver->asked.guess_history)
        return (int)solver->asked.guess_history;
    return chosen->warm_start && chosen->precond == WEFT_PRECOND_AMG ? USUAL_HISTORY : 1;
}

/* Stands in for the method's own, whose room for inner products may be too small. */
static krylov_work work_for(const weft_solver *solver) {
    return (krylov_work){.matrix = solver->matrix,
                         .now.method = weft_krylov_method(solver->chosen.solver),
                         .dots = solver->guesses.numbers};
}

/* V^H w, and then the squared lengths of V if they are wanted. */
static weft_status dots_with(const weft_solver *solver, const void *w, bool with_lengths,
                             weft_c128 *dots) {
    const guess_history *history = &solver->guesses;
    const krylov_work work = work_for(solver);
    const int count = history->count * (1 + with_lengths);
    krylov_pair pairs[2 * MAX_GUESSES];
    double numbers[4 * MAX_GUESSES];
    for (int i = 0; i < history->count; ++i) {
        pairs[i] = (krylov_pair){history->vectors[i], w};
        pairs[history->count + i] = (krylov_pair){history->vectors[i], history->vectors[i]};
    }
    const krylov_step on_host = {.dots = numbers, .parts = weft_krylov_step(&work).parts};
    WEFT_TRY(weft_krylov_dots(&work, pairs, count));
    WEFT_TRY(weft_copy(solver->queue, numbers, work.dots, sizeof *numbers * count * on_host.parts));
    for (int i = 0; i < count; ++i)
        dots[i] = dot_at(on_host, i);
    return WEFT_OK;
}

/* A vector with no length gets zeros. */
static void set_column(projection *small, int column, const weft_c128 *dots, double length) {
    for (int i = 0; i < small->count; ++i) {
        const weft_c128 entry =
            weft_cscale(1 / length, weft_cscale(1 / small->lengths[i], dots[i]));
        small->rows[i][column] = is_usable(entry) ? entry : weft_czero();
    }
}

static weft_status project(const refinement *solve, void *product, projection *small) {
    weft_solver *solver = solve->solver;
    const int count = small->count;
    weft_c128 dots[2 * MAX_GUESSES] = {{0}};
    WEFT_TRY(dots_with(solver, weft_residual_of(solve), true, dots));
    for (int i = 0; i < count; ++i)
        small->lengths[i] = sqrt(dots[count + i].re);
    set_column(small, count, dots, solve->r_norm);
    for (int j = 0; j < count; ++j) {
        WEFT_TRY(weft_multiply_and_sum(solver, solver->guesses.vectors[j], product, NULL));
        WEFT_TRY(dots_with(solver, product, false, dots));
        set_column(small, j, dots, small->lengths[j]);
    }
    return WEFT_OK;
}

/* Gauss-Jordan elimination with complete pivoting, until only rounding is left. The vectors that
 * it has not reached by then get the factor 0. */
static void solve_small(projection *small, double epsilon, weft_c128 *factors) {
    const int count = small->count;
    int column_of[MAX_GUESSES], solved = 0;
    for (double least = 0; solved < count; ++solved) {
        int row = solved, column = 0;
        for (int i = solved; i < count; ++i)
            for (int j = 0; j < count; ++j)
                if (s_size_c128(small->rows[i][j]) > s_size_c128(small->rows[row][column]))
                    row = i, column = j;
        const weft_c128 pivot = small->rows[row][column];
        if (!(s_size_c128(pivot) > least))
            break;
        least = fmax(least, 16 * epsilon * s_size_c128(pivot));
        column_of[solved] = column;
        for (int j = 0; j <= count; ++j) {
            const weft_c128 entry = weft_cdiv(small->rows[row][j], pivot);
            small->rows[row][j] = small->rows[solved][j];
            small->rows[solved][j] = entry;
        }
        for (int i = 0; i < count; ++i) {
            const weft_c128 factor = small->rows[i][column];
            for (int j = 0; j <= count && i != solved; ++j)
                small->rows[i][j] =
                    j == column ? weft_czero()
                                : minus_product(small->rows[i][j], factor, small->rows[solved][j]);
        }
    }
    for (int i = 0; i < solved; ++i)
        factors[column_of[i]] =
            weft_cscale(1 / small->lengths[column_of[i]], small->rows[i][count]);
}

weft_status weft_improve_guess(refinement *solve) {
    weft_solver *solver = solve->solver;
    const guess_history *history = &solver->guesses;
    if (!history->count || solve->first <= solve->enough)
        return WEFT_OK;
    void *room = solver->work.vectors.items[1];
    projection small = {.count = history->count};
    weft_c128 factors[MAX_GUESSES] = {{0}};
    WEFT_TRY(project(solve, room, &small));
    solve_small(&small, weft_epsilon_of(solver), factors);
    double length = 0;
    for (int i = 0; i < small.count; ++i)
        length += solve->r_norm * s_size_c128(factors[i]) * small.lengths[i];
    if (!(length > 0 && length <= MOST_GROWTH * small.lengths[0]))
        return WEFT_OK;
    const krylov_work work = work_for(solver);
    WEFT_TRY(weft_copy(solver->queue, history->numbers, factors, sizeof factors));
    WEFT_TRY(COMBINE(&work, room,
                     .run = {(const weft_c128 *)history->numbers, history->vectors, small.count}));
    WEFT_TRY(weft_offer_correction(solve, room));
    solve->start = solve->r_norm / solve->b_norm;
    return WEFT_OK;
}

static weft_status make_room(weft_solver *solver) {
    guess_history *history = &solver->guesses;
    if (!history->numbers)
        WEFT_TRY(weft_new(solver->queue, &history->numbers, 4 * MAX_GUESSES + DOT_BATCH));
    return weft_need_vector(solver, &history->vectors[history->count]);
}

/* Without the memory for one more vector, the history stays as long as it is. */
static weft_status lengthen(weft_solver *solver) {
    const weft_space *space = solver->matrix->space;
    WEFT_TRY(weft_ranks_enter(space));
    const weft_status status = weft_ranks_agree(space, make_room(solver));
    solver->guesses.count += !status;
    return status == WEFT_OUT_OF_MEMORY ? WEFT_OK : status;
}

weft_status weft_remember_solution(const refinement *solve, weft_report *report) {
    weft_solver *solver = solve->solver;
    guess_history *history = &solver->guesses;
    const int depth = depth_of(solver);
    const bool is_first = !history->has_solved;
    history->has_solved = true;
    if (depth == 1) {
        weft_forget_guesses(solver);
        return WEFT_OK;
    }
    report->chosen.guess_history = depth;
    if (is_first || report->ending != WEFT_CONVERGED || solve->first <= solve->enough)
        return WEFT_OK;
    if (history->count < depth)
        WEFT_TRY(lengthen(solver));
    if (!history->count)
        return WEFT_OK;
    /* Each new difference overwrites the old one of the order below, and x the last. */
    void **v = history->vectors, *last = v[history->count - 1];
    memmove(v + 1, v, (history->count - 1) * sizeof *v);
    v[0] = last;
    WEFT_TRY(weft_copy_async(solver->queue, v[0], solve->x, weft_owned_bytes(solver)));
    for (int i = 1; i < history->count; ++i)
        WEFT_TRY(weft_vector_axpby(solver->queue, real_number(1),
                                   weft_rows_of(solver->matrix, v[i - 1]), real_number(-1),
                                   weft_rows_of(solver->matrix, v[i])));
    return WEFT_OK;
}

void weft_forget_guesses(weft_solver *solver) {
    guess_history *history = &solver->guesses;
    for (int i = 0; i < MAX_GUESSES; ++i)
        weft_free(solver->queue, history->vectors[i]);
    weft_free(solver->queue, history->numbers);
    *history = (guess_history){.has_solved = history->has_solved};
}
