/* Allocation, the pool, copies, and mirrors of the program's own arrays. */
#include <weft/kernel.h>
WEFT_MODULE(memory)

WEFT_KERNEL(add_index, (int *, x)) {
    WEFT_FOR(i)
        x[i] += (int)i;
}

typedef struct {
    int before;
    int *values, *absent;
    int after;
} field;

WEFT_KERNEL(shift_field, (const field *, f)) {
    WEFT_FOR(i)
        f->values[i] += f->before * f->after + (f->absent != NULL);
}
WEFT_END_MODULE

#include "support/device_test.h"

enum { N = 3000, BYTES = N * sizeof(int) };

static weft_memory_use usage(void) {
    return weft_memory_usage(weft_queue_device(test_queue));
}

static void expect_line(const int *x, int offset, int slope) {
    for (int i = 0; i < N; ++i)
        assert_int_equal(x[i], offset + slope * i);
}

TEST(kernels_and_copies_use_every_kind) {
    for (weft_memory_kind kind = WEFT_MEMORY_DEVICE; kind <= WEFT_MEMORY_SHARED; ++kind) {
        int *x, *y = device_array(BYTES);
        assert_ok(weft_alloc(test_queue, kind, N, sizeof *x, &x));
        assert_int_equal((uintptr_t)x % 128, 0);
        assert_true(weft_reaches(test_queue, x + N - 1));
        assert_ok(weft_memset(test_queue, x, 0xff, BYTES));
        assert_ok(add_index(test_queue, weft_range(N), x));
        assert_ok(weft_copy(test_queue, y, x, BYTES));
        expect_line(from_device(y, BYTES), -1, 1);
        if (kind != WEFT_MEMORY_DEVICE)
            expect_line(x, -1, 1);
        assert_ok(weft_free(test_queue, x));
    }
    assert_int_equal(weft_reaches(test_queue, host_array(8)), !test_device()->wide);
}

TEST(host_and_device_take_turns_with_shared_memory) {
    int *x;
    assert_ok(weft_new_shared(test_queue, &x, N));
    for (int turn = 0; turn < 3; ++turn) {
        for (int i = 0; i < N; ++i)
            x[i] = turn;
        weft_event *done;
        assert_ok(add_index(test_queue, weft_range(N), x));
        assert_ok(weft_event_record(test_queue, &done));
        assert_ok(weft_event_wait(done));
        expect_line(x, turn, 1);
        weft_event_destroy(done);
    }
    assert_ok(weft_free(test_queue, x));
}

TEST(asynchronous_copies_keep_the_queues_order) {
    int *pinned, *x = device_array(BYTES), *pageable = host_array(BYTES);
    assert_ok(weft_new_pinned(test_queue, &pinned, N));
    for (int i = 0; i < N; ++i)
        pinned[i] = 9;
    assert_ok(weft_copy_async(test_queue, x, pinned, BYTES));
    assert_ok(add_index(test_queue, weft_range(N), x));
    assert_ok(weft_copy_async(test_queue, pageable, x, BYTES));
    assert_ok(add_index(test_queue, weft_range(N), x));
    assert_ok(weft_copy_async(test_queue, pinned, x, BYTES));
    assert_ok(weft_wait(test_queue));
    expect_line(pageable, 9, 1);
    expect_line(pinned, 9, 2);
    assert_ok(weft_free(test_queue, pinned));
}

TEST(large_unaligned_copies_and_fills_touch_only_their_bytes) {
    enum { SIZE = 3000017 };
    unsigned char *expected = host_array(SIZE);
    for (int i = 0; i < SIZE; ++i)
        expected[i] = (unsigned char)test_random(i);
    unsigned char *x = to_device(expected, SIZE);
    assert_ok(weft_copy(test_queue, x + 1500003, x + 1, 1000001));
    assert_ok(weft_memset(test_queue, x + 3, 7, 999999));
    memcpy(expected + 1500003, expected + 1, 1000001);
    memset(expected + 3, 7, 999999);
    assert_true(!memcmp(from_device(x, SIZE), expected, SIZE));
}

