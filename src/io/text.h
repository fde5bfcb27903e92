/* Text as whole lines, a few megabytes at a time. A line ends in LF, CR LF or CR. */
#ifndef WEFT_IO_TEXT_H
#define WEFT_IO_TEXT_H

#include "io/input.h"

enum { WEFT_MAX_LINE = 1 << 20, WEFT_MAX_WINDOW = 32 << 20, WEFT_QUOTE_BYTES = 168 };

typedef struct {
    char *buffer;
    size_t capacity;
    const char *begin, *end; /* whole lines, each with its line end */
    const char *filled;      /* from `end` to here is text that belongs to the next window */
    bool is_last;
    bool added_line_end; /* the file's last line had none */
} weft_text_window;

/* Reads the window after `previous`, or the first if that is NULL. The last window has at least
 * the file's last few kilobytes. After a failure it has the text before the fault. Free `buffer`
 * after use. */
weft_status weft_text_read(weft_input *input, const weft_text_window *previous,
                           weft_text_window *window);

int64_t weft_text_count_lines(const char *begin, const char *end);

weft_status weft_text_line_too_long(void);

/* The word at `text` as a string for a message: cut short, with unprintable bytes escaped. */
typedef struct {
    char text[WEFT_QUOTE_BYTES];
} weft_quote;
weft_quote weft_quote_word(const char *text);

static inline bool weft_is_blank(char character) {
    return character == ' ' || character == '\t';
}

static inline bool weft_is_line_end(char character) {
    return character == '\n' || character == '\r';
}

static inline bool weft_ends_word(char character) {
    return weft_is_blank(character) || weft_is_line_end(character);
}

static inline const char *weft_skip_blanks(const char *text) {
    while (weft_is_blank(*text))
        text++;
    return text;
}

static inline const char *weft_skip_word(const char *text) {
    while (!weft_ends_word(*text))
        text++;
    return text;
}

static inline const char *weft_next_line(const char *text) {
    while (!weft_is_line_end(*text))
        text++;
    return text + 1 + (text[0] == '\r' && text[1] == '\n');
}

#endif
