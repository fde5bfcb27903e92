/* SuiteSparse, loaded at run time. Its routines take columns, so they are given the rows, factorize
 * the transpose, and are asked for transposed solves. */
#ifndef WEFT_SOLVERS_SUITESPARSE_H
#define WEFT_SOLVERS_SUITESPARSE_H

#include "solvers/direct/direct.h"

#include <pthread.h>

typedef struct {
    const char *name; /* "klu" */
    int version;
    const char *const *functions;
    void *table;
    bool loaded;
} suitesparse_library;

/* Defines `table`, with a typed pointer for each function in LIST, and `library`,
 * which fills it. */
#define FUNCTION_POINTER(name) __typeof__(name) *name;
#define FUNCTION_NAME(name) #name,
#define SUITESPARSE_LIBRARY(table, version, LIST)                      \
    static struct { LIST(FUNCTION_POINTER) } table;                    \
    static const char *const functions[] = {LIST(FUNCTION_NAME) NULL}; \
    static suitesparse_library library = {#table, version, functions, &table, false}

/* WEFT_UNSUPPORTED says what is missing. */
weft_status weft_load_suitesparse(suitesparse_library *library);

/* Between these two, BLAS and SuiteSparse's own loops stay on the calling thread. */
typedef struct {
    int threads, levels;
} serial_section;
serial_section weft_enter_serial(void);
void weft_leave_serial(serial_section section);

static inline weft_status weft_suitesparse_failure(const char *name, bool memory, long code) {
    return memory ? weft_fail(WEFT_OUT_OF_MEMORY, "out of host memory for %s's factors", name)
                  : weft_fail(WEFT_UNSUPPORTED, "%s failed with status %ld", name, code);
}

#endif
