/* Assembling a list of entries: its checks, and summing its values onto the pattern. */
#define WEFT_SINGLE_ISA 1
#include "sparse/vector/any_scalar.h"

#include <weft/kernel/csr.h>
WEFT_MODULE(assembly_values)

/* As in struct weft_assembly. */
typedef struct {
    const int64_t *order, *starts;
    const void *values;
    value_type type;
} term_list;

WEFT_INLINE int64_t first_term(term_list terms, int64_t entry) {
    return terms.starts ? terms.starts[entry] : entry;
}

WEFT_INLINE int64_t source_of(term_list terms, int64_t term) {
    return terms.order ? terms.order[term] : term;
}

WEFT_KERNEL(sum_terms, (term_list, terms), (char *, sums), WEFT_MIN(int64_t, first_bad)) {
    WEFT_FOR(entry) {
        const int64_t begin = first_term(terms, entry), end = first_term(terms, entry + 1);
        weft_c128 sum = load_value(terms.type, terms.values, source_of(terms, begin));
        for (int64_t term = begin + 1; term < end; ++term)
            sum = weft_cadd(sum, load_value(terms.type, terms.values, source_of(terms, term)));
        store_value(terms.type, sums, entry, sum);
        if (!s_finite_c128(load_value(terms.type, sums, entry)))
            weft_reduce_min(first_bad, entry);
    }
}

WEFT_KERNEL(explain_sum, (term_list, terms), (weft_csr, csr), WEFT_MAX(int64_t, row),
            WEFT_MAX(int64_t, column), WEFT_MIN(int64_t, culprit)) {
    WEFT_FOR(entry) {
        weft_reduce_max(row, weft_csr_row_of(csr, entry));
        weft_reduce_max(column, weft_csr_column(csr, entry));
        for (int64_t term = first_term(terms, entry); term < first_term(terms, entry + 1); ++term)
            if (!s_finite_c128(load_value(terms.type, terms.values, source_of(terms, term))))
                weft_reduce_min(culprit, source_of(terms, term));
    }
}
WEFT_END_MODULE

#include "sparse/assembly/assembly.h"
#include "sparse/host_arrays.h"
#include "support/array.h"

#include <stdlib.h>

weft_status weft_stage(weft_queue *queue, const void **array, int64_t count, size_t size,
                       void **copy) {
    const void *source = *array;
    if (!source || weft_reaches(queue, source))
        return WEFT_OK;
    WEFT_TRY(weft_alloc_filled(queue, count, size, source, copy));
    *array = *copy;
    return WEFT_OK;
}

static weft_status sum_checked(const weft_assembly *assembly, term_list terms, void *sums) {
    const weft_csr csr = assembly->matrix->csr;
    const int base = assembly->base;
    int64_t bad, row, column, culprit;
    WEFT_TRY(sum_terms(assembly->queue, weft_range(csr.entries), terms, sums, &bad));
    if (bad == INT64_MAX)
        return WEFT_OK;
    WEFT_TRY(
        explain_sum(assembly->queue, weft_span(bad, bad + 1), terms, csr, &row, &column, &culprit));
    if (culprit == INT64_MAX)
        return weft_fail(WEFT_INVALID_VALUE,
                         "the sum of the entries at row %" PRId64 " and column %" PRId64
                         " overflows",
                         row + base, column + base);
    return weft_fail(WEFT_INVALID_VALUE,
                     "entry %" PRId64 ", at row %" PRId64 " and column %" PRId64
                     ", is NaN or infinite",
                     culprit + base, row + base, column + base);
}

/* Sums the list's `values`, wherever they are, into the device array `sums`. */
static weft_status sum_values(const weft_assembly *assembly, const void *values, void *sums) {
    const weft_scalar scalar = assembly->matrix->scalar;
    term_list terms = {assembly->order, assembly->starts, values, VALUE_TYPE(scalar)};
    void *copy = NULL;
    weft_status status = weft_stage(assembly->queue, &terms.values, assembly->count,
                                    weft_scalar_size(scalar), &copy);
    status = status ? status : sum_checked(assembly, terms, sums);
    weft_free(assembly->queue, copy);
    return status;
}

