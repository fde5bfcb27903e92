/* The kernel heap: blocks, reuse, exhaustion, and the ways to and from the host. */
#include <weft/heap.h>
WEFT_MODULE(heap)

typedef struct node {
    struct node *next, *shared;
    int64_t value;
} node;

static uint64_t scramble(uint64_t x) {
    x = (x ^ x >> 31) * 0x9E3779B97F4A7C15U;
    return x ^ x >> 29;
}

typedef struct {
    uint64_t *words;
    uint64_t count, mark;
} held;

/* Counts the words that have lost their mark, and frees the block. */
static int64_t vacate(WEFT_CONTEXT, weft_heap heap, held *place) {
    int64_t spoilt = 0;
    for (uint64_t w = 0; place->words && w < place->count; ++w)
        spoilt += place->words[w] != place->mark + w;
    weft_heap_free(heap, place->words);
    place->words = NULL;
    return spoilt;
}

/* Replaces `share` in 8 of the blocks by ones of `least` to `most` words, or by none if that is 0.
 * Each item does `turns` of that, so frees and allocations race. */
WEFT_KERNEL(churn, (weft_heap, heap), (held *, slots), (uint64_t, seed), (int, share), (int, turns),
            (uint64_t, least), (uint64_t, most), WEFT_SUM(int64_t, spoilt)) {
    WEFT_FOR(i)
        for (int turn = 0; turn < turns; ++turn) {
            const uint64_t dice = scramble(scramble(seed * 64 + turn) + i);
            if ((int)(dice >> 61) >= share)
                continue;
            weft_reduce_sum(spoilt, vacate(WEFT_HERE, heap, &slots[i]));
            held made = {NULL, least + (dice >> 8) % (most - least + 1), dice};
            made.words = most ? weft_heap_new_zeroed(heap, uint64_t, made.count) : NULL;
            for (uint64_t w = 0; made.words && w < made.count; ++w) {
                weft_reduce_sum(spoilt, made.words[w] != 0);
                made.words[w] = made.mark + w;
            }
            slots[i] = made;
        }
}

WEFT_KERNEL(ask, (weft_heap, heap), (int64_t, from), (int64_t, count), (int32_t **, blocks)) {
    WEFT_FOR(i)
        blocks[i] = i < from ? NULL : weft_heap_new(heap, int32_t, count + i);
}

/* Each item makes a ring of three, whose nodes all share one more. */
WEFT_KERNEL(make_rings, (weft_heap, heap), (node **, rings)) {
    WEFT_FOR(i) {
        node *nodes[4];
        for (int n = 0; n < 4; ++n)
            nodes[n] = weft_heap_new_zeroed(heap, node, 1);
        for (int n = 0; n < 3; ++n) {
            nodes[n]->next = nodes[(n + 1) % 3];
            nodes[n]->shared = nodes[3];
            nodes[n]->value = 3 * i + n;
        }
        rings[i] = nodes[0];
    }
}

static node *new_node(weft_heap heap, node *next, int64_t value) {
    node *made = weft_heap_new(heap, node, 1);
    if (made)
        made->next = next, made->shared = NULL, made->value = value;
    return made;
}

/* Drops a list's second node, and puts one in its place that holds the sum of all. */
WEFT_KERNEL(edit_lists, (weft_heap, heap), (node *const *, lists)) {
    WEFT_FOR(i) {
        int64_t sum = 0;
        for (const node *at = lists[i]; at; at = at->next)
            sum += at->value;
        node *second = lists[i]->next;
        lists[i]->next = new_node(heap, second->next, sum);
        weft_heap_free(heap, second);
    }
}
WEFT_END_MODULE

#include "support/device_test.h"

#include <stdlib.h>

enum { MIB = 1 << 20, ALL = 8 };

static weft_heap new_heap(size_t bytes) {
    weft_heap heap;
    assert_ok(weft_heap_create(test_queue, bytes, &heap));
    return heap;
}

static weft_heap_use usage(weft_heap heap) {
    weft_heap_use use;
    assert_ok(weft_heap_usage(heap, &use));
    return use;
}

static weft_domain heavy(int64_t n) {
    return weft_with_cost(weft_range(n), 64);
}

