/* A -D in the user's build is invisible to a device unless it is forwarded. If code uses it, the
 * device's compiler fails. If only an #if tests it, the two sides would differ in silence, so
 * every macro that a condition tests must be forwarded, or settled by the text: defined or
 * undefined on every path through the conditions before it. */
#include "runtime/module/module.h"

#include <stdlib.h>
#include <string.h>

enum { UNSETTLED = -1, MAX_EXPANSIONS = 8 };

/* ---- What the text settles ---- */

static void add_definition(weft_macro_audit *audit, weft_definition definition) {
    const size_t depth = audit->open.count;
    definition.depth = (int)depth;
    definition.branch = depth ? audit->open.items[depth - 1].branch : 0;
    audit->failed |= !weft_push(&audit->definitions, definition);
}

void weft_audit_own_definition(weft_macro_audit *audit, weft_lexer rest) {
    const weft_definition definition = {.name = weft_next_word(&rest), .body = {"", "", 0}};
    audit->failed |= !weft_push(&audit->definitions, definition);
}

/* An #error, which has no name, settles everything: the build does not go on from there. */
static bool settles(const weft_definition *definition, const weft_token *name) {
    return !definition->name.length || weft_same_token(&definition->name, name);
}

static bool is_settled_in_branch(const weft_macro_audit *audit, const weft_token *name, int depth,
                                 int branch) {
    for (size_t i = 0; i < audit->definitions.count; ++i) {
        const weft_definition *definition = &audit->definitions.items[i];
        if (definition->depth == depth && definition->branch == branch && settles(definition, name))
            return true;
    }
    return false;
}

static bool is_settled(const weft_macro_audit *audit, const weft_token *name) {
    for (size_t depth = 0; depth <= audit->open.count; ++depth)
        if (is_settled_in_branch(audit, name, (int)depth,
                                 depth ? audit->open.items[depth - 1].branch : 0))
            return true;
    return false;
}

/* What all branches settled, the enclosing one now does. */
static void close_condition(weft_macro_audit *audit) {
    const int depth = (int)audit->open.count;
    const weft_condition closed = audit->open.items[--audit->open.count];
    const size_t count = audit->definitions.count;
    for (size_t i = 0; i < count && closed.has_else; ++i) {
        const weft_definition definition = audit->definitions.items[i];
        bool everywhere = definition.depth == depth;
        for (int branch = 0; everywhere && branch <= closed.branch; ++branch)
            everywhere = is_settled_in_branch(audit, &definition.name, depth, branch);
        if (everywhere)
            add_definition(audit, (weft_definition){.name = definition.name, .body = {"", "", 0}});
    }
    for (size_t i = 0; i < count; ++i)
        if (audit->definitions.items[i].depth == depth)
            audit->definitions.items[i].depth = UNSETTLED;
}

/* ---- What conditions test ---- */

static bool is_forwarded(const weft_source *source, const weft_token *name) {
    for (size_t i = 0; i < source->macros.count; ++i) {
        const weft_span_of_text *known = &source->macros.items[i].name;
        if (known->length == name->length && !memcmp(known->start, name->start, name->length))
            return true;
    }
    return false;
}

/* The macros of compilers, of systems and of Weft differ on purpose. Others that start with one
 * underscore, such as _DEBUG, come from a build. */
static bool is_exempt(const weft_token *name) {
    static const char *const prefixes[] = {"__",   "WEFT_", "_OPEN",  "_MSC_",  "_MSVC_",
                                           "_WIN", "_M_",   "_POSIX", "_XOPEN", "_GNU_SOURCE",
                                           "_AIX", "_CRAY", "_LP64"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; ++i)
        if (!strncmp(name->start, prefixes[i], strlen(prefixes[i])))
            return true;
    return weft_token_is(name, "c_plusplus") || weft_token_is(name, "true") ||
           weft_token_is(name, "false");
}

/* `body` stands after a macro's name. */
static bool is_parameter(weft_lexer body, const weft_token *name) {
    if (*body.at != '(')
        return false;
    for (weft_token token;
         token = weft_next_word(&body), !weft_ends_line(&token) && !weft_token_is(&token, ")");)
        if (weft_same_token(&token, name))
            return true;
    return false;
}

