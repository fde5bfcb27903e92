/* What the gallery's unstructured problems share. */
#ifndef WEFT_SPARSE_GALLERY_GRAPH_H
#define WEFT_SPARSE_GALLERY_GRAPH_H

#include "sparse/gallery/problems.h"

/* Allocates the triplets that `list` describes. Frees them on failure. */
weft_status weft_graph_allocate(weft_host_triplets *list, bool with_values);

/* Lists the items 0 to count - 1 by group: row g of the pattern `out` has those of group g. */
weft_status weft_graph_group(int64_t count, int64_t groups,
                             int32_t (*group_of)(int64_t item, const void *context),
                             const void *context, weft_host_csr *out);

/* Puts in out->columns the items in a stable order of their keys, which are spread over [0, 1). */
weft_status weft_graph_order(int64_t count, double (*key_of)(int64_t item), weft_host_csr *out);

/* Sets the diagonal entry of a row to `ground` less the sum of the others. */
void weft_graph_balance_row(weft_host_csr *matrix, int64_t row, double ground);

#endif
