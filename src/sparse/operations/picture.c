/* Pictures of a matrix's pattern. */
#define WEFT_SINGLE_ISA 1
#include "sparse/operations/entries.h"
WEFT_MODULE(picture)

WEFT_KERNEL(count_in_blocks, (weft_csr, csr), (int32_t, size), (int64_t, width),
            (int64_t *, counts)) {
    FOR_ENTRIES(csr, row, k) {
        const int64_t block = (int32_t)row / size * width + weft_csr_column(csr, k) / size;
        weft_atomic_add(counts + block, 1);
    }
}
WEFT_END_MODULE

#include "sparse/operations/operations.h"
#include "support/array.h"
#include "support/output_file.h"

#include <stdlib.h>

enum { MOST_BLOCKS = 256, PIXELS = 768 }; /* along the longer side */

static int64_t blocks_in(int64_t count, int64_t size) {
    return count / size + (count % size != 0);
}

weft_status weft_matrix_count_blocks(const weft_matrix *matrix, int64_t size, int64_t *counts) {
    WEFT_TRY(weft_need_entries(matrix, "a picture"));
    if (size < 1 || !counts)
        return weft_fail(WEFT_INVALID_VALUE,
                         "blocks need a size of at least 1, and a place for their counts");
    weft_queue *queue = matrix->queue;
    const int64_t width = blocks_in(matrix->csr.cols, size),
                  blocks = blocks_in(matrix->csr.rows, size) * width;
    int64_t *found;
    WEFT_TRY(weft_new(queue, &found, blocks));
    weft_status status = weft_memset(queue, found, 0, blocks * sizeof *found);
    if (!status)
        status = count_in_blocks(OVER_ENTRIES(queue, &matrix->csr),
                                 (int32_t)weft_min(size, INT32_MAX), width, found);
    status = status ? status : weft_copy(queue, counts, found, blocks * sizeof *found);
    weft_free(queue, found);
    return status;
}

typedef struct {
    const char *title;
    const int64_t *counts;
    int64_t height, width;
} drawing;

static weft_status write_svg(FILE *stream, const void *contents) {
    const drawing *picture = contents;
    const int64_t blocks = picture->height * picture->width;
    const int height = (int)weft_max(picture->height, 1), width = (int)weft_max(picture->width, 1);
    const int zoom = PIXELS / weft_max(height, width);
    int64_t fullest = 1;
    for (int64_t block = 0; block < blocks; ++block)
        fullest = weft_max(fullest, picture->counts[block]);
    fprintf(stream,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\" shape-rendering=\"crispEdges\" fill=\"#123c69\">\n<title>",
            zoom * width, zoom * height, width, height);
    weft_write_xml_text(stream, picture->title ? picture->title : "");
    fputs("</title>\n<rect width=\"100%\" height=\"100%\" fill=\"#f6f6f2\"/>\n", stream);
    for (int block = 0; block < blocks; ++block) {
        /* On a logarithmic scale, and never so faint that a lone entry is lost. */
        const double fill = log1p((double)picture->counts[block]) / log1p((double)fullest);
        if (picture->counts[block])
            fprintf(stream,
                    "<rect x=\"%d\" y=\"%d\" width=\"1\" height=\"1\" opacity=\"%ld%%\"/>\n",
                    block % width, block / width, lround(25 + 75 * fill));
    }
    fputs("</svg>\n", stream);
    return WEFT_OK;
}

weft_status weft_matrix_write_picture(const weft_matrix *matrix, const char *title,
                                      const char *path) {
    WEFT_TRY(weft_need_entries(matrix, "a picture"));
    if (!path)
        return weft_fail(WEFT_INVALID_VALUE, "the picture's path is NULL");
    const weft_csr *csr = &matrix->csr;
    const int64_t size = weft_max(blocks_in(weft_max(csr->rows, csr->cols), MOST_BLOCKS), 1);
    int64_t *counts = calloc(MOST_BLOCKS * MOST_BLOCKS, sizeof *counts);
    if (!counts)
        return weft_no_host_memory();
    const drawing picture = {title, counts, blocks_in(csr->rows, size), blocks_in(csr->cols, size)};
    weft_status status = weft_matrix_count_blocks(matrix, size, counts);
    status = status ? status : weft_replace_file(path, write_svg, &picture);
    free(counts);
    return status;
}
