/* weft info */
#include "cli.h"

#include <weft/operations.h>

enum { DOTS = 64 }; /* along the longer side of the picture in the terminal */

typedef struct {
    weft_host_csr host;
    weft_queue *queue;
    weft_csr csr;
    weft_matrix *matrix;
    weft_statistics statistics;
    size_t csr_bytes;
} inspection;

static const char *field_of(const inspection *info) {
    return info->host.scalar == WEFT_C128 ? "complex" : "real";
}

static const char *device_of(const inspection *info) {
    return weft_device_describe(weft_queue_device(info->queue))->id;
}

static double mean_row(const weft_statistics *s) {
    return s->rows ? (double)s->entries / (double)s->rows : 0;
}

static void print_json(const inspection *info) {
    const weft_statistics *s = &info->statistics;
    json_open(NULL, '{');
    json_integer("rows", s->rows);
    json_integer("columns", s->cols);
    json_integer("nonzeros", s->entries);
    json_string("field", field_of(info));
    json_integer("stored_zeros", s->stored_zeros);
    json_real("smallest_magnitude", s->smallest_magnitude);
    json_real("largest_magnitude", s->largest_magnitude);
    json_bool("pattern_symmetric", s->pattern_symmetric);
    json_bool("symmetric", s->symmetric);
    json_bool("hermitian", s->hermitian);
    json_integer("unmatched_entries", s->unmatched_entries);
    json_integer("zero_diagonals", s->zero_diagonals);
    json_integer("dominant_rows", s->dominant_rows);
    json_integer("strictly_dominant_rows", s->strictly_dominant_rows);
    json_integer("lower_bandwidth", s->lower_bandwidth);
    json_integer("upper_bandwidth", s->upper_bandwidth);
    json_integer("shortest_row", s->shortest_row);
    json_real("mean_row", mean_row(s));
    json_integer("longest_row", s->longest_row);
    json_integer("empty_rows", s->empty_rows);
    json_string("format", weft_matrix_format_name(info->matrix));
    json_integer("format_bytes", (int64_t)weft_matrix_format_bytes(info->matrix));
    json_integer("csr_bytes", (int64_t)info->csr_bytes);
    json_string("device", device_of(info));
    json_close('}');
}

static void print_symmetry(const weft_statistics *s) {
    if (s->rows != s->cols) {
        puts("symmetry   not square");
        return;
    }
    printf("symmetry   values %s, ", s->symmetric   ? "symmetric"
                                     : s->hermitian ? "Hermitian"
                                                    : "unsymmetric");
    if (s->pattern_symmetric)
        puts("pattern symmetric");
    else
        printf("pattern unsymmetric in %" PRId64 " entries\n", s->unmatched_entries);
}

static void print_text(const inspection *info) {
    const weft_statistics *s = &info->statistics;
    printf("size       %" PRId64 " x %" PRId64 ", %s\n", s->rows, s->cols, field_of(info));
    printf("entries    %" PRId64 ", of which %" PRId64 " are 0; magnitudes from %.3g to %.3g\n",
           s->entries, s->stored_zeros, s->smallest_magnitude, s->largest_magnitude);
    print_symmetry(s);
    printf("diagonal   dominant in %" PRId64 " rows, strictly in %" PRId64
           "; absent or 0 in %" PRId64 "\n",
           s->dominant_rows, s->strictly_dominant_rows, s->zero_diagonals);
    printf("bandwidth  %" PRId64 " below, %" PRId64 " above\n", s->lower_bandwidth,
           s->upper_bandwidth);
    printf("rows       %" PRId64 " to %" PRId64 " entries, %.1f on average; %" PRId64 " empty\n",
           s->shortest_row, s->longest_row, mean_row(s), s->empty_rows);
    printf("format     %s on %s, %zu bytes (CSR: %zu)\n", weft_matrix_format_name(info->matrix),
           device_of(info), weft_matrix_format_bytes(info->matrix), info->csr_bytes);
}

/* The Braille character for the 4 x 2 blocks from (top, left) on, in UTF-8. */
static void print_dots(const int64_t *counts, int height, int width, int top, int left) {
    static const int bits[4][2] = {{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};
    int dots = 0;
    for (int i = top; i < weft_min(top + 4, height); ++i)
        for (int j = left; j < weft_min(left + 2, width); ++j)
            dots |= counts[i * width + j] ? bits[i - top][j - left] : 0;
    printf("\xE2%c%c", 0xA0 | dots >> 6, 0x80 | (dots & 0x3F));
}

static weft_status print_pattern(const inspection *info) {
    const int64_t rows = info->csr.rows, cols = info->csr.cols;
    const int64_t size = (weft_max(rows, cols) - 1) / DOTS + 1;
    const int height = (int)((rows + size - 1) / size), width = (int)((cols + size - 1) / size);
    int64_t counts[DOTS * DOTS];
    WEFT_TRY(weft_matrix_count_blocks(info->matrix, size, counts));
    printf("pattern    a dot for each %" PRId64 " x %" PRId64 " block with an entry\n", size, size);
    for (int top = 0; top < height; top += 4) {
        fputs("           |", stdout);
        for (int left = 0; left < width; left += 2)
            print_dots(counts, height, width, top, left);
        puts("|");
    }
    return WEFT_OK;
}

static weft_status run(int argc, char **argv, inspection *info) {
    const char *source, *device = NULL, *json = NULL, *picture = NULL;
    const cli_option options[] = {
        {"device", 0, "NAME", "auto, cpu, cuda[:N] or opencl[:N]", .value = &device},
        {"picture", 0, "FILE", "draw the pattern in an SVG file, not in the terminal",
         .value = &picture},
        {"json", 0, NULL, "print one JSON object", .value = &json},
        {0}};
    WEFT_TRY(
        parse_arguments(argc, argv, "info FILE|gallery:NAME:SIZE [options]", options, &source, 1));
    WEFT_TRY(weft_queue_create(device, &info->queue));
    WEFT_TRY(load_matrix(source, &info->host));
    WEFT_TRY(upload_csr(info->queue, &info->host, &info->csr));
    WEFT_TRY(weft_matrix_borrow(info->queue, info->host.scalar, &info->csr, &info->matrix));
    WEFT_TRY(weft_matrix_statistics(info->matrix, &info->statistics));
    info->csr_bytes = weft_matrix_format_bytes(info->matrix);
    WEFT_TRY(weft_matrix_analyse(info->matrix));
    if (picture)
        WEFT_TRY(weft_matrix_write_picture(info->matrix, source, picture));
    (json ? print_json : print_text)(info);
    return json || picture ? WEFT_OK : print_pattern(info);
}

int info_command(int argc, char **argv) {
    inspection info = {0};
    const int code = exit_status(run(argc, argv, &info));
    weft_matrix_destroy(info.matrix);
    release_csr(info.queue, &info.csr);
    weft_queue_destroy(info.queue);
    weft_host_csr_free(&info.host);
    return code;
}
