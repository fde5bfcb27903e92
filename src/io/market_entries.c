/* The data lines of a Matrix Market file. */
#include "io/decimal.h"
#include "io/market.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { PLAIN_INDEX_DIGITS = 10, COMPARED_LINES = 16, LONG_FRACTION = 6, FRACTION_SPREAD = 3 };

/* An imaginary part this small beside the real one is taken for rounding error. */
static const double negligible = 1e-12;

static const char *line_layout(const weft_market_header *header) {
    static const char *const layouts[3][3] = {
        {"", "VALUE", "REAL IMAGINARY"},
        {"INDEX", "INDEX VALUE", "INDEX REAL IMAGINARY"},
        {"ROW COLUMN", "ROW COLUMN VALUE", "ROW COLUMN REAL IMAGINARY"}};
    return layouts[header->is_array ? 0 : 2 - header->is_vector]
                  [header->is_pattern ? 0 : weft_scalar_parts(header->scalar)];
}

/* The next four set the message, and return NULL as the parsers do for a failure. */

static __attribute__((cold)) const char *refuse_word(const weft_market_header *header,
                                                     const char *text, const char *wanted) {
    const weft_quote word = weft_quote_word(text);
    const char *bare = word.text + strspn(word.text, "+-");
    const char *hint = "";
    if (strpbrk(word.text, ",;"))
        hint = "; numbers take a decimal point, and only spaces or tabs between them";
    else if (strncasecmp(bare, "nan", 3) == 0 || strncasecmp(bare, "inf", 3) == 0)
        hint = "; NaN and infinity are not accepted";
    else if (strstr(word.text, "\\x"))
        hint = "; numbers must be plain ASCII";
    if (weft_market_ends_line(text))
        weft_fail(WEFT_BAD_FILE, "the line ends early: the banner calls for \"%s\"",
                  line_layout(header));
    else
        weft_fail(WEFT_BAD_FILE, "\"%s\" is not %s%s", word.text, wanted, hint);
    return NULL;
}

static __attribute__((cold)) const char *refuse_extra(const weft_market_header *header,
                                                      const char *text) {
    weft_fail(WEFT_BAD_FILE, "\"%s\" is one word too many: the banner calls for \"%s\"%s",
              weft_quote_word(text).text, line_layout(header),
              header->is_array ? "; an array has one entry to a line, in column-major order (all "
                                 "of column 1, then column 2)"
                               : "");
    return NULL;
}

static __attribute__((cold)) const char *refuse_index(const char *what, int64_t index,
                                                      int64_t size) {
    weft_fail(WEFT_BAD_FILE, "%s %" PRId64 " is outside 1 to %" PRId64 "%s", what, index, size,
              index == 0 ? ": Matrix Market counts from 1" : "");
    return NULL;
}

static __attribute__((cold)) const char *refuse_overflow(const char *text) {
    weft_fail(WEFT_BAD_FILE, "%s is too large for double precision", weft_quote_word(text).text);
    return NULL;
}

/* Each parser returns the start of the next word. */
static inline const char *parse_index(const weft_market_header *header, const char *text,
                                      const char *what, int64_t size, int32_t *index) {
    uint64_t plain = 0;
    const char *end = text;
    for (; weft_is_digit(*end); end++)
        plain = plain * 10 + (uint64_t)(*end - '0');
    int64_t value = (int64_t)plain;
    if (end == text || end - text > PLAIN_INDEX_DIGITS || !weft_ends_word(*end)) {
        int64_t spelled;
        end = weft_decimal_parse_whole(text, &spelled);
        if (!end || !weft_ends_word(*end))
            return refuse_word(header, text, "an index with all its digits");
        value = spelled;
    }
    if (value < 1 || value > size)
        return refuse_index(what, value, size);
    *index = (int32_t)(value - 1);
    return weft_skip_blanks(end);
}

static inline const char *parse_number(const weft_market_header *header, const char *text,
                                       double *number) {
    const char *end = weft_decimal_parse_real(text, number);
    if (!end || !weft_ends_word(*end))
        return refuse_word(header, text, "a number");
    return isfinite(*number) ? weft_skip_blanks(end) : refuse_overflow(text);
}

static inline const char *parse_entry(const weft_market_header *header, const char *text,
                                      int32_t *row, int32_t *column, double *value) {
    if (!header->is_array) {
        *column = 0;
        text = parse_index(header, text, "row", header->rows, row);
        if (text && !header->is_vector)
            text = parse_index(header, text, "column", header->cols, column);
    }
    if (header->is_pattern)
        *value = 1;
    else
        for (int part = 0; text && part < weft_scalar_parts(header->scalar); part++)
            text = parse_number(header, text, value + part);
    return !text || weft_market_ends_line(text) ? text : refuse_extra(header, text);
}

