/* Assembly across ranks. A rank assembles its list with other ranks' rows as ghost rows, and those
 * are then folded into their owners'. */
#define WEFT_SINGLE_ISA 1
#include "sparse/operations/entries.h"
WEFT_MODULE(own_columns_first)

/* A row in global order has ghosts on both sides of its own columns. This moves those in front. */
WEFT_KERNEL(rotate_rows, (weft_csr, given), (value_type, type), (weft_csr, csr),
            WEFT_ALL(ascends)) {
    WEFT_FOR(row) {
        const int64_t start = weft_csr_start(given, row), end = weft_csr_start(given, row + 1);
        int64_t to = start;
        for (int ghosts = 0; ghosts < 2; ++ghosts)
            for (int64_t k = start; k < end && to < end; ++k) {
                const int32_t column = weft_csr_column(given, k);
                if ((column >= given.rows) != ghosts)
                    continue;
                weft_reduce_all(ascends, to == start || csr.columns[to - 1] < column);
                new_columns(csr)[to] = column;
                move_value(type, csr.values, to++, given.values, k);
            }
        new_offsets(csr)[row + 1] = end;
    }
}
WEFT_END_MODULE

#include "mpi/context.h"
#include "sparse/assembly/assembly.h"
#include "sparse/host_arrays.h"

#include <stdlib.h>

struct weft_mpi_assembly {
    weft_mpi *mpi;
    weft_space *rows, *cols;
    weft_matrix *matrix;
    weft_matrix *unfolded; /* NULL if no rank has entries for another */
    weft_assembly *local;
};

static weft_status rotate(weft_queue *queue, weft_scalar scalar, const weft_csr *given,
                          weft_csr *csr, int *ascends) {
    bool unused;
    WEFT_TRY(weft_check_csr(queue, scalar, given, &unused));
    *csr = (weft_csr){.rows = given->rows, .cols = given->cols, .entries = given->entries};
    WEFT_TRY(weft_csr_alloc(queue, scalar, csr));
    WEFT_TRY(weft_memset(queue, new_offsets(*csr), 0, sizeof(int64_t)));
    return rotate_rows(queue, weft_with_cost(weft_range(csr->rows), weft_row_cost(csr)), *given,
                       VALUE_TYPE(scalar), *csr, ascends);
}

/* Sorted rows need no sort of all entries, nor its memory. Others leave `*matrix` NULL. */
static weft_status take_sorted_rows(weft_queue *queue, const weft_entries *list,
                                    weft_matrix **matrix) {
    weft_csr given = {list->rows,    list->cols,           list->count,        list->offsets,
                      list->columns, (void *)list->values, list->offset_bytes, list->base};
    void *offsets = NULL, *values = NULL;
    weft_status status =
        weft_stage(queue, &given.offsets, list->rows + 1, list->offset_bytes, &offsets);
    if (!status)
        status = weft_stage(queue, (const void **)&given.values, list->count,
                            weft_scalar_size(list->scalar), &values);
    weft_csr csr = {0};
    int ascends = 0;
    status = status ? status : rotate(queue, list->scalar, &given, &csr, &ascends);
    weft_free(queue, offsets);
    weft_free(queue, values);
    if (!status && ascends)
        return weft_matrix_adopt(queue, list->scalar, &csr, matrix);
    weft_csr_free(queue, &csr);
    return status;
}

/* Assembles this rank's list into `unfolded`. */
static weft_status assemble_locally(weft_mpi_assembly *self, const weft_space *bare,
                                    weft_entries list, bool kept, int32_t *local[2]) {
    weft_global_indices global = {"column", list.columns, list.count, list.index_bytes, list.base};
    WEFT_TRY(weft_mpi_localise(bare, global, &self->cols, &local[0]));
    global.what = "row";
    global.indices = list.row_indices;
    global.count = list.row_indices ? list.count : 0;
    WEFT_TRY(weft_mpi_localise(bare, global, &self->rows, &local[1]));
    list.rows += self->rows->ghosts;
    list.cols = bare->owned + self->cols->ghosts;
    list.columns = local[0];
    list.row_indices = list.row_indices ? local[1] : NULL;
    list.index_bytes = sizeof **local;
    if (list.offsets && list.values && !kept)
        WEFT_TRY(take_sorted_rows(bare->queue, &list, &self->unfolded));
    if (self->unfolded)
        return WEFT_OK;
    return weft_matrix_assemble(bare->queue, &list, &self->unfolded, kept ? &self->local : NULL);
}

