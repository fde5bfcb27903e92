/* Ranges: every item runs once, with the right ids, whatever the shape. */
#include <weft/kernel.h>
WEFT_MODULE(ranges)

typedef struct {
    int64_t k, j, i, visits;
} visit;

static inline void note(visit *log, int64_t k, int64_t j, int64_t i) {
    log->k = k, log->j = j, log->i = i;
    weft_atomic_add(&log->visits, 1);
}

WEFT_KERNEL(visit1, (visit *, log)) {
    WEFT_FOR(i)
        note(&log[weft_linear_id()], 0, 0, i);
}

WEFT_KERNEL(visit2, (visit *, log)) {
    WEFT_FOR(j, i)
        note(&log[weft_linear_id()], 0, j, i);
}

WEFT_KERNEL(visit3, (visit *, log)) {
    WEFT_FOR(k, j, i)
        note(&log[weft_linear_id()], k, j, i);
}

WEFT_KERNEL(skip_thirds, (int *, out)) {
    WEFT_FOR(j, i) {
        if ((i + j) % 3 == 0)
            continue;
        out[weft_linear_id()] = 1;
    }
}

WEFT_KERNEL(gather, (const int *, from), (int *, to), (int, n), WEFT_SUM(int64_t, total)) {
    WEFT_FOR_SIMD(i) {
        to[i] = from[i * 7 % n];
        weft_reduce_sum(total, to[i]);
    }
}

WEFT_KERNEL(census, WEFT_SUM(uint64_t, ids), WEFT_MAX(int64_t, last)) {
    WEFT_FOR(i) {
        weft_reduce_sum(ids, (uint64_t)i);
        weft_reduce_max(last, weft_linear_id());
    }
}
WEFT_END_MODULE

#include "support/device_test.h"

static size_t items_in(weft_domain domain) {
    size_t count = 1;
    for (int d = 0; d < 3; ++d)
        count *= domain.end[d] - domain.begin[d];
    return count;
}

static void expect_each_item_once(weft_domain domain) {
    const size_t bytes = (items_in(domain) + 1) * sizeof(visit);
    visit *expected = host_array(bytes), *next = expected, *log = device_array(bytes);
    for (int64_t k = domain.begin[0]; k < domain.end[0]; ++k)
        for (int64_t j = domain.begin[1]; j < domain.end[1]; ++j)
            for (int64_t i = domain.begin[2]; i < domain.end[2]; ++i)
                *next++ = (visit){k, j, i, 1};
    assert_ok((domain.rank == 1   ? visit1
               : domain.rank == 2 ? visit2
                                  : visit3)(test_queue, domain, log));
    assert_memory_equal(from_device(log, bytes), expected, bytes);
}

TEST(one_dimension) {
    static const int64_t sizes[] = {1, 2, 31, 255, 256, 257, 2047, 2049, 100003};
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; ++s)
        expect_each_item_once(weft_range(sizes[s]));
    expect_each_item_once(weft_span(17, 9000));
    expect_each_item_once(weft_span(-5000, 3));
    expect_each_item_once(weft_span(INT64_C(1) << 40, (INT64_C(1) << 40) + 700));
}

TEST(two_dimensions) {
    static const int64_t shapes[][2] = {{1, 1},    {1, 5003}, {5003, 1}, {3, 129},
                                        {257, 33}, {2, 9001}, {301, 299}};
    for (size_t s = 0; s < sizeof shapes / sizeof *shapes; ++s)
        expect_each_item_once(weft_range2(shapes[s][0], shapes[s][1]));
    expect_each_item_once(weft_span2(-7, 60, -300, -100));
    expect_each_item_once(weft_span2(INT64_C(1) << 33, (INT64_C(1) << 33) + 9, 1, 70));
}

TEST(three_dimensions) {
    static const int64_t shapes[][3] = {{1, 1, 1},    {4, 9, 16}, {3001, 1, 1}, {1, 3001, 1},
                                        {1, 1, 3001}, {5, 3, 2},  {37, 41, 43}, {2, 3, 5000}};
    for (size_t s = 0; s < sizeof shapes / sizeof *shapes; ++s)
        expect_each_item_once(weft_range3(shapes[s][0], shapes[s][1], shapes[s][2]));
    expect_each_item_once(weft_span3(-2, 19, 1, 30, -65, 66));
}

/* From 2^22 items on, each thread of a wide device takes several. */
TEST(large_ranges_are_covered) {
    const int64_t rows = 2051, columns = 2053;
    int *out = device_array(rows * columns * sizeof *out);
    assert_ok(skip_thirds(test_queue, weft_range2(rows, columns), out));
    out = from_device(out, rows * columns * sizeof *out);
    int64_t wrong = 0;
    for (int64_t j = 0; j < rows; ++j)
        for (int64_t i = 0; i < columns; ++i)
            wrong += out[j * columns + i] != ((i + j) % 3 != 0);
    assert_int_equal(wrong, 0);
}

