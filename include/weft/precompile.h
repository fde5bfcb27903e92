/* Compiling kernels before their first launch. See docs/clusters.md.
 *
 * `patterns` chooses among the modules of Weft and of the program. It is a list of shell patterns,
 * separated by spaces, for "MODULE/KERNEL". A module is chosen if any of its kernels matches, as in
 * "heat* cg*_f64". */
#ifndef WEFT_PRECOMPILE_H
#define WEFT_PRECOMPILE_H

#include <weft/queue.h>

WEFT_BEGIN_API

/* Compiles modules for NVIDIA GPUs of one architecture, such as 90 for the H100, on all threads,
 * and keeps them in `directory`. It needs NVRTC, but no GPU. A machine that has the directory in
 * $WEFT_SITE_CACHE or as its cache needs only the driver.
 * Architecture 0 is that of this machine's GPU. A NULL directory is the user's cache, and NULL
 * patterns choose all. `count`, which may be NULL, gets the number of modules. */
weft_status weft_precompile(const char *directory, int architecture, const char *patterns,
                            int *count);

/* Says that these modules will be launched soon. If one of them turns out not to be in the cache,
 * all are compiled at once, on the CPU's threads. It does nothing unless the device is CUDA's. */
void weft_expect_modules(weft_queue *queue, const char *patterns);

/* Asks for one line on standard error, if that is a terminal, when a launch first has to wait for
 * a compiler. */
void weft_announce_compiling(void);

WEFT_END_API

#endif
