#include "sparse/product/columns_rows.h"
#include "sparse/product/patterns.h"
#include "sparse/product/sliced.h"
WEFT_MODULE(columns_wide)
WEFT_FORWARD(SCALAR)

/* Terms are loaded a few at a time before any is used, so that their latencies overlap. */
#define BATCH 4
#define IN_BATCH(u) EACH_OF(u, BATCH)

typedef struct {
    int32_t columns[BATCH]; /* -1 where there is no entry */
    scalar_t factors[BATCH];
} T(batch);

/* Here and below, x points to the thread's pack of the first row. */
WEFT_INLINE void T(add_batch)(T(batch) batch, const pack_t *x, pack_t *sums) {
    pack_t terms[BATCH];
    IN_BATCH(u) {
        T(clear_pack)(terms + u);
        if (batch.columns[u] >= 0)
            terms[u] = x[(int64_t)batch.columns[u] * PACKS];
    }
    IN_BATCH(u) T(add_pack)(batch.factors[u], terms + u, sums);
}

/* Adds every `spacing`-th entry of a row, from its `first` on. */
WEFT_INLINE void T(add_csr_share)(csr_form form, const pack_t *x, int64_t row, int first,
                                  int spacing, pack_t *sums) {
    const int64_t begin = weft_csr_start(form.csr, row);
    const int count = (int)(weft_csr_start(form.csr, row + 1) - begin);
    NOT_UNROLLED for (; first < count; first += BATCH * spacing) {
        T(batch) batch;
        IN_BATCH(u) {
            const int k = first + u * spacing;
            batch.columns[u] = k < count ? weft_csr_column(form.csr, begin + k) : -1;
            batch.factors[u] = k < count ? T(entry_of)(form, begin + k) : s_zero();
        }
        T(add_batch)(batch, x, sums);
    }
}

