/* Makes one text of a module and all that it includes. #line marks keep errors at the user's file
 * and line. Conditions are left to the device's preprocessor. */
#include "runtime/module/module.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const weft_source *source;
    weft_text *out;
    WEFT_ARRAY(const char *) closed; /* texts that an #include now adds nothing to */
    WEFT_ARRAY(weft_token) code;     /* the user's tokens, for the audit of globals */
    weft_macro_audit macros;
    int conditions; /* open #ifs, apart from include guards */
    int nesting;
} flattener;

typedef struct {
    weft_lexer lexer;
    bool own;          /* one of Weft's: neither renamed nor audited */
    const char *guard; /* the # that opens its include guard */
    int depth;         /* of its own #ifs */
} reader;

static void add_file(flattener *flat, const weft_file *file, bool own);

static void mark_line(flattener *flat, const weft_lexer *lexer) {
    weft_appendf(flat->out, "\n#line %d \"", lexer->line);
    for (const char *c = lexer->path; *c; ++c)
        weft_append(flat->out, strchr("\"\\\n", *c) ? "_" : c, 1);
    weft_append(flat->out, "\"\n", 2);
}

/* OpenCL's long long has 128 bits. On the host it is the same as long. */
static int length_as_long(const weft_lexer *after, const weft_token *token, char *number) {
    if (token->kind == WEFT_TOKEN_NAME) {
        weft_lexer ahead = *after;
        const weft_token next = weft_next_word(&ahead);
        return weft_token_is(token, "long") && weft_token_is(&next, "long") ? 0 : token->length;
    }
    int length = 0;
    for (int i = 0; i < token->length; ++i)
        if (!i || token->start[i] != token->start[i - 1] || !strchr("lL", token->start[i]))
            number[length++] = token->start[i];
    return length;
}

static void add_token(flattener *flat, const reader *from, const weft_token *token) {
    char number[64];
    if (!from->own && token->kind == WEFT_TOKEN_NUMBER && token->length <= (int)sizeof number)
        weft_append(flat->out, number, length_as_long(&from->lexer, token, number));
    else if (!from->own && token->kind == WEFT_TOKEN_NAME) {
        weft_append(flat->out, token->start, length_as_long(&from->lexer, token, number));
        if (weft_is_reserved(token->start, token->length))
            weft_append(flat->out, WEFT_RENAMED, strlen(WEFT_RENAMED));
    } else if (token->kind == WEFT_TOKEN_SPACE && *token->start == '/') {
        /* A comment keeps only its lines, as continuations in case it is within a directive. */
        weft_append(flat->out, " ", 1);
        for (int line = token->line; line < from->lexer.line; ++line)
            weft_append(flat->out, "\\\n", 2);
    } else
        weft_append(flat->out, token->start, token->length);
}

static void add_rest_of_line(flattener *flat, reader *from) {
    weft_token token;
    do {
        token = weft_next_token(&from->lexer);
        add_token(flat, from, &token);
    } while (!weft_ends_line(&token));
}

static void skip_line(weft_lexer *lexer) {
    weft_token token;
    do
        token = weft_next_token(lexer);
    while (!weft_ends_line(&token));
}

/* Whether the line goes on with exactly these space-separated words. If so, it moves past them. */
static bool line_reads(weft_lexer *lexer, const char *words) {
    weft_lexer line = *lexer, wanted = {words, "", 0};
    for (;;) {
        const weft_token expected = weft_next_word(&wanted), found = weft_next_word(&line);
        if (expected.kind == WEFT_TOKEN_END && weft_ends_line(&found)) {
            *lexer = line;
            return true;
        }
        if (!weft_same_token(&expected, &found))
            return false;
    }
}

/* The name of the directive on the next line that is not blank, or some other token. */
static weft_token next_directive(weft_lexer *lexer, const char **hash) {
    weft_token token;
    do
        token = weft_next_word(lexer);
    while (token.kind == WEFT_TOKEN_NEWLINE);
    *hash = weft_token_is(&token, "#") ? token.start : NULL;
    return *hash ? weft_next_word(lexer) : token;
}

static bool opens_condition(const weft_token *name) {
    return name->length >= 2 && !strncmp(name->start, "if", 2);
}

static bool divides_condition(const weft_token *name) {
    return weft_token_is(name, "else") || weft_token_is(name, "elif");
}

