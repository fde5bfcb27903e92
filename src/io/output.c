/* Each piece of a compressed file is a gzip member of its own, so threads compress independently
 * and the bytes do not depend on how many there are. */
#include "io/output.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { PIECE_BYTES = 1 << 20, GZIP_FRAME_BYTES = 32, DEFLATE_MEMORY_LEVEL = 8 };

/* Returns the compressed size, or 0 if memory ran out. */
static size_t compress_piece(char *plain, size_t size, char *packed, size_t capacity) {
    z_stream deflater = {.next_in = (Bytef *)plain,
                         .avail_in = (uInt)size,
                         .next_out = (Bytef *)packed,
                         .avail_out = (uInt)capacity};
    if (deflateInit2(&deflater, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + 16, DEFLATE_MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return 0;
    const size_t packed_size =
        deflate(&deflater, Z_FINISH) == Z_STREAM_END ? deflater.total_out : 0;
    deflateEnd(&deflater);
    return packed_size;
}

weft_status weft_output_items(const weft_output *output, weft_encoder *encode, const void *source,
                              int64_t count, size_t item_bytes) {
    const int64_t step = (int64_t)(PIECE_BYTES / item_bytes);
    const size_t packed_capacity = compressBound(PIECE_BYTES) + GZIP_FRAME_BYTES;
    atomic_int error = 0; /* errno belongs to the thread that failed */
#pragma omp parallel if (count > step)
    {
        char *plain = malloc(PIECE_BYTES + packed_capacity);
#pragma omp for ordered schedule(dynamic)
        for (int64_t first = 0; first < count; first += step) {
            char *bytes = plain;
            size_t size = 0;
            if (plain && !error) {
                const int64_t end = count - first < step ? count : first + step;
                size = (size_t)(encode(source, first, end, plain) - plain);
            }
            if (size && output->compressed) {
                bytes = plain + PIECE_BYTES;
                size = compress_piece(plain, size, bytes, packed_capacity);
            }
#pragma omp ordered
            if (!error && (size == 0 || fwrite(bytes, 1, size, output->stream) < size))
                error = size ? errno : ENOMEM;
        }
        free(plain);
    }
    return error ? weft_fail(error == ENOMEM ? WEFT_OUT_OF_MEMORY : WEFT_BAD_FILE,
                             "cannot write: %s", strerror(error))
                 : WEFT_OK;
}

static char *copy_bytes(const void *source, int64_t first, int64_t end, char *to) {
    return mempcpy(to, (const char *)source + first, (size_t)(end - first));
}

weft_status weft_output_text(const weft_output *output, const char *text) {
    return weft_output_items(output, copy_bytes, text, (int64_t)strlen(text), 1);
}
