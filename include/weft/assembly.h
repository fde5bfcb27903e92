/* Making a matrix from entries in any order, from a dense array, or from a function. */
#ifndef WEFT_ASSEMBLY_H
#define WEFT_ASSEMBLY_H

#include <weft/matrix.h>
#include <weft/view.h>

WEFT_BEGIN_API

/* A list of `count` entries, in any order and with any repeats. Triplets give `row_indices`, and
 * CSR gives `offsets` instead. Each array may be on the host or on the device. */
typedef struct {
    int64_t rows, cols, count;
    weft_scalar scalar;
    const void *row_indices; /* one for each entry */
    const void *offsets;     /* rows + 1 of them */
    const void *columns;
    const void *values; /* NULL makes the pattern alone, filled with zeros */
    int index_bytes;    /* of a row index and of a column: 4 or 8 */
    int offset_bytes;   /* 4 or 8; 0 means as index_bytes */
    int base;           /* 0, or 1 if indices and offsets count from 1 */
} weft_entries;

/* Where each entry of a list went. */
typedef struct weft_assembly weft_assembly;

/* Makes a matrix with arrays of its own. Repeated entries are summed in the list's order, in double
 * precision, and zeros are kept. Indices outside the matrix, NaN, infinity and sums that overflow
 * are refused by name.
 * `assembly` may be NULL; otherwise it gets what weft_assembly_update needs. */
weft_status weft_matrix_assemble(weft_queue *queue, const weft_entries *entries,
                                 weft_matrix **matrix, weft_assembly **assembly);

/* Gives the assembled matrix, which must still exist, new values: one for each entry of the list,
 * in its order, on the host or the device. If they are refused the matrix keeps its old ones. */
weft_status weft_assembly_update(weft_assembly *assembly, const void *values);

/* Before or after its matrix. NULL is accepted. */
void weft_assembly_destroy(weft_assembly *assembly);

/* Makes a matrix from the entries that are not 0 in a rows x cols array, on the host or the device.
 * NaN and infinity are refused by name. */
weft_status weft_matrix_from_dense(weft_queue *queue, weft_scalar scalar, int64_t rows,
                                   int64_t cols, weft_layout order, const void *values,
                                   weft_matrix **matrix);

/* A linear operator whose entries are not stored. */
typedef struct {
    int64_t rows, cols;
    weft_scalar scalar;
    /* Sets y = A x, for device arrays that do not overlap. To fail, return weft_fail(...). */
    weft_status (*apply)(void *user, weft_queue *queue, const void *x, void *y);
    void *user;
    /* Optional, for Jacobi: the diagonal, in a device array that outlives the matrix. */
    const void *diagonal;
    /* Promises that `apply` only launches kernels and other work that a graph can record. Without
     * it Weft waits for the queue before each call, and products cannot be recorded. */
    bool recordable;
} weft_operator;

/* Makes a matrix-free matrix. Products and solvers take it like any other, and whatever needs its
 * entries gives WEFT_UNSUPPORTED. Call weft_matrix_values_changed when the operator changes. */
weft_status weft_matrix_from_operator(weft_queue *queue, const weft_operator *op,
                                      weft_matrix **matrix);

WEFT_END_API

#endif
