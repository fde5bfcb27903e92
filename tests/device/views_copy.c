/* Copies between random layouts, on the device and to and from the host, against serial C. */
#include "support/device_test.h"

#include <weft/view.h>

typedef WEFT_VIEW(double) field;

/* A view's place in a buffer of `room` elements. */
typedef struct {
    int64_t first, room, strides[4];
} placement;

static uint64_t draws;

static int draw(int limit) {
    return (int)(test_random(draws++) % limit);
}

/* The dimensions in any order, and unless `dense` with gaps and reversals. */
static placement place(int rank, const int64_t *extents, bool dense) {
    int order[4] = {0};
    for (int d = 0; d < rank; ++d) {
        const int other = draw(d + 1);
        order[d] = order[other];
        order[other] = d;
    }
    placement where = {.room = 1};
    for (int p = 0; p < rank; ++p) {
        const int d = order[p];
        const int64_t stride = dense || draw(2) ? where.room : where.room + 1 + draw(2);
        const bool reversed = !dense && !draw(4);
        where.strides[d] = reversed ? -stride : stride;
        where.first += reversed ? (extents[d] - 1) * stride : 0;
        where.room = stride * extents[d];
    }
    return where;
}

static int64_t offset_of(const placement *where, int rank, const int64_t *extents, int64_t number) {
    int64_t offset = where->first;
    for (int d = 0; d < rank; number /= extents[d++])
        offset += number % extents[d] * where->strides[d];
    return offset;
}

static char *random_bytes(size_t count) {
    char *bytes = host_array(count);
    for (size_t i = 0; i < count; ++i)
        bytes[i] = (char)draw(256);
    return bytes;
}

typedef struct {
    int rank;
    int64_t extents[4];
    placement to, from;
    char *target, *source;
} trial;

typedef weft_status copier(const trial *t);

#define DEFINE_COPIER(size)                                                                   \
    static weft_status copy_##size(const trial *t) {                                          \
        typedef struct {                                                                      \
            char bytes[size];                                                                 \
        } element;                                                                            \
        WEFT_VIEW(element) to;                                                                \
        WEFT_VIEW(const element) from;                                                        \
        WEFT_TRY(weft_view_wrap_strided(&to, (element *)t->target + t->to.first, t->rank,     \
                                        t->extents, t->to.strides));                          \
        WEFT_TRY(weft_view_wrap_strided(&from, (element *)t->source + t->from.first, t->rank, \
                                        t->extents, t->from.strides));                        \
        return weft_view_copy(test_queue, to, from);                                          \
    }
DEFINE_COPIER(1)
DEFINE_COPIER(2)
DEFINE_COPIER(4)
DEFINE_COPIER(8)
DEFINE_COPIER(12)
DEFINE_COPIER(16)

static void try_copy(copier *copy, size_t size, int rank, bool to_host, bool from_host) {
    static const int longest[] = {700, 75, 36, 12};
    trial t = {.rank = rank};
    int64_t count = 1;
    for (int d = 0; d < rank; ++d)
        count *= t.extents[d] = 1 + draw(draw(4) ? longest[rank - 1] : 3);
    t.to = place(rank, t.extents, draw(2));
    t.from = place(rank, t.extents, draw(2));
    const size_t to_bytes = t.to.room * size, from_bytes = t.from.room * size;
    char *before = random_bytes(to_bytes), *source = random_bytes(from_bytes);
    char *wanted = memcpy(host_array(to_bytes), before, to_bytes);
    for (int64_t n = 0; n < count; ++n)
        memcpy(wanted + size * offset_of(&t.to, rank, t.extents, n),
               source + size * offset_of(&t.from, rank, t.extents, n), size);
    t.target = to_host ? before : to_device(before, to_bytes);
    t.source = from_host ? source : to_device(source, from_bytes);
    assert_ok(copy(&t));
    assert_true(!memcmp(to_host ? t.target : from_device(t.target, to_bytes), wanted, to_bytes));
}

TEST(any_layout_copies_to_any_other_and_leaves_the_gaps) {
    copier *const copiers[] = {copy_1, copy_2, copy_4, copy_8, copy_12, copy_16};
    const size_t sizes[] = {1, 2, 4, 8, 12, 16};
    for (int n = 0; n < 6 * 4 * 4 * 8; ++n)
        try_copy(copiers[n % 6], sizes[n % 6], 1 + n / 6 % 4, n / 24 & 1, n / 24 & 2);
}

static field numbered(weft_layout layout, int rows, int columns) {
    double *x = host_array(sizeof *x * rows * columns);
    for (int i = 0; i < rows * columns; ++i)
        x[i] = i;
    field v;
    assert_ok(weft_view_wrap(&v, to_device(x, sizeof *x * rows * columns), layout, rows, columns));
    return v;
}