/* Moves to the start of the line with the #else, #elif or #endif that ends the current branch. */
static void skip_branch(weft_lexer *lexer) {
    for (int depth = 0; *lexer->at; skip_line(lexer)) {
        const weft_lexer before = *lexer;
        const char *hash;
        const weft_token name = next_directive(lexer, &hash);
        const bool closes = hash && weft_token_is(&name, "endif");
        if (!depth && (closes || (hash && divides_condition(&name)))) {
            *lexer = before;
            return;
        }
        depth += (hash && opens_condition(&name)) - closes;
    }
}

/* The # of `#ifndef X`, if `#define X` follows it and its #endif ends the file. */
static const char *find_guard(weft_lexer lexer) {
    const char *guard, *hash;
    weft_token word = next_directive(&lexer, &guard), name = word;
    if (!guard || !opens_condition(&word))
        return NULL;
    for (; !weft_ends_line(&word); word = weft_next_word(&lexer))
        name = word.kind == WEFT_TOKEN_NAME ? word : name;
    word = next_directive(&lexer, &hash);
    const weft_token defined = weft_next_word(&lexer);
    if (!hash || !weft_token_is(&word, "define") || !weft_same_token(&defined, &name) ||
        !(line_reads(&lexer, "") || line_reads(&lexer, "1")))
        return NULL;
    weft_lexer ahead = lexer;
    word = next_directive(&ahead, &hash);
    if (hash && weft_token_is(&word, "endif"))
        return NULL; /* a default, with nothing to guard */
    skip_branch(&lexer);
    word = next_directive(&lexer, &hash);
    skip_line(&lexer);
    return weft_token_is(&word, "endif") && next_directive(&lexer, &hash).kind == WEFT_TOKEN_END
               ? guard
               : NULL;
}

static bool has_pragma_once(weft_lexer lexer) {
    for (; *lexer.at; skip_line(&lexer))
        if (line_reads(&lexer, "# pragma once"))
            return true;
    return false;
}

/* `rest` stands after the word `include`. */
static void add_include(flattener *flat, weft_lexer rest) {
    const weft_token first = weft_next_word(&rest);
    const bool literal = weft_token_is(&first, "<") || *first.start == '"';
    char name[1024];
    snprintf(name, sizeof name, "%.*s", literal ? (int)strcspn(first.start + 1, "\">\n") : 0,
             first.start + literal);
    const weft_file *file = NULL;
    const weft_include_kind kind = weft_find_include(flat->source, rest.path, name, &file);
    if (!literal)
        weft_appendf(flat->out, "#error kernels cannot include a file through a macro");
    else if (kind == WEFT_INCLUDE_MISSING)
        weft_appendf(flat->out,
                     "#error %s is not embedded: add WEFT_EMBED(\"%s\") to the module, or put the "
                     "include under #if WEFT_HOST",
                     name, name);
    else if (kind == WEFT_INCLUDE_AMBIGUOUS)
        weft_appendf(flat->out, "#error %s could be more than one of the embedded headers", name);
    else if (kind != WEFT_INCLUDE_STANDARD)
        add_file(flat, file, kind == WEFT_INCLUDE_OWN);
}

static bool is_host_only(weft_lexer line) {
    static const char *const forms[] = {"if WEFT_HOST", "if 0", "ifdef __cplusplus",
                                        "if defined(__cplusplus)"};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; ++i)
        if (line_reads(&line, forms[i]))
            return true;
    return false;
}

/* The reader stands after the #. */
static void add_directive(flattener *flat, reader *from, const weft_token *hash) {
    weft_lexer rest = from->lexer;
    const weft_token name = weft_next_word(&rest);
    const bool host_only = is_host_only(from->lexer);
    if (weft_token_is(&name, "include") || line_reads(&from->lexer, "pragma once")) {
        if (weft_token_is(&name, "include")) {
            add_include(flat, rest);
            skip_line(&from->lexer);
        }
        mark_line(flat, &from->lexer);
        return;
    }

    const bool opens = opens_condition(&name), closes = weft_token_is(&name, "endif");
    from->depth += opens - closes;
    const bool of_guard = hash->start == from->guard || (closes && from->guard && !from->depth);
    if (!of_guard)
        flat->conditions += opens - closes;
    if (!from->own && !of_guard && (opens || weft_token_is(&name, "elif")))
        weft_audit_condition(&flat->macros, rest);
    if ((from->own || !flat->conditions) && weft_token_is(&name, "define"))
        weft_audit_definition(&flat->macros, rest);

    weft_append(flat->out, "#", 1);
    add_rest_of_line(flat, from);
    if (host_only)
        skip_branch(&from->lexer);
    /* A #line in a branch that is not taken has no effect, so each branch's end needs one. */
    if (host_only || closes || divides_condition(&name))
        mark_line(flat, &from->lexer);
}

