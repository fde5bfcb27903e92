/* A -D in the user's build is invisible to a device unless it is forwarded. If code uses it, the
 * device's compiler fails. If only an #if tests it, the two sides would differ in silence, so
 * every macro that a condition tests must be forwarded, or defined for certain in the text. */
#include "runtime/module/module.h"

#include <stdlib.h>
#include <string.h>

void weft_audit_definition(weft_macro_audit *audit, weft_lexer rest) {
    weft_definition definition = {.name = weft_next_word(&rest)};
    /* A function-like macro's body is mostly its parameters. */
    definition.body = *rest.at == '(' ? (weft_lexer){"", rest.path, rest.line} : rest;
    audit->failed |= !weft_push(&audit->certain, definition);
}

static bool is_forwarded(const weft_source *source, const weft_token *name) {
    for (size_t i = 0; i < source->macros.count; ++i) {
        const weft_span_of_text *known = &source->macros.items[i].name;
        if (known->length == name->length && !memcmp(known->start, name->start, name->length))
            return true;
    }
    return false;
}

/* The compiler's own macros and Weft's differ on purpose. */
static bool is_exempt(const weft_token *name) {
    return *name->start == '_' || !strncmp(name->start, "WEFT_", 5) ||
           weft_token_is(name, "defined");
}

static void audit_names(weft_macro_audit *audit, weft_lexer line, int depth);

static void audit_name(weft_macro_audit *audit, const weft_token *name, int depth) {
    if (is_exempt(name) || is_forwarded(audit->source, name))
        return;
    for (size_t i = audit->certain.count; i--;)
        if (weft_same_token(&audit->certain.items[i].name, name)) {
            if (depth < 8)
                audit_names(audit, audit->certain.items[i].body, depth + 1);
            return;
        }
    for (size_t i = 0; i < audit->unforwarded.count; ++i)
        if (weft_same_token(&audit->unforwarded.items[i], name))
            return;
    audit->failed |= !weft_push(&audit->unforwarded, *name);
}

static void audit_names(weft_macro_audit *audit, weft_lexer line, int depth) {
    /* #ifdef and defined() ask about the name alone, not about what it stands for. */
    bool existence = false;
    for (weft_token token; token = weft_next_word(&line), !weft_ends_line(&token);)
        if (token.kind == WEFT_TOKEN_NAME) {
            audit_name(audit, &token, existence ? 8 : depth);
            existence = weft_token_is(&token, "defined");
        }
}

void weft_audit_condition(weft_macro_audit *audit, weft_lexer rest) {
    const bool existence = !strncmp(rest.at - 3, "def", 3);
    audit_names(audit, rest, existence ? 8 : 0);
}

weft_status weft_finish_macro_audit(weft_macro_audit *audit) {
    weft_text list = {0};
    const weft_token *names = audit->unforwarded.items;
    for (size_t i = 0; i < audit->unforwarded.count; ++i)
        weft_appendf(&list, "%s%.*s", i ? ", " : "", names[i].length, names[i].start);
    weft_status status = audit->failed || list.failed ? weft_no_host_memory() : WEFT_OK;
    if (!status && audit->unforwarded.count)
        status = weft_fail(WEFT_COMPILE_ERROR,
                           "%s:%d: a condition tests %.*s, which the host's build may define and a "
                           "device would not see: add WEFT_FORWARD(%s) after WEFT_MODULE",
                           names->path, names->line, names->length, names->start, list.items);
    free(list.items);
    free(audit->certain.items);
    free(audit->unforwarded.items);
    return status;
}