static void replace(weft_heap heap, held *slots, int n, int seed, int share, int turns, int least,
                    int most) {
    int64_t spoilt;
    assert_ok(churn(test_queue, heavy(n), heap, slots, seed, share, turns, least, most, &spoilt));
    assert_int_equal(spoilt, 0);
}

static void free_all(weft_heap heap, held *slots, int n) {
    replace(heap, slots, n, 0, ALL, 1, 0, 0);
    assert_int_equal(usage(heap).blocks, 0);
}

static int by_address(const void *a, const void *b) {
    const uintptr_t x = (uintptr_t)((const held *)a)->words,
                    y = (uintptr_t)((const held *)b)->words;
    return (x > y) - (x < y);
}

static void assert_apart(const held *device_slots, int n) {
    held *slots = from_device(device_slots, n * sizeof *slots);
    qsort(slots, n, sizeof *slots, by_address);
    for (int i = 0; i < n; ++i) {
        assert_non_null(slots[i].words);
        assert_int_equal((uintptr_t)slots[i].words % 16, 0);
        if (i)
            assert_true((uintptr_t)slots[i - 1].words + 8 * slots[i - 1].count <=
                            (uintptr_t)slots[i].words &&
                        slots[i - 1].words != slots[i].words);
    }
}

/* Each round allocates about as much as is live, so a heap that lost blocks would soon be full. */
static void churn_steadily(size_t capacity, int n, int most_words) {
    const weft_heap heap = new_heap(capacity);
    held *slots = device_array(n * sizeof *slots);
    replace(heap, slots, n, 0, ALL, 1, 0, most_words);
    size_t settled = 0;
    for (int round = 1; round <= 30; ++round) {
        replace(heap, slots, n, round, 3, 3, 0, most_words);
        settled = round == 10 ? usage(heap).reach : settled;
    }
    assert_apart(slots, n);
    const weft_heap_use use = usage(heap);
    assert_int_equal(use.blocks, n);
    assert_in_range(use.reach, use.used, settled + settled / 4);
    free_all(heap, slots, n);
    /* Nothing at all was lost, if the whole heap is one block again. */
    replace(heap, slots, 1, 0, ALL, 1, (int)(use.capacity / 8), (int)(use.capacity / 8));
    weft_heap_destroy(heap);
}

TEST(small_blocks_churn_without_overlap_or_growth) {
    churn_steadily(32 * MIB, 60000, 32);
}

TEST(mixed_blocks_churn_without_overlap_or_growth) {
    churn_steadily(16 * MIB, 600, 2000);
}

TEST(large_blocks_churn_without_overlap_or_growth) {
    churn_steadily(16 * MIB, 250, 6000);
}

TEST(freed_memory_serves_any_other_size) {
    static const int words[] = {2, 128, 4, 16384, 32, 2};
    const weft_heap heap = new_heap(4 * MIB);
    held *slots = device_array(4 * MIB / 16 * sizeof *slots);
    for (size_t i = 0; i < sizeof words / sizeof *words; ++i) {
        const int n = 2 * MIB / (8 * words[i]);
        replace(heap, slots, n, 1, ALL, 1, words[i], words[i]);
        assert_int_equal(usage(heap).used, 2 * MIB);
        free_all(heap, slots, n);
    }
    weft_heap_destroy(heap);
}

TEST(a_full_heap_reuses_single_blocks) {
    const int n = 64 * 1024 / 32;
    const weft_heap heap = new_heap(64 * 1024);
    held *slots = device_array((n + 1) * sizeof *slots);
    replace(heap, slots, n, 1, ALL, 1, 4, 4);
    for (int i = 0; i < n; i += 293)
        replace(heap, slots + i, 1, 2, ALL, 2, 4, 4);
    assert_apart(slots, n);
    int64_t spoilt;
    assert_fails(churn(test_queue, heavy(1), heap, slots + n, 0, ALL, 1, 4, 4, &spoilt),
                 WEFT_OUT_OF_MEMORY, "no room for 32 bytes");
    weft_heap_destroy(heap);
}

