/* What a module declares at file scope, as far as its tokens show without a C parser. */
#ifndef WEFT_OUTLINE_H
#define WEFT_OUTLINE_H

#include "runtime/module/module.h"

/* Tokens are given by their index. */
#define WEFT_NO_TOKEN SIZE_MAX

typedef struct {
    enum {
        WEFT_ROOT, /* a macro's use at file scope, with any body after it: kernels are these */
        WEFT_MACRO,
        WEFT_FUNCTION,
        WEFT_CONSTANT, /* prototypes too */
        WEFT_VARIABLE
    } kind;
    size_t name;
    size_t begin, end; /* its parameters and body, or its initialiser */
} weft_entity;

typedef struct {
    WEFT_ARRAY(weft_token) tokens;
    WEFT_ARRAY(weft_entity) entities; /* the macros come first */
    size_t macro_count;
    bool failed;
} weft_outline;

/* `code` lacks space and directives. */
weft_outline weft_make_outline(const weft_token *code, size_t count,
                               const weft_macro_audit *macros);
void weft_outline_free(weft_outline *outline);

/* Reads up to a comma or semicolon, or past a function's body. `constant` carries the type's
 * qualifier from one declarator to the next. */
weft_entity weft_scan_declarator(const weft_outline *outline, size_t at, bool *constant);

/* These two take any index. `words` are separated by spaces. */
bool weft_is_among(const weft_outline *outline, size_t at, const char *words);
bool weft_is_name(const weft_outline *outline, size_t at);

/* Past a token or, if it is an opening bracket, past the one that closes it. */
size_t weft_past(const weft_outline *outline, size_t at);

#endif
