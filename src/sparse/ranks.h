/* How solvers and their set-up reach the other ranks of a distributed matrix.
 *
 * A space is a range of indices dealt out to the ranks in order. A rank numbers its own from 0, and
 * after them its ghosts: those of other ranks that it keeps a copy of. A distributed matrix has a
 * row for each own index of `matrix->space`, and a column for each own index and ghost.
 *
 * On one rank the space is NULL, and the functions here do nothing or the obvious, so callers need
 * no branch. Otherwise all ranks make the same calls in the same order, even those with no rows.
 *
 * A rank that fails just returns its status, from anywhere. The others fail in their next call that
 * needs it, and all meet in the weft_ranks_agree that encloses the work. */
#ifndef WEFT_SPARSE_RANKS_H
#define WEFT_SPARSE_RANKS_H

#include "sparse/matrix.h"

WEFT_BEGIN_API /* for libweft_mpi, not for users */

/* ---- Failing together. A public call, and work whose failure the caller may survive, goes:
 *
 *     WEFT_TRY(weft_ranks_enter(space));
 *     return weft_ranks_agree(space, work());
 *
 * All ranks then have the status and message of the lowest one that failed. ---- */

weft_status weft_ranks_enter(const weft_space *space);
weft_status weft_ranks_agree(const weft_space *space, weft_status status);

/* ---- Spaces ---- */

/* A space on the same ranks, with `owned` indices here and no ghosts. */
weft_status weft_space_like(const weft_space *model, int64_t owned, weft_space **space);

/* Spaces never change, and count their holders. Neither call involves other ranks. */
weft_space *weft_space_hold(weft_space *space);
void weft_space_release(weft_space *space);

/* Makes a new matrix, whose sizes suit the space, a distributed one. It holds the space. */
void weft_matrix_distribute(weft_matrix *matrix, weft_space *space);

int64_t weft_ghost_count(const weft_space *space);
/* The global number of this rank's index 0. */
int64_t weft_first_index(const weft_space *space);
/* The indices of all ranks, which on one rank are its `owned`. */
int64_t weft_total_indices(const weft_space *space, int64_t owned);
/* How many ranks own any. */
int weft_busy_ranks(const weft_space *space);

/* ---- Sums and maxima over the ranks, in place ---- */

/* Of numbers on the host. */
weft_status weft_ranks_sum(const weft_space *space, double *values, int count);
weft_status weft_ranks_max(const weft_space *space, double *values, int count);

/* The 2-norm of the ranks' own 2-norms. */
weft_status weft_ranks_norm(const weft_space *space, double *norm);

/* Of numbers on the device, with products or other work but no other sum between the two calls. */
weft_status weft_ranks_sum_begin(weft_space *space, double *values, int count);
weft_status weft_ranks_sum_end(weft_space *space, double *values, int count);

/* ---- Device arrays with room for the ghosts. These wait, so they cannot go in a graph. ---- */

/* Fills in the ghosts of an array whose elements have `size` bytes. */
weft_status weft_exchange(weft_space *space, void *array, size_t size);

/* Adds each ghost to its owner's element, in a fixed order. The ghosts keep their values. */
weft_status weft_accumulate(weft_space *space, weft_scalar scalar, void *array);

/* ---- Rows of a CSR, whose columns stay ascending. It owns its arrays. ---- */

/* `csr` has a row for each own index of `rows`, and its columns are in `*cols`. It gains a row for
 * each ghost. The columns that those need are more ghosts, so `*cols` is replaced by a wider space,
 * and the ghost columns of the own rows are renumbered to suit. A failure changes nothing. */
weft_status weft_append_ghost_rows(weft_space *rows, weft_scalar scalar, weft_csr *csr,
                                   weft_space **cols);

/* The same in a copy, `all`, whose columns are in `wider`. The spaces must not be NULL. */
weft_status weft_fetch_rows(weft_space *rows, weft_space *cols, weft_scalar scalar,
                            const weft_csr *csr, weft_csr *all, weft_space **wider);

/* `csr` has a row for each own index and ghost of `rows`, and its columns are in `cols`, which has
 * the same own indices. Makes the matrix in which ghost rows have been added to their owners', with
 * a space of just the ghosts that it needs. The spaces must not be NULL. */
weft_status weft_fold_rows(weft_space *rows, weft_space *cols, weft_scalar scalar,
                           const weft_csr *csr, weft_matrix **matrix);

/* The numeric half: writes into the matrix that this pattern was folded to, which must then be told
 * that its values changed. With NULL spaces it copies the values. */
weft_status weft_fold_values(weft_space *rows, weft_space *cols, const weft_csr *csr,
                             weft_matrix *matrix);

/* ---- Overlapping, and moving to fewer ranks. These need a distributed matrix. ---- */

/* The square matrix of a rank's rows and `layers` of its neighbours', and the space of its rows.
 * The caller releases that even after a failure. */
weft_status weft_overlap_matrix(const weft_matrix *matrix, int64_t layers, weft_matrix **block,
                                weft_space **space);

/* Copies the matrix so that of each `group` consecutive ranks with rows, the first has them all. */
weft_status weft_gather_matrix(const weft_matrix *matrix, int group, weft_matrix **gathered,
                               weft_space **route);

/* Copies the own elements of a vector, of `size` bytes each, along that route, and back. */
weft_status weft_gather_vector(weft_space *route, size_t size, const void *spread, void *gathered);
weft_status weft_spread_vector(weft_space *route, size_t size, const void *gathered, void *spread);

WEFT_END_API

#endif
