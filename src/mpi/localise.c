/* From global indices to a rank's own numbers. Only the distinct ghosts come to the host. */
#define WEFT_SINGLE_ISA 1
#include <weft/kernel.h>
WEFT_MODULE(localise)

typedef struct {
    const void *indices;
    int32_t bytes, base;
    int64_t first, owned, total;
} global_list;

/* From 0. One below the base wraps round, and so is too large. */
WEFT_INLINE uint64_t global_at(global_list list, int64_t k) {
    const int64_t index =
        list.bytes == 8 ? ((const int64_t *)list.indices)[k] : ((const int32_t *)list.indices)[k];
    return (uint64_t)index - list.base;
}

WEFT_INLINE bool is_foreign(global_list list, int64_t k) {
    return global_at(list, k) - list.first >= (uint64_t)list.owned;
}

WEFT_KERNEL(count_foreign, (global_list, list), WEFT_SUM(int64_t, count),
            WEFT_MIN(int64_t, first_outside)) {
    WEFT_FOR(k) {
        weft_reduce_sum(count, is_foreign(list, k));
        weft_reduce_min(first_outside, global_at(list, k) < (uint64_t)list.total ? INT64_MAX : k);
    }
}

WEFT_KERNEL(read_global, (global_list, list), WEFT_MAX(int64_t, index)) {
    WEFT_FOR(k)
        weft_reduce_max(index, (int64_t)(global_at(list, k) + list.base));
}

/* In any order, as they are sorted next. */
WEFT_KERNEL(list_foreign, (global_list, list), (int64_t *, cursor), (int64_t *, foreign)) {
    WEFT_FOR(k)
        if (is_foreign(list, k))
            foreign[weft_atomic_add(cursor, (int64_t)1)] = (int64_t)global_at(list, k);
}

WEFT_KERNEL(mark_distinct, (const int64_t *, sorted), (uint8_t *, marks)) {
    WEFT_FOR(k)
        marks[k] = !k || sorted[k] != sorted[k - 1];
}

WEFT_KERNEL(number_locally, (global_list, list), (const int64_t *, ghosts), (int64_t, count),
            (int32_t *, numbers)) {
    WEFT_FOR(k) {
        const int64_t index = (int64_t)global_at(list, k);
        const bool foreign = is_foreign(list, k);
        int64_t low = 0;
        for (int64_t high = foreign ? count : 0; low < high;) {
            const int64_t middle = low + (high - low) / 2;
            if (ghosts[middle] < index)
                low = middle + 1;
            else
                high = middle;
        }
        numbers[k] = (int32_t)((foreign ? list.owned + low : index - list.first) + list.base);
    }
}

WEFT_END_MODULE

#include "mpi/context.h"
#include "sparse/assembly/assembly.h"

#include <stdlib.h>
#include <weft/algorithms.h>

typedef struct {
    int64_t *foreign, *ghosts; /* on the device: each use, and each index once */
    uint8_t *marks;
    int64_t count;
    weft_name *names;
} search;

static weft_status find_ghosts(weft_queue *queue, const char *what, global_list list, int64_t count,
                               search *found) {
    int64_t uses, outside, index;
    WEFT_TRY(count_foreign(queue, weft_range(count), list, &uses, &outside));
    if (outside < count) {
        WEFT_TRY(read_global(queue, weft_span(outside, outside + 1), list, &index));
        return weft_fail(WEFT_INVALID_VALUE,
                         "entry %" PRId64 " has the %s %" PRId64 ", outside %d to %" PRId64,
                         outside + list.base, what, index, list.base, list.total + list.base - 1);
    }
    WEFT_TRY(weft_new(queue, &found->foreign, uses + 1));
    WEFT_TRY(weft_new(queue, &found->ghosts, uses));
    WEFT_TRY(weft_new(queue, &found->marks, uses));
    int64_t *cursor = found->foreign + uses;
    WEFT_TRY(weft_memset(queue, cursor, 0, sizeof *cursor));
    WEFT_TRY(list_foreign(queue, weft_range(count), list, cursor, found->foreign));
    WEFT_TRY(weft_sort(queue, WEFT_INT64, found->foreign, uses));
    WEFT_TRY(mark_distinct(queue, weft_range(uses), found->foreign, found->marks));
    return weft_select_typed(queue, found->foreign, found->marks, found->ghosts, uses,
                             &found->count);
}

static weft_status localise(const weft_space *bare, weft_global_indices given, search *found,
                            weft_space **space, int32_t **local) {
    weft_queue *queue = bare->queue;
    const global_list list = {given.indices, given.bytes, given.base,
                              bare->first,   bare->owned, bare->total};
    WEFT_TRY(find_ghosts(queue, given.what, list, given.count, found));
    WEFT_TRY(weft_new_host(&found->names, found->count));
    WEFT_TRY(weft_copy(queue, found->names, found->ghosts, found->count * sizeof *found->names));
    WEFT_TRY(weft_mpi_find_owners(bare, found->names, found->count));
    WEFT_TRY(weft_space_with_ghosts(bare, found->names, found->count, space));
    WEFT_TRY(weft_new(queue, local, given.count));
    return number_locally(queue, weft_range(given.count), list, found->ghosts, found->count,
                          *local);
}

weft_status weft_mpi_localise(const weft_space *bare, weft_global_indices list, weft_space **space,
                              int32_t **local) {
    weft_queue *queue = bare->queue;
    search found = {0};
    void *copy = NULL;
    weft_status status = weft_stage(queue, &list.indices, list.count, list.bytes, &copy);
    status = status ? status : localise(bare, list, &found, space, local);
    weft_free_all(queue, copy, found.foreign, found.ghosts, found.marks);
    free(found.names);
    return status;
}
