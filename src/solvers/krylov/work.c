/* A method's memory, which is taken at the first solve and kept for later ones. */
#define WEFT_SINGLE_ISA 1
#include "solvers/krylov/krylov.h"

#include <stdlib.h>

#define KERNELS "sparse/product/dots_kernels.h"
#include "sparse/each_scalar.h"

weft_status weft_krylov_need_vectors(krylov_work *work, int count) {
    const weft_matrix *matrix = work->matrix;
    while (work->vectors.count < (size_t)count) {
        void *vector;
        WEFT_TRY(weft_new_values(matrix, matrix->csr.cols * work->width, &vector));
        if (!weft_push(&work->vectors, vector)) {
            weft_free(matrix->queue, vector);
            return weft_no_host_memory();
        }
    }
    return WEFT_OK;
}

weft_status weft_krylov_allocate(krylov_work *work) {
    krylov_needs needs = work->now.method->needs(work);
    needs.period += !needs.period;
    WEFT_TRY(weft_krylov_need_vectors(work, needs.vectors));
    const size_t dots = 2 * needs.dots + DOT_BATCH,
                 room = dots + (needs.scalar_bytes + needs.spare_bytes) / sizeof(double) + 1;
    if (room > work->room) {
        weft_krylov_drop_graphs(work);
        weft_free(work->matrix->queue, work->dots);
        work->room = 0;
        WEFT_TRY(weft_new(work->matrix->queue, &work->dots, room));
        work->room = room;
    }
    work->scalars = work->dots + dots;
    work->needs = needs;
    return WEFT_OK;
}

void weft_krylov_drop_graphs(krylov_work *work) {
    while (work->graphs.count)
        weft_graph_destroy(work->graphs.items[--work->graphs.count]);
}

void weft_krylov_release(krylov_work *work) {
    if (!work->matrix)
        return;
    weft_krylov_drop_graphs(work);
    while (work->vectors.count)
        weft_free(work->matrix->queue, work->vectors.items[--work->vectors.count]);
    weft_free(work->matrix->queue, work->dots);
    free(work->vectors.items);
    free(work->graphs.items);
    *work = (krylov_work){.matrix = work->matrix,
                          .options = work->options,
                          .width = work->width,
                          .state = work->state};
}

/* A reduction limits the tiles, which costs a wide device's large CSR product more than a pass. */
weft_status weft_multiply_with_dots(weft_matrix *matrix, weft_product product, double *dots) {
    const void *w = product.w;
    const bool apart = weft_is_wide(matrix->queue) && matrix->kind == &weft_csr_form &&
                       matrix->csr.entries >= WEFT_LATENCY_BOUND_ENTRIES;
    product.w = apart ? NULL : w;
    WEFT_TRY(weft_multiply(matrix, &product, dots));
    return apart ? FOR_SCALAR(matrix->scalar, product_dots)(matrix->queue,
                                                            weft_range(matrix->csr.rows), w,
                                                            product.y, DOT_POINTERS(dots))
                 : WEFT_OK;
}

weft_status weft_krylov_multiply(krylov_work *work, const void *x, void *y, const void *w) {
    const weft_product product = {.x = x, .y = y, .w = w, .alpha = {1, 0}};
    if (work->width > 1)
        return weft_multiply_interleaved(work->matrix, &product, (column_dots *)work->state->sums);
    if (!w)
        return weft_multiply(work->matrix, &product, NULL);
    return weft_then_sum(work, weft_multiply_with_dots(work->matrix, product, work->state->sums));
}
