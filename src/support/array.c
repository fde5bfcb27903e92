#include "support/array.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool weft_reserve(void *items, size_t *capacity, size_t count, size_t size) {
    if (count <= *capacity)
        return true;
    void *old;
    memcpy(&old, items, sizeof old);
    const size_t wanted = 2 * count + 8;
    void *grown = reallocarray(old, wanted, size);
    if (!grown)
        return false;
    memcpy(items, &grown, sizeof grown);
    *capacity = wanted;
    return true;
}

static bool make_room(weft_text *text, size_t count) {
    text->failed |= !weft_reserve(&text->items, &text->capacity, text->count + count + 1, 1);
    return !text->failed;
}

void weft_append(weft_text *text, const char *bytes, size_t count) {
    if (!make_room(text, count))
        return;
    memcpy(text->items + text->count, bytes, count);
    text->count += count;
    text->items[text->count] = 0;
}

void weft_appendf(weft_text *text, const char *format, ...) {
    char *formatted;
    va_list arguments;
    va_start(arguments, format);
    const int count = vasprintf(&formatted, format, arguments);
    va_end(arguments);
    if (count < 0) {
        text->failed = true;
        return;
    }
    weft_append(text, formatted, count);
    free(formatted);
}

weft_status weft_append_file(weft_text *text, const char *path) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return weft_fail(WEFT_BAD_FILE, "%s: cannot read: %s", path, strerror(errno));
    char block[16384];
    size_t count;
    do {
        count = fread(block, 1, sizeof block, file);
        weft_append(text, block, count);
    } while (count && !text->failed);
    const int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error)
        return weft_fail(WEFT_BAD_FILE, "%s: cannot read: %s", path, strerror(error));
    return text->failed ? weft_no_host_memory() : WEFT_OK;
}
