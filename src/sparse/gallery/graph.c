#include "sparse/gallery/graph.h"

typedef struct {
    double (*key_of)(int64_t item);
    int64_t count;
} key_buckets;

weft_status weft_graph_allocate(weft_host_triplets *list, bool with_values) {
    list->row = weft_host_resize(NULL, list->count, sizeof *list->row);
    list->column = weft_host_resize(NULL, list->count, sizeof *list->column);
    list->values = with_values ? weft_host_resize(NULL, list->count, sizeof *list->values) : NULL;
    if (list->row && list->column && (list->values || !with_values))
        return WEFT_OK;
    weft_host_triplets_free(list);
    return WEFT_OUT_OF_MEMORY;
}

weft_status weft_graph_group(int64_t count, int64_t groups,
                             int32_t (*group_of)(int64_t item, const void *context),
                             const void *context, weft_host_csr *out) {
    weft_host_triplets members = {.rows = groups, .cols = count, .count = count};
    WEFT_TRY(weft_graph_allocate(&members, false));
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
