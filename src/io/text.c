#include "io/text.h"

#include "io/decimal.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum {
    BYTES_PER_THREAD = 2 << 20,
    HELD_BACK = 4096,
    PADDING = 1 + WEFT_DECIMAL_OVERREAD,
    QUOTED_CHARACTERS = 40
};

weft_status weft_text_line_too_long(void) {
    return weft_fail(WEFT_BAD_FILE, "the line is longer than %d bytes", WEFT_MAX_LINE);
}

int64_t weft_text_count_lines(const char *begin, const char *end) {
    int64_t lines = 0;
    for (const char *text = begin; text < end; text++)
        lines += text[0] == '\n' || (text[0] == '\r' && text[1] != '\n');
    return lines;
}

weft_quote weft_quote_word(const char *text) {
    weft_quote quote = {""};
    char *to = quote.text;
    for (int i = 0; !weft_ends_word(text[i]); i++) {
        if (i == QUOTED_CHARACTERS) {
            memcpy(to, "...", sizeof "...");
            break;
        }
        const unsigned char byte = (unsigned char)text[i];
        to += snprintf(to, sizeof "\\xff", byte >= ' ' && byte <= '~' ? "%c" : "\\x%02x", byte);
    }
    return quote;
}

static void allocate(weft_text_window *window) {
    const size_t wanted = (size_t)omp_get_max_threads() * BYTES_PER_THREAD;
    window->capacity = wanted < WEFT_MAX_WINDOW ? wanted : WEFT_MAX_WINDOW;
    window->buffer = malloc(window->capacity + PADDING); /* a small file touches little of it */
}

weft_status weft_text_read(weft_input *input, const weft_text_window *previous,
                           weft_text_window *window) {
    if (!window->buffer)
        allocate(window);
    if (!window->buffer)
        return weft_fail(WEFT_OUT_OF_MEMORY, "cannot allocate a buffer");
    char *filled = window->buffer;
    if (previous)
        filled = mempcpy(filled, previous->end, (size_t)(previous->filled - previous->end));
    const size_t wanted = window->capacity - (size_t)(filled - window->buffer);
    size_t got;
    const weft_status status = weft_input_read(input, filled, wanted, &got);
    filled += got;
    memset(filled, 0, PADDING);

    window->begin = window->buffer;
    window->end = filled;
    WEFT_TRY(status);
    if (!previous && memcmp(window->begin, "\xef\xbb\xbf", 3) == 0)
        window->begin += 3;
    window->is_last = got < wanted;
    window->added_line_end =
        window->is_last && filled > window->begin && !weft_is_line_end(filled[-1]);
    if (window->added_line_end)
        *filled++ = '\n';
    window->filled = window->end = filled;
    if (window->is_last)
        return WEFT_OK;

    window->end -= HELD_BACK;
    while (window->end > window->begin && !weft_is_line_end(window->end[-1]))
        window->end--;
    if (window->end == window->begin)
        return weft_text_line_too_long();
    window->end = weft_next_line(window->end - 1);
    return WEFT_OK;
}
