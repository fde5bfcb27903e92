#include "solvers/krylov/algebra.h"
WEFT_MODULE(krylov_algebra)
WEFT_FORWARD(SCALAR)

/* A wide device takes a list four at a time, so that their loads overlap, and with constant
 * indices, or it would copy the list for each thread. So lists are padded to a multiple of four. */
#if WEFT_HOST
#define EACH_OF_CHUNK(r) WEFT_SIMD_HINT_() for (int r = 0; r < count; ++r)
#define EACH_IN_GROUPS(k, listed, most) NOT_UNROLLED for (int k = 0; k < (listed); ++k)
#else
#define EACH_OF_CHUNK(r) for (int r = 0; r < 1; ++r)
#define EACH_IN_GROUPS(k, listed, most)                                               \
    WEFT_UNROLL for (int group = 0; group < (most); group += 4) if (group < (listed)) \
        WEFT_UNROLL for (int k = group; k < group + 4; ++k)
#endif

WEFT_INLINE weft_c128 T(inner_of_chunk)(const scalar_t *left, const scalar_t *right, int count) {
    if (CHUNK == 1)
        return s_inner(*left, *right);
    enum { LANES = 32 };
    double re[LANES] = {0}, im[LANES] = {0};
    weft_c128 sum = weft_czero();
    int r = 0;
    for (; r + LANES <= count; r += LANES)
        NOT_UNROLLED for (int l = 0; l < LANES; ++l) {
            re[l] += s_inner(left[r + l], right[r + l]).re;
            if (IS_COMPLEX)
                im[l] += s_inner(left[r + l], right[r + l]).im;
        }
    NOT_UNROLLED for (; r < count; ++r) sum = weft_cadd(sum, s_inner(left[r], right[r]));
    for (int l = 0; l < LANES; ++l)
        sum = weft_cadd(sum, weft_complex(re[l], im[l]));
    return sum;
}

WEFT_INLINE void T(add_term)(krylov_term term, int64_t first, int count, scalar_t *sums) {
    const weft_c128 factor = term.factor ? *term.factor : real_number(1);
    const bool counts = term.vector && (factor.re != 0 || factor.im != 0);
    const scalar_t a = s_narrow(factor), *x = (const scalar_t *)term.vector + first;
    if (CHUNK == 1) /* with no branch, so that the loads of several terms overlap */
        *sums = s_madd(a, counts ? *x : s_zero(), *sums);
    else if (counts)
        EACH_OF_CHUNK(r) sums[r] = s_madd(a, x[r], sums[r]);
}

WEFT_INLINE void T(store_scaled)(krylov_scaling scaling, bool definite, const scalar_t *sums,
                                 int64_t first, int count, void *scaled) {
    EACH_OF_CHUNK(r) {
        const int64_t i = first + r;
        const scalar_t scale = SCALE_OF(scaling, i);
        AT(scaled) = s_mul(definite ? s_narrow(real_number(s_size(scale))) : scale, sums[r]);
    }
}

/* The body of the two kernels below. `each` may use the chunk's `sums` and `count`. */
#define COMBINE_CHUNKS(each)                                                                   \
    WEFT_FOR(chunk) {                                                                          \
        const int64_t first = chunk * CHUNK;                                                   \
        const int count = (int)weft_min(CHUNK, rows - first);                                  \
        scalar_t sums[CHUNK];                                                                  \
        EACH_OF_CHUNK(r) sums[r] = s_zero();                                                   \
        EACH_IN_GROUPS(k, sum.count, MAX_TERMS) T(add_term)(sum.terms[k], first, count, sums); \
        if (sum.result)                                                                        \
            EACH_OF_CHUNK(r)((scalar_t *)sum.result)[first + r] = sums[r];                     \
        if (sum.scaled)                                                                        \
            T(store_scaled)(sum.scaling, sum.definite, sums, first, count, sum.scaled);        \
        each;                                                                                  \
    }

WEFT_KERNEL(T(combine_terms), (krylov_combination, sum), (int64_t, rows)){COMBINE_CHUNKS((void)0)}

WEFT_KERNEL(T(combine_and_measure), (krylov_combination, sum), (int64_t, rows),
            WEFT_SUM(double, norm2)) {
    COMBINE_CHUNKS(weft_reduce_sum(norm2, T(inner_of_chunk)(sums, sums, count).re))
}

typedef struct {
    double values[DOT_BATCH];
} T(dot_batch);

WEFT_INLINE T(dot_batch) T(no_dots)(void) {
    const T(dot_batch) zeros = {{0}};
    return zeros;
}

WEFT_INLINE T(dot_batch) T(add_batches)(T(dot_batch) a, T(dot_batch) b) {
    for (int k = 0; k < DOT_BATCH; ++k)
        a.values[k] += b.values[k];
    return a;
}

WEFT_KERNEL(T(inner_products), (krylov_pairs, batch), (int64_t, rows),
            WEFT_REDUCE(T(dot_batch), dots, T(add_batches), T(no_dots))) {
    enum { PARTS = 1 + IS_COMPLEX };
    T(dot_batch) total = T(no_dots)();
    WEFT_FOR(chunk) {
        const int64_t first = chunk * CHUNK;
        const int count = (int)weft_min(CHUNK, rows - first);
        EACH_IN_GROUPS(k, batch.count, DOT_BATCH / PARTS) {
            const weft_c128 inner =
                T(inner_of_chunk)((const scalar_t *)batch.pairs[k].left + first,
                                  (const scalar_t *)batch.pairs[k].right + first, count);
            total.values[PARTS * k] += inner.re;
            if (IS_COMPLEX)
                total.values[PARTS * k + 1] += inner.im;
        }
    }
    weft_reduce(dots, T(add_batches), total);
}
