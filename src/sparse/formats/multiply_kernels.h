/* The products of the classic formats. */
#include "sparse/formats/layout.h"
#include "sparse/product/rows.h"
WEFT_MODULE(format_product)
WEFT_FORWARD(SCALAR)

/* Adds a slot's term to `sum`. `format` and `may_stray`, which says that the column may be outside
 * the matrix, are constants. Padding is 0, so any x will do, and without a branch loads overlap. */
WEFT_INLINE scalar_t T(add_term)(layout form, int format, bool may_stray, const scalar_t *x,
                                 int64_t row, int64_t slot, scalar_t sum) {
    const int64_t at = weft_column_major_index(row, slot, form.whole.csr.rows, form.slots);
    const int64_t column = format == WEFT_FORMAT_DENSE ? slot
                           : format == WEFT_FORMAT_DIA ? row + form.indices[slot]
                                                       : form.indices[at];
    const bool strays = may_stray && (uint64_t)column >= (uint64_t)form.whole.csr.cols;
    return s_madd(((const scalar_t *)form.values)[at], x[column & ((int64_t)strays - 1)], sum);
}

/* Each of the next three gives the share of a row's sum that falls to one of `lanes`. */

WEFT_INLINE scalar_t T(sum_slots)(layout form, int format, const scalar_t *x, int64_t row, int lane,
                                  int lanes) {
    scalar_t sum = s_zero();
    for (int64_t slot = lane; slot < form.slots; slot += lanes)
        sum = T(add_term)(form, format, format != WEFT_FORMAT_DENSE, x, row, slot, sum);
    return sum;
}

WEFT_INLINE scalar_t T(sum_blocks)(layout form, int32_t size, const scalar_t *x, int32_t row,
                                   int lane, int lanes) {
    const int64_t *offsets = (const int64_t *)form.ragged.csr.offsets + row / size;
    if (is_long_block_row(form, offsets[1] - offsets[0]))
        return T(sum_row)(form.whole, x, row, lane, lanes);
    scalar_t sum = s_zero();
    for (int64_t block = offsets[0] + lane; block < offsets[1]; block += lanes) {
        const scalar_t *a =
            (const scalar_t *)form.values + weft_bcsr_index(block, row % size, 0, size);
        const scalar_t *part = x + form.ragged.csr.columns[block] * size;
        scalar_t inner = s_mul(a[0], part[0]);
        for (int64_t j = 1; j < size; ++j)
            inner = s_madd(a[j * size], part[j], inner);
        sum = s_add(sum, inner);
    }
    return sum;
}

/* All but the slots. The usual block sizes are constants, which unrolls their loops. */
WEFT_INLINE scalar_t T(sum_ragged)(layout form, const scalar_t *x, int32_t row, int lane,
                                   int lanes) {
    if (form.format == WEFT_FORMAT_BCSR)
        return form.block_size == 2   ? T(sum_blocks)(form, 2, x, row, lane, lanes)
               : form.block_size == 3 ? T(sum_blocks)(form, 3, x, row, lane, lanes)
                                      : T(sum_blocks)(form, form.block_size, x, row, lane, lanes);
    const scalar_t sum = T(sum_row)(form.ragged, x, row, lane, lanes);
    if (form.format == WEFT_FORMAT_MCSR && lane == 0)
        return s_madd(((const scalar_t *)form.ragged.csr.values)[row], x[row], sum);
    return sum;
}

/* Padding times an infinity is NaN, so a sum that is not finite is taken again from the CSR. */
WEFT_INLINE scalar_t T(without_padding)(weft_csr csr, const void *x, int64_t row, scalar_t sum) {
    const csr_form form = {csr, {NULL, NULL, 0, 0, 0}, 0, 0, 0, 0};
    return s_finite(sum)
               ? sum
               : T(sum_entries)(form, x, weft_csr_start(csr, row), weft_csr_start(csr, row + 1), 1);
}