static const double *contents(field v) {
    return from_device(v.data, weft_elements(v) * sizeof *v.data);
}

TEST(a_matrix_transposes_in_place) {
    enum { ROWS = 301, COLUMNS = 517 };
    const field rows = numbered(WEFT_ROW_MAJOR, ROWS, COLUMNS);
    field columns;
    assert_ok(weft_view_wrap(&columns, rows.data, WEFT_COLUMN_MAJOR, ROWS, COLUMNS));
    assert_ok(weft_view_copy(test_queue, columns, rows));
    const double *got = contents(rows);
    for (int j = 0; j < ROWS; ++j)
        for (int i = 0; i < COLUMNS; ++i)
            assert_true(got[j + i * ROWS] == j * COLUMNS + i);
}

TEST(a_stride_of_0_repeats_the_source) {
    const field to = numbered(WEFT_ROW_MAJOR, 20, 30), from = numbered(WEFT_ROW_MAJOR, 1, 20);
    const int64_t strides[] = {1, 0};
    field repeated;
    assert_ok(weft_view_wrap_strided(&repeated, from.data, 2, to.shape.extent, strides));
    assert_ok(weft_view_copy(test_queue, to, repeated));
    const double *got = contents(to);
    for (int j = 0; j < 20; ++j)
        for (int i = 0; i < 30; ++i)
            assert_true(got[j * 30 + i] == j);
    assert_fails(weft_view_copy(test_queue, repeated, to), WEFT_INVALID_VALUE, "repeat");
}

TEST(views_go_to_every_device_and_back) {
    enum { ROWS = 40, COLUMNS = 50 };
    const field start = numbered(WEFT_ROW_MAJOR, ROWS, COLUMNS);
    for (int index = 0; index < weft_device_count(); ++index) {
        const field end = numbered(WEFT_COLUMN_MAJOR, ROWS, COLUMNS);
        weft_device *device;
        weft_queue *other;
        field room, there;
        assert_ok(weft_device_get(index, &device));
        assert_ok(weft_queue_create(weft_device_describe(device)->id, &other));
        assert_ok(weft_view_new(other, &room, WEFT_COLUMN_MAJOR, ROWS + 3, COLUMNS));
        assert_ok(weft_subview(&there, room, weft_between(3, ROWS + 3)));
        assert_ok(weft_view_transfer(other, there, test_queue, start));
        assert_ok(weft_view_transfer(test_queue, end, other, there));
        assert_ok(weft_free(other, room.data));
        weft_queue_destroy(other);
        const double *got = contents(end);
        for (int j = 0; j < ROWS; ++j)
            for (int i = 0; i < COLUMNS; ++i)
                assert_true(got[j + i * ROWS] == j * COLUMNS + i);
    }
}

TEST(views_that_do_not_match_are_refused) {
    const field a = numbered(WEFT_ROW_MAJOR, 2, 3), b = numbered(WEFT_ROW_MAJOR, 2, 4),
                unmade = {0};
    field row, none, on_host;
    assert_ok(weft_subview(&row, a, weft_only(0)));
    assert_fails(weft_view_copy(test_queue, a, b), WEFT_INVALID_VALUE,
                 "extent 4 to one of 3 in dimension 1");
    assert_fails(weft_view_copy(test_queue, a, row), WEFT_INVALID_VALUE,
                 "1 dimensions to one of 2");
    assert_fails(weft_view_copy(test_queue, a, unmade), WEFT_INVALID_VALUE, "source");
    assert_fails(weft_view_copy(NULL, a, a), WEFT_INVALID_VALUE, "NULL");
    assert_ok(weft_view_wrap(&none, NULL, WEFT_ROW_MAJOR, 3, 0));
    assert_ok(weft_view_copy(test_queue, none, none));
    double x[6];
    assert_ok(weft_view_wrap(&on_host, x, WEFT_ROW_MAJOR, 2, 3));
    if (test_device()->wide)
        assert_fails(weft_view_transfer(test_queue, a, test_queue, on_host), WEFT_INVALID_VALUE,
                     "source of a copy is not all in the memory");
}

DEVICE_TESTS(cmocka_unit_test(any_layout_copies_to_any_other_and_leaves_the_gaps),
             cmocka_unit_test(a_matrix_transposes_in_place),
             cmocka_unit_test(a_stride_of_0_repeats_the_source),
             cmocka_unit_test(views_go_to_every_device_and_back),
             cmocka_unit_test(views_that_do_not_match_are_refused))
