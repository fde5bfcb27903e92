/* The coarsest level: a dense inverse in double precision, by Gauss-Jordan elimination with the
 * largest diagonal as each pivot. What is left when all pivots are rounding is the null space, and
 * those unknowns are set to 0. So a singular system with b in its range is solved too. */
#define WEFT_SINGLE_ISA 1
#include "solvers/multigrid/graph.h"
WEFT_MODULE(multigrid_coarsest)

typedef struct {
    double *re, *im; /* row by row; `im` is NULL if the matrix is real */
    int32_t order;
} dense_matrix;

typedef struct {
    double share;
    int32_t index;
} pivot_choice;

WEFT_INLINE pivot_choice better_pivot(pivot_choice a, pivot_choice b) {
    return b.share > a.share ? b : a;
}

WEFT_INLINE weft_c128 element(dense_matrix a, int i, int j) {
    return weft_complex(a.re[i * a.order + j], a.im ? a.im[i * a.order + j] : 0);
}

WEFT_INLINE void set_element(dense_matrix a, int i, int j, weft_c128 value) {
    a.re[i * a.order + j] = value.re;
    if (a.im)
        a.im[i * a.order + j] = value.im;
}

WEFT_KERNEL(scatter_rows, (weft_graph_view, graph), (dense_matrix, a)) {
    WEFT_FOR(row)
        FOR_ROW(graph.csr, row, k)
    set_element(a, (int)row, weft_csr_column(graph.csr, k),
                load_value(graph.type, graph.csr.values, k));
}

/* A team's scratch. */
typedef struct {
    weft_c128 *row, *column; /* the pivot's, the first divided by it */
    /* What each diagonal would be if nothing had cancelled; below 0 once it is used. */
    double *wholes;
} elimination;

WEFT_INLINE pivot_choice choose_pivot(WEFT_CONTEXT, dense_matrix a, elimination state) {
    WEFT_LANE_VAR(pivot_choice, choices);
    WEFT_LANES(lane) {
        pivot_choice best = {0, 0};
        for (int i = lane; i < a.order; i += weft_team_size()) {
            const pivot_choice own = {
                state.wholes[i] > 0 ? s_size_c128(element(a, i, i)) / state.wholes[i] : 0, i};
            best = better_pivot(best, own);
        }
        WEFT_LANE(choices) = best;
    }
    pivot_choice chosen;
    weft_team_reduce(chosen, choices, better_pivot);
    return chosen;
}

WEFT_INLINE void update_row(dense_matrix a, elimination state, int i, int first, int spacing) {
    const weft_c128 factor = state.column[i];
    double *re = a.re + i * a.order;
    if (a.im)
        for (int j = first; j < a.order; j += spacing)
            set_element(a, i, j, weft_csub(element(a, i, j), weft_cmul(factor, state.row[j])));
    else if (factor.re != 0)
        for (int j = first; j < a.order; j += spacing)
            re[j] -= factor.re * state.row[j].re;
}

/* The pivot's row and column are cleared, so that one update serves the whole matrix. */
WEFT_INLINE void eliminate(WEFT_CONTEXT, dense_matrix a, elimination state, int p) {
    const weft_c128 one = weft_complex(1, 0), inverse = weft_cdiv(one, element(a, p, p));
    const double whole = state.wholes[p];
    weft_barrier();
    WEFT_LANES(lane)
        for (int i = lane; i < a.order; i += weft_team_size()) {
            state.row[i] = i == p ? inverse : weft_cmul(inverse, element(a, p, i));
            state.column[i] = i == p ? weft_complex(-1, 0) : element(a, i, p);
            if (state.wholes[i] > 0)
                state.wholes[i] =
                    i == p ? -1 : state.wholes[i] + whole * weft_min(s_size_c128(state.row[i]), 1);
            set_element(a, p, i, weft_czero());
            set_element(a, i, p, weft_czero());
        }
    weft_barrier();
    const int across = weft_min(weft_team_size(), 32);
    WEFT_LANES(lane)
        for (int i = lane / across; i < a.order; i += weft_team_size() / across)
            update_row(a, state, i, lane % across, across);
    weft_barrier();
}

