/* The matrix product on a CPU: its first pass, and the workers' tables. */
#include "sparse/operations/multiply_cpu.h"
WEFT_MODULE(count_cpu)

WEFT_KERNEL(count_rows_cpu, (weft_factors, factors), (product_workers, workers)) {
    const weft_csr a = factors.a, b = factors.b;
    WEFT_FOR(worker) {
        const worker_table table = empty_table(workers, worker);
        FOR_WORKER_ROWS(workers, a.rows, row) {
            int64_t taken = 0;
            for (int64_t k = weft_csr_start(a, row); k < weft_csr_start(a, row + 1); ++k) {
                const int64_t inner = weft_csr_column(a, k), end = weft_csr_start(b, inner + 1);
                for (int64_t m = weft_csr_start(b, inner); m < end; ++m)
                    take_slot(table, weft_csr_column(b, m), &taken);
            }
            new_offsets(factors.c)[row] = taken;
            for (int64_t i = 0; i < taken; ++i)
                table.keys[table.list[i]] = NO_COLUMN;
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
    LEAST_BUDGET = 256 << 20
};

/* A table for rows of up to `longest` columns. */
static product_workers shape_tables(int64_t cols, int64_t longest, size_t value_bytes) {
    const int bits = bits_for(weft_max(8 * longest, LEAST_SLOTS));
    const bool hashes = (int64_t)1 << bits < cols;
    product_workers workers = {.slots = hashes ? (int64_t)1 << bits : cols,
                               .list_size = weft_min(2 * longest, cols) + 1,
                               .value_bytes = (int64_t)value_bytes,
                               .multiplier = hashes ? GOLDEN_HASH : 1,
                               .shift = hashes ? 32 - bits : 0};
    const size_t bytes =
        workers.slots * (value_bytes + sizeof(int32_t)) + 2 * workers.list_size * sizeof(uint32_t);
    workers.stride = (int64_t)(bytes + 127) / 128 * 128;
    return workers;
}

typedef weft_status pass(weft_queue *, weft_domain, weft_factors, product_workers);

/* Uses fewer workers than threads if their tables would outweigh the matrices. */
static weft_status run(weft_queue *queue, pass *kernel, const weft_factors *factors,
                       product_workers workers) {
    const double terms = weft_row_cost(&factors->a) * weft_row_cost(&factors->b);
    workers.block = (int64_t)(BLOCK_TERMS / terms) + 1;
    const int64_t entries = factors->a.entries + factors->b.entries + factors->c.entries;
    const int64_t affordable = weft_max(8 * entries, LEAST_BUDGET) / workers.stride;
    const int64_t threads = weft_device_describe(weft_queue_device(queue))->compute_units;
    const int64_t useful = weft_min(threads, factors->a.rows / workers.block);
    const int64_t count = weft_max(weft_min(useful, affordable), 1);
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
    return run(queue, count_rows_cpu, factors, shape_tables(factors->b.cols, bound, 0));
}

weft_status weft_fill_product_cpu(weft_queue *queue, weft_scalar scalar,
                                  const weft_factors *factors, int64_t longest_c) {
    return run(queue, FOR_SCALAR(scalar, fill_rows_cpu), factors,
               shape_tables(factors->b.cols, longest_c, weft_scalar_size(scalar)));
}
