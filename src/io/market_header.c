/* The banner and the size line of a Matrix Market file. */
#include "io/decimal.h"
#include "io/market.h"

#include <inttypes.h>
#include <string.h>

typedef enum { OBJECT, FORMAT, FIELD, SYMMETRY, WORD_KINDS } word_kind;
enum { UNSTATED = -1, MATRIX, VECTOR, COORDINATE, ARRAY, REAL, COMPLEX, PATTERN };

static const struct {
    const char *word;
    word_kind kind;
    int meaning;
} banner_words[] = {
    {"matrix", OBJECT, MATRIX},
    {"vector", OBJECT, VECTOR},
    {"coordinate", FORMAT, COORDINATE},
    {"array", FORMAT, ARRAY},
    {"real", FIELD, REAL},
    {"double", FIELD, REAL},
    {"float", FIELD, REAL},
    {"integer", FIELD, REAL},
    {"unsigned-integer", FIELD, REAL},
    {"complex", FIELD, COMPLEX},
    {"pattern", FIELD, PATTERN},
    {"general", SYMMETRY, WEFT_MIRROR_NONE},
    {"symmetric", SYMMETRY, WEFT_MIRROR_SAME},
    {"skew-symmetric", SYMMETRY, WEFT_MIRROR_NEGATED},
    {"hermitian", SYMMETRY, WEFT_MIRROR_CONJUGATED},
};
enum { BANNER_WORDS = sizeof banner_words / sizeof *banner_words };

const char *weft_market_symmetry(const weft_market_header *header) {
    int i = 0;
    while (banner_words[i].kind != SYMMETRY || banner_words[i].meaning != (int)header->mirror)
        i++;
    return banner_words[i].word;
}

/* Not strncasecmp, for which I is not the capital of i in Turkish locales. */
static bool starts_with(const char *text, const char *lower_case) {
    for (; *lower_case; text++, lower_case++)
        if ((*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text) != *lower_case)
            return false;
    return true;
}

static weft_status note_word(const char *word, int *meanings) {
    for (int i = 0; i < BANNER_WORDS; i++) {
        if (!starts_with(word, banner_words[i].word) ||
            !weft_ends_word(word[strlen(banner_words[i].word)]))
            continue;
        if (meanings[banner_words[i].kind] != UNSTATED)
            return weft_fail(WEFT_BAD_FILE, "\"%s\" clashes with an earlier word of the banner",
                             banner_words[i].word);
        meanings[banner_words[i].kind] = banner_words[i].meaning;
        return WEFT_OK;
    }
    return weft_fail(WEFT_BAD_FILE,
                     "unknown word \"%s\" in the banner; it takes matrix or vector; coordinate or "
                     "array; real, integer, complex or pattern; and general, symmetric, "
                     "skew-symmetric or hermitian",
                     weft_quote_word(word).text);
}

static weft_status parse_banner(weft_market_header *header, const char *words) {
    int meanings[WORD_KINDS] = {UNSTATED, UNSTATED, UNSTATED, UNSTATED};
    for (; !weft_market_ends_line(words = weft_skip_blanks(words)); words = weft_skip_word(words))
        WEFT_TRY(note_word(words, meanings));
    if (meanings[FORMAT] == UNSTATED)
        return weft_fail(WEFT_BAD_FILE, "the banner says neither coordinate nor array");
    header->has_banner = true;
    header->is_vector = meanings[OBJECT] == VECTOR;
    header->is_array = meanings[FORMAT] == ARRAY;
    header->is_pattern = meanings[FIELD] == PATTERN;
    header->scalar = meanings[FIELD] == COMPLEX ? WEFT_C128 : WEFT_F64;
    header->states_symmetry = meanings[SYMMETRY] != UNSTATED;
    header->mirror = header->states_symmetry ? (weft_mirror)meanings[SYMMETRY] : WEFT_MIRROR_NONE;
    if (header->is_pattern && (header->is_array || header->mirror == WEFT_MIRROR_NEGATED))
        return weft_fail(WEFT_BAD_FILE, "a pattern has no values, so it cannot be %s",
                         header->is_array ? "an array" : "skew-symmetric");
    return WEFT_OK;
}

static weft_status bad_size_line(const weft_market_header *header, const char *word) {
    if (!header->has_banner)
        return weft_fail(WEFT_BAD_FILE,
                         "not a Matrix Market, PETSc or rocALUTION file: expected a banner such as "
                         "\"%%%%MatrixMarket matrix coordinate real general\"");
    const char *shape = header->is_vector ? "LENGTH" : "ROWS COLUMNS";
    const char *count = header->is_array ? "" : " ENTRIES";
    if (weft_market_ends_line(word))
        return weft_fail(WEFT_BAD_FILE, "the size line must be \"%s%s\", but it ends early", shape,
                         count);
    return weft_fail(WEFT_BAD_FILE, "the size line must be \"%s%s\", but it has \"%s\"", shape,
                     count, weft_quote_word(word).text);
}

static int64_t array_entries(const weft_market_header *header) {
    if (header->mirror == WEFT_MIRROR_NONE)
        return header->rows * header->cols;
    return header->rows * (header->rows + (header->mirror == WEFT_MIRROR_NEGATED ? -1 : 1)) / 2;
}

static weft_status parse_sizes(weft_market_header *header, const char *text) {
    int64_t *const sizes[] = {&header->rows, header->is_vector ? NULL : &header->cols,
                              header->is_array ? NULL : &header->entries};
    header->cols = 1;
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        if (!sizes[i])
            continue;
        const char *end = weft_decimal_parse_whole(text, sizes[i]);
        if (!end || !weft_ends_word(*end) || *sizes[i] < 0)
            return bad_size_line(header, text);
        text = weft_skip_blanks(end);
    }
    if (!weft_market_ends_line(text))
        return bad_size_line(header, text);
    WEFT_TRY(weft_host_check_shape(header->rows, header->cols, header->scalar));
    if (header->mirror != WEFT_MIRROR_NONE && header->rows != header->cols)
        return weft_fail(WEFT_BAD_FILE, "a %s matrix must be square, not %" PRId64 " x %" PRId64,
                         weft_market_symmetry(header), header->rows, header->cols);
    header->has_sizes = true;
    if (!header->is_array)
        return weft_check_filled(header->rows, "rows", header->entries);
    header->entries = array_entries(header);
    return WEFT_OK;
}

weft_status weft_market_header_line(weft_market_header *header, const char *line) {
    const char *text = weft_skip_blanks(line);
    const char *name = weft_skip_blanks(text + strspn(text, "%"));
    if (!header->has_banner && starts_with(name, "matrixmarket"))
        return parse_banner(header, name + strlen("matrixmarket"));
    return weft_market_ends_line(text) ? WEFT_OK : parse_sizes(header, text);
}
