/* Cuts C text into tokens, losing no character. */
#include "runtime/module/module.h"

#include <string.h>

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_name_character(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c & 0x80;
}

/* The length of a backslash that continues the line, with its line end, or 0. */
static int continuation(const char *at) {
    return at[0] != '\\' ? 0 : at[1] == '\n' ? 2 : at[1] == '\r' && at[2] == '\n' ? 3 : 0;
}

static const char *past_space(const char *at) {
    if (at[0] == '/' && at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end ? end + 2 : at + strlen(at);
    }
    if (at[0] == '/' && at[1] == '/') {
        while (*at && *at != '\n')
            at += continuation(at) ? continuation(at) : 1;
        return at;
    }
    return at + (continuation(at) ? (size_t)continuation(at) : strspn(at, " \t\r\f\v"));
}

/* A quote that is never closed, as in the prose of an #error, ends with its line. */
static const char *past_string(const char *at) {
    const char quote = *at++;
    while (*at && *at != quote && *at != '\n')
        at += continuation(at) ? continuation(at) : at[0] == '\\' && at[1] ? 2 : 1;
    return at + (*at == quote);
}

static const char *past_number(const char *at) {
    while (is_name_character(*at) || *at == '.' ||
           ((*at == '+' || *at == '-') && strchr("eEpP", at[-1])))
        ++at;
    return at;
}

static weft_token_kind scan(const char **cursor) {
    const char *at = *cursor;
    if (!*at)
        return WEFT_TOKEN_END;
    if ((*cursor = past_space(at)) != at)
        return WEFT_TOKEN_SPACE;
    if (*at == '"' || *at == '\'') {
        *cursor = past_string(at);
        return WEFT_TOKEN_STRING;
    }
    if (is_digit(at[0]) || (at[0] == '.' && is_digit(at[1]))) {
        *cursor = past_number(at);
        return WEFT_TOKEN_NUMBER;
    }
    while (is_name_character(**cursor))
        ++*cursor;
    if (*cursor != at)
        return WEFT_TOKEN_NAME;
    return *(*cursor)++ == '\n' ? WEFT_TOKEN_NEWLINE : WEFT_TOKEN_MARK;
}

weft_lexer weft_lex(const weft_file *file) {
    const bool has_byte_order_mark = !strncmp(file->text, "\xef\xbb\xbf", 3);
    return (weft_lexer){file->text + (has_byte_order_mark ? 3 : 0), file->path, 1};
}

weft_token weft_next_token(weft_lexer *lexer) {
    weft_token token = {.start = lexer->at, .line = lexer->line, .path = lexer->path};
    token.kind = scan(&lexer->at);
    token.length = (int)(lexer->at - token.start);
    for (int i = 0; i < token.length; ++i)
        lexer->line += token.start[i] == '\n';
    return token;
}

weft_token weft_next_word(weft_lexer *lexer) {
    weft_token token;
    do
        token = weft_next_token(lexer);
    while (token.kind == WEFT_TOKEN_SPACE);
    return token;
}

bool weft_token_is(const weft_token *token, const char *text) {
    return !strncmp(token->start, text, token->length) && !text[token->length];
}

bool weft_same_token(const weft_token *a, const weft_token *b) {
    return a->length == b->length && !memcmp(a->start, b->start, a->length);
}

bool weft_ends_line(const weft_token *token) {
    return token->kind == WEFT_TOKEN_NEWLINE || token->kind == WEFT_TOKEN_END;
}

int weft_bracket(const weft_token *token) {
    if (token->kind != WEFT_TOKEN_MARK)
        return 0;
    return (strchr("([{", *token->start) != NULL) - (strchr(")]}", *token->start) != NULL);
}
