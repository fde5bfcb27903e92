/* What the ways of making a matrix share. */
#ifndef WEFT_SPARSE_ASSEMBLY_H
#define WEFT_SPARSE_ASSEMBLY_H

#include "sparse/matrix.h"

#include <weft/assembly.h>

/* Entry e of the matrix is the sum of the list's entries order[starts[e]..starts[e + 1]). */
struct weft_assembly {
    weft_queue *queue;
    weft_matrix *matrix;
    int64_t count;
    int base;
    int64_t *order;  /* NULL if the list was in order */
    int64_t *starts; /* NULL if it had no repeats */
};

WEFT_BEGIN_API /* for libweft_mpi */

/* Checks all but the arrays' contents. */
weft_status weft_check_entries(const weft_entries *list);

/* Refuses NULL arguments, and clears `*matrix`. */
weft_status weft_check_making(const weft_queue *queue, const void *source, weft_matrix **matrix);

/* Points `*array` at something that kernels can read. If that takes a copy, `*copy` is to be freed,
 * even on failure. A NULL array stays NULL. */
weft_status weft_stage(weft_queue *queue, const void **array, int64_t count, size_t size,
                       void **copy);

WEFT_END_API

/* Makes the assembly's matrix, without its values, from a list whose indices are on the device. */
weft_status weft_assemble_pattern(weft_assembly *assembly, const weft_entries *entries);

/* The failure for arrays with a row whose columns do not ascend. */
weft_status weft_refuse_unsorted(weft_queue *queue, const weft_csr *csr);

/* Refuses NaN and infinity in a matrix-free matrix's diagonal. */
weft_status weft_check_operator(const weft_matrix *matrix);

#endif
