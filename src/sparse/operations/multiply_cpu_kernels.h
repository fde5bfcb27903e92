/* The second pass of the matrix product on a CPU. */
#include "sparse/operations/multiply_cpu.h"
WEFT_MODULE(multiply_cpu)
WEFT_FORWARD(SCALAR)

/* Sums a row's terms in the table. False, with the table still in bounds, if they have more than
 * `count` columns together with those already `taken`. */
WEFT_INLINE bool T(sum_terms)(weft_csr a, weft_csr b, int64_t row, worker_table table,
                              int64_t taken, int64_t count) {
    scalar_t *sums = (scalar_t *)table.sums;
    for (int64_t k = weft_csr_start(a, row), last = weft_csr_start(a, row + 1); k < last; ++k) {
        const scalar_t factor = ((const scalar_t *)a.values)[k];
        const int64_t inner = weft_csr_column(a, k), begin = weft_csr_start(b, inner),
                      end = weft_csr_start(b, inner + 1);
        if (weft_max(taken, end - begin) > count)
            return false;
        for (int64_t m = begin; m < end; ++m) {
            const uint32_t slot = take_slot(table, weft_csr_column(b, m), &taken);
            sums[slot] = s_madd(factor, ((const scalar_t *)b.values)[m], sums[slot]);
        }
    }
    return taken == count;
}

WEFT_KERNEL(T(fill_rows_cpu), (weft_factors, factors), (product_workers, workers)) {
    const weft_csr c = factors.c;
    WEFT_FOR(worker) {
        const worker_table table = empty_table(workers, worker);
        scalar_t *sums = (scalar_t *)table.sums;
        FOR_WORKER_ROWS(workers, c.rows, row) {
            const int64_t first = weft_csr_start(c, row), count = row_entries(c, row);
            int64_t taken = 0;
            while (factors.missed && taken < count)
                take_slot(table, weft_csr_column(c, first + taken), &taken);
            if (!T(sum_terms)(factors.a, factors.b, row, table, taken, count)) {
                weft_atomic_store(factors.missed, 1);
                return;
            }
            const uint32_t *slots =
                factors.missed ? table.list : sorted_slots(table, count, c.cols);
            for (int64_t i = 0; i < count; ++i) {
                if (!factors.missed)
                    new_columns(c)[first + i] = table.keys[slots[i]];
                ((scalar_t *)c.values)[first + i] = sums[slots[i]];
                table.keys[slots[i]] = NO_COLUMN;
                sums[slots[i]] = s_zero();
            }
        }
    }
}
