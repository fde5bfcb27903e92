#include "sparse/product/columns_rows.h"
#include "sparse/product/patterns.h"
#include "sparse/product/sliced.h"

#include <weft/kernel/bits.h>
WEFT_MODULE(columns_cpu)
WEFT_FORWARD(SCALAR)

/* Two sums halve the chain of additions. It asks ahead for an x that is too large for the cache. */
WEFT_INLINE void T(sum_csr_row)(csr_form form, const pack_t *x, int64_t row, pack_t *out) {
    enum { AHEAD = 24, CACHED_ROWS = 1 << 13 };
    const weft_csr csr = form.csr;
    const int64_t end = weft_csr_start(csr, row + 1);
    const bool asks = csr.cols > CACHED_ROWS && end + AHEAD <= csr.entries;
    pack_t sums, others;
    T(clear_pack)(&sums);
    T(clear_pack)(&others);
    int64_t k = weft_csr_start(csr, row);
    for (; k + 1 < end; k += 2) {
        for (int ahead = AHEAD; asks && ahead < AHEAD + 2; ++ahead)
            weft_prefetch(x, weft_csr_column(csr, k + ahead));
        T(add_pack)(T(entry_of)(form, k), x + weft_csr_column(csr, k), &sums);
        T(add_pack)(T(entry_of)(form, k + 1), x + weft_csr_column(csr, k + 1), &others);
    }
    if (k < end)
        T(add_pack)(T(entry_of)(form, k), x + weft_csr_column(csr, k), &sums);
    IN_PACK(c) out->of[c] = s_add(sums.of[c], others.of[c]);
}

WEFT_KERNEL(T(csr_columns_cpu), (csr_form, form), (weft_product, product), (int64_t, stride),
            COLUMN_DOTS) {
    column_dots dots = no_column_dots();
    form.factor = 0;
    WEFT_FOR(row) {
        pack_t sums;
        T(sum_csr_row)(form, (const pack_t *)product.x, row, &sums);
        T(finish_anywhere)(product, stride, row, 0, &sums, &dots);
    }
    weft_reduce(all_dots, join_column_dots, dots);
}

/* Adds entry j of one lane's slot k. `near` is a constant to the compiler where that matters. */
WEFT_INLINE void T(add_entry)(sliced_form form, const pack_t *x, slice_view view, int32_t row,
                              int k, int j, int lane, bool near, pack_t *sums) {
    const int64_t column = near ? (int64_t)row + view.near[k * CPU_SLICE + lane]
                                : view.far[(k - view.near_slots) * CPU_SLICE + lane];
    const scalar_t *values =
        (const scalar_t *)form.values + view.first_value + (k * form.run + j) * CPU_SLICE;
    if (lane == 0) {
        weft_prefetch(values, 512);
        weft_prefetch(view.near, k * CPU_SLICE + 1024);
    }
    T(add_pack)(values[lane], x + column + j, sums);
}

/* The slots that all lanes have go side by side, as they do for one column. */
WEFT_INLINE void T(sum_columns_of_slice)(sliced_form form, const pack_t *x, int64_t slice,
                                         int32_t first, pack_t *out) {
    const slice_view view = view_slice(form, slice, CPU_SLICE, 0);
    const sliced_lane *lanes = form.lanes + slice * CPU_SLICE;
    const int shared = lanes[CPU_SLICE - 1].slots == FROM_CSR ? 0 : lanes[CPU_SLICE - 1].slots;
    pack_t sums[CPU_SLICE];
    EACH_OF(l, CPU_SLICE) T(clear_pack)(sums + l);
    int32_t rows[CPU_SLICE];
    EACH_OF(l, CPU_SLICE) rows[l] = first + lanes[l].row;
    for (int j = 0; j < form.run; ++j) {
        for (int k = 0; k < weft_min(shared, view.near_slots); ++k)
            EACH_OF(l, CPU_SLICE) T(add_entry)(form, x, view, rows[l], k, j, l, true, sums + l);
        for (int k = view.near_slots; k < shared; ++k)
            EACH_OF(l, CPU_SLICE) T(add_entry)(form, x, view, rows[l], k, j, l, false, sums + l);
    }
    EACH_OF(l, CPU_SLICE) T(copy_pack)(sums + l, out + lanes[l].row);

    for (int l = 0; lanes[l].slots > shared && lanes[l].slots != FROM_CSR; ++l) {
        pack_t *own = out + lanes[l].row;
        for (int k = shared; k < lanes[l].slots; ++k)
            for (int j = 0; j < form.run; ++j)
                T(add_entry)(form, x, view, rows[l], k, j, l, k < view.near_slots, own);
    }
    for (int l = CPU_SLICE - 1; l >= 0 && lanes[l].slots == FROM_CSR; --l)
        T(sum_csr_row)(form.others, x, rows[l], out + lanes[l].row);
}

