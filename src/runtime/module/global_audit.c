/* A device would get its own copy of a mutable global, and the two would drift apart in silence.
 * Device compilers accept that, so this looks for one by the shape of the tokens: a declaration at
 * file scope, or a static one in a function, that is no typedef, function or constant. */
#include "runtime/module/module.h"

#include <stdlib.h>

typedef struct {
    const weft_token *tokens;
    size_t count;
    WEFT_ARRAY(const weft_token *) globals;
    weft_status status;
} auditor;

static bool is(const auditor *audit, size_t at, const char *text) {
    return at < audit->count && weft_token_is(&audit->tokens[at], text);
}

static bool is_name(const auditor *audit, size_t at) {
    return at < audit->count && audit->tokens[at].kind == WEFT_TOKEN_NAME;
}

static bool opens(const auditor *audit, size_t at) {
    return is(audit, at, "(") || is(audit, at, "[") || is(audit, at, "{");
}

/* Past a token or, if it is an opening bracket, past the one that closes it. */
static size_t past(const auditor *audit, size_t at) {
    int depth = 0;
    do {
        depth +=
            opens(audit, at) - (is(audit, at, ")") || is(audit, at, "]") || is(audit, at, "}"));
    } while (++at < audit->count && depth > 0);
    return at;
}

static bool is_decoration(const auditor *audit, size_t at) {
    return is(audit, at, "__attribute__") || is(audit, at, "_Alignas") || is(audit, at, "alignas");
}

/* Scans one declarator, up to its comma or semicolon, or to the brace of a function's body. Gives
 * the variable that it declares, or NULL. `constant` carries over from the type. */
static const weft_token *scan_declarator(const auditor *audit, size_t *cursor, bool *constant) {
    const weft_token *name = NULL;
    bool function = false, initialiser = false, pointer = false, constant_pointer = false;
    size_t at = *cursor;
    for (; at < audit->count && !is(audit, at, ",") && !is(audit, at, ";"); at = past(audit, at)) {
        if (initialiser || (initialiser = is(audit, at, "=")))
            continue;
        if (is(audit, at, "{") && function)
            break;
        if (is_decoration(audit, at) ||
            ((is(audit, at, "struct") || is(audit, at, "union") || is(audit, at, "enum")) &&
             is_name(audit, at + 1)))
            ++at, name = is(audit, at, "(") ? name : NULL;
        else if (is(audit, at, "const") || is(audit, at, "constexpr") || is(audit, at, "typedef"))
            *(pointer ? &constant_pointer : constant) = true;
        else if (is(audit, at, "*"))
            pointer = true, constant_pointer = false;
        else if (is(audit, at, "("))
            function = true;
        else if (is(audit, at, "{") || is_name(audit, at))
            name = is_name(audit, at) ? &audit->tokens[at] : NULL;
    }
    *cursor = at;
    return function || (pointer ? constant_pointer : *constant) ? NULL : name;
}

static void refuse(auditor *audit, const weft_token *use) {
    if (!audit->status)
        audit->status = weft_fail(WEFT_COMPILE_ERROR,
                                  "%s:%d: '%.*s' is a mutable global, of which a device would get "
                                  "a separate copy: make it const, or pass it as an argument",
                                  use->path, use->line, use->length, use->start);
}

static void audit_body(auditor *audit, size_t begin, size_t end) {
    for (size_t at = begin; at < end; ++at) {
        if (is(audit, at, "static")) {
            size_t cursor = at;
            bool constant = is(audit, at - 1, "const");
            const weft_token *name = scan_declarator(audit, &cursor, &constant);
            if (name)
                refuse(audit, name);
        }
        const bool member =
            is(audit, at - 1, ".") || (is(audit, at - 1, ">") && is(audit, at - 2, "-"));
        for (size_t i = 0; i < audit->globals.count && !member; ++i)
            if (weft_same_token(audit->globals.items[i], &audit->tokens[at]))
                refuse(audit, &audit->tokens[at]);
    }
}

static size_t scan_declaration(auditor *audit, size_t at) {
    if (is_name(audit, at) && is(audit, at + 1, "(") && !is_decoration(audit, at))
        return past(audit, at + 1); /* a macro, such as WEFT_MODULE or a kernel's head */
    const bool type_only = is(audit, at, "typedef");
    bool constant = false;
    while (at < audit->count && !is(audit, at, "{")) {
        const weft_token *name = scan_declarator(audit, &at, &constant);
        if (name && !type_only && !weft_push(&audit->globals, name))
            audit->status = weft_no_host_memory();
        if (is(audit, at, ";"))
            return at + 1;
        at += is(audit, at, ",");
    }
    const size_t end = past(audit, at);
    audit_body(audit, at + 1, end);
    return end;
}

weft_status weft_audit_globals(const weft_token *tokens, size_t count) {
    auditor audit = {.tokens = tokens, .count = count};
    for (size_t at = 0; at < count && !audit.status;)
        at = scan_declaration(&audit, at);
    free(audit.globals.items);
    return audit.status;
}
