/* The matrices that the drivers take: a file, or NAME:SIZE from the gallery. */
#ifndef BENCH_PROBLEM_H
#define BENCH_PROBLEM_H

#include "timing.h"

static inline void *allocate(size_t bytes) {
    void *array = malloc(bytes ? bytes : 1);
    MUST(array ? WEFT_OK : weft_fail(WEFT_OUT_OF_MEMORY, "out of host memory"));
    return array;
}

static inline void *upload(weft_queue *queue, const void *host, size_t bytes) {
    void *device;
    MUST(weft_alloc_filled(queue, 1, bytes, host, &device));
    return device;
}

static inline void read_matrix(const char *name, weft_host_csr *a) {
    const char *colon = strchr(name, ':');
    char gallery[32];
    snprintf(gallery, sizeof gallery, "%.*s", colon ? (int)(colon - name) : 0, name);
    MUST(colon ? weft_gallery(gallery, strtol(colon + 1, NULL, 10), a) : weft_read_matrix(name, a));
}

#endif
