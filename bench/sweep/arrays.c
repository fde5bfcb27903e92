/* The sweep's cases on arrays: algorithms, views and vectors. */
#include "../problem.h"
#include "sweep.h"

static size_t size_of(weft_type type) {
    return type == WEFT_INT32 || type == WEFT_UINT32 || type == WEFT_FLOAT ? 4 : 8;
}

/* An element that is not negative. */
static double element(const subject *s, weft_type type, const void *array, int64_t i) {
    union {
        uint32_t u32;
        uint64_t u64;
        float f32;
        double f64;
    } x;
    MUST(weft_copy(s->queue, &x, (const char *)array + i * size_of(type), size_of(type)));
    if (type >= WEFT_FLOAT)
        return type == WEFT_FLOAT ? x.f32 : x.f64;
    return size_of(type) == 4 ? x.u32 : (double)x.u64;
}

static weft_status fill_below(const subject *s, weft_type type, void *array, int64_t high) {
    return type >= WEFT_FLOAT
               ? weft_fill_uniform(s->queue, type, array, s->size, 0, (double)high, 1, 0)
               : weft_fill_random_integers(s->queue, type, array, s->size, 0, high - 1, 1, 0);
}

static weft_status sort_copy(const subject *s, const void *from, void *keys, void *values,
                             size_t value_size) {
    const weft_type type = (weft_type)s->type;
    WEFT_TRY(weft_copy_async(s->queue, keys, from, s->size * size_of(type)));
    return value_size ? weft_sort_by_key(s->queue, type, keys, values, value_size, s->size)
                      : weft_sort(s->queue, type, keys, s->size);
}

static bool ascends(const subject *s, const void *keys) {
    const weft_type type = (weft_type)s->type;
    for (int64_t i = 1; i < s->size; i += s->size / 8 + 1)
        if (element(s, type, keys, i - 1) > element(s, type, keys, i))
            return false;
    return true;
}

static bool counts_all(const subject *s, const int64_t *counts, int64_t bins) {
    int64_t total;
    MUST(weft_array_sum_typed(s->queue, counts, bins, &total));
    return total == s->size;
}

static weft_status plan_again(const subject *s, const int32_t *to, const int32_t *from,
                              int64_t targets, weft_scatter **plan) {
    weft_scatter_destroy(*plan);
    return weft_scatter_create(s->queue, WEFT_INT32, to, from, s->size, targets, plan);
}

static void sweep_scatter(const subject *s, const void *values, void *out) {
    const weft_type type = (weft_type)s->type;
    const double bytes = (double)s->size * (4 + size_of(type));
    int32_t *to = scratch(s, 4.0 * s->size);
    weft_scatter *plan = NULL;
    const struct {
        const char *plan, *add;
        int64_t targets;
    } shapes[] = {{"scatter-plan", "scatter-add", s->size / 3},
                  {"scatter-plan-to-8", "scatter-add-to-8", 8}};
    for (int i = 0; i < 2; ++i) {
        const int64_t targets = shapes[i].targets;
        MUST(fill_below(s, WEFT_INT32, to, targets));
        if (type == WEFT_INT32) {
            CASE(s, shapes[i].plan, 8.0 * s->size, plan_again(s, to, NULL, targets, &plan), plan);
        }
        if (case_wanted(s, shapes[i].add))
            MUST(plan_again(s, to, NULL, targets, &plan));
        CASE(s, shapes[i].add, bytes, weft_scatter_add(plan, type, values, out, 1), true);
    }
    weft_scatter_destroy(plan);
}

void sweep_algorithms(const subject *s) {
    weft_queue *q = s->queue;
    const weft_type t = (weft_type)s->type;
    const int64_t n = s->size, zero = 0;
    const size_t size = size_of(t);
    const double b = (double)n * size;
    void *x = scratch(s, b), *y = scratch(s, b), *wide = scratch(s, 24.0 * n);
    int64_t *counts = wide;
    uint8_t *flags = scratch(s, n + 4.0);
    MUST(weft_fill_random_bits(q, WEFT_UINT32, flags, n / 4 + 1, 1, 0));
    MUST(fill_below(s, t, x, 64));

    CASE(s, "fill", b, weft_fill(q, y, &zero, size, n), element(s, t, y, n - 1) == 0);
    CASE(s, "iota", b, weft_iota(q, t, y, n, 0), element(s, t, y, 9) == 9);
    CASE(s, "uniform", b, fill_below(s, t, y, 1000), element(s, t, y, n - 1) < 1000);
    if (t >= WEFT_FLOAT) {
        CASE(s, "normal", b, weft_fill_normal(q, t, y, n, 99, 1, 1, 0), element(s, t, y, 9) > 90);
    } else {
        CASE(s, "random-bits", b, weft_fill_random_bits(q, t, y, n, 1, 0), element(s, t, y, 9) > 0);
    }
    CASE(s, "sum", b, weft_array_sum(q, t, x, n, y), element(s, t, y, 0) > n);
    CASE(s, "min", b, weft_array_min(q, t, x, n, y), element(s, t, y, 0) < 1);
    CASE(s, "max", b, weft_array_max(q, t, x, n, y), element(s, t, y, 0) >= 63);
    CASE(s, "scan", 2 * b, weft_inclusive_scan(q, t, x, y, n), element(s, t, y, n - 1) > n);
    CASE(s, "select", 2 * b + n, weft_select(q, x, flags, y, size, n, counts),
         element(s, WEFT_INT64, counts, 0) > 0.98 * n);
    CASE(s, "histogram-even", b, weft_histogram_even(q, t, x, n, 0, 64, counts, 50),
         counts_all(s, counts, 50));
    if (t < WEFT_FLOAT) {
        CASE(s, "select-indices", b + n, weft_select_indices(q, t, flags, y, n, counts),
             element(s, t, y, 99) >= 99);
        CASE(s, "histogram", b, weft_histogram(q, t, x, n, counts, 64), counts_all(s, counts, 64));
    }
    CASE(s, "sort-few-keys", 4 * b, sort_copy(s, x, y, NULL, 0), ascends(s, y));
    sweep_scatter(s, x, y);

    MUST(fill_below(s, t, x, INT32_MAX));
    CASE(s, "histogram-many-bins", b + 2.0 * n,
         weft_histogram_even(q, t, x, n, 0, 0x1p32, counts, n / 4), counts_all(s, counts, n / 4));
    CASE(s, "sort", 4 * b, sort_copy(s, x, y, NULL, 0), ascends(s, y));
    CASE(s, "sort-by-key-4", 4 * b + 8.0 * n, sort_copy(s, x, y, wide, 4), ascends(s, y));
    CASE(s, "sort-by-key-24", 4 * b + 48.0 * n, sort_copy(s, x, y, wide, 24), ascends(s, y));
}

