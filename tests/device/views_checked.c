/* A checking build: an index out of bounds is raised, and touches no memory. */
#ifndef WEFT_CHECKED
#define WEFT_CHECKED 1
#endif
#include <weft/kernel/view.h>
WEFT_MODULE(views_checked)

typedef WEFT_VIEW(int) grid;

typedef struct {
    double mass, speed[3];
} particle;
typedef WEFT_VIEW(const particle) particles;

WEFT_KERNEL(mark, (grid, cells), (int64_t, dj), (int64_t, di)) {
    WEFT_FOR(j, i)
        weft_at(cells, j + dj, i + di) += 1;
}

WEFT_KERNEL(weigh, (particles, cloud), (double *, masses)) {
    WEFT_FOR(i) {
        int64_t next = i;
        const double mass = weft_at(cloud, next++).mass;
        masses[i] = mass + (double)(next - i - 1);
    }
}
WEFT_END_MODULE

#include "support/device_test.h"

#include <weft/view.h>

enum { SIDE = 8, BYTES = SIDE * SIDE * sizeof(int) };

/* Marks the middle 4 x 5 of a larger array, shifted,
 * and checks that only what it covers changed. */
static weft_status mark_shifted(int64_t dj, int64_t di) {
    grid all, middle;
    assert_ok(weft_view_wrap(&all, device_array(BYTES), WEFT_ROW_MAJOR, SIDE, SIDE));
    assert_ok(weft_subview(&middle, all, weft_between(2, 6), weft_between(1, 6)));
    const weft_status status = raised(mark(test_queue, weft_range2(4, 5), middle, dj, di));
    const int *got = from_device(all.data, BYTES);
    for (int at = 0; at < SIDE * SIDE; ++at) {
        const int64_t j = at / SIDE - 2, i = at % SIDE - 1;
        const bool inside = 0 <= j && j < 4 && 0 <= i && i < 5;
        const bool covered = dj <= j && j < 4 + dj && di <= i && i < 5 + di;
        assert_int_equal(got[at], inside && covered);
    }
    return status;
}

TEST(a_bad_index_is_named_and_the_device_goes_on) {
    assert_fails(mark_shifted(0, 1), WEFT_KERNEL_ERROR,
                 "index 5 is outside the extent 5 of dimension 1 of view cells");
    assert_fails(mark_shifted(-1, 0), WEFT_KERNEL_ERROR,
                 "index -1 is outside the extent 4 of dimension 0");
    assert_fails(mark_shifted(INT64_C(1) << 61, 0), WEFT_KERNEL_ERROR, "index 2305843009213693952");
    assert_fails(mark_shifted(0, 2), WEFT_KERNEL_ERROR, "views_checked.c:17");
    assert_ok(mark_shifted(0, 0));
}

TEST(the_wrong_number_of_indices_is_raised) {
    grid line;
    assert_ok(weft_view_wrap(&line, device_array(BYTES), WEFT_ROW_MAJOR, SIDE));
    assert_fails(raised(mark(test_queue, weft_range2(1, 1), line, 0, 0)), WEFT_KERNEL_ERROR,
                 "2 indices for the 1 dimensions of view cells");
    assert_int_equal(*(int *)from_device(line.data, sizeof(int)), 0);
}

TEST(a_bad_read_gives_zeros_even_from_an_empty_view) {
    const particle stored[] = {{1, {0}}, {2, {0}}, {3, {0}}};
    double *masses = device_array(3 * sizeof *masses);
    particles cloud;
    assert_ok(weft_view_wrap(&cloud, to_device(stored, sizeof stored), WEFT_ROW_MAJOR, 2));
    assert_fails(raised(weigh(test_queue, weft_range(3), cloud, masses)), WEFT_KERNEL_ERROR,
                 "index 2 is outside the extent 2");
    const double wanted[] = {1, 2, 0};
    assert_memory_equal(from_device(masses, sizeof wanted), wanted, sizeof wanted);

    assert_ok(weft_view_wrap(&cloud, NULL, WEFT_ROW_MAJOR, 0));
    assert_fails(raised(weigh(test_queue, weft_range(1), cloud, masses)), WEFT_KERNEL_ERROR,
                 "index 0 is outside the extent 0");
    assert_true(*(double *)from_device(masses, sizeof *masses) == 0);
}

DEVICE_TESTS(cmocka_unit_test(a_bad_index_is_named_and_the_device_goes_on),
             cmocka_unit_test(the_wrong_number_of_indices_is_raised),
             cmocka_unit_test(a_bad_read_gives_zeros_even_from_an_empty_view))
