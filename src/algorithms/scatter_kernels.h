/* Scatter-add as a gather: each target adds its own entries, in the order of their sources. */
#include "algorithms/instance.h"
WEFT_MODULE(scatter_add)
WEFT_FORWARD(ELEMENT)

/* An entry is twice its source, plus 1 if it is subtracted. */
WEFT_INLINE void TYPED(add_entries)(const char *offsets, const char *entries, int index_size,
                                    const ELEMENT *values, ELEMENT *out, int components,
                                    int64_t target) {
    const uint64_t end = load_index(offsets, index_size, target + 1);
    ELEMENT sum = out[target * components];
    for (uint64_t e = load_index(offsets, index_size, target); e < end; ++e) {
        const uint64_t entry = load_index(entries, index_size, e);
        /* The product is exact, so fusing it changes nothing, and no branch is mispredicted. */
        sum += (ELEMENT)(1 - 2 * (int)(entry % 2)) * values[entry / 2 * components];
    }
    out[target * components] = sum;
}

WEFT_KERNEL(TYPED(scatter_scalars), (const char *, offsets), (const char *, entries),
            (int, index_size), (const ELEMENT *, values), (ELEMENT *, out)) {
    if (index_size == 4) {
        WEFT_FOR(target)
            TYPED(add_entries)(offsets, entries, 4, values, out, 1, target);
    } else {
        WEFT_FOR(target)
            TYPED(add_entries)(offsets, entries, 8, values, out, 1, target);
    }
}

WEFT_KERNEL(TYPED(scatter_vectors), (const char *, offsets), (const char *, entries),
            (int, index_size), (const ELEMENT *, values), (ELEMENT *, out), (int, components)) {
    WEFT_FOR(target, c)
        TYPED(add_entries)(offsets, entries, index_size, values + c, out + c, components, target);
}
