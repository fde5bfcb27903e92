#include "algorithms/front.h"

weft_status weft_check_type(weft_call call, weft_type type, weft_type_class wanted) {
    if ((unsigned)type > WEFT_DOUBLE)
        return weft_refuse(call, "%d is not a weft_type", (int)type);
    if (wanted != ANY_TYPE && is_real(type) != (wanted == REAL_TYPE))
        return weft_refuse(call, "it needs %s type", is_real(type) ? "an integer" : "a floating");
    return WEFT_OK;
}

weft_status weft_check_elements(weft_call call, const char *name, void *array, size_t size,
                                int64_t n) {
    const void *pointer;
    memcpy(&pointer, array, sizeof pointer);
    int64_t bytes;
    if (!call.queue)
        return weft_refuse(call, "%s is NULL", "the queue");
    if (!size || n < 0 || __builtin_mul_overflow(size, n, &bytes) || bytes > (int64_t)1 << 60)
        return weft_refuse(call, "'%s' cannot have %" PRId64 " elements of %zu bytes", name, n,
                           size);
    if (!n) {
        memset(array, 0, sizeof pointer); /* so that no launch objects to it */
        return WEFT_OK;
    }
    if (!pointer)
        return weft_refuse(call, "'%s' is NULL", name);
    if (!weft_reaches(call.queue, pointer) && weft_mirror_of(call.queue, pointer, array))
        return weft_refuse(call,
                           "'%s' is a host pointer, or freed, and %s cannot use it: allocate it "
                           "with weft_new or mirror it with weft_map",
                           name, device_of(call.queue)->id);
    return WEFT_OK;
}

weft_status weft_check_numbers(weft_call call, const char *name, void *array, weft_type type,
                               int64_t n) {
    WEFT_TRY(weft_check_type(call, type, ANY_TYPE));
    WEFT_TRY(weft_check_elements(call, name, array, type_size(type), n));
    uintptr_t address;
    memcpy(&address, array, sizeof address);
    if (address % type_size(type))
        return weft_refuse(call, "'%s' is not aligned to %d bytes", name, type_size(type));
    return WEFT_OK;
}

weft_status weft_check_apart(weft_call call, const char *names, const void *a, size_t a_bytes,
                             const void *b, size_t b_bytes) {
    if ((uintptr_t)a < (uintptr_t)b + b_bytes && (uintptr_t)b < (uintptr_t)a + a_bytes)
        return weft_refuse(call, "%s overlap", names);
    return WEFT_OK;
}
