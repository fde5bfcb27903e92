/* Reverse Cuthill-McKee: a breadth-first search of each connected component from a far end of it
 * (found as George and Liu do), which meets neighbours by rising degree; and all that reversed. */
#include "sparse/operations/operations.h"
#include "support/array.h"
#include "support/lists.h"

#include <stdlib.h>

typedef struct {
    int64_t *offsets;
    int32_t *columns, *order;
    bool *seen;
    int64_t *keys; /* room to sort one row's neighbours */
} search_room;

/* A search fills `order` up to `end`. Its deepest level starts at `last_level`. */
typedef struct {
    int64_t end, last_level, depth;
} levels;

/* Orders rows by degree, and then by index. */
static int64_t key_of(const search_room *room, int32_t row) {
    return (room->offsets[row + 1] - room->offsets[row]) << 32 | row;
}

static int64_t append_neighbours(const search_room *room, int32_t row, bool sorts, int64_t end) {
    int64_t count = 0;
    for (int64_t k = room->offsets[row]; k < room->offsets[row + 1]; ++k) {
        const int32_t other = room->columns[k];
        if (!room->seen[other])
            room->keys[count++] = sorts ? key_of(room, other) : other;
        room->seen[other] = true;
    }
    if (sorts && count > 1)
        weft_sort_numbers(room->keys, count);
    for (int64_t i = 0; i < count; ++i)
        room->order[end++] = (int32_t)room->keys[i];
    return end;
}

static levels search(const search_room *room, int32_t root, bool sorts, int64_t begin) {
    levels found = {begin + 1, begin, 0};
    room->order[begin] = root;
    room->seen[root] = true;
    for (int64_t at = begin; at < found.end; ++found.depth) {
        found.last_level = at;
        for (const int64_t level_end = found.end; at < level_end; ++at)
            found.end = append_neighbours(room, room->order[at], sorts, found.end);
    }
    return found;
}

/* Moves to the deepest level's row of least degree for as long as that deepens the search. */
static int32_t far_end(const search_room *room, int32_t root, int64_t begin) {
    for (int64_t depth = 0;;) {
        const levels found = search(room, root, false, begin);
        for (int64_t at = begin; at < found.end; ++at)
            room->seen[room->order[at]] = false;
        if (found.depth <= depth)
            return root;
        depth = found.depth;
        int64_t least = INT64_MAX;
        for (int64_t at = found.last_level; at < found.end; ++at)
            least = weft_min(least, key_of(room, room->order[at]));
        root = (int32_t)least;
    }
}

static weft_status order_graph(weft_queue *queue, const weft_csr *graph, search_room *room,
                               int32_t *order) {
    const int64_t rows = graph->rows;
    room->offsets = malloc((rows + 1) * sizeof *room->offsets);
    room->columns = malloc((graph->entries + 1) * sizeof *room->columns);
    room->order = calloc(rows, sizeof *room->order);
    room->seen = calloc(rows, sizeof *room->seen);
    room->keys = malloc(rows * sizeof *room->keys);
    if (!room->offsets || !room->columns || !room->order || !room->seen || !room->keys)
        return weft_no_host_memory();
    WEFT_TRY(weft_copy(queue, room->offsets, graph->offsets, (rows + 1) * sizeof(int64_t)));
    WEFT_TRY(weft_copy(queue, room->columns, graph->columns, graph->entries * sizeof(int32_t)));
    int64_t placed = 0;
    for (int32_t row = 0; row < rows; ++row)
        if (!room->seen[row])
            placed = search(room, far_end(room, row, placed), true, placed).end;
    for (int64_t low = 0, high = rows - 1; low < high; ++low, --high) {
        const int32_t row = room->order[low];
        room->order[low] = room->order[high];
        room->order[high] = row;
    }
    return weft_copy(queue, order, room->order, rows * sizeof *order);
}

weft_status weft_matrix_rcm(const weft_matrix *matrix, int32_t *order) {
    WEFT_TRY(weft_check_square("reverse Cuthill-McKee", matrix));
    if (!matrix->csr.rows)
        return WEFT_OK;
    if (!order)
        return weft_fail(WEFT_INVALID_VALUE, "the place for the order is NULL");
    weft_csr graph = {0};
    search_room room = {0};
    weft_status status = weft_csr_graph(matrix->queue, &matrix->csr, &graph);
    status = status ? status : order_graph(matrix->queue, &graph, &room, order);
    weft_csr_free(matrix->queue, &graph);
    free(room.offsets);
    free(room.columns);
    free(room.order);
    free(room.seen);
    free(room.keys);
    return status;
}
