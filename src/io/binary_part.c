/* One rank's part of a binary file: an equal share of its rows. */
#include "io/binary.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static int64_t values_start(const weft_binary_object *object) {
    if (object->is_dense)
        return object->start;
    return object->start +
           (object->rows + !object->has_lengths) * object->row_layout.integer_bytes +
           object->entries * object->layout.integer_bytes;
}

static weft_status ends_at(weft_input *input, const weft_binary_object *object, int64_t size,
                           bool *ends) {
    const int64_t end =
        values_start(object) + object->entries * (int64_t)weft_scalar_size(object->scalar);
    if (end > size)
        return weft_fail(WEFT_BAD_FILE,
                         "the file is truncated, or has stray bytes after its values");
    WEFT_TRY(weft_input_seek(input, end));
    *ends = object->at_end(input);
    return WEFT_OK;
}

weft_status weft_binary_pass_object(weft_input *input, weft_binary_object *object) {
    object->start = input->position;
    object->entries = object->is_dense ? object->rows * object->cols : object->entries;
    int64_t size;
    WEFT_TRY(weft_input_measure(input, &size));
    if (object->entries < 0 || object->entries > size)
        return weft_fail(WEFT_BAD_FILE,
                         "the header declares %" PRId64 " entries, which the file cannot hold",
                         object->entries);
    bool ends;
    object->scalar = WEFT_F64;
    WEFT_TRY(ends_at(input, object, size, &ends));
    if (ends)
        return WEFT_OK;
    object->scalar = WEFT_C128;
    WEFT_TRY(ends_at(input, object, size, &ends));
    return ends ? WEFT_OK : weft_fail(WEFT_BAD_FILE, "stray bytes follow the values");
}

/* Reads `count` integers, after the first `skipped` of the array at `start`. */
static weft_status read_at(weft_input *input, weft_binary_layout layout, int64_t start,
                           int64_t skipped, int64_t lead, int64_t count, int64_t **to) {
    WEFT_TRY(weft_input_seek(input, start + skipped * layout.integer_bytes));
    return weft_binary_read_integers(input, layout, "arrays", lead, count, to);
}

/* Gives the share's rows their offsets among all entries. */
static weft_status read_offsets(weft_input *input, weft_transport *transport,
                                const weft_binary_object *object, weft_range_of_rows share,
                                int64_t **into) {
    const int64_t rows = share.end - share.first;
    const bool lengths = object->has_lengths;
    WEFT_TRY(read_at(input, object->row_layout, object->start, share.first, lengths,
                     rows + !lengths, into));
    int64_t *offsets = *into, first = 0;
    offsets[0] = lengths ? 0 : offsets[0];
    for (int64_t row = 0; row < rows; ++row) {
        const bool plausible = offsets[row + 1] >= 0 && offsets[row + 1] <= object->entries;
        if (plausible && lengths)
            offsets[row + 1] += offsets[row];
        if (!plausible || offsets[row] < 0 || offsets[row + 1] < offsets[row] ||
            offsets[row + 1] > object->entries)
            return weft_fail(WEFT_BAD_FILE, "row %" PRId64 ", counted from 0, has a wrong length",
                             share.first + row);
    }
    double held = (double)(offsets[rows] - offsets[0]);
    if (lengths)
        WEFT_TRY(transport->sum_before(transport, offsets[rows], &first));
    WEFT_TRY(weft_transport_sum(transport, &held, 1));
    if (held != (double)object->entries)
        return weft_fail(WEFT_BAD_FILE,
                         "the header declares %" PRId64 " entries, but the rows hold %.0f",
                         object->entries, held);
    for (int64_t row = 0; row <= rows; ++row)
        offsets[row] += first;
    return WEFT_OK;
}

static weft_status read_pattern(weft_input *input, const weft_binary_object *object,
                                weft_range_of_rows share, const int64_t *offsets, int64_t **columns,
                                weft_host_triplets *list) {
    const int64_t start = values_start(object) - object->entries * object->layout.integer_bytes;
    WEFT_TRY(read_at(input, object->layout, start, offsets[0], 0, list->count, columns));
    for (int64_t row = share.first, k = 0; row < share.end; ++row)
        for (; k < offsets[row - share.first + 1] - offsets[0]; ++k) {
            if ((*columns)[k] < 0 || (*columns)[k] >= object->cols)
                return weft_fail(WEFT_BAD_FILE,
                                 "row %" PRId64 " has column %" PRId64 ", outside 0 to %" PRId64,
                                 row, (*columns)[k], object->cols - 1);
            list->row[k] = (int32_t)row;
            list->column[k] = (int32_t)(*columns)[k];
        }
    return WEFT_OK;
}

static weft_status read_values(weft_input *input, const weft_binary_object *object, int64_t first,
                               weft_host_triplets *list) {
    const int parts = weft_scalar_parts(object->scalar);
    const weft_binary_layout doubles = {object->layout.big_endian, sizeof(double)};
    int64_t *bits = NULL;
    const weft_status status =
        read_at(input, doubles, values_start(object), first * parts, 0, list->count * parts, &bits);
    if (!status)
        memcpy(list->values, bits, list->count * parts * sizeof *bits);
    free(bits);
    WEFT_TRY(status);
    for (int64_t i = 0; i < list->count * parts; ++i)
        if (!isfinite(list->values[i]))
            return weft_host_not_finite(list->row[i / parts], list->column[i / parts]);
    return WEFT_OK;
}

static weft_status read_sparse(weft_input *input, weft_transport *transport,
                               const weft_binary_object *object, weft_range_of_rows share,
                               weft_host_triplets *list) {
    int64_t *offsets = NULL, *columns = NULL;
    weft_status status = read_offsets(input, transport, object, share, &offsets);
    list->count = status ? 0 : offsets[share.end - share.first] - offsets[0];
    status = status ? status : weft_host_triplets_reserve(list, list->count, true);
    status = status ? status : read_pattern(input, object, share, offsets, &columns, list);
    free(columns);
    status = status ? status : read_values(input, object, offsets[0], list);
    free(offsets);
    return status;
}

weft_status weft_binary_read_part(weft_input *input, weft_transport *transport,
                                  const weft_binary_object *object, weft_file_part *part) {
    const weft_range_of_rows share =
        weft_even_share(object->rows, transport->rank, transport->ranks);
    weft_host_triplets *list = &part->entries;
    *list = (weft_host_triplets){object->rows, object->cols, .scalar = object->scalar};
    if (part->wants_dense)
        WEFT_TRY(weft_check_filled(object->rows * object->cols, "dense values", object->entries));
    if (!object->is_dense)
        return read_sparse(input, transport, object, share, list);
    list->count = (share.end - share.first) * object->cols;
    WEFT_TRY(weft_host_triplets_reserve(list, list->count, true));
    for (int64_t k = 0; k < list->count; ++k) {
        list->row[k] = (int32_t)(share.first + k / object->cols);
        list->column[k] = (int32_t)(k % object->cols);
    }
    WEFT_TRY(read_values(input, object, share.first * object->cols, list));
    if (!part->wants_dense)
        weft_drop_zeros(list);
    return WEFT_OK;
}
