/* Arrays of integers and doubles in binary files. */
#ifndef WEFT_IO_BINARY_H
#define WEFT_IO_BINARY_H

#include "io/formats.h"

/* How a file stores its numbers. */
typedef struct {
    bool big_endian; /* or else as this machine does */
    int integer_bytes;
} weft_binary_layout;

/* Reads `count` integers into `to`. `what` names them in a message. */
weft_status weft_binary_read_few(weft_input *input, weft_binary_layout layout, const char *what,
                                 int count, int64_t *to);

/* The next three allocate as the data arrives, and leave the array to the caller on failure too. */

/* Reads `count` integers, and leaves `lead` items unset before them. */
weft_status weft_binary_read_integers(weft_input *input, weft_binary_layout layout,
                                      const char *what, int64_t lead, int64_t count, int64_t **to);

/* Reads `count` values. No format says whether they are complex: they are if `count` doubles do not
 * reach the end of the object, which `at_end` tells from the bytes that follow. */
weft_status weft_binary_read_values(weft_input *input, weft_binary_layout layout, int64_t count,
                                    bool (*at_end)(const weft_input *input), void **to,
                                    weft_scalar *scalar);

/* Reads the columns and values that follow the offsets of `matrix`, checks them, sorts its rows. */
weft_status weft_binary_read_entries(weft_input *input, weft_binary_layout layout, int64_t declared,
                                     bool (*at_end)(const weft_input *input),
                                     weft_host_csr *matrix);

/* A matrix or vector in a file, for reading in parts. */
typedef struct {
    int64_t rows, cols, entries;
    bool is_dense, has_lengths;            /* of the rows, in place of offsets */
    weft_binary_layout layout, row_layout; /* of columns, and of those */
    bool (*at_end)(const weft_input *input);
    int64_t start; /* of its arrays */
    weft_scalar scalar;
} weft_binary_object;

/* Fills in the last two members of an object whose header has just been read, and moves past it. */
weft_status weft_binary_pass_object(weft_input *input, weft_binary_object *object);
weft_status weft_binary_read_part(weft_input *input, weft_transport *transport,
                                  const weft_binary_object *object, weft_file_part *part);

/* An array to write, and the layout to write it in. */
typedef struct {
    weft_binary_layout layout;
    enum { WEFT_BINARY_INT32, WEFT_BINARY_INT64, WEFT_BINARY_DIFFERENCES } kind;
    const void *items; /* for differences, count + 1 of int64_t */
    int64_t count;
} weft_binary_integers;

weft_status weft_binary_write_integers(const weft_output *output, weft_binary_integers integers);

/* Writes the values in double precision, row by row. */
weft_status weft_binary_write_values(const weft_output *output, weft_binary_layout layout,
                                     weft_host_dense values);

/* Writes the columns of a matrix, then its values. */
weft_status weft_binary_write_entries(const weft_output *output, weft_binary_layout layout,
                                      const weft_host_csr *matrix);

#endif
