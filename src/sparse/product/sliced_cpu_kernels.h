#include "sparse/product/rows.h"
#include "sparse/product/sliced.h"
WEFT_MODULE(sliced_cpu)
WEFT_FORWARD(SCALAR)

/* Adds slot k of one lane. `near` and, where it matters, `run` are constants to the compiler. */
WEFT_INLINE scalar_t T(add_slot)(sliced_form form, const void *x, slice_view view, int32_t row,
                                 int k, int lane, bool near, int run, scalar_t sum) {
    const int64_t column = near ? (int64_t)row + view.near[k * CPU_SLICE + lane]
                                : view.far[(k - view.near_slots) * CPU_SLICE + lane];
    const scalar_t *values = (const scalar_t *)form.values + view.first_value + k * run * CPU_SLICE;
    /* The gathers leave a CPU's own prefetcher behind. */
    for (int j = 0; j < run && lane == 0; ++j)
        weft_prefetch(values, j * CPU_SLICE + 512);
    if (lane == 0)
        weft_prefetch(view.near, k * CPU_SLICE + 1024);
    for (int j = 0; j < run; ++j)
        sum = s_madd(values[j * CPU_SLICE + lane], ((const scalar_t *)x)[column + j], sum);
    return sum;
}

/* The slots that all lanes have go side by side,
 * as independent sums with no branch between rows. */
WEFT_INLINE void T(sum_slice)(sliced_form form, const void *x, int64_t slice, int32_t first,
                              int run, scalar_t *block_sums) {
    const slice_view view = view_slice(form, slice, CPU_SLICE, 0);
    const sliced_lane *lanes = form.lanes + slice * CPU_SLICE;
    const int shared = lanes[CPU_SLICE - 1].slots == FROM_CSR ? 0 : lanes[CPU_SLICE - 1].slots;
    scalar_t sums[CPU_SLICE];
    int32_t rows[CPU_SLICE];
    WEFT_UNROLL for (int l = 0; l < CPU_SLICE; ++l) sums[l] = s_zero(),
                                                    rows[l] = first + lanes[l].row;
    for (int k = 0; k < weft_min(shared, view.near_slots); ++k)
        WEFT_UNROLL for (int l = 0; l < CPU_SLICE; ++l) sums[l] =
            T(add_slot)(form, x, view, rows[l], k, l, true, run, sums[l]);
    for (int k = view.near_slots; k < shared; ++k)
        WEFT_UNROLL for (int l = 0; l < CPU_SLICE; ++l) sums[l] =
            T(add_slot)(form, x, view, rows[l], k, l, false, run, sums[l]);
    WEFT_UNROLL for (int l = 0; l < CPU_SLICE; ++l) block_sums[lanes[l].row] = sums[l];

    for (int l = 0; lanes[l].slots > shared && lanes[l].slots != FROM_CSR; ++l) {
        scalar_t sum = block_sums[lanes[l].row];
        for (int k = shared; k < lanes[l].slots; ++k)
            sum = T(add_slot)(form, x, view, first + lanes[l].row, k, l, k < view.near_slots, run,
                              sum);
        block_sums[lanes[l].row] = sum;
    }
    for (int l = CPU_SLICE - 1; l >= 0 && lanes[l].slots == FROM_CSR; --l)
        block_sums[lanes[l].row] = T(sum_row)(form.others, x, first + lanes[l].row, 0, 1);
}

WEFT_INLINE void T(sliced_cpu_rows)(WEFT_CONTEXT, sliced_form form, weft_product product,
                                    weft_dots *dots) {
    enum { SLICES = BLOCK_ROWS / CPU_SLICE };
    WEFT_FOR(block) {
        const int32_t first = (int32_t)block * BLOCK_ROWS;
        scalar_t sums[BLOCK_ROWS];
        for (int64_t slice = block * SLICES; slice < (block + 1) * SLICES; ++slice)
            if (form.run == 1)
                T(sum_slice)(form, product.x, slice, first, 1, sums);
            else if (form.run == 3 && !IS_COMPLEX)
                T(sum_slice)(form, product.x, slice, first, 3, sums);
            else
                T(sum_slice)(form, product.x, slice, first, form.run, sums);
        T(finish_block)
        (product, first, (int)weft_min(BLOCK_ROWS, form.others.csr.rows - first), sums, dots);
    }
}
FUSED_KERNEL(sliced_cpu, sliced_form, 0)
