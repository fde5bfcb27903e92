/* Jagged arrays, and what the checking build catches on the heap. */
#ifndef WEFT_CHECKED
#define WEFT_CHECKED 1
#endif
#include <weft/heap.h>
WEFT_MODULE(jagged)

/* Item i makes a triangle of i rows. */
WEFT_KERNEL(make_triangles, (weft_heap, heap), (double ***, triangles)) {
    WEFT_FOR(i) {
        double **rows = triangles[i] = weft_row_new(heap, double *, i);
        for (int64_t r = 0; r < weft_row_length(rows); ++r) {
            weft_row_at(rows, r) = weft_row_new(heap, double, r);
            for (int64_t c = 0; c < r; ++c)
                weft_row_at(weft_row_at(rows, r), c) += (double)(1000 * i + 30 * r + c);
        }
    }
}

WEFT_KERNEL(make_box, (weft_heap, heap), (int, rank), (const int64_t *, extents), (void **, box)) {
    WEFT_FOR(i)
        box[i] = weft_jagged_alloc(heap, sizeof(int16_t), rank, extents);
}

WEFT_KERNEL(free_arrays, (weft_heap, heap), (int, rank), (void *const *, arrays)) {
    WEFT_FOR(i)
        weft_jagged_free(heap, arrays[i], rank);
}

/* From item 700 on, the indices are the given ones. */
WEFT_KERNEL(bump, (int **, rows), (int, r), (int, c)) {
    WEFT_FOR(i)
        weft_atomic_add(&weft_row_at(weft_row_at(rows, i < 700 ? 0 : r), i < 700 ? 0 : c), 1);
}

WEFT_KERNEL(free_again, (weft_heap, heap), (void *const *, rows)) {
    WEFT_FOR(i)
        if (i >= 300)
            weft_row_free(heap, rows[i]);
}
WEFT_END_MODULE

#include "support/device_test.h"

enum { CAPACITY = 32 << 20 };

static size_t blocks_in(weft_heap heap) {
    weft_heap_use use;
    assert_ok(weft_heap_usage(heap, &use));
    return use.blocks;
}

TEST(every_row_knows_its_length) {
    const int n = 30;
    weft_heap heap;
    assert_ok(weft_heap_create(test_queue, CAPACITY, &heap));
    double ***made = device_array(n * sizeof *made);
    assert_ok(make_triangles(test_queue, weft_range(n), heap, made));
    double ***triangles = from_device(made, n * sizeof *made);
    assert_ok(weft_heap_acquire(heap));
    for (int i = 0; i < n; ++i) {
        assert_int_equal(weft_row_length(triangles[i]), i);
        for (int r = 0; r < i; ++r) {
            assert_int_equal(weft_row_length(triangles[i][r]), r);
            for (int c = 0; c < r; ++c)
                assert_true(triangles[i][r][c] == 1000 * i + 30 * r + c);
        }
    }
    weft_row_free(heap, triangles[9][4]);
    triangles[9][4] = NULL;
    assert_ok(weft_heap_release(heap));
    assert_ok(free_arrays(test_queue, weft_range(n), heap, 2, (void **)made));
    assert_int_equal(blocks_in(heap), 0);
    weft_heap_destroy(heap);
}

/* Counts the rows, each of which must have its extent and be zero-filled. */
static size_t check_box(const void *row, int rank, const int64_t *extents) {
    size_t rows = 1;
    assert_non_null(row);
    assert_int_equal(weft_row_length(row), *extents);
    for (int i = 0; i < *extents; ++i)
        if (rank > 1)
            rows += check_box(((void *const *)row)[i], rank - 1, extents + 1);
        else
            assert_int_equal(((const int16_t *)row)[i], 0);
    return rows;
}

