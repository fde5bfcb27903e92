/* One rank's part of a Matrix Market file: an equal share of its bytes, cut at line ends. */
#include "io/market.h"
#include "sparse/ranks/space.h"

#include <inttypes.h>

/* Moves to the first line that starts at or after `position`, which is not 0. */
static weft_status seek_line(weft_input *input, int64_t position) {
    WEFT_TRY(weft_input_seek(input, position - 1));
    char byte = 0;
    for (size_t got = 1; got && !weft_is_line_end(byte);)
        WEFT_TRY(weft_input_read(input, &byte, 1, &got));
    WEFT_TRY(weft_input_peek(input));
    const bool in_pair = byte == '\r' && weft_input_shows(input, 0, "\n", 1);
    return weft_input_seek(input, input->position + in_pair);
}

/* Leaves the input showing just this rank's lines. It ends where the next rank says it starts. */
static weft_status take_share(weft_input *input, weft_transport *transport, int64_t start) {
    int64_t size;
    WEFT_TRY(weft_input_measure(input, &size));
    start = weft_min(start, size); /* the size line may lack its end */
    const int rank = transport->rank, ranks = transport->ranks;
    WEFT_TRY(seek_line(input, start + (int64_t)((double)(size - start) * rank / ranks)));
    weft_peer sides[] = {{rank - 1, .out = 1}, {rank + 1, .in = 1}};
    const weft_peers peers = {sides + (rank == 0), (rank > 0) + (rank + 1 < ranks), 2};
    input->end = size;
    return weft_swap(transport, &peers, false, &input->position, &input->end, sizeof input->end);
}

/* Gives an array's values their places. `first` counts those of the ranks before. */
static weft_status place_array(const weft_market_header *header, int64_t first,
                               weft_host_triplets *list) {
    WEFT_TRY(weft_host_triplets_reserve(list, list->count, true));
    const bool packed = header->mirror != WEFT_MIRROR_NONE;
    const int skew = header->mirror == WEFT_MIRROR_NEGATED;
    for (int64_t k = 0, column = 0, row = first + skew; k < list->count; ++k, ++row) {
        while (row >= header->rows)
            row += (packed ? column + 1 + skew : 0) - header->rows, ++column;
        list->row[k] = (int32_t)row;
        list->column[k] = (int32_t)column;
        if (row == column)
            WEFT_TRY(weft_market_check_diagonal(
                header, row, list->values + k * weft_scalar_parts(list->scalar)));
    }
    return WEFT_OK;
}

static weft_status check_whole(weft_transport *transport, const weft_market_share *share,
                               weft_file_part *part) {
    const weft_market_header *header = &share->header;
    enum { ENTRIES, BELOW, ABOVE };
    double sums[] = {(double)part->entries.count, share->first_in_triangle[0] > 0,
                     share->first_in_triangle[1] > 0};
    WEFT_TRY(weft_transport_sum(transport, sums, 3));
    if (sums[ENTRIES] != (double)header->entries)
        return weft_fail(WEFT_BAD_FILE,
                         "the size line declares %" PRId64 " entries, but the file has %.0f",
                         header->entries, sums[ENTRIES]);
    part->has_both_triangles =
        header->mirror != WEFT_MIRROR_NONE && sums[BELOW] > 0 && sums[ABOVE] > 0;
    if (part->wants_dense)
        WEFT_TRY(
            weft_check_filled(header->rows * header->cols, "dense values",
                              header->is_array ? header->rows * header->cols : header->entries));
    return weft_market_check_stated(header, sums[BELOW] > 0, sums[ABOVE] > 0);
}

weft_status weft_market_read_part(weft_input *input, weft_transport *transport,
                                  weft_file_part *part) {
    weft_market_share share = {0};
    WEFT_TRY(weft_market_read_header(input, &share));
    const weft_market_header *header = &share.header;
    const int64_t header_lines = share.lines;
    input->line = 0;
    WEFT_TRY(take_share(input, transport, share.bytes));
    weft_host_triplets *list = &part->entries;
    const weft_status status = weft_market_read_share(input, &share, list);
    int64_t lines_before, first;
    WEFT_TRY(transport->sum_before(transport, share.lines, &lines_before));
    input->line = status ? header_lines + lines_before + input->line : 0;
    WEFT_TRY(status);
    WEFT_TRY(check_whole(transport, &share, part));
    list->rows = header->rows;
    list->cols = header->cols;
    list->mirror = header->mirror;
    if (!header->is_array)
        return WEFT_OK;
    WEFT_TRY(transport->sum_before(transport, list->count, &first));
    WEFT_TRY(place_array(header, first, list));
    if (!part->wants_dense)
        weft_drop_zeros(list);
    return WEFT_OK;
}
