/* Submatrices on a CPU, a row at a time. */
#include "sparse/operations/submatrix.h"
WEFT_MODULE(submatrix_cpu)

enum { RANKED_ENTRIES = 256, RANK_STEP = 16 };

WEFT_KERNEL(count_kept, (weft_csr, a), (index_choice, rows), (index_choice, cols), (weft_csr, c)) {
    WEFT_FOR(row) {
        const int64_t source = chosen(rows, row);
        int64_t count = row_entries(a, source);
        if (cols.count < cols.size)
            FOR_ROW(a, source, k) {
                count -= cols.places[weft_csr_column(a, k)] == cols.count;
            }
        new_offsets(c)[row] = count;
    }
}

/* An entry goes after those with smaller columns. Counting them takes no branches. */
WEFT_INLINE void place_by_rank(weft_csr a, int64_t source, index_choice cols, value_type type,
                               weft_csr c, int64_t first) {
    const int64_t start = weft_csr_start(a, source);
    const int count = (int)row_entries(a, source);
    int32_t columns[RANKED_ENTRIES + RANK_STEP];
    for (int i = 0; i < count; ++i)
        columns[i] = cols.places[weft_csr_column(a, start + i)];
    for (int i = 0; i < RANK_STEP; ++i)
        columns[count + i] = 0;
    for (int step = 0; step < count; step += RANK_STEP) {
        int32_t ranks[RANK_STEP] = {0};
        for (int other = 0; other < count; ++other)
            for (int i = 0; i < RANK_STEP; ++i)
                ranks[i] += columns[other] < columns[step + i];
        for (int i = step; i < weft_min(step + RANK_STEP, count); ++i)
            if (columns[i] < cols.count) {
                new_columns(c)[first + ranks[i - step]] = columns[i];
                move_value(type, c.values, first + ranks[i - step], a.values, start + i);
            }
    }
}

/* Shell's sort, which needs no room, and is linear in each pass over a list that is in order. */
WEFT_INLINE void sort_in_place(int32_t *list, int64_t count) {
    for (int64_t gap = count; gap > 1;) {
        gap = gap < 5 ? 1 : (5 * gap - 1) / 11;
        for (int64_t i = gap; i < count; ++i) {
            const int32_t moving = list[i];
            int64_t to = i;
            for (; to >= gap && list[to - gap] > moving; to -= gap)
                list[to] = list[to - gap];
            list[to] = moving;
        }
    }
}

WEFT_INLINE void place_by_sorting(weft_csr a, int64_t source, index_choice cols, value_type type,
                                  weft_csr c, int64_t first) {
    int64_t end = first;
    FOR_ROW(a, source, k) {
        const int32_t column = cols.places[weft_csr_column(a, k)];
        if (column < cols.count)
            new_columns(c)[end++] = column;
    }
    sort_in_place(new_columns(c) + first, end - first);
    for (int64_t k = first; k < end; ++k)
        move_value(type, c.values, k, a.values,
                   weft_csr_find(a, source, chosen(cols, c.columns[k])));
}

WEFT_KERNEL(copy_kept, (weft_csr, a), (index_choice, rows), (index_choice, cols),
            (value_type, type), (weft_csr, c)) {
    WEFT_FOR(row) {
        const int64_t source = chosen(rows, row);
        if (row_entries(a, source) <= RANKED_ENTRIES)
            place_by_rank(a, source, cols, type, c, new_offsets(c)[row]);
        else
            place_by_sorting(a, source, cols, type, c, new_offsets(c)[row]);
    }
}
WEFT_END_MODULE

#include "sparse/operations/operations.h"

weft_status weft_submatrix_cpu(const weft_matrix *a, index_choice rows, index_choice cols,
                               weft_csr *c) {
    const weft_domain each = weft_with_cost(weft_range(rows.count), 4 * weft_row_cost(&a->csr));
    WEFT_TRY(weft_start_csr(a->queue, rows.count, cols.count, c));
    WEFT_TRY(count_kept(a->queue, each, a->csr, rows, cols, *c));
    WEFT_TRY(weft_sum_lengths(a->queue, a->scalar, c));
    return copy_kept(a->queue, each, a->csr, rows, cols, VALUE_TYPE(a->scalar), *c);
}
