/* What the kernel templates here share. A template is a module that is included once for each
 * ELEMENT type, so that a device compiles only the types that a program uses. */
#ifndef WEFT_ALGORITHMS_INSTANCE_H
#define WEFT_ALGORITHMS_INSTANCE_H

#include <weft/kernel.h>

#define PASTE(name, suffix) PASTE_EXPANDED(name, suffix)
#define PASTE_EXPANDED(name, suffix) name##_##suffix

/* A template's name for something of its own. */
#define TYPED(name) PASTE(name, ELEMENT)

/* The lanes of every team on a wide device. */
enum { LANES = 256 };

/* Of `n` elements in stretches of `size`, how many the stretch `index` has. */
WEFT_INLINE int stretch_size(int64_t n, int size, int64_t index) {
    return (int)weft_min(n - index * size, size);
}

/* Indices of 4 or 8 bytes, where they are not worth a template. */
WEFT_INLINE uint64_t load_index(const char *indices, int size, int64_t i) {
    return size == 4 ? ((const uint32_t *)indices)[i] : ((const uint64_t *)indices)[i];
}

WEFT_INLINE void store_index(char *indices, int size, int64_t i, uint64_t index) {
    if (size == 4)
        ((uint32_t *)indices)[i] = (uint32_t)index;
    else
        ((uint64_t *)indices)[i] = index;
}

/* The tile for a team that will wait for earlier tiles. Teams start in any order, so each takes
 * the next ticket: whatever it waits for is then running. Without `tickets` there is one tile. */
WEFT_INLINE int64_t take_tile(WEFT_CONTEXT, uint64_t *tickets) {
    WEFT_LANE_VAR(uint64_t, ticket);
    WEFT_LANES(lane)
        WEFT_LANE(ticket) = lane == 0 && tickets ? weft_atomic_add(tickets, 1) : 0;
    uint64_t tile;
    weft_team_broadcast(tile, ticket, 0);
    return (int64_t)tile;
}

#endif