weft_status weft_check_entries(const weft_entries *list) {
    WEFT_TRY(weft_host_check_shape(list->rows, list->cols, list->scalar));
    if (list->count < 0)
        return weft_fail(WEFT_INVALID_VALUE, "the count of entries is %" PRId64, list->count);
    if ((list->index_bytes != 4 && list->index_bytes != 8) ||
        (list->offset_bytes != 4 && list->offset_bytes != 8))
        return weft_fail(WEFT_INVALID_VALUE,
                         "index_bytes is %d and offset_bytes is %d, but each must be 4 or 8",
                         list->index_bytes, list->offset_bytes);
    if (list->base != 0 && list->base != 1)
        return weft_fail(WEFT_INVALID_VALUE, "base is %d, but must be 0 or 1", list->base);
    if (list->row_indices && list->offsets)
        return weft_fail(WEFT_INVALID_VALUE, "give row_indices or offsets, not both");
    if (list->count && (!list->columns || (!list->row_indices && !list->offsets)))
        return weft_fail(WEFT_INVALID_VALUE, "entries need columns, and row_indices or offsets");
    return WEFT_OK;
}

static weft_status stage_pattern(weft_assembly *assembly, weft_entries list, void *copies[3]) {
    weft_queue *queue = assembly->queue;
    WEFT_TRY(weft_stage(queue, &list.row_indices, list.count, list.index_bytes, &copies[0]));
    WEFT_TRY(weft_stage(queue, &list.offsets, list.rows + 1, list.offset_bytes, &copies[1]));
    WEFT_TRY(weft_stage(queue, &list.columns, list.count, list.index_bytes, &copies[2]));
    return weft_assemble_pattern(assembly, &list);
}

static weft_status assemble(weft_assembly *assembly, const weft_entries *list) {
    void *copies[3] = {NULL};
    const weft_status status = stage_pattern(assembly, *list, copies);
    for (int i = 0; i < 3; ++i)
        weft_free(assembly->queue, copies[i]);
    WEFT_TRY(status);
    const weft_csr *csr = &assembly->matrix->csr;
    if (list->values)
        return sum_values(assembly, list->values, csr->values);
    return weft_memset(assembly->queue, csr->values, 0,
                       csr->entries * weft_scalar_size(list->scalar));
}

weft_status weft_matrix_assemble(weft_queue *queue, const weft_entries *entries,
                                 weft_matrix **matrix, weft_assembly **assembly) {
    if (assembly)
        *assembly = NULL;
    WEFT_TRY(weft_check_making(queue, entries, matrix));
    weft_entries list = *entries;
    list.offset_bytes = list.offset_bytes ? list.offset_bytes : list.index_bytes;
    WEFT_TRY(weft_check_entries(&list));
    weft_assembly *made = malloc(sizeof *made);
    if (!made)
        return weft_no_host_memory();
    *made = (weft_assembly){.queue = queue, .count = list.count, .base = list.base};
    const weft_status status = assemble(made, &list);
    if (status)
        weft_matrix_destroy(made->matrix);
    else
        *matrix = made->matrix;
    if (status || !assembly)
        weft_assembly_destroy(made);
    else
        *assembly = made;
    return status;
}

weft_status weft_assembly_update(weft_assembly *assembly, const void *values) {
    if (!assembly || (!values && assembly->count))
        return weft_fail(WEFT_INVALID_VALUE, "the assembly or the array of values is NULL");
    weft_queue *queue = assembly->queue;
    const weft_csr *csr = &assembly->matrix->csr;
    const size_t size = weft_scalar_size(assembly->matrix->scalar);
    /* Summed apart, so that a refusal changes nothing. */
    void *sums;
    WEFT_TRY(weft_new_values(assembly->matrix, csr->entries, &sums));
    weft_status status = sum_values(assembly, values, sums);
    status = status ? status : weft_copy(queue, csr->values, sums, csr->entries * size);
    weft_free(queue, sums);
    return status ? status : weft_matrix_values_changed(assembly->matrix);
}

void weft_assembly_destroy(weft_assembly *assembly) {
    if (!assembly)
        return;
    weft_free(assembly->queue, assembly->order);
    weft_free(assembly->queue, assembly->starts);
    free(assembly);
}
