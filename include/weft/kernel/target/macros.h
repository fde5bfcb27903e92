/* Preprocessor plumbing behind WEFT_KERNEL. Names that end in an underscore are private. */
#ifndef WEFT_KERNEL_MACROS_H
#define WEFT_KERNEL_MACROS_H

#define WEFT_PASTE_(a, b) a##b
#define WEFT_CAT_(a, b) WEFT_PASTE_(a, b)
#define WEFT_QUOTE_(...) #__VA_ARGS__
#define WEFT_STRING_(...) WEFT_QUOTE_(__VA_ARGS__)
#define WEFT_HEAD_(first, ...) first
#define WEFT_FIRST_(...) WEFT_HEAD_(__VA_ARGS__, ~)

#define WEFT_NTH_(a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, \
                  a19, a20, a21, n, ...)                                                           \
    n
#define WEFT_COUNT_(...)                                                                           \
    WEFT_NTH_(__VA_ARGS__, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, \
              1, ~)

/* A parameter is (type, name) or, for a reduction, (type, name, kind, join, identity). These pick
 * m##VALUE_ or m##RESULT_ for it. */
#define WEFT_SIXTH_(a, b, c, d, e, f, ...) f
#define WEFT_SHAPE_(...) WEFT_SIXTH_(__VA_ARGS__, RESULT_, ~, ~, VALUE_, ~, ~)
#define WEFT_ONE_(m, parameter) WEFT_CAT_(m, WEFT_SHAPE_ parameter) parameter

/* WEFT_EACH_(m, kernel, parameters...) applies m to each of up to 20 parameters. */
#define WEFT_EACH_(m, ...) WEFT_CAT_(WEFT_EACH_, WEFT_COUNT_(__VA_ARGS__))(m, __VA_ARGS__)
#define WEFT_EACH_1(m, k)
#define WEFT_EACH_2(m, k, p) WEFT_ONE_(m, p)
#define WEFT_EACH_3(m, k, p, ...) WEFT_ONE_(m, p) WEFT_EACH_2(m, k, __VA_ARGS__)
#define WEFT_EACH_4(m, k, p, ...) WEFT_ONE_(m, p) WEFT_EACH_3(m, k, __VA_ARGS__)
#define WEFT_EACH_5(m, k, p, ...) WEFT_ONE_(m, p) WEFT_EACH_4(m, k, __VA_ARGS__)
#define WEFT_EACH_6(m, k, p, ...) WEFT_ONE_(m, p) WEFT_EACH_5(m, k, __VA_ARGS__)
#define WEFT_EACH_7(m, k, p, ...) WEFT_ONE_(m, p) WEFT_EACH_6(m, k, __VA_ARGS__)
#define WEFT_EACH_8(m, k, p, ...) WEFT_ONE_(m, p) WEFT_EACH_7(m, k, __VA_ARGS__)
#define WEFT_EACH_9(m, k, p, ...) WEFT_ONE_(m, p) WEFT_EACH_8(m, k, __VA_ARGS__)
#define WEFT_EACH_10(m, k, p, ...) WEFT_ONE_(m, p) WEFT_EACH_9(m, k, __VA_ARGS__)
#define WEFT_EACH_11(m, k, p, ...) WEFT_ONE_(m, p) WEFT_EACH_10(m, k, __VA_ARGS__)
#define WEFT_EACH_12(m, k, p, ...) WEFT_ONE_(m, p) WEFT_EACH_11(m, k, __VA_ARGS__)
#define WEFT_EACH_13(m, k, p, ...) WEFT_ONE_(m, p) WEFT_EACH_12(m, k, __VA_ARGS__)
#define WEFT_EACH_14(m, k, p, ...) WEFT_ONE_(m, p) WEFT_EACH_13(m, k, __VA_ARGS__)
#define WEFT_EACH_15(m, k, p, ...) WEFT_ONE_(m, p) WEFT_EACH_14(m, k, __VA_ARGS__)
#define WEFT_EACH_16(m, k, p, ...) WEFT_ONE_(m, p) WEFT_EACH_15(m, k, __VA_ARGS__)
#define WEFT_EACH_17(m, k, p, ...) WEFT_ONE_(m, p) WEFT_EACH_16(m, k, __VA_ARGS__)
#define WEFT_EACH_18(m, k, p, ...) WEFT_ONE_(m, p) WEFT_EACH_17(m, k, __VA_ARGS__)
#define WEFT_EACH_19(m, k, p, ...) WEFT_ONE_(m, p) WEFT_EACH_18(m, k, __VA_ARGS__)
#define WEFT_EACH_20(m, k, p, ...) WEFT_ONE_(m, p) WEFT_EACH_19(m, k, __VA_ARGS__)
#define WEFT_EACH_21(m, k, p, ...) WEFT_ONE_(m, p) WEFT_EACH_20(m, k, __VA_ARGS__)

/* The members of a kernel's argument block. */
#define WEFT_MEMBER_VALUE_(type, name) type name;
#define WEFT_MEMBER_RESULT_(type, name, kind, join, identity) type *name;

/* The members of a kernel's partial results. */
#define WEFT_PARTIAL_VALUE_(type, name)
#define WEFT_PARTIAL_RESULT_(type, name, kind, join, identity) type name;

/* The parameters of a kernel's body. An accumulator's name carries its kind, so that the wrong
 * weft_reduce_* for it does not compile. */
#define WEFT_FORMAL_VALUE_(type, name) , type name WEFT_UNUSED
#define WEFT_FORMAL_RESULT_(type, name, kind, join, identity) , type *name##_##kind WEFT_UNUSED

/* Counts a kernel's reductions, as in `(0 WEFT_EACH_(WEFT_TALLY_, ...))`. */
#define WEFT_TALLY_VALUE_(type, name)
#define WEFT_TALLY_RESULT_(type, name, kind, join, identity) +1

/* The types and the head of the body, which are the same on every target. */
#define WEFT_KERNEL_TYPES_(k, ...)                             \
    typedef struct {                                           \
        WEFT_EACH_(WEFT_MEMBER_, __VA_ARGS__) char weft_end_;  \
    } k##_weft_arguments;                                      \
    typedef struct {                                           \
        WEFT_EACH_(WEFT_PARTIAL_, __VA_ARGS__) char weft_end_; \
    } k##_weft_partial;
#define WEFT_KERNEL_BODY_(k, ...)   \
    WEFT_INLINE void k##_weft_body( \
        weft_context *weft_ WEFT_UNUSED WEFT_EACH_(WEFT_FORMAL_, __VA_ARGS__))

#endif
