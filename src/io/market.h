/* The parts of the Matrix Market reader. */
#ifndef WEFT_IO_MARKET_H
#define WEFT_IO_MARKET_H

#include "io/formats.h"
#include "io/text.h"

typedef struct {
    bool has_banner, has_sizes;
    bool is_vector, is_array, is_pattern, states_symmetry;
    weft_scalar scalar;
    weft_mirror mirror;
    int64_t rows, cols;
    int64_t entries; /* lines of data */
} weft_market_header;

/* Whether a line has nothing more to say from `text` on, where no blank stands. */
static inline bool weft_market_ends_line(const char *text) {
    return weft_is_line_end(*text) || *text == '%' || *text == '#';
}

/* Takes in the next line of a header that does not have its sizes yet. */
weft_status weft_market_header_line(weft_market_header *header, const char *line);

/* The banner's word for the symmetry. */
const char *weft_market_symmetry(const weft_market_header *header);

/* Some lines of data, which one thread parses. Lines are counted from 1 within the piece. */
typedef struct {
    const char *begin, *end;
    weft_host_triplets entries;   /* an array has values only */
    int64_t lines;                /* parsed; after a failure, with the one at fault */
    int64_t first_in_triangle[2]; /* the first line below and above the diagonal, or 0 */
    weft_status status;
} weft_market_piece;

/* Parses at most `room` entries, for which the piece must have memory. More are an error. */
void weft_market_parse(const weft_market_header *header, weft_market_piece *piece, int64_t room);

/* Refuses a diagonal entry that contradicts the symmetry. */
weft_status weft_market_check_diagonal(const weft_market_header *header, int64_t row,
                                       const double *value);

/* Refuses a last line with no line end whose final number looks cut short. */
weft_status weft_market_check_ending(const char *begin, const char *end);

/* Turns the entries of a whole file into its matrix. `first_in_triangle` has the file's lines. */
weft_status weft_market_finish(const weft_market_header *header, weft_host_triplets *entries,
                               const int64_t *first_in_triangle, int64_t *line_at_fault,
                               weft_file_matrix *out);

/* Refuses entries on one side of the diagonal only, if no banner says what they mean. */
weft_status weft_market_check_stated(const weft_market_header *header, bool below, bool above);

weft_status weft_market_read(weft_input *input, weft_file_matrix *out);

/* What has been read of a file, by one of several ranks. */
typedef struct {
    weft_market_header header;
    int64_t lines, bytes, first_in_triangle[2];
} weft_market_share;

weft_status weft_market_read_header(weft_input *input, weft_market_share *share);
/* Reads up to the input's end, and counts lines afresh. With a cleared `share`, all of a file. */
weft_status weft_market_read_share(weft_input *input, weft_market_share *share,
                                   weft_host_triplets *entries);
weft_status weft_market_read_part(weft_input *input, weft_transport *transport,
                                  weft_file_part *part);

#endif