TEST(arrays_have_any_rank_and_may_be_empty) {
    static const int64_t shapes[][13] = {{1, 5},
                                         {1, 0},
                                         {2, 0, 4},
                                         {3, 3, 0, 2},
                                         {3, 2, 3, 0},
                                         {2, 3, 50000},
                                         {12, 2, 1, 2, 3, 1, 1, 2, 2, 1, 2, 3, 7}};
    weft_heap heap;
    assert_ok(weft_heap_create(test_queue, CAPACITY, &heap));
    void **box = device_array(sizeof *box);
    for (size_t s = 0; s < sizeof shapes / sizeof *shapes; ++s) {
        const int rank = (int)shapes[s][0];
        const int64_t *extents = shapes[s] + 1;
        assert_ok(make_box(test_queue, weft_range(1), heap, rank,
                           to_device(extents, rank * sizeof *extents), box));
        void **found = from_device(box, sizeof *box);
        assert_ok(weft_heap_acquire(heap));
        assert_int_equal(check_box(*found, rank, extents), blocks_in(heap));
        assert_ok(weft_heap_release(heap));
        assert_ok(free_arrays(test_queue, weft_range(1), heap, rank, box));
        assert_int_equal(blocks_in(heap), 0);
    }
    weft_heap_destroy(heap);
}

TEST(an_array_that_does_not_fit_leaves_nothing_behind) {
    static const int64_t extents[] = {10, 100, 1000};
    weft_heap heap;
    assert_ok(weft_heap_create(test_queue, 1 << 20, &heap));
    void **box = device_array(sizeof *box);
    assert_fails(raised(make_box(test_queue, weft_range(1), heap, 3,
                                 to_device(extents, sizeof extents), box)),
                 WEFT_OUT_OF_MEMORY, "no room for 2016 bytes");
    assert_null(*(void **)from_device(box, sizeof *box));
    assert_int_equal(blocks_in(heap), 0);
    weft_heap_destroy(heap);
}

TEST(an_index_out_of_bounds_is_caught_and_harms_nothing) {
    static const struct {
        int r, c;
        const char *message;
    } cases[] = {{1, 5, "item 700: index 5 is outside a row of length 5"},
                 {2, -1, "item 700: index -1 is outside a row of length 5"},
                 {3, 0, "item 700: index 3 is outside a row of length 3"}};
    weft_heap heap;
    assert_ok(weft_heap_create(test_queue, CAPACITY, &heap));
    assert_ok(weft_heap_acquire(heap));
    int **rows = weft_jagged_new(heap, int, 3, 5);
    assert_ok(weft_heap_release(heap));
    for (int i = 0; i < 3; ++i) {
        assert_fails(raised(bump(test_queue, weft_range(5000), rows, cases[i].r, cases[i].c)),
                     WEFT_KERNEL_ERROR, cases[i].message);
    }
    assert_ok(weft_heap_acquire(heap));
    for (int i = 0; i < 15; ++i)
        assert_int_equal(weft_row_at(weft_row_at(rows, i / 5), i % 5), i ? 0 : 3 * 700);
    weft_heap_destroy(heap);
}

TEST(a_double_free_is_caught_and_harms_nothing) {
    static const int64_t lengths[] = {3, 10000};
    const int n = 500;
    weft_heap heap;
    assert_ok(weft_heap_create(test_queue, CAPACITY, &heap));
    void **rows = device_array(n * sizeof *rows);
    for (int i = 0; i < 2; ++i) {
        assert_ok(make_box(test_queue, weft_range(n), heap, 1, to_device(lengths + i, 8), rows));
        assert_ok(free_again(test_queue, weft_range(n), heap, rows));
        assert_ok(weft_wait(test_queue));
        assert_fails(raised(free_again(test_queue, weft_range(n), heap, rows)), WEFT_KERNEL_ERROR,
                     "item 300: a block was freed twice");
        assert_non_null(strstr(weft_message(), "jagged.c:"));
        assert_int_equal(blocks_in(heap), 300 * (i + 1));
    }
    weft_heap_destroy(heap);
}

DEVICE_TESTS(cmocka_unit_test(every_row_knows_its_length),
             cmocka_unit_test(arrays_have_any_rank_and_may_be_empty),
             cmocka_unit_test(an_array_that_does_not_fit_leaves_nothing_behind),
             cmocka_unit_test(an_index_out_of_bounds_is_caught_and_harms_nothing),
             cmocka_unit_test(a_double_free_is_caught_and_harms_nothing))
