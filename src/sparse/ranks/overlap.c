/* A rank's rows and some layers of its neighbours', as a square matrix of its own. */
#include "sparse/operations/operations.h"
#include "sparse/ranks/space.h"

#include <stdlib.h>

/* Keeps the columns of `all`, which are in `wider`, that `space` has. */
static weft_status drop_outer_columns(const weft_matrix *all, const weft_space *wider,
                                      const weft_space *space, weft_matrix **block) {
    const int64_t rows = all->csr.rows;
    int32_t *kept, *on_device = NULL;
    WEFT_TRY(weft_new_host(&kept, rows));
    for (int64_t i = 0; i < rows; ++i)
        kept[i] =
            i < space->owned ? (int32_t)i : weft_local_index(wider, space->names[i - space->owned]);
    weft_status status = weft_new_copy(all->queue, &on_device, kept, rows);
    status = status ? status : weft_matrix_submatrix(all, NULL, rows, on_device, rows, block);
    weft_free(all->queue, on_device);
    free(kept);
    return status;
}

/* The columns of a layer's rows are the next layer. The last one makes the block. */
static weft_status take_layer(const weft_matrix *matrix, bool last, weft_space **space,
                              weft_matrix **block) {
    weft_csr csr;
    weft_space *wider;
    WEFT_TRY(weft_fetch_rows(*space, matrix->space, matrix->scalar, &matrix->csr, &csr, &wider));
    double growth = (double)(wider->ghosts - (*space)->ghosts);
    weft_matrix *all = NULL;
    weft_status status = weft_finish_matrix(weft_ranks_sum(wider, &growth, 1), matrix, &csr, &all);
    const bool ends = last || growth == 0;
    if (!status && ends)
        status = drop_outer_columns(all, wider, *space, block);
    weft_matrix_destroy(all);
    weft_space_release(ends ? wider : *space);
    *space = ends ? *space : wider;
    return status;
}

weft_status weft_overlap_matrix(const weft_matrix *matrix, int64_t layers, weft_matrix **block,
                                weft_space **space) {
    *block = NULL;
    *space = weft_space_hold(matrix->space);
    for (int64_t layer = 1; !*block; ++layer)
        WEFT_TRY(take_layer(matrix, layer >= layers, space, block));
    return WEFT_OK;
}
