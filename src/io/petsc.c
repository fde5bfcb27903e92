/* PETSc's binary files: big-endian objects, one after another, with 32- or 64-bit integers.
 *     sparse matrix   1211216, rows, columns, entries, row lengths, column indices, values
 *     dense matrix    1211216, rows, columns, -1, values row by row
 *     vector          1211214, length, values */
#include "io/binary.h"

#include <endian.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { VECTOR_CLASS = 1211214, MATRIX_CLASS = 1211216, INDEX_SET_CLASS = 1211218, DENSE = -1 };

/* The width of the integers if an object of this class comes next, else 0. */
static int starts_object(const weft_input *input, int class_id) {
    const uint32_t narrow = htobe32((uint32_t)class_id);
    const uint64_t wide = htobe64((uint64_t)class_id);
    if (weft_input_shows(input, 0, &narrow, sizeof narrow))
        return sizeof narrow;
    return weft_input_shows(input, 0, &wide, sizeof wide) ? sizeof wide : 0;
}

static bool recognises(const weft_input *input) {
    return starts_object(input, MATRIX_CLASS) || starts_object(input, VECTOR_CLASS);
}

static bool at_object_end(const weft_input *input) {
    return input->ahead_count == 0 || recognises(input) || starts_object(input, INDEX_SET_CLASS);
}

static weft_status to_column_major(weft_host_dense *matrix) {
    const size_t size = weft_scalar_size(matrix->scalar);
    const int64_t count = matrix->rows * matrix->cols;
    char *values = weft_host_resize(NULL, count, size);
    if (!values)
        return WEFT_OUT_OF_MEMORY;
    for (int64_t i = 0; i < count; i++)
        memcpy(values + (size_t)(i / matrix->cols + i % matrix->cols * matrix->rows) * size,
               (const char *)matrix->values + (size_t)i * size, size);
    free(matrix->values);
    matrix->values = values;
    return WEFT_OK;
}

static weft_status read_dense(weft_input *input, weft_binary_layout layout, weft_host_dense *out) {
    WEFT_TRY(weft_binary_read_values(input, layout, out->rows * out->cols, at_object_end,
                                     &out->values, &out->scalar));
    if (out->cols > 1)
        WEFT_TRY(to_column_major(out));
    return weft_host_dense_check(out);
}

static weft_status read_sparse(weft_input *input, weft_binary_layout layout, int64_t entries,
                               weft_host_csr *out) {
    WEFT_TRY(weft_binary_read_integers(input, layout, "row lengths", 1, out->rows, &out->offsets));
    for (int64_t row = 0; row < out->rows; row++)
        if (out->offsets[row + 1] < 0 || out->offsets[row + 1] > INT32_MAX)
            return weft_fail(WEFT_BAD_FILE, "row %" PRId64 ", counted from 0, has length %" PRId64,
                             row, out->offsets[row + 1]);
    weft_host_lengths_to_offsets(out->offsets, out->rows);
    return weft_binary_read_entries(input, layout, entries, at_object_end, out);
}

static weft_status read_header(weft_input *input, weft_binary_object *object) {
    const int vector_width = starts_object(input, VECTOR_CLASS);
    const weft_binary_layout layout = {true, vector_width + starts_object(input, MATRIX_CLASS)};
    int64_t header[4] = {[2] = 1, [3] = DENSE};
    WEFT_TRY(weft_binary_read_few(input, layout, "header", vector_width ? 2 : 4, header));
    *object = (weft_binary_object){
        header[1],           header[2], header[3], .is_dense = header[3] == DENSE,
        .has_lengths = true, layout,    layout,    at_object_end};
    return weft_host_check_shape(header[1], header[2], WEFT_F64);
}

static weft_status read_object(weft_input *input, weft_file_matrix *out) {
    weft_binary_object object;
    WEFT_TRY(read_header(input, &object));
    if (object.is_dense) {
        out->dense = (weft_host_dense){.rows = object.rows, .cols = object.cols};
        return read_dense(input, object.layout, &out->dense);
    }
    out->sparse = (weft_host_csr){.rows = object.rows, .cols = object.cols};
    return read_sparse(input, object.layout, object.entries, &out->sparse);
}

/* gzip's checksum comes last, so even objects that are not wanted must be read. */
static weft_status skip_rest(weft_input *input) {
    char bytes[BUFSIZ];
    size_t got = input->packed ? sizeof bytes : 0;
    while (got == sizeof bytes)
        WEFT_TRY(weft_input_read(input, bytes, sizeof bytes, &got));
    return WEFT_OK;
}

/* PETSc's programs store a linear system as its matrix, then its right-hand side. */
static weft_status read_petsc(weft_input *input, weft_file_matrix *out) {
    const bool starts_with_matrix = starts_object(input, MATRIX_CLASS);
    WEFT_TRY(read_object(input, out));
    if (out->wants_dense && starts_with_matrix && starts_object(input, VECTOR_CLASS)) {
        weft_host_dense_free(&out->dense);
        WEFT_TRY(read_object(input, out));
    }
    return skip_rest(input);
}

static weft_status read_part(weft_input *input, weft_transport *transport, weft_file_part *part) {
    const bool starts_with_matrix = starts_object(input, MATRIX_CLASS);
    weft_binary_object object;
    WEFT_TRY(read_header(input, &object));
    WEFT_TRY(weft_binary_pass_object(input, &object));
    if (part->wants_dense && starts_with_matrix && starts_object(input, VECTOR_CLASS)) {
        WEFT_TRY(read_header(input, &object));
        WEFT_TRY(weft_binary_pass_object(input, &object));
    }
    return weft_binary_read_part(input, transport, &object, part);
}

static weft_status write_header(const weft_output *output, weft_binary_layout layout,
                                const int64_t *header) {
    const int count = header[0] == VECTOR_CLASS ? 2 : 4;
    return weft_binary_write_integers(
        output, (weft_binary_integers){layout, WEFT_BINARY_INT64, header, count});
}

static weft_status write_sparse(const weft_output *output, const weft_host_csr *matrix) {
    const int64_t entries = matrix->offsets[matrix->rows];
    const weft_binary_layout layout = {true, entries > INT32_MAX ? 8 : 4};
    WEFT_TRY(write_header(output, layout,
                          (const int64_t[]){MATRIX_CLASS, matrix->rows, matrix->cols, entries}));
    WEFT_TRY(
        weft_binary_write_integers(output, (weft_binary_integers){layout, WEFT_BINARY_DIFFERENCES,
                                                                  matrix->offsets, matrix->rows}));
    return weft_binary_write_entries(output, layout, matrix);
}

static const weft_binary_layout dense_layout = {true, 4};

static weft_status write_dense_header(const weft_output *output, const weft_host_dense *matrix) {
    const int class_id = matrix->cols == 1 ? VECTOR_CLASS : MATRIX_CLASS;
    return write_header(output, dense_layout,
                        (const int64_t[]){class_id, matrix->rows, matrix->cols, DENSE});
}

static weft_status write_dense_values(const weft_output *output, const weft_host_dense *matrix) {
    return weft_binary_write_values(output, dense_layout, *matrix);
}

const weft_file_format weft_petsc_format = {".petsc",     recognises,         read_petsc,
                                            write_sparse, write_dense_header, write_dense_values,
                                            read_part,    .by_columns = false};
