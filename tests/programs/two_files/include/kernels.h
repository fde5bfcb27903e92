#ifndef KERNELS_H
#define KERNELS_H

#include <weft/kernel.h>
WEFT_MODULE(bodies)
WEFT_FORWARD(DIM, CHARGED)
WEFT_EMBED("include/body.h")
#include "body.h"

WEFT_KERNEL(move, (body *, bodies), (double, velocity)) {
    WEFT_FOR(i) {
        drift(&bodies[i], &velocity);
    }
}

WEFT_KERNEL(survey, (const body *, bodies), WEFT_SUM(int64_t, cells)) {
    WEFT_FOR(i)
        weft_reduce_sum(cells, cell_of(&bodies[i]));
}

#if WEFT_HOST
weft_status take_steps(weft_queue *queue, body *bodies, int n);
#endif

#endif
