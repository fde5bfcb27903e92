/* Files and gallery problems. Each rank reads or makes a share of the entries, wherever they lie,
 * and assembly takes them to their owners. */
#include "io/parts.h"
#include "mpi/context.h"
#include "sparse/gallery/problems.h"

#include <stdlib.h>

/* Turns WEFT_MPI_EVEN into this rank's share, and checks that the shares make up `total`. */
static weft_status settle_rows(weft_mpi *mpi, int64_t total, int64_t even_share, int64_t *rows) {
    WEFT_TRY(weft_mpi_check_same(mpi, "whether they ask for equal shares", *rows == WEFT_MPI_EVEN));
    *rows = *rows == WEFT_MPI_EVEN ? even_share : *rows;
    if (*rows < 0)
        return weft_fail(WEFT_INVALID_VALUE, "a rank cannot own %" PRId64 " rows", *rows);
    double sum = (double)*rows;
    WEFT_TRY(weft_mpi_sum(mpi, &sum, 1));
    if (sum == (double)total)
        return WEFT_OK;
    return weft_fail(WEFT_INVALID_VALUE, "it has %" PRId64 " rows, but the ranks own %.0f in all",
                     total, sum);
}

static int64_t even_rows(const weft_mpi *mpi, int64_t total) {
    const weft_range_of_rows share =
        weft_even_share(total, mpi->transport.rank, mpi->transport.ranks);
    return share.end - share.first;
}

static weft_status assemble_triplets(weft_mpi *mpi, const weft_host_triplets *list, int64_t rows,
                                     weft_matrix **matrix) {
    const weft_entries entries = {.rows = rows,
                                  .count = list->count,
                                  .scalar = list->scalar,
                                  .row_indices = list->row,
                                  .columns = list->column,
                                  .values = list->values,
                                  .index_bytes = sizeof *list->row};
    return weft_mpi_assemble(mpi, &entries, matrix, NULL);
}

/* Entries below the diagonal are counted in real parts, and those above in imaginary parts. */
static weft_status count_sides(weft_mpi *mpi, const weft_host_triplets *stored, int64_t rows,
                               weft_host_triplets *sides, weft_host_csr *counts) {
    *sides = (weft_host_triplets){.count = stored->count, .scalar = WEFT_C128};
    WEFT_TRY(weft_new_host(&sides->row, stored->count));
    WEFT_TRY(weft_new_host(&sides->column, stored->count));
    WEFT_TRY(weft_new_host(&sides->values, 2 * stored->count));
    for (int64_t k = 0; k < stored->count; ++k) {
        sides->row[k] = weft_max(stored->row[k], stored->column[k]);
        sides->column[k] = weft_min(stored->row[k], stored->column[k]);
        sides->values[2 * k + (stored->row[k] < stored->column[k])] = 1;
    }
    weft_matrix *matrix;
    WEFT_TRY(assemble_triplets(mpi, sides, rows, &matrix));
    const weft_status status = weft_matrix_to_host(matrix, counts);
    weft_matrix_destroy(matrix);
    return status;
}

static weft_status refuse_stored_images(weft_mpi *mpi, const weft_host_triplets *stored,
                                        int64_t rows) {
    weft_host_triplets sides = {0};
    weft_host_csr counts = {0};
    weft_status status = count_sides(mpi, stored, rows, &sides, &counts);
    const weft_c128 *both = counts.values;
    for (int64_t k = 0; !status && k < counts.offsets[counts.rows]; ++k)
        if (both[k].re > 0 && both[k].im > 0)
            status = weft_fail(WEFT_BAD_FILE,
                               "the banner calls for one triangle, but an entry is stored in both; "
                               "if the file lists every entry, make the banner say general");
    weft_host_triplets_free(&sides);
    weft_host_csr_free(&counts);
    return status;
}

static weft_status make_matrix(weft_mpi *mpi, weft_file_part *part, int64_t rows,
                               weft_matrix **matrix) {
    weft_host_triplets *list = &part->entries;
    if (list->rows != list->cols)
        return weft_fail(WEFT_BAD_FILE, "the matrix is %" PRId64 " x %" PRId64 ", not square",
                         list->rows, list->cols);
    WEFT_TRY(settle_rows(mpi, list->rows, even_rows(mpi, list->rows), &rows));
    if (part->has_both_triangles)
        WEFT_TRY(refuse_stored_images(mpi, list, rows));
    WEFT_TRY(weft_spell_out_images(list));
    return assemble_triplets(mpi, list, rows, matrix);
}

static weft_status name_file(weft_status status, const char *path) {
    status = status == WEFT_INVALID_VALUE ? WEFT_BAD_FILE : status;
    return status ? weft_fail(status, "%s: %s", path, weft_message()) : WEFT_OK;
}

weft_status weft_mpi_read_matrix(weft_mpi *mpi, const char *path, int64_t rows,
                                 weft_matrix **matrix) {
    if (matrix)
        *matrix = NULL;
    WEFT_TRY(weft_mpi_enter(mpi));
    weft_file_part part = {.wants_dense = false};
    weft_status status = weft_read_part(&mpi->transport, path, &part);
    status = status ? status : name_file(make_matrix(mpi, &part, rows, matrix), path);
    weft_host_triplets_free(&part.entries);
    return weft_mpi_agree(mpi, status);
}

typedef struct {
    weft_host_csr by_column;
    int64_t *rows;
    weft_vector sums;
} dense_work;

