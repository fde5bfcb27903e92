/* The bytes of a file or pipe, decompressed if they are gzip. */
#ifndef WEFT_IO_INPUT_H
#define WEFT_IO_INPUT_H

#include <weft/status.h>

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <zlib.h>

enum { WEFT_INPUT_LOOKAHEAD = 512 };

typedef struct {
    int64_t known_size; /* of the contents; 0 for pipes and compressed files */
    int64_t line;       /* what a failure is about, counted from 1; 0 if no line */
    int64_t position;   /* in the contents, of the next byte */
    int64_t end;        /* reading stops here */
    unsigned char ahead[WEFT_INPUT_LOOKAHEAD];
    size_t ahead_count;

    FILE *stream;
    unsigned char *packed; /* NULL unless compressed */
    z_stream inflater;
    bool inside_member;
    int64_t packed_total, unpacked_total, unpacked_size;
} weft_input;

/* Close the input whether this succeeds or not. */
weft_status weft_input_open(weft_input *input, const char *path);
void weft_input_close(weft_input *input);

/* Gives fewer bytes than `wanted` only at the end. */
weft_status weft_input_read(weft_input *input, void *bytes, size_t wanted, size_t *got);

/* These two are not for pipes. They decompress all that comes before the place, or the end. */

/* Moves to a place in the contents, and peeks. */
weft_status weft_input_seek(weft_input *input, int64_t position);
/* Finds the size of the contents. Seek afterwards. */
weft_status weft_input_measure(weft_input *input, int64_t *size);

/* Fills `ahead` with the bytes that come next, without consuming them. */
weft_status weft_input_peek(weft_input *input);

/* Whether the bytes last peeked at have `bytes` at `offset`. */
bool weft_input_shows(const weft_input *input, size_t offset, const void *bytes, size_t count);

#endif
