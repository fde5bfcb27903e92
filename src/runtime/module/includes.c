/* What an #include in a module refers to. No file is opened: all text is embedded. */
#include "runtime/module/module.h"

#include <weft/kernel/target/embed.h>

#include <stdio.h>
#include <string.h>

/* The build lists Weft's kernel headers, each as OWN_HEADER("weft/..."). */
#define OWN_HEADER(name) {name, NULL},
static weft_file own_headers[] = {
#include "own_headers.inc"
};
#undef OWN_HEADER

static void load_own_headers(void) {
    weft_file *next = own_headers;
#define OWN_HEADER(name)                                    \
    WEFT_LOAD_TEXT_(next->text, WEFT_INCLUDE_DIR "/" name); \
    ++next;
#include "own_headers.inc"
}

static const weft_file *find_own(const char *name) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_own_headers);
    for (size_t i = 0; i < sizeof own_headers / sizeof *own_headers; ++i)
        if (!strcmp(own_headers[i].path, name))
            return &own_headers[i];
    return NULL;
}

/* complex.h and tgmath.h are not here: they change what the text means. */
static bool is_standard(const char *name) {
    static const char names[] =
        " assert.h ctype.h errno.h fenv.h float.h inttypes.h limits.h locale.h math.h omp.h"
        " pthread.h setjmp.h signal.h stdalign.h stdarg.h stdbool.h stddef.h stdint.h stdio.h"
        " stdlib.h stdnoreturn.h string.h time.h unistd.h wchar.h ";
    char word[32];
    snprintf(word, sizeof word, " %.28s ", name);
    return strstr(names, word) || !strncmp(name, "sys/", 4) || !strncmp(name, "weft/", 5);
}

static const char *without_leading_dots(const char *path) {
    while (!strncmp(path, "./", 2) || !strncmp(path, "../", 3))
        path = strchr(path, '/') + 1;
    return path;
}

static bool ends_with_path(const char *whole, const char *tail) {
    const size_t whole_length = strlen(whole), tail_length = strlen(tail);
    if (whole_length < tail_length)
        return false;
    const char *end = whole + whole_length - tail_length;
    return !strcmp(end, tail) && (end == whole || end[-1] == '/');
}

/* 0 if the embedded path cannot be the included name, and more the surer it is. The include
 * directories are unknown, so the name may be any tail of the path. */
static int likeness(const char *path, const char *from, const char *name) {
    path = without_leading_dots(path);
    name = without_leading_dots(name);
    if (!ends_with_path(path, name))
        return 0;
    const char *slash = strrchr(from, '/');
    char beside[4096];
    snprintf(beside, sizeof beside, "%.*s%s", slash ? (int)(slash + 1 - from) : 0, from, name);
    return ends_with_path(without_leading_dots(beside), path) ? 3 + (strcmp(path, name) != 0) : 2;
}

weft_include_kind weft_find_include(const weft_source *source, const char *from, const char *name,
                                    const weft_file **file) {
    *file = find_own(name);
    if (*file)
        return WEFT_INCLUDE_OWN;
    int best = 0;
    bool tied = false;
    for (size_t i = 0; i < source->headers.count; ++i) {
        const weft_file *header = &source->headers.items[i];
        const int score = likeness(header->path, from, name);
        if (score > best) {
            *file = header;
            best = score;
            tied = false;
        } else if (score && score == best)
            tied |= strcmp(header->text, (*file)->text) != 0;
    }
    /* <math.h> is not a project's util/math.h. */
    if (best > 2 || (best && (*from || !is_standard(name))))
        return tied ? WEFT_INCLUDE_AMBIGUOUS : WEFT_INCLUDE_USER;
    return is_standard(name) ? WEFT_INCLUDE_STANDARD : WEFT_INCLUDE_MISSING;
}
