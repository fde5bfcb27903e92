/* The checks that the vector operations share. */
#ifndef WEFT_SPARSE_VECTOR_H
#define WEFT_SPARSE_VECTOR_H

#include "sparse/matrix.h"

/* Checks that kernels can use the vector, and that it has the shape and type of `like`. */
weft_status weft_check_on_device(weft_queue *queue, const char *name, weft_vector vector,
                                 weft_vector like);

/* Refuses a result that overlaps an input, unless each entry lies on its own counterpart. */
weft_status weft_check_in_place(weft_vector result, weft_vector input);

/* Refuses an imaginary part that the type cannot hold. */
weft_status weft_check_number(const char *name, weft_c128 number, weft_scalar scalar);

static inline weft_domain weft_each_entry(weft_vector vector) {
    return weft_range2(vector.cols, vector.rows);
}

#endif
