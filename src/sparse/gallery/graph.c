#include "sparse/gallery/graph.h"

#include <string.h>

typedef struct {
    double (*key_of)(int64_t item);
    int64_t count;
} key_buckets;

/* Frees the list if there is no room. */
static weft_status reserve(weft_host_triplets *list, int64_t count, bool with_values) {
    void *arrays[] = {list->row, list->column, list->values};
    bool failed = false;
    for (int i = 0; i < 2 + with_values; i++) {
        void *resized =
            weft_host_resize(arrays[i], count, i < 2 ? sizeof *list->row : sizeof *list->values);
        arrays[i] = resized ? resized : arrays[i];
        failed |= !resized;
    }
    list->row = arrays[0];
    list->column = arrays[1];
    list->values = arrays[2];
    if (failed)
        weft_host_triplets_free(list);
    return failed ? WEFT_OUT_OF_MEMORY : WEFT_OK;
}

/* Counts in those of the next `listed` edges that touch the share. */
static void keep_touching(weft_host_triplets *edges, int64_t listed, weft_range_of_rows share) {
    for (int64_t k = edges->count, end = k + listed; k < end; k++) {
        const int32_t row = edges->row[k], column = edges->column[k];
        if ((row < share.first || row >= share.end) &&
            (column < share.first || column >= share.end))
            continue;
        if (edges->values)
            edges->values[edges->count] = edges->values[k];
        edges->row[edges->count] = row;
        edges->column[edges->count++] = column;
    }
}

weft_status weft_graph_matrix(const weft_graph_source *graph, weft_range_of_rows share,
                              weft_host_csr *out) {
    const int64_t count = graph->vertices, batch = share.end - share.first + 1024;
    weft_host_triplets edges = {.rows = count, .cols = count, .mirror = WEFT_MIRROR_SAME};
    for (int64_t first = 0; first < count; first += batch) {
        const int64_t vertices = count - first < batch ? count - first : batch;
        const int64_t listed = vertices * graph->edges_each;
        WEFT_TRY(reserve(&edges, edges.count + listed, graph->with_values));
#pragma omp parallel for if (listed > WEFT_HOST_PARALLEL_ITEMS)
        for (int64_t i = 0; i < vertices; i++)
            graph->list(graph->context, (int32_t)(first + i), &edges,
                        edges.count + i * graph->edges_each);
        keep_touching(&edges, listed, share);
    }
    return weft_host_assemble(&edges, out);
}

void weft_graph_keep_rows(weft_host_csr *matrix, weft_range_of_rows share) {
    const int64_t start = matrix->offsets[share.first], count = matrix->offsets[share.end] - start;
    matrix->rows = share.end - share.first;
    if (!share.first)
        return;
    for (int64_t row = 0; row <= matrix->rows; row++)
        matrix->offsets[row] = matrix->offsets[share.first + row] - start;
    memmove(matrix->columns, matrix->columns + start, count * sizeof *matrix->columns);
    memmove(matrix->values, (double *)matrix->values + start, count * sizeof(double));
}

weft_status weft_graph_group(int64_t count, int64_t groups,
                             int32_t (*group_of)(int64_t item, const void *context),
                             const void *context, weft_host_csr *out) {
    weft_host_triplets members = {.rows = groups, .cols = count, .count = count};
    WEFT_TRY(reserve(&members, count, false));
#pragma omp parallel for if (count > WEFT_HOST_PARALLEL_ITEMS)
    for (int64_t item = 0; item < count; item++) {
        members.row[item] = group_of(item, context);
        members.column[item] = (int32_t)item;
    }
    return weft_host_assemble(&members, out);
}

static int32_t bucket_of(int64_t item, const void *context) {
    const key_buckets *buckets = context;
    return (int32_t)(buckets->key_of(item) * (double)buckets->count);
}

/* A bucket sort, with about one item to a bucket. */
weft_status weft_graph_order(int64_t count, double (*key_of)(int64_t item), weft_host_csr *out) {
    WEFT_TRY(weft_graph_group(count, count, bucket_of, &(key_buckets){key_of, count}, out));
    int32_t *order = out->columns;
#pragma omp parallel for if (count > WEFT_HOST_PARALLEL_ITEMS)
    for (int64_t bucket = 0; bucket < count; bucket++) {
        const int64_t first = out->offsets[bucket];
        for (int64_t k = first + 1; k < out->offsets[bucket + 1]; k++) {
            const int32_t item = order[k];
            const double key = key_of(item);
            int64_t slot = k;
            for (; slot > first && key_of(order[slot - 1]) > key; slot--)
                order[slot] = order[slot - 1];
            order[slot] = item;
        }
    }
    return WEFT_OK;
}

void weft_graph_balance_row(weft_host_csr *matrix, int64_t row, double ground) {
    double *values = matrix->values, sum = 0;
    int64_t diagonal = 0;
    for (int64_t k = matrix->offsets[row]; k < matrix->offsets[row + 1]; k++) {
        if (matrix->columns[k] == row)
            diagonal = k;
        else
            sum += values[k];
    }
    values[diagonal] = ground - sum;
}
