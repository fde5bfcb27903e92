/* Writing the parts of a file: encoded and compressed in parallel, stored in order. */
#ifndef WEFT_IO_OUTPUT_H
#define WEFT_IO_OUTPUT_H

#include <weft/status.h>

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
    FILE *stream;
    bool compressed;
} weft_output;

/* Encodes the items from `first` up to `end` at `to`, and returns where their bytes end. */
typedef char *weft_encoder(const void *source, int64_t first, int64_t end, char *to);

/* Writes `count` items, each of at most `item_bytes`. */
weft_status weft_output_items(const weft_output *output, weft_encoder *encode, const void *source,
                              int64_t count, size_t item_bytes);

weft_status weft_output_text(const weft_output *output, const char *text);

#endif
