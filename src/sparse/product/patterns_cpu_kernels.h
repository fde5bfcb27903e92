#include "sparse/product/patterns.h"
#include "sparse/product/rows.h"

#include <weft/kernel/bits.h>
WEFT_MODULE(patterns_cpu)
WEFT_FORWARD(SCALAR)

/* There are more slots than a CPU follows streams, so each asks for its own next strips. */
WEFT_INLINE void T(fetch_ahead)(const scalar_t *factors, int count) {
    for (int r = 0; r < count; r += 64 / (int)sizeof *factors)
        weft_prefetch(factors, r + 2 * STRIP_ROWS);
}

/* Sums `count` consecutive rows of one pattern. Their columns and values are consecutive too, so a
 * constant `count` makes each loop over the rows a few vector instructions. */
WEFT_INLINE void T(sum_strip)(const patterns_form *form, const void *x,
                              const pattern_entry *pattern, int32_t row, int count,
                              scalar_t *WEFT_RESTRICT out) {
    const scalar_t *near = (const scalar_t *)x + row, common = s_narrow(form->common);
    scalar_t sums[STRIP_ROWS];
    WEFT_UNROLL for (int r = 0; r < count; ++r) sums[r] = s_zero();
    for (uint32_t mask = (uint32_t)pattern->place; mask; mask &= mask - 1) {
        const scalar_t *terms = near + form->common_shifts[weft_countr_zero(mask)];
        for (int r = 0; r < count; ++r)
            sums[r] = s_add(sums[r], terms[r]);
    }
    for (int r = 0; r < count; ++r)
        sums[r] = s_mul(common, sums[r]);
    for (int k = 1; k <= pattern->shift; ++k) {
        const scalar_t *terms = near + pattern[k].shift;
        const scalar_t *factors = (const scalar_t *)form->values + value_index(pattern[k], row);
        if (is_constant(pattern[k]))
            for (int r = 0; r < count; ++r)
                sums[r] = s_madd(*factors, terms[r], sums[r]);
        else {
            T(fetch_ahead)(factors, count);
            for (int r = 0; r < count; ++r)
                sums[r] = s_madd(factors[r], terms[r], sums[r]);
        }
    }
    for (int r = 0; r < count; ++r)
        out[r] = sums[r];
}

/* The same for consecutive nodes. Their unknowns are taken apart, and the results put together. */
WEFT_INLINE void T(sum_block_strip)(const patterns_form *form, const void *x,
                                    const pattern_entry *pattern, int32_t node, int count,
                                    int block, scalar_t *WEFT_RESTRICT out) {
    scalar_t sums[MAX_BLOCK][STRIP_ROWS], terms[STRIP_ROWS];
    for (int a = 0; a < block; ++a)
        for (int r = 0; r < count; ++r)
            sums[a][r] = s_zero();
    for (int k = 1; k <= pattern->shift; ++k)
        for (int c = 0; c < block; ++c) {
            const scalar_t *near =
                (const scalar_t *)x + (int64_t)(node + (pattern[k].shift >> 1)) * block + c;
            for (int r = 0; r < count; ++r)
                terms[r] = near[r * block];
            for (int a = 0; a < block; ++a) {
                const scalar_t *factors =
                    (const scalar_t *)form->values +
                    element_index(pattern[k], node, block, form->stride, a, c);
                T(fetch_ahead)(factors, count);
                for (int r = 0; r < count; ++r)
                    sums[a][r] = s_madd(factors[r], terms[r], sums[a][r]);
            }
        }
    for (int a = 0; a < block; ++a)
        for (int r = 0; r < count; ++r)
            out[r * block + a] = sums[a][r];
}

WEFT_INLINE void T(sum_any_strip)(const patterns_form *form, const void *x, uint32_t id,
                                  int32_t row, int count, scalar_t *out) {
    if (form->block == 1)
        T(sum_strip)(form, x, form->table + id, row, count, out);
    else if (form->block == 3 && !IS_COMPLEX) /* the usual case gets code of its own */
        T(sum_block_strip)(form, x, form->table + id, row, count, 3, out);
    else
        T(sum_block_strip)(form, x, form->table + id, row, count, form->block, out);
}

/* Long strips, then short ones, of which the last overlaps the one before. */
WEFT_INLINE void T(sum_run)(const patterns_form *form, const void *x, uint32_t id, int32_t row,
                            int run, scalar_t *out) {
    enum { SHORT = 8 };
    int done = 0;
    for (; done + STRIP_ROWS <= run; done += STRIP_ROWS)
        T(sum_any_strip)(form, x, id, row + done, STRIP_ROWS, out + done * form->block);
    for (; run >= SHORT && done < run; done += SHORT) {
        const int at = weft_min(done, run - SHORT);
        T(sum_any_strip)(form, x, id, row + at, SHORT, out + at * form->block);
    }
    for (; done < run; ++done)
        T(sum_any_strip)(form, x, id, row + done, 1, out + done * form->block);
}

WEFT_INLINE int T(run_length)(const patterns_form *form, int64_t row, int limit) {
    const char *ids = (const char *)form->ids + row * form->id_bytes;
    const int per_word = 8 >> (form->id_bytes >> 1);
    int run = 1;
    for (uint64_t before, after; run + per_word <= limit; run += per_word) {
        memcpy(&before, ids + (run - 1) * form->id_bytes, sizeof before);
        memcpy(&after, ids + run * form->id_bytes, sizeof after);
        if (before != after)
            break;
    }
    while (run < limit && pattern_id(form, row + run) == pattern_id(form, row))
        ++run;
    return run;
}

WEFT_INLINE void T(patterns_cpu_rows)(WEFT_CONTEXT, patterns_form form, weft_product product,
                                      weft_dots *dots) {
    const int64_t nodes = form.others.csr.rows / form.block;
    WEFT_FOR(item) {
        const int32_t first = (int32_t)item * BLOCK_ROWS;
        const int count = (int)weft_min(BLOCK_ROWS, nodes - first);
        scalar_t sums[BLOCK_ROWS * MAX_BLOCK];
        for (int r = 0, run; r < count; r += run) {
            const uint32_t id = pattern_id(&form, first + r);
            scalar_t *out = sums + r * form.block;
            run = id ? T(run_length)(&form, first + r, count - r) : 1;
            if (!id)
                for (int a = 0; a < form.block; ++a)
                    out[a] = T(sum_row)(form.others, product.x, (first + r) * form.block + a, 0, 1);
            else
                T(sum_run)(&form, product.x, id, first + r, run, out);
        }
        T(finish_block)(product, first * form.block, count * form.block, sums, dots);
    }
}
FUSED_KERNEL(patterns_cpu, patterns_form, 0)