static weft_status fold(weft_mpi_assembly *self) {
    double ghost_rows = (double)self->rows->ghosts;
    WEFT_TRY(weft_mpi_sum(self->mpi, &ghost_rows, 1));
    const weft_matrix *unfolded = self->unfolded;
    if (ghost_rows > 0) {
        WEFT_TRY(weft_fold_rows(self->rows, self->cols, unfolded->scalar, &unfolded->csr,
                                &self->matrix));
        return weft_matrix_values_changed(self->matrix); /* which refuses sums that overflowed */
    }
    self->matrix = self->unfolded;
    self->unfolded = NULL;
    weft_matrix_distribute(self->matrix, self->cols);
    return WEFT_OK;
}

static weft_status check_list(weft_mpi *mpi, const weft_entries *list, weft_space **bare) {
    WEFT_TRY(weft_check_entries(&(weft_entries){
        list->rows, 0, list->count, list->scalar, list->row_indices, list->offsets, list->columns,
        list->values, list->index_bytes, list->offset_bytes, list->base}));
    WEFT_TRY(weft_mpi_check_same(mpi, "the scalar type", list->scalar));
    WEFT_TRY(weft_space_create(&mpi->transport, list->rows, bare));
    if (list->cols && list->cols != (*bare)->total)
        return weft_fail(WEFT_INVALID_VALUE,
                         "the ranks own %" PRId64 " rows in all, but the matrix has %" PRId64
                         " columns",
                         (*bare)->total, list->cols);
    return weft_mpi_check_finite(mpi->transport.queue, list->scalar, list->values, list->count,
                                 list->base);
}

static weft_status assemble(weft_mpi_assembly *self, weft_entries list, bool kept) {
    list.offset_bytes = list.offset_bytes ? list.offset_bytes : list.index_bytes;
    weft_space *bare = NULL;
    int32_t *local[2] = {NULL};
    weft_status status = check_list(self->mpi, &list, &bare);
    status = status ? status : assemble_locally(self, bare, list, kept, local);
    weft_free(self->mpi->transport.queue, local[0]);
    weft_free(self->mpi->transport.queue, local[1]);
    weft_space_release(bare);
    return status ? status : fold(self);
}

weft_status weft_mpi_assemble(weft_mpi *mpi, const weft_entries *entries, weft_matrix **matrix,
                              weft_mpi_assembly **assembly) {
    if (assembly)
        *assembly = NULL;
    if (matrix)
        *matrix = NULL;
    WEFT_TRY(weft_mpi_enter(mpi));
    weft_mpi_assembly *self = NULL;
    weft_status status = weft_check_making(mpi->transport.queue, entries, matrix);
    status = status ? status : weft_new_host(&self, 1);
    if (status)
        return weft_mpi_agree(mpi, status);
    self->mpi = mpi;
    status = weft_mpi_agree(mpi, assemble(self, *entries, assembly != NULL));
    if (status)
        weft_matrix_destroy(self->matrix);
    else
        *matrix = self->matrix; /* NOLINT(clang-analyzer-core.NullDereference): checked above */
    if (status || !assembly)
        weft_mpi_assembly_destroy(self);
    else
        *assembly = self;
    return status;
}

static weft_status update(weft_mpi_assembly *self, const void *values) {
    const weft_assembly *local = self->local;
    if (!values && local->count)
        return weft_fail(WEFT_INVALID_VALUE, "the array of values is NULL");
    WEFT_TRY(weft_mpi_check_finite(local->queue, self->matrix->scalar, values, local->count,
                                   local->base));
    WEFT_TRY(weft_mpi_enter(self->mpi)); /* no rank changes its values unless all can */
    WEFT_TRY(weft_assembly_update(self->local, values));
    if (!self->unfolded)
        return WEFT_OK;
    WEFT_TRY(weft_fold_values(self->rows, self->cols, &self->unfolded->csr, self->matrix));
    return weft_matrix_values_changed(self->matrix);
}

weft_status weft_mpi_assembly_update(weft_mpi_assembly *assembly, const void *values) {
    if (!assembly)
        return weft_fail(WEFT_INVALID_VALUE, "the assembly is NULL");
    WEFT_TRY(weft_mpi_enter(assembly->mpi));
    return weft_mpi_agree(assembly->mpi, update(assembly, values));
}

void weft_mpi_assembly_destroy(weft_mpi_assembly *assembly) {
    if (!assembly)
        return;
    weft_assembly_destroy(assembly->local);
    weft_matrix_destroy(assembly->unfolded);
    weft_space_release(assembly->rows);
    weft_space_release(assembly->cols);
    free(assembly);
}