/* Neighbouring threads read neighbouring values: down the rows of a slot, or along a ragged row. */
WEFT_INLINE void T(classic_wide)(WEFT_CONTEXT, bool slotted, layout form, weft_product product,
                                 weft_dots *dots) {
    const int lanes = 1 << form.lane_bits, height = BLOCK_ROWS >> form.lane_bits;
    const scalar_t *x = (const scalar_t *)product.x;
    WEFT_TEAMS(team) {
        const int64_t first = team * height;
        const int count = (int)weft_min(height, form.whole.csr.rows - first);
        scalar_t *shares = weft_scratch(scalar_t, 0);
        WEFT_LANES(thread) {
            const int r = slotted ? thread & (height - 1) : thread >> form.lane_bits;
            const int l = slotted ? thread >> (8 - form.lane_bits) : thread & (lanes - 1);
            if (r >= count)
                continue;
            const int64_t row = first + r;
            scalar_t share = !slotted ? T(sum_ragged)(form, x, (int32_t)row, l, lanes)
                             : form.format == WEFT_FORMAT_DENSE
                                 ? T(sum_slots)(form, WEFT_FORMAT_DENSE, x, row, l, lanes)
                             : form.format == WEFT_FORMAT_DIA
                                 ? T(sum_slots)(form, WEFT_FORMAT_DIA, x, row, l, lanes)
                                 : T(sum_slots)(form, WEFT_FORMAT_ELL, x, row, l, lanes);
            if (slotted && form.ragged.csr.offsets)
                share = s_add(share, T(sum_row)(form.ragged, x, row, l, lanes));
            shares[r * (lanes | 1) + l] = share; /* an odd stride spreads rows over the banks */
        }
        weft_barrier();
        WEFT_LANES(r) {
            if (r >= count)
                continue;
            scalar_t sum = s_zero();
            for (int l = 0; l < lanes; ++l)
                sum = s_add(sum, shares[r * (lanes | 1) + l]);
            sum = T(without_padding)(form.whole.csr, x, first + r, sum);
            T(finish_row)(product, first + r, sum, dots);
        }
    }
}

WEFT_INLINE void T(slotted_rows)(WEFT_CONTEXT, layout form, weft_product product, weft_dots *dots) {
    T(classic_wide)(WEFT_HERE, true, form, product, dots);
}
BOTH_KERNELS(slotted, layout, 4)

WEFT_INLINE void T(ragged_rows)(WEFT_CONTEXT, layout form, weft_product product, weft_dots *dots) {
    T(classic_wide)(WEFT_HERE, false, form, product, dots);
}
BOTH_KERNELS(ragged, layout, 4)

/* A CPU adds `group` slots to a whole block of rows, so that as many streams are in flight. */
WEFT_INLINE void T(add_group)(layout form, int format, bool may_stray, const scalar_t *x,
                              int64_t slot, int group, int64_t first, int count,
                              scalar_t *WEFT_RESTRICT sums) {
    for (int r = 0; r < count; ++r) {
        scalar_t sum = sums[r];
        for (int g = 0; g < group; ++g)
            sum = T(add_term)(form, format, may_stray, x, first + r, slot + g, sum);
        sums[r] = sum;
    }
}

WEFT_INLINE void T(add_slots)(layout form, const scalar_t *x, int64_t slot, int group,
                              int64_t first, int count, scalar_t *sums) {
    if (form.format == WEFT_FORMAT_DENSE)
        T(add_group)(form, WEFT_FORMAT_DENSE, false, x, slot, group, first, count, sums);
    else if (form.format != WEFT_FORMAT_DIA)
        T(add_group)(form, WEFT_FORMAT_ELL, true, x, slot, group, first, count, sums);
    else if (first + form.indices[slot] < 0 ||
             first + count + form.indices[slot + group - 1] > form.whole.csr.cols)
        T(add_group)(form, WEFT_FORMAT_DIA, true, x, slot, group, first, count, sums);
    else
        T(add_group)(form, WEFT_FORMAT_DIA, false, x, slot, group, first, count, sums);
}

WEFT_INLINE void T(classic_cpu_rows)(WEFT_CONTEXT, layout form, weft_product product,
                                     weft_dots *dots) {
    const scalar_t *x = (const scalar_t *)product.x;
    enum { SLOT_GROUP = 4 };
    WEFT_FOR(block) {
        const int64_t first = block * BLOCK_ROWS;
        const int count = (int)weft_min(BLOCK_ROWS, form.whole.csr.rows - first);
        scalar_t sums[BLOCK_ROWS];
        if (form.ragged.csr.offsets)
            for (int r = 0; r < count; ++r)
                sums[r] = T(sum_ragged)(form, x, (int32_t)first + r, 0, 1);
        else
            for (int r = 0; r < count; ++r)
                sums[r] = s_zero();
        int64_t slot = 0;
        for (; slot + SLOT_GROUP <= form.slots; slot += SLOT_GROUP)
            T(add_slots)(form, x, slot, SLOT_GROUP, first, count, sums);
        for (; slot < form.slots; ++slot)
            T(add_slots)(form, x, slot, 1, first, count, sums);
        for (int r = 0; r < count; ++r)
            sums[r] = T(without_padding)(form.whole.csr, x, first + r, sums[r]);
        T(finish_block)(product, first, count, sums, dots);
    }
}
FUSED_KERNEL(classic_cpu, layout, 0)
