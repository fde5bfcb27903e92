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
static void list_edges(weft_host_triplets *edges, int32_t vertex, const int32_t *ranked) {
    int64_t slot = (int64_t)vertex * (EDGES + 1);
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

weft_status weft_make_powerlaw(int n, weft_host_csr *out) {
    const int32_t count = n * n * n;
    weft_host_csr ranking;
    WEFT_TRY(weft_graph_order(count, rank_key, &ranking));
    weft_host_triplets edges = {.rows = count,
                                .cols = count,
                                .count = (int64_t)count * (EDGES + 1),
                                .mirror = WEFT_MIRROR_SAME};
    const weft_status status = weft_graph_allocate(&edges, true);
    if (!status) {
#pragma omp parallel for if (count > WEFT_HOST_PARALLEL_ITEMS)
        for (int32_t vertex = 0; vertex < count; vertex++)
            list_edges(&edges, vertex, ranking.columns);
    }
    weft_host_csr_free(&ranking);
    WEFT_TRY(status);
    WEFT_TRY(weft_host_assemble(&edges, out));
#pragma omp parallel for if (count > WEFT_HOST_PARALLEL_ITEMS)
    for (int32_t vertex = 0; vertex < count; vertex++)
        weft_graph_balance_row(out, vertex,
                               weft_gallery_uniform(vertex, WEFT_STREAM_GROUND) < grounded_share);
    return WEFT_OK;
}
