/* The transpose on a CPU, by counting. Each worker has a stretch of the entries and a count for
 * each column. The result does not depend on the number of workers. */
#define WEFT_SINGLE_ISA 1
#include "sparse/operations/entries.h"
WEFT_MODULE(transpose_cpu)

typedef struct {
    int64_t workers;
    int32_t *counts; /* each worker's entries in each column, and later the workers' before it */
} column_counts;

WEFT_INLINE int64_t first_entry(weft_csr a, column_counts by, int64_t worker) {
    return a.entries * worker / by.workers;
}

WEFT_KERNEL(count_columns, (weft_csr, a), (column_counts, by)) {
    WEFT_FOR(worker) {
        int32_t *counts = by.counts + worker * a.cols;
        for (int64_t column = 0; column < a.cols; ++column)
            counts[column] = 0;
        const int64_t end = first_entry(a, by, worker + 1);
        for (int64_t k = first_entry(a, by, worker); k < end; ++k)
            ++counts[weft_csr_column(a, k)];
    }
}

WEFT_KERNEL(sum_workers, (column_counts, by), (weft_csr, t)) {
    WEFT_FOR(column) {
        int32_t total = 0;
        for (int64_t worker = 0; worker < by.workers; ++worker) {
            const int32_t count = by.counts[worker * t.rows + column];
            by.counts[worker * t.rows + column] = total;
            total += count;
        }
        new_offsets(t)[column] = total;
    }
}

/* A type of no parts leaves the values alone. */
WEFT_KERNEL(deal_entries, (weft_csr, a), (column_counts, by), (value_type, type), (bool, conjugate),
            (weft_csr, t)) {
    WEFT_FOR(worker) {
        int32_t *counts = by.counts + worker * a.cols;
        const int64_t end = first_entry(a, by, worker + 1);
        int64_t k = first_entry(a, by, worker);
        for (int64_t row = weft_csr_row_of(a, k); k < end; ++row)
            for (const int64_t stop = weft_min(end, weft_csr_start(a, row + 1)); k < stop; ++k) {
                const int32_t column = weft_csr_column(a, k);
                const int64_t to = new_offsets(t)[column] + counts[column]++;
                new_columns(t)[to] = (int32_t)row;
                if (!type.parts)
                    continue;
                const weft_c128 value = load_value(type, a.values, k);
                store_value(type, t.values, to, conjugate ? weft_conj(value) : value);
            }
    }
}
WEFT_END_MODULE

#include "sparse/operations/operations.h"

enum { LEAST_STRETCH = 1 << 14 };

static weft_status count_and_deal(weft_queue *queue, weft_scalar scalar, const weft_csr *a,
                                  column_counts by, value_type type, bool conjugate, weft_csr *t) {
    const weft_domain workers =
        weft_with_cost(weft_range(by.workers), 1 + (double)a->entries / (double)by.workers);
    WEFT_TRY(weft_start_csr(queue, a->cols, a->rows, t));
    WEFT_TRY(count_columns(queue, workers, *a, by));
    WEFT_TRY(sum_workers(queue, weft_range(t->rows), by, *t));
    WEFT_TRY(weft_sum_lengths(queue, scalar, t));
    return deal_entries(queue, workers, *a, by, type, conjugate, *t);
}

weft_status weft_csr_transpose_cpu(weft_queue *queue, weft_scalar scalar, const weft_csr *a,
                                   bool with_values, bool conjugate, weft_csr *t) {
    /* The counts take less memory than the result. */
    const int64_t worthwhile = 1 + a->entries / weft_max(a->cols, LEAST_STRETCH);
    const int threads = weft_device_describe(weft_queue_device(queue))->compute_units;
    column_counts by = {weft_min(worthwhile, threads), NULL};
    WEFT_TRY(weft_new(queue, &by.counts, by.workers * a->cols));
    const value_type type = with_values ? VALUE_TYPE(scalar) : (value_type){0};
    const weft_status status = count_and_deal(queue, scalar, a, by, type, conjugate, t);
    weft_free(queue, by.counts);
    return status;
}
