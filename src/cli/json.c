/* Writing JSON to standard output. */
#include "cli.h"

static int depth;
static bool needs_comma;

static void quote(const char *text) {
    putchar('"');
    for (const unsigned char *c = (const unsigned char *)text; *c; ++c)
        printf(*c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
    putchar('"');
}

static void begin(const char *key) {
    fputs(needs_comma ? ", " : "", stdout);
    needs_comma = true;
    if (key) {
        quote(key);
        fputs(": ", stdout);
    }
}

void json_open(const char *key, char bracket) {
    begin(key);
    putchar(bracket);
    needs_comma = false;
    ++depth;
}

void json_close(char bracket) {
    putchar(bracket);
    needs_comma = --depth > 0;
    if (!depth)
        putchar('\n');
}

void json_string(const char *key, const char *value) {
    begin(key);
    quote(value);
}

void json_integer(const char *key, int64_t value) {
    begin(key);
    printf("%" PRId64, value);
}

void json_real(const char *key, double value) {
    begin(key);
    if (isfinite(value))
        printf("%.17g", value);
    else
        fputs("null", stdout);
}

void json_bool(const char *key, bool value) {
    begin(key);
    fputs(value ? "true" : "false", stdout);
}
