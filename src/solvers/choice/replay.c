/* Options as a command line. */
#include <weft/choice.h>

#include <stdio.h>
#include <string.h>

weft_status weft_options_format(const weft_options *options, char *text, size_t capacity) {
    if (!text || !capacity)
        return weft_fail(WEFT_INVALID_VALUE, "the place for the options is missing");
    *text = 0;
    size_t used = 0;
    for (int i = 0; weft_option_name(i); ++i) {
        const char *name = weft_option_name(i);
        char value[64], otherwise[64];
        WEFT_TRY(weft_options_get(options, name, value, sizeof value));
        WEFT_TRY(weft_options_get(&(weft_options){0}, name, otherwise, sizeof otherwise));
        if (strcmp(value, otherwise) != 0)
            used +=
                snprintf(text + used, capacity - used, "%s--%s %s", used ? " " : "", name, value);
        if (used >= capacity)
            return weft_fail(WEFT_INVALID_VALUE, "the options need more than %zu bytes", capacity);
    }
    return WEFT_OK;
}
