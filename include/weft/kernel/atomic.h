/* Atomic operations on device memory and team scratch. Each returns the value it found.
 *
 *   weft_atomic_add, _min, _max, _exchange (p, value)   int32_t, uint32_t, int64_t, uint64_t,
 *   weft_atomic_load(p), weft_atomic_store(p, value)    float and double
 *   weft_atomic_compare_exchange(p, expected, desired)  likewise; compares bits
 *   weft_atomic_and, _or, _xor (p, value)               the four integer types
 *
 * They order nothing else: weft_fence() orders a thread's accesses for the whole device. */
#ifndef WEFT_KERNEL_ATOMIC_H
#define WEFT_KERNEL_ATOMIC_H

/* ---- Each target's operations on unsigned words ---- */

#if WEFT_HOST
#define weft_fence() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define WEFT_RMW_(bits, p, value, c11, cuda) __atomic_##c11(p, value, __ATOMIC_RELAXED)
#define WEFT_SWAP_(bits, p, value) __atomic_exchange_n(p, value, __ATOMIC_RELAXED)
#define WEFT_LOAD_(bits, p) __atomic_load_n(p, __ATOMIC_RELAXED)
#define WEFT_STORE_(bits, p, value) __atomic_store_n(p, value, __ATOMIC_RELAXED)
#define WEFT_CAS_(bits, p, found, value) \
    __atomic_compare_exchange_n(p, &(found), value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)
