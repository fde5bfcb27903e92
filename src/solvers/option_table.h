/* The rows of the one table of options. Each family of methods keeps its own section. */
#ifndef WEFT_SOLVERS_OPTION_TABLE_H
#define WEFT_SOLVERS_OPTION_TABLE_H

#include <weft/solver.h>

/* An enum, a bool, a double and an int64_t. */
typedef enum { CHOICE, FLAG, REAL, COUNT } option_type;

typedef struct {
    const char *name; /* NULL ends a section */
    option_type type;
    size_t offset;              /* within weft_options */
    const char *const *choices; /* of a CHOICE, ended by NULL */
    const char *help;
} weft_option;

#endif
