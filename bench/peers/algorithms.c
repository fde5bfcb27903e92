#include "algorithms.h"

#include <omp.h>
#include <string.h>

enum { MAX_THREADS = 256 };

static int threads(void) {
    return omp_get_max_threads() < MAX_THREADS ? omp_get_max_threads() : MAX_THREADS;
}

/* Where the calling thread's share starts, or with `end` where it ends. */
static int64_t share(int64_t n, int end) {
    return n * (omp_get_thread_num() + end) / omp_get_num_threads();
}

void peer_scan(const double *in, double *out, int64_t n) {
    double sums[MAX_THREADS];
#pragma omp parallel num_threads(threads())
    {
        const int64_t begin = share(n, 0), end = share(n, 1);
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int64_t i = begin; i < end; ++i)
            sum += in[i];
        sums[omp_get_thread_num()] = sum;
#pragma omp barrier
        double running = 0;
        for (int t = 0; t < omp_get_thread_num(); ++t)
            running += sums[t];
        for (int64_t i = begin; i < end; ++i) {
            out[i] = running;
            running += in[i];
        }
    }
}

void peer_sort(uint32_t *keys, uint32_t *spare, int64_t n) {
    static int64_t counts[MAX_THREADS][256];
#pragma omp parallel num_threads(threads())
    for (int shift = 0; shift < 32; shift += 8) {
        const uint32_t *from = shift % 16 ? spare : keys;
        uint32_t *to = shift % 16 ? keys : spare;
        const int64_t begin = share(n, 0), end = share(n, 1);
        int64_t *own = memset(counts[omp_get_thread_num()], 0, sizeof *counts);
        for (int64_t i = begin; i < end; ++i)
            ++own[from[i] >> shift & 255];
#pragma omp barrier
#pragma omp single
        for (int64_t digit = 0, place = 0; digit < 256; ++digit)
            for (int t = 0; t < omp_get_num_threads(); ++t) {
                place += counts[t][digit];
                counts[t][digit] = place - counts[t][digit];
            }
        for (int64_t i = begin; i < end; ++i)
            to[own[from[i] >> shift & 255]++] = from[i];
#pragma omp barrier
    }
}

int64_t peer_select(const double *in, const uint8_t *flags, double *out, int64_t n) {
    int64_t counts[MAX_THREADS], total = 0;
#pragma omp parallel num_threads(threads()) reduction(+ : total)
    {
        const int64_t begin = share(n, 0), end = share(n, 1);
        for (int64_t i = begin; i < end; ++i)
            total += flags[i] != 0;
        counts[omp_get_thread_num()] = total;
#pragma omp barrier
        int64_t next = 0;
        for (int t = 0; t < omp_get_thread_num(); ++t)
            next += counts[t];
        for (int64_t i = begin; i < end; ++i)
            if (flags[i])
                out[next++] = in[i];
    }
    return total;
}

void peer_histogram(const uint32_t *values, int64_t n, int64_t *counts, int64_t bins) {
    memset(counts, 0, bins * sizeof *counts);
#pragma omp parallel for reduction(+ : counts[:bins])
    for (int64_t i = 0; i < n; ++i)
        if (values[i] < bins)
            ++counts[values[i]];
}
