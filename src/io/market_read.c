/* Reading Matrix Market. Each window of text is cut into pieces at line ends. Threads parse the
 * pieces while the calling thread reads the next window, and their entries are joined in order. */
#include "io/decimal.h"
#include "io/market.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    PIECE_BYTES = 128 << 10,
    MAX_PIECES = WEFT_MAX_WINDOW / PIECE_BYTES + 1,
    /* A piece is PIECE_BYTES and the rest of a line, and an entry takes two bytes or more. */
    PIECE_ENTRIES = PIECE_BYTES / 2 + 1,
    /* Text may not run on without entries. */
    FREE_TEXT = 64 << 20,
    TEXT_PER_ENTRY = 1024
};

typedef struct {
    weft_input *input;
    weft_market_header header;
    bool is_share; /* of the data lines, which other ranks have the rest of */
    weft_text_window windows[2];
    weft_market_piece pieces[MAX_PIECES];
    int piece_count;
    weft_host_triplets entries;
    int64_t capacity, lines, bytes, first_in_triangle[2];
    int64_t diagonal_row, diagonal_entry; /* the next one to check in a hermitian array */
} market_reader;

/* The declared count only limits the memory: it grows with the entries found, or is taken at once
 * if the file is long enough to hold them. */
static weft_status make_room(market_reader *reader, int64_t count) {
    if (count <= reader->capacity && reader->entries.values)
        return WEFT_OK;
    const int64_t declared = reader->header.entries;
    const int shortest_line = reader->header.is_array ? 2 : 4;
    const bool plausible =
        !reader->is_share && declared <= reader->input->known_size / shortest_line;
    reader->capacity = plausible || declared < 2 * count ? declared : 2 * count;
    return weft_host_triplets_reserve(&reader->entries, reader->capacity, !reader->header.is_array);
}

static weft_status read_header(market_reader *reader, weft_text_window *window) {
    while (!reader->header.has_sizes && window->begin < window->end) {
        const char *line = window->begin;
        window->begin = weft_next_line(line);
        reader->input->line = ++reader->lines;
        if (window->begin - line > WEFT_MAX_LINE)
            return weft_text_line_too_long();
        WEFT_TRY(weft_market_header_line(&reader->header, line));
    }
    reader->entries.scalar = reader->header.scalar;
    return WEFT_OK;
}

static weft_status cut_pieces(market_reader *reader, const weft_text_window *window) {
    reader->piece_count = 0;
    for (const char *text = window->begin; text < window->end;) {
        weft_market_piece *piece = &reader->pieces[reader->piece_count++];
        const int64_t left = window->end - text;
        piece->begin = text;
        piece->end = text = left > PIECE_BYTES ? weft_next_line(text + PIECE_BYTES) : window->end;
        piece->entries.scalar = reader->header.scalar;
        const int64_t declared = reader->header.entries;
        if (!piece->entries.values)
            WEFT_TRY(weft_host_triplets_reserve(
                &piece->entries, declared < PIECE_ENTRIES ? declared : PIECE_ENTRIES, true));
    }
    return WEFT_OK;
}

/* Only the entries before a piece tell which of an array's values lie on the diagonal. */
static weft_status check_hermitian_array(market_reader *reader, weft_market_piece *piece,
                                         int64_t start) {
    const weft_market_header *header = &reader->header;
    if (reader->is_share || !header->is_array || header->mirror != WEFT_MIRROR_CONJUGATED)
        return WEFT_OK;
    while (reader->diagonal_row < header->rows &&
           reader->diagonal_entry < start + piece->entries.count) {
        const int64_t entry = reader->diagonal_entry - start;
        const double *value = piece->entries.values + entry * weft_scalar_parts(header->scalar);
        if (weft_market_check_diagonal(header, reader->diagonal_row, value)) {
            weft_market_parse(header, piece, entry); /* stops at its line, with another message */
            reader->input->line = reader->lines + piece->lines;
            return weft_market_check_diagonal(header, reader->diagonal_row, value);
        }
        reader->diagonal_entry += header->rows - reader->diagonal_row++;
    }
    return WEFT_OK;
}

/* Adds up the pieces' lines, and gives each the place where its entries start. */
static weft_status tally_pieces(market_reader *reader, int64_t *starts) {
    int64_t count = reader->entries.count;
    for (int i = 0; i < reader->piece_count; i++) {
        weft_market_piece *piece = &reader->pieces[i];
        const int64_t room = reader->header.entries - count;
        WEFT_TRY(check_hermitian_array(reader, piece, count));
        if (piece->status || piece->entries.count > room) {
            /* Again on this thread, to get the message and the first line at fault. */
            weft_market_parse(&reader->header, piece, room);
            reader->input->line = reader->lines + piece->lines;
            return piece->status;
        }
        for (int side = 0; side < 2; side++)
            if (!reader->first_in_triangle[side] && piece->first_in_triangle[side])
                reader->first_in_triangle[side] = reader->lines + piece->first_in_triangle[side];
        starts[i] = count;
        count += piece->entries.count;
        reader->lines += piece->lines;
    }
    reader->entries.count = count;
    reader->input->line = reader->lines;
    return WEFT_OK;
}

static void copy_entries(weft_host_triplets *to, int64_t start, const weft_host_triplets *from) {
    const size_t count = (size_t)from->count;
    memcpy(to->values + start * weft_scalar_parts(to->scalar), from->values,
           count * weft_scalar_size(to->scalar));
    if (to->row) {
        memcpy(to->row + start, from->row, count * sizeof *to->row);
        memcpy(to->column + start, from->column, count * sizeof *to->column);
    }
}

