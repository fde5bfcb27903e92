/* Writing Matrix Market, always with general symmetry. */
#include "io/decimal.h"
#include "io/market.h"

#include <inttypes.h>

enum {
    INDEX_BYTES = sizeof "2147483647",
    VALUE_BYTES = 2 * (WEFT_DECIMAL_MAX_REAL + 1),
    HEADER_BYTES = 128
};

static char *print_value(char *to, const void *values, weft_scalar scalar, int64_t entry) {
    const int parts = weft_scalar_parts(scalar);
    for (int part = 0; part < parts; part++) {
        to = weft_decimal_print_real(to, weft_host_number(values, scalar, entry * parts + part));
        *to++ = part + 1 < parts ? ' ' : '\n';
    }
    return to;
}

static char *print_index(char *to, int64_t index) {
    to = weft_decimal_print_whole(to, (uint64_t)index + 1);
    *to = ' ';
    return to + 1;
}

static char *print_sparse(const void *source, int64_t first, int64_t end, char *to) {
    const weft_host_csr *matrix = source;
    for (int64_t k = first, row = weft_host_row_of(matrix, first); k < end; k++) {
        while (matrix->offsets[row + 1] <= k)
            row++;
        to = print_index(print_index(to, row), matrix->columns[k]);
        to = print_value(to, matrix->values, matrix->scalar, k);
    }
    return to;
}

static char *print_dense(const void *source, int64_t first, int64_t end, char *to) {
    const weft_host_dense *matrix = source;
    for (int64_t k = first; k < end; k++)
        to = print_value(to, matrix->values, matrix->scalar, k);
    return to;
}

static const char *field_of(weft_scalar scalar) {
    return weft_scalar_parts(scalar) == 2 ? "complex" : "real";
}

static weft_status write_sparse(const weft_output *output, const weft_host_csr *matrix) {
    const int64_t entries = matrix->offsets[matrix->rows];
    char header[HEADER_BYTES];
    snprintf(header, sizeof header,
             "%%%%MatrixMarket matrix coordinate %s general\n%" PRId64 " %" PRId64 " %" PRId64 "\n",
             field_of(matrix->scalar), matrix->rows, matrix->cols, entries);
    WEFT_TRY(weft_decimal_prepare());
    WEFT_TRY(weft_output_text(output, header));
    return weft_output_items(output, print_sparse, matrix, entries, 2 * INDEX_BYTES + VALUE_BYTES);
}

static weft_status write_dense_header(const weft_output *output, const weft_host_dense *matrix) {
    char header[HEADER_BYTES];
    snprintf(header, sizeof header,
             "%%%%MatrixMarket matrix array %s general\n%" PRId64 " %" PRId64 "\n",
             field_of(matrix->scalar), matrix->rows, matrix->cols);
    return weft_output_text(output, header);
}

static weft_status write_dense_values(const weft_output *output, const weft_host_dense *matrix) {
    WEFT_TRY(weft_decimal_prepare());
    return weft_output_items(output, print_dense, matrix, matrix->rows * matrix->cols, VALUE_BYTES);
}

const weft_file_format weft_market_format = {.read = weft_market_read,
                                             .write_sparse = write_sparse,
                                             .write_dense_header = write_dense_header,
                                             .write_dense_values = write_dense_values,
                                             .read_part = weft_market_read_part,
                                             .by_columns = true};
