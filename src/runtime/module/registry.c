/* The records that the module macros leave, and which module each belongs to. */
#include "runtime/module/module.h"

#include <stdlib.h>
#include <string.h>

static weft_unit *units;
static pthread_mutex_t units_lock = PTHREAD_MUTEX_INITIALIZER;

void weft_register(weft_unit *unit, weft_item *item) {
    pthread_mutex_lock(&units_lock);
    if (!unit->items) {
        unit->next = units;
        units = unit;
    }
    /* Constructors run in no promised order. */
    weft_item **place = &unit->items;
    while (*place && (*place)->order < item->order)
        place = &(*place)->next;
    item->unit = unit;
    item->next = *place;
    *place = item;
    pthread_mutex_unlock(&units_lock);
}

void weft_unregister(weft_unit *unit) {
    pthread_mutex_lock(&units_lock);
    weft_unit **place = &units;
    while (*place && *place != unit)
        place = &(*place)->next;
    if (*place)
        *place = unit->next;
    pthread_mutex_unlock(&units_lock);
}

/* The latest module before the item in its own file or, failing that, in any. */
const weft_item *weft_module_of(const weft_item *item) {
    const weft_item *in_file = NULL, *in_any = NULL;
    for (const weft_item *other = item->unit ? item->unit->items : item; other != item;
         other = other->next)
        if (other->kind == WEFT_ITEM_MODULE) {
            in_any = other;
            in_file = strcmp(other->file, item->file) ? in_file : other;
        }
    return in_file ? in_file : in_any;
}

/* Takes the text up to the next comma outside brackets and strings, if `split`, or else all. */
static weft_span_of_text next_in_list(weft_lexer *list, bool split) {
    weft_token token = weft_next_word(list);
    weft_span_of_text span = {token.start, 0};
    for (int depth = 0; token.kind != WEFT_TOKEN_END; token = weft_next_word(list)) {
        if (split && !depth && weft_token_is(&token, ","))
            break;
        depth += weft_bracket(&token);
        span.length = (int)(token.start + token.length - span.start);
    }
    return span;
}

/* The item holds a list of names and the list that they expanded to. An undefined one is itself. */
static weft_status add_macros(weft_source *source, const weft_item *item) {
    weft_lexer names = {item->name, item->file, 0}, values = {item->text, item->file, 0};
    const bool several = strchr(item->name, ',');
    while (*names.at) {
        weft_macro macro = {.name = next_in_list(&names, true)};
        macro.value = next_in_list(&values, several);
        macro.defined = macro.name.length != macro.value.length ||
                        memcmp(macro.name.start, macro.value.start, macro.name.length) != 0;
        if (!weft_push(&source->macros, macro))
            return weft_no_host_memory();
    }
    if (*values.at)
        return weft_fail(WEFT_COMPILE_ERROR,
                         "%s: one of WEFT_FORWARD(%s) holds a comma: forward it on its own",
                         item->file, item->name);
    return WEFT_OK;
}

weft_status weft_gather_source(const weft_item *module, weft_source *source) {
    *source = (weft_source){.name = module->name, .file = {module->file, module->text}};
    for (const weft_item *item = module->unit->items; item; item = item->next) {
        bool added = true;
        if (item->kind == WEFT_ITEM_MODULE || item->kind == WEFT_ITEM_HEADER) {
            const char *path = item->kind == WEFT_ITEM_MODULE ? item->file : item->name;
            added = weft_push(&source->headers, (weft_file){path, item->text});
        } else if (weft_module_of(item) != module)
            continue;
        else if (item->kind == WEFT_ITEM_KERNEL)
            added = weft_push(&source->kernels, (const weft_kernel *)item);
        else
            WEFT_TRY(add_macros(source, item));
        if (!added)
            return weft_no_host_memory();
    }
    return WEFT_OK;
}

void weft_source_free(weft_source *source) {
    free(source->headers.items);
    free(source->macros.items);
    free(source->kernels.items);
}

weft_status weft_each_module(weft_status (*visit)(const weft_item *module, const void *user),
                             const void *user) {
    /* Not under the lock: a visit may load a driver, and the loader holds its own lock while
     * constructors register. New units go to the head, so the walk stays valid. */
    pthread_mutex_lock(&units_lock);
    const weft_unit *unit = units;
    pthread_mutex_unlock(&units_lock);
    for (; unit; unit = unit->next)
        for (const weft_item *item = unit->items; item; item = item->next)
            if (item->kind == WEFT_ITEM_MODULE)
                WEFT_TRY(visit(item, user));
    return WEFT_OK;
}
