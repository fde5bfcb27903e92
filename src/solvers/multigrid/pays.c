/* Whether multigrid will beat Jacobi, from a sample. Jacobi is quick where the diagonal dominates,
 * and on graphs in which every row is a few steps from every other. */
#define WEFT_SINGLE_ISA 1
#include "solvers/multigrid/graph.h"
WEFT_MODULE(multigrid_pays)

enum { STARTS = 4, WALKERS = 1024, STEPS = 8, LONGEST_SUMMED = 256 };

/* A row whose entries sum to this share of its diagonal lets Jacobi finish in about 100 steps. */
WEFT_INLINE bool is_dominant(weft_graph_view graph, int64_t row) {
    weft_c128 sum = weft_czero(), diagonal = weft_czero();
    if (row_entries(graph.csr, row) <= LONGEST_SUMMED)
        FOR_ROW(graph.csr, row, k) {
            const weft_c128 value = load_value(graph.type, graph.csr.values, k);
            sum = weft_cadd(sum, value);
            diagonal = weft_csr_column(graph.csr, k) == row ? value : diagonal;
        }
    return diagonal.re != 0 && sum.re / diagonal.re > 0.02;
}

/* Random walks from a few rows. Each end is written with the number of its start. */
WEFT_KERNEL(sample_graph, (weft_graph_view, graph), (int64_t *, ends), WEFT_SUM(double, dominant)) {
    const weft_csr csr = graph.csr;
    WEFT_FOR(walker) {
        int64_t row = (int64_t)(scramble(walker % STARTS + 1) % csr.rows);
        for (int move = 1; move <= STEPS && row_entries(csr, row); ++move) {
            const uint64_t choice =
                scramble(walker * STEPS + move + STARTS) % row_entries(csr, row);
            const int32_t column = weft_csr_column(csr, weft_csr_start(csr, row) + (int64_t)choice);
            row = column < csr.rows ? column : row;
        }
        ends[walker] = row * STARTS + walker % STARTS;
        weft_reduce_sum(dominant,
                        is_dominant(graph, (int64_t)(scramble(~(uint64_t)walker) % csr.rows)));
    }
}
WEFT_END_MODULE

#include "solvers/multigrid/coarsen.h"
#include "support/lists.h"

typedef struct {
    double walkers, dominant;
    double meetings_of_kin, meetings_of_strangers; /* pairs of walks that end at one row */
} survey;

static weft_status take_survey(const weft_matrix *matrix, int64_t *on_device, survey *found) {
    int64_t ends[WALKERS];
    WEFT_TRY(sample_graph(matrix->queue, weft_with_cost(weft_range(WALKERS), 8),
                          weft_view_of(matrix->scalar, &matrix->csr, 0), on_device,
                          &found->dominant));
    WEFT_TRY(weft_copy(matrix->queue, ends, on_device, sizeof ends));
    weft_sort_numbers(ends, WALKERS);
    found->walkers = WALKERS;
    for (int i = 1, same_row = 0, same_start = 0; i < WALKERS; ++i) {
        same_row = ends[i] / STARTS == ends[i - 1] / STARTS ? same_row + 1 : 0;
        same_start = ends[i] == ends[i - 1] ? same_start + 1 : 0;
        found->meetings_of_kin += same_start;
        found->meetings_of_strangers += same_row - same_start;
    }
    return WEFT_OK;
}

weft_status weft_multigrid_pays(const weft_matrix *matrix, weft_outlook *outlook) {
    /* Below this, Jacobi's iterations take less than multigrid's many small launches. */
    const int64_t least_rows = weft_is_wide(matrix->queue) ? 1 << 17 : 1 << 14;
    *outlook = WEFT_JACOBI_SUFFICES;
    if (matrix->matrix_free || weft_total_indices(matrix->space, matrix->csr.rows) < least_rows)
        return WEFT_OK;
    survey found = {0};
    int64_t *ends;
    WEFT_TRY(weft_new(matrix->queue, &ends, WALKERS));
    const weft_status status = matrix->csr.rows ? take_survey(matrix, ends, &found) : WEFT_OK;
    weft_free(matrix->queue, ends);
    WEFT_TRY(status);
    WEFT_TRY(weft_ranks_sum(matrix->space, &found.walkers, sizeof found / sizeof(double)));
    /* On a mesh, walks from one row still meet each other far more often than they meet others. */
    const bool is_mesh =
        found.meetings_of_kin > 12 * found.walkers / WALKERS + 2 * found.meetings_of_strangers;
    if (found.dominant < 0.9 * found.walkers)
        *outlook = is_mesh ? WEFT_MULTIGRID_PAYS : WEFT_IS_EXPANDER;
    return WEFT_OK;
}
