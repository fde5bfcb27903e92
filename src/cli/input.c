/* Getting a matrix from the command line onto a device. */
#include "cli.h"

weft_status parse_source(const char *source, char problem[GALLERY_NAME_BYTES], int64_t *size) {
    static const char prefix[] = "gallery:";
    *size = 0;
    if (strncmp(source, prefix, strlen(prefix)) != 0)
        return WEFT_OK;
    const char *name = source + strlen(prefix), *colon = strchr(name, ':');
    if (!colon)
        return weft_fail(WEFT_INVALID_VALUE, "'%s' has no size: write gallery:NAME:SIZE", source);
    snprintf(problem, GALLERY_NAME_BYTES, "%.*s", (int)(colon - name), name);
    return parse_count("a gallery matrix's size", colon + 1, 0, size);
}

weft_status load_matrix(const char *source, weft_host_csr *matrix) {
    char problem[GALLERY_NAME_BYTES];
    int64_t size;
    WEFT_TRY(parse_source(source, problem, &size));
    return size ? weft_gallery(problem, size, matrix) : weft_read_matrix(source, matrix);
}

static bool is_wide(const weft_queue *queue) {
    return weft_device_describe(weft_queue_device(queue))->wide;
}

weft_status upload_csr(weft_queue *queue, const weft_host_csr *host, weft_csr *csr) {
    const int64_t entries = host->offsets[host->rows];
    *csr = (weft_csr){host->rows, host->cols, entries, .offset_bytes = sizeof *host->offsets};
    if (!is_wide(queue)) {
        csr->offsets = host->offsets;
        csr->columns = host->columns;
        csr->values = host->values;
        return WEFT_OK;
    }
    WEFT_TRY(weft_alloc_filled(queue, host->rows + 1, sizeof *host->offsets, host->offsets,
                               &csr->offsets));
    WEFT_TRY(weft_new_copy(queue, &csr->columns, host->columns, entries));
    return weft_alloc_filled(queue, entries, weft_scalar_size(host->scalar), host->values,
                             &csr->values);
}

void release_csr(weft_queue *queue, const weft_csr *csr) {
    if (!queue || !is_wide(queue))
        return;
    weft_free_all(queue, csr->offsets, csr->columns, csr->values);
}

weft_status read_clock(weft_queue *queue, double *seconds) {
    WEFT_TRY(weft_wait(queue));
    *seconds = weft_seconds() - weft_compile_seconds();
    return WEFT_OK;
}
