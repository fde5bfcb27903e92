/* Rows on their way between ranks. Only those at a rank's boundary come to the host. */
#ifndef WEFT_SPARSE_RANKS_ROWS_H
#define WEFT_SPARSE_RANKS_ROWS_H

#include "sparse/ranks/space.h"

/* Host arrays. Clear it first, and free it even after a failure. */
typedef struct {
    weft_scalar scalar;
    int64_t rows, entries;
    int64_t *lengths;
    weft_name *names; /* of the entries' columns */
    void *values;
} weft_named_rows;

void weft_named_rows_free(weft_named_rows *rows);

/* Copies rows of a CSR whose columns are in `cols`: those in the device's `list`, or without one
 * those from `first` on. `taken` brings their number and type. */
weft_status weft_take_rows(const weft_space *cols, const weft_csr *csr, const int32_t *list,
                           int64_t first, weft_named_rows *taken);

/* Sends a row for each shared element and gets one for each ghost, or the reverse. */
weft_status weft_swap_rows(const weft_space *space, bool reverse, const weft_named_rows *out,
                           weft_named_rows *in);

/* The space with the own indices of `cols`, and as ghosts the columns of `rows` that others own and
 * those ghosts of `cols` that are `kept`: a flag for each, or NULL for all. */
weft_status weft_space_for_rows(const weft_space *cols, const uint8_t *kept,
                                const weft_named_rows *rows, weft_space **space);

/* A new device array with the number in `to` of each ghost of `from` that it has. */
weft_status weft_map_ghosts(const weft_space *from, const weft_space *to, int32_t **map);

/* Sums the rows that came back for the shared elements of `rows`, into a matrix with a row for each
 * own index and its columns in `cols`. */
weft_status weft_sum_returned_rows(const weft_space *rows, const weft_space *cols,
                                   const weft_named_rows *returned, weft_matrix **sums);

#endif
