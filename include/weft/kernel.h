/* The kernel language. A module is an ordinary header:
 *
 *     #include <weft/kernel.h>
 *     WEFT_MODULE(heat)
 *
 *     WEFT_KERNEL(axpy, (double, a), (const double *, x), (double *, y)) {
 *         WEFT_FOR(i) y[i] += a * x[i];
 *     }
 *
 * The program includes it and calls `axpy(queue, weft_range(n), 2.0, x, y)`. */
#ifndef WEFT_KERNEL_H
#define WEFT_KERNEL_H

#include <weft/kernel/target.h>
#include <weft/status.h>

#if WEFT_HOST
#include <weft/kernel/target/cpu.h>
#else
#include <weft/kernel/target/device.h>
#endif

#include <weft/kernel/atomic.h>
#include <weft/kernel/error.h>
#include <weft/kernel/reduce.h>
#include <weft/kernel/team.h>

/* WEFT_MODULE(name) embeds the file it stands in, for devices to compile at first use. The kernels
 * after it belong to it. WEFT_MODULE(name, "path") gives the file's path, for builds in which
 * __FILE__ does not name a real file. */
#define WEFT_MODULE(...) WEFT_MODULE_(__VA_ARGS__)

/* Embeds a header that the module includes. The assembler looks for `path` in the compiler's
 * working directory and then in its -I directories. */
#define WEFT_EMBED(path) WEFT_EMBED_(path)

/* Gives devices the host's definitions of these macros, or their absence. */
#define WEFT_FORWARD(...) WEFT_FORWARD_(#__VA_ARGS__, __VA_ARGS__)

/* In a .c file: what follows is host code, which devices do not see. */
#define WEFT_END_MODULE

/* WEFT_KERNEL(name, (type, parameter)...) { body } defines a kernel of up to 20 parameters, and its
 * launcher `weft_status name(weft_queue *, weft_domain, type parameter...)`. */
#define WEFT_KERNEL(...) WEFT_TUNED_KERNEL(256, 0, __VA_ARGS__)

/* As WEFT_KERNEL, but asks a GPU compiler to fit `resident` teams of up to `team_size` lanes on
 * each compute unit. 0 leaves it to the compiler. */
#define WEFT_TUNED_KERNEL(team_size, resident, ...) \
    WEFT_EXPANDED_KERNEL_(team_size, resident, WEFT_FIRST_(__VA_ARGS__), __VA_ARGS__)
#define WEFT_EXPANDED_KERNEL_(...) WEFT_KERNEL_(__VA_ARGS__)

/* WEFT_FOR(i), WEFT_FOR(j, i) or WEFT_FOR(k, j, i) runs a statement for each item of the range, in
 * any order. The ids are int64_t and the last is the fastest. `continue` ends an item. */
#define WEFT_FOR(...) WEFT_CAT_(WEFT_FOR_, WEFT_COUNT_(__VA_ARGS__))(WEFT_NO_HINT_, __VA_ARGS__)

/* As WEFT_FOR, and promises the CPU's compiler that it need not check for overlap between items.
 * The body must hold no array of its own and no atomic operation. */
#define WEFT_FOR_SIMD(...) \
    WEFT_CAT_(WEFT_FOR_, WEFT_COUNT_(__VA_ARGS__))(WEFT_SIMD_HINT_, __VA_ARGS__)
#define WEFT_NO_HINT_()

/* The current item's place in the range, from 0, last dimension fastest. */
#define weft_linear_id() (weft_->item + 0)

/* Reads `*pointer`, in device memory, and tells a GPU that it is not worth keeping in the cache. */
#if WEFT_CUDA
#define weft_load_once(pointer) weft_load_once_(pointer)
#else
#define weft_load_once(pointer) (*(pointer))
#endif

/* Asks a CPU to fetch the cache line that lies `ahead` elements past `pointer`.
 * It need not exist. */
#if WEFT_HOST
#define weft_prefetch(pointer, ahead) \
    __builtin_prefetch((const void *)((uintptr_t)(pointer) + (ahead) * sizeof *(pointer)))
#else
#define weft_prefetch(pointer, ahead) ((void)0)
#endif

/* A helper that declares WEFT_CONTEXT as a parameter, and is passed WEFT_HERE, can use all that a
 * kernel's body can: ids, teams and errors. */
#define WEFT_CONTEXT weft_context *weft_ WEFT_UNUSED
#define WEFT_HERE ((weft_context *)weft_)

#endif
