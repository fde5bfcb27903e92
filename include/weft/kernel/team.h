/* Teams: lanes that share scratch memory and work in phases. Launch over weft_teams().
 *
 *     WEFT_TEAMS(team) {
 *         double *tile = weft_scratch(double, 0);
 *         WEFT_LANES(lane) tile[lane] = x[team * 256 + lane];
 *         weft_barrier();
 *         WEFT_LANES(lane) y[team * 256 + lane] = tile[255 - lane];
 *     }
 *
 * Code between the lane loops runs once on a CPU and in every lane on a GPU. So it must be the
 * same for all lanes and store to nothing but its own variables. Barriers and team collectives
 * stand there. */
#ifndef WEFT_KERNEL_TEAM_H
#define WEFT_KERNEL_TEAM_H

#define weft_team_size() (weft_->plan.team_size + 0)

/* The team's scratch from `offset` bytes on. It starts 16-byte aligned and uninitialised. */
#define weft_scratch(type, offset) \
    ((type *)(void *)(weft_->scratch + weft_->plan.scratch_offset + (offset)))

/* WEFT_LANE_VAR(type, name) declares a value for each lane that lasts across phases; array bounds
 * may follow. WEFT_LANE(name) is the current lane's, inside a lane loop. */
#define WEFT_LANE_VAR(type, name) type name[WEFT_LANE_COPIES_]

/* A lane's work-item, in errors and weft_linear_id, is team * size + lane. */
WEFT_INLINE void weft_enter_lane_(weft_context *context, int lane) {
    context->item = context->team * context->plan.team_size + lane;
}

/* A statement that lane 0 runs for its team. */
#define WEFT_LEADER WEFT_LANES_BELOW_(weft_leader_, 1)
#define WEFT_LANES(lane) WEFT_LANES_BELOW_(lane, weft_team_size())
#define WEFT_TEAMS(id)                                                                   \
    for (int64_t id = weft_first_(weft_, 0, 2), id##_last_ = weft_outer_last_(weft_, 0); \
         weft_->team = id, id < id##_last_; ++id, WEFT_BETWEEN_TEAMS_(id < id##_last_))

/* The collectives. `values` is a lane variable of up to 16 bytes, `op(a, b)` an associative
 * function or macro such as weft_plus, and `result` an ordinary variable that all lanes get. */

/* weft_team_reduce(result, values, op) combines all lanes' values. */

/* weft_team_scan(total, values, op, initial) gives each lane `initial` combined with the values
 * of the lanes before it. `total` is that over all lanes. */

/* weft_team_broadcast(result, values, lane) takes one lane's value. */

/* weft_team_shuffle(values, sources) gives each lane the value of the lane that it names in the
 * int lane variable `sources`. */

/* Votes: whether any or all lanes' values are not 0, and how many are. */
#define weft_team_any(result, values) WEFT_TEAM_VOTE_(result, values, > 0)
#define weft_team_all(result, values) WEFT_TEAM_VOTE_(result, values, == weft_team_size())
#define weft_team_count(result, values) WEFT_TEAM_VOTE_(result, values, +0)
#define WEFT_TEAM_VOTE_(result, values, verdict)              \
    do {                                                      \
        WEFT_LANE_VAR(int, weft_votes_);                      \
        int weft_ayes_;                                       \
        WEFT_LANES(weft_voter_)                               \
            WEFT_LANE(weft_votes_) = WEFT_LANE(values) != 0;  \
        weft_team_reduce(weft_ayes_, weft_votes_, weft_plus); \
        (result) = weft_ayes_ verdict;                        \
    } while (0)

#define WEFT_FITS_COLLECTIVE_(values)                                \
    WEFT_STATIC_ASSERT(sizeof((values)[0]) <= WEFT_COLLECTIVE_BYTES, \
                       "team collectives take values of up to 16 bytes")

#if WEFT_HOST
#include <weft/kernel/target/team_cpu.h>
#else
#include <weft/kernel/target/team_device.h>
#endif

/* Sub-groups are WEFT_SUBGROUP consecutive lanes that run independently of the rest: 32 on CUDA
 * and 1 elsewhere. These stand inside a lane loop, on ordinary variables, where all lanes of the
 * sub-group reach them. The team's size must be a multiple of 32.
 *
 *   weft_subgroup_lane()                this lane's place in its sub-group
 *   weft_subgroup_shuffle(value, from)  the value of lane `from`; the same `from` broadcasts
 *   weft_subgroup_ballot(condition)     a uint32_t with a bit for each lane where it holds
 *   weft_subgroup_any, _all (condition)
 *   weft_subgroup_match(key)            a bit for each lane with the same 32-bit key
 *   weft_subgroup_reduce(variable, op)  every lane's variable becomes the combination of all
 *   weft_subgroup_scan(variable, op)    it becomes the combination up to and including its own
 *   weft_subgroup_barrier()             orders the sub-group's accesses to memory */
#if WEFT_CUDA
#define weft_subgroup_lane() (WEFT_THREAD_ & 31)
#define weft_subgroup_shuffle(value, from) weft_warp_shuffle_(value, from)
#define weft_subgroup_ballot(condition) __ballot_sync(~0u, (condition) != 0)
#define weft_subgroup_match(key) __match_any_sync(~0u, (uint32_t)(key))
#define weft_subgroup_barrier() __syncwarp()
#else
#define weft_subgroup_lane() 0
#define weft_subgroup_shuffle(value, from) ((void)(from), (value))
#define weft_subgroup_ballot(condition) ((uint32_t)((condition) != 0))
#define weft_subgroup_match(key) ((void)(key), 1u)
#define weft_subgroup_barrier() ((void)0)
#endif
#define weft_subgroup_broadcast(value, from) weft_subgroup_shuffle(value, from)
#define weft_subgroup_any(condition) (weft_subgroup_ballot(condition) != 0)
#define weft_subgroup_all(condition) (weft_subgroup_ballot(!(condition)) == 0)

#define weft_subgroup_scan(variable, op)                                                    \
    do {                                                                                    \
        WEFT_UNROLL for (int weft_step_ = 1; weft_step_ < WEFT_SUBGROUP; weft_step_ *= 2) { \
            const WEFT_TYPEOF(variable) weft_below_ =                                       \
                weft_subgroup_shuffle(variable, weft_subgroup_lane() - weft_step_);         \
            if (weft_subgroup_lane() >= weft_step_)                                         \
                (variable) = op(weft_below_, variable);                                     \
        }                                                                                   \
    } while (0)

/* Both partners put the lower lane's value first, so that all lanes get the same bits. */
#define weft_subgroup_reduce(variable, op)                                                  \
    do {                                                                                    \
        WEFT_UNROLL for (int weft_step_ = 1; weft_step_ < WEFT_SUBGROUP; weft_step_ *= 2) { \
            const WEFT_TYPEOF(variable) weft_other_ =                                       \
                weft_subgroup_shuffle(variable, weft_subgroup_lane() ^ weft_step_);         \
            (variable) = weft_subgroup_lane() & weft_step_ ? op(weft_other_, variable)      \
                                                           : op(variable, weft_other_);     \
        }                                                                                   \
    } while (0)

#endif
