/* Atomics on every type, in device memory and in scratch, against serial C. */
#include <weft/kernel.h>
WEFT_MODULE(atomics)

enum { ADD, MIN, MAX, SWAPPED, SWAPPED_OUT, RETRIED, STORED, AND, OR, XOR, CELLS };

typedef struct {
    int32_t i32[CELLS];
    uint32_t u32[CELLS];
    int64_t i64[CELLS];
    uint64_t u64[CELLS];
    float f32[CELLS];
    double f64[CELLS];
} cells;

/* Small enough that floats add exactly. As unsigned values, the negative ones are the largest. */
static inline int value_of(int64_t item) {
    return (int)(item * 37 % 201) - 100;
}

#define WIDE_FACTOR INT64_C(0x100000003)

/* What is swapped out, with what is left, adds up to all that was swapped in. */
#define UPDATE_NUMBER(type, cell, value)                                                       \
    do {                                                                                       \
        weft_atomic_add(&cell[ADD], value);                                                    \
        weft_atomic_min(&cell[MIN], value);                                                    \
        weft_atomic_max(&cell[MAX], value);                                                    \
        weft_atomic_add(&cell[SWAPPED_OUT], weft_atomic_exchange(&cell[SWAPPED], value));      \
        type seen = weft_atomic_load(&cell[RETRIED]), found;                                   \
        while (contends &&                                                                     \
               (found = weft_atomic_compare_exchange(&cell[RETRIED], seen, seen + 1)) != seen) \
            seen = found;                                                                      \
        weft_atomic_store(&cell[STORED], 42);                                                  \
    } while (0)

#define UPDATE_INTEGER(type, cell, value)         \
    do {                                          \
        UPDATE_NUMBER(type, cell, value);         \
        weft_atomic_and(&cell[AND], value | 0x5); \
        weft_atomic_or(&cell[OR], value & ~0x9);  \
        weft_atomic_xor(&cell[XOR], value);       \
    } while (0)

static inline void update(cells *all, int64_t item) {
    const int value = value_of(item);
    const bool contends = item % 8 == 0;
    UPDATE_INTEGER(int32_t, all->i32, value);
    UPDATE_INTEGER(uint32_t, all->u32, (uint32_t)value);
    UPDATE_INTEGER(int64_t, all->i64, (value * WIDE_FACTOR));
    UPDATE_INTEGER(uint64_t, all->u64, (uint64_t)(value * WIDE_FACTOR));
    UPDATE_NUMBER(float, all->f32, (float)value);
    UPDATE_NUMBER(double, all->f64, value * 0.25);
}

WEFT_KERNEL(in_memory, (cells *, all)) {
    WEFT_FOR(i)
        update(all, i);
}

WEFT_KERNEL(in_scratch, (cells *, each)) {
    WEFT_TEAMS(team) {
        cells *all = weft_scratch(cells, 0);
        WEFT_LEADER *all = each[team];
        weft_barrier();
        WEFT_LANES(lane)
            update(all, lane);
        weft_barrier();
        WEFT_LEADER each[team] = *all;
    }
}

WEFT_KERNEL(take_tickets, (int32_t *, next), (int32_t *, holders)) {
    WEFT_FOR(i)
        weft_atomic_add(&holders[weft_atomic_add(next, 1)], 1);
}
WEFT_END_MODULE

#include "support/device_test.h"

static const cells start = {.i32[AND] = -1,
                            .u32[AND] = UINT32_MAX,
                            .u32[MIN] = UINT32_MAX,
                            .i64[AND] = -1,
                            .u64[AND] = UINT64_MAX,
                            .u64[MIN] = UINT64_MAX};

#define EXPECT_NUMBER(type, member, scale)                                     \
    do {                                                                       \
        type sum = 0, min = start.member[MIN], max = 0;                        \
        for (int i = 0; i < n; ++i) {                                          \
            const type value = (type)(value_of(i) * scale);                    \
            sum += value;                                                      \
            min = value < min ? value : min;                                   \
            max = value > max ? value : max;                                   \
        }                                                                      \
        const type *cell = found->member;                                      \
        assert_true(cell[ADD] == sum && cell[MIN] == min && cell[MAX] == max); \
        assert_true(cell[SWAPPED] + cell[SWAPPED_OUT] == sum);                 \
        assert_true(cell[RETRIED] == (type)contenders && cell[STORED] == 42);  \
    } while (0)

#define EXPECT_INTEGER(type, member, scale)                                            \
    do {                                                                               \
        EXPECT_NUMBER(type, member, scale);                                            \
        type in_all = start.member[AND], in_any = 0, parity = 0;                       \
        for (int i = 0; i < n; ++i) {                                                  \
            const type value = (type)(value_of(i) * scale);                            \
            in_all &= value | 0x5, in_any |= value & ~0x9, parity ^= value;            \
        }                                                                              \
        const type *cell = found->member;                                              \
        assert_true(cell[AND] == in_all && cell[OR] == in_any && cell[XOR] == parity); \
    } while (0)

static void expect_updates(const cells *found, int n) {
    const int contenders = (n + 7) / 8;
    EXPECT_INTEGER(int32_t, i32, 1);
    EXPECT_INTEGER(uint32_t, u32, 1);
    EXPECT_INTEGER(int64_t, i64, WIDE_FACTOR);
    EXPECT_INTEGER(uint64_t, u64, WIDE_FACTOR);
    EXPECT_NUMBER(float, f32, 1);
    EXPECT_NUMBER(double, f64, 0.25);
}

TEST(every_operation_in_memory) {
    enum { N = 10001 };
    cells *all = to_device(&start, sizeof start);
    assert_ok(in_memory(test_queue, weft_with_cost(weft_range(N), 100), all));
    expect_updates(from_device(all, sizeof *all), N);
}

TEST(every_operation_in_scratch) {
    enum { TEAMS = 3, LANES = 200 };
    const cells starts[TEAMS] = {start, start, start};
    cells *each = to_device(starts, sizeof starts);
    assert_ok(in_scratch(test_queue, weft_teams(TEAMS, LANES, sizeof(cells)), each));
    each = from_device(each, sizeof starts);
    for (int team = 0; team < TEAMS; ++team)
        expect_updates(&each[team], LANES);
}

TEST(an_addition_returns_the_value_before_it) {
    enum { N = 50000 };
    int32_t *holders = device_array(N * sizeof *holders);
    assert_ok(take_tickets(test_queue, weft_range(N), device_array(sizeof(int32_t)), holders));
    holders = from_device(holders, N * sizeof *holders);
    for (int ticket = 0; ticket < N; ++ticket)
        assert_int_equal(holders[ticket], 1);
}

DEVICE_TESTS(cmocka_unit_test(every_operation_in_memory),
             cmocka_unit_test(every_operation_in_scratch),
             cmocka_unit_test(an_addition_returns_the_value_before_it))