static void audit_name(weft_macro_audit *audit, const weft_token *name) {
    if (is_exempt(name) || is_forwarded(audit->source, name) || is_settled(audit, name))
        return;
    for (size_t i = 0; i < audit->unforwarded.count; ++i)
        if (weft_same_token(&audit->unforwarded.items[i], name))
            return;
    audit->failed |= !weft_push(&audit->unforwarded, *name);
}

/* The arguments of __has_attribute and its kind are not macros. */
static void skip_query(weft_macro_audit *audit, const weft_token *query, weft_lexer *line) {
    if (!strncmp(query->start, "__has_include", 13) && !audit->file_query.length)
        audit->file_query = *query;
    for (weft_token token = *query; !weft_ends_line(&token) && !weft_token_is(&token, ")");)
        token = weft_next_word(line);
}

/* #ifdef and defined() ask about the name alone, not about what it stands for. */
static void audit_line(weft_macro_audit *audit, weft_lexer line, bool existence, int expansions) {
    const weft_lexer start = line;
    for (weft_token token; token = weft_next_word(&line), !weft_ends_line(&token);) {
        if (token.kind != WEFT_TOKEN_NAME || (expansions && is_parameter(start, &token)))
            continue;
        const bool expands = !existence;
        existence = weft_token_is(&token, "defined");
        if (expands && !strncmp(token.start, "__has_", 6))
            skip_query(audit, &token, &line);
        else if (!existence)
            audit_name(audit, &token);
        for (size_t i = 0; expands && expansions < MAX_EXPANSIONS && i < audit->definitions.count;
             ++i)
            if (weft_same_token(&audit->definitions.items[i].name, &token))
                audit_line(audit, audit->definitions.items[i].body, false, expansions + 1);
    }
}

/* As in `#ifndef MIN`, `#define MIN(a, b)`. Such a macro cannot be forwarded. */
static bool is_default_function(weft_lexer condition) {
    weft_token name;
    return weft_defines_if_absent(&condition, &name) && *condition.at == '(';
}

void weft_audit_directive(weft_macro_audit *audit, weft_directive directive, weft_lexer rest) {
    if (directive == WEFT_ENDIF && audit->open.count)
        close_condition(audit);
    else if (weft_ends_branch(directive) && audit->open.count) {
        weft_condition *condition = &audit->open.items[audit->open.count - 1];
        ++condition->branch;
        condition->has_else = directive == WEFT_ELSE;
    }
    if ((directive == WEFT_IF && !is_default_function(rest)) || directive == WEFT_ELIF)
        audit_line(audit, rest, weft_asks_if_defined(rest), 0);
    if (directive == WEFT_IF)
        audit->failed |= !weft_push(&audit->open, (weft_condition){0});
    /* A device does not take a host-only branch. */
    if (directive == WEFT_ERROR ||
        ((directive == WEFT_IF || directive == WEFT_ELIF) && weft_is_host_only(rest)))
        add_definition(audit, (weft_definition){.name.start = "", .body = {"", "", 0}});
    else if (directive == WEFT_DEFINE || directive == WEFT_UNDEF) {
        const weft_token name = weft_next_word(&rest);
        add_definition(audit, (weft_definition){.name = name, .body = rest});
    }
}

weft_status weft_judge_macros(const weft_macro_audit *audit) {
    const weft_token *query = &audit->file_query, *names = audit->unforwarded.items;
    if (audit->failed)
        return weft_no_host_memory();
    if (query->length)
        return weft_fail(WEFT_COMPILE_ERROR,
                         "%s:%d: a device has no files, so it would answer __has_include "
                         "differently: test a forwarded macro instead",
                         query->path, query->line);
    if (!audit->unforwarded.count)
        return WEFT_OK;
    weft_text list = {0};
    for (size_t i = 0; i < audit->unforwarded.count; ++i)
        weft_appendf(&list, "%s%.*s", i ? ", " : "", names[i].length, names[i].start);
    const weft_status status =
        list.failed
            ? weft_no_host_memory()
            : weft_fail(WEFT_COMPILE_ERROR,
                        "%s:%d: a condition tests %.*s, which the host's build may define and a "
                        "device would not see: add WEFT_FORWARD(%s) after WEFT_MODULE",
                        names->path, names->line, names->length, names->start, list.items);
    free(list.items);
    return status;
}

void weft_macro_audit_free(weft_macro_audit *audit) {
    free(audit->definitions.items);
    free(audit->open.items);
    free(audit->unforwarded.items);
}
