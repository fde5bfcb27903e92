/* Teams on a CPU: one thread runs each phase as a loop over the lanes, so barriers are free. */
#ifndef WEFT_KERNEL_TEAM_CPU_H
#define WEFT_KERNEL_TEAM_CPU_H

#define WEFT_LANE_COPIES_ WEFT_MAX_TEAM
#define WEFT_LANE(name) (name)[weft_->lane]
#define WEFT_BETWEEN_TEAMS_(more) (void)0
#define weft_barrier() ((void)0)

/* Tells the compiler that a team has a lane 0, so that lane variables count as initialised. */
WEFT_INLINE int weft_lane_count_(int count) {
    if (count < 1)
        __builtin_unreachable();
    return count;
}

#define WEFT_LANES_BELOW_(id, count)                        \
    for (int id = 0, id##_count_ = weft_lane_count_(count); \
         weft_->lane = id, weft_enter_lane_(weft_, id), id < id##_count_; ++id)

#define weft_team_reduce(result, values, op)                         \
    do {                                                             \
        WEFT_FITS_COLLECTIVE_(values);                               \
        WEFT_TYPEOF((values)[0]) weft_total_ = (values)[0];          \
        for (int weft_l_ = 1; weft_l_ < weft_team_size(); ++weft_l_) \
            weft_total_ = op(weft_total_, (values)[weft_l_]);        \
        (result) = weft_total_;                                      \
    } while (0)

#define weft_team_scan(total, values, op, initial)                        \
    do {                                                                  \
        WEFT_FITS_COLLECTIVE_(values);                                    \
        WEFT_TYPEOF((values)[0]) weft_total_ = (initial);                 \
        WEFT_LANES(weft_l_) {                                             \
            const WEFT_TYPEOF((values)[0]) weft_own_ = (values)[weft_l_]; \
            (values)[weft_l_] = weft_total_;                              \
            weft_total_ = op(weft_total_, weft_own_);                     \
        }                                                                 \
        (total) = weft_total_;                                            \
    } while (0)

#define weft_team_broadcast(result, values, lane) \
    do {                                          \
        WEFT_FITS_COLLECTIVE_(values);            \
        (result) = (values)[lane];                \
    } while (0)

#define weft_team_shuffle(values, sources)                     \
    do {                                                       \
        WEFT_FITS_COLLECTIVE_(values);                         \
        WEFT_LANE_VAR(WEFT_TYPEOF((values)[0]), weft_old_);    \
        WEFT_LANES(weft_l_)                                    \
            weft_old_[weft_l_] = (values)[weft_l_];            \
        WEFT_LANES(weft_l_)                                    \
            (values)[weft_l_] = weft_old_[(sources)[weft_l_]]; \
    } while (0)

#endif
