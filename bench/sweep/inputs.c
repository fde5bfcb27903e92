/* The sweep's matrices and work arrays. */
#include "../problem.h"
#include "sweep.h"

static void make_chain(int64_t n, bool arrow, weft_host_csr *a) {
    int64_t *offsets = allocate((n + 1) * sizeof *offsets), count = 0;
    int32_t *columns = allocate(5 * n * sizeof *columns);
    double *values = allocate(5 * n * sizeof *values);
    for (int64_t i = 0; i < n; ++i) {
        offsets[i] = count;
        const int64_t first = i ? i - 1 : 0, last = (arrow && !i) || i == n - 1 ? n - 1 : i + 1;
        if (arrow && first > 0)
            columns[count] = 0, values[count++] = -1e-3;
        for (int64_t j = first; j <= last; ++j) {
            columns[count] = (int32_t)j;
            values[count++] = j == i             ? 2.01 + 1e-3 * (i ? i % 7 : n)
                              : llabs(j - i) > 1 ? -1e-3
                                                 : -1;
        }
    }
    offsets[n] = count;
    *a = (weft_host_csr){n, n, WEFT_F64, offsets, columns, values};
}

void make_input(const char *name, int64_t rows, weft_scalar scalar, weft_host_csr *a) {
    /* Elasticity has three rows a point, and each is as long as ten of a 7-point stencil. */
    const double points = strcmp(name, "elastic") != 0 ? rows : rows / 12.0;
    if (!strcmp(name, "chain") || !strcmp(name, "arrow"))
        make_chain(rows, !strcmp(name, "arrow"), a);
    else
        MUST(weft_gallery(name, llround(cbrt(points)), a));
    MUST(weft_host_csr_cast(a, scalar));
}

bool has_long_rows(const weft_matrix *a) {
    weft_statistics facts;
    MUST(weft_matrix_statistics(a, &facts));
    return facts.longest_row > 100;
}

static void *scratches[32];
static size_t scratch_count;

void *scratch(const subject *s, double bytes) {
    const bool room = scratch_count < sizeof scratches / sizeof *scratches;
    MUST(room ? weft_alloc_filled(s->queue, (int64_t)bytes, 1, NULL, &scratches[scratch_count])
              : weft_fail(WEFT_OUT_OF_MEMORY, "too many work arrays"));
    return scratches[scratch_count++];
}

void free_scratch(weft_queue *queue) {
    while (scratch_count)
        MUST(weft_free(queue, scratches[--scratch_count]));
    MUST(weft_memory_trim(queue));
}

weft_vector ones(const subject *s, int64_t rows, int64_t cols) {
    const weft_scalar scalar = (weft_scalar)s->type;
    const void *values = scratch(s, (double)(rows * cols) * weft_scalar_size(scalar));
    const weft_vector x = weft_vector_wrap(scalar, values, rows, cols);
    MUST(weft_vector_fill(s->queue, weft_complex(1, 0), x));
    return x;
}

double sum_of(const subject *s, weft_vector x) {
    weft_c128 sum;
    MUST(weft_vector_sum(s->queue, weft_vector_column(x, 0), &sum));
    return sum.re;
}

int32_t *shuffled(const subject *s, int64_t n) {
    int32_t *order = scratch(s, 4.0 * n), *keys = scratch(s, 4.0 * n);
    MUST(weft_iota_typed(s->queue, order, n, 0));
    MUST(weft_fill_random_bits(s->queue, WEFT_INT32, keys, n, 1, 0));
    MUST(weft_sort_by_key_typed(s->queue, keys, order, n));
    return order;
}
