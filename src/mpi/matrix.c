/* Distributed matrices that are not assembled, and what a rank may ask of any. */
#include "mpi/context.h"

#include <stdlib.h>

static weft_status check_distributed(const weft_matrix *matrix) {
    if (matrix && matrix->space)
        return WEFT_OK;
    return weft_fail(WEFT_INVALID_VALUE, "the matrix is NULL, or is not distributed");
}

/* Ends the making of a matrix, which all ranks keep or none. */
static weft_status settle(weft_transport *transport, weft_space *space, weft_status status,
                          weft_matrix *made, weft_matrix **matrix) {
    status = transport->agree(transport, status);
    if (status)
        weft_matrix_destroy(made);
    else
        weft_matrix_distribute(made, space);
    if (matrix)
        *matrix = status ? NULL : made;
    return status;
}

weft_status weft_mpi_borrow_like(const weft_matrix *model, weft_scalar scalar, const weft_csr *csr,
                                 weft_matrix **matrix) {
    WEFT_TRY(check_distributed(model));
    weft_space *space = model->space;
    WEFT_TRY(weft_ranks_enter(space));
    weft_matrix *made = NULL;
    weft_status status =
        weft_mpi_check_same((weft_mpi *)space->transport, "the scalar type", scalar);
    status = status ? status : weft_matrix_borrow(model->queue, scalar, csr, matrix ? &made : NULL);
    if (!status && (csr->rows != model->csr.rows || csr->cols != model->csr.cols))
        status = weft_fail(WEFT_INVALID_VALUE,
                           "the arrays are %" PRId64 " x %" PRId64 ", but the model's are %" PRId64
                           " x %" PRId64,
                           csr->rows, csr->cols, model->csr.rows, model->csr.cols);
    return settle(space->transport, space, status, made, matrix);
}

weft_status weft_mpi_from_operator(weft_mpi *mpi, const weft_operator *op, weft_matrix **matrix) {
    WEFT_TRY(weft_mpi_enter(mpi));
    weft_matrix *made = NULL;
    weft_space *space = NULL;
    weft_status status = weft_matrix_from_operator(mpi->transport.queue, op, matrix ? &made : NULL);
    if (!status && op->rows != op->cols)
        status = weft_fail(WEFT_INVALID_VALUE, "a rank's operator needs as many columns as rows");
    status = status ? status : weft_mpi_check_same(mpi, "the scalar type", op->scalar);
    status = status ? status : weft_space_create(&mpi->transport, op->rows, &space);
    status = settle(&mpi->transport, space, status, made, matrix);
    weft_space_release(space);
    return status;
}

weft_mpi_rows weft_mpi_rows_of(const weft_matrix *matrix) {
    const weft_space *space = matrix->space;
    return (weft_mpi_rows){weft_first_index(space), matrix->csr.rows, weft_ghost_count(space),
                           weft_total_indices(space, matrix->csr.rows)};
}

/* Each neighbour says where its rows start. */
static weft_status number_ghosts(const weft_space *space, int64_t *columns, weft_peers *peers,
                                 int64_t **firsts) {
    if (!columns && space->ghosts)
        return weft_fail(WEFT_INVALID_VALUE, "the array for the columns is NULL");
    const size_t count = space->peers.count;
    WEFT_TRY(weft_new_host(firsts, 2 * count));
    WEFT_TRY(weft_new_host(&peers->items, count));
    for (; peers->count < count; ++peers->count) {
        peers->items[peers->count] = (weft_peer){space->peers.items[peers->count].rank, 1, 1};
        (*firsts)[count + peers->count] = space->first;
    }
    WEFT_TRY(weft_swap(space->transport, peers, false, *firsts + count, *firsts, sizeof **firsts));
    for (int64_t i = 0, peer = 0; i < space->ghosts; ++i) {
        while (peers->items[peer].rank != weft_name_rank(space->names[i]))
            ++peer;
        columns[i] = (*firsts)[peer] + weft_name_index(space->names[i]);
    }
    return WEFT_OK;
}

weft_status weft_mpi_ghost_columns(const weft_matrix *matrix, int64_t *columns) {
    WEFT_TRY(check_distributed(matrix));
    WEFT_TRY(weft_ranks_enter(matrix->space));
    weft_peers peers = {0};
    int64_t *firsts = NULL;
    const weft_status status = number_ghosts(matrix->space, columns, &peers, &firsts);
    free(peers.items);
    free(firsts);
    return weft_ranks_agree(matrix->space, status);
}