#else
#define weft_fence() WEFT_FENCE_()
#ifdef WEFT_DEBUGGING_ /* racecheck cannot tell a volatile access to scratch from a plain one */
#define WEFT_LOAD_(bits, p) \
    (__isShared(p) ? WEFT_RMW_(bits, p, 0, ~, atomicOr) : *(const volatile uint##bits##_t *)(p))
#define WEFT_STORE_(bits, p, value) WEFT_SWAP_(bits, p, value)
#else
#define WEFT_LOAD_(bits, p) (*(const volatile uint##bits##_t *)(p))
#define WEFT_STORE_(bits, p, value) (*(volatile uint##bits##_t *)(p) = (value))
#endif
#if WEFT_CUDA
typedef unsigned int weft_word32_;
typedef unsigned long long weft_word64_;
#define WEFT_RMW_(bits, p, value, c11, cuda) cuda((weft_word##bits##_ *)(p), value)
#define WEFT_SWAP_(bits, p, value) WEFT_RMW_(bits, p, value, ~, atomicExch)
#define WEFT_CAS_(bits, p, found, value) \
    ((found) = atomicCAS((weft_word##bits##_ *)(p), found, value))
#else
typedef atomic_uint weft_word32_;
typedef atomic_ulong weft_word64_;
#define WEFT_RMW_(bits, p, value, c11, cuda)                                                 \
    atomic_##c11##_explicit((volatile weft_word##bits##_ *)(p), value, memory_order_relaxed, \
                            memory_scope_device)
#define WEFT_SWAP_(bits, p, value) WEFT_RMW_(bits, p, value, exchange, ~)
#define WEFT_CAS_(bits, p, found, value)                                                         \
    atomic_compare_exchange_strong_explicit((volatile weft_word##bits##_ *)(p), &(found), value, \
                                            memory_order_relaxed, memory_order_relaxed,          \
                                            memory_scope_device)
#endif
#endif

/* ---- The typed functions ---- */

/* `op` ends in an underscore where the plain word is a C++ keyword or a macro of PoCL's. */
#define WEFT_ATOMIC_(op, suffix, type) WEFT_INLINE type WEFT_OVERLOAD(weft_atomic_##op, suffix)

#define WEFT_ATOMIC_BASICS_(s, type, bits)                                                         \
    WEFT_INLINE uint##bits##_t weft_to_word_##s(type value) {                                      \
        uint##bits##_t word;                                                                       \
        memcpy(&word, &value, sizeof word);                                                        \
        return word;                                                                               \
    }                                                                                              \
    WEFT_INLINE type weft_from_word_##s(uint##bits##_t word) {                                     \
        type value;                                                                                \
        memcpy(&value, &word, sizeof word);                                                        \
        return value;                                                                              \
    }                                                                                              \
    WEFT_ATOMIC_(load, s, type)(const type *p) {                                                   \
        return weft_from_word_##s(WEFT_LOAD_(bits, (const uint##bits##_t *)p));                    \
    }                                                                                              \
    WEFT_ATOMIC_(store, s, void)(type * p, type value) {                                           \
        WEFT_STORE_(bits, (uint##bits##_t *)p, weft_to_word_##s(value));                           \
    }                                                                                              \
    WEFT_ATOMIC_(exchange, s, type)(type * p, type value) {                                        \
        return weft_from_word_##s(WEFT_SWAP_(bits, (uint##bits##_t *)p, weft_to_word_##s(value))); \
    }                                                                                              \
    WEFT_ATOMIC_(compare_exchange, s, type)(type * p, type expected, type desired) {               \
        uint##bits##_t found = weft_to_word_##s(expected);                                         \
        WEFT_CAS_(bits, (uint##bits##_t *)p, found, weft_to_word_##s(desired));                    \
        return weft_from_word_##s(found);                                                          \
    }

/* For what the hardware lacks: retries until `update` of `old` lands or would change nothing. */
#define WEFT_ATOMIC_BY_RETRY_(op, s, type, bits, update)                    \
    WEFT_ATOMIC_(op, s, type)(type * p, type value) {                       \
        uint##bits##_t found = WEFT_LOAD_(bits, (uint##bits##_t *)p), seen; \
        do {                                                                \
            const type old = weft_from_word_##s(seen = found);              \
            const uint##bits##_t wanted = weft_to_word_##s(update);         \
            if (wanted != seen)                                             \
                WEFT_CAS_(bits, (uint##bits##_t *)p, found, wanted);        \
        } while (found != seen);                                            \
        return weft_from_word_##s(found);                                   \
    }
#define WEFT_ATOMIC_EXTREMES_(s, type, bits)                              \
    WEFT_ATOMIC_BY_RETRY_(min_, s, type, bits, value < old ? value : old) \
    WEFT_ATOMIC_BY_RETRY_(max_, s, type, bits, value > old ? value : old)
#define WEFT_ATOMIC_ON_WORD_(op, s, type, bits, c11, cuda)                                   \
    WEFT_ATOMIC_(op, s, type)(type * p, type value) {                                        \
        return (type)WEFT_RMW_(bits, (uint##bits##_t *)p, (uint##bits##_t)value, c11, cuda); \
    }

#if WEFT_CUDA
#define WEFT_ATOMIC_NATIVE_(op, s, type, as, cuda)    \
    WEFT_ATOMIC_(op, s, type)(type * p, type value) { \
        return cuda((as *)p, (as)value);              \
    }
#define WEFT_ATOMIC_REAL_ADD_(s, type, bits) WEFT_ATOMIC_NATIVE_(add, s, type, type, atomicAdd)
#define WEFT_ATOMIC_INTEGER_EXTREMES_(s, type, bits, as) \
    WEFT_ATOMIC_NATIVE_(min_, s, type, as, atomicMin)    \
    WEFT_ATOMIC_NATIVE_(max_, s, type, as, atomicMax)
#else
#define WEFT_ATOMIC_REAL_ADD_(s, type, bits) WEFT_ATOMIC_BY_RETRY_(add, s, type, bits, old + value)
#define WEFT_ATOMIC_INTEGER_EXTREMES_(s, type, bits, as) WEFT_ATOMIC_EXTREMES_(s, type, bits)
#endif

#define WEFT_ATOMIC_INTEGER_(s, type, bits, as)                     \
    WEFT_ATOMIC_BASICS_(s, type, bits)                              \
    WEFT_ATOMIC_INTEGER_EXTREMES_(s, type, bits, as)                \
    WEFT_ATOMIC_ON_WORD_(add, s, type, bits, fetch_add, atomicAdd)  \
    WEFT_ATOMIC_ON_WORD_(and_, s, type, bits, fetch_and, atomicAnd) \
    WEFT_ATOMIC_ON_WORD_(or_, s, type, bits, fetch_or, atomicOr)    \
    WEFT_ATOMIC_ON_WORD_(xor_, s, type, bits, fetch_xor, atomicXor)
#define WEFT_ATOMIC_REAL_(s, type, bits) \
    WEFT_ATOMIC_BASICS_(s, type, bits)   \
    WEFT_ATOMIC_EXTREMES_(s, type, bits) \
    WEFT_ATOMIC_REAL_ADD_(s, type, bits)

/* NOLINTBEGIN(readability-non-const-parameter): the built-ins write through these pointers */
WEFT_ATOMIC_INTEGER_(i32, int32_t, 32, int)
WEFT_ATOMIC_INTEGER_(u32, uint32_t, 32, unsigned)
WEFT_ATOMIC_INTEGER_(i64, int64_t, 64, long long)
WEFT_ATOMIC_INTEGER_(u64, uint64_t, 64, unsigned long long)
WEFT_ATOMIC_REAL_(f32, float, 32)
WEFT_ATOMIC_REAL_(f64, double, 64)
/* NOLINTEND(readability-non-const-parameter) */

/* ---- One name for all types. Only C lacks overloading. ---- */

/* clang-format off */
#if WEFT_HOST && !defined(__cplusplus)
#define WEFT_INTEGER_CASES_(f) int32_t: f##_i32, uint32_t: f##_u32, int64_t: f##_i64, uint64_t: f##_u64
#define WEFT_FOR_INTEGER_(f, p) _Generic(*(p), WEFT_INTEGER_CASES_(f))
#define WEFT_FOR_NUMBER_(f, p) _Generic(*(p), WEFT_INTEGER_CASES_(f), float: f##_f32, double: f##_f64)
#else
#define WEFT_FOR_INTEGER_(f, p) f
#define WEFT_FOR_NUMBER_(f, p) f
#endif
/* clang-format on */

#define weft_atomic_load(p) WEFT_FOR_NUMBER_(weft_atomic_load, p)(p)
#define weft_atomic_store(p, value) WEFT_FOR_NUMBER_(weft_atomic_store, p)(p, value)
#define weft_atomic_exchange(p, value) WEFT_FOR_NUMBER_(weft_atomic_exchange, p)(p, value)
#define weft_atomic_compare_exchange(p, expected, desired) \
    WEFT_FOR_NUMBER_(weft_atomic_compare_exchange, p)(p, expected, desired)
#define weft_atomic_add(p, value) WEFT_FOR_NUMBER_(weft_atomic_add, p)(p, value)
#define weft_atomic_min(p, value) WEFT_FOR_NUMBER_(weft_atomic_min_, p)(p, value)
#define weft_atomic_max(p, value) WEFT_FOR_NUMBER_(weft_atomic_max_, p)(p, value)
#define weft_atomic_and(p, value) WEFT_FOR_INTEGER_(weft_atomic_and_, p)(p, value)
#define weft_atomic_or(p, value) WEFT_FOR_INTEGER_(weft_atomic_or_, p)(p, value)
#define weft_atomic_xor(p, value) WEFT_FOR_INTEGER_(weft_atomic_xor_, p)(p, value)

#endif