WEFT_KERNEL(invert_dense, (dense_matrix, a), (const rough_real *, wholes), (double, void_share)) {
    WEFT_TEAMS(team) {
        elimination state;
        state.row = weft_scratch(weft_c128, 0);
        state.column = state.row + a.order;
        state.wholes = (double *)(state.column + a.order);
        WEFT_LANES(lane)
            for (int i = lane; i < a.order; i += weft_team_size())
                state.wholes[i] = fabs(value_of(wholes[i]));
        weft_barrier();
        for (int done = 0; done < a.order; ++done) {
            const pivot_choice pivot = choose_pivot(WEFT_HERE, a, state);
            if (!(pivot.share > void_share))
                break;
            eliminate(WEFT_HERE, a, state, pivot.index);
        }
        WEFT_LANES(lane)
            for (int at = lane; at < a.order * a.order; at += weft_team_size())
                if (state.wholes[at / a.order] >= 0 || state.wholes[at % a.order] >= 0)
                    set_element(a, at / a.order, at % a.order, weft_czero());
    }
}

WEFT_KERNEL(multiply_dense, (dense_matrix, a), (double, factor), (value_type, type), (int, width),
            (const void *, b), (void *, x)) {
    WEFT_TEAMS(at) {
        const int row = (int)at / width, column = (int)at % width;
        WEFT_LANE_VAR(weft_c128, parts);
        WEFT_LANES(lane) {
            weft_c128 sum = weft_czero();
            for (int j = lane; j < a.order; j += weft_team_size())
                sum = weft_cadd(
                    sum, weft_cmul(element(a, row, j), load_value(type, b, j * width + column)));
            WEFT_LANE(parts) = sum;
        }
        weft_c128 total;
        weft_team_reduce(total, parts, weft_cadd);
        WEFT_LEADER {
            store_value(type, x, at, weft_cscale(factor, total));
        }
    }
}
WEFT_END_MODULE

#include "solvers/multigrid/cycle.h"

static const weft_level *coarsest_of(const weft_hierarchy *hierarchy) {
    return &hierarchy->levels[hierarchy->count - 1];
}

static dense_matrix inverse_of(const weft_hierarchy *hierarchy) {
    const int32_t order = (int32_t)coarsest_of(hierarchy)->matrix->csr.rows;
    double *re = hierarchy->inverse;
    return (dense_matrix){re, weft_is_complex(hierarchy->scalar) ? re + order * order : NULL,
                          order};
}

weft_status weft_invert_coarsest(weft_hierarchy *hierarchy) {
    const weft_level *level = coarsest_of(hierarchy);
    const weft_matrix *matrix = level->matrix;
    weft_queue *queue = hierarchy->queue;
    const int64_t order = matrix->csr.rows, limit = weft_max(hierarchy->options->coarse_rows, 256);
    if (weft_total_indices(matrix->space, order) > limit || weft_busy_ranks(matrix->space) > 1)
        return WEFT_OK;
    const int64_t count = order * order * weft_scalar_parts(matrix->scalar);
    WEFT_TRY(weft_need_array(queue, count, sizeof(double), &hierarchy->inverse));
    WEFT_TRY(weft_memset(queue, hierarchy->inverse, 0, count * sizeof(double)));
    WEFT_TRY(scatter_rows(queue, weft_range(order), weft_view_of(matrix->scalar, &matrix->csr, 0),
                          inverse_of(hierarchy)));
    const weft_domain team = weft_teams(1, weft_is_wide(queue) ? 256 : 1,
                                        order * (2 * sizeof(weft_c128) + sizeof(double)));
    return invert_dense(queue, team, inverse_of(hierarchy),
                        level->uncancelled ? level->uncancelled : level->sums,
                        weft_void_share(matrix->scalar));
}

weft_status weft_solve_coarsest(const weft_hierarchy *hierarchy, int width, const void *b,
                                void *x) {
    const dense_matrix inverse = inverse_of(hierarchy);
    return multiply_dense(
        hierarchy->queue,
        weft_teams(inverse.order * width, weft_is_wide(hierarchy->queue) ? 32 : 1, 0), inverse,
        1 / hierarchy->factor, VALUE_TYPE(hierarchy->cycle_scalar), width, b, x);
}
