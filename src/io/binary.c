#include "io/binary.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>

enum { BATCH = 4096 };

/* An array that grows as a file fills it. */
typedef struct {
    void *items;
    int64_t count, capacity;
    size_t item_size;
} growing_array;

static int64_t decode(const unsigned char *bytes, weft_binary_layout layout) {
    if (layout.integer_bytes == 4) {
        uint32_t word;
        memcpy(&word, bytes, sizeof word);
        return (int32_t)(layout.big_endian ? be32toh(word) : word);
    }
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return (int64_t)(layout.big_endian ? be64toh(word) : word);
}

static char *encode(char *to, int64_t value, weft_binary_layout layout) {
    if (layout.integer_bytes == 4) {
        const uint32_t word = layout.big_endian ? htobe32((uint32_t)value) : (uint32_t)value;
        return mempcpy(to, &word, sizeof word);
    }
    const uint64_t word = layout.big_endian ? htobe64((uint64_t)value) : (uint64_t)value;
    return mempcpy(to, &word, sizeof word);
}

/* A double is moved as the 64-bit integer with the same bits. */
static weft_binary_layout for_doubles(weft_binary_layout layout) {
    return (weft_binary_layout){layout.big_endian, sizeof(double)};
}

weft_status weft_binary_read_few(weft_input *input, weft_binary_layout layout, const char *what,
                                 int count, int64_t *to) {
    const size_t width = (size_t)layout.integer_bytes, wanted = (size_t)count * width;
    size_t got;
    WEFT_TRY(weft_input_read(input, to, wanted, &got));
    if (got < wanted)
        return weft_fail(WEFT_BAD_FILE, "the file is truncated: it ends within its %s", what);
    for (int i = count - 1; i >= 0; i--) /* backwards, since they widen in place */
        to[i] = decode((const unsigned char *)to + (size_t)i * width, layout);
    return WEFT_OK;
}

static weft_status append(growing_array *array, const int64_t *batch, int count, const char *what) {
    if (array->item_size == sizeof *batch)
        memcpy((int64_t *)array->items + array->count, batch, (size_t)count * sizeof *batch);
    else
        for (int i = 0; i < count; i++) {
            if (batch[i] != (int32_t)batch[i])
                return weft_fail(WEFT_BAD_FILE, "%" PRId64 " is too large for one of the %s",
                                 batch[i], what);
            ((int32_t *)array->items)[array->count + i] = (int32_t)batch[i];
        }
    array->count += count;
    return WEFT_OK;
}

/* Takes memory for all `count` items at once only if the file is long enough to hold them. */
static weft_status read_more(weft_input *input, weft_binary_layout layout, const char *what,
                             int64_t count, growing_array *array) {
    const bool plausible = count <= input->known_size / layout.integer_bytes;
    int64_t batch[BATCH];
    do {
        const int step = count < BATCH ? (int)count : BATCH;
        WEFT_TRY(weft_binary_read_few(input, layout, what, step, batch));
        if (!array->items || array->count + step > array->capacity) {
            const int64_t doubling = array->count + BATCH;
            array->capacity = array->count + (plausible || count < doubling ? count : doubling);
            void *items = weft_host_resize(array->items, array->capacity, array->item_size);
            if (!items)
                return WEFT_OUT_OF_MEMORY;
            array->items = items;
        }
        WEFT_TRY(append(array, batch, step, what));
        count -= step;
    } while (count > 0);
    return WEFT_OK;
}

weft_status weft_binary_read_integers(weft_input *input, weft_binary_layout layout,
                                      const char *what, int64_t lead, int64_t count, int64_t **to) {
    growing_array array = {.count = lead, .item_size = sizeof **to};
    const weft_status status = read_more(input, layout, what, count, &array);
    *to = array.items;
    return status;
}

static weft_status read_doubles(weft_input *input, weft_binary_layout layout, const char *what,
                                int64_t count, growing_array *array) {
    WEFT_TRY(read_more(input, for_doubles(layout), what, count, array));
    return weft_input_peek(input);
}

