/* What a kernel module that Python has compiled tells the extension about its kernels. */
#ifndef WEFT_PYTHON_EXPORT_H
#define WEFT_PYTHON_EXPORT_H

#include <weft/kernel/complex.h>

/* Of a value, of what a pointer points to, or of a result. */
typedef struct {
    const char *spelling;
    char kind; /* as in NumPy, where 'V' is anything else; or 'L' for weft_located */
    bool read_only;
} weft_python_type;

typedef struct weft_python_kernel {
    weft_kernel *(*record)(void);
    weft_status (*launch)(weft_queue *queue, const weft_domain *domain, const void *arguments);
    const weft_python_type *types; /* one for each of the record's parameters */
    const struct weft_python_kernel *previous;
} weft_python_kernel;

#ifdef WEFT_PYTHON_MODULE
const weft_python_kernel *weft_python_kernels;

/* clang-format off */
#define WEFT_PYTHON_INTEGERS_(type) const signed type *: 'i', const unsigned type *: 'u'
#define WEFT_PYTHON_KIND_(type)                                                             \
    _Generic((const __typeof__(type) *)0, const bool *: 'b', const char *: 'i',             \
             WEFT_PYTHON_INTEGERS_(char), WEFT_PYTHON_INTEGERS_(short),                     \
             WEFT_PYTHON_INTEGERS_(int), WEFT_PYTHON_INTEGERS_(long),                       \
             WEFT_PYTHON_INTEGERS_(long long), const float *: 'f', const double *: 'f',     \
             const weft_c64 *: 'c', const weft_c128 *: 'c', const weft_located *: 'L',      \
             default: 'V')
/* clang-format on */
#define WEFT_PYTHON_POINTEE_(type) __typeof__(WEFT_POINTEE_(*(type *)0))
#define WEFT_PYTHON_TYPE_VALUE_(type, name)                                       \
    {#type,                                                                       \
     WEFT_IS_POINTER_(*(type *)0) ? WEFT_PYTHON_KIND_(WEFT_PYTHON_POINTEE_(type)) \
                                  : WEFT_PYTHON_KIND_(type),                      \
     __builtin_types_compatible_p(WEFT_PYTHON_POINTEE_(type) *,                   \
                                  const WEFT_PYTHON_POINTEE_(type) *)},
#define WEFT_PYTHON_TYPE_RESULT_(type, name, ...) {#type, WEFT_PYTHON_KIND_(type), false},
#define WEFT_PYTHON_PASS_VALUE_(type, name) , weft_given_->name
#define WEFT_PYTHON_PASS_RESULT_(type, name, ...) , weft_given_->name

/* Each kernel is declared as usual and listed. Then the head of its body is written again. */
#undef WEFT_EXPANDED_KERNEL_
#define WEFT_EXPANDED_KERNEL_(...) WEFT_PYTHON_KERNEL_(__VA_ARGS__)
#define WEFT_PYTHON_KERNEL_(team_size, resident, k, ...)                                          \
    WEFT_KERNEL_(team_size, resident, k, __VA_ARGS__);                                            \
    static weft_status k##_weft_call(weft_queue *weft_queue_, const weft_domain *weft_domain_,    \
                                     const void *weft_block_) {                                   \
        const k##_weft_arguments *weft_given_ WEFT_UNUSED = weft_block_;                          \
        return k(weft_queue_, *weft_domain_ WEFT_EACH_(WEFT_PYTHON_PASS_, __VA_ARGS__));          \
    }                                                                                             \
    static __attribute__((constructor)) void k##_weft_list(void) {                                \
        static const weft_python_type weft_types_[] = {                                           \
            WEFT_EACH_(WEFT_PYTHON_TYPE_, __VA_ARGS__){0}};                                       \
        static weft_python_kernel weft_entry_ = {k##_weft_record, k##_weft_call, weft_types_, 0}; \
        weft_entry_.previous = weft_python_kernels;                                               \
        weft_python_kernels = &weft_entry_;                                                       \
    }                                                                                             \
    WEFT_KERNEL_BODY_(k, __VA_ARGS__)
#endif

#endif
