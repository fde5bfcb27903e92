/* The two passes of the matrix product, in each of its shapes. The first stores the length of each
 * row of C in place of its offset. The second fills in C's values, and its columns unless they are
 * known. */
#ifndef WEFT_SPARSE_MULTIPLY_SHAPES_H
#define WEFT_SPARSE_MULTIPLY_SHAPES_H

#include "sparse/operations/multiply.h"
#include "sparse/operations/operations.h"

/* The entries in the longest rows of the factors. */
typedef struct {
    int64_t a, b;
} weft_row_limits;

/* ---- On a CPU. `longest_c` is C's longest row. ---- */

weft_status weft_count_product_cpu(weft_queue *queue, const weft_factors *factors,
                                   weft_row_limits longest);
weft_status weft_fill_product_cpu(weft_queue *queue, weft_scalar scalar,
                                  const weft_factors *factors, int64_t longest_c);

/* ---- On a wide device, by merging, where that pays ---- */

bool weft_merging_pays(const weft_queue *queue, const weft_factors *factors,
                       weft_row_limits longest);
weft_status weft_count_product_merging(weft_queue *queue, const weft_factors *factors);
weft_status weft_fill_product_merging(weft_queue *queue, weft_scalar scalar,
                                      const weft_factors *factors);

/* ---- On a wide device, with hash tables ---- */

weft_status weft_count_product_hashing(weft_queue *queue, const weft_factors *factors,
                                       weft_row_limits longest);
weft_status weft_fill_product_hashing(weft_queue *queue, weft_scalar scalar,
                                      const weft_factors *factors, int64_t longest_a,
                                      int64_t longest_c);

/* ---- On a wide device, the rows that fit no table. `longest_a` is A's longest row. ---- */

/* Makes an empty list. Free it even if this fails. */
weft_status weft_start_piece_list(weft_queue *queue, int64_t capacity, weft_piece_list *list);
void weft_free_piece_list(weft_queue *queue, weft_piece_list list);

/* Finds the columns of the listed rows, however many they are. It stores only their number, as the
 * first pass does, if C has no array of columns yet. */
weft_status weft_find_heavy_columns(weft_queue *queue, const weft_factors *factors,
                                    int64_t longest_a, weft_piece_list list);
/* The second pass, for the rows of C with more than `limit` entries. */
weft_status weft_fill_heavy_rows(weft_queue *queue, weft_scalar scalar, const weft_factors *factors,
                                 int64_t longest_a, int limit);

/* ---- Launching sub-groups ---- */

static inline int weft_subgroup_size(const weft_queue *queue) {
    return weft_device_describe(weft_queue_device(queue))->subgroup_size;
}

/* One row for each lane; or, if that would not fill the device, as few as keep its crews busy. */
int weft_rows_for_subgroup(const weft_queue *queue, int64_t rows, int crew_bits);

/* Teams for `jobs` that sub-groups take `each` at a time, with `bytes` of scratch. */
weft_domain weft_subgroup_teams(const weft_queue *queue, int64_t jobs, int each, int bytes);

#endif