TEST(the_pool_reuses_blocks_and_keeps_count) {
    char *first, *again, *shared, *shared_again;
    assert_ok(weft_memory_trim(test_queue));
    assert_ok(weft_new(test_queue, &first, 1 << 20));
    assert_int_equal(usage().used, 1 << 20);
    assert_ok(weft_new_shared(test_queue, &shared, 1 << 20));
    weft_free_all(test_queue, first, shared);
    assert_ok(weft_wait(test_queue));
    assert_true(usage().used == 0 && usage().pooled == 2 << 20);
    assert_ok(weft_new_shared(test_queue, &shared_again, 1 << 20));
    assert_ok(weft_new(test_queue, &again, (1 << 20) - 100));
    assert_true(again == first && shared_again == shared);
    weft_free_all(test_queue, again, shared_again);
    assert_int_equal(usage().peak, 2 << 20);
    assert_ok(weft_memory_trim(test_queue));
    assert_true(usage().peak == 0 && usage().pooled == 0);
}

TEST(empty_allocations_are_distinct) {
    assert_ptr_not_equal(device_array(0), device_array(0));
    assert_ok(weft_copy(test_queue, NULL, NULL, 0));
    assert_ok(weft_free(test_queue, NULL));
}

TEST(overruns_and_overlaps_are_refused) {
    char *x = device_array(100), host[200];
    assert_fails(weft_copy(test_queue, x, host, 101), WEFT_INVALID_VALUE, "destination, 101 bytes");
    assert_fails(weft_copy(test_queue, host, x + 60, 41), WEFT_INVALID_VALUE, "from offset 60");
    assert_fails(weft_memset(test_queue, x + 101, 0, 1), WEFT_INVALID_VALUE, "overruns");
    assert_fails(weft_copy(test_queue, x, x + 10, 11), WEFT_INVALID_VALUE, "overlap");
    assert_fails(weft_copy(test_queue, NULL, x, 1), WEFT_INVALID_VALUE, "destination is NULL");
    if (test_device()->wide)
        assert_fails(weft_memset(test_queue, host, 0, 1), WEFT_INVALID_VALUE, "is not memory of");
}

TEST(freed_memory_is_refused) {
    int *x, on_stack = 0;
    assert_ok(weft_new(test_queue, &x, N));
    assert_fails(weft_free(test_queue, x + 1), WEFT_INVALID_VALUE, "not a live allocation");
    assert_fails(weft_free(test_queue, &on_stack), WEFT_INVALID_VALUE, "not a live allocation");
    assert_ok(weft_free(test_queue, x));
    assert_fails(weft_free(test_queue, x), WEFT_INVALID_VALUE, "not a live allocation");
    assert_fails(weft_copy(test_queue, x, &on_stack, 4), WEFT_INVALID_VALUE, "has been freed");
    assert_fails(weft_memset(test_queue, x, 0, 4), WEFT_INVALID_VALUE, "has been freed");
}

TEST(too_much_is_refused_and_leaves_the_device_usable) {
    const int64_t all = (int64_t)test_device()->memory_bytes;
    double *x = host_array(8);
    assert_fails(weft_new(test_queue, &x, all / 8 + 1), WEFT_OUT_OF_MEMORY, "more than");
    assert_null(x);
    assert_fails(weft_new(test_queue, &x, INT64_MAX), WEFT_OUT_OF_MEMORY, "more than");
    assert_fails(weft_new(test_queue, &x, -1), WEFT_INVALID_VALUE, "-1 elements");
    int *y = device_array(BYTES);
    /* A CPU's memory is only promised, not taken, until it is touched. */
    if (test_device()->wide) {
        assert_fails(weft_new(test_queue, &x, all / 8), WEFT_OUT_OF_MEMORY, "cannot allocate");
        assert_fails(weft_new_shared(test_queue, &x, all / 8), WEFT_OUT_OF_MEMORY, "cannot");
    }
    assert_ok(add_index(test_queue, weft_range(N), y));
    expect_line(from_device(y, BYTES), 0, 1);
}

/* ---- Mirrors ---- */

TEST(a_mapped_array_is_passed_by_its_host_address) {
    int *x = host_array(2 * BYTES), *mirror;
    assert_ok(weft_map(test_queue, x, 2 * BYTES));
    assert_ok(weft_mirror_of(test_queue, x + N, &mirror));
    assert_int_equal(mirror != x + N, test_device()->wide);
    assert_int_equal(usage().used > 0, test_device()->wide);
    for (int i = 0; i < N; ++i)
        x[N + i] = 5;
    assert_ok(weft_update_device(test_queue, x + N, BYTES));
    assert_ok(add_index(test_queue, weft_range(N), x + N));
    assert_ok(add_index(test_queue, weft_range(N), mirror));
    x[N - 1] = 77;
    assert_ok(weft_update_host(test_queue, x + N, BYTES));
    expect_line(x + N, 5, 2);
    assert_int_equal(x[N - 1], 77);
    assert_ok(weft_unmap(test_queue, x));
}