/* Defines T(name) and T(name_dots) from T(name_rows), as BOTH_KERNELS does for one column. */
#define COLUMN_KERNELS(name, type)                                                               \
    WEFT_TUNED_KERNEL(256, IS_COMPLEX ? 4 : 5, T(name), (type, form), (weft_product, product)) { \
        T(name##_rows)(WEFT_HERE, form, product, NULL);                                          \
    }                                                                                            \
    WEFT_TUNED_KERNEL(256, IS_COMPLEX ? 2 : 3, T(name##_dots), (type, form),                     \
                      (weft_product, product), COLUMN_DOTS) {                                    \
        column_dots dots = no_column_dots();                                                     \
        T(name##_rows)(WEFT_HERE, form, product, &dots);                                         \
        weft_reduce(all_dots, join_column_dots, dots);                                           \
    }

/* A few threads share each pack of a row, so that they read neighbouring entries. */
WEFT_INLINE void T(csr_columns_rows)(WEFT_CONTEXT, strided_csr form, weft_product product,
                                     column_dots *dots) {
    const int bits = form.matrix.lane_bits, shares = 1 << bits;
    const int team_rows = BLOCK_ROWS / PACKS >> bits;
    form.matrix.factor = 0;
    WEFT_TEAMS(team) {
        pack_t *parts = weft_scratch(pack_t, 0);
        const int64_t first = team * team_rows;
        const int count = (int)weft_min(team_rows, form.matrix.csr.rows - first);
        WEFT_LANES(lane) {
            const int r = lane / PACKS >> bits, share = lane / PACKS & (shares - 1);
            const pack_t *x = (const pack_t *)product.x + lane % PACKS;
            pack_t sums;
            T(clear_pack)(&sums);
            if (r < count)
                T(add_csr_share)(form.matrix, x, first + r, share, shares, &sums);
            parts[lane] = sums;
        }
        weft_barrier();
        WEFT_LANES(lane) {
            const int r = lane / PACKS, pack = lane % PACKS;
            if (r >= count)
                continue;
            const pack_t *own = parts + r * shares * PACKS + pack;
            pack_t sums = *own;
            for (int share = 1; share < shares; ++share) {
                const pack_t part = own[share * PACKS];
                IN_PACK(c) sums.of[c] = s_add(sums.of[c], part.of[c]);
            }
            T(finish_anywhere)(product, dots ? 0 : form.stride, first + r, pack, &sums, dots);
        }
    }
}
COLUMN_KERNELS(csr_columns, strided_csr)

WEFT_INLINE void T(add_slots)(sliced_form form, const pack_t *x, slice_view view, int32_t row,
                              int slots, pack_t *sums) {
    const stored_t *values = (const stored_t *)form.values + view.first_value;
    NOT_UNROLLED for (int first = 0; first < slots; first += BATCH) {
        T(batch) batch;
        IN_BATCH(u) {
            const int k = first + u;
            batch.columns[u] = k >= slots            ? -1
                               : k < view.near_slots ? row + view.near[k * WIDE_SLICE]
                                                     : view.far[(k - view.near_slots) * WIDE_SLICE];
        }
        NOT_UNROLLED for (int j = 0; j < form.run; ++j) {
            IN_BATCH(u) {
                const int k = first + u;
                batch.factors[u] =
                    k < slots ? s_load(values[(k * form.run + j) * WIDE_SLICE]) : s_zero();
            }
            T(add_batch)(batch, x + j * PACKS, sums);
        }
    }
}

WEFT_INLINE void T(sliced_columns_rows)(WEFT_CONTEXT, sliced_form form, weft_product product,
                                        column_dots *dots) {
    WEFT_FOR(item) {
        const uint32_t place = (uint32_t)((uint64_t)item / PACKS), pack = (uint32_t)item % PACKS;
        const sliced_lane lane = form.lanes[place];
        const slice_view view =
            view_slice(form, place / WIDE_SLICE, WIDE_SLICE, (int)(place % WIDE_SLICE));
        const uint32_t row = place - place % BLOCK_ROWS + lane.row;
        if (row >= form.others.csr.rows)
            continue;
        const pack_t *x = (const pack_t *)product.x + pack;
        pack_t sums;
        T(clear_pack)(&sums);
        if (lane.slots == FROM_CSR)
            T(add_csr_share)(form.others, x, row, 0, 1, &sums);
        else
            T(add_slots)(form, x, view, (int32_t)row, lane.slots, &sums);
        T(finish_pack)(product, row, (int)pack, &sums, dots);
    }
}
COLUMN_KERNELS(sliced_columns, sliced_form)

WEFT_INLINE void T(add_pattern)(patterns_form form, const pack_t *x, const pattern_entry *pattern,
                                int32_t row, pack_t *sums) {
    const pattern_entry head = *pattern;
    T(batch) batch;
    WEFT_UNROLL for (int first = 0; first < MAX_COMMON; first += BATCH) {
        if (first >= form.commons)
            break;
        IN_BATCH(u) {
            const bool present = (uint32_t)head.place & 1U << (first + u);
            batch.columns[u] = present ? row + form.common_shifts[first + u] : -1;
            batch.factors[u] = s_narrow(form.common);
        }
        T(add_batch)(batch, x, sums);
    }
    NOT_UNROLLED for (int first = 0; first < head.shift; first += BATCH) {
        IN_BATCH(u) {
            const pattern_entry entry = pattern[1 + weft_min(first + u, head.shift - 1)];
            const bool present = first + u < head.shift;
            batch.columns[u] = present ? row + entry.shift : -1;
            batch.factors[u] =
                present ? s_load(((const stored_t *)form.values)[value_index(entry, row)])
                        : s_zero();
        }
        T(add_batch)(batch, x, sums);
    }
}

/* For row `a` of a node. A batch is that row of one block, as no block is wider. */
WEFT_INLINE void T(add_blocks)(patterns_form form, const pack_t *x, const pattern_entry *pattern,
                               int32_t node, int a, pack_t *sums) {
    const stored_t *values = (const stored_t *)form.values;
    NOT_UNROLLED for (int k = 0, count = pattern->shift; k < count; ++k) {
        const pattern_entry entry = pattern[1 + from_both_ends(k, count)];
        T(batch) batch;
        IN_BATCH(u) {
            const bool present = u < form.block;
            batch.columns[u] = present ? (node + (entry.shift >> 1)) * form.block + u : -1;
            batch.factors[u] =
                present ? s_load(values[element_index(entry, node, form.block, form.stride, a, u)])
                        : s_zero();
        }
        T(add_batch)(batch, x, sums);
    }
}

WEFT_INLINE void T(patterns_columns_rows)(WEFT_CONTEXT, patterns_form form, weft_product product,
                                          column_dots *dots) {
    WEFT_FOR(item) {
        const uint32_t row = (uint32_t)((uint64_t)item / PACKS), pack = (uint32_t)item % PACKS;
        const uint32_t node = form.block == 1 ? row : row / (uint32_t)form.block;
        const int a = (int)(row - node * form.block);
        const uint32_t id = pattern_id(&form, node);
        const pack_t *x = (const pack_t *)product.x + pack;
        pack_t sums;
        T(clear_pack)(&sums);
        if (!id)
            T(add_csr_share)(form.others, x, row, 0, 1, &sums);
        else if (form.block == 1)
            T(add_pattern)(form, x, form.table + id, (int32_t)row, &sums);
        else
            T(add_blocks)(form, x, form.table + id, (int32_t)node, a, &sums);
        T(finish_pack)(product, row, (int)pack, &sums, dots);
    }
}
COLUMN_KERNELS(patterns_columns, patterns_form)
