/* What each compiler needs for vectors: their type, an expression made of statements, and the form
 * of loop that it turns into vector instructions. */
#ifndef WEFT_KERNEL_TARGET_SIMD_H
#define WEFT_KERNEL_TARGET_SIMD_H

#define WEFT_VECTOR_ALIGNMENT_(lane, n) (sizeof(lane) * (n) < 16 ? sizeof(lane) * (n) : 16)

#if WEFT_CUDA

template <int bytes> struct weft_mask_lane_;
template <> struct weft_mask_lane_<1> { using type = int8_t; };
template <> struct weft_mask_lane_<2> { using type = int16_t; };
template <> struct weft_mask_lane_<4> { using type = int32_t; };
template <> struct weft_mask_lane_<8> { using type = int64_t; };

#define WEFT_VECTOR_FUNCTION_(result, head, lane)                  \
    friend __forceinline__ result head {                           \
        result r;                                                  \
        WEFT_UNROLL for (int l = 0; l < N; ++l) r.lanes[l] = lane; \
        return r;                                                  \
    }
#define WEFT_VECTOR_BINARY_(result, sign, op)                                          \
    WEFT_VECTOR_FUNCTION_(result, operator op(vector a, vector b), sign(a[l] op b[l])) \
    WEFT_VECTOR_FUNCTION_(result, operator op(vector a, T b), sign(a[l] op b))         \
    WEFT_VECTOR_FUNCTION_(result, operator op(T a, vector b), sign(a op b[l]))
#define WEFT_VECTOR_ARITHMETIC_(op)                                  \
    WEFT_VECTOR_BINARY_(vector, , op)                                \
    template <class B> __forceinline__ vector &operator op##=(B b) { \
        return *this = *this op b;                                   \
    }

/* An operator is compiled only if it is used, so floats may declare those of integers. */
template <class T, int N> struct alignas(WEFT_VECTOR_ALIGNMENT_(T, N)) weft_vector_ {
    using vector = weft_vector_;
    using mask = weft_vector_<typename weft_mask_lane_<sizeof(T)>::type, N>;
    T lanes[N];

    __forceinline__ T &operator[](int64_t l) {
        return lanes[l];
    }
    __forceinline__ const T &operator[](int64_t l) const {
        return lanes[l];
    }
    /* As with GNU vectors, a cast keeps the bits. */
    template <class U, int M> __forceinline__ explicit operator weft_vector_<U, M>() const {
        static_assert(sizeof(U) * M == sizeof lanes, "a cast needs vectors of the same size");
        weft_vector_<U, M> r;
        memcpy(&r, this, sizeof r);
        return r;
    }
    /* clang-format off */
    WEFT_VECTOR_FUNCTION_(vector, operator+(vector a), a[l])
    WEFT_VECTOR_FUNCTION_(vector, operator-(vector a), -a[l])
    WEFT_VECTOR_FUNCTION_(vector, operator~(vector a), ~a[l])
    WEFT_VECTOR_ARITHMETIC_(+) WEFT_VECTOR_ARITHMETIC_(-) WEFT_VECTOR_ARITHMETIC_(*)
    WEFT_VECTOR_ARITHMETIC_(/) WEFT_VECTOR_ARITHMETIC_(%) WEFT_VECTOR_ARITHMETIC_(&)
    WEFT_VECTOR_ARITHMETIC_(|) WEFT_VECTOR_ARITHMETIC_(^) WEFT_VECTOR_ARITHMETIC_(<<)
    WEFT_VECTOR_ARITHMETIC_(>>)
    WEFT_VECTOR_BINARY_(mask, -, ==) WEFT_VECTOR_BINARY_(mask, -, !=)
    WEFT_VECTOR_BINARY_(mask, -, <) WEFT_VECTOR_BINARY_(mask, -, <=)
    WEFT_VECTOR_BINARY_(mask, -, >) WEFT_VECTOR_BINARY_(mask, -, >=)
    /* clang-format on */
};

#define WEFT_VECTOR_(lane, n) weft_vector_<lane, n>
#define WEFT_VECTOR_TYPE_(v) decltype(v)
#define WEFT_BLOCK_(result, ...) ([&] { __VA_ARGS__ return result; }())
#else
#define WEFT_VECTOR_(lane, n) \
    lane __attribute__((vector_size(sizeof(lane) * (n)), aligned(WEFT_VECTOR_ALIGNMENT_(lane, n))))
#define WEFT_VECTOR_TYPE_(v) __typeof__(v)
#define WEFT_BLOCK_(result, ...) (__extension__({ __VA_ARGS__ result; }))
#endif

#if WEFT_OPENCL
/* Its comparisons give vectors of plain char, and its initialisers must list every lane. */
#define WEFT_SIGNED_BYTE_ char
#define WEFT_CLEARED_
#define WEFT_LET_(name, value) WEFT_TYPEOF(value) name = (value);
#else
#define WEFT_SIGNED_BYTE_ int8_t
#define WEFT_CLEARED_ = {0}
#if WEFT_CUDA || defined(__cplusplus)
#define WEFT_LET_(name, value) auto name = (value);
#else
#define WEFT_LET_(name, value) __auto_type name = (value);
#endif
#endif

/* GCC finds vector instructions in a loop over lanes, and Clang in the unrolled statements, unless
 * they touch memory. */
#if WEFT_HOST && !defined(__clang__)
#define WEFT_GCC_LANES_ 1
#define WEFT_LANE_HINT_ _Pragma("GCC unroll 1") _Pragma("GCC ivdep")
#define WEFT_MEMORY_HINT_ WEFT_LANE_HINT_
/* GCC 12 takes apart, or crashes on, an AVX-512 comparison whose lanes it sees being read. */
#define WEFT_HIDE_(mask) __asm__("" : "+m"(mask));
#else
#define WEFT_GCC_LANES_ 0
#define WEFT_LANE_HINT_ WEFT_UNROLL
#if WEFT_HOST
#define WEFT_MEMORY_HINT_ _Pragma("clang loop unroll(disable)")
#else
#define WEFT_MEMORY_HINT_ WEFT_UNROLL
#endif
#define WEFT_HIDE_(mask)
#endif

#if WEFT_HOST
/* No wide vector crosses a call from a kernel, as helpers are inlined, so this warning is moot.
 * GCC inlines all that a kernel calls, and Clang is told to here. An unoptimised build does not,
 * and so stays with the instruction set that its helpers are compiled for. */
#pragma GCC diagnostic ignored "-Wpsabi"
#ifndef __OPTIMIZE__
#undef WEFT_AVX2_
#undef WEFT_AVX512_
#define WEFT_AVX2_ "sse2"
#define WEFT_AVX512_ "sse2"
#elif defined(__clang__)
#undef WEFT_INLINE
#define WEFT_INLINE static inline __attribute__((always_inline, flatten, unused))
#endif
#endif

#endif
