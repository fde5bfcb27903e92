/* The matrix product on a CPU: its first pass, and the workers' tables. */
#include "sparse/operations/multiply_cpu.h"
WEFT_MODULE(count_cpu)

WEFT_INLINE int64_t count_row(weft_csr a, weft_csr b, const int32_t *map, int64_t row,
                              worker_table table, bool dense) {
    int64_t count = 0;
    for (int64_t k = weft_csr_start(a, row), last = weft_csr_start(a, row + 1); k < last; ++k) {
        const int64_t inner = weft_csr_column(a, k), end = weft_csr_start(b, inner + 1);
        for (int64_t m = weft_csr_start(b, inner); m < end; ++m) {
            const int32_t column = map ? map[weft_csr_column(b, m)] : weft_csr_column(b, m);
            if (map && column == NO_COLUMN)
                continue;
            if (!dense)
                table.list[count] = column;
            count += meet(table, dense, row, column);
        }
    }
    forget_row(table, dense, count);
    return count;
}

WEFT_KERNEL(count_rows_cpu, (weft_factors, factors), (product_workers, workers)) {
    const weft_csr a = factors.a, b = factors.b;
    WEFT_FOR(worker) {
        const worker_table table = empty_table(workers, worker);
        int64_t count = 0;
        FOR_WORKER_ROWS(workers, a.rows, first, row) {
            if (!repeats_pattern(a, row, first))
                count = workers.hash_bits ? count_row(a, b, factors.map, row, table, false)
                        : factors.map     ? count_row(a, b, factors.map, row, table, true)
                                          : count_row(a, b, NULL, row, table, true);
            new_offsets(factors.c)[row] = count;
        }
    }
}
WEFT_END_MODULE

#include "sparse/operations/multiply_shapes.h"

#define KERNELS "sparse/operations/multiply_cpu_kernels.h"
#include "sparse/each_scalar.h"

enum {
    LEAST_SLOTS = 2048,    /* sparse for short rows, and still in the first-level cache */
    BLOCK_TERMS = 1 << 15, /* about the work that a worker takes at a time */
    LEAST_BUDGET = 4 << 20
};

/* A table for rows of up to `longest` columns. It is dense if `hash_bits` is 0. */
static product_workers shape_table(int64_t cols, int64_t longest, size_t value_bytes,
                                   int hash_bits) {
    product_workers workers = {.slots = hash_bits ? (int64_t)1 << hash_bits : cols,
                               .list_size = longest + RANK_BATCH,
                               .value_bytes = (int64_t)value_bytes,
                               .hash_bits = hash_bits};
    const size_t bytes =
        workers.slots * (value_bytes + sizeof(int32_t)) + 2 * workers.list_size * sizeof(int32_t);
    workers.stride = (int64_t)(bytes + 127) / 128 * 128;
    return workers;
}

typedef weft_status pass(weft_queue *, weft_domain, weft_factors, product_workers);

/* The tables may take about as much memory as the matrices. If dense ones would take more they are
 * hashed, and if that is not enough there are fewer workers than threads. */
static weft_status run(weft_queue *queue, pass *kernel, const weft_factors *factors,
                       int64_t longest, size_t value_bytes) {
    const double terms = weft_row_cost(&factors->a) * weft_row_cost(&factors->b);
    const int64_t block = (int64_t)(BLOCK_TERMS / terms) + 1, cols = factors->b.cols;
    const int64_t threads = weft_device_describe(weft_queue_device(queue))->compute_units;
    const int64_t useful = weft_max(weft_min(threads, factors->a.rows / block), 1);
    const int64_t entries = factors->a.entries + factors->b.entries + factors->c.entries;
    const int64_t budget = weft_max(12 * entries, useful * LEAST_BUDGET);
    const int hash_bits = bits_for(weft_max(4 * longest, LEAST_SLOTS));
    product_workers workers = shape_table(cols, longest, value_bytes, 0);
    if (useful * workers.stride > budget && (int64_t)1 << hash_bits < cols)
        workers = shape_table(cols, longest, value_bytes, hash_bits);
    workers.block = block;
    const int64_t count = weft_max(weft_min(useful, budget / workers.stride), 1);
    WEFT_TRY(weft_new(queue, &workers.memory, count * workers.stride + sizeof(int64_t)));
    workers.next_row = (int64_t *)(workers.memory + count * workers.stride);
    weft_status status = weft_memset(queue, workers.next_row, 0, sizeof(int64_t));
    if (!status)
        status = kernel(queue, weft_with_cost(weft_range(count), BLOCK_TERMS), *factors, workers);
    weft_free(queue, workers.memory);
    return status;
}

weft_status weft_count_product_cpu(weft_queue *queue, const weft_factors *factors,
                                   weft_row_limits longest) {
    const int64_t bound = weft_min(longest.a * longest.b, factors->b.cols);
    return run(queue, count_rows_cpu, factors, bound, 0);
}

weft_status weft_fill_product_cpu(weft_queue *queue, weft_scalar scalar,
                                  const weft_factors *factors, int64_t longest_c) {
    return run(queue, FOR_SCALAR(scalar, fill_rows_cpu), factors, longest_c,
               weft_scalar_size(scalar));
}