weft_status weft_binary_read_values(weft_input *input, weft_binary_layout layout, int64_t count,
                                    bool (*at_end)(const weft_input *input), void **to,
                                    weft_scalar *scalar) {
    growing_array array = {.item_size = sizeof(double)};
    weft_status status = read_doubles(input, layout, "double-precision values", count, &array);
    *scalar = status || at_end(input) ? WEFT_F64 : WEFT_C128;
    if (*scalar == WEFT_C128) {
        status = read_doubles(input, layout, "complex values, or has stray bytes after real ones",
                              count, &array);
        if (!status && !at_end(input))
            status = weft_fail(WEFT_BAD_FILE, "stray bytes follow the values");
    }
    *to = array.items;
    return status;
}

weft_status weft_binary_read_entries(weft_input *input, weft_binary_layout layout, int64_t declared,
                                     bool (*at_end)(const weft_input *input),
                                     weft_host_csr *matrix) {
    if (declared < 0 || matrix->offsets[matrix->rows] != declared)
        return weft_fail(WEFT_BAD_FILE,
                         "the header declares %" PRId64 " entries, but the rows hold %" PRId64,
                         declared, matrix->offsets[matrix->rows]);
    growing_array columns = {.item_size = sizeof *matrix->columns};
    const weft_status status = read_more(input, layout, "column indices", declared, &columns);
    matrix->columns = columns.items;
    WEFT_TRY(status);
    WEFT_TRY(
        weft_binary_read_values(input, layout, declared, at_end, &matrix->values, &matrix->scalar));
    WEFT_TRY(weft_host_csr_check(matrix));
    return weft_host_csr_sort(matrix);
}

static char *encode_integers(const void *source, int64_t first, int64_t end, char *to) {
    const weft_binary_integers integers = *(const weft_binary_integers *)source;
    const int64_t *wide = integers.items;
    for (int64_t i = first; i < end; i++) {
        if (integers.kind == WEFT_BINARY_INT32)
            to = encode(to, ((const int32_t *)integers.items)[i], integers.layout);
        else if (integers.kind == WEFT_BINARY_INT64)
            to = encode(to, wide[i], integers.layout);
        else
            to = encode(to, wide[i + 1] - wide[i], integers.layout);
    }
    return to;
}

weft_status weft_binary_write_integers(const weft_output *output, weft_binary_integers integers) {
    return weft_output_items(output, encode_integers, &integers, integers.count,
                             (size_t)integers.layout.integer_bytes);
}

typedef struct {
    weft_binary_layout layout;
    weft_host_dense matrix;
} value_source;

static char *encode_values(const void *source, int64_t first, int64_t end, char *to) {
    const value_source from = *(const value_source *)source;
    const int64_t rows = from.matrix.rows, cols = from.matrix.cols;
    const int parts = weft_scalar_parts(from.matrix.scalar);
    for (int64_t i = first; i < end; i++) {
        const int64_t entry = cols == 1 ? i : i / cols + i % cols * rows;
        for (int part = 0; part < parts; part++) {
            const double number =
                weft_host_number(from.matrix.values, from.matrix.scalar, entry * parts + part);
            int64_t bits;
            memcpy(&bits, &number, sizeof bits);
            to = encode(to, bits, from.layout);
        }
    }
    return to;
}

weft_status weft_binary_write_values(const weft_output *output, weft_binary_layout layout,
                                     weft_host_dense values) {
    return weft_output_items(output, encode_values, &(value_source){for_doubles(layout), values},
                             values.rows * values.cols,
                             (size_t)weft_scalar_parts(values.scalar) * sizeof(double));
}

weft_status weft_binary_write_entries(const weft_output *output, weft_binary_layout layout,
                                      const weft_host_csr *matrix) {
    const int64_t entries = matrix->offsets[matrix->rows];
    WEFT_TRY(weft_binary_write_integers(
        output, (weft_binary_integers){layout, WEFT_BINARY_INT32, matrix->columns, entries}));
    return weft_binary_write_values(output, layout,
                                    (weft_host_dense){entries, 1, matrix->scalar, matrix->values});
}
