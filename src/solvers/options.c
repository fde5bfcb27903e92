/* The one table of solver options, for the C API and the command line. */
#include "solvers/option_table.h"
#include "solvers/solver.h"
#include "support/array.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>

static const char *const methods[] = {"auto", "cg", "bicgstab", NULL};
static const char *const preconditioners[] = {"auto", "none", "jacobi", NULL};
static const char *const flags[] = {"false", "true", NULL};

static const weft_option table[] = {
    {"solver", CHOICE, offsetof(weft_options, solver), methods, "auto, cg or bicgstab"},
    {"precond", CHOICE, offsetof(weft_options, precond), preconditioners, "auto, none or jacobi"},
    {"tol", REAL, offsetof(weft_options, tol), NULL, "the true relative residual to reach (1e-8)"},
    {"max-iter", COUNT, offsetof(weft_options, max_iter), NULL,
     "the most iterations (10 times the rows, and at least 10000)"},
    {"warm-start", FLAG, offsetof(weft_options, warm_start), flags,
     "true to start from x as given"},
};
enum { OPTIONS = sizeof table / sizeof *table };

const char *weft_option_name(int index) {
    return index >= 0 && index < OPTIONS ? table[index].name : NULL;
}

const char *weft_option_help(int index) {
    return index >= 0 && index < OPTIONS ? table[index].help : NULL;
}

static const weft_option *find(const void *options, const char *name, const char *value) {
    if (!options || !name || !value) {
        weft_fail(WEFT_INVALID_VALUE, "the options, a name or a value is NULL");
        return NULL;
    }
    for (int i = 0; i < OPTIONS; ++i)
        if (!strcmp(table[i].name, name))
            return &table[i];
    weft_fail(WEFT_INVALID_VALUE, "unknown option '%s': the options are", name);
    for (int i = 0; i < OPTIONS; ++i)
        weft_fail(WEFT_INVALID_VALUE, "%s%s %s", weft_message(), i ? "," : "", table[i].name);
    return NULL;
}

static weft_status set_choice(const weft_option *entry, void *member, const char *value) {
    for (int i = 0; entry->choices[i]; ++i)
        if (!strcmp(entry->choices[i], value)) {
            if (entry->type == FLAG)
                *(bool *)member = i;
            else
                memcpy(member, &i, sizeof i);
            return WEFT_OK;
        }
    weft_fail(WEFT_INVALID_VALUE, "unknown %s '%s': the choices are", entry->name, value);
    for (int i = 0; entry->choices[i]; ++i)
        weft_fail(WEFT_INVALID_VALUE, "%s%s %s", weft_message(), i ? "," : "", entry->choices[i]);
    return WEFT_INVALID_VALUE;
}

/* Counts are read as reals too, so that 1e6 is one. */
static weft_status set_number(const weft_option *entry, void *member, const char *value) {
    const locale_t plain = newlocale(LC_ALL_MASK, "C", 0);
    if (!plain)
        return weft_no_host_memory();
    char *end;
    const double number = strtod_l(value, &end, plain);
    freelocale(plain);
    if (*end || !(number > 0 && number < 0x1p62) ||
        (entry->type == COUNT && number != floor(number)))
        return weft_fail(WEFT_INVALID_VALUE, "%s must be a %snumber above 0, not '%s'", entry->name,
                         entry->type == COUNT ? "whole " : "", value);
    if (entry->type == COUNT)
        *(int64_t *)member = (int64_t)number;
    else
        *(double *)member = number;
    return WEFT_OK;
}

weft_status weft_options_set(weft_options *options, const char *name, const char *value) {
    const weft_option *entry = find(options, name, value);
    if (!entry)
        return WEFT_INVALID_VALUE;
    void *member = (char *)options + entry->offset;
    return entry->choices ? set_choice(entry, member, value) : set_number(entry, member, value);
}

/* The fewest digits that read back to the same number. */
static weft_status format_real(double number, char *text, size_t capacity) {
    const locale_t plain = newlocale(LC_ALL_MASK, "C", 0);
    if (!plain)
        return weft_no_host_memory();
    const locale_t callers = uselocale(plain);
    int digits = 1;
    do
        snprintf(text, capacity, "%.*g", digits, number);
    while (strtod(text, NULL) != number && ++digits <= DBL_DECIMAL_DIG);
    uselocale(callers);
    freelocale(plain);
    return WEFT_OK;
}

static int choice_of(const weft_option *entry, const weft_options *options) {
    const char *member = (const char *)options + entry->offset;
    int choice = 0;
    if (entry->type == FLAG)
        return *(const bool *)member;
    memcpy(&choice, member, sizeof choice);
    return choice;
}

weft_status weft_options_get(const weft_options *options, const char *name, char *value,
                             size_t capacity) {
    const weft_option *entry = find(options, name, value);
    if (!entry)
        return WEFT_INVALID_VALUE;
    WEFT_TRY(weft_check_options(options));
    const void *member = (const char *)options + entry->offset;
    char text[32];
    if (entry->type == REAL)
        WEFT_TRY(format_real(*(const double *)member, text, sizeof text));
    else if (entry->type == COUNT)
        snprintf(text, sizeof text, "%" PRId64, *(const int64_t *)member);
    else
        snprintf(text, sizeof text, "%s", entry->choices[choice_of(entry, options)]);
    if (strlen(text) >= capacity)
        return weft_fail(WEFT_INVALID_VALUE, "%s needs %zu bytes", name, strlen(text) + 1);
    memcpy(value, text, strlen(text) + 1);
    return WEFT_OK;
}

weft_status weft_check_options(const weft_options *options) {
    for (const weft_option *entry = table; entry < table + OPTIONS; ++entry) {
        const void *member = (const char *)options + entry->offset;
        unsigned choices = 0;
        while (entry->choices && entry->choices[choices])
            ++choices;
        const bool valid = entry->choices        ? (unsigned)choice_of(entry, options) < choices
                           : entry->type == REAL ? *(const double *)member >= 0
                                                 : *(const int64_t *)member >= 0;
        if (!valid)
            return weft_fail(WEFT_INVALID_VALUE, "option %s is out of range", entry->name);
    }
    return WEFT_OK;
}