static weft_status add_columns(weft_mpi *mpi, dense_work *work) {
    const weft_host_csr *columns = &work->by_column;
    const int64_t count = columns->offsets[columns->rows];
    WEFT_TRY(weft_new_host(&work->rows, count));
    for (int64_t k = 0; k < count; ++k)
        work->rows[k] = columns->columns[k];
    const size_t size = weft_scalar_size(columns->scalar);
    for (int64_t j = 0; j < columns->rows; ++j) {
        const int64_t start = columns->offsets[j];
        const weft_vector terms =
            weft_vector_wrap(columns->scalar, (char *)columns->values + start * size,
                             columns->offsets[j + 1] - start, 1);
        WEFT_TRY(weft_mpi_add_to_vector(mpi, weft_vector_column(work->sums, j), work->rows + start,
                                        terms));
    }
    return WEFT_OK;
}

static weft_status make_dense(weft_mpi *mpi, weft_host_triplets *list, int64_t rows,
                              dense_work *work, weft_host_dense *out) {
    WEFT_TRY(weft_spell_out_images(list));
    double wanted = (double)rows;
    WEFT_TRY(weft_mpi_sum(mpi, &wanted, 1));
    /* Assembling the transpose groups the entries by column. A row vector is that already. */
    if (list->rows != 1 || wanted != (double)list->cols)
        *list = (weft_host_triplets){list->cols,          list->rows, list->count, list->scalar,
                                     .row = list->column, list->row,  list->values};
    WEFT_TRY(settle_rows(mpi, list->cols, even_rows(mpi, list->cols), &rows));
    *out = (weft_host_dense){rows, list->rows, list->scalar, NULL};
    WEFT_TRY(weft_host_assemble(list, &work->by_column));
    WEFT_TRY(weft_host_alloc(rows * out->cols, weft_scalar_size(out->scalar), &out->values));
    WEFT_TRY(weft_vector_create(mpi->transport.queue, out->scalar, rows, out->cols, &work->sums));
    WEFT_TRY(add_columns(mpi, work));
    return weft_vector_copy(mpi->transport.queue,
                            weft_vector_wrap(out->scalar, out->values, rows, out->cols),
                            work->sums);
}

weft_status weft_mpi_read_dense(weft_mpi *mpi, const char *path, int64_t rows,
                                weft_host_dense *part) {
    if (part)
        *part = (weft_host_dense){0};
    WEFT_TRY(weft_mpi_enter(mpi));
    if (!part)
        return weft_mpi_agree(mpi, weft_fail(WEFT_INVALID_VALUE, "the matrix to fill is NULL"));
    weft_file_part share = {.wants_dense = true};
    dense_work work = {0};
    weft_status status = weft_read_part(&mpi->transport, path, &share);
    if (!status && share.has_both_triangles)
        status = name_file(
            refuse_stored_images(mpi, &share.entries, even_rows(mpi, share.entries.rows)), path);
    status = status ? status : name_file(make_dense(mpi, &share.entries, rows, &work, part), path);
    weft_host_triplets_free(&share.entries);
    weft_host_csr_free(&work.by_column);
    free(work.rows);
    weft_vector_destroy(mpi->transport.queue, &work.sums);
    status = weft_mpi_agree(mpi, status);
    if (status)
        weft_host_dense_free(part);
    return status;
}

weft_status weft_mpi_write_dense(weft_mpi *mpi, const char *path, const weft_host_dense *part) {
    WEFT_TRY(weft_mpi_enter(mpi));
    weft_status status = path && part
                             ? weft_mpi_check_same(mpi, "the type or the columns of their parts",
                                                   4 * part->cols + part->scalar)
                             : weft_fail(WEFT_INVALID_VALUE, "the path or the matrix is NULL");
    return weft_mpi_agree(mpi, status ? status : weft_write_parts(&mpi->transport, path, part));
}

/* The rank has made the rows from `first` on, which are not those that it is to own. */
static weft_status hand_over(weft_mpi *mpi, const weft_host_csr *made, int64_t first, int64_t rows,
                             weft_matrix **matrix) {
    weft_host_triplets list = {.count = made->offsets[made->rows],
                               .scalar = made->scalar,
                               .column = made->columns,
                               .values = made->values};
    WEFT_TRY(weft_new_host(&list.row, list.count));
    for (int64_t row = 0; row < made->rows; ++row)
        for (int64_t k = made->offsets[row]; k < made->offsets[row + 1]; ++k)
            list.row[k] = (int32_t)(first + row);
    const weft_status status = assemble_triplets(mpi, &list, rows, matrix);
    free(list.row);
    return status;
}

static weft_status make_problem(weft_mpi *mpi, const char *name, int64_t size, int64_t rows,
                                weft_host_csr *made, weft_matrix **matrix) {
    int64_t first;
    WEFT_TRY(
        weft_gallery_part(name, size, mpi->transport.rank, mpi->transport.ranks, made, &first));
    WEFT_TRY(weft_mpi_check_same(mpi, "the size of the problem", made->cols));
    const bool even = rows == WEFT_MPI_EVEN;
    WEFT_TRY(settle_rows(mpi, made->cols, made->rows, &rows));
    if (!even)
        return hand_over(mpi, made, first, rows, matrix);
    const weft_entries entries = {.rows = rows,
                                  .count = made->offsets[rows],
                                  .scalar = made->scalar,
                                  .offsets = made->offsets,
                                  .columns = made->columns,
                                  .values = made->values,
                                  .index_bytes = sizeof *made->columns,
                                  .offset_bytes = sizeof *made->offsets};
    return weft_mpi_assemble(mpi, &entries, matrix, NULL);
}

weft_status weft_mpi_gallery(weft_mpi *mpi, const char *name, int64_t size, int64_t rows,
                             weft_matrix **matrix) {
    if (matrix)
        *matrix = NULL;
    WEFT_TRY(weft_mpi_enter(mpi));
    weft_host_csr made = {0};
    const weft_status status = make_problem(mpi, name, size, rows, &made, matrix);
    weft_host_csr_free(&made);
    return weft_mpi_agree(mpi, status);
}
