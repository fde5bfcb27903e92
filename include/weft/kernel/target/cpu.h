/* The kernel language for the host compiler: loops over a tile, built once for each instruction
 * set, and the records from which the runtime builds the same text for devices. */
#ifndef WEFT_KERNEL_CPU_H
#define WEFT_KERNEL_CPU_H

#include <weft/kernel/target/embed.h>
#include <weft/kernel/target/macros.h>
#include <weft/kernel/target/reflect.h>
#include <weft/launch.h>

#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#ifndef __cplusplus
/* C compilers before GCC 14 only warn of a launch with the wrong argument. */
#pragma GCC diagnostic error "-Wincompatible-pointer-types"
#pragma GCC diagnostic error "-Wint-conversion"
#endif

#define WEFT_SUBGROUP 1
#define WEFT_UNUSED __attribute__((unused))
#define WEFT_INLINE static inline __attribute__((always_inline, unused))
#define WEFT_NOINLINE static __attribute__((noinline, unused))
#define WEFT_RESTRICT __restrict
#define WEFT_TEXT const char *
#ifdef __clang__
/* These two are hints, and a loop that Clang cannot transform is no mistake of the user's. */
#pragma clang diagnostic ignored "-Wpass-failed"
#define WEFT_UNROLL _Pragma("unroll")
#define WEFT_SIMD_HINT_() _Pragma("clang loop vectorize(assume_safety)")
#else
#define WEFT_UNROLL _Pragma("GCC unroll 32")
#define WEFT_SIMD_HINT_() _Pragma("GCC ivdep")
#endif

#include <weft/kernel/target/tile.h>

/* ---- Loops ---- */

#define WEFT_SLOT_ (weft_->slot)

WEFT_INLINE int64_t weft_run_end_(const weft_context *context, int64_t run, int64_t last) {
    return context->slots ? weft_least_(run + context->slots, last) : last;
}

/* One row of the tile, in runs that give each item a slot of its own. */
#define WEFT_ROW_(hint, rank, last, k, j, i)                                                      \
    for (int64_t weft_run_ = weft_first_(weft_, rank, 2), weft_end_ = (last), weft_stop_;         \
         weft_stop_ = weft_run_end_(weft_, weft_run_, weft_end_), weft_run_ < weft_end_;          \
         weft_run_ = weft_stop_, weft_->slot = 0)                                                 \
    hint() for (int64_t i = weft_run_;                                                            \
                (weft_->slot = i - weft_run_, weft_enter_(weft_, rank, k, j, i), i < weft_stop_); \
                ++i)

#define WEFT_AXIS_(id, rank, dimension, last)                                                    \
    for (int64_t id = weft_first_(weft_, rank, dimension), id##_last_ = (last); id < id##_last_; \
         ++id)

#define WEFT_FOR_1(hint, i) WEFT_ROW_(hint, 1, weft_outer_last_(weft_, 1), 0, 0, i)
#define WEFT_FOR_2(hint, j, i)                      \
    WEFT_AXIS_(j, 2, 1, weft_outer_last_(weft_, 2)) \
    WEFT_ROW_(hint, 2, weft_last_(weft_, 2, 2), 0, j, i)
#define WEFT_FOR_3(hint, k, j, i)                   \
    WEFT_AXIS_(k, 3, 0, weft_outer_last_(weft_, 3)) \
    WEFT_AXIS_(j, 3, 1, weft_last_(weft_, 3, 1))    \
    WEFT_ROW_(hint, 3, weft_last_(weft_, 3, 2), k, j, i)

/* ---- Instruction sets ---- */

#if defined(__clang__)
#define WEFT_TUNED_ __attribute__((flatten, min_vector_width(512)))
#define WEFT_UNFUSED_ __attribute__((flatten))
#elif defined(__OPTIMIZE__)
#define WEFT_TUNED_ __attribute__((flatten, optimize("O3")))
#define WEFT_UNFUSED_ __attribute__((flatten, optimize("O3", "fp-contract=off")))
#else
#define WEFT_TUNED_
#define WEFT_UNFUSED_
#endif

