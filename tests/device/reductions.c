/* Reductions of every kind, and where their results go, against serial C. */
#include <stdlib.h>
#include <weft/kernel.h>
WEFT_MODULE(reductions)

typedef WEFT_LOCATED(int) located_int;

WEFT_KERNEL(of_integers, (const int *, x), WEFT_SUM(int64_t, sum), WEFT_PRODUCT(uint64_t, product),
            WEFT_MIN(int, min), WEFT_MAX(uint16_t, max), WEFT_MIN_AT(located_int, min_at),
            WEFT_MAX_AT(located_int, max_at), WEFT_ALL(all), WEFT_ANY(any),
            WEFT_AND(uint32_t, in_all), WEFT_OR(uint8_t, in_any), WEFT_XOR(uint64_t, parity)) {
    WEFT_FOR(i) {
        weft_reduce_sum(sum, x[i]);
        weft_reduce_product(product, (uint64_t)(x[i] | 1));
        weft_reduce_min(min, x[i]);
        weft_reduce_max(max, (uint16_t)x[i]);
        weft_reduce_min_at(min_at, x[i], i);
        weft_reduce_max_at(max_at, x[i], i);
        weft_reduce_all(all, x[i] + 500);
        weft_reduce_any(any, x[i] > 490);
        weft_reduce_and(in_all, (uint32_t)x[i] | 0x50U);
        weft_reduce_or(in_any, (uint8_t)(x[i] & 0x6d));
        weft_reduce_xor(parity, (uint64_t)(x[i] * i));
    }
}

WEFT_KERNEL(of_reals, (const double *, x), WEFT_MIN(double, min), WEFT_MAX(float, max),
            WEFT_MAX_AT(weft_located, peak), WEFT_PRODUCT(double, signs)) {
    WEFT_FOR(i) {
        weft_reduce_min(min, x[i]);
        weft_reduce_max(max, (float)x[i]);
        weft_reduce_max_at(peak, x[i], i);
        weft_reduce_product(signs, x[i] < 0 ? -1 : 1);
    }
}

WEFT_KERNEL(sum3, (const double *, x), WEFT_SUM(double, total)) {
    WEFT_FOR(k, j, i)
        weft_reduce_sum(total, x[weft_linear_id()]);
}

WEFT_KERNEL(count_then_contribute, WEFT_SUM(int64_t, total)) {
    int64_t mine = 0;
    WEFT_FOR(i)
        mine += i;
    weft_reduce_sum(total, mine);
}

enum { BINS = 21 };
typedef struct {
    int bins[BINS], lowest;
} tally;

static inline tally no_tally(void) {
    const tally none = {{0}, INT_MAX};
    return none;
}

static inline tally both_tallies(tally a, tally b) {
    for (int bin = 0; bin < BINS; ++bin)
        a.bins[bin] += b.bins[bin];
    a.lowest = weft_min(a.lowest, b.lowest);
    return a;
}

static inline tally tally_of(int value) {
    tally one = no_tally();
    one.bins[abs(value) % BINS] = 1;
    one.lowest = value;
    return one;
}

WEFT_KERNEL(take_tally, (const int *, x), WEFT_REDUCE(tally, all, both_tallies, no_tally)) {
    WEFT_FOR(j, i)
        weft_reduce(all, both_tallies, tally_of(x[weft_linear_id()]));
}
WEFT_END_MODULE

#include "support/device_test.h"

static const int64_t sizes[] = {0, 1, 2, 127, 129, 2048, 2049, 70001, 1300021};
#define EACH_SIZE(n) \
    for (int64_t s = 0, n; s < (int64_t)(sizeof sizes / sizeof *sizes) && (n = sizes[s], 1); ++s)

static int *integers(int64_t n) {
    int *x = host_array(n * sizeof *x);
    for (int64_t i = 0; i < n; ++i)
        x[i] = (int)(test_random(i) % 1000) - 500;
    return x;
}

static double *reals(int64_t n) {
    double *x = host_array(n * sizeof *x);
    for (int64_t i = 0; i < n; ++i)
        x[i] = ldexp((double)(test_random(i) >> 11), -52) - 1;
    return x;
}

typedef struct {
    int64_t sum;
    uint64_t product, parity;
    located_int min_at, max_at;
    int min, all, any;
    uint32_t in_all;
    uint16_t max;
    uint8_t in_any;
} integer_results;

static integer_results serial_results(const int *x, int64_t n) {
    integer_results r = {.product = 1,
                         .min_at = {INT_MAX, INT64_MAX},
                         .max_at = {INT_MIN, INT64_MAX},
                         .min = INT_MAX,
                         .all = 1,
                         .in_all = UINT32_MAX};
    for (int64_t i = 0; i < n; ++i) {
        r.sum += x[i];
        r.product *= (uint64_t)(x[i] | 1);
        r.parity ^= (uint64_t)(x[i] * i);
        if (x[i] < r.min)
            r.min_at = (located_int){r.min = x[i], i};
        if (x[i] > r.max_at.value)
            r.max_at = (located_int){x[i], i};
        r.max = (uint16_t)x[i] > r.max ? (uint16_t)x[i] : r.max;
        r.all &= x[i] != -500;
        r.any |= x[i] > 490;
        r.in_all &= (uint32_t)x[i] | 0x50U;
        r.in_any |= x[i] & 0x6d;
    }
    return r;
}