static void add_lines(flattener *flat, reader *from) {
    bool at_line_start = true;
    mark_line(flat, &from->lexer);
    for (;;) {
        const weft_token token = weft_next_token(&from->lexer);
        if (token.kind == WEFT_TOKEN_END || weft_token_is(&token, "WEFT_END_MODULE"))
            return;
        if (at_line_start && weft_token_is(&token, "#")) {
            add_directive(flat, from, &token);
            continue;
        }
        add_token(flat, from, &token);
        if (token.kind != WEFT_TOKEN_SPACE)
            at_line_start = token.kind == WEFT_TOKEN_NEWLINE;
        if (!from->own && token.kind > WEFT_TOKEN_NEWLINE)
            flat->out->failed |= !weft_push(&flat->code, token);
    }
}

static size_t place_among_closed(const flattener *flat, const char *text) {
    size_t place = 0;
    while (place < flat->closed.count && strcmp(flat->closed.items[place], text) != 0)
        ++place;
    return place;
}

static void add_file(flattener *flat, const weft_file *file, bool own) {
    if (place_among_closed(flat, file->text) < flat->closed.count)
        return;
    if (flat->nesting == 40) {
        weft_appendf(flat->out, "#error headers include each other without end");
        return;
    }
    reader from = {weft_lex(file), own, find_guard(weft_lex(file)), 0};
    const bool once = has_pragma_once(from.lexer);
    /* A guarded file is closed while it is read, and for good unless some #if may have skipped it.
     */
    const size_t place = flat->closed.count;
    if (from.guard || once)
        flat->out->failed |= !weft_push(&flat->closed, file->text);
    if (once) {
        const weft_file *first = flat->source->headers.items;
        const long id = file == &flat->source->file ? -1 : file - first;
        weft_appendf(flat->out, "\n#ifndef WEFT_ONCE_%ld\n#define WEFT_ONCE_%ld", id + 1, id + 1);
    }
    ++flat->nesting;
    add_lines(flat, &from);
    --flat->nesting;
    if (once)
        weft_appendf(flat->out, "\n#endif");
    if (flat->conditions && place < flat->closed.count)
        flat->closed.count = place;
}

/* Adds text that Weft wrote about the user's names, which are renamed in it as everywhere. */
static void add_generated(flattener *flat, weft_text *text) {
    const weft_file file = {flat->source->file.path, text->items ? text->items : ""};
    reader from = {.lexer = weft_lex(&file)};
    mark_line(flat, &from.lexer);
    while (*from.lexer.at)
        add_rest_of_line(flat, &from);
    flat->out->failed |= text->failed;
    free(text->items);
}

static void add_macros(flattener *flat) {
    weft_text text = {0};
    for (size_t i = 0; i < flat->source->macros.count; ++i) {
        const weft_macro *macro = &flat->source->macros.items[i];
        if (macro->defined)
            weft_appendf(&text, "#undef %.*s\n#define %.*s %.*s\n", macro->name.length,
                         macro->name.start, macro->name.length, macro->name.start,
                         macro->value.length, macro->value.start);
    }
    add_generated(flat, &text);
}

static void add_layout_checks(flattener *flat) {
    weft_text text = {0};
    for (size_t i = 0; i < flat->source->kernels.count; ++i) {
        const weft_kernel *kernel = flat->source->kernels.items[i];
        for (const weft_parameter *p = kernel->parameters; p->name; ++p)
            weft_appendf(&text,
                         "WEFT_SAME_LAYOUT_(%s, %s, %zu, %zu, %zu, \"the layout of argument %s of "
                         "kernel %s differs between host and device\")\n",
                         kernel->item.name, p->name, p->offset, p->size, p->pointee_size, p->name,
                         kernel->item.name);
    }
    weft_appendf(&text, "WEFT_EPILOGUE_\n");
    add_generated(flat, &text);
}

static void add_own(flattener *flat, const char *name) {
    const weft_file *file;
    weft_find_include(flat->source, "", name, &file);
    add_file(flat, file, true);
}

weft_status weft_flatten(const weft_source *source, const char *prelude, weft_text *text) {
    flattener flat = {.source = source, .out = text, .macros = {.source = source}};
    add_own(&flat, prelude);
    add_own(&flat, "weft/kernel.h");
    add_macros(&flat);
    add_file(&flat, &source->file, false);
    add_layout_checks(&flat);

    weft_status status = weft_finish_macro_audit(&flat.macros);
    if (!status)
        status = text->failed ? weft_no_host_memory()
                              : weft_audit_globals(flat.code.items, flat.code.count);
    free(flat.closed.items);
    free(flat.code.items);
    return status;
}
