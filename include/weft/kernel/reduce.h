/* Reductions: kernel parameters that every item contributes to.
 *
 *     WEFT_KERNEL(norm2, (const double *, x), WEFT_SUM(double, total)) {
 *         WEFT_FOR(i) weft_reduce_sum(total, x[i] * x[i]);
 *     }
 *
 * The launcher takes a pointer for each. A pointer to ordinary host memory makes the launch wait
 * for the result; device memory gets it without a wait; NULL drops it. The order of combination
 * depends only on the range and the device, so results repeat bit for bit. */
#ifndef WEFT_KERNEL_REDUCE_H
#define WEFT_KERNEL_REDUCE_H

/* The largest and smallest values of an arithmetic type: the infinities where it has them. */
#define WEFT_HIGHEST(type)                                   \
    ((type)(WEFT_IS_REAL_(type)                              \
                ? (type)(WEFT_IS_REAL_(type) ? INFINITY : 0) \
                : (type)(UINT64_MAX >> (64 - 8 * sizeof(type) + WEFT_IS_SIGNED_(type)))))
#define WEFT_LOWEST(type) ((type)(WEFT_IS_SIGNED_(type) ? -WEFT_HIGHEST(type) - 1 : 0))
#define WEFT_IS_REAL_(type) ((type)((type)1 / 2) != 0)
#define WEFT_IS_SIGNED_(type) ((type)((type)0 - 1) < 1)

/* Operators for team collectives. The last two evaluate an argument twice. */
#define weft_plus(a, b) ((a) + (b))
#define weft_times(a, b) ((a) * (b))
#define weft_min(a, b) ((b) < (a) ? (b) : (a))
#define weft_max(a, b) ((b) > (a) ? (b) : (a))

/* A value and where it was found. Ties go to the lowest index; with no items it is INT64_MAX. */
#define WEFT_LOCATED(type) \
    struct {               \
        type value;        \
        int64_t index;     \
    }
typedef WEFT_LOCATED(double) weft_located;

/* ---- Parameters ---- */

#define WEFT_SUM(type, name) (type, name, SUM_, ~, 0)
#define WEFT_PRODUCT(type, name) (type, name, PRODUCT_, ~, 1)
/* The minimum and maximum pass over NaNs. */
#define WEFT_MIN(type, name) (type, name, MIN_, ~, ~)
#define WEFT_MAX(type, name) (type, name, MAX_, ~, ~)
/* `type` is weft_located, or a typedef of WEFT_LOCATED. */
#define WEFT_MIN_AT(type, name) (type, name, MIN_AT_, ~, ~)
#define WEFT_MAX_AT(type, name) (type, name, MAX_AT_, ~, ~)
/* Logical: the result is an int, 0 or 1. */
#define WEFT_ALL(name) (int, name, ALL_, ~, 1)
#define WEFT_ANY(name) (int, name, ANY_, ~, 0)
#define WEFT_AND(type, name) (type, name, AND_, ~, ~)
#define WEFT_OR(type, name) (type, name, OR_, ~, 0)
#define WEFT_XOR(type, name) (type, name, XOR_, ~, 0)
/* Any type, with `type join(type, type)`, associative and commutative,
 * and `type identity(void)`. */
#define WEFT_REDUCE(type, name, join, identity) (type, name, OWN_, join, identity)

/* ---- Contributions ---- */

#define weft_reduce_sum(name, ...) WEFT_CONTRIBUTE_(name, SUM_, ~, __VA_ARGS__)
#define weft_reduce_product(name, ...) WEFT_CONTRIBUTE_(name, PRODUCT_, ~, __VA_ARGS__)
#define weft_reduce_min(name, ...) WEFT_CONTRIBUTE_(name, MIN_, ~, __VA_ARGS__)
#define weft_reduce_max(name, ...) WEFT_CONTRIBUTE_(name, MAX_, ~, __VA_ARGS__)
#define weft_reduce_min_at(name, value, index) WEFT_CONTRIBUTE_AT_(name, MIN_AT_, value, index)
#define weft_reduce_max_at(name, value, index) WEFT_CONTRIBUTE_AT_(name, MAX_AT_, value, index)
#define weft_reduce_all(name, ...) WEFT_CONTRIBUTE_(name, ALL_, ~, (__VA_ARGS__) != 0)
#define weft_reduce_any(name, ...) WEFT_CONTRIBUTE_(name, ANY_, ~, (__VA_ARGS__) != 0)
#define weft_reduce_and(name, ...) WEFT_CONTRIBUTE_(name, AND_, ~, __VA_ARGS__)
#define weft_reduce_or(name, ...) WEFT_CONTRIBUTE_(name, OR_, ~, __VA_ARGS__)
#define weft_reduce_xor(name, ...) WEFT_CONTRIBUTE_(name, XOR_, ~, __VA_ARGS__)
#define weft_reduce(name, join, ...) WEFT_CONTRIBUTE_(name, OWN_, join, __VA_ARGS__)

