/* For tests of host matrices and their files. */
#ifndef HOST_MATRICES_H
#define HOST_MATRICES_H

#include "test.h"

#include <weft/io.h>

/* A path in a folder that is removed at exit. It is valid until the next call. */
const char *scratch_path(const char *name);

/* Write a scratch file and return its path. A name that ends in .gz makes it compressed. */
const char *scratch_bytes(const char *name, const void *bytes, size_t count);
const char *scratch_text(const char *name, const char *text);

/* A file's bytes and a terminator, to be freed. */
char *file_bytes(const char *path, size_t *count);

/* Sets how many threads the library uses for calls from this one. */
void use_host_threads(int count);

/* The next of a fixed sequence of random numbers. */
uint64_t random_bits(void);

/* The offsets start at 0 and never fall, and each row's columns ascend within range. */
void assert_canonical(const weft_host_csr *matrix);

/* The two have the same bits. */
void assert_same_csr(const weft_host_csr *got, const weft_host_csr *wanted);

/* The file reads as this matrix, given row by row, both as a sparse and as a dense one. */
void assert_reads_as(const char *path, weft_host_dense wanted);
#define REAL(rows, cols, ...) ((weft_host_dense){rows, cols, WEFT_F64, (double[]){__VA_ARGS__}})
#define COMPLEX(rows, cols, ...) ((weft_host_dense){rows, cols, WEFT_C128, (double[]){__VA_ARGS__}})

/* The file is refused with a message that contains `text`, and nothing is left to free. */
void assert_refused(const char *path, const char *text);

#endif
