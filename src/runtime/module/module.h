/* From a module's embedded text to the one text that a device compiles. Weft reads that text only
 * as tokens and directives: it owns no C parser. */
#ifndef WEFT_MODULE_H
#define WEFT_MODULE_H

#include "runtime/runtime.h"

typedef struct {
    const char *path, *text;
} weft_file;

typedef struct {
    const char *start;
    int length;
} weft_span_of_text;

typedef struct {
    weft_span_of_text name, value;
    bool defined;
} weft_macro;

/* All that a module's device text is made from. It borrows its strings. */
typedef struct {
    const char *name;
    weft_file file;
    WEFT_ARRAY(weft_file) headers;
    WEFT_ARRAY(weft_macro) macros;
    WEFT_ARRAY(const weft_kernel *) kernels;
} weft_source;

/* ---- registry.c ---- */

/* The module that a kernel or a list of macros belongs to, or NULL. */
const weft_item *weft_module_of(const weft_item *item);
weft_status weft_gather_source(const weft_item *module, weft_source *source);
void weft_source_free(weft_source *source);
/* Stops at the first failure. */
weft_status weft_each_module(weft_status (*visit)(const weft_item *module, const void *user),
                             const void *user);

/* ---- lexer.c ---- */

typedef enum {
    WEFT_TOKEN_END,
    WEFT_TOKEN_SPACE, /* comments and continued lines too */
    WEFT_TOKEN_NEWLINE,
    WEFT_TOKEN_NAME,
    WEFT_TOKEN_NUMBER,
    WEFT_TOKEN_STRING,
    WEFT_TOKEN_MARK /* one character of punctuation */
} weft_token_kind;

typedef struct {
    weft_token_kind kind;
    const char *start;
    int length, line;
    const char *path;
} weft_token;

typedef struct {
    const char *at, *path;
    int line;
} weft_lexer;

weft_lexer weft_lex(const weft_file *file);
weft_token weft_next_token(weft_lexer *lexer);
/* The next token that is not space. It may be a newline. */
weft_token weft_next_word(weft_lexer *lexer);
bool weft_token_is(const weft_token *token, const char *text);
bool weft_same_token(const weft_token *a, const weft_token *b);
bool weft_ends_line(const weft_token *token);

/* ---- reserved.c ---- */

/* What is added to a name that a device language reserves or overloads. */
#define WEFT_RENAMED "__c"
bool weft_is_reserved(const char *name, size_t length);
/* Fails with a compiler's log, in the user's own names. It may change the log. */
weft_status weft_compile_error(const char *compiler, char *log);

/* ---- flatten.c ---- */

/* Puts the prelude, the module with all it includes, and the checks of its layouts in one text.
 * Refuses a module that could behave differently there. */
weft_status weft_flatten(const weft_source *source, const char *prelude, weft_text *text);

/* ---- includes.c ---- */

typedef enum {
    WEFT_INCLUDE_OWN,      /* one of Weft's */
    WEFT_INCLUDE_USER,     /* embedded */
    WEFT_INCLUDE_STANDARD, /* the prelude stands in for it, or kernels have no use for it */
    WEFT_INCLUDE_MISSING,
    WEFT_INCLUDE_AMBIGUOUS
} weft_include_kind;

/* Finds what `#include name` means in the file at `from`. */
weft_include_kind weft_find_include(const weft_source *source, const char *from, const char *name,
                                    const weft_file **file);

/* ---- macro_audit.c: no macro may steer the text unless the device is sure to have the host's ----
 */

typedef struct {
    weft_token name;
    weft_lexer body;
} weft_definition;

typedef struct {
    const weft_source *source;
    WEFT_ARRAY(weft_definition) certain; /* defined by now, whatever any #if decided */
    WEFT_ARRAY(weft_token) unforwarded;
    bool failed;
} weft_macro_audit;

/* `rest` stands after the directive's name. */
void weft_audit_definition(weft_macro_audit *audit, weft_lexer rest);
void weft_audit_condition(weft_macro_audit *audit, weft_lexer rest);
/* Also frees the audit. */
weft_status weft_finish_macro_audit(weft_macro_audit *audit);

/* ---- global_audit.c ---- */

/* Refuses a function that uses a mutable global. `tokens` lack space and directives. */
weft_status weft_audit_globals(const weft_token *tokens, size_t count);

/* ---- cache.c. A cache that cannot be used is no error: it only costs time. ---- */

bool weft_cache_load(const weft_text *key, weft_text *binary);
void weft_cache_store(const weft_text *key, const weft_text *binary);

#endif
