/* The functions of simd.h, as loops over lanes. They are macros, so that they cost nothing until
 * used and pass no vector to a function. Their variables start with `v`, a name that is new for
 * each use, and v##l is the lane. */
#ifndef WEFT_KERNEL_SIMD_LANES_H
#define WEFT_KERNEL_SIMD_LANES_H

#define WEFT_SIMD_(name, ...) \
    WEFT_SIMD_AS_(WEFT_SIMD_##name, WEFT_CAT_(weft_v, __COUNTER__), __VA_ARGS__)
#define WEFT_SIMD_AS_(macro, ...) macro(__VA_ARGS__)

#define WEFT_LANE_OF_(vector) WEFT_TYPEOF((vector)[0])
#define WEFT_OVER_LANES_(hint, v, vector) \
    hint for (int v##l = 0; v##l < weft_simd_lanes(vector); ++v##l)
#define WEFT_AS_MANY_LANES_(a, b) \
    WEFT_STATIC_ASSERT(weft_simd_lanes(a) == weft_simd_lanes(b), "the numbers of lanes differ");

/* clang-format off */

/* A vector v##r of `type`, whose lanes are `lane` once the statements after it have run. */
#define WEFT_BUILD_(v, type, lane, ...) \
    WEFT_BLOCK_(v##r, type v##r WEFT_CLEARED_; __VA_ARGS__ WEFT_FILL_(v, lane))
#define WEFT_FILL_(v, lane) \
    WEFT_OVER_LANES_(WEFT_LANE_HINT_, v, v##r) v##r[v##l] = (WEFT_LANE_OF_(v##r))(lane);

#define WEFT_SIMD_BROADCAST_(v, type, value) \
    WEFT_BUILD_(v, type, v##a, WEFT_LET_(v##a, (WEFT_LANE_OF_(v##r))(value)))

#define WEFT_SIMD_PROGRESSION_(v, type, first, step)                                    \
    WEFT_BLOCK_(v##a + v##r * v##b, type v##r WEFT_CLEARED_; WEFT_FILL_(v, v##l)                \
                const WEFT_LANE_OF_(v##r) v##a = (WEFT_LANE_OF_(v##r))(first);          \
                const WEFT_LANE_OF_(v##r) v##b = (WEFT_LANE_OF_(v##r))(step);)

#define WEFT_SIMD_FIRST_(v, type, count)                                                \
    WEFT_BLOCK_((type)WEFT_SIMD_COMPARE_(v##c, v##r, <, v##n),                          \
                type v##r WEFT_CLEARED_; WEFT_FILL_(v, v##l) const int64_t v##a = (count);      \
                const type v##n =                                                       \
                    WEFT_SIMD_BROADCAST_(v##b, type, v##a < 0 ? 0 : v##a > 16 ? 16 : v##a);)

/* Two vectors of one type, as v##a and v##b. */
#define WEFT_PAIR_(v, one, other) WEFT_LET_(v##a, one) const WEFT_VECTOR_TYPE_(v##a) v##b = (other);

/* Reads both lanes before `lane` chooses between them, so that it needs no branch. */
#define WEFT_FILL_FROM_PAIR_(v, lane)                                       \
    WEFT_OVER_LANES_(WEFT_LANE_HINT_, v, v##r) {                            \
        const WEFT_LANE_OF_(v##a) v##x = v##a[v##l], v##y = v##b[v##l];     \
        v##r[v##l] = (WEFT_LANE_OF_(v##r))(lane);                           \
    }

#define WEFT_SIMD_ZIP_(v, op, one, other)                                       \
    WEFT_BLOCK_(v##r, WEFT_PAIR_(v, one, other) WEFT_LET_(v##r, v##a)           \
                WEFT_FILL_FROM_PAIR_(v, op(v##x, v##y)))

#define WEFT_SIMD_SELECT_(v, mask, one, other)                                              \
    WEFT_BLOCK_(v##r, WEFT_LET_(v##m, mask) WEFT_PAIR_(v, one, other) WEFT_LET_(v##r, v##a) \
                WEFT_AS_MANY_LANES_(v##m, v##r) WEFT_HIDE_(v##m)                            \
                WEFT_FILL_FROM_PAIR_(v, v##m[v##l] ? v##x : v##y))

/* 16-bit lanes would be promoted to int, and could overflow it. */
#define WEFT_TIMES_(a, b) (1U * (a) * (b))
#define WEFT_SIMD_REDUCE_(v, op, vector)                                                    \
    WEFT_BLOCK_(v##a[0], WEFT_LET_(v##a, vector)                                            \
                WEFT_HALVE_(v, op, 8) WEFT_HALVE_(v, op, 4) WEFT_HALVE_(v, op, 2)           \
                WEFT_HALVE_(v, op, 1))

/* ---- Where a compiler has its own way ---- */

#if WEFT_CUDA
#define WEFT_SIMD_CONVERT_(v, type, vector) \
    WEFT_BUILD_(v, type, v##a[v##l], WEFT_LET_(v##a, vector) WEFT_AS_MANY_LANES_(v##a, v##r))
#else
#define WEFT_SIMD_CONVERT_(v, type, vector) \
    WEFT_BLOCK_(__builtin_convertvector(v##a, type), WEFT_LET_(v##a, vector))
#endif

#if WEFT_HOST && !WEFT_GCC_LANES_
/* Clang turns to scalars if it sees that only some lanes matter, so this works on them all. */
#define WEFT_HALVE_(v, op, half)                                                            \
    if (half < weft_simd_lanes(v##a)) {                                                     \
        WEFT_LET_(v##r, v##a)                                                               \
        WEFT_FILL_(v, v##a[v##l ^ half % weft_simd_lanes(v##a)])                            \
        v##a = WEFT_WHOLE_##op(v##a, v##r);                                                 \
    }
#define WEFT_WHOLE_weft_plus weft_plus
#define WEFT_WHOLE_WEFT_TIMES_ weft_times
#define WEFT_WHOLE_weft_min(a, b) WEFT_BLEND_(b < a, b, a)
#define WEFT_WHOLE_weft_max(a, b) WEFT_BLEND_(b > a, b, a)
#define WEFT_BLEND_(m, a, b) \
    (__typeof__(a))(((m) & (__typeof__(m))a) | (~(m) & (__typeof__(m))b))
#else
#define WEFT_HALVE_(v, op, half)                                                            \
    WEFT_LANE_HINT_ for (int v##l = 0; v##l < half % weft_simd_lanes(v##a); ++v##l) {       \
        const WEFT_LANE_OF_(v##a) v##x = v##a[v##l];                                        \
        const WEFT_LANE_OF_(v##a) v##y = v##a[v##l + half % weft_simd_lanes(v##a)];         \
        v##a[v##l] = (WEFT_LANE_OF_(v##a))op(v##x, v##y);                                   \
    }
#endif

#if WEFT_GCC_LANES_
#define WEFT_SIMD_COMPARE_(v, one, op, other)                                               \
    WEFT_BLOCK_(v##r, WEFT_PAIR_(v, one, other) WEFT_LET_(v##r, (__typeof__(v##a < v##b))v##a) \
                WEFT_FILL_FROM_PAIR_(v, v##x op v##y ? -1L : 0))
#define WEFT_INDICES_(v, indices) __builtin_convertvector(indices, __typeof__(v##a < v##a))
#define WEFT_SIMD_SHUFFLE_(v, vector, indices) \
    WEFT_BLOCK_(__builtin_shuffle(v##a, WEFT_INDICES_(v, indices)), WEFT_LET_(v##a, vector))
#define WEFT_SIMD_SHUFFLE2_(v, one, other, indices) \
    WEFT_BLOCK_(__builtin_shuffle(v##a, v##b, WEFT_INDICES_(v, indices)), WEFT_PAIR_(v, one, other))
#else
#define WEFT_SIMD_COMPARE_(v, one, op, other) ((one) op (other))
#define WEFT_SIMD_SHUFFLE_(v, vector, indices)                                                  \
    WEFT_BLOCK_(v##r, WEFT_LET_(v##a, vector) WEFT_LET_(v##i, indices) WEFT_LET_(v##r, v##a)    \
                WEFT_AS_MANY_LANES_(v##i, v##r)                                                 \
                v##i &= (WEFT_LANE_OF_(v##i))(weft_simd_lanes(v##i) - 1);                       \
                WEFT_FILL_(v, v##a[v##i[v##l]]))
#define WEFT_SIMD_SHUFFLE2_(v, one, other, indices)                                             \
    WEFT_BLOCK_(WEFT_SIMD_SELECT_(v##z, v##j & (WEFT_LANE_OF_(v##j))weft_simd_lanes(v##j),             \
                                 WEFT_SIMD_SHUFFLE_(v##y, v##b, v##j),                          \
                                 WEFT_SIMD_SHUFFLE_(v##x, v##a, v##j)),                         \
                WEFT_PAIR_(v, one, other) WEFT_LET_(v##j, indices))
#endif

/* ---- Memory ---- */

/* Copies between a vector and an array. */
#if WEFT_HOST
#define WEFT_READ_LANES_(v, vector, array) memcpy(&vector, array, sizeof vector);
#define WEFT_WRITE_LANES_(v, array, vector) memcpy(array, &vector, sizeof vector);
#else
#define WEFT_READ_LANES_(v, vector, array) \
    WEFT_OVER_LANES_(WEFT_UNROLL, v, vector) vector[v##l] = array[v##l];
#define WEFT_WRITE_LANES_(v, array, vector) \
    WEFT_OVER_LANES_(WEFT_UNROLL, v, vector) array[v##l] = vector[v##l];
#endif

#define WEFT_SIMD_LOAD_(v, type, pointer)                                               \
    WEFT_BLOCK_(v##r, type v##r WEFT_CLEARED_; const WEFT_LANE_OF_(v##r) *v##p = (pointer);     \
                WEFT_READ_LANES_(v, v##r, v##p))
#define WEFT_SIMD_STORE_(v, pointer, vector)                                            \
    WEFT_BLOCK_((void)0, WEFT_LET_(v##r, vector) WEFT_LANE_OF_(v##r) *v##p = (pointer); \
                WEFT_WRITE_LANES_(v, v##p, v##r))

/* A vector with as many lanes as v##r, as an array. Clang vectorises no loop that indexes a vector. */
#define WEFT_ARRAY_OF_(v, array, vector)                                                \
    WEFT_LET_(array##v, vector) WEFT_AS_MANY_LANES_(array##v, v##r) WEFT_HIDE_(array##v) \
    WEFT_LANE_OF_(array##v) array[weft_simd_lanes(v##r)];                               \
    WEFT_WRITE_LANES_(v, array, array##v)

#define WEFT_SIMD_BITS_(v, mask)                                                        \
    WEFT_BLOCK_(v##b, WEFT_LET_(v##r, mask) WEFT_ARRAY_OF_(v, v##m, v##r)               \
                uint32_t v##b = 0;                                                      \
                WEFT_OVER_LANES_(WEFT_MEMORY_HINT_, v, v##r)                            \
                    v##b |= (uint32_t)(v##m[v##l] != 0) << v##l;)

#define WEFT_SIMD_ALL_(v, mask) \
    WEFT_BLOCK_(WEFT_SIMD_BITS_(v##b, v##a) + 1 == 1U << weft_simd_lanes(v##a), WEFT_LET_(v##a, mask))

/* Lanes for which `on` holds move from or to element `at`. */
#define WEFT_FETCH_(v, type, pointer, on, at, ...)                                      \
    WEFT_BLOCK_(v##r, type v##r WEFT_CLEARED_; const WEFT_LANE_OF_(v##r) *v##p = (pointer);     \
                WEFT_LANE_OF_(v##r) v##a[weft_simd_lanes(v##r)]; __VA_ARGS__            \
                WEFT_OVER_LANES_(WEFT_MEMORY_HINT_, v, v##r) v##a[v##l] = on ? v##p[at] : 0; \
                WEFT_READ_LANES_(v, v##r, v##a))
#define WEFT_PUT_(v, vector, pointer, on, at, ...)                                      \
    WEFT_BLOCK_((void)0, WEFT_LET_(v##r, vector) WEFT_LANE_OF_(v##r) *v##p = (pointer); \
                WEFT_LANE_OF_(v##r) v##a[weft_simd_lanes(v##r)];                        \
                WEFT_WRITE_LANES_(v, v##a, v##r) __VA_ARGS__                            \
                WEFT_OVER_LANES_(WEFT_MEMORY_HINT_, v, v##r) {                          \
                    const WEFT_LANE_OF_(v##r) v##x = v##a[v##l];                        \
                    if (on) v##p[at] = v##x;                                            \
                })

#define WEFT_SIMD_LOAD_MASKED_(v, type, pointer, mask) \
    WEFT_FETCH_(v, type, pointer, v##m[v##l], v##l, WEFT_ARRAY_OF_(v, v##m, mask))
#define WEFT_SIMD_STORE_MASKED_(v, pointer, vector, mask) \
    WEFT_PUT_(v, vector, pointer, v##m[v##l], v##l, WEFT_ARRAY_OF_(v, v##m, mask))
#define WEFT_SIMD_GATHER_(v, type, base, indices) \
    WEFT_FETCH_(v, type, base, 1, v##i[v##l], WEFT_ARRAY_OF_(v, v##i, indices))
#define WEFT_SIMD_SCATTER_(v, base, indices, vector) \
    WEFT_PUT_(v, vector, base, 1, v##i[v##l], WEFT_ARRAY_OF_(v, v##i, indices))
#define WEFT_SIMD_GATHER_MASKED_(v, type, base, indices, mask)  \
    WEFT_FETCH_(v, type, base, v##m[v##l], v##i[v##l],          \
                WEFT_ARRAY_OF_(v, v##i, indices) WEFT_ARRAY_OF_(v, v##m, mask))
#define WEFT_SIMD_SCATTER_MASKED_(v, base, indices, vector, mask)   \
    WEFT_PUT_(v, vector, base, v##m[v##l], v##i[v##l],              \
              WEFT_ARRAY_OF_(v, v##i, indices) WEFT_ARRAY_OF_(v, v##m, mask))

/* clang-format on */
#endif