TEST(attached_members_survive_updates) {
    int *values = host_array(BYTES + sizeof(int));
    field f = {2, values + 1, NULL, 3};
    assert_ok(weft_map(test_queue, &f, sizeof f));
    assert_fails(weft_attach(test_queue, &f.values), WEFT_INVALID_VALUE, "which is not mapped");
    assert_ok(weft_map(test_queue, values, BYTES + sizeof(int)));
    assert_ok(weft_attach(test_queue, &f.absent));
    assert_ok(weft_attach(test_queue, &f.values));
    assert_ok(shift_field(test_queue, weft_range(N), &f));
    f.before = 10, f.after = 20;
    assert_ok(weft_update_device(test_queue, &f, sizeof f));
    assert_ok(shift_field(test_queue, weft_range(N), &f));
    assert_ok(weft_update_host(test_queue, &f, sizeof f));
    assert_ptr_equal(f.values, values + 1);
    assert_ok(weft_update_host(test_queue, f.values, BYTES));
    expect_line(f.values, 206, 0);
    assert_ok(weft_unmap(test_queue, values));
    assert_ok(weft_unmap(test_queue, &f));
}

TEST(neighbouring_arrays_have_their_own_mirrors) {
    int *x = host_array(2 * BYTES);
    assert_ok(weft_map(test_queue, x, BYTES));
    assert_ok(weft_map(test_queue, x + N, BYTES));
    assert_ok(add_index(test_queue, weft_range(N), x + N));
    assert_ok(weft_update_host(test_queue, x + N, BYTES));
    expect_line(x + N, 0, 1);
    assert_fails(weft_update_host(test_queue, x, 2 * BYTES), WEFT_INVALID_VALUE, "not within");
    assert_fails(weft_map(test_queue, x + 5, 8), WEFT_INVALID_VALUE, "overlaps");
    assert_fails(weft_unmap(test_queue, x + 5), WEFT_INVALID_VALUE, "no mapped array starts");
    assert_ok(weft_unmap(test_queue, x));
    assert_ok(weft_unmap(test_queue, x + N));
    assert_fails(weft_update_device(test_queue, x, 4), WEFT_INVALID_VALUE, "not within");
}

static void arrays_start_as_zeros_or_copies(void **state) {
    (void)state;
    int *zeros, *copy, *refused;
    assert_ok(weft_new(test_queue, &zeros, N));
    assert_ok(weft_memset(test_queue, zeros, 1, BYTES));
    assert_ok(weft_free(test_queue, zeros));
    assert_ok(weft_new_zeroed(test_queue, &zeros, N));
    assert_ok(add_index(test_queue, weft_range(N), zeros));
    assert_ok(weft_new_copy(test_queue, &copy, zeros, N));
    expect_line(from_device(copy, BYTES), 0, 1);
    assert_fails(weft_new_copy(test_queue, &refused, copy, N + 1), WEFT_INVALID_VALUE, "overruns");
    assert_null(refused);
    weft_free_all(test_queue, zeros, refused, copy);
}

DEVICE_TESTS(cmocka_unit_test(kernels_and_copies_use_every_kind),
             cmocka_unit_test(arrays_start_as_zeros_or_copies),
             cmocka_unit_test(host_and_device_take_turns_with_shared_memory),
             cmocka_unit_test(asynchronous_copies_keep_the_queues_order),
             cmocka_unit_test(large_unaligned_copies_and_fills_touch_only_their_bytes),
             cmocka_unit_test(the_pool_reuses_blocks_and_keeps_count),
             cmocka_unit_test(empty_allocations_are_distinct),
             cmocka_unit_test(overruns_and_overlaps_are_refused),
             cmocka_unit_test(freed_memory_is_refused),
             cmocka_unit_test(too_much_is_refused_and_leaves_the_device_usable),
             cmocka_unit_test(a_mapped_array_is_passed_by_its_host_address),
             cmocka_unit_test(attached_members_survive_updates),
             cmocka_unit_test(neighbouring_arrays_have_their_own_mirrors))
