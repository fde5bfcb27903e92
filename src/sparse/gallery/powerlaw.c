/* The Laplacian of a random graph. Each vertex has 8 edges, to the vertices of rank count * u^3 for
 * uniform u, in a random ranking. One vertex in a hundred is grounded. */
#include "sparse/gallery/graph.h"

enum { EDGES = 8 };

static const double grounded_share = 0.01;

static double rank_key(int64_t vertex) {
    return weft_gallery_uniform(vertex, WEFT_STREAM_LABEL);
}

/* Lists a vertex's edges and a place for its diagonal. All go in the lower triangle, so that both
 * images of a repeated edge are summed in the same order. */
static void list_edges(const void *ranking, int32_t vertex, weft_host_triplets *edges,
                       int64_t slot) {
    const int32_t *ranked = ranking;
    for (int k = 0; k <= EDGES; k++, slot++) {
        const int64_t edge = (int64_t)vertex * EDGES + k;
        const double u = weft_gallery_uniform(edge, WEFT_STREAM_TARGET);
        const int32_t other =
            k < EDGES ? ranked[(int64_t)((double)edges->rows * (u * u * u))] : vertex;
        edges->row[slot] = vertex > other ? vertex : other;
        edges->column[slot] = vertex > other ? other : vertex;
        edges->values[slot] = -(0.5 + weft_gallery_uniform(edge, WEFT_STREAM_WEIGHT));
    }
}

weft_status weft_make_powerlaw(int n, weft_range_of_rows share, weft_host_csr *out) {
    const int32_t count = n * n * n;
    weft_host_csr ranking;
    WEFT_TRY(weft_graph_order(count, rank_key, &ranking));
    const weft_status status = weft_graph_matrix(
        &(weft_graph_source){count, EDGES + 1, true, list_edges, ranking.columns}, share, out);
    weft_host_csr_free(&ranking);
    WEFT_TRY(status);
#pragma omp parallel for if (count > WEFT_HOST_PARALLEL_ITEMS)
    for (int64_t vertex = share.first; vertex < share.end; vertex++)
        weft_graph_balance_row(out, vertex,
                               weft_gallery_uniform(vertex, WEFT_STREAM_GROUND) < grounded_share);
    weft_graph_keep_rows(out, share);
    return WEFT_OK;
}
