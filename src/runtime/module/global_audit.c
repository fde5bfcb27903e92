/* A device would get its own copy of a mutable global, and the two would drift apart in silence.
 * Device compilers accept that, so this follows names from the kernels through functions, macros
 * and initialisers, and refuses the first such variable that it reaches. */
#include "runtime/module/outline.h"

#include <stdlib.h>

typedef struct {
    const weft_outline *outline;
    bool *reached; /* for each entity */
} auditor;

static weft_status refuse(const weft_token *use) {
    return weft_fail(WEFT_COMPILE_ERROR,
                     "%s:%d: '%.*s' is a mutable global, of which a device would get a separate "
                     "copy: make it const, or pass it as an argument",
                     use->path, use->line, use->length, use->start);
}

static bool is_member(const weft_outline *outline, size_t at) {
    return weft_is_among(outline, at - 1, ". struct union enum") ||
           (weft_is_among(outline, at - 1, ">") && weft_is_among(outline, at - 2, "-") &&
            !weft_is_among(outline, at - 3, "-"));
}

/* The opening bracket around a token, or the entity's start. */
static size_t enclosing(const weft_outline *outline, const weft_entity *entity, size_t at) {
    for (int depth = 0; at > entity->begin && depth <= 0;)
        depth += weft_bracket(&outline->tokens.items[--at]);
    return at;
}

/* Whether a type stands before the name. `a * b` counts only at the start of a statement. */
static bool follows_type(const weft_outline *outline, size_t at) {
    size_t type = at - 1;
    while (weft_is_among(outline, type, "*"))
        --type;
    if (!weft_is_name(outline, type) || weft_is_among(outline, type, "return else case sizeof do"))
        return false;
    return type == at - 1 || weft_is_among(outline, type, "const") ||
           weft_is_among(outline, type - 1, "; { } const struct unsigned");
}

/* A loop's variable lasts to the end of the statement after its brackets. */
static size_t end_of_statement(const weft_outline *outline, size_t at, size_t limit) {
    while (at < limit && !weft_is_among(outline, at, "; {"))
        at = weft_past(outline, at);
    return weft_past(outline, at);
}

/* If the name at `at` declares a parameter or a local variable, the end of its scope. Else 0. */
static size_t end_of_scope(const weft_outline *outline, const weft_entity *entity, size_t at) {
    const size_t head = entity->begin + (entity->kind == WEFT_ROOT);
    const size_t head_end = weft_is_among(outline, head, "(") ? weft_past(outline, head) : head;
    const bool has_parameters =
        entity->kind == WEFT_MACRO
            ? outline->tokens.items[head].start == outline->tokens.items[entity->name].start +
                                                       outline->tokens.items[entity->name].length
            : head_end < entity->end;
    if (has_parameters && at < head_end)
        return entity->end;
    const size_t open = enclosing(outline, entity, at);
    if (!follows_type(outline, at) &&
        !weft_is_among(outline, open - 1, "WEFT_FOR WEFT_FOR_SIMD WEFT_TEAMS WEFT_LANES"))
        return 0;
    const size_t close = weft_past(outline, open);
    return weft_is_among(outline, open, "(") ? end_of_statement(outline, close, entity->end)
                                             : close;
}

static bool is_shadowed(const weft_outline *outline, const weft_entity *entity, size_t use) {
    for (size_t at = entity->begin; at <= use; ++at)
        if (weft_same_token(&outline->tokens.items[at], &outline->tokens.items[use]) &&
            !is_member(outline, at) && end_of_scope(outline, entity, at) > use)
            return true;
    return false;
}

static weft_status audit_entity(auditor *audit, size_t index);

static weft_status follow_name(auditor *audit, const weft_entity *user, size_t at) {
    const weft_outline *outline = audit->outline;
    const weft_token *tokens = outline->tokens.items;
    for (size_t i = 0; i < outline->entities.count; ++i) {
        const weft_entity *entity = &outline->entities.items[i];
        if (entity->kind == WEFT_ROOT || !weft_same_token(&tokens[entity->name], &tokens[at]))
            continue;
        if (entity->kind != WEFT_VARIABLE)
            WEFT_TRY(audit_entity(audit, i));
        else if (!is_shadowed(outline, user, at))
            return refuse(&tokens[at]);
    }
    return WEFT_OK;
}

/* A pasted name could be any function's. */
static weft_status follow_pasted_name(auditor *audit) {
    for (size_t i = 0; i < audit->outline->entities.count; ++i)
        if (audit->outline->entities.items[i].kind == WEFT_FUNCTION)
            WEFT_TRY(audit_entity(audit, i));
    return WEFT_OK;
}

/* A static variable in a function is a global too. In a macro, it may be one at file scope. */
static weft_status audit_storage(const weft_outline *outline, const weft_entity *within,
                                 size_t at) {
    bool constant = weft_is_among(outline, at - 1, "const");
    const weft_entity declared = weft_scan_declarator(outline, at, &constant);
    return declared.kind == WEFT_VARIABLE && declared.name < within->end &&
                   (within->kind != WEFT_MACRO || declared.end < within->end)
               ? refuse(&outline->tokens.items[declared.name])
               : WEFT_OK;
}

static weft_status audit_entity(auditor *audit, size_t index) {
    const weft_outline *outline = audit->outline;
    const weft_entity *entity = &outline->entities.items[index];
    if (audit->reached[index])
        return WEFT_OK;
    audit->reached[index] = true;
    for (size_t at = entity->begin; at < entity->end; ++at)
        if (weft_is_among(outline, at, "static extern"))
            WEFT_TRY(audit_storage(outline, entity, at));
        else if (weft_is_among(outline, at, "#") && weft_is_among(outline, at + 1, "#"))
            WEFT_TRY(follow_pasted_name(audit));
        else if (weft_is_name(outline, at) && !is_member(outline, at))
            WEFT_TRY(follow_name(audit, entity, at));
    return WEFT_OK;
}

/* After a bare macro, such as END_DECLS, a kernel has the shape of a function. */
static bool is_kernel(const weft_outline *outline, const weft_entity *entity) {
    return entity->kind == WEFT_ROOT ||
           weft_is_among(outline, entity->name, "WEFT_KERNEL WEFT_TUNED_KERNEL");
}

weft_status weft_audit_globals(const weft_token *code, size_t count,
                               const weft_macro_audit *macros) {
    weft_outline outline = weft_make_outline(code, count, macros);
    auditor audit = {&outline, calloc(outline.entities.count + 1, sizeof(bool))};
    weft_status status = outline.failed || !audit.reached ? weft_no_host_memory() : WEFT_OK;
    for (size_t i = 0; i < outline.entities.count && !status; ++i)
        if (is_kernel(&outline, &outline.entities.items[i]))
            status = audit_entity(&audit, i);
    free(audit.reached);
    weft_outline_free(&outline);
    return status;
}