static weft_status join_pieces(market_reader *reader) {
    int64_t starts[MAX_PIECES] = {0};
    WEFT_TRY(tally_pieces(reader, starts));
    if (!reader->header.has_sizes)
        return WEFT_OK;
    WEFT_TRY(make_room(reader, reader->entries.count));
#pragma omp parallel for if (reader->piece_count > 1)
    for (int i = 0; i < reader->piece_count; i++)
        copy_entries(&reader->entries, starts[i], &reader->pieces[i].entries);
    return WEFT_OK;
}

static weft_status locate_read_failure(market_reader *reader, weft_status status,
                                       const weft_text_window *window) {
    if (status)
        reader->input->line = reader->lines + weft_text_count_lines(window->begin, window->end) + 1;
    return status;
}

static weft_status take_window(market_reader *reader, weft_text_window *window,
                               weft_text_window *next) {
    reader->bytes += window->end - window->begin;
    WEFT_TRY(read_header(reader, window));
    WEFT_TRY(cut_pieces(reader, window));
    weft_status reading = WEFT_OK;
#pragma omp parallel if (reader->piece_count > 1)
    {
#pragma omp master
        if (!window->is_last)
            reading = weft_text_read(reader->input, window, next);
#pragma omp for schedule(dynamic) nowait
        for (int i = 0; i < reader->piece_count; i++)
            weft_market_parse(&reader->header, &reader->pieces[i], reader->header.entries);
    }
    WEFT_TRY(join_pieces(reader));
    WEFT_TRY(locate_read_failure(reader, reading, next));
    if (reader->bytes > FREE_TEXT + TEXT_PER_ENTRY * reader->entries.count)
        return weft_fail(WEFT_BAD_FILE, "more than %d MiB of comments and blank space",
                         FREE_TEXT >> 20);
    return WEFT_OK;
}

static weft_status no_size_line(void) {
    return weft_fail(WEFT_BAD_FILE, "the file ends before its size line");
}

static weft_status read_entries(market_reader *reader) {
    weft_text_window *window = reader->windows, *next = window + 1;
    WEFT_TRY(locate_read_failure(reader, weft_text_read(reader->input, NULL, window), window));
    for (;;) {
        const int64_t lines_before = reader->lines;
        const char *begin = window->begin;
        const weft_status status = take_window(reader, window, next);
        if (status && window->added_line_end && reader->header.has_sizes &&
            reader->input->line == lines_before + weft_text_count_lines(begin, window->end))
            return weft_fail(status, "%s; the line has no end, so the file may be truncated",
                             weft_message());
        WEFT_TRY(status);
        if (window->is_last)
            break;
        weft_text_window *done = window;
        window = next;
        next = done;
    }
    if (!reader->header.has_sizes)
        return no_size_line();
    if (!reader->is_share && reader->entries.count < reader->header.entries)
        return weft_fail(WEFT_BAD_FILE,
                         "the size line declares %" PRId64
                         " entries, but the file ends after %" PRId64,
                         reader->header.entries, reader->entries.count);
    return window->added_line_end ? weft_market_check_ending(window->begin, window->end) : WEFT_OK;
}

static weft_status new_reader(weft_input *input, market_reader **reader) {
    WEFT_TRY(weft_decimal_prepare());
    *reader = calloc(1, sizeof **reader);
    if (!*reader)
        return weft_fail(WEFT_OUT_OF_MEMORY, "cannot allocate a reader");
    (*reader)->input = input;
    return WEFT_OK;
}

/* Keeps what it has found. */
static void close_reader(market_reader *reader, weft_market_share *found,
                         weft_host_triplets *entries) {
    *found = (weft_market_share){reader->header,
                                 reader->lines,
                                 reader->bytes,
                                 {reader->first_in_triangle[0], reader->first_in_triangle[1]}};
    *entries = reader->entries;
    free(reader->windows[0].buffer);
    free(reader->windows[1].buffer);
    for (int i = 0; i < MAX_PIECES; i++)
        weft_host_triplets_free(&reader->pieces[i].entries);
    free(reader);
}

weft_status weft_market_read(weft_input *input, weft_file_matrix *out) {
    weft_market_share whole = {0};
    weft_host_triplets entries = {0};
    weft_status status = weft_market_read_share(input, &whole, &entries);
    if (!status) {
        input->line = 0;
        status =
            weft_market_finish(&whole.header, &entries, whole.first_in_triangle, &input->line, out);
    }
    weft_host_triplets_free(&entries);
    return status;
}

weft_status weft_market_read_share(weft_input *input, weft_market_share *share,
                                   weft_host_triplets *entries) {
    market_reader *reader;
    WEFT_TRY(new_reader(input, &reader));
    reader->header = share->header;
    reader->is_share = share->header.has_sizes;
    const weft_status status = read_entries(reader);
    close_reader(reader, share, entries);
    return status;
}

static weft_status find_size_line(market_reader *reader) {
    const weft_text_window *previous = NULL;
    for (int turn = 0; !previous || !previous->is_last; turn = !turn) {
        weft_text_window *window = &reader->windows[turn];
        WEFT_TRY(weft_text_read(reader->input, previous, window));
        WEFT_TRY(read_header(reader, window));
        reader->bytes += window->begin - window->buffer;
        if (reader->header.has_sizes)
            return WEFT_OK;
        previous = window;
    }
    return no_size_line();
}

weft_status weft_market_read_header(weft_input *input, weft_market_share *share) {
    market_reader *reader;
    WEFT_TRY(new_reader(input, &reader));
    const weft_status status = find_size_line(reader);
    weft_host_triplets none;
    close_reader(reader, share, &none);
    return status;
}
