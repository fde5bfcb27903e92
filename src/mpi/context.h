/* What the parts of libweft_mpi share. */
#ifndef WEFT_MPI_CONTEXT_H
#define WEFT_MPI_CONTEXT_H

#include <weft/mpi.h>

#include "sparse/ranks/space.h"

/* Every step of all ranks starts as a sum of this many doubles: see transport.c. */
enum { WEFT_PACKET = 32 };

struct weft_mpi {
    weft_transport transport;
    bool owns_queue;
    MPI_Comm all, pairs; /* for steps of all ranks, and for swaps */
    weft_mpi_traffic traffic;

    WEFT_ARRAY(MPI_Request) requests; /* of the swap under way: its receives, then its sends */
    MPI_Request summing;
    double packet[WEFT_PACKET];
    bool heard;   /* of another rank's failure, and has not agreed on it yet */
    bool alarmed; /* by a sum, which tells all ranks */

    bool in_halo; /* between the halves of a user's exchange */
};

/* Fills in the transport's functions. */
void weft_mpi_wire(weft_mpi *mpi);

/* The status for what an MPI call returned. */
weft_status weft_mpi_check(int code);

/* Opens work that weft_mpi_agree will close. */
weft_status weft_mpi_enter(weft_mpi *mpi);

/* Refuses a `value` that differs between the ranks. `what` names it. */
weft_status weft_mpi_check_same(weft_mpi *mpi, const char *what, int64_t value);

/* Turns ascending global indices of a space into names, in place. */
weft_status weft_mpi_find_owners(const weft_space *space, int64_t *indices, int64_t count);

/* Global indices, on the device. */
typedef struct {
    const char *what; /* "row" or "column" */
    const void *indices;
    int64_t count;
    int bytes, base;
} weft_global_indices;

WEFT_BEGIN_API /* for a test, of more rows than it could hold */

/* Makes the space in which `bare` has as ghosts the indices that others own, and a new device array
 * of their numbers in it, with the same base. The caller frees both, even after a failure. */
weft_status weft_mpi_localise(const weft_space *bare, weft_global_indices list, weft_space **space,
                              int32_t **local);

WEFT_END_API

/* Refuses NaN and infinity among values on the host or the device. */
weft_status weft_mpi_check_finite(weft_queue *queue, weft_scalar scalar, const void *values,
                                  int64_t count, int base);

#endif
