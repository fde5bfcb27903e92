/* The arrays of host matrices: allocation, and access to values of any scalar type. */
#ifndef WEFT_SPARSE_HOST_ARRAYS_H
#define WEFT_SPARSE_HOST_ARRAYS_H

#include "sparse/scalar_types.h"

/* Loops over fewer items stay on the calling thread. */
enum { WEFT_HOST_PARALLEL_ITEMS = 1 << 15 };

/* The machine's physical memory in bytes. */
double weft_host_memory(void);

/* As realloc, for `count` items. NULL means failure, with the message set and `array` intact. */
void *weft_host_resize(void *array, int64_t count, size_t item_size);

/* Gives the columns and values of `matrix` room for `entries`. */
weft_status weft_host_csr_reserve(weft_host_csr *matrix, int64_t entries);

/* Turns the row lengths in offsets[1..rows] into offsets. */
void weft_host_lengths_to_offsets(int64_t *offsets, int64_t rows);

/* The last row that starts at or before `entry`. */
int64_t weft_host_row_of(const weft_host_csr *matrix, int64_t entry);

WEFT_BEGIN_API /* for libweft_mpi */

/* Refuses an unknown scalar type, and sizes that 32-bit indices cannot count. */
weft_status weft_host_check_shape(int64_t rows, int64_t cols, weft_scalar scalar);

typedef struct {
    int64_t first, end;
} weft_range_of_rows;

/* One of `parts` nearly equal shares. Where it can, it keeps a point's unknowns together. */
weft_range_of_rows weft_even_share(int64_t rows, int part, int parts);

WEFT_END_API

/* The failure for such an entry, whose place counts from 0. */
weft_status weft_host_not_finite(int64_t row, int64_t column);

/* Refuse bad sizes, offsets and columns, NaN and infinity. Rows need not be sorted. */
weft_status weft_host_csr_check(const weft_host_csr *matrix);
weft_status weft_host_dense_check(const weft_host_dense *matrix);

/* Real number `index` of an array, in which a complex entry counts as two. */
static inline double weft_host_number(const void *values, weft_scalar scalar, int64_t index) {
    return weft_is_single(scalar) ? ((const float *)values)[index]
                                  : ((const double *)values)[index];
}

#endif
