/* Neighbour lists for a million particles, which crowd towards one side of a unit cube. Each list
 * is allocated at its own length. The host checks a sample against a search of all particles. */
#include <weft/heap.h>
WEFT_MODULE(neighbour_lists)

enum { CELLS = 96 }; /* along each axis; neighbours are less than a cell's width apart */

/* Whole numbers, so that all devices agree about who is near. A cell is 256 wide. */
typedef struct {
    int32_t x, y, z;
    int32_t next; /* in the same cell, or -1 */
} particle;

static bool are_near(const particle *a, const particle *b) {
    const int32_t x = a->x - b->x, y = a->y - b->y, z = a->z - b->z;
    return a != b && x * x + y * y + z * z < 256 * 256;
}

static int32_t cell_at(int32_t x, int32_t y, int32_t z) {
    return (z * CELLS + y) * CELLS + x;
}

WEFT_KERNEL(bin, (particle *, all), (int32_t *, cells)) {
    WEFT_FOR(i) {
        const int32_t cell = cell_at(all[i].x / 256, all[i].y / 256, all[i].z / 256);
        all[i].next = weft_atomic_exchange(&cells[cell], (int32_t)i);
    }
}

/* Counts a particle's neighbours, and stores the first `room` of them. */
static int gather(const particle *p, const particle *all, const int32_t *cells, int32_t *list,
                  int room) {
    int count = 0;
    for (int around = 0; around < 27; ++around) {
        const int32_t x = p->x / 256 + around % 3 - 1, y = p->y / 256 + around / 3 % 3 - 1,
                      z = p->z / 256 + around / 9 - 1;
        if ((x | y | z) < 0 || x == CELLS || y == CELLS || z == CELLS)
            continue;
        for (int32_t j = cells[cell_at(x, y, z)]; j >= 0; j = all[j].next)
            if (are_near(p, &all[j]) && count++ < room)
                list[count - 1] = j;
    }
    return count;
}

WEFT_KERNEL(make_lists, (weft_heap, heap), (const particle *, all), (const int32_t *, cells),
            (int32_t **, lists), WEFT_SUM(int64_t, total)) {
    WEFT_FOR(i) {
        const int count = gather(&all[i], all, cells, NULL, 0);
        lists[i] = weft_row_new(heap, int32_t, count);
        if (lists[i])
            weft_reduce_sum(total, gather(&all[i], all, cells, lists[i], count));
    }
}
WEFT_END_MODULE

#include <weft/memory.h>

enum { N = 1000000 };

/* In order of z, as a simulation keeps its particles roughly sorted. */
static void scatter(particle *all) {
    uint64_t dice = 1;
    for (int i = 0; i < N; ++i) {
        dice = dice * 6364136223846793005U + 1442695040888963407U;
        all[i] = (particle){(int32_t)((dice >> 44) % (256 * CELLS)),
                            (int32_t)((dice >> 20) % (256 * CELLS)),
                            (int32_t)(256 * CELLS * sqrt((double)i / N)), -1};
    }
}

static bool list_is_right(const particle *all, int i, const int32_t *list) {
    int64_t count = 0, sum = 0;
    for (int j = 0; j < N; ++j)
        if (are_near(&all[i], &all[j]))
            ++count, sum += j;
    for (int64_t k = 0; k < weft_row_length(list); ++k)
        sum -= list[k];
    return count == weft_row_length(list) && !sum;
}

int main(void) {
    const size_t cell_bytes = sizeof(int32_t) * CELLS * CELLS * CELLS;
    weft_queue *queue;
    weft_heap heap;
    particle *all;
    int32_t *cells, **lists;
    int64_t total;
    if (weft_queue_create(NULL, &queue) || weft_heap_create(queue, 128 << 20, &heap) ||
        weft_new_shared(queue, &all, N) || weft_new_shared(queue, &lists, N) ||
        weft_new(queue, &cells, CELLS * CELLS * CELLS) || weft_memset(queue, cells, -1, cell_bytes))
        return fprintf(stderr, "neighbour_lists: %s\n", weft_message()), 1;
    scatter(all);
    if (bin(queue, weft_range(N), all, cells) ||
        make_lists(queue, weft_with_cost(weft_range(N), 256), heap, all, cells, lists, &total) ||
        weft_heap_acquire(heap))
        return fprintf(stderr, "neighbour_lists: %s\n", weft_message()), 1;

    int64_t listed = 0, longest = 0, wrong = 0;
    for (int i = 0; i < N; ++i) {
        listed += weft_row_length(lists[i]);
        longest = weft_row_length(lists[i]) > longest ? weft_row_length(lists[i]) : longest;
        wrong += i % 9973 == 0 && !list_is_right(all, i, lists[i]);
    }
    printf("%" PRId64 " neighbours, up to %" PRId64 " in a list; %" PRId64 " sampled lists wrong\n",
           listed, longest, wrong);
    weft_free(queue, all);
    weft_free(queue, cells);
    weft_free(queue, lists);
    weft_heap_destroy(heap);
    weft_queue_destroy(queue);
    return wrong || listed != total || total % 2;
}
