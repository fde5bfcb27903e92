#include "kernels.h"

weft_status take_steps(weft_queue *queue, body *bodies, int n) {
    WEFT_TRY(move(queue, weft_range(n), bodies, 0.25));
    return move(queue, weft_range(n), bodies, 0.5);
}
