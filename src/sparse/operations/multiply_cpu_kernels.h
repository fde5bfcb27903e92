/* The second pass of the matrix product on a CPU. */
#include "sparse/operations/multiply_cpu.h"
WEFT_MODULE(multiply_cpu)
WEFT_FORWARD(SCALAR)

/* Sums a row's terms in the table, and lists their columns unless those are `known` and marked.
 * False if a term is not among those. */
WEFT_INLINE bool T(sum_terms)(weft_csr a, weft_csr b, const int32_t *map, int64_t row,
                              worker_table table, bool dense, bool known) {
    scalar_t *sums = (scalar_t *)table.sums;
    int32_t strays = 0, *next = table.list;
    for (int64_t k = weft_csr_start(a, row), last = weft_csr_start(a, row + 1); k < last; ++k) {
        const scalar_t factor =
            map ? s_narrow(weft_complex(1, 0)) : ((const scalar_t *)a.values)[k];
        const int64_t inner = weft_csr_column(a, k), end = weft_csr_start(b, inner + 1);
        for (int64_t m = weft_csr_start(b, inner); m < end; ++m) {
            const int32_t column = map ? map[weft_csr_column(b, m)] : weft_csr_column(b, m);
            if (map && column == NO_COLUMN)
                continue;
            const int32_t mark = mark_of(dense, row, column);
            const int64_t slot = slot_of(table, dense, column);
            sums[slot] = s_madd(factor, ((const scalar_t *)b.values)[m], sums[slot]);
            if (known)
                strays |= table.marks[slot] ^ mark;
            else { /* no branch, as irregular patterns would defeat its prediction */
                *next = column;
                next += table.marks[slot] != mark;
                table.marks[slot] = mark;
            }
        }
    }
    return !strays;
}

WEFT_INLINE void T(fill_row)(weft_factors factors, int64_t row, worker_table table, bool dense,
                             bool known) {
    const weft_csr c = factors.c;
    const int64_t first = weft_csr_start(c, row), count = row_entries(c, row);
    for (int64_t i = 0; known && i < count; ++i) {
        table.list[i] = weft_csr_column(c, first + i);
        meet(table, dense, row, table.list[i]);
    }
    if (factors.map ? !T(sum_terms)(factors.a, factors.b, factors.map, row, table, dense, known)
                    : !T(sum_terms)(factors.a, factors.b, NULL, row, table, dense, known))
        weft_atomic_store(factors.missed, 1);
    if (!known)
        sort_row(table, dense, row, count, c.cols, new_columns(c) + first);
    for (int64_t k = first; k < first + count; ++k) {
        scalar_t *sum = (scalar_t *)table.sums + slot_of(table, dense, weft_csr_column(c, k));
        ((scalar_t *)c.values)[k] = *sum;
        *sum = s_zero();
    }
    forget_row(table, dense, count);
}

WEFT_KERNEL(T(fill_rows_cpu), (weft_factors, factors), (product_workers, workers)) {
    WEFT_FOR(worker) {
        const worker_table table = empty_table(workers, worker);
        FOR_WORKER_ROWS(workers, factors.c.rows, first, row) {
            const bool repeats = !factors.missed && repeats_pattern(factors.a, row, first);
            if (repeats) {
                int32_t *columns = new_columns(factors.c) + weft_csr_start(factors.c, row);
                const int64_t count = row_entries(factors.c, row);
                memcpy(columns, columns - count, count * sizeof *columns);
            }
            /* Constant flags give each of the usual cases a tight loop of its own. */
            if (workers.hash_bits)
                T(fill_row)(factors, row, table, false, factors.missed || repeats);
            else if (factors.missed || repeats)
                T(fill_row)(factors, row, table, true, true);
            else
                T(fill_row)(factors, row, table, true, false);
        }
    }
}