TEST(every_kind_at_once_with_identities_for_no_items) {
    EACH_SIZE(n) {
        const int *x = integers(n);
        const integer_results expected = serial_results(x, n);
        integer_results r;
        assert_ok(of_integers(test_queue, weft_range(n), to_device(x, n * sizeof *x), &r.sum,
                              &r.product, &r.min, &r.max, &r.min_at, &r.max_at, &r.all, &r.any,
                              &r.in_all, &r.in_any, &r.parity));
#define SAME(member) assert_int_equal(r.member, expected.member)
        SAME(sum), SAME(product), SAME(parity), SAME(min), SAME(max), SAME(all), SAME(any);
        SAME(in_all), SAME(in_any), SAME(min_at.value), SAME(min_at.index);
        SAME(max_at.value), SAME(max_at.index);
    }
}

TEST(extremes_of_reals_pass_over_nans) {
    EACH_SIZE(n) {
        double *x = reals(n), min, signs, expected_min = INFINITY, expected_signs = 1;
        weft_located peak, expected_peak = {-INFINITY, INT64_MAX};
        for (int64_t i = 0; i < n; ++i) {
            x[i] = i % 5 ? x[i] : NAN;
            expected_min = fmin(expected_min, x[i]);
            expected_signs *= x[i] < 0 ? -1 : 1;
            if (x[i] > expected_peak.value)
                expected_peak = (weft_located){x[i], i};
        }
        float max;
        assert_ok(of_reals(test_queue, weft_range(n), to_device(x, n * sizeof *x), &min, &max,
                           &peak, &signs));
        assert_true(min == expected_min && max == (float)expected_peak.value);
        assert_true(peak.value == expected_peak.value && signs == expected_signs);
        assert_int_equal(peak.index, expected_peak.index);
    }
}

TEST(a_sum_is_accurate_and_has_the_same_bits_every_time) {
    const weft_domain box = weft_span3(-1, 60, 0, 67, 3, 134);
    const int64_t n = 61 * 67 * 131;
    const double *x = reals(n), *on_device = to_device(x, n * sizeof *x);
    long double exact = 0;
    for (int64_t i = 0; i < n; ++i)
        exact += x[i];
    double first, again;
    assert_ok(sum3(test_queue, box, on_device, &first));
    assert_true(fabsl(first - exact) < 1e-10);
    for (int run = 0; run < 10; ++run) {
        assert_ok(sum3(test_queue, box, on_device, &again));
        assert_memory_equal(&again, &first, sizeof first);
    }
}

TEST(results_go_to_any_memory_or_nowhere) {
    EACH_SIZE(n) {
        const weft_domain box = weft_range3(1, 1, n);
        const double *x = to_device(reals(n), n * sizeof *x);
        double on_host, *on_device = to_device((double[]){7, 7, 7}, 3 * sizeof *x), *shared;
        assert_ok(weft_new_shared(test_queue, &shared, 1));
        assert_ok(sum3(test_queue, box, x, on_device + 1));
        assert_ok(sum3(test_queue, box, x, NULL));
        assert_ok(sum3(test_queue, box, x, shared));
        assert_ok(sum3(test_queue, box, x, &on_host));
        const double expected[] = {7, on_host, 7};
        assert_memory_equal(from_device(on_device, sizeof expected), expected, sizeof expected);
        assert_true(*shared == on_host);
        assert_ok(weft_free(test_queue, shared));
    }
}

TEST(one_launch_mixes_destinations) {
    const double x[] = {3, -2, 8, 1};
    float *max = device_array(sizeof *max);
    double signs;
    assert_ok(of_reals(test_queue, weft_range(4), to_device(x, sizeof x), NULL, max, NULL, &signs));
    assert_true(signs == -1 && *(float *)from_device(max, sizeof *max) == 8);
}

TEST(a_contribution_may_follow_the_loop) {
    EACH_SIZE(n) {
        int64_t total;
        assert_ok(count_then_contribute(test_queue, weft_range(n), &total));
        assert_int_equal(total, n * (n - 1) / 2);
    }
}

TEST(a_program_has_its_own_struct_and_operator) {
    for (int64_t rows = 0; rows < 300; rows += 1 + 9 * rows) {
        const int64_t n = rows * 301;
        const int *x = integers(n);
        tally expected = no_tally(), found;
        for (int64_t i = 0; i < n; ++i)
            expected = both_tallies(expected, tally_of(x[i]));
        assert_ok(
            take_tally(test_queue, weft_range2(rows, 301), to_device(x, n * sizeof *x), &found));
        assert_memory_equal(&found, &expected, sizeof found);
    }
}

DEVICE_TESTS(cmocka_unit_test(every_kind_at_once_with_identities_for_no_items),
             cmocka_unit_test(extremes_of_reals_pass_over_nans),
             cmocka_unit_test(a_sum_is_accurate_and_has_the_same_bits_every_time),
             cmocka_unit_test(results_go_to_any_memory_or_nowhere),
             cmocka_unit_test(one_launch_mixes_destinations),
             cmocka_unit_test(a_contribution_may_follow_the_loop),
             cmocka_unit_test(a_program_has_its_own_struct_and_operator))