TEST(exhaustion_gives_null_and_leaves_the_heap_whole) {
    const int n = 50000;
    const weft_heap heap = new_heap(MIB);
    held *slots = device_array(n * sizeof *slots);
    int64_t spoilt;
    assert_fails(churn(test_queue, heavy(n), heap, slots, 1, ALL, 2, 1, 32, &spoilt),
                 WEFT_OUT_OF_MEMORY, "the heap has no room for");
    const held *found = from_device(slots, n * sizeof *slots);
    size_t blocks = 0;
    for (int i = 0; i < n; ++i)
        blocks += found[i].words != NULL;
    assert_int_equal(usage(heap).blocks, blocks);
    assert_in_range(usage(heap).used, MIB / 10 * 8, MIB);
    free_all(heap, slots, n);
    replace(heap, slots, 1, 0, ALL, 1, MIB / 8, MIB / 8);
    weft_heap_destroy(heap);
}

TEST(the_lowest_failing_item_is_reported_with_its_size) {
    const int n = 5000;
    const weft_heap heap = new_heap(MIB);
    int32_t **blocks = device_array(n * sizeof *blocks);
    assert_fails(raised(ask(test_queue, heavy(n), heap, 1234, 1000000, blocks)), WEFT_OUT_OF_MEMORY,
                 "item 1234: the heap has no room for 4004936 bytes");
    assert_memory_equal(from_device(blocks, n * sizeof *blocks), host_array(n * sizeof *blocks),
                        n * sizeof *blocks);
    static const int64_t absurd[] = {-1, INT64_MAX / 2};
    for (int i = 0; i < 2; ++i) {
        const weft_status launched = ask(test_queue, heavy(1), heap, 0, absurd[i], blocks);
        assert_fails(launches_wait() ? launched : weft_heap_acquire(heap), WEFT_OUT_OF_MEMORY,
                     "negative or overflows");
    }
    weft_heap_destroy(heap);
}

TEST(a_reset_frees_everything_also_in_a_graph) {
    const int n = 400;
    const weft_heap heap = new_heap(4 * MIB);
    int32_t **blocks = device_array(n * sizeof *blocks);
    weft_graph *graph;
    assert_ok(weft_graph_begin(test_queue));
    assert_ok(weft_heap_reset(heap));
    assert_ok(ask(test_queue, heavy(n), heap, 0, 1000, blocks));
    assert_ok(weft_graph_end(test_queue, &graph));
    for (int round = 0; round < 5; ++round)
        assert_ok(weft_graph_launch(graph));
    assert_int_equal(usage(heap).blocks, n);
    assert_ok(weft_heap_reset(heap));
    assert_int_equal(usage(heap).reach, 0);
    weft_graph_destroy(graph);
    weft_heap_destroy(heap);
}

TEST(the_host_walks_cycles_and_shared_nodes) {
    const int n = 3000;
    const weft_heap heap = new_heap(256 * MIB);
    node **device_rings = device_array(n * sizeof *device_rings);
    assert_ok(make_rings(test_queue, heavy(n), heap, device_rings));
    node **rings = from_device(device_rings, n * sizeof *rings);
    assert_ok(weft_heap_acquire(heap));
    for (int i = 0; i < n; ++i) {
        const node *at = rings[i];
        for (int hop = 0; hop < 3; ++hop, at = at->next) {
            assert_int_equal(at->value, 3 * i + hop);
            assert_ptr_equal(at->shared, rings[i]->shared);
        }
        assert_ptr_equal(at, rings[i]);
        assert_null(at->shared->next);
    }
    assert_in_range(usage(heap).moved, 4 * n * sizeof(node), 4 * MIB);
    weft_heap_destroy(heap);
}

TEST(a_kernel_edits_what_the_host_built) {
    const int n = 2000, nodes = 100; /* more than one of the parts in which the heap moves */
    const weft_heap heap = new_heap(64 * MIB);
    assert_ok(weft_heap_acquire(heap));
    node **lists = weft_heap_new_zeroed(heap, node *, n);
    for (int i = 0; i < n; ++i)
        for (int value = nodes; value; --value)
            lists[i] = new_node(heap, lists[i], (int64_t)i * value);
    assert_fails(edit_lists(test_queue, heavy(n), heap, lists), WEFT_INVALID_VALUE,
                 "call weft_heap_release first");
    assert_ok(weft_heap_release(heap));
    assert_fails(weft_wait(test_queue), WEFT_INVALID_VALUE, "'heap'");
    assert_ok(edit_lists(test_queue, heavy(n), heap, lists));

    assert_ok(weft_heap_acquire(heap));
    assert_int_equal(usage(heap).blocks, n * nodes + 1);
    for (int i = 0; i < n; ++i)
        for (int value = 1; lists[i]; ++value) {
            node *first = lists[i];
            assert_int_equal(first->value, i * (value == 2 ? nodes * (nodes + 1) / 2 : value));
            lists[i] = first->next;
            weft_heap_free(heap, first);
        }
    assert_ok(weft_heap_release(heap));
    assert_int_equal(usage(heap).blocks, 1);
    weft_heap_destroy(heap);
}

