/* Reading a file line by line for its directives, without acting on them. */
#include "runtime/module/module.h"

void weft_skip_line(weft_lexer *lexer) {
    weft_token token;
    do
        token = weft_next_token(lexer);
    while (!weft_ends_line(&token));
}

bool weft_line_reads(weft_lexer *lexer, const char *words) {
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

weft_directive weft_read_directive(weft_lexer *lexer) {
    static const struct {
        const char *name;
        weft_directive directive;
    } known[] = {{"if", WEFT_IF},         {"ifdef", WEFT_IF},    {"ifndef", WEFT_IF},
                 {"elif", WEFT_ELIF},     {"else", WEFT_ELSE},   {"endif", WEFT_ENDIF},
                 {"define", WEFT_DEFINE}, {"undef", WEFT_UNDEF}, {"include", WEFT_INCLUDE},
                 {"error", WEFT_ERROR}};
    weft_lexer rest = *lexer;
    const weft_token name = weft_next_word(&rest);
    for (size_t i = 0; i < sizeof known / sizeof *known; ++i)
        if (weft_token_is(&name, known[i].name)) {
            *lexer = rest;
            return known[i].directive;
        }
    return WEFT_OTHER_DIRECTIVE;
}

/* What the next line that is not blank is. It moves past the directive's name. */
static weft_directive next_directive(weft_lexer *lexer, weft_token *first) {
    do
        *first = weft_next_word(lexer);
    while (first->kind == WEFT_TOKEN_NEWLINE);
    return weft_token_is(first, "#") ? weft_read_directive(lexer) : WEFT_NO_DIRECTIVE;
}

void weft_skip_branch(weft_lexer *lexer) {
    for (int depth = 0; *lexer->at; weft_skip_line(lexer)) {
        const weft_lexer before = *lexer;
        weft_token first;
        const weft_directive directive = next_directive(lexer, &first);
        if (!depth && weft_ends_branch(directive)) {
            *lexer = before;
            return;
        }
        depth += (directive == WEFT_IF) - (directive == WEFT_ENDIF);
    }
}

/* Of the four words before a condition, only ifdef and ifndef end in "ef". */
bool weft_asks_if_defined(weft_lexer condition) {
    return condition.at[-2] == 'e';
}

static bool is_ifndef(weft_lexer condition) {
    return weft_asks_if_defined(condition) && condition.at[-4] == 'n';
}

bool weft_defines_if_absent(weft_lexer *lexer, weft_token *name) {
    const bool negated = is_ifndef(*lexer);
    weft_token word = weft_next_word(lexer);
    if (!negated && !weft_token_is(&word, "!"))
        return false;
    int names = 0;
    for (; !weft_ends_line(&word); word = weft_next_word(lexer))
        if (word.kind == WEFT_TOKEN_NAME && !weft_token_is(&word, "defined"))
            *name = word, ++names;
    if (names != 1 || next_directive(lexer, &word) != WEFT_DEFINE)
        return false;
    word = weft_next_word(lexer);
    return weft_same_token(&word, name);
}

/* An include guard's value is nothing, 1 or its own name. */
static bool skip_guard_value(weft_lexer *lexer, const weft_token *name) {
    weft_lexer rest = *lexer;
    const weft_token value = weft_next_word(&rest);
    if (weft_token_is(&value, "1") || weft_same_token(&value, name))
        *lexer = rest;
    return weft_line_reads(lexer, "");
}

const char *weft_find_guard(weft_lexer lexer) {
    weft_token hash, name, first;
    weft_directive directive;
    while ((directive = next_directive(&lexer, &hash)) == WEFT_INCLUDE ||
           directive == WEFT_OTHER_DIRECTIVE)
        weft_skip_line(&lexer);
    if (directive != WEFT_IF || !weft_defines_if_absent(&lexer, &name) ||
        !skip_guard_value(&lexer, &name))
        return NULL;
    weft_lexer ahead = lexer;
    if (next_directive(&ahead, &first) == WEFT_ENDIF)
        return NULL; /* a default, with nothing to guard */
    weft_skip_branch(&lexer);
    if (next_directive(&lexer, &first) != WEFT_ENDIF)
        return NULL;
    weft_skip_line(&lexer);
    next_directive(&lexer, &first);
    return first.kind == WEFT_TOKEN_END ? hash.start : NULL;
}

bool weft_has_pragma_once(weft_lexer lexer) {
    for (; *lexer.at; weft_skip_line(&lexer))
        if (weft_line_reads(&lexer, "# pragma once"))
            return true;
    return false;
}

bool weft_is_host_only(weft_lexer condition) {
    static const char *const forms[] = {"WEFT_HOST", "0", "__cplusplus", "defined __cplusplus",
                                        "defined(__cplusplus)"};
    if (is_ifndef(condition))
        return false;
    for (size_t i = 0; i < sizeof forms / sizeof *forms; ++i)
        if (weft_line_reads(&condition, forms[i]))
            return true;
    return false;
}
