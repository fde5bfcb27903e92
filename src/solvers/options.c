/* The one table of solver options, for the C API and the command line. */
#include "solvers/option_table.h"
#include "solvers/solver.h"
#include "support/array.h"

#include <locale.h>
#include <stdlib.h>

const char *const weft_flag_names[] = {"false", "true", NULL};
static const char *const reuses[] = {"auto", "all", "pattern", "nothing", NULL};

static const weft_option general[] = {
    {"solver", CHOICE, offsetof(weft_options, solver), weft_method_names,
     .help = "the method (auto)"},
    {"precond", CHOICE, offsetof(weft_options, precond), weft_precond_names,
     .help = "the preconditioner (auto)"},
    {"tol", REAL, offsetof(weft_options, tol),
     .help = "the true relative residual to reach (1e-8)"},
    {"abs-tol", REAL, offsetof(weft_options, abs_tol),
     .help = "a residual norm that is enough too"},
    {"initial-tol", REAL, offsetof(weft_options, initial_tol),
     .help = "a part of the first guess's residual that is enough too"},
    {"max-iter", COUNT, offsetof(weft_options, max_iter),
     .help = "the most iterations (10 times the rows, and at least 10000)"},
    {"warm-start", FLAG, offsetof(weft_options, warm_start), weft_flag_names,
     .help = "true to start from x as given"},
    {"guess-history", COUNT, offsetof(weft_options, guess_history),
     .help = "the earlier solutions that improve a guess; 1 for none (6 with warm-start and amg)",
     1, MAX_GUESSES},
    {"reuse", CHOICE, offsetof(weft_options, reuse), reuses,
     .help = "what new values keep of the preconditioner: auto, all, pattern or nothing"},
    {0},
};

static const weft_option *const sections[] = {
    general, weft_krylov_section, weft_direct_section, weft_precond_section, weft_multigrid_section,
    NULL,
};

/* NULL outside the table. */
static const weft_option *row_at(int index) {
    for (const weft_option *const *section = sections; *section && index >= 0; ++section)
        for (const weft_option *entry = *section; entry->name; ++entry)
            if (index-- == 0)
                return entry;
    return NULL;
}

const char *weft_option_name(int index) {
    const weft_option *entry = row_at(index);
    return entry ? entry->name : NULL;
}

const char *weft_option_help(int index) {
    const weft_option *entry = row_at(index);
    return entry ? entry->help : NULL;
}

const char *const *weft_option_choices(int index) {
    const weft_option *entry = row_at(index);
    return entry ? entry->choices : NULL;
}

static const weft_option *find(const void *options, const char *name, const char *value) {
    if (!options || !name || !value) {
        weft_fail(WEFT_INVALID_VALUE, "the options, a name or a value is NULL");
        return NULL;
    }
    for (int i = 0; row_at(i); ++i)
        if (!strcmp(row_at(i)->name, name))
            return row_at(i);
    weft_fail(WEFT_INVALID_VALUE, "unknown option '%s': the options are", name);
    for (int i = 0; row_at(i); ++i)
        weft_fail(WEFT_INVALID_VALUE, "%s%s %s", weft_message(), i ? "," : "", row_at(i)->name);
    return NULL;
}

static bool is_in_range(const weft_option *entry, double number) {
    const double most = entry->most != 0 ? entry->most : entry->type == COUNT ? 0x1p62 : DBL_MAX;
    return number == 0 || (number >= entry->least && number <= most);
}

static weft_status refuse_number(const weft_option *entry, const char *value) {
    char range[64] = "above 0";
    if (entry->most != 0)
        snprintf(range, sizeof range, "from %g to %g", entry->least, entry->most);
    else if (entry->least != 0)
        snprintf(range, sizeof range, "of at least %g", entry->least);
    return weft_fail(WEFT_INVALID_VALUE,
                     "%s must be a %snumber %s (or 0 for the default), not '%s'", entry->name,
                     entry->type == COUNT ? "whole " : "", range, value);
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
    if (*end || end == value || !is_in_range(entry, number) ||
        (entry->type == COUNT && number != floor(number)))
        return refuse_number(entry, value);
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

static bool is_valid(const weft_option *entry, const weft_options *options) {
    const void *member = (const char *)options + entry->offset;
    if (!entry->choices)
        return is_in_range(entry, entry->type == REAL ? *(const double *)member
                                                      : (double)*(const int64_t *)member);
    unsigned choices = 0;
    while (entry->choices[choices])
        ++choices;
    return (unsigned)choice_of(entry, options) < choices;
}

weft_status weft_check_options(const weft_options *options) {
    for (const weft_option *const *section = sections; *section; ++section)
        for (const weft_option *entry = *section; entry->name; ++entry)
            if (!is_valid(entry, options))
                return weft_fail(WEFT_INVALID_VALUE, "option %s is out of range", entry->name);
    return WEFT_OK;
}
