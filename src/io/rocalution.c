/* rocALUTION's binary files, in the machine's byte order: a line of text, a 32-bit version, and
 *     matrix   rows, columns, entries, row offsets, 32-bit column indices, values
 *     vector   length, values
 * Sizes have 64 bits from version 3.0.0 on, and offsets where the entries need them. */
#include "io/binary.h"

#include <string.h>

static const char matrix_title[] = "#rocALUTION binary csr file\n";
static const char vector_title[] = "#rocALUTION binary vector file\n";
static const weft_binary_layout narrow = {false, 4}, wide = {false, 8};

enum { WIDE_SIZES_VERSION = 30000 };

static bool has_title(const weft_input *input, const char *title) {
    return weft_input_shows(input, 0, title, strlen(title));
}

static bool recognises(const weft_input *input) {
    return has_title(input, matrix_title) || has_title(input, vector_title);
}

static bool at_file_end(const weft_input *input) {
    return input->ahead_count == 0;
}

static weft_binary_layout offset_layout(int64_t entries) {
    return entries > INT32_MAX ? wide : narrow;
}

static weft_status read_header(weft_input *input, const char *title, int count, int64_t *sizes) {
    char skipped[sizeof vector_title];
    size_t got;
    int64_t version;
    WEFT_TRY(weft_input_read(input, skipped, strlen(title), &got));
    WEFT_TRY(weft_binary_read_few(input, narrow, "header", 1, &version));
    WEFT_TRY(weft_binary_read_few(input, version < WIDE_SIZES_VERSION ? narrow : wide, "header",
                                  count, sizes));
    return weft_host_check_shape(sizes[0], sizes[1], WEFT_F64);
}

static weft_status read_vector(weft_input *input, weft_host_dense *out) {
    int64_t sizes[2] = {0, 1};
    WEFT_TRY(read_header(input, vector_title, 1, sizes));
    *out = (weft_host_dense){.rows = sizes[0], .cols = 1};
    WEFT_TRY(
        weft_binary_read_values(input, narrow, out->rows, at_file_end, &out->values, &out->scalar));
    return weft_host_dense_check(out);
}

static weft_status read_matrix(weft_input *input, weft_host_csr *out) {
    int64_t sizes[3];
    WEFT_TRY(read_header(input, matrix_title, 3, sizes));
    *out = (weft_host_csr){.rows = sizes[0], .cols = sizes[1]};
    WEFT_TRY(weft_binary_read_integers(input, offset_layout(sizes[2]), "row offsets", 0,
                                       out->rows + 1, &out->offsets));
    return weft_binary_read_entries(input, narrow, sizes[2], at_file_end, out);
}

static weft_status read_rocalution(weft_input *input, weft_file_matrix *out) {
    return has_title(input, vector_title) ? read_vector(input, &out->dense)
                                          : read_matrix(input, &out->sparse);
}

static weft_status read_part(weft_input *input, weft_transport *transport, weft_file_part *part) {
    const bool is_vector = has_title(input, vector_title);
    int64_t sizes[3] = {0, 1, 0};
    WEFT_TRY(read_header(input, is_vector ? vector_title : matrix_title, is_vector ? 1 : 3, sizes));
    weft_binary_object object = {sizes[0],         sizes[1],
                                 sizes[2],         .is_dense = is_vector,
                                 .layout = narrow, offset_layout(sizes[2]),
                                 at_file_end};
    WEFT_TRY(weft_binary_pass_object(input, &object));
    return weft_binary_read_part(input, transport, &object, part);
}

static weft_status write_integers(const weft_output *output, weft_binary_layout layout,
                                  const int64_t *items, int64_t count) {
    return weft_binary_write_integers(
        output, (weft_binary_integers){layout, WEFT_BINARY_INT64, items, count});
}

static weft_status write_header(const weft_output *output, const char *title, int count,
                                const int64_t *sizes) {
    WEFT_TRY(weft_output_text(output, title));
    WEFT_TRY(write_integers(output, narrow, &(int64_t){WIDE_SIZES_VERSION}, 1));
    return write_integers(output, wide, sizes, count);
}

static weft_status write_matrix(const weft_output *output, const weft_host_csr *matrix) {
    const int64_t entries = matrix->offsets[matrix->rows];
    WEFT_TRY(write_header(output, matrix_title, 3,
                          (const int64_t[]){matrix->rows, matrix->cols, entries}));
    WEFT_TRY(write_integers(output, offset_layout(entries), matrix->offsets, matrix->rows + 1));
    return weft_binary_write_entries(output, narrow, matrix);
}

static weft_status write_vector_header(const weft_output *output, const weft_host_dense *vector) {
    if (vector->cols != 1 || weft_scalar_parts(vector->scalar) != 1)
        return weft_fail(WEFT_UNSUPPORTED,
                         "a rocALUTION vector file holds one real column; use .mtx or .petsc");
    return write_header(output, vector_title, 1, &vector->rows);
}

static weft_status write_vector_values(const weft_output *output, const weft_host_dense *vector) {
    return weft_binary_write_values(output, narrow, *vector);
}

const weft_file_format weft_rocalution_format = {
    ".csr",       recognises,          read_rocalution,
    write_matrix, write_vector_header, write_vector_values,
    read_part,    .by_columns = false};
