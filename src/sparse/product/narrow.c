/* Copies of a matrix in lower precision, for preconditioners. A copy shares the source's CSR, and
 * takes its patterns if it has any, so it costs little more than writing the rounded values. */
#include "sparse/product/patterns.h"
WEFT_MODULE(narrow)

/* Complex values are rounded as pairs of reals. */
WEFT_KERNEL(round_values, (const void *, from), (bool, from_single), (double, factor), (void *, to),
            (bool, to_half)) {
    WEFT_FOR_SIMD(i) {
        const double value = from_single ? ((const float *)from)[i] : ((const double *)from)[i];
        if (to_half)
            ((uint16_t *)to)[i] = to_half_bits((float)(factor * value));
        else
            ((float *)to)[i] = (float)(factor * value);
    }
}
WEFT_END_MODULE

#include "sparse/product/sliced.h"
#include "sparse/ranks.h"
#include "support/array.h"

#include <stdlib.h>

static weft_status round_array(const weft_matrix *source, const void *from, int64_t count,
                               double factor, const weft_matrix *narrow, void *to) {
    return round_values(source->queue, weft_range(count * weft_scalar_parts(source->scalar)), from,
                        weft_is_single(source->scalar), factor, to, narrow->narrowed.in_half);
}

static weft_status duplicate(weft_queue *queue, const void *from, size_t bytes, void *pointer) {
    WEFT_TRY(weft_alloc(queue, WEFT_MEMORY_DEVICE, (int64_t)bytes, 1, pointer));
    return weft_copy_async(queue, *(void **)pointer, from, bytes);
}

/* The copy has its own ids and table, as the source may drop its form at any time. */
static weft_status copy_patterns(const weft_matrix *source, weft_matrix *narrow) {
    const patterns_record *from = source->form;
    patterns_record *to = narrow->form = malloc(sizeof *to);
    if (!to)
        return weft_no_host_memory();
    *to = *from;
    patterns_form *form = &to->form;

    form->ids = form->values = form->table = NULL;
    form->others = weft_csr_form_of(narrow);
    form->common = weft_cscale(narrow->narrowed.factor, form->common);
    if (narrow->narrowed.in_half)
        form->common.re = from_half_bits(to_half_bits((float)form->common.re));
    narrow->kind = &weft_patterns_form;

    weft_queue *queue = source->queue;
    const size_t size = weft_stored_size(narrow),
                 id_bytes = (size_t)to->plan.nodes * form->id_bytes;
    narrow->form_bytes = to->value_count * size + id_bytes;
    WEFT_TRY(duplicate(queue, from->form.ids, id_bytes, &form->ids));
    WEFT_TRY(
        duplicate(queue, from->form.table, to->table_entries * sizeof *form->table, &form->table));
    char *values;
    WEFT_TRY(weft_new(queue, &values, to->value_count * size));
    form->values = to->plan.values = values + MAX_CONSTANTS * size;
    const char *constants =
        (const char *)from->form.values - MAX_CONSTANTS * weft_stored_size(source);
    return round_array(source, constants, to->value_count, narrow->narrowed.factor, narrow, values);
}

static weft_status copy_csr(const weft_matrix *source, double factor, weft_matrix *narrow) {
    narrow->narrowed.factor = 0;
    narrow->narrowed.in_half = false;
    if (!narrow->narrowed.own_values)
        WEFT_TRY(weft_alloc(source->queue, WEFT_MEMORY_DEVICE, source->csr.entries,
                            weft_scalar_size(narrow->scalar), &narrow->narrowed.own_values));
    narrow->csr.values = narrow->narrowed.own_values;
    WEFT_TRY(round_array(source, source->csr.values, source->csr.entries, factor, narrow,
                         narrow->csr.values));
    return narrow->kind ? WEFT_OK : weft_build_form(narrow, &weft_csr_form);
}

/* Gives WEFT_UNSUPPORTED if the copy is best kept as CSR. */
static weft_status copy_compactly(weft_matrix *source, weft_narrowing how, weft_matrix *narrow) {
    const bool patterns = source->kind == &weft_patterns_form;
    const bool in_half =
        how.half_gain != 0 && narrow->scalar == WEFT_F32 && weft_is_wide(source->queue) &&
        (patterns ? ((const patterns_form *)source->form)->slots : !how.seeks_patterns);
    if (patterns || in_half != narrow->narrowed.in_half ||
        (narrow->kind == &weft_patterns_form && !how.seeks_patterns))
        weft_drop_form(narrow);
    narrow->narrowed.in_half = in_half;
    narrow->narrowed.factor = in_half ? how.factor * how.half_gain : how.factor;
    narrow->csr.values = source->csr.values;
    narrow->long_rows = source->long_rows;
    if (patterns)
        return copy_patterns(source, narrow);
    const weft_status refilled = narrow->kind ? narrow->kind->refill(narrow) : WEFT_UNSUPPORTED;
    if (refilled != WEFT_UNSUPPORTED)
        return refilled;
    weft_drop_form(narrow);
    if (how.seeks_patterns)
        WEFT_TRY(weft_try_patterns(narrow, false));
    return narrow->kind ? WEFT_OK : weft_build_form(narrow, &weft_sliced_form);
}

bool weft_narrow_reads_source(const weft_matrix *narrow) {
    if (narrow->boundary.count && narrow->narrowed.factor != 0)
        return true;
    if (narrow->kind == &weft_sliced_form)
        return narrow->long_rows.longest > ((const sliced_form *)narrow->form)->max_entries;
    return narrow->kind != &weft_csr_form;
}

weft_status weft_narrow(weft_matrix *source, weft_narrowing how, weft_matrix **narrow) {
    if (!*narrow) {
        *narrow = malloc(sizeof **narrow);
        if (!*narrow)
            return weft_no_host_memory();
        **narrow = (weft_matrix){.queue = source->queue,
                                 .scalar = weft_single_of(source->scalar),
                                 .csr = source->csr,
                                 .narrowed.source_is_single = weft_is_single(source->scalar)};

        weft_matrix_distribute(*narrow, source->space);
    }
    WEFT_TRY(weft_find_boundary(*narrow));
    weft_status status = WEFT_UNSUPPORTED;
    if (!(*narrow)->narrowed.own_values && weft_is_worth_compressing(source)) {
        WEFT_TRY(weft_find_long_rows(source));
        /* The pieces of long rows are summed from a CSR of the product's own type. */
        if (!source->long_rows.count)
            status = copy_compactly(source, how, *narrow);
    }
    return status == WEFT_UNSUPPORTED ? copy_csr(source, how.factor, *narrow) : status;
}
