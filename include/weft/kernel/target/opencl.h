/* The prelude for OpenCL C 3.0, where unqualified pointers are generic. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#define WEFT_OPENCL 1
/* OpenCL does not promise that sub-groups make progress independently. */
#define WEFT_SUBGROUP 1

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef uchar uint8_t;
typedef ushort uint16_t;
typedef uint uint32_t;
typedef ulong uint64_t;

#define register
#define static_assert _Static_assert
#define alignas _Alignas
#define alignof _Alignof
#undef offsetof
#define offsetof __builtin_offsetof
#define memcpy __builtin_memcpy
#define memset __builtin_memset

#define WEFT_UNUSED
#define WEFT_INLINE static inline __attribute__((always_inline))
#define WEFT_NOINLINE static __attribute__((noinline))
#define WEFT_ANY_SPACE_ __generic
#define WEFT_TEXT __constant char *
#define WEFT_TYPEOF(value) __typeof__(((void)0, (value)))
#define WEFT_LITERAL(type) (type)
#define WEFT_OVERLOAD(name, suffix) __attribute__((overloadable)) name

#define WEFT_THREAD_ ((int)get_local_id(0))
#define WEFT_THREADS_ ((int)get_local_size(0))
#define WEFT_GROUP_ ((uint)get_group_id(0))
#define WEFT_BARRIER_() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#ifdef __NVPTX__
/* NVIDIA's OpenCL promises fences only within a work-group. */
#define WEFT_FENCE_() __asm__ volatile("membar.gl;" ::: "memory")
#else
#define WEFT_FENCE_() \
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device)
#endif

/* Compilers refuse pointers in a kernel's struct arguments, so both blocks travel as words.
 * A guarded launch gets an empty range, as PoCL miscompiles barriers behind an early return. */
#define WEFT_WORDS_(type)                    \
    struct {                                 \
        ulong words[(sizeof(type) + 7) / 8]; \
    }
#define WEFT_OPENCL_KERNEL_(k, entry, step)                                            \
    __kernel void entry(k##_weft_plan_words plan_words, k##_weft_words argument_words, \
                        __local ulong2 *shared) {                                      \
        weft_launch_plan plan;                                                         \
        memcpy(&plan, &plan_words, sizeof plan);                                       \
        union {                                                                        \
            k##_weft_words words;                                                      \
            k##_weft_arguments arguments;                                              \
        } block = {argument_words};                                                    \
        const bool skipped = plan.guard && *plan.guard;                                \
        plan.end[2] = skipped ? plan.begin[2] : plan.end[2];                           \
        step(&plan, &block.arguments, (char *)(__local char *)shared, !skipped);       \
    }

/* Work-groups cannot see each other's stores, so a second launch combines their results. */
#define WEFT_ENTRY_(team_size, resident, k)                    \
    typedef WEFT_WORDS_(weft_launch_plan) k##_weft_plan_words; \
    typedef WEFT_WORDS_(k##_weft_arguments) k##_weft_words;    \
    WEFT_OPENCL_KERNEL_(k, k##_weft, k##_weft_tile)            \
    WEFT_OPENCL_KERNEL_(k, k##_weft_second, k##_weft_finish)

#define weft_tell_host_(plan, results) ((void)0)
#define WEFT_EPILOGUE_
