/* Reading a command's arguments, and giving its exit status. */
#include "cli.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>

enum { FIRST_CODE = 256, HELP_INDENT = 30, HELP_WIDTH = 100 };

/* Prints words from `column` on, and goes on under the descriptions when a line is full. */
static int print_words(int column, const char *text) {
    while (*text) {
        const int length = (int)strcspn(text, " ");
        if (column + 1 + length > HELP_WIDTH)
            column = printf("\n%*s", HELP_INDENT, "") - 1;
        column += printf(" %.*s", length, text);
        text += length + (text[length] != 0);
    }
    return column;
}

static void print_help(const char *usage, const cli_option *options) {
    printf("usage: weft %s\n", usage);
    for (const cli_option *option = options; option->name; ++option) {
        char form[64];
        const char letter[] = {'-', option->letter, ',', ' ', 0};
        snprintf(form, sizeof form, "  %s--%s %s", option->letter ? letter : "", option->name,
                 option->placeholder ? option->placeholder : "");
        print_words(printf("%-*s", HELP_INDENT, form), option->help);
        int column = HELP_WIDTH;
        for (const char *const *choice = option->choices; choice && *choice; ++choice) {
            snprintf(form, sizeof form, "%s%s%s", choice == option->choices ? "[" : "", *choice,
                     choice[1] ? "," : "]");
            column = print_words(column, form);
        }
        putchar('\n');
    }
}

static weft_status read_options(int argc, char **argv, const char *usage,
                                const cli_option *options) {
    struct option longs[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    char shorts[2 * MAX_OPTIONS + 3] = ":h";
    for (int i = 0, letters = 2; options[i].name; ++i) {
        longs[i + 1] =
            (struct option){options[i].name, options[i].placeholder != NULL, NULL, FIRST_CODE + i};
        if (options[i].letter)
            letters += sprintf(shorts + letters, "%c%s", options[i].letter,
                               options[i].placeholder ? ":" : "");
    }
    for (int code; (code = getopt_long(argc, argv, shorts, longs, NULL)) != -1;) {
        if (code == 'h') {
            print_help(usage, options);
            exit(0);
        }
        const char letter[] = {'-', (char)optopt, 0};
        if (code == ':' || code == '?')
            return weft_fail(WEFT_INVALID_VALUE, "%s '%s'; see weft %s --help",
                             code == ':' ? "a value must follow" : "unknown option",
                             optopt > 0 && optopt < FIRST_CODE ? letter : argv[optind - 1],
                             argv[0]);
        for (int i = 0; options[i].name; ++i)
            if (code == FIRST_CODE + i || code == options[i].letter)
                *options[i].value = options[i].placeholder ? optarg : "";
    }
    return WEFT_OK;
}

weft_status parse_arguments(int argc, char **argv, const char *usage, const cli_option *options,
                            const char **operands, int count) {
    WEFT_TRY(read_options(argc, argv, usage, options));
    if (argc - optind > count)
        return weft_fail(WEFT_INVALID_VALUE, "unexpected '%s'; usage: weft %s",
                         argv[optind + count], usage);
    if (argc - optind < count)
        return weft_fail(WEFT_INVALID_VALUE, "an argument is missing; usage: weft %s", usage);
    for (int i = 0; i < count; ++i)
        operands[i] = argv[optind + i];
    return WEFT_OK;
}

weft_status parse_count(const char *name, const char *text, int64_t otherwise, int64_t *count) {
    *count = otherwise;
    if (!text)
        return WEFT_OK;
    char *end;
    errno = 0;
    *count = strtoll(text, &end, 10);
    if (*end || errno || *count < 1)
        return weft_fail(WEFT_INVALID_VALUE, "%s must be a whole number from 1 up, not '%s'", name,
                         text);
    return WEFT_OK;
}

int exit_code(weft_status status) {
    return !status ? 0 : status == WEFT_NOT_CONVERGED ? EXIT_NOT_CONVERGED : EXIT_BAD_INPUT;
}

int exit_status(weft_status status) {
    if (status) {
        fflush(stdout);
        fprintf(stderr, "weft: %s\n", weft_message());
    }
    return exit_code(status);
}
