/* The preconditioners' names, and the kinds that live in this folder. */
#ifndef WEFT_SOLVERS_PRECOND_KINDS_H
#define WEFT_SOLVERS_PRECOND_KINDS_H

#include "solvers/preconditioner.h"

/* As on the command line, by weft_precond, and ended by NULL. */
extern const char *const weft_precond_names[];

#endif
