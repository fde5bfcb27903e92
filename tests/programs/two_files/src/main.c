/* Prints the size of a body, and the sum of the cells after three moves. */
#include "kernels.h"

#include <weft/memory.h>

enum { N = 5000 };
static body bodies[N];

int main(void) {
    for (int i = 0; i < N; ++i) {
        bodies[i].at[0] = i;
        bodies[i].kind = (uint8_t)(i % 7);
#ifdef CHARGED
        bodies[i].charge = 2;
#endif
    }
    weft_queue *queue;
    int64_t cells;
    if (weft_queue_create(NULL, &queue) || weft_map(queue, bodies, sizeof bodies) ||
        take_steps(queue, bodies, N) || move(queue, weft_range(N), bodies, 1) ||
        survey(queue, weft_range(N), bodies, &cells) || weft_unmap(queue, bodies))
        return fprintf(stderr, "%s\n", weft_message()), 1;
    printf("%zu %" PRId64 "\n", sizeof(body), cells);
    weft_queue_destroy(queue);
    return 0;
}
