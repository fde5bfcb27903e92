/* Seeing what the solver chose, and running it again elsewhere. See docs/choosing.md. */
#ifndef WEFT_CHOICE_H
#define WEFT_CHOICE_H

#include <weft/solver.h>

WEFT_BEGIN_API

/* Lines for a person: what the solver saw in the matrix, what it has tried since the matrix's
 * values last changed, and why. They last until the solver's next call. */
const char *weft_solver_reasons(const weft_solver *solver);

/* Writes the options that are not at their defaults as `weft solve` takes them, such as
 * "--solver cg --precond amg". For a report's `chosen`, they run the method that ran last. */
weft_status weft_options_format(const weft_options *options, char *text, size_t capacity);

/* Saves a system for `weft solve`: A in STEM.mtx, b in STEM_b.mtx, the guess in STEM_guess.mtx, and
 * in STEM.sh the command that solves it with these options. `guess` and `options` may be NULL, and
 * the vectors may be in host or device memory. The matrix must be whole, with its entries. */
weft_status weft_dump_system(const char *stem, const weft_matrix *matrix, weft_vector b,
                             const weft_vector *guess, const weft_options *options);

/* Write the residuals of the solver's latest solve: as CSV, with a line for each column and
 * iteration, and as an SVG plot. `title` is UTF-8 text, or NULL. */
weft_status weft_write_history(const char *path, const weft_solver *solver);
weft_status weft_plot_history(const char *path, const weft_solver *solver, const char *title);

WEFT_END_API

#endif