#define WEFT_CONTRIBUTE_(name, kind, join, ...)                         \
    do {                                                                \
        const WEFT_TYPEOF(*name##_##kind) weft_value_ = (__VA_ARGS__);  \
        WEFT_JOIN_##kind(name##_##kind[WEFT_SLOT_], weft_value_, join); \
    } while (0)
#define WEFT_CONTRIBUTE_AT_(name, kind, found, where)                \
    do {                                                             \
        WEFT_TYPEOF(*name##_##kind) weft_value_;                     \
        weft_value_.value = (found);                                 \
        weft_value_.index = (where);                                 \
        WEFT_JOIN_##kind(name##_##kind[WEFT_SLOT_], weft_value_, ~); \
    } while (0)

/* ---- Each kind's identity and operator, as updates of `a` ---- */

#define WEFT_START_SUM_(a, type, identity) (a) = identity
#define WEFT_START_PRODUCT_ WEFT_START_SUM_
#define WEFT_START_ALL_ WEFT_START_SUM_
#define WEFT_START_ANY_ WEFT_START_SUM_
#define WEFT_START_OR_ WEFT_START_SUM_
#define WEFT_START_XOR_ WEFT_START_SUM_
#define WEFT_START_AND_(a, type, identity) (a) = (type)UINT64_MAX
#define WEFT_START_MIN_(a, type, identity) (a) = WEFT_HIGHEST(type)
#define WEFT_START_MAX_(a, type, identity) (a) = WEFT_LOWEST(type)
#define WEFT_START_MIN_AT_(a, type, identity) \
    ((a).value = WEFT_HIGHEST(WEFT_TYPEOF((a).value)), (a).index = INT64_MAX)
#define WEFT_START_MAX_AT_(a, type, identity) \
    ((a).value = WEFT_LOWEST(WEFT_TYPEOF((a).value)), (a).index = INT64_MAX)
#define WEFT_START_OWN_(a, type, identity) (a) = identity()

#define WEFT_JOIN_SUM_(a, b, join) (a) += (b)
#define WEFT_JOIN_PRODUCT_(a, b, join) (a) *= (b)
#define WEFT_JOIN_MIN_(a, b, join) (a) = weft_min(a, b)
#define WEFT_JOIN_MAX_(a, b, join) (a) = weft_max(a, b)
#define WEFT_JOIN_AND_(a, b, join) (a) &= (b)
#define WEFT_JOIN_OR_(a, b, join) (a) |= (b)
#define WEFT_JOIN_XOR_(a, b, join) (a) ^= (b)
#define WEFT_JOIN_ALL_ WEFT_JOIN_AND_
#define WEFT_JOIN_ANY_ WEFT_JOIN_OR_
#define WEFT_JOIN_MIN_AT_(a, b, join) WEFT_KEEP_BETTER_(a, b, <)
#define WEFT_JOIN_MAX_AT_(a, b, join) WEFT_KEEP_BETTER_(a, b, >)
#define WEFT_JOIN_OWN_(a, b, join) (a) = join(a, b)
#define WEFT_KEEP_BETTER_(a, b, beats)                                                 \
    if ((b).value beats(a).value || ((b).value == (a).value && (b).index < (a).index)) \
    (a) = (b)

#define WEFT_MERGE_VALUE_(type, name)
#define WEFT_MERGE_RESULT_(type, name, kind, join, identity) \
    WEFT_JOIN_##kind(weft_into_->name, weft_from_->name, join);

#endif
