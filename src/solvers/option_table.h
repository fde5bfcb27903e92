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
    /* The range of a number.
     * 0, for the default, is always allowed, and `most` = 0 sets no limit. */
    double least, most;
} weft_option;

/* A section is defined in its family's file, declared here, and listed in options.c. */
extern const weft_option weft_krylov_section[];
extern const weft_option weft_direct_section[];
extern const weft_option weft_precond_section[];
extern const weft_option weft_multigrid_section[];

/* By weft_method and by weft_precond, each ended by NULL. */
extern const char *const weft_method_names[], *const weft_precond_names[];
extern const char *const weft_flag_names[]; /* the choices of a FLAG */

/* Gives an option that was left at 0 its default. */
#define WEFT_DEFAULT(option, usual) ((option) = (option) != 0 ? (option) : (usual))

#endif