TEST(empty_ranges_run_nothing) {
    expect_each_item_once(weft_range(0));
    expect_each_item_once(weft_span(-4, -4));
    expect_each_item_once(weft_range2(0, 9));
    expect_each_item_once(weft_range2(9, 0));
    expect_each_item_once(weft_range3(0, 5, 5));
    expect_each_item_once(weft_range3(5, 0, 5));
    expect_each_item_once(weft_range3(5, 5, 0));
}

TEST(a_cost_changes_no_item) {
    static const double costs[] = {0.01, 3, 300, 1e6, 1e300};
    for (size_t c = 0; c < sizeof costs / sizeof *costs; ++c) {
        expect_each_item_once(weft_with_cost(weft_span(-3, 1500), costs[c]));
        expect_each_item_once(weft_with_cost(weft_range2(13, 70), costs[c]));
        expect_each_item_once(weft_with_cost(weft_range3(7, 5, 11), costs[c]));
    }
}

TEST(the_simd_loop_gathers_and_reduces) {
    enum { N = 10007 };
    int *from = host_array(N * sizeof *from), *expected = host_array(N * sizeof *from);
    int64_t total, expected_total = 0;
    for (int i = 0; i < N; ++i)
        expected_total += from[i] = (int)(test_random(i) % 1000);
    for (int i = 0; i < N; ++i)
        expected[i] = from[i * 7 % N];
    int *to = device_array(N * sizeof *to);
    assert_ok(gather(test_queue, weft_range(N), to_device(from, N * sizeof *from), to, N, &total));
    assert_memory_equal(from_device(to, N * sizeof *to), expected, N * sizeof *to);
    assert_int_equal(total, expected_total);
}

TEST(ids_go_past_32_bits) {
#ifdef __SANITIZE_ADDRESS__
    skip(); /* too slow */
#endif
    if (test_device()->wide && test_device()->kind != WEFT_DEVICE_GPU)
        skip();
    const int64_t n = (INT64_C(1) << 32) + 1001;
    uint64_t ids;
    int64_t last;
    assert_ok(census(test_queue, weft_range(n), &ids, &last));
    assert_int_equal(ids, (uint64_t)n * ((n - 1) / 2));
    assert_int_equal(last, n - 1);
}

TEST(the_wrong_rank_is_reported_and_runs_nothing) {
    const size_t bytes = 64 * sizeof(visit);
    visit *log = device_array(bytes);
    assert_fails(raised(visit2(test_queue, weft_range(8), log)), WEFT_INVALID_VALUE,
                 "kernel visit2 loops over a 2D range");
    assert_fails(raised(visit1(test_queue, weft_range3(2, 2, 2), log)), WEFT_INVALID_VALUE,
                 "kernel visit1 loops over a 1D range");
    assert_fails(raised(visit3(test_queue, weft_teams(2, 4, 0), log)), WEFT_INVALID_VALUE,
                 "kernel visit3 loops over a 3D range");
    assert_memory_equal(from_device(log, bytes), host_array(bytes), bytes);
}

static void expect_refusal(weft_domain domain, const char *cause) {
    assert_fails(visit1(test_queue, domain, NULL), WEFT_INVALID_VALUE, cause);
    assert_fails(weft_wait(test_queue), WEFT_INVALID_VALUE, cause);
}

TEST(bad_domains_are_refused) {
    expect_refusal(weft_range(-1), "kernel visit1: the range ends at -1");
    expect_refusal(weft_span(INT64_MIN, INT64_MAX), "2^60");
    expect_refusal(weft_range3(1 << 30, 1 << 30, 1 << 30), "2^60");
    expect_refusal(weft_with_cost(weft_range(1), 0), "cost 0");
    expect_refusal(weft_with_cost(weft_range(1), NAN), "cost nan");
    assert_fails(visit1(NULL, weft_range(1), NULL), WEFT_INVALID_VALUE, "queue is NULL");
}

DEVICE_TESTS(cmocka_unit_test(one_dimension), cmocka_unit_test(two_dimensions),
             cmocka_unit_test(three_dimensions), cmocka_unit_test(large_ranges_are_covered),
             cmocka_unit_test(empty_ranges_run_nothing), cmocka_unit_test(a_cost_changes_no_item),
             cmocka_unit_test(the_simd_loop_gathers_and_reduces),
             cmocka_unit_test(ids_go_past_32_bits),
             cmocka_unit_test(the_wrong_rank_is_reported_and_runs_nothing),
             cmocka_unit_test(bad_domains_are_refused))