TEST(only_the_parts_in_use_move) {
    const weft_heap heap = new_heap(128 * MIB);
    assert_ok(weft_heap_acquire(heap));
    assert_int_equal(usage(heap).moved, 0);
    int *first = weft_heap_new(heap, int, 1);
    void *middle = weft_heap_alloc(heap, 40 * MIB);
    int *last = weft_heap_new(heap, int, 100);
    *first = 1, last[99] = 2;
    weft_heap_free(heap, middle);
    assert_ok(weft_heap_release(heap));
    int seen;
    assert_ok(weft_copy(test_queue, &seen, last + 99, sizeof seen));
    assert_int_equal(seen, 2);
    assert_ok(weft_heap_acquire(heap));
    assert_int_equal(usage(heap).moved, 4 * MIB);
    assert_int_equal(*first + last[99], 3);
    assert_ok(weft_heap_reset(heap));
    assert_non_null(weft_heap_alloc(heap, 128 * MIB));
    weft_heap_destroy(heap);
}

TEST(misuse_on_the_host_is_named) {
    weft_heap heap;
    assert_fails(weft_heap_create(test_queue, 0, &heap), WEFT_INVALID_VALUE, "0 bytes");
    assert_fails(weft_heap_create(NULL, MIB, &heap), WEFT_INVALID_VALUE, "queue is NULL");
    assert_fails(weft_heap_create(test_queue, MIB, NULL), WEFT_INVALID_VALUE, "NULL");
    assert_fails(weft_heap_create(test_queue, SIZE_MAX, &heap), WEFT_OUT_OF_MEMORY, "bytes");
    assert_fails(weft_heap_create(test_queue, test_device()->memory_bytes + 1, &heap),
                 WEFT_OUT_OF_MEMORY, "bytes");
    assert_fails(weft_heap_acquire(heap), WEFT_INVALID_VALUE, "not been created");
    weft_heap_destroy(heap);

    heap = new_heap(1);
    assert_null(weft_heap_alloc(heap, 1));
    assert_fails(weft_wait(test_queue), WEFT_INVALID_VALUE, "only after weft_heap_acquire");
    assert_fails(weft_heap_release(heap), WEFT_INVALID_VALUE, "not acquired");
    assert_ok(weft_heap_acquire(heap));
    assert_fails(weft_heap_acquire(heap), WEFT_INVALID_VALUE, "already");
    assert_null(weft_heap_alloc(heap, 77777));
    assert_fails(weft_wait(test_queue), WEFT_OUT_OF_MEMORY, "no room for 77777 bytes");
    char *block = weft_heap_alloc(heap, 32);
    const void *strays[] = {block + 16, block + 32, &heap};
    for (int i = 0; i < 3; ++i) {
        weft_heap_free(heap, strays[i]);
        assert_fails(weft_wait(test_queue), WEFT_INVALID_VALUE, "not from this heap");
    }
    assert_int_equal(usage(heap).blocks, 1);
    weft_heap_destroy(heap);
}

DEVICE_TESTS(cmocka_unit_test(small_blocks_churn_without_overlap_or_growth),
             cmocka_unit_test(mixed_blocks_churn_without_overlap_or_growth),
             cmocka_unit_test(large_blocks_churn_without_overlap_or_growth),
             cmocka_unit_test(freed_memory_serves_any_other_size),
             cmocka_unit_test(a_full_heap_reuses_single_blocks),
             cmocka_unit_test(exhaustion_gives_null_and_leaves_the_heap_whole),
             cmocka_unit_test(the_lowest_failing_item_is_reported_with_its_size),
             cmocka_unit_test(a_reset_frees_everything_also_in_a_graph),
             cmocka_unit_test(the_host_walks_cycles_and_shared_nodes),
             cmocka_unit_test(a_kernel_edits_what_the_host_built),
             cmocka_unit_test(only_the_parts_in_use_move),
             cmocka_unit_test(misuse_on_the_host_is_named))
