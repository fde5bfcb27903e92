/* The prelude for NVRTC, which reads C as C++. */
#define WEFT_CUDA 1
#define WEFT_SUBGROUP 32

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned long uint64_t;
typedef long intptr_t;
typedef unsigned long uintptr_t;

#define __STDC_VERSION__ 201112L
#define restrict __restrict__
#define register
#define _Bool bool
#define _Alignas alignas
#define _Alignof alignof
#define _Static_assert static_assert
#define _Noreturn
#define offsetof(type, member) ((size_t)__INTADDR__(&((type *)0)->member))
#define INFINITY __builtin_bit_cast(float, 0x7f800000)
#define NAN __builtin_bit_cast(float, 0x7fc00000)

template <class T> T weft_decay_(T);

#define WEFT_UNUSED
#define WEFT_INLINE static __forceinline__
#define WEFT_NOINLINE static __noinline__
#define WEFT_ANY_SPACE_
#define WEFT_TEXT const char *
#define WEFT_TYPEOF(value) decltype(weft_decay_(value))
#define WEFT_LITERAL(type) type
#define WEFT_OVERLOAD(name, suffix) name

#define WEFT_THREAD_ ((int)threadIdx.x)
#define WEFT_THREADS_ ((int)blockDim.x)
#define WEFT_GROUP_ blockIdx.x
#define WEFT_BARRIER_() __syncthreads()
#define WEFT_FENCE_() __threadfence()
#define WEFT_FENCE_FOR_HOST_() __threadfence_system()

/* Marks the line as the first to leave the caches. */
template <class T> WEFT_INLINE T weft_load_once_(const T *pointer) {
    if constexpr (sizeof(T) == 2 && alignof(T) == 2)
        return __builtin_bit_cast(T, __ldcs((const short *)pointer));
    else if constexpr (sizeof(T) == 4 && alignof(T) == 4)
        return __builtin_bit_cast(T, __ldcs((const int *)pointer));
    else if constexpr (sizeof(T) == 8 && alignof(T) == 8)
        return __builtin_bit_cast(T, __ldcs((const long long *)pointer));
    else
        return *pointer;
}

/* The value that lane `from` of this warp holds, for a type of any size. */
template <class T> WEFT_INLINE T weft_warp_shuffle_(T value, int from) {
    int words[(sizeof(T) + 3) / 4];
    memcpy(words, &value, sizeof(T));
#pragma unroll
    for (int &word : words)
        word = __shfl_sync(~0u, word, from);
    memcpy(&value, words, sizeof(T));
    return value;
}

/* A team kernel is not limited to 256 lanes unless it asks to be. */
#define WEFT_BOUNDS_(team_size, resident) __launch_bounds__((resident) ? (team_size) : 0, resident)

extern __shared__ __align__(16) char weft_shared_[];

/* The tile that stores its partial results last combines them all, in the same launch. */
#define WEFT_ENTRY_(team_size, resident, k)                                         \
    extern "C" __global__ void WEFT_BOUNDS_(team_size, resident)                    \
        k##_weft(const weft_launch_plan plan, const k##_weft_arguments arguments) { \
        if (plan.guard && *plan.guard)                                              \
            return;                                                                 \
        k##_weft_tile(&plan, &arguments, weft_shared_, true);                       \
        if (k##_weft_reduces && plan.tile_count > 1 && weft_arrived_last_(&plan))   \
            k##_weft_finish(&plan, &arguments, weft_shared_, true);                 \
    }

template <class Plan> WEFT_INLINE bool weft_arrived_last_(const Plan *plan) {
    bool last = false;
    if (threadIdx.x == 0) {
        __threadfence();
        last = atomicInc(&plan->control->arrived, plan->tile_count - 1) == plan->tile_count - 1;
        __threadfence();
    }
    return __syncthreads_or(last);
}

/* The host spins on the answer, which is sooner than waiting for the stream. Each word carries the
 * launch's serial beside its data, so that no fence need cross the bus. */
template <class Plan, class Results>
WEFT_INLINE void weft_tell_host_(const Plan *plan, const Results *results) {
    if (!plan->to_host)
        return;
    constexpr int count = (offsetof(Results, weft_end_) + 7) / 8;
    uint32_t words[2 * count + 1] = {0};
    memcpy(words, results, offsetof(Results, weft_end_));
#pragma unroll
    for (int i = 0; i < count; ++i)
        __stwt((uint4 *)plan->mailbox->answer + i,
               uint4{words[2 * i], plan->serial, words[2 * i + 1], plan->serial});
}

/* In here a program's own float3 or dim3 hides CUDA's. The runtime closes it. */
namespace weft_module {
#define WEFT_EPILOGUE_ }
