/* What the gallery's unstructured problems share. */
#ifndef WEFT_SPARSE_GALLERY_GRAPH_H
#define WEFT_SPARSE_GALLERY_GRAPH_H

#include "sparse/gallery/problems.h"

/* A graph whose vertices each list the same number of edges, which count in both directions. */
typedef struct {
    int32_t vertices;
    int edges_each;
    bool with_values;
    /* Writes a vertex's edges, from `slot` on. */
    void (*list)(const void *context, int32_t vertex, weft_host_triplets *edges, int64_t slot);
    const void *context;
} weft_graph_source;

/* Makes the graph's matrix, with only the rows of `share` complete. Any vertex may have an edge to
 * those, so all are listed, a batch at a time, and the other edges dropped. */
weft_status weft_graph_matrix(const weft_graph_source *graph, weft_range_of_rows share,
                              weft_host_csr *out);

/* Drops the other rows. */
void weft_graph_keep_rows(weft_host_csr *matrix, weft_range_of_rows share);

/* Lists the items 0 to count - 1 by group: row g of the pattern `out` has those of group g. */
weft_status weft_graph_group(int64_t count, int64_t groups,
                             int32_t (*group_of)(int64_t item, const void *context),
                             const void *context, weft_host_csr *out);

/* Puts in out->columns the items in a stable order of their keys, which are spread over [0, 1). */
weft_status weft_graph_order(int64_t count, double (*key_of)(int64_t item), weft_host_csr *out);

/* Sets the diagonal entry of a row to `ground` less the sum of the others. */
void weft_graph_balance_row(weft_host_csr *matrix, int64_t row, double ground);

#endif
