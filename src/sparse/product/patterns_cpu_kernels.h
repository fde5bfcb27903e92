#include "sparse/product/patterns.h"
#include "sparse/product/rows.h"
WEFT_MODULE(patterns_cpu)
WEFT_FORWARD(SCALAR)

/* Sums `count` consecutive rows of one pattern. Their columns and values are consecutive too, so a
 * constant `count` makes each loop over the rows a few vector instructions. */
WEFT_INLINE void T(sum_strip)(patterns_form form, const void *x, const pattern_entry *pattern,
                              int32_t row, int count, scalar_t *WEFT_RESTRICT out) {
    const int generals = pattern->shift, commons = pattern->place;
    const int32_t *shifts = (const int32_t *)(pattern + 1 + generals);
    const scalar_t *near = (const scalar_t *)x + row, common = s_narrow(form.common);
    scalar_t sums[STRIP_ROWS];
    WEFT_UNROLL for (int r = 0; r < count; ++r) sums[r] = s_zero();
    for (int k = 0; k < commons; ++k)
        LANES_LOOP for (int r = 0; r < count; ++r) sums[r] = s_add(sums[r], (near + shifts[k])[r]);
    LANES_LOOP for (int r = 0; r < count; ++r) sums[r] = s_mul(common, sums[r]);
    for (int k = 1; k <= generals; ++k) {
        const scalar_t *terms = near + pattern[k].shift;
        const scalar_t *factors = (const scalar_t *)form.values + value_index(pattern[k], row);
        if (is_constant(pattern[k]))
            LANES_LOOP for (int r = 0; r < count; ++r) sums[r] =
                s_madd(*factors, terms[r], sums[r]);
        else
            LANES_LOOP for (int r = 0; r < count; ++r) sums[r] =
                s_madd(factors[r], terms[r], sums[r]);
    }
    LANES_LOOP for (int r = 0; r < count; ++r) out[r] = sums[r];
}

/* A run that is no multiple of the strip has a last strip that overlaps the one before. */
WEFT_INLINE void T(sum_run)(patterns_form form, const void *x, uint32_t id, int32_t row, int run,
                            int strip, scalar_t *out) {
    for (int done = 0; done < run; done += strip) {
        const int at = weft_min(done, run - strip);
        T(sum_strip)(form, x, form.table + id, row + at, strip, out + at);
    }
}

WEFT_INLINE int T(run_length)(patterns_form form, int64_t row, int limit) {
    const char *ids = (const char *)form.ids + row * form.id_bytes;
    const int per_word = form.id_bytes == 2 ? 4 : 2;
    int run = 1;
    for (uint64_t before, after; run + per_word <= limit; run += per_word) {
        memcpy(&before, ids + (run - 1) * form.id_bytes, sizeof before);
        memcpy(&after, ids + run * form.id_bytes, sizeof after);
        if (before != after)
            break;
    }
    while (run < limit && pattern_id(form, row + run) == pattern_id(form, row))
        ++run;
    return run;
}

WEFT_INLINE void T(patterns_cpu_rows)(WEFT_CONTEXT, patterns_form form, weft_product product,
                                      weft_dots *dots) {
    WEFT_FOR(block) {
        const int32_t first = (int32_t)block * BLOCK_ROWS;
        const int count = (int)weft_min(BLOCK_ROWS, form.others.csr.rows - first);
        scalar_t sums[BLOCK_ROWS];
        for (int r = 0, run; r < count; r += run) {
            const uint32_t id = pattern_id(form, first + r);
            run = id ? T(run_length)(form, first + r, count - r) : 1;
            if (!id)
                sums[r] = T(sum_row)(form.others, product.x, first + r, 0, 1);
            else if (run >= STRIP_ROWS)
                T(sum_run)(form, product.x, id, first + r, run, STRIP_ROWS, sums + r);
            else if (run >= 8)
                T(sum_run)(form, product.x, id, first + r, run, 8, sums + r);
            else
                T(sum_run)(form, product.x, id, first + r, run, 1, sums + r);
        }
        T(finish_block)(product, first, count, sums, dots);
    }
}
FUSED_KERNEL(patterns_cpu, patterns_form, 0)
