/* The kernel language on wide devices, in terms of the CUDA or OpenCL prelude. A group of threads
 * shares each tile. */
#ifndef WEFT_KERNEL_DEVICE_H
#define WEFT_KERNEL_DEVICE_H

#include <weft/kernel/target/libc.h>
#include <weft/kernel/target/macros.h>
#include <weft/kernel/target/tile.h>

#define WEFT_RESTRICT restrict
#define WEFT_UNROLL _Pragma("unroll")
#define WEFT_STATIC_ASSERT _Static_assert
#define WEFT_MODULE_(...)
#define WEFT_EMBED_(path)
#define WEFT_FORWARD_(...)

/* Outside a kernel WEFT_HERE is null. A kernel's own `weft_` hides this one. */
enum { weft_ = 0 };

/* ---- Loops ---- */

#define WEFT_SLOT_ 0

WEFT_INLINE int weft_lane_along_(const weft_context *context, int dimension) {
    const int32_t *bits = context->plan.lane_bits;
    const int faster = dimension == 2 ? 0 : dimension == 1 ? bits[2] : bits[2] + bits[1];
    return (context->lane >> faster) & ((1 << bits[dimension]) - 1);
}

/* Neighbouring threads take neighbouring ids of the faster dimensions. Only a kernel that reduces
 * has tiles wider than its threads, so for any other the compiler drops this loop. */
