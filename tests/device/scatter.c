/* Scatter-add, against the serial loop, bit for bit. */
#include "support/numbers.h"

enum { FACES = 30011, CELLS = 4096 };

/* Every so often a boundary, -1; cell 7 is in many faces, and the last few cells in none. */
static int64_t cell_of(int64_t face, int side, bool boundaries) {
    const uint64_t draw = test_random(2 * face + side);
    return boundaries && draw % 11 == 0 ? -1 : draw % 13 == 0 ? 7 : (int64_t)(draw % (CELLS - 5));
}

static weft_scatter *make_plan(weft_type type, int sides, bool boundaries) {
    void *cells[2] = {NULL, NULL};
    for (int side = 0; side < sides; ++side) {
        void *host = host_array(8 * FACES);
        for (int face = 0; face < FACES; ++face)
            set_number(type, host, face, cell_of(face, side, boundaries));
        cells[side] = to_device(host, 8 * FACES);
    }
    weft_scatter *plan;
    assert_ok(weft_scatter_create(test_queue, type, cells[0], cells[1], FACES, CELLS, &plan));
    return plan;
}

/* Adds twice, so that the second time `out` is not zero. */
#define CHECK_SCATTER(real, plan, sides, boundaries, components)                           \
    do {                                                                                   \
        const size_t bytes = (components) * sizeof(real);                                  \
        real *flux = host_array(FACES * bytes), *expected = host_array(CELLS * bytes);     \
        for (int64_t i = 0; i < FACES * (components); ++i)                                 \
            flux[i] = (real)((int)(test_random(i) % 20001) - 10000) / 7;                   \
        for (int turn = 0; turn < 2 * FACES * (sides); ++turn) {                           \
            const int face = turn / (sides) % FACES, side = turn % (sides);                \
            const int64_t cell = cell_of(face, side, boundaries);                          \
            for (int c = 0; cell >= 0 && c < (components); ++c)                            \
                expected[cell * (components) + c] +=                                       \
                    (side ? -1 : 1) * flux[face * (components) + c];                       \
        }                                                                                  \
        real *values = to_device(flux, FACES * bytes), *out = device_array(CELLS * bytes); \
        REPLAY_TWICE(assert_ok(weft_scatter_add_typed(plan, values, out, components)));    \
        assert_device_holds(out, expected, CELLS *bytes);                                  \
    } while (0)

TEST(one_plan_serves_every_type) {
    weft_scatter *plan = make_plan(WEFT_INT32, 2, true);
    EACH_OF(components, 1, 5) {
        CHECK_SCATTER(float, plan, 2, true, components);
        CHECK_SCATTER(double, plan, 2, true, components);
        CHECK_SCATTER(int32_t, plan, 2, true, components);
        CHECK_SCATTER(int64_t, plan, 2, true, components);
    }
    weft_scatter_destroy(plan);
}

TEST(indices_have_any_integer_type_and_one_or_two_sides) {
    EACH_INTEGER_TYPE(type)
    EACH_OF(sides, 1, 2) {
        const bool boundaries = type == WEFT_INT32 || type == WEFT_INT64;
        weft_scatter *plan = make_plan(type, sides, boundaries);
        EACH_OF(components, 1, 2)
        CHECK_SCATTER(double, plan, sides, boundaries, components);
        weft_scatter_destroy(plan);
    }
}

TEST(an_index_that_is_too_high_is_reported_and_passed_over) {
    if (launches_wait()) /* and so no plan is made */
        skip();
    const int32_t cells[] = {1, 2, 0, 1}, values[] = {1, 2, 4, 8}, expected[] = {4, 9, 0};
    const int32_t *indices = to_device(cells, sizeof cells);
    weft_scatter *plan;
    assert_ok(weft_scatter_create(test_queue, WEFT_INT32, indices, NULL, 4, 2, &plan));
    assert_fails(weft_wait(test_queue), WEFT_INVALID_VALUE,
                 "source 1 of a scatter has the index 2, but there are 2 targets");
    int32_t *out = device_array(sizeof expected);
    assert_ok(weft_scatter_add(plan, WEFT_INT32, to_device(values, sizeof values), out, 1));
    assert_device_holds(out, expected, sizeof expected);
    assert_fails(weft_scatter_add_typed(plan, out, out, 1), WEFT_INVALID_VALUE, "overlap");
    assert_fails(weft_scatter_add_typed(plan, indices, out, 0), WEFT_INVALID_VALUE, "0 components");
    weft_scatter_destroy(plan);
}

TEST(plans_may_be_empty_but_not_wrong) {
    weft_scatter *plan;
    assert_ok(weft_scatter_create(test_queue, WEFT_INT32, NULL, NULL, 0, 0, &plan));
    assert_ok(weft_scatter_add(plan, WEFT_DOUBLE, NULL, NULL, 1));
    weft_scatter_destroy(plan);
    assert_fails(weft_scatter_create(test_queue, WEFT_INT32, NULL, NULL, 0, -1, &plan),
                 WEFT_INVALID_VALUE, "-1 targets");
    assert_null(plan);
    assert_fails(weft_scatter_add(plan, WEFT_DOUBLE, NULL, NULL, 1), WEFT_INVALID_VALUE, "plan");
    weft_scatter_destroy(plan);
}

DEVICE_TESTS(cmocka_unit_test(one_plan_serves_every_type),
             cmocka_unit_test(indices_have_any_integer_type_and_one_or_two_sides),
             cmocka_unit_test(an_index_that_is_too_high_is_reported_and_passed_over),
             cmocka_unit_test(plans_may_be_empty_but_not_wrong))
