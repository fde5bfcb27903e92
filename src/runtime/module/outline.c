/* The functions, variables and macros of a module, told apart by the shape of their tokens. */
#include "runtime/module/outline.h"

#include <stdlib.h>

bool weft_is_among(const weft_outline *outline, size_t at, const char *words) {
    weft_lexer list = {words, "", 0};
    for (weft_token word;
         at < outline->tokens.count && (word = weft_next_word(&list)).kind != WEFT_TOKEN_END;)
        if (weft_same_token(&word, &outline->tokens.items[at]))
            return true;
    return false;
}

bool weft_is_name(const weft_outline *outline, size_t at) {
    return at < outline->tokens.count && outline->tokens.items[at].kind == WEFT_TOKEN_NAME;
}

static bool is(const weft_outline *outline, size_t at, const char *text) {
    return at < outline->tokens.count && weft_token_is(&outline->tokens.items[at], text);
}

size_t weft_past(const weft_outline *outline, size_t at) {
    int depth = 0;
    while (at < outline->tokens.count &&
           (depth += weft_bracket(&outline->tokens.items[at++])) > 0) {
    }
    return at;
}

static void add(weft_outline *outline, weft_entity entity) {
    outline->failed |= !weft_push(&outline->entities, entity);
}

/* `const`, or a macro that holds it. */
static bool is_const(const weft_outline *outline, size_t at) {
    for (size_t i = 0; i < outline->macro_count; ++i) {
        const weft_entity *macro = &outline->entities.items[i];
        if (weft_same_token(&outline->tokens.items[macro->name], &outline->tokens.items[at]))
            for (size_t word = macro->begin; word < macro->end; ++word)
                if (is(outline, word, "const"))
                    return true;
    }
    return weft_is_among(outline, at, "const constexpr");
}

/* Whether the brackets at `at` are an attribute's or a macro's, with the declared name to come. */
static bool is_decoration(const weft_outline *outline, size_t at) {
    const size_t after = weft_past(outline, at);
    return weft_is_among(outline, at - 1, "__attribute__ _Alignas alignas __asm__") ||
           is(outline, after, "*") ||
           (weft_is_name(outline, after) &&
            !weft_is_among(outline, after, "__attribute__ __asm__"));
}

typedef struct {
    size_t name, earlier_name;
    bool function, pointer, constant_pointer;
} declarator;

/* Takes in a token before the initialiser. Gives the last one that it has dealt with. */
static size_t take_token(const weft_outline *outline, size_t at, declarator *found,
                         bool *constant) {
    if (is(outline, at, "(") && is(outline, at + 1, "*")) /* as in (*name)(int) */
        return at;
    if (is(outline, at, "(") && is_decoration(outline, at))
        found->name = found->earlier_name;
    else if (is(outline, at, "("))
        found->function |= !is(outline, at - 1, ")");
    else if (is(outline, at, "{"))
        found->name = WEFT_NO_TOKEN;
    else if (is(outline, at, "*"))
        found->pointer = true, found->constant_pointer = false;
    else if (weft_is_name(outline, at)) {
        *(found->pointer ? &found->constant_pointer : constant) |= is_const(outline, at);
        found->earlier_name = found->name;
        found->name = weft_is_among(outline, at - 1, "struct union enum") ? WEFT_NO_TOKEN : at;
    }
    return weft_past(outline, at) - 1;
}

weft_entity weft_scan_declarator(const weft_outline *outline, size_t at, bool *constant) {
    declarator found = {WEFT_NO_TOKEN, WEFT_NO_TOKEN, false, false, false};
    for (; at < outline->tokens.count && !weft_is_among(outline, at, ", ; ="); ++at) {
        if (is(outline, at, "{") && found.function)
            return (weft_entity){WEFT_FUNCTION, found.name, found.name + 1, weft_past(outline, at)};
        at = take_token(outline, at, &found, constant);
    }
    const size_t initialiser = at;
    while (at < outline->tokens.count && !weft_is_among(outline, at, ", ;"))
        at = weft_past(outline, at);
    const bool fixed = found.pointer ? found.constant_pointer : *constant;
    return (weft_entity){fixed || found.function ? WEFT_CONSTANT : WEFT_VARIABLE, found.name,
                         initialiser, at};
}

/* Gives the start of the next declaration. */
static size_t scan_declaration(weft_outline *outline, size_t at) {
    if (is(outline, at, "}"))
        return at + 1;
    if (is(outline, at, "extern") && is(outline, at + 1, "\"C\""))
        return at + 2 + is(outline, at + 2, "{");
    if (weft_is_name(outline, at) && is(outline, at + 1, "(") && !is(outline, at + 2, "*")) {
        /* A macro, such as WEFT_MODULE or a kernel's head. It may define a kernel by itself. */
        const size_t after = weft_past(outline, at + 1);
        const size_t end = is(outline, after, "{") ? weft_past(outline, after) : after;
        add(outline, (weft_entity){WEFT_ROOT, WEFT_NO_TOKEN, at, end});
        return end;
    }
    bool constant = false, type_only = false;
    for (size_t word = at; weft_is_name(outline, word); ++word)
        type_only |= is(outline, word, "typedef");
    for (;;) {
        const weft_entity entity = weft_scan_declarator(outline, at, &constant);
        if (!type_only && entity.name != WEFT_NO_TOKEN)
            add(outline, entity);
        if (entity.kind == WEFT_FUNCTION)
            return entity.end;
        at = entity.end + 1;
        if (!is(outline, entity.end, ","))
            return at;
    }
}

static void add_macro(weft_outline *outline, const weft_definition *definition) {
    const size_t name = outline->tokens.count;
    weft_lexer body = definition->body;
    for (weft_token token = definition->name; !weft_ends_line(&token);
         token = weft_next_word(&body))
        outline->failed |= !weft_push(&outline->tokens, token);
    if (outline->tokens.count > name + 1)
        add(outline, (weft_entity){WEFT_MACRO, name, name + 1, outline->tokens.count});
}

weft_outline weft_make_outline(const weft_token *code, size_t count,
                               const weft_macro_audit *macros) {
    weft_outline outline = {0};
    for (size_t i = 0; i < macros->definitions.count; ++i)
        add_macro(&outline, &macros->definitions.items[i]);
    outline.macro_count = outline.entities.count;
    size_t at = outline.tokens.count;
    for (size_t i = 0; i < count; ++i)
        outline.failed |= !weft_push(&outline.tokens, code[i]);
    while (at < outline.tokens.count && !outline.failed)
        at = scan_declaration(&outline, at);
    return outline;
}

void weft_outline_free(weft_outline *outline) {
    free(outline->tokens.items);
    free(outline->entities.items);
}