#define WEFT_ACROSS_(id, rank, dimension)                                                       \
    for (int64_t id = weft_first_(weft_, rank, dimension) + weft_lane_along_(weft_, dimension), \
                 id##_last_ = weft_last_(weft_, rank, dimension);                               \
         id < id##_last_;                                                                       \
         id = weft_->slots ? id + (1 << weft_->plan.lane_bits[dimension]) : id##_last_)

/* Each thread marches through its own stretch of the slowest dimension. That is the innermost
 * loop, so index arithmetic is shared, and a stencil finds the last plane in the cache. */
#define WEFT_MARCH_(id, rank, k, j, i)                                                          \
    for (int64_t weft_stretch_ = weft_->plan.tile[3 - rank] >> weft_->plan.lane_bits[3 - rank], \
                 id = weft_first_(weft_, rank, 3 - rank) +                                      \
                      weft_lane_along_(weft_, 3 - rank) * weft_stretch_,                        \
                 id##_last_ = weft_least_(id + weft_stretch_, weft_outer_last_(weft_, rank));   \
         weft_enter_(weft_, rank, k, j, i), id < id##_last_; ++id)

#define WEFT_FOR_1(hint, i)                                  \
    for (int64_t i = weft_first_(weft_, 1, 2) + weft_->lane, \
                 i##_last_ = weft_outer_last_(weft_, 1);     \
         weft_enter_(weft_, 1, 0, 0, i), i < i##_last_; i += WEFT_RANGE_LANES)
#define WEFT_FOR_2(hint, j, i) WEFT_ACROSS_(i, 2, 2) WEFT_MARCH_(j, 2, 0, j, i)
#define WEFT_FOR_3(hint, k, j, i) \
    WEFT_ACROSS_(j, 3, 1) WEFT_ACROSS_(i, 3, 2) WEFT_MARCH_(k, 3, k, j, i)

/* ---- Reductions ---- */

/* Joins all threads' `*mine`, in a fixed order, into thread 0's and the first WEFT_LEFT_TO_JOIN_ of
 * `shared`, which has room for 32. */
#if WEFT_CUDA
#define WEFT_FOLD_(k, mine, shared)                                                      \
    WEFT_UNROLL for (int step = 16; step; step /= 2) {                                   \
        const k##_weft_partial other = weft_warp_shuffle_(*(mine), WEFT_THREAD_ + step); \
        k##_weft_join(mine, &other);                                                     \
    }                                                                                    \
    WEFT_BARRIER_();                                                                     \
    if (WEFT_THREAD_ % 32 == 0)                                                          \
        (shared)[WEFT_THREAD_ / 32] = *(mine);                                           \
    WEFT_BARRIER_()
#define WEFT_LEFT_TO_JOIN_ (WEFT_THREADS_ / 32)
#else
#define WEFT_FOLD_(k, mine, shared)                                \
    for (int turn = WEFT_THREADS_ / 32 - 1; turn >= 0; --turn) {   \
        WEFT_BARRIER_();                                           \
        if (WEFT_THREAD_ / 32 == turn) {                           \
            if (turn < WEFT_THREADS_ / 32 - 1)                     \
                k##_weft_join(mine, &(shared)[WEFT_THREAD_ % 32]); \
            (shared)[WEFT_THREAD_ % 32] = *(mine);                 \
        }                                                          \
    }                                                              \
    WEFT_BARRIER_()
#define WEFT_LEFT_TO_JOIN_ 32
#endif

#define WEFT_OPEN_VALUE_(type, name)
#define WEFT_OPEN_RESULT_(type, name, kind, join, identity) \
    WEFT_START_##kind(weft_mine_.name, type, identity);
#define WEFT_ACTUAL_VALUE_(type, name) , weft_arguments_->name
#define WEFT_ACTUAL_RESULT_(type, name, kind, join, identity) , &weft_mine_.name
#define WEFT_DELIVER_VALUE_(type, name)
#define WEFT_DELIVER_RESULT_(type, name, kind, join, identity) \
    if (weft_arguments_->name)                                 \
        *weft_arguments_->name = weft_mine_->name;

#define WEFT_PARTIALS_(k, plan) ((k##_weft_partial *)((plan)->control + 1))

/* `settle` folds the group's results, and stores them for `finish` unless they are the last. */
#define WEFT_REDUCTION_FUNCTIONS_(k, ...)                                                          \
    enum { k##_weft_reduces = 0 WEFT_EACH_(WEFT_TALLY_, __VA_ARGS__) };                            \
    WEFT_INLINE void k##_weft_join(k##_weft_partial *weft_into_,                                   \
                                   const k##_weft_partial *weft_from_) {                           \
        WEFT_EACH_(WEFT_MERGE_, __VA_ARGS__);                                                      \
    }                                                                                              \
    WEFT_INLINE void k##_weft_settle(                                                              \
        const weft_launch_plan *plan, const k##_weft_arguments *weft_arguments_,                   \
        k##_weft_partial *weft_mine_, char *shared, bool live, bool last) {                        \
        WEFT_FOLD_(k, weft_mine_, (k##_weft_partial *)shared);                                     \
        if (WEFT_THREAD_ == 0 && live) {                                                           \
            for (int next = 1; next < WEFT_LEFT_TO_JOIN_; ++next)                                  \
                k##_weft_join(weft_mine_, (k##_weft_partial *)shared + next);                      \
            if (last) {                                                                            \
                weft_tell_host_(plan, weft_mine_);                                                 \
                WEFT_EACH_(WEFT_DELIVER_, __VA_ARGS__);                                            \
            } else                                                                                 \
                WEFT_PARTIALS_(k, plan)[WEFT_GROUP_] = *weft_mine_;                                \
        }                                                                                          \
    }                                                                                              \
    WEFT_INLINE void k##_weft_finish(const weft_launch_plan *weft_plan_,                           \
                                     const k##_weft_arguments *weft_arguments_,                    \
                                     char *weft_shared_, bool weft_live_) {                        \
        if (!k##_weft_reduces)                                                                     \
            return;                                                                                \
        k##_weft_partial weft_mine_;                                                               \
        WEFT_EACH_(WEFT_OPEN_, __VA_ARGS__)                                                        \
        _Pragma("unroll 4") for (uint32_t weft_t_ = WEFT_THREAD_;                                  \
                                 weft_t_ < weft_plan_->tile_count; weft_t_ += WEFT_THREADS_)       \
            k##_weft_join(&weft_mine_, &WEFT_PARTIALS_(k, weft_plan_)[weft_t_]);                   \
        k##_weft_settle(weft_plan_, weft_arguments_, &weft_mine_, weft_shared_, weft_live_, true); \
    }

/* ---- Kernels ---- */

WEFT_INLINE uint32_t weft_tile_of_group_(const weft_launch_plan *plan) {
    return plan->shuffle ? (uint32_t)((uint64_t)WEFT_GROUP_ * plan->shuffle % plan->tile_count)
                         : WEFT_GROUP_;
}

#define WEFT_KERNEL_(team_size, resident, k, ...)                                                  \
    WEFT_KERNEL_TYPES_(k, __VA_ARGS__)                                                             \
    WEFT_KERNEL_BODY_(k, __VA_ARGS__);                                                             \
    WEFT_REDUCTION_FUNCTIONS_(k, __VA_ARGS__)                                                      \
    WEFT_INLINE void k##_weft_tile(const weft_launch_plan *weft_plan_,                             \
                                   const k##_weft_arguments *weft_arguments_, char *weft_shared_,  \
                                   bool weft_live_) {                                              \
        weft_context weft_context_ = {                                                             \
            *weft_plan_, weft_tile_of_group_(weft_plan_), WEFT_THREAD_, 0, k##_weft_reduces, 0, 0, \
            weft_shared_};                                                                         \
        k##_weft_partial weft_mine_;                                                               \
        WEFT_EACH_(WEFT_OPEN_, __VA_ARGS__)                                                        \
        k##_weft_body(&weft_context_ WEFT_EACH_(WEFT_ACTUAL_, __VA_ARGS__));                       \
        if (k##_weft_reduces)                                                                      \
            k##_weft_settle(weft_plan_, weft_arguments_, &weft_mine_, weft_shared_, weft_live_,    \
                            weft_plan_->tile_count == 1);                                          \
    }                                                                                              \
    WEFT_ENTRY_(team_size, resident, k)                                                            \
    WEFT_KERNEL_BODY_(k, __VA_ARGS__)

/* The runtime appends these for each parameter, with the host's figures. */
#define WEFT_SAME_LAYOUT_(k, name, offset, size, message)                 \
    _Static_assert(offsetof(k##_weft_arguments, name) == (offset) &&      \
                       sizeof(((k##_weft_arguments *)0)->name) == (size), \
                   message);
#define WEFT_SAME_POINTEE_(k, name, size, message) \
    _Static_assert(sizeof(*((k##_weft_arguments *)0)->name) == (size), message);

#endif
