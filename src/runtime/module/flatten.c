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
    int braces;
    int nesting; /* of includes */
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
        /* As in uint##bits##_t, which pastes a name that is not reserved. */
        weft_lexer ahead = from->lexer;
        const bool is_stem = weft_token_is(token, "uint") && *weft_next_word(&ahead).start == '#';
        if (weft_is_reserved(token->start, token->length) && !is_stem)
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

/* `rest` stands after the word `include`. */
static void add_include(flattener *flat, weft_lexer rest) {
    const weft_token first = weft_next_word(&rest);
    const bool literal = weft_token_is(&first, "<") || *first.start == '"';
    char name[1024];
    snprintf(name, sizeof name, "%.*s", literal ? (int)strcspn(first.start + 1, "\">\n") : 0,
             first.start + literal);
    const weft_file *file = NULL;
    const char *from = *first.start == '"' ? rest.path : "";
    const weft_include_kind kind = weft_find_include(flat->source, from, name, &file);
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

/* Keeps count of the open conditions, and tells the audit. */
static void note_directive(flattener *flat, reader *from, const weft_token *hash,
                           weft_directive directive, weft_lexer rest) {
    const int opened = (directive == WEFT_IF) - (directive == WEFT_ENDIF);
    from->depth += opened;
    if (hash->start == from->guard || (opened < 0 && from->guard && !from->depth))
        return;
    flat->conditions += opened;
    if (!from->own)
        weft_audit_directive(&flat->macros, directive, rest);
    else if (directive == WEFT_DEFINE)
        weft_audit_own_definition(&flat->macros, rest);
}

/* The reader stands after the #. */
static void add_directive(flattener *flat, reader *from, const weft_token *hash) {
    weft_lexer rest = from->lexer;
    const weft_directive directive = weft_read_directive(&rest);
    if (directive == WEFT_INCLUDE || weft_line_reads(&from->lexer, "pragma once")) {
        if (directive == WEFT_INCLUDE) {
            add_include(flat, rest);
            weft_skip_line(&from->lexer);
        }
        mark_line(flat, &from->lexer);
        return;
    }
    note_directive(flat, from, hash, directive, rest);
    weft_append(flat->out, "#", 1);
    add_rest_of_line(flat, from);
    const bool host_only =
        (directive == WEFT_IF || directive == WEFT_ELIF) && weft_is_host_only(rest);
    if (host_only)
        weft_skip_branch(&from->lexer);
    /* A #line in a branch that is not taken has no effect, so each branch's end needs one. */
    if (host_only || weft_ends_branch(directive))
        mark_line(flat, &from->lexer);
}

/* A token of the user's, outside directives and not a space. */
static void add_code(flattener *flat, const reader *from, const weft_token *token) {
    const weft_token *before = flat->code.items;
    if (weft_is_array_qualifier(before, flat->code.count, token))
        return;
    if (!flat->braces && weft_is_array_parameter(before, flat->code.count, token, from->lexer))
        weft_appendf(flat->out, " WEFT_ANY_SPACE_ ");
    flat->braces += weft_token_is(token, "{") - weft_token_is(token, "}");
    add_token(flat, from, token);
    flat->out->failed |= !weft_push(&flat->code, *token);
}

static void add_lines(flattener *flat, reader *from) {
    bool at_line_start = true;
    mark_line(flat, &from->lexer);
    for (;;) {
        const weft_token token = weft_next_token(&from->lexer);
        if (token.kind == WEFT_TOKEN_END)
            return;
        if (weft_token_is(&token, "WEFT_END_MODULE"))
            break;
        if (at_line_start && weft_token_is(&token, "#")) {
            add_directive(flat, from, &token);
            continue;
        }
        if (!from->own && token.kind > WEFT_TOKEN_NEWLINE)
            add_code(flat, from, &token);
        else
            add_token(flat, from, &token);
        if (token.kind != WEFT_TOKEN_SPACE)
            at_line_start = token.kind == WEFT_TOKEN_NEWLINE;
    }
    /* The module may end inside an include guard or another condition. */
    while (from->depth > 0) {
        note_directive(flat, from, &(weft_token){.start = ""}, WEFT_ENDIF, from->lexer);
        weft_appendf(flat->out, "\n#endif");
    }
}

/* The same for all copies of a header, which may be embedded under several paths. */
static size_t header_number(const weft_source *source, const weft_file *file) {
    size_t number = 0;
    while (number < source->headers.count &&
           strcmp(source->headers.items[number].text, file->text) != 0)
        ++number;
    return number;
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
    reader from = {weft_lex(file), own, weft_find_guard(weft_lex(file)), 0};
    const bool once = !own && weft_has_pragma_once(from.lexer);
    /* A guarded file is closed while it is read, and for good unless an #if may skip it. */
    const size_t place = flat->closed.count;
    if (from.guard || once)
        flat->out->failed |= !weft_push(&flat->closed, file->text);
    if (once) {
        const size_t id = header_number(flat->source, file);
        weft_appendf(flat->out, "\n#ifndef WEFT_ONCE_%zu\n#define WEFT_ONCE_%zu", id, id);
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

static void write_layout_check(weft_text *text, const weft_kernel *kernel,
                               const weft_parameter *p) {
    char message[400];
    snprintf(message, sizeof message,
             "\"the layout of argument %s of kernel %s differs between host and device\"", p->name,
             kernel->item.name);
    weft_appendf(text, "#line %d\nWEFT_SAME_LAYOUT_(%s, %s, %zu, %zu, %s)", kernel->line,
                 kernel->item.name, p->name, p->offset, p->size, message);
    if (p->pointee_size)
        weft_appendf(text, " WEFT_SAME_POINTEE_(%s, %s, %zu, %s)", kernel->item.name, p->name,
                     p->pointee_size, message);
    weft_append(text, "\n", 1);
}

static void add_layout_checks(flattener *flat) {
    weft_text text = {0};
    for (size_t i = 0; i < flat->source->kernels.count; ++i) {
        const weft_kernel *kernel = flat->source->kernels.items[i];
        for (const weft_parameter *p = kernel->parameters; p->name; ++p)
            write_layout_check(&text, kernel, p);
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

    weft_status status = text->failed ? weft_no_host_memory() : weft_judge_macros(&flat.macros);
    if (!status)
        status = weft_audit_globals(flat.code.items, flat.code.count, &flat.macros);
    weft_macro_audit_free(&flat.macros);
    free(flat.closed.items);
    free(flat.code.items);
    return status;
}

weft_status weft_module_text(const weft_item *module, const char *prelude, weft_text *text) {
    weft_source source;
    weft_status status = weft_gather_source(module, &source);
    if (!status)
        status = weft_flatten(&source, prelude, text);
    weft_source_free(&source);
    return status;
}
