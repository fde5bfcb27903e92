/* Loading the CUDA driver, reading its results, and entering its contexts. */
#include "runtime/cuda/driver.h"
#include "runtime/cuda/current.h"
#include "support/library.h"

weft_cuda_driver weft_cu;

#define SYMBOL(member, symbol, parameters) #symbol,

weft_status weft_cuda_load_driver(void) {
    static const char *const libraries[] = {"libcuda.so.1", NULL};
    static const char *const functions[] = {WEFT_CUDA_FUNCTIONS(SYMBOL) NULL};
    if (weft_load_library(libraries, functions, &weft_cu))
        return weft_fail(WEFT_INVALID_DEVICE, "no NVIDIA driver (%s)", weft_message());
    return CU(Init, 0);
}

weft_status weft_cuda_status(int result, const char *call) {
    if (!result)
        return WEFT_OK;
    const char *cause = NULL;
    weft_cu.GetErrorString(result, &cause);
    return weft_fail(result == CUDA_ERROR_OUT_OF_MEMORY ? WEFT_OUT_OF_MEMORY : WEFT_DEVICE_ERROR,
                     "%s: %s (CUDA error %d)", call, cause ? cause : "unknown error", result);
}

int weft_cuda_attribute(const weft_device *device, int attribute) {
    int value = 0;
    weft_cu.DeviceGetAttribute(&value, attribute, ((weft_cuda_device *)device->native)->handle);
    return value;
}

static void *primary_context(weft_cuda_device *cuda) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    void *context = __atomic_load_n(&cuda->context, __ATOMIC_ACQUIRE);
    if (context)
        return context;
    pthread_mutex_lock(&lock);
    if (!cuda->context) {
        cuda->context_result = weft_cu.DevicePrimaryCtxRetain(&context, cuda->handle);
        __atomic_store_n(&cuda->context, context, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&lock);
    return cuda->context;
}

bool weft_cuda_enter(const weft_device *device) {
    void *context = primary_context(device->native), *current = NULL;
    weft_cu.CtxGetCurrent(&current);
    const bool pushed = context && current != context && !weft_cu.CtxPushCurrent(context);
    /* A thread with no context means device 0 to the CUDA runtime too, so that one may stay. */
    return pushed && (current || device->ordinal);
}

void weft_cuda_leave(const bool *pushed) {
    void *context;
    if (*pushed)
        weft_cu.CtxPopCurrent(&context);
}

void weft_cuda_stay_current(const weft_device *device) {
    void *current = NULL;
    weft_cu.CtxGetCurrent(&current);
    if (!current)
        weft_cuda_enter(device);
}
