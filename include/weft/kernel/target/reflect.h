/* Asking the host compiler about types, which C and C++ spell differently. */
#ifndef WEFT_KERNEL_REFLECT_H
#define WEFT_KERNEL_REFLECT_H

/* So that neither -Wshadow nor -Wpedantic objects to these at the user's line. */
#pragma GCC system_header

#include <weft/launch.h>

/* Outside a kernel WEFT_HERE is null. A kernel's own `weft_` hides this one. */
enum { weft_ = 0 };

#ifdef __cplusplus
#include <type_traits>

template <class T> struct weft_reflect_ {
    using pointee = typename std::remove_cv<typename std::remove_pointer<T>::type>::type;
    using sized = typename std::conditional<std::is_void<pointee>::value, char, pointee>::type;
    static constexpr bool pointer = std::is_pointer<T>::value;
    static constexpr size_t pointee_size =
        pointer && !std::is_void<pointee>::value ? sizeof(sized) : 0;
    static constexpr weft_element element = !pointer ? WEFT_ELEMENT_OTHER
                                            : std::is_floating_point<sized>::value
                                                ? WEFT_ELEMENT_REAL
                                            : std::is_unsigned<sized>::value ? WEFT_ELEMENT_UNSIGNED
                                            : std::is_integral<pointee>::value ? WEFT_ELEMENT_SIGNED
                                                                               : WEFT_ELEMENT_OTHER;
};

#define WEFT_TYPEOF(value) typename std::decay<decltype(value)>::type
#define WEFT_LITERAL(type) type
#define WEFT_STATIC_ASSERT static_assert
#define WEFT_OVERLOAD(name, suffix) name
#define WEFT_REFLECT_(value) weft_reflect_<decltype(+weft_decay_(value))>
template <class T> T *weft_decay_(T *);
int weft_decay_(...);
#define WEFT_IS_POINTER_(value) WEFT_REFLECT_(value)::pointer
#define WEFT_POINTEE_SIZE_(value) WEFT_REFLECT_(value)::pointee_size
#define WEFT_ELEMENT_(value) WEFT_REFLECT_(value)::element
#else

#define WEFT_TYPEOF(value) __typeof__(((void)0, (value)))
#define WEFT_LITERAL(type) (type)
#define WEFT_STATIC_ASSERT _Static_assert
#define WEFT_OVERLOAD(name, suffix) name##_##suffix
#define WEFT_IS_POINTER_(value) (__builtin_classify_type(value) == 5)
#define WEFT_POINTEE_(value) (*__builtin_choose_expr(WEFT_IS_POINTER_(value), (value), (void *)0))
#define WEFT_POINTEE_SIZE_(value)                                         \
    (__builtin_types_compatible_p(__typeof__(WEFT_POINTEE_(value)), void) \
         ? 0                                                              \
         : __extension__ sizeof(WEFT_POINTEE_(value)))
/* clang-format off */
#define WEFT_POINTERS_TO_(type, element) type *: element, const type *: element
#define WEFT_INTEGERS_(type)                                \
    WEFT_POINTERS_TO_(signed type, WEFT_ELEMENT_SIGNED),    \
    WEFT_POINTERS_TO_(unsigned type, WEFT_ELEMENT_UNSIGNED)
#define WEFT_ELEMENT_(value)                                                       \
    _Generic((value), WEFT_POINTERS_TO_(float, WEFT_ELEMENT_REAL),                 \
             WEFT_POINTERS_TO_(double, WEFT_ELEMENT_REAL), WEFT_INTEGERS_(char),   \
             WEFT_INTEGERS_(short), WEFT_INTEGERS_(int), WEFT_INTEGERS_(long),     \
             WEFT_INTEGERS_(long long), default: WEFT_ELEMENT_OTHER)
/* clang-format on */
#endif

#define WEFT_ROLE_(value) (WEFT_IS_POINTER_(value) ? WEFT_ROLE_POINTER : WEFT_ROLE_VALUE)

#endif
