/* A copy between layouts, as loops over words. Dimensions that are adjacent on both sides merge. If
 * the sides differ in their fastest dimension, tiles go through scratch memory, so that both
 * are read and written along their own. */
#include <weft/kernel/bits.h>
WEFT_MODULE(view_rearrange)

/* One loop of the copy. Strides count words. */
typedef struct {
    int64_t extent, to, from;
} axis;

typedef struct {
    _Alignas(16) uint64_t halves[2];
} double_word;

enum { TILE = 32, PITCH = TILE + 1 /* so that a column lies in different banks */ };

WEFT_INLINE int64_t tiles_in(int64_t extent, int tile) {
    return (extent + tile - 1) / tile;
}

/* clang-format off */
#define DEFINE_KERNELS(bytes, word)                                                               \
    WEFT_KERNEL(copy_##bytes, (word *, to), (const word *, from), (axis, z), (axis, y), (axis, x)) { \
        WEFT_FOR_SIMD(k, j, i)                                                                    \
            (to + (k * z.to + j * y.to))[i * x.to] = (from + (k * z.from + j * y.from))[i * x.from]; \
    }                                                                                             \
    /* One lane's share of a line. A lane that is alone gets a loop that vectorises. */           \
    WEFT_INLINE void line_##bytes(word *WEFT_RESTRICT to, int64_t to_stride, const word *from,    \
                                  int64_t from_stride, int count, int lane, int across) {         \
        if (across == 1 && count == TILE && to_stride == 1 && from_stride == 1)                   \
            memcpy(to, from, TILE * sizeof(word));                                                \
        else if (across == 1)                                                                     \
            for (int n = 0; n < count; ++n)                                                       \
                to[n * to_stride] = from[n * from_stride];                                        \
        else                                                                                      \
            for (int n = lane % TILE; n < count; n += TILE)                                       \
                to[n * to_stride] = from[n * from_stride];                                        \
    }                                                                                             \
    /* `to` is fastest along x and `from` along y. A tile is `rows` long in x. */                 \
    WEFT_KERNEL(transpose_##bytes, (word *, to), (const word *, from), (axis, z), (axis, y),      \
                (axis, x), (int, rows)) {                                                         \
        const int64_t x_tiles = tiles_in(x.extent, rows), y_tiles = tiles_in(y.extent, TILE);     \
        const int across = weft_min(weft_team_size(), TILE), down = weft_team_size() / across;    \
        WEFT_TEAMS(team) {                                                                        \
            const int64_t strip = team / y_tiles, k = strip / x_tiles;                            \
            const int64_t j0 = (team - strip * y_tiles) * TILE, i0 = (strip - k * x_tiles) * rows; \
            const int ni = (int)weft_min(x.extent - i0, rows);                                    \
            const int nj = (int)weft_min(y.extent - j0, TILE);                                    \
            const word *source = from + (k * z.from + j0 * y.from + i0 * x.from);                 \
            word *target = to + (k * z.to + j0 * y.to + i0 * x.to);                               \
            word *tile = weft_scratch(word, 0);                                                   \
            WEFT_LANES(lane)                                                                      \
                for (int i = lane / TILE; i < ni; i += down)                                      \
                    line_##bytes(tile + i * PITCH, 1, source + i * x.from, y.from, nj, lane, across); \
            weft_barrier();                                                                       \
            WEFT_LANES(lane)                                                                      \
                for (int j = lane / TILE; j < nj; j += down)                                      \
                    line_##bytes(target + j * y.to, x.to, tile + j, PITCH, ni, lane, across);     \
        }                                                                                         \
    }
/* clang-format on */
DEFINE_KERNELS(1, uint8_t)
DEFINE_KERNELS(2, uint16_t)
DEFINE_KERNELS(4, uint32_t)
DEFINE_KERNELS(8, uint64_t)
DEFINE_KERNELS(16, double_word)
WEFT_END_MODULE

#include "algorithms/view_rearrange.h"

#include <stdlib.h>

enum {
    MAX_AXES = WEFT_VIEW_MAX_RANK + 1, /* one more for the words of an element */
    SHORT_AXIS = 8,
    WIDE_TEAM = 4 * TILE
};

/* axes[0] is the innermost loop. Those from 3 on are loops over launches. */
typedef struct {
    axis axes[MAX_AXES];
    int count, word_bytes;
    bool transposes;
} loops;