weft_status weft_market_check_diagonal(const weft_market_header *header, int64_t row,
                                       const double *value) {
    const double imaginary = header->scalar == WEFT_C128 ? value[1] : 0;
    const bool skew = header->mirror == WEFT_MIRROR_NEGATED;
    if (skew ? value[0] == 0 && imaginary == 0
             : header->mirror != WEFT_MIRROR_CONJUGATED ||
                   fabs(imaginary) <= negligible * fabs(value[0]))
        return WEFT_OK;
    return weft_fail(WEFT_BAD_FILE,
                     "the diagonal of a %s matrix is %s, but entry (%" PRId64 ", %" PRId64
                     ") is not",
                     weft_market_symmetry(header), skew ? "zero" : "real", row + 1, row + 1);
}

static inline weft_status add_entry(const weft_market_header *header, const char **text,
                                    weft_market_piece *piece) {
    weft_host_triplets *entries = &piece->entries;
    int32_t *row = entries->row + entries->count, *column = entries->column + entries->count;
    double *value = entries->values + entries->count * weft_scalar_parts(header->scalar);
    *text = parse_entry(header, *text, row, column, value);
    if (!*text)
        return WEFT_BAD_FILE;
    entries->count++;
    if (header->is_array || (header->states_symmetry && header->mirror == WEFT_MIRROR_NONE))
        return WEFT_OK;
    if (*row == *column)
        return weft_market_check_diagonal(header, *row, value);
    if (!piece->first_in_triangle[*row < *column])
        piece->first_in_triangle[*row < *column] = piece->lines;
    return WEFT_OK;
}

static weft_status too_many_entries(const weft_market_header *header) {
    return weft_fail(WEFT_BAD_FILE,
                     "more entries than the %" PRId64 " that the size line declares%s",
                     header->entries,
                     header->is_array && header->mirror != WEFT_MIRROR_NONE
                         ? "; with this symmetry only the lower triangle is stored"
                         : "");
}

void weft_market_parse(const weft_market_header *header, weft_market_piece *piece, int64_t room) {
    /* A copy, since neighbouring pieces share cache lines. */
    weft_market_piece own = {.begin = piece->begin, .end = piece->end, .entries = piece->entries};
    own.entries.count = 0;
    for (const char *line = own.begin; line < own.end && !own.status;) {
        own.lines++;
        const char *text = weft_skip_blanks(line);
        if (!weft_market_ends_line(text))
            own.status = own.entries.count < room ? add_entry(header, &text, &own)
                                                  : too_many_entries(header);
        if (!own.status)
            text = weft_next_line(text);
        if (!own.status && text - line > WEFT_MAX_LINE)
            own.status = weft_text_line_too_long();
        line = text;
    }
    *piece = own;
}

/* The characters after the point in the word that ends at `end`. */
static int64_t fraction_length(const char *begin, const char *end) {
    for (const char *text = end; text > begin && !weft_ends_word(text[-1]); text--)
        if (text[-1] == '.')
            return end - text;
    return 0;
}

/* The end of the last word before the line that `text` is in, or `begin`. */
static const char *previous_line_end(const char *begin, const char *text) {
    while (text > begin && !weft_is_line_end(text[-1]))
        text--;
    while (text > begin && weft_ends_word(text[-1]))
        text--;
    return text;
}

/* People leave out the last line end too, so only a break in a program's regular output counts. */
weft_status weft_market_check_ending(const char *begin, const char *end) {
    const char *last = end - 1;
    if (last <= begin || weft_is_blank(last[-1]))
        return WEFT_OK;
    for (const char *text = last; text > begin && !weft_is_line_end(text[-1]); text--)
        if (weft_market_ends_line(text - 1))
            return WEFT_OK;
    int64_t shortest = INT64_MAX, longest = 0;
    int compared = 0;
    for (const char *text = previous_line_end(begin, last);
         text > begin && compared < COMPARED_LINES;
         text = previous_line_end(begin, text), compared++) {
        const int64_t length = fraction_length(begin, text);
        shortest = length < shortest ? length : shortest;
        longest = length > longest ? length : longest;
    }
    if (compared < 2 || shortest < LONG_FRACTION ||
        fraction_length(begin, last) >= shortest - (shortest < longest ? FRACTION_SPREAD : 0))
        return WEFT_OK;
    return weft_fail(WEFT_BAD_FILE,
                     "the file looks truncated: its last number is shorter than those before it "
                     "and has no line end; if it is whole, add one");
}
