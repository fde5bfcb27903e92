/* Loading a shared library at run time, so that one binary runs with or without it. */
#ifndef WEFT_SUPPORT_LIBRARY_H
#define WEFT_SUPPORT_LIBRARY_H

#include <weft/status.h>

/* Loads the first of the libraries that opens, and its functions, into consecutive pointers. */
weft_status weft_load_library(const char *const *libraries, const char *const *functions,
                              void *table);

#endif
