/* Errors that kernels raise, and launches that are refused. */
#include <weft/kernel.h>
WEFT_MODULE(errors)

enum { ASSERTION_LINE = __LINE__ + 3 };
WEFT_KERNEL(halve, (const int *, x), (int *, y), WEFT_SUM(int, halved)) {
    WEFT_FOR(i) {
        if (!weft_assert(x[i] % 2 == 0, "x[{}] is {}, not even", i, x[i]))
            continue;
        y[i] = x[i] / 2;
        weft_reduce_sum(halved, 1);
    }
}

static inline void check_cell(WEFT_CONTEXT, int status, int64_t j, int64_t i) {
    if (j >= 3 && i >= 5)
        weft_raise_status(status, "{} {} {} {}", j, i, INT64_MIN);
}

WEFT_KERNEL(check_cells, (int, status)) {
    WEFT_FOR(j, i)
        check_cell(WEFT_HERE, status, j, i);
}

WEFT_KERNEL(check_lanes) {
    WEFT_TEAMS(team) {
        WEFT_LANES(lane)
            if (team >= 2 && lane >= 7)
                weft_raise("100% %s of a lane");
        weft_barrier();
    }
}
WEFT_END_MODULE

#include "support/device_test.h"

enum { N = 100000 };

/* Even numbers, and odd ones at every `step` from `first` on. */
static const int *odd_from(int first, int step) {
    int *x = host_array(N * sizeof *x);
    for (int i = 0; i < N; ++i)
        x[i] = 2 * i + (i >= first && (i - first) % step == 0);
    return to_device(x, N * sizeof *x);
}

TEST(an_error_names_its_place_and_lowest_item) {
    char expected[200];
    snprintf(expected, sizeof expected,
             "device/errors.c:%d: kernel halve, item 31337: x[31337] is 62675, not even",
             ASSERTION_LINE);
    int *y = device_array(N * sizeof *y);
    for (int step = 1; step < N; step *= 40) {
        assert_fails(raised(halve(test_queue, weft_range(N), odd_from(31337, step), y, NULL)),
                     WEFT_KERNEL_ERROR, expected);
        assert_ok(weft_wait(test_queue));
    }
}

TEST(the_other_items_run_and_the_device_stays_usable) {
    int *y = device_array(N * sizeof *y), halved;
    assert_fails(halve(test_queue, weft_range(N), odd_from(5, N), y, &halved), WEFT_KERNEL_ERROR,
                 "item 5:");
    assert_int_equal(halved, N - 1);
    const int *found = from_device(y, N * sizeof *y);
    for (int i = 0; i < N; ++i)
        assert_int_equal(found[i], i == 5 ? 0 : i);
    assert_ok(halve(test_queue, weft_range(N), odd_from(N, 1), y, &halved));
    assert_int_equal(halved, N);
}

TEST(the_first_failing_launch_is_the_one_reported) {
    if (launches_wait())
        skip();
    const int *late = odd_from(900, N), *early = odd_from(2, N);
    int *y = device_array(N * sizeof *y), first;
    assert_ok(halve(test_queue, weft_range(N), late, y, NULL));
    assert_ok(halve(test_queue, weft_range(N), early, y, NULL));
    assert_fails(weft_copy(test_queue, &first, y, sizeof first), WEFT_KERNEL_ERROR, "item 900:");
}

TEST(a_helper_raises_with_a_status_of_its_choice) {
    assert_fails(raised(check_cells(test_queue, weft_span2(1, 50, 2, 42), WEFT_OUT_OF_MEMORY)),
                 WEFT_OUT_OF_MEMORY, "kernel check_cells, item 83: 3 5 -9223372036854775808 {}");
}

TEST(raising_ok_is_still_an_error) {
    assert_fails(raised(check_cells(test_queue, weft_range2(4, 6), WEFT_OK)), WEFT_KERNEL_ERROR,
                 "item 23:");
}

TEST(a_lane_is_an_item) {
    assert_fails(raised(check_lanes(test_queue, weft_teams(9, 50, 0))), WEFT_KERNEL_ERROR,
                 "item 107: 100% %s of a lane");
}

TEST(an_error_stays_in_its_own_queue_and_reaches_its_events) {
    if (launches_wait())
        skip();
    weft_queue *other;
    weft_event *event;
    assert_ok(weft_queue_create(NULL, &other));
    assert_ok(check_cells(other, weft_range2(4, 6), WEFT_KERNEL_ERROR));
    assert_ok(weft_event_record(other, &event));
    assert_ok(weft_wait(test_queue));
    assert_fails(weft_event_wait(event), WEFT_KERNEL_ERROR, "kernel check_cells");
    assert_ok(weft_wait(other));
    weft_event_destroy(event);
    weft_queue_destroy(other);
}

static void expect_refused_by_name(int *y) {
    assert_fails(halve(test_queue, weft_range(1), device_array(sizeof *y), y, NULL),
                 WEFT_INVALID_VALUE, "kernel halve: argument 'y' is a host pointer, or freed");
    assert_fails(weft_wait(test_queue), WEFT_INVALID_VALUE, "argument 'y'");
    assert_ok(weft_wait(test_queue));
}

TEST(host_and_freed_pointers_are_refused_by_name) {
    if (!test_device()->wide)
        skip();
    int on_stack, *freed;
    expect_refused_by_name(&on_stack);
    expect_refused_by_name(host_array(sizeof(int)));
    assert_ok(weft_new(test_queue, &freed, N));
    assert_ok(weft_free(test_queue, freed));
    expect_refused_by_name(freed + 1);
}

DEVICE_TESTS(cmocka_unit_test(an_error_names_its_place_and_lowest_item),
             cmocka_unit_test(the_other_items_run_and_the_device_stays_usable),
             cmocka_unit_test(the_first_failing_launch_is_the_one_reported),
             cmocka_unit_test(a_helper_raises_with_a_status_of_its_choice),
             cmocka_unit_test(raising_ok_is_still_an_error), cmocka_unit_test(a_lane_is_an_item),
             cmocka_unit_test(an_error_stays_in_its_own_queue_and_reaches_its_events),
             cmocka_unit_test(host_and_freed_pointers_are_refused_by_name))
