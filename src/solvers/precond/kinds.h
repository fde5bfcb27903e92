/* The kinds of preconditioner but multigrid and the direct solver, and what they share. */
#ifndef WEFT_SOLVERS_PRECOND_KINDS_H
#define WEFT_SOLVERS_PRECOND_KINDS_H

#include "solvers/option_table.h"
#include "solvers/preconditioner.h"
#include "sparse/operations/operations.h"
#include "support/array.h"

#include <stdlib.h>

enum { WEFT_LARGEST_BLOCK = 32, WEFT_MAX_FILL_LEVEL = 16 };
enum { WEFT_SUBDOMAIN_ROWS = 1 << 16 }; /* of Schwarz, by default */

extern const weft_precond_kind weft_none_kind, weft_jacobi_kind, weft_user_kind,
    weft_polynomial_kind, weft_deflated_jacobi_kind, weft_inner_solver_kind;

/* These need the entries of a square matrix with some rows. weft_rank_local_kind stands for them,
 * and gives them the part of the matrix that lies within its rank. */
extern const weft_precond_kind weft_block_jacobi_kind, weft_gauss_seidel_kind, weft_ilu_kind,
    weft_ilut_kind, weft_approximate_inverse_kind, weft_schwarz_kind, weft_fields_kind;
extern const weft_precond_kind weft_rank_local_kind;
const weft_precond_kind *weft_local_kind_of(weft_precond precond);

/* ---- The diagonal ---- */

/* Of this rank's rows. Signs are those of the real parts. */
typedef struct {
    int64_t positive, negative;
    int64_t first_zero; /* the first row whose entry has no reciprocal, or INT64_MAX */
} weft_diagonal_signs;

/* Fills the device array `inverse` with the diagonal's reciprocals. Where there is none it takes
 * that of the row's largest entry, or else 1. `inverse` may be NULL; so may `signs`, and then it
 * does not wait. */
weft_status weft_invert_diagonal(const weft_matrix *matrix, void *inverse,
                                 weft_diagonal_signs *signs);

/* 1 or -1 if the whole diagonal has that sign, and otherwise 0. */
weft_status weft_diagonal_sign(const weft_matrix *matrix, int *sign);

/* The same, but it refuses a matrix that cannot be definite. */
weft_status weft_need_definite(const weft_preconditioner *self, int *sign);

/* ---- Preconditioners of parts of the matrix ---- */

/* part(i, j) = whole(rows[i], cols[j]) on the part's pattern. NULL stands for 0, 1, 2 and so on. */
weft_status weft_refill_part(const weft_matrix *whole, const int32_t *rows, const int32_t *cols,
                             weft_matrix *part);

/* The options for a part of Schwarz or of a form with two fields. They lack those that speak of the
 * whole matrix's rows and those that chose the part's `precond`,
 * so that nesting comes to an end. */
weft_options weft_options_of_part(const weft_preconditioner *self, weft_precond precond);

/* Builds one for `part`, and notes in `self` if it varies or waits. AUTO is IC or ILU. */
weft_status weft_inner_precond(weft_preconditioner *self, weft_matrix *part, weft_options options,
                               bool hermitian, weft_preconditioner **inner);

/* Appends a line to the text, with its name and what it says of itself. */
void weft_describe_inner(const weft_preconditioner *inner, const char *label, char *text,
                         size_t capacity);

/* ---- Small steps ---- */

/* Makes an explicit inverse ready for products after its values were written. */
weft_status weft_take_inverse(const weft_preconditioner *self, weft_matrix *inverse);

/* to[i] = scale[i] from[list[i]]. Without a `scale` that factor is absent. */
weft_status weft_gather_scaled(const weft_matrix *model, int64_t count, const void *scale,
                               const int32_t *list, const void *from, void *to);

static inline weft_status weft_new_precond_data(weft_preconditioner *self, size_t bytes) {
    self->data = calloc(1, bytes);
    return self->data ? WEFT_OK : weft_no_host_memory();
}

/* Puts `made` in the place of `*kept`, and passes `status` on. */
static inline weft_status weft_replace_matrix(weft_status status, weft_matrix **kept,
                                              weft_matrix **made) {
    weft_matrix_destroy(*kept);
    *kept = *made;
    *made = NULL;
    return status;
}

/* The pattern of A^power + I, with at most `longest` entries in a row. With `lower` it is the lower
 * triangle of that. */
weft_status weft_inverse_pattern(const weft_matrix *a, int64_t power, bool lower, int longest,
                                 weft_matrix **pattern);

#endif
