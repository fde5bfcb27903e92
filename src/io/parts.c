/* What reading in parts shares between formats, and writing in parts. */
#include "io/formats.h"
#include "sparse/ranks/space.h"
#include "support/output_file.h"

#include <stdlib.h>
#include <sys/stat.h>

weft_status weft_spell_out_images(weft_host_triplets *list) {
    const int64_t stored = list->count;
    const int parts = weft_scalar_parts(list->scalar);
    if (list->mirror == WEFT_MIRROR_NONE)
        return WEFT_OK;
    WEFT_TRY(weft_host_triplets_reserve(list, 2 * stored, true));
    for (int64_t k = 0; k < stored; ++k) {
        if (list->row[k] == list->column[k])
            continue;
        const int64_t image = list->count++;
        list->row[image] = list->column[k];
        list->column[image] = list->row[k];
        for (int part = 0; part < parts; ++part)
            list->values[image * parts + part] =
                weft_mirrored(list->mirror, part, list->values[k * parts + part]);
    }
    list->mirror = WEFT_MIRROR_NONE;
    return WEFT_OK;
}

void weft_drop_zeros(weft_host_triplets *list) {
    const int parts = weft_scalar_parts(list->scalar);
    int64_t kept = 0;
    for (int64_t k = 0; k < list->count; ++k) {
        const double *value = list->values + k * parts;
        if (value[0] == 0 && value[parts - 1] == 0)
            continue;
        list->row[kept] = list->row[k];
        list->column[kept] = list->column[k];
        memmove(list->values + kept++ * parts, value, parts * sizeof *value);
    }
    list->count = kept;
}

static weft_status read_part(weft_transport *transport, const char *path, weft_input *input,
                             weft_file_part *part) {
    struct stat file;
    if (stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode))
        return weft_fail(WEFT_BAD_FILE, "ranks cannot share a pipe or a device; give a file");
    WEFT_TRY(weft_input_open(input, path));
    const weft_file_format *format;
    WEFT_TRY(weft_recognise_format(input, &format));
    return format->read_part(input, transport, part);
}

weft_status weft_read_part(weft_transport *transport, const char *path, weft_file_part *part) {
    if (!path)
        return weft_fail(WEFT_INVALID_VALUE, "the path to read is NULL");
    weft_input input = {0};
    const weft_status status = read_part(transport, path, &input, part);
    weft_input_close(&input);
    return weft_blame_file(status, path, input.line);
}

typedef struct {
    weft_transport *transport;
    const char *path;
    const weft_host_dense *part;
    int64_t rows; /* of all ranks */
} shared_write;

/* Moves bytes from the rank `from` to rank 0, which gets new memory for them. */
static weft_status hand_in(weft_transport *transport, int from, char **bytes, size_t *size) {
    const bool sends = transport->rank == from;
    weft_peer other = {sends ? 0 : from, .out = sends, .in = !sends};
    const weft_peers peers = {&other, 1, 1};
    WEFT_TRY(weft_swap(transport, &peers, false, size, size, sizeof *size));
    if (!sends) {
        free(*bytes);
        WEFT_TRY(weft_new_host(bytes, *size));
    }
    enum { PIECE = 1 << 30 };
    for (size_t at = 0; at < *size; at += PIECE)
        WEFT_TRY(weft_swap(transport, &peers, false, *bytes + at, *bytes + at,
                           weft_min(*size - at, (size_t)PIECE)));
    return WEFT_OK;
}

/* `file` is NULL except on rank 0. */
static weft_status write_block(weft_transport *transport, const weft_file_format *format,
                               bool compressed, const weft_host_dense *block, FILE *file) {
    char *bytes = NULL;
    size_t size = 0;
    const weft_output memory = {open_memstream(&bytes, &size), compressed};
    if (!memory.stream)
        return weft_no_host_memory();
    weft_status status = format->write_dense_values(&memory, block);
    if (fclose(memory.stream) && !status)
        status = weft_no_host_memory();
    if (!status && !file)
        status = hand_in(transport, transport->rank, &bytes, &size);
    for (int rank = 0; file && !status && rank < transport->ranks; ++rank) {
        status = rank ? hand_in(transport, rank, &bytes, &size) : WEFT_OK;
        if (!status)
            fwrite(bytes, 1, size, file);
    }
    free(bytes);
    return status;
}

static weft_status write_blocks(FILE *file, const void *contents) {
    const shared_write *job = contents;
    weft_output output = {.stream = file};
    const weft_file_format *format = weft_format_named(job->path, &output.compressed);
    weft_host_dense block = *job->part;
    const weft_host_dense whole = {job->rows, block.cols, block.scalar, NULL};
    weft_status status = file ? format->write_dense_header(&output, &whole) : WEFT_OK;
    const int64_t blocks = format->by_columns ? block.cols : 1;
    block.cols = format->by_columns ? 1 : block.cols;
    for (int64_t j = 0; j < blocks && !status; ++j) {
        if (block.rows)
            block.values =
                (char *)job->part->values + j * block.rows * weft_scalar_size(block.scalar);
        status = write_block(job->transport, format, output.compressed, &block, file);
    }
    return status ? weft_fail(status, "%s: %s", job->path, weft_message()) : WEFT_OK;
}

weft_status weft_write_parts(weft_transport *transport, const char *path,
                             const weft_host_dense *part) {
    if (weft_host_dense_check(part))
        return weft_fail(WEFT_INVALID_VALUE, "%s: %s", path, weft_message());
    double rows = (double)part->rows;
    WEFT_TRY(weft_transport_sum(transport, &rows, 1));
    const shared_write job = {transport, path, part, (int64_t)rows};
    if (weft_host_check_shape(job.rows, part->cols, part->scalar))
        return weft_fail(WEFT_INVALID_VALUE, "%s: %s", path, weft_message());
    return transport->rank ? write_blocks(NULL, &job) : weft_replace_file(path, write_blocks, &job);
}
