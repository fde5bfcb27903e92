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

/* ---- choose.c. `patterns` are as in weft/precompile.h. ---- */

typedef WEFT_ARRAY(const weft_item *) weft_module_list;

bool weft_module_matches(const weft_item *module, const char *patterns);
weft_status weft_choose_modules(const char *patterns, weft_module_list *modules);

/* ---- announce.c ---- */

/* A launch is about to wait for the device's compiler. */
void weft_note_compiling(const weft_device *device);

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
/* 1 for an opening bracket of any kind, -1 for a closing one, or 0. */
int weft_bracket(const weft_token *token);

/* ---- directives.c. A `condition` stands just after the word if, ifdef, ifndef or elif. ---- */

typedef enum {
    WEFT_NO_DIRECTIVE,
    WEFT_IF, /* #ifdef and #ifndef too */
    WEFT_ELIF,
    WEFT_ELSE,
    WEFT_ENDIF,
    WEFT_DEFINE,
    WEFT_UNDEF,
    WEFT_INCLUDE,
    WEFT_ERROR,
    WEFT_OTHER_DIRECTIVE
} weft_directive;

static inline bool weft_ends_branch(weft_directive directive) {
    return directive == WEFT_ELIF || directive == WEFT_ELSE || directive == WEFT_ENDIF;
}

/* Moves from after a # to after the directive's name, if it is one of those above. */
weft_directive weft_read_directive(weft_lexer *lexer);
void weft_skip_line(weft_lexer *lexer);
/* Whether the line goes on with exactly these words. If so, it moves past them. */
bool weft_line_reads(weft_lexer *lexer, const char *words);
/* Moves to the start of the line with the #else, #elif or #endif that ends the current branch. */
void weft_skip_branch(weft_lexer *lexer);
bool weft_asks_if_defined(weft_lexer condition);
/* Whether this is `#ifndef X` with `#define X` after it. If so, it moves past the second X. */
bool weft_defines_if_absent(weft_lexer *condition, weft_token *name);
/* Whether it is one of the usual conditions that are false on every device. */
bool weft_is_host_only(weft_lexer condition);
/* The # that opens the file's include guard, or NULL. */
const char *weft_find_guard(weft_lexer lexer);
bool weft_has_pragma_once(weft_lexer lexer);

/* ---- array_parameter.c. `before` is the code so far, without space and directives. ---- */

bool weft_is_array_qualifier(const weft_token *before, size_t count, const weft_token *token);
/* For a token at file scope. */
bool weft_is_array_parameter(const weft_token *before, size_t count, const weft_token *token,
                             weft_lexer after);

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
/* The same for a module of this program. */
weft_status weft_module_text(const weft_item *module, const char *prelude, weft_text *text);

/* ---- includes.c ---- */

typedef enum {
    WEFT_INCLUDE_OWN,      /* one of Weft's */
    WEFT_INCLUDE_USER,     /* embedded */
    WEFT_INCLUDE_STANDARD, /* the prelude stands in for it, or kernels have no use for it */
    WEFT_INCLUDE_MISSING,
    WEFT_INCLUDE_AMBIGUOUS
} weft_include_kind;

/* Finds what `#include name` means in the file at `from`, which is "" for <name>. */
weft_include_kind weft_find_include(const weft_source *source, const char *from, const char *name,
                                    const weft_file **file);

/* ---- macro_audit.c: no macro may steer the text unless a device has the host's value ---- */

/* A #define or an #undef. It holds while the condition at its depth is in that branch. */
typedef struct {
    weft_token name;
    weft_lexer body;
    int depth, branch;
} weft_definition;

typedef struct {
    int branch;
    bool has_else;
} weft_condition;

typedef struct {
    const weft_source *source;
    WEFT_ARRAY(weft_definition) definitions;
    WEFT_ARRAY(weft_condition) open;
    WEFT_ARRAY(weft_token) unforwarded;
    weft_token file_query; /* the first __has_include */
    bool failed;
} weft_macro_audit;

/* Take in the text's directives in order, but for include guards. `rest` stands after the name. */
void weft_audit_directive(weft_macro_audit *audit, weft_directive directive, weft_lexer rest);
void weft_audit_own_definition(weft_macro_audit *audit, weft_lexer rest);
weft_status weft_judge_macros(const weft_macro_audit *audit);
void weft_macro_audit_free(weft_macro_audit *audit);

/* ---- global_audit.c ---- */

/* Refuses a kernel that uses a mutable global. `code` lacks space and directives. */
weft_status weft_audit_globals(const weft_token *code, size_t count,
                               const weft_macro_audit *macros);

/* ---- cache.c ---- */

/* Looks in the `named` directory unless that is NULL, then in the site's caches and the user's. */
bool weft_cache_load(const char *named, const weft_text *key, weft_text *binary);
/* Writes to the `named` directory, or else to the user's cache. */
weft_status weft_cache_store(const char *named, const weft_text *key, const weft_text *binary);

#endif