WEFT_KERNEL(T(sliced_columns_cpu), (sliced_form, form), (weft_product, product)) {
    enum { SLICES = BLOCK_ROWS / CPU_SLICE };
    WEFT_FOR(block) {
        const int32_t first = (int32_t)block * BLOCK_ROWS;
        pack_t sums[BLOCK_ROWS];
        for (int64_t slice = block * SLICES; slice < (block + 1) * SLICES; ++slice)
            T(sum_columns_of_slice)(form, (const pack_t *)product.x, slice, first, sums);
        for (int r = 0; r < weft_min(BLOCK_ROWS, form.others.csr.rows - first); ++r)
            T(finish_pack)(product, first + r, 0, sums + r, NULL);
    }
}

/* The nodes whose sums fill eight vector registers of AVX2. */
#define STRIP_NODES (32 / (int)sizeof(scalar_t))

WEFT_INLINE void T(add_scalar_entries)(const patterns_form *form, const pack_t *x,
                                       const pattern_entry *pattern, int32_t row, int count,
                                       pack_t *sums) {
    for (uint32_t mask = (uint32_t)pattern->place; mask; mask &= mask - 1) {
        const pack_t *terms = x + row + form->common_shifts[weft_countr_zero(mask)];
        EACH_OF(r, count) T(add_pack)(s_narrow(form->common), terms + r, sums + r);
    }
    for (int k = 1; k <= pattern->shift; ++k) {
        const pack_t *terms = x + row + pattern[k].shift;
        const scalar_t *factors = (const scalar_t *)form->values + value_index(pattern[k], row);
        const int spacing = !is_constant(pattern[k]);
        weft_prefetch(factors, 2 * STRIP_ROWS);
        EACH_OF(r, count) T(add_pack)(factors[r * spacing], terms + r, sums + r);
    }
}

/* For row `a` of each node. */
WEFT_INLINE void T(add_block_entries)(const patterns_form *form, const pack_t *x,
                                      const pattern_entry *pattern, int32_t node, int a, int count,
                                      pack_t *sums) {
    const int block = form->block;
    for (int k = 1; k <= pattern->shift; ++k)
        for (int b = 0; b < block; ++b) {
            const pack_t *terms = x + (int64_t)(node + (pattern[k].shift >> 1)) * block + b;
            const scalar_t *factors = (const scalar_t *)form->values +
                                      element_index(pattern[k], node, block, form->stride, a, b);
            weft_prefetch(factors, 2 * STRIP_NODES);
            EACH_OF(r, count) T(add_pack)(factors[r], terms + r * block, sums + r);
        }
}

/* Sums row `a` of consecutive nodes of one pattern. `count` is a constant to the compiler. */
WEFT_INLINE void T(sum_nodes)(const patterns_form *form, const pack_t *x, uint32_t id, int32_t node,
                              int a, int count, pack_t *out) {
    pack_t sums[STRIP_NODES];
    EACH_OF(r, count) T(clear_pack)(sums + r);
    if (form->block == 1)
        T(add_scalar_entries)(form, x, form->table + id, node, count, sums);
    else
        T(add_block_entries)(form, x, form->table + id, node, a, count, sums);
    EACH_OF(r, count) T(copy_pack)(sums + r, out + r);
}

WEFT_INLINE bool T(starts_strip)(const patterns_form *form, int32_t node, int32_t end) {
    int run = 1;
    while (run < STRIP_NODES && node + run < end &&
           pattern_id(form, node + run) == pattern_id(form, node))
        ++run;
    return run == STRIP_NODES;
}

WEFT_KERNEL(T(patterns_columns_cpu), (patterns_form, form), (weft_product, product), COLUMN_DOTS) {
    const pack_t *x = (const pack_t *)product.x;
    const int64_t nodes = form.others.csr.rows / form.block;
    column_dots dots = no_column_dots();
    WEFT_FOR(item) {
        const int32_t end = (int32_t)weft_min((item + 1) * BLOCK_ROWS, nodes);
        for (int32_t node = (int32_t)item * BLOCK_ROWS, count; node < end; node += count) {
            const uint32_t id = pattern_id(&form, node);
            count = id && T(starts_strip)(&form, node, end) ? STRIP_NODES : 1;
            for (int a = 0; a < form.block; ++a) {
                pack_t sums[STRIP_NODES];
                if (count > 1)
                    T(sum_nodes)(&form, x, id, node, a, STRIP_NODES, sums);
                else if (id)
                    T(sum_nodes)(&form, x, id, node, a, 1, sums);
                else
                    T(sum_csr_row)(form.others, x, node * form.block + a, sums);
                NOT_UNROLLED for (int r = 0; r < count; ++r)
                    T(finish_pack)(product, (node + r) * form.block + a, 0, sums + r, &dots);
            }
        }
    }
    weft_reduce(all_dots, join_column_dots, dots);
}
