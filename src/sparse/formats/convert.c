/* The classic formats as forms of a matrix: their names, their life, and conversion. */
#include "sparse/formats/formats.h"
#include "support/array.h"

#include <stdlib.h>
#include <strings.h>

enum { FORMATS = WEFT_FORMAT_HYB + 1, DEFAULT_GROWTH = 8, ALWAYS_ALLOWED_BYTES = 64 << 20 };

static weft_status build(weft_matrix *matrix);

static weft_status refill(weft_matrix *matrix) {
    return weft_place_entries(matrix, false);
}

static void release(weft_matrix *matrix) {
    classic_form *form = weft_classic(matrix);
    if (!form)
        return;
    weft_free_all(matrix->queue, form->arrays.values, form->arrays.indices,
                  form->arrays.row_indices);
    weft_matrix_destroy(form->ragged);
    free(form);
}

#define CLASSIC(name, shape) \
    { {name, build, refill, release, weft_multiply_classic, true}, shape }

static const struct {
    weft_form kind;
    weft_status (*shape)(weft_matrix *matrix);
} formats[FORMATS] = {
    [WEFT_FORMAT_AUTO] = {.kind = {.name = "auto"}},
    [WEFT_FORMAT_DENSE] = CLASSIC("dense", weft_shape_dense),
    [WEFT_FORMAT_CSR] = {.kind = {.name = "csr"}},
    [WEFT_FORMAT_MCSR] = CLASSIC("mcsr", weft_shape_mcsr),
    [WEFT_FORMAT_BCSR] = CLASSIC("bcsr", weft_shape_bcsr),
    [WEFT_FORMAT_COO] = CLASSIC("coo", weft_shape_ell_and_coo),
    [WEFT_FORMAT_DIA] = CLASSIC("dia", weft_shape_dia),
    [WEFT_FORMAT_ELL] = CLASSIC("ell", weft_shape_ell_and_coo),
    [WEFT_FORMAT_HYB] = CLASSIC("hyb", weft_shape_ell_and_coo),
};

static const weft_form *kind_of(weft_format format) {
    if (format == WEFT_FORMAT_AUTO)
        return NULL;
    return format == WEFT_FORMAT_CSR ? &weft_csr_form : &formats[format].kind;
}

const char *weft_format_name(weft_format format) {
    return (unsigned)format < FORMATS ? formats[format].kind.name : NULL;
}

weft_status weft_format_parse(const char *name, weft_format *format) {
    if (!name || !format)
        return weft_fail(WEFT_INVALID_VALUE, "the name or the place for the format is NULL");
    for (weft_format each = WEFT_FORMAT_AUTO; each <= WEFT_FORMAT_HYB; ++each)
        if (!strcasecmp(name, weft_format_name(each))) {
            *format = each;
            return WEFT_OK;
        }
    return weft_fail(WEFT_INVALID_VALUE,
                     "'%s' is not a format: use auto, dense, csr, mcsr, bcsr, coo, dia, ell or hyb",
                     name);
}

weft_format weft_matrix_format(const weft_matrix *matrix) {
    for (weft_format each = WEFT_FORMAT_DENSE; each <= WEFT_FORMAT_HYB; ++each)
        if (matrix->wanted == kind_of(each))
            return each;
    return WEFT_FORMAT_AUTO;
}

weft_status weft_admit_form(weft_matrix *matrix, double bytes, const char *cause) {
    const size_t csr_bytes = weft_csr_bytes(matrix);
    const size_t usual = weft_max(DEFAULT_GROWTH * csr_bytes, (size_t)ALWAYS_ALLOWED_BYTES);
    const size_t allowed = matrix->max_bytes ? matrix->max_bytes : usual;
    /* A CPU hands out more than it has, so the allocation itself is no test. */
    size_t room;
    WEFT_TRY(weft_device_free_memory(weft_queue_device(matrix->queue), &room));
    if (bytes > (double)weft_min(allowed, room))
        return weft_fail(WEFT_OUT_OF_MEMORY, "%s takes %.0f bytes, against %zu as CSR, and %s %zu",
                         cause, bytes, csr_bytes,
                         allowed < room ? "max_bytes allows" : "the device has room for",
                         weft_min(allowed, room));
    matrix->form_bytes = (size_t)bytes;
    return WEFT_OK;
}

static weft_status build(weft_matrix *matrix) {
    classic_form *form = matrix->form = calloc(1, sizeof *form);
    if (!form)
        return weft_no_host_memory();
    const weft_format format = weft_matrix_format(matrix);
    form->arrays.format = format;
    WEFT_TRY(formats[format].shape(matrix));
    if (form->ragged) {
        WEFT_TRY(weft_find_long_rows(format == WEFT_FORMAT_BCSR ? matrix : form->ragged));
        form->arrays.ragged =
            (csr_form){.csr = form->ragged->csr, .long_rows = form->ragged->long_rows};
    }
    form->arrays.whole = (csr_form){.csr = matrix->csr, .long_rows = matrix->long_rows};
    return weft_place_entries(matrix, true);
}

weft_status weft_matrix_convert_with(weft_matrix *matrix, weft_format format,
                                     const weft_format_options *options) {
    WEFT_TRY(weft_check_matrix(matrix));
    const weft_format_options given = options ? *options : (weft_format_options){0};
    if (!weft_format_name(format))
        return weft_fail(WEFT_INVALID_VALUE, "%d is not a format", (int)format);
    if (given.block_size < 0)
        return weft_fail(WEFT_INVALID_VALUE, "the block size is %d", given.block_size);
    if (format == WEFT_FORMAT_AUTO && (matrix->matrix_free || !matrix->wanted))
        return WEFT_OK;
    WEFT_TRY(weft_need_entries(matrix, "a conversion"));

    /* The new form is built in a copy of the record, so the old one outlasts a refusal. */
    weft_matrix converted = *matrix;
    converted.wanted = kind_of(format);
    converted.kind = NULL;
    converted.form = NULL;
    converted.block_size = given.block_size;
    converted.max_bytes = given.max_bytes;
    const weft_status status =
        converted.wanted ? weft_build_form(&converted, converted.wanted) : WEFT_OK;
    matrix->long_rows = converted.long_rows;
    if (status)
        return weft_fail(status, "the %" PRId64 " x %" PRId64 " matrix cannot become %s: %s",
                         matrix->csr.rows, matrix->csr.cols, weft_format_name(format),
                         weft_message());
    weft_drop_form(matrix);
    *matrix = converted;
    ++matrix->version; /* whoever recorded a product must record it again */
    return WEFT_OK;
}

weft_status weft_matrix_convert(weft_matrix *matrix, weft_format format) {
    return weft_matrix_convert_with(matrix, format, NULL);
}
