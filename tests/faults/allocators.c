/* The linker sends each call of NAME to __wrap_NAME, and gives the original as __real_NAME. */
#include "allocators.h"

#include "support/test.h"

#include <weft/memory.h>

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <zlib.h>

#define WRAP(result, name, ...)        \
    result __real_##name(__VA_ARGS__); \
    result __wrap_##name(__VA_ARGS__); \
    result __wrap_##name(__VA_ARGS__)

enum { MAX_BLOCKS = 4096 };

bool (*allocation_fails)(bool for_pool);
static bool tracking, inside_pool;
static void *blocks[MAX_BLOCKS];
static int block_count;

void start_tracking(void) {
    tracking = true;
    block_count = 0;
}

size_t tracked_bytes(void) {
    size_t bytes = 0;
    for (int i = 0; i < block_count; ++i)
        bytes += malloc_usable_size(blocks[i]);
    return bytes;
}

size_t stop_tracking(void) {
    tracking = false;
    return tracked_bytes();
}

static bool fails(void) {
    const bool failed = allocation_fails && allocation_fails(inside_pool);
    if (failed)
        errno = ENOMEM;
    return failed;
}

static void *track(void *block) {
    if (block && tracking) {
        assert_true(block_count < MAX_BLOCKS);
        blocks[block_count++] = block;
    }
    return block;
}

static bool forget(const void *block) {
    for (int i = tracking ? block_count : 0; i--;)
        if (blocks[i] == block) {
            blocks[i] = blocks[--block_count];
            return true;
        }
    return false;
}

/* A block from before the tracking began is no new one for having moved. */
static void *track_move(const void *old, void *block) {
    return block && (!old || forget(old)) ? track(block) : block;
}

WRAP(void *, malloc, size_t bytes) {
    return fails() ? NULL : track(__real_malloc(bytes));
}

WRAP(void *, calloc, size_t count, size_t size) {
    return fails() ? NULL : track(__real_calloc(count, size));
}

WRAP(void *, realloc, void *old, size_t bytes) {
    return fails() ? NULL : track_move(old, __real_realloc(old, bytes));
}

WRAP(void *, reallocarray, void *old, size_t count, size_t size) {
    return fails() ? NULL : track_move(old, __real_reallocarray(old, count, size));
}

WRAP(void *, aligned_alloc, size_t alignment, size_t bytes) {
    return fails() ? NULL : track(__real_aligned_alloc(alignment, bytes));
}

WRAP(int, posix_memalign, void **block, size_t alignment, size_t bytes) {
    const int error = fails() ? ENOMEM : __real_posix_memalign(block, alignment, bytes);
    track(error ? NULL : *block);
    return error;
}

WRAP(char *, strdup, const char *text) {
    return fails() ? NULL : track(__real_strdup(text));
}

WRAP(int, vasprintf, char **text, const char *format, va_list arguments) {
    const int length = fails() ? -1 : __real_vasprintf(text, format, arguments);
    track(length < 0 ? NULL : *text);
    return length;
}

WRAP(void, free, void *block) {
    forget(block);
    __real_free(block);
}

WRAP(int, inflateInit2_, z_stream *stream, int bits, const char *version, int size) {
    return fails() ? Z_MEM_ERROR : __real_inflateInit2_(stream, bits, version, size);
}

WRAP(int, deflateInit2_, z_stream *stream, int level, int method, int bits, int memory,
     int strategy, const char *version, int size) {
    return fails()
               ? Z_MEM_ERROR
               : __real_deflateInit2_(stream, level, method, bits, memory, strategy, version, size);
}

/* All device memory comes through here, whether or not the pool has a block to spare. */
WRAP(weft_status, weft_pool_take, weft_queue *queue, weft_memory_kind kind, size_t bytes,
     void **base) {
    if (!allocation_fails)
        return __real_weft_pool_take(queue, kind, bytes, base);
    weft_memory_limit(weft_queue_device(queue), fails() ? 1 : 0);
    inside_pool = true;
    const weft_status status = __real_weft_pool_take(queue, kind, bytes, base);
    inside_pool = false;
    weft_memory_limit(weft_queue_device(queue), 0);
    return status;
}

/* Up to version 6, its settings begin with these four functions. */
bool watch_suitesparse(void) {
    void *library = dlopen("libsuitesparseconfig.so", RTLD_NOW);
    void **functions = library ? dlsym(library, "SuiteSparse_config") : NULL;
    if (!functions)
        return false;
    functions[0] = __wrap_malloc;
    functions[1] = __wrap_calloc;
    functions[2] = __wrap_realloc;
    functions[3] = __wrap_free;
    return true;
}