#define WEFT_VARIANT_(k, isa, attributes)                                                     \
    static inline attributes void k##_weft_##isa(const weft_launch_plan *plan, uint32_t tile, \
                                                 const void *arguments, void *partial,        \
                                                 char *scratch) {                             \
        k##_weft_tile(plan, tile, (const k##_weft_arguments *)arguments,                      \
                      (k##_weft_partial *)partial, scratch);                                  \
    }

#if defined(WEFT_WIDE_ONLY)
#define WEFT_VARIANTS_(k)
#define WEFT_VARIANT_LIST_(k) NULL, NULL, NULL
#elif defined(__x86_64__) && !defined(WEFT_SINGLE_ISA)
#define WEFT_AVX2_ "avx2,fma,bmi,bmi2,lzcnt,popcnt,f16c"
#define WEFT_AVX512_ WEFT_AVX2_ ",avx512f,avx512vl,avx512bw,avx512dq,avx512cd"
#define WEFT_VARIANTS_(k)                                                   \
    WEFT_VARIANT_(k, baseline, WEFT_UNFUSED_)                               \
    WEFT_VARIANT_(k, avx2, WEFT_TUNED_ __attribute__((target(WEFT_AVX2_)))) \
    WEFT_VARIANT_(k, avx512, WEFT_TUNED_ __attribute__((target(WEFT_AVX512_))))
#define WEFT_VARIANT_LIST_(k) k##_weft_baseline, k##_weft_avx2, k##_weft_avx512
#else
#define WEFT_VARIANTS_(k) WEFT_VARIANT_(k, baseline, WEFT_UNFUSED_)
#define WEFT_VARIANT_LIST_(k) k##_weft_baseline, k##_weft_baseline, k##_weft_baseline
#endif

/* ---- Kernels ---- */

/* Slots depend on the results' size alone, so a sum has one order on every instruction set. */
#define WEFT_SLOTS_FOR_(partial) (sizeof(partial) <= 40 ? 128 : sizeof(partial) <= 264 ? 16 : 1)

#define WEFT_OPEN_VALUE_(type, name)
#define WEFT_OPEN_RESULT_(type, name, kind, join, identity)       \
    __attribute__((aligned(64))) type name##_slots_[weft_slots_]; \
    for (int weft_s_ = 0; weft_s_ < weft_slots_; ++weft_s_)       \
        WEFT_START_##kind(name##_slots_[weft_s_], type, identity);

#define WEFT_ACTUAL_VALUE_(type, name) , weft_arguments_->name
#define WEFT_ACTUAL_RESULT_(type, name, kind, join, identity) , name##_slots_

#define WEFT_CLOSE_VALUE_(type, name)
#define WEFT_CLOSE_RESULT_(type, name, kind, join, identity)                                     \
    WEFT_UNROLL for (int weft_fold_ = 1; weft_fold_ < 8;                                         \
                     ++weft_fold_) for (int weft_s_ = 0, weft_half_ = weft_slots_ >> weft_fold_; \
                                        weft_s_ < weft_half_; ++weft_s_)                         \
        WEFT_JOIN_##kind(name##_slots_[weft_s_], name##_slots_[weft_s_ + weft_half_], join);     \
    weft_partial_->name = name##_slots_[0];

#define WEFT_DESCRIBE_VALUE_(type, name)           \
    {#name,                                        \
     offsetof(weft_block_, name),                  \
     sizeof(type),                                 \
     WEFT_POINTEE_SIZE_(((weft_block_ *)0)->name), \
     0,                                            \
     WEFT_ROLE_(((weft_block_ *)0)->name),         \
     WEFT_ELEMENT_(((weft_block_ *)0)->name)},
#define WEFT_DESCRIBE_RESULT_(type, name, kind, join, identity) \
    {#name,                                                     \
     offsetof(weft_block_, name),                               \
     sizeof(type *),                                            \
     sizeof(type),                                              \
     offsetof(weft_results_, name),                             \
     WEFT_ROLE_RESULT,                                          \
     WEFT_ELEMENT_((type *)0)},

#define WEFT_TAKE_VALUE_(type, name) , type name
#define WEFT_TAKE_RESULT_(type, name, kind, join, identity) , type *name
#define WEFT_PACK_VALUE_(type, name) name,
#define WEFT_PACK_RESULT_(type, name, kind, join, identity) name,

/* Runs the body over one tile and leaves its partial results. */
#define WEFT_TILE_FUNCTION_(k, ...)                                                              \
    WEFT_INLINE void k##_weft_tile(const weft_launch_plan *weft_plan_, uint32_t weft_tile_,      \
                                   const k##_weft_arguments *weft_arguments_ WEFT_UNUSED,        \
                                   k##_weft_partial *weft_partial_ WEFT_UNUSED,                  \
                                   char *weft_scratch_) {                                        \
        enum {                                                                                   \
            weft_slots_ =                                                                        \
                (0 WEFT_EACH_(WEFT_TALLY_, __VA_ARGS__)) ? WEFT_SLOTS_FOR_(k##_weft_partial) : 0 \
        };                                                                                       \
        weft_context weft_context_ = {*weft_plan_, weft_tile_, 0, 0,                             \
                                      weft_slots_, 0,          0, weft_scratch_};                \
        WEFT_EACH_(WEFT_OPEN_, __VA_ARGS__)                                                      \
        k##_weft_body(&weft_context_ WEFT_EACH_(WEFT_ACTUAL_, __VA_ARGS__));                     \
        WEFT_EACH_(WEFT_CLOSE_, __VA_ARGS__)                                                     \
    }

/* The record is registered even if nothing launches the kernel. It points to no code, so the
 * compiler still drops the kernels that a file does not use. */
#define WEFT_KERNEL_RECORD_(k, ...)                                                          \
    static inline weft_kernel *k##_weft_record(void) {                                       \
        typedef k##_weft_arguments weft_block_;                                              \
        typedef k##_weft_partial weft_results_;                                              \
        static const weft_parameter parameters[] = {WEFT_EACH_(WEFT_DESCRIBE_, __VA_ARGS__){ \
            NULL, 0, 0, 0, 0, WEFT_ROLE_VALUE, WEFT_ELEMENT_OTHER}};                         \
        static weft_kernel kernel = {                                                        \
            {WEFT_ITEM_KERNEL, __COUNTER__, __FILE__, #k, NULL, NULL, NULL},                 \
            parameters,                                                                      \
            sizeof(weft_block_),                                                             \
            (0 WEFT_EACH_(WEFT_TALLY_, __VA_ARGS__)) ? sizeof(weft_results_) : 0,            \
            NULL,                                                                            \
            __LINE__};                                                                       \
        return &kernel;                                                                      \
    }                                                                                        \
    WEFT_AT_START_ void k##_weft_register(void) {                                            \
        weft_register(&weft_unit_, &k##_weft_record()->item);                                \
    }

#define WEFT_KERNEL_(team_size, resident, k, ...)                                                \
    WEFT_KERNEL_TYPES_(k, __VA_ARGS__)                                                           \
    WEFT_KERNEL_BODY_(k, __VA_ARGS__);                                                           \
    WEFT_TILE_FUNCTION_(k, __VA_ARGS__)                                                          \
    WEFT_VARIANTS_(k)                                                                            \
    WEFT_KERNEL_RECORD_(k, __VA_ARGS__)                                                          \
    static inline void k##_weft_join(void *into, const void *from) {                             \
        k##_weft_partial *weft_into_ WEFT_UNUSED = (k##_weft_partial *)into;                     \
        const k##_weft_partial *weft_from_ WEFT_UNUSED = (const k##_weft_partial *)from;         \
        WEFT_EACH_(WEFT_MERGE_, __VA_ARGS__)                                                     \
    }                                                                                            \
    static inline WEFT_UNUSED weft_status k(                                                     \
        weft_queue *weft_queue_, weft_domain weft_domain_ WEFT_EACH_(WEFT_TAKE_, __VA_ARGS__)) { \
        static const weft_host_code weft_code_ = {{WEFT_VARIANT_LIST_(k)}, k##_weft_join};       \
        k##_weft_arguments weft_arguments_ = {WEFT_EACH_(WEFT_PACK_, __VA_ARGS__) 0};            \
        return weft_launch(weft_queue_, &weft_domain_, k##_weft_record(), &weft_code_,           \
                           &weft_arguments_);                                                    \
    }                                                                                            \
    WEFT_KERNEL_BODY_(k, __VA_ARGS__)

#endif
