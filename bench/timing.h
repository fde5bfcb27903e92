/* What the benchmark drivers share. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include <weft/weft.h>

#include <stdlib.h>

/* Ends the program with Weft's message if the call fails. */
#define MUST(call)                                                              \
    do {                                                                        \
        if (call) {                                                             \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, weft_message()); \
            exit(1);                                                            \
        }                                                                       \
    } while (0)

static inline int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Sets `seconds` to the wall time of one run of the statement: the median of 7 warm batches of
 * `batch` runs, each ended by a wait for the queue. */
#define TIME(seconds, queue, batch, ...)                             \
    do {                                                             \
        double samples_[8];                                          \
        for (int sample_ = 0; sample_ < 8; ++sample_) {              \
            MUST(weft_wait(queue));                                  \
            const double start_ = weft_seconds();                    \
            for (int run_ = 0; run_ < (batch); ++run_) {             \
                __VA_ARGS__;                                         \
            }                                                        \
            MUST(weft_wait(queue));                                  \
            samples_[sample_] = (weft_seconds() - start_) / (batch); \
        }                                                            \
        qsort(samples_ + 1, 7, sizeof *samples_, ascending);         \
        (seconds) = samples_[4];                                     \
    } while (0)

/* One result, as the line that bench/run.py reads: `name<TAB>who<TAB>seconds`. */
static inline void print_result(const char *name, const char *who, double seconds) {
    printf("%s\t%s\t%.4g\n", name, who, seconds);
    fflush(stdout);
}

#endif
