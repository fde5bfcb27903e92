/* From the entries of a Matrix Market file to its matrix: what the symmetry means. */
#include "io/market.h"
#include "support/lists.h"

#include <stdlib.h>

/* Unpacks the lower triangle of an array, which is stored by columns. */
static void unpack_triangle(const weft_market_header *header, const double *packed, double *full) {
    const int parts = weft_scalar_parts(header->scalar);
    const int64_t n = header->rows;
    for (int64_t column = 0; column < n; column++) {
        for (int64_t row = column; row < n; row++) {
            const bool stored = row > column || header->mirror != WEFT_MIRROR_NEGATED;
            for (int part = 0; part < parts; part++) {
                const double number = stored ? *packed++ : 0;
                full[(column + row * n) * parts + part] =
                    weft_mirrored(header->mirror, part, number);
                full[(row + column * n) * parts + part] = number;
            }
        }
    }
}

static weft_status finish_array(const weft_market_header *header, weft_host_triplets *entries,
                                weft_host_dense *out) {
    *out = (weft_host_dense){header->rows, header->cols, header->scalar, NULL};
    if (header->mirror == WEFT_MIRROR_NONE) {
        out->values = entries->values;
        entries->values = NULL;
        return WEFT_OK;
    }
    out->values = weft_host_resize(NULL, out->rows * out->cols, weft_scalar_size(out->scalar));
    if (!out->values)
        return WEFT_OUT_OF_MEMORY;
    unpack_triangle(header, entries->values, out->values);
    return WEFT_OK;
}

/* Entries may lie in either triangle, but one stored in both could be meant once or twice. */
static weft_status refuse_stored_images(const weft_market_header *header,
                                        const weft_host_triplets *entries) {
    int64_t *keys = weft_host_resize(NULL, entries->count, sizeof *keys);
    if (!keys)
        return WEFT_OUT_OF_MEMORY;
    for (int64_t k = 0; k < entries->count; k++) {
        const int64_t row = entries->row[k], column = entries->column[k];
        keys[k] = row < column ? column << 32 | row << 1 | 1 : row << 32 | column << 1;
    }
    weft_sort_numbers(keys, entries->count);
    int64_t k = 1;
    while (k < entries->count && (keys[k] ^ keys[k - 1]) != 1)
        k++;
    weft_status status = WEFT_OK;
    if (k < entries->count) {
        const uint32_t row = (uint32_t)(keys[k] >> 32) + 1, column = (uint32_t)keys[k] / 2 + 1;
        status = weft_fail(WEFT_BAD_FILE,
                           "a %s file stores one triangle, but here the other begins, and both "
                           "(%u, %u) and (%u, %u) are stored; if the file lists every entry, make "
                           "the banner say general",
                           weft_market_symmetry(header), row, column, column, row);
    }
    free(keys);
    return status;
}

weft_status weft_market_check_stated(const weft_market_header *header, bool below, bool above) {
    if (!header->states_symmetry && header->rows == header->cols && below != above)
        return weft_fail(WEFT_BAD_FILE,
                         "the entries fill one triangle only, and no banner says whether the "
                         "matrix is symmetric; start the file with \"%%%%MatrixMarket matrix "
                         "coordinate real\" and \"symmetric\" or \"general\"");
    return WEFT_OK;
}

weft_status weft_market_finish(const weft_market_header *header, weft_host_triplets *entries,
                               const int64_t *first_in_triangle, int64_t *line_at_fault,
                               weft_file_matrix *out) {
    if (header->is_array)
        return finish_array(header, entries, &out->dense);
    const int64_t below = first_in_triangle[0], above = first_in_triangle[1];
    const weft_status status = header->mirror != WEFT_MIRROR_NONE && below && above
                                   ? refuse_stored_images(header, entries)
                                   : weft_market_check_stated(header, below, above);
    if (status) {
        *line_at_fault = below > above ? below : above;
        return status;
    }
    entries->rows = header->rows;
    entries->cols = header->cols;
    entries->mirror = header->mirror;
    return weft_host_assemble(entries, &out->sparse);
}
