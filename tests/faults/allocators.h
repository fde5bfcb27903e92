/* The allocators as the library sees them in this program: they can be made to fail, and they keep
 * track of what has not been freed. Both are for one thread. */
#ifndef TEST_ALLOCATORS_H
#define TEST_ALLOCATORS_H

#include <stdbool.h>
#include <stddef.h>

/* Hears of each allocation of host or device memory, which fails if it returns true. `for_pool`
 * marks the host memory that a device allocation takes. While it is NULL nothing fails. */
extern bool (*allocation_fails)(bool for_pool);

/* Sends SuiteSparse's allocations the same way, and tells whether that was possible. */
bool watch_suitesparse(void);

/* The last two give the host's bytes that were allocated since the first, and not freed. */
void start_tracking(void);
size_t tracked_bytes(void);
size_t stop_tracking(void);

#endif