void weft_order_dimensions(const weft_shape *shape, int *order) {
    for (int d = 0; d < WEFT_VIEW_MAX_RANK; ++d) {
        int place = d;
        for (; place && llabs(shape->stride[order[place - 1]]) >= llabs(shape->stride[d]); --place)
            order[place] = order[place - 1];
        order[place] = d;
    }
}

static void add_axis(loops *plan, axis next) {
    axis *last = plan->count ? &plan->axes[plan->count - 1] : NULL;
    if (next.extent == 1)
        return;
    if (last && next.to == last->extent * last->to && next.from == last->extent * last->from)
        last->extent *= next.extent;
    else
        plan->axes[plan->count++] = next;
}

static void swap_axes(loops *plan, int a, int b) {
    const axis kept = plan->axes[a];
    plan->axes[a] = plan->axes[b];
    plan->axes[b] = kept;
}

static void bring_longest_to(loops *plan, int place) {
    for (int a = place + 1; a < plan->count; ++a)
        if (plan->axes[a].extent > plan->axes[place].extent)
            swap_axes(plan, place, a);
}

static void arrange_axes(loops *plan) {
    const axis *axes = plan->axes;
    int source_first = 0;
    for (int a = 1; a < plan->count; ++a)
        if (axes[a].from && llabs(axes[a].from) < llabs(axes[source_first].from))
            source_first = a;
    plan->transposes =
        source_first && axes[0].extent >= SHORT_AXIS && axes[source_first].extent >= SHORT_AXIS;
    if (plan->transposes)
        swap_axes(plan, 1, source_first);
    else if (axes[0].extent < SHORT_AXIS && axes[1].extent > axes[0].extent)
        swap_axes(plan, 0, 1);
    bring_longest_to(plan, 2);
}

static loops plan_loops(const weft_any_view *to, const weft_any_view *from) {
    /* The largest word that divides the elements and their addresses. */
    const uintptr_t bits = (uintptr_t)to->data | (uintptr_t)from->data | (uintptr_t)to->size;
    loops plan = {.word_bytes = 1 << weft_countr_zero(bits | sizeof(double_word))};
    const int64_t words = to->size / plan.word_bytes;
    for (int a = 0; a < MAX_AXES; ++a)
        plan.axes[a] = (axis){1, 0, 0};
    add_axis(&plan, (axis){words, 1, 1});
    int order[WEFT_VIEW_MAX_RANK];
    weft_order_dimensions(&to->shape, order);
    for (const int *d = order; d < order + WEFT_VIEW_MAX_RANK; ++d)
        add_axis(&plan, (axis){to->shape.extent[*d], to->shape.stride[*d] * words,
                               from->shape.stride[*d] * words});
    arrange_axes(&plan);
    return plan;
}

static weft_status launch(weft_queue *queue, const loops *plan, void *to, const void *from) {
    const axis x = plan->axes[0], y = plan->axes[1], z = plan->axes[2];
    const bool wide = weft_device_describe(weft_queue_device(queue))->wide;
    const int rows = wide ? TILE : weft_min(4 * TILE, 1024 / plan->word_bytes);
    const int64_t tiles = tiles_in(x.extent, rows) * tiles_in(y.extent, TILE) * z.extent;
    const size_t scratch = (size_t)rows * PITCH * plan->word_bytes;
    const weft_domain teams = wide ? weft_teams(tiles, WIDE_TEAM, scratch)
                                   : weft_with_cost(weft_teams(tiles, 1, scratch), TILE * rows);
    const weft_domain range = weft_range3(z.extent, y.extent, x.extent);
#define LAUNCH(bytes)                                                            \
    (plan->transposes ? transpose_##bytes(queue, teams, to, from, z, y, x, rows) \
                      : copy_##bytes(queue, range, to, from, z, y, x))
    switch (plan->word_bytes) {
    case 1:
        return LAUNCH(1);
    case 2:
        return LAUNCH(2);
    case 4:
        return LAUNCH(4);
    case 8:
        return LAUNCH(8);
    default:
        return LAUNCH(16);
    }
}

weft_status weft_rearrange(weft_queue *queue, const weft_any_view *to, const weft_any_view *from) {
    const loops plan = plan_loops(to, from);
    const axis inner = plan.axes[3], outer = plan.axes[4];
    for (int64_t m = 0; m < outer.extent; ++m)
        for (int64_t l = 0; l < inner.extent; ++l)
            WEFT_TRY(launch(queue, &plan,
                            to->data + (m * outer.to + l * inner.to) * plan.word_bytes,
                            from->data + (m * outer.from + l * inner.from) * plan.word_bytes));
    return WEFT_OK;
}
