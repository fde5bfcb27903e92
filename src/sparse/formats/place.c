/* Copying each entry of the CSR to its place in a classic format. */
#define WEFT_SINGLE_ISA 1
#include "sparse/assembly/chunks.h"
#include "sparse/formats/layout.h"
#include "sparse/vector/any_scalar.h"
WEFT_MODULE(format_places)

typedef struct {
    int64_t index;
    bool ragged;
} place;

WEFT_INLINE int64_t diagonal_slot(layout form, int64_t offset) {
    int64_t slot = 0;
    for (int64_t span = form.slots; span > 1; span -= span / 2)
        slot += form.indices[slot + span / 2] <= offset ? span / 2 : 0;
    return slot;
}

/* `rank` counts the entries before this one in its row. */
WEFT_INLINE place place_of(layout form, int32_t row, int32_t column, int64_t rank) {
    const int64_t rows = form.whole.csr.rows;
    const int32_t size = form.block_size;
    place at = {0, false};
    if (form.format == WEFT_FORMAT_DENSE)
        at.index = weft_dense_index(row, column, rows, form.slots);
    else if (form.format == WEFT_FORMAT_DIA)
        at.index = weft_dia_index(row, diagonal_slot(form, column - row), rows, form.slots);
    else if (form.format == WEFT_FORMAT_BCSR)
        at.index = weft_bcsr_index(weft_csr_find(form.ragged.csr, row / size, column / size),
                                   row % size, column % size, size);
    else if (rank < form.slots)
        at.index = weft_ell_index(row, rank, rows, form.slots);
    else {
        at.ragged = true;
        at.index = weft_csr_start(form.ragged.csr, row) + rank - form.slots;
        if (form.format == WEFT_FORMAT_MCSR)
            at.index = column == row ? row : at.index - (column > row);
    }
    return at;
}

WEFT_KERNEL(place_entries, (layout, form), (value_type, type), (int, with_indices)) {
    const weft_csr csr = form.whole.csr;
    FOR_CHUNKS(chunk, row)
        FOR_CHUNK(csr, chunk, row, k) {
            const int32_t column = weft_csr_column(csr, k);
            const place at = place_of(form, (int32_t)row, column, k - weft_csr_start(csr, row));
            move_value(type, at.ragged ? form.ragged.csr.values : form.values, at.index, csr.values,
                       k);
            if (!with_indices)
                continue;
            if (at.ragged)
                ((int32_t *)form.ragged.csr.columns)[at.index] = column;
            else if (form.format == WEFT_FORMAT_ELL || form.format == WEFT_FORMAT_HYB)
                form.indices[at.index] = column;
            if (at.ragged && form.row_indices)
                form.row_indices[at.index] = (int32_t)row;
        }
}
WEFT_END_MODULE

#include "sparse/formats/formats.h"

weft_status weft_place_entries(weft_matrix *matrix, bool with_indices) {
    return place_entries(matrix->queue, ENTRY_CHUNKS(matrix->csr.entries),
                         weft_classic(matrix)->arrays, VALUE_TYPE(matrix->scalar), with_indices);
}
