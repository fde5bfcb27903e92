/* Teams on a wide device: a lane is a thread. The runtime rounds the threads up to a multiple of
 * 32; the extra ones skip the lane loops but meet every barrier. */
#ifndef WEFT_KERNEL_TEAM_DEVICE_H
#define WEFT_KERNEL_TEAM_DEVICE_H

#define WEFT_LANE_COPIES_ 1
#define WEFT_LANE(name) (name)[0]
#define weft_barrier() WEFT_BARRIER_()
#if WEFT_CUDA
#define WEFT_BETWEEN_TEAMS_(more) ((more) ? WEFT_BARRIER_() : (void)0)
#else
#define WEFT_BETWEEN_TEAMS_(more) WEFT_BARRIER_()
#endif

/* A loop of one trip, so that `continue` ends the lane's phase. */
#define WEFT_LANES_BELOW_(id, count)                                                             \
    for (int id = weft_->lane, id##_due_ = id < (count); weft_enter_lane_(weft_, id), id##_due_; \
         id##_due_ = 0)

/* Declares weft_work_, with room for a value from each thread and then one from each 32. */
#define WEFT_WORKSPACE_(values)                  \
    WEFT_FITS_COLLECTIVE_(values);               \
    typedef WEFT_TYPEOF((values)[0]) weft_type_; \
    weft_type_ *weft_work_ = (weft_type_ *)weft_->scratch

/* Scans each 32 lanes. Leaves their total at weft_totals_[lane / 32], and in weft_before_ the
 * combination of the lanes before this one among them, if there are any. */
#if WEFT_CUDA
#define WEFT_SCAN_32_(values, op)                                        \
    weft_type_ *weft_totals_ = weft_work_, weft_before_ = (values)[0];   \
    weft_subgroup_scan(weft_before_, op);                                \
    WEFT_BARRIER_();                                                     \
    if (weft_->lane == weft_min(weft_->lane | 31, weft_team_size() - 1)) \
        weft_totals_[weft_->lane / 32] = weft_before_;                   \
    weft_before_ = weft_subgroup_shuffle(weft_before_, weft_->lane - 1); \
    WEFT_BARRIER_()
#else
#define WEFT_SCAN_32_(values, op)                                                       \
    weft_type_ *weft_totals_ = weft_work_ + WEFT_THREADS_;                              \
    WEFT_BARRIER_();                                                                    \
    weft_work_[weft_->lane] = (values)[0];                                              \
    WEFT_BARRIER_();                                                                    \
    if (weft_->lane % 32 == 0) {                                                        \
        weft_type_ weft_sum_ = weft_work_[weft_->lane];                                 \
        for (int weft_l_ = weft_->lane + 1; weft_l_ % 32 && weft_l_ < weft_team_size(); \
             ++weft_l_) {                                                               \
            const weft_type_ weft_own_ = weft_work_[weft_l_];                           \
            weft_work_[weft_l_] = weft_sum_;                                            \
            weft_sum_ = op(weft_sum_, weft_own_);                                       \
        }                                                                               \
        weft_totals_[weft_->lane / 32] = weft_sum_;                                     \
    }                                                                                   \
    WEFT_BARRIER_();                                                                    \
    const weft_type_ weft_before_ = weft_work_[weft_->lane]
#endif

#define weft_team_reduce(result, values, op)                              \
    do {                                                                  \
        WEFT_WORKSPACE_(values);                                          \
        WEFT_SCAN_32_(values, op);                                        \
        weft_type_ weft_total_ = weft_totals_[0];                         \
        for (int weft_g_ = 1; weft_g_ * 32 < weft_team_size(); ++weft_g_) \
            weft_total_ = op(weft_total_, weft_totals_[weft_g_]);         \
        (result) = weft_total_;                                           \
    } while (0)

#define weft_team_scan(total, values, op, initial)                                    \
    do {                                                                              \
        WEFT_WORKSPACE_(values);                                                      \
        WEFT_SCAN_32_(values, op);                                                    \
        weft_type_ weft_total_ = (initial), weft_start_ = weft_total_;                \
        for (int weft_g_ = 0; weft_g_ * 32 < weft_team_size(); ++weft_g_) {           \
            if (weft_g_ == weft_->lane / 32)                                          \
                weft_start_ = weft_total_;                                            \
            weft_total_ = op(weft_total_, weft_totals_[weft_g_]);                     \
        }                                                                             \
        (values)[0] = weft_->lane % 32 ? op(weft_start_, weft_before_) : weft_start_; \
        (total) = weft_total_;                                                        \
    } while (0)

#define weft_team_broadcast(result, values, from) \
    do {                                          \
        WEFT_WORKSPACE_(values);                  \
        WEFT_BARRIER_();                          \
        if (weft_->lane == (from))                \
            *weft_work_ = (values)[0];            \
        WEFT_BARRIER_();                          \
        (result) = *weft_work_;                   \
    } while (0)

#define weft_team_shuffle(values, sources)          \
    do {                                            \
        WEFT_WORKSPACE_(values);                    \
        WEFT_BARRIER_();                            \
        weft_work_[weft_->lane] = (values)[0];      \
        WEFT_BARRIER_();                            \
        WEFT_LANES(weft_l_)                         \
            (values)[0] = weft_work_[(sources)[0]]; \
    } while (0)

#endif