/* Copies from a row-major array to a column-major one, on the device or the host. */
static weft_status transpose(const subject *s, void *to, const void *from, int rank,
                             const int64_t extents[4]) {
    const size_t size = weft_scalar_size((weft_scalar)s->type);
    const int64_t *e = extents;
    weft_shape shapes[2];
    WEFT_TRY(weft_view_wrap_(&to, shapes, size, WEFT_COLUMN_MAJOR, rank, e[0], e[1], e[2], e[3]));
    WEFT_TRY(
        weft_view_wrap_(&from, shapes + 1, size, WEFT_ROW_MAJOR, rank, e[0], e[1], e[2], e[3]));
    return weft_view_copy_(s->queue, to, shapes, from, shapes + 1, size);
}

void sweep_views(const subject *s) {
    const int64_t n = s->size, side = (int64_t)sqrt((double)n), edge = (int64_t)cbrt((double)n);
    const weft_vector x = ones(s, n, 1), y = ones(s, n, 1);
    const double b = 2.0 * n * weft_scalar_size(x.scalar);
    const struct {
        const char *name;
        int rank;
        int64_t extents[4];
    } shapes[] = {{"view-transpose", 2, {side, side, 1, 1}},
                  {"view-transpose-tall", 2, {n / 3, 3, 1, 1}},
                  {"view-transpose-flat", 2, {3, n / 3, 1, 1}},
                  {"view-transpose-3d", 3, {edge, edge, edge, 1}},
                  {"view-transpose-4d", 4, {edge, edge, edge / 5, 5}}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; ++i) {
        CASE(s, shapes[i].name, b,
             transpose(s, y.values, x.values, shapes[i].rank, shapes[i].extents),
             close_to(sum_of(s, y), n, n));
    }
    void *host = allocate((size_t)b / 2);
    CASE(s, "copy-to-host", b, weft_copy(s->queue, host, x.values, (size_t)b / 2), true);
    CASE(s, "view-transpose-to-host", b, transpose(s, host, x.values, 2, shapes[0].extents), true);
    free(host);
}

void sweep_vectors(const subject *s) {
    enum { MANY = 500 };
    weft_queue *q = s->queue;
    const int64_t n = s->size;
    const weft_vector x = ones(s, n, 1), y = ones(s, n, 1), z = ones(s, n, 1);
    const weft_vector many = weft_vector_wrap(x.scalar, x.values, n / MANY, MANY);
    const weft_vector wide = weft_vector_wrap(WEFT_C128, scratch(s, 16.0 * n), n, 1);
    const double b = (double)n * weft_scalar_size(x.scalar), moved = 2 * b + 4.0 * n;
    const weft_c128 one = weft_complex(1, 0), half = weft_complex(0.5, 0);
    const int32_t *order = shuffled(s, n);
    weft_c128 *sums = scratch(s, MANY * sizeof *sums);
    double *norms = &sums->re;

#define ONES(name, bytes, call) CASE(s, "vector-" name, bytes, call, sum_of(s, z) == n)
#define GIVES(name, bytes, call, value) \
    CASE(s, "vector-" name, bytes, call, close_to(element(s, WEFT_DOUBLE, sums, 0), value, value))
    ONES("fill", b, weft_vector_fill(q, one, z));
    ONES("copy", 2 * b, weft_vector_copy(q, z, x));
    ONES("scale", 2 * b, weft_vector_scale(q, one, z));
    ONES("axpby", 3 * b, weft_vector_axpby(q, half, x, half, z));
    ONES("pointwise", 3 * b, weft_vector_pointwise(q, x, y, z));
    ONES("gather", moved, weft_vector_gather(q, z, x, order));
    ONES("scatter", moved, weft_vector_scatter(q, z, x, order));
    ONES("permute", moved, weft_vector_permute(q, z, order));
    CASE(s, "vector-cast", b + 16.0 * n, weft_vector_cast(q, wide, x), sum_of(s, wide) == n);
    GIVES("dot", 2 * b, weft_vector_dot(q, x, y, sums), n);
    GIVES("sum", b, weft_vector_sum(q, x, sums), n);
    GIVES("norm2", b, weft_vector_norm2(q, x, norms), sqrt((double)n));
    GIVES("norm1", b, weft_vector_norm1(q, x, norms), n);
    GIVES("norm-max", b, weft_vector_norm_max(q, x, norms), 1);
    GIVES("dot-500-columns", b, weft_vector_dot(q, many, many, sums), many.rows);
    GIVES("norm2-500-columns", b, weft_vector_norm2(q, many, norms), sqrt((double)many.rows));
    ONES("scale-500-columns", 2 * b, weft_vector_scale(q, one, many));
}
