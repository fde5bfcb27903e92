/* weft check */
#include "cli.h"

#include <getopt.h>
#include <stdlib.h>

static const char usage[] = "usage: weft check KERNELS.h [-I DIR]... [-D NAME[=VALUE]]...";

static void report(const char *compiler, weft_status status, void *refusals) {
    if (status && status != WEFT_INVALID_DEVICE) {
        fflush(stdout);
        fprintf(stderr, "%s: %s\n", compiler, weft_message());
        ++*(int *)refusals;
    } else
        printf("%s: %s%s\n", compiler, status ? "skipped: " : "ok", status ? weft_message() : "");
}

/* These options repeat, so they are not read as the other commands' are. */
static weft_status check(int argc, char **argv, char **options, int *refusals) {
    static const struct option longs[] = {{"help", no_argument, NULL, 'h'}, {0}};
    for (int code, count = 0; (code = getopt_long(argc, argv, ":hI:D:", longs, NULL)) != -1;
         ++count) {
        if (code == 'h') {
            puts(usage);
            return WEFT_OK;
        }
        if (code != 'I' && code != 'D')
            return weft_fail(WEFT_INVALID_VALUE, "cannot use '%s'; %s", argv[optind - 1], usage);
        char *option;
        if (asprintf(&option, "-%c%s", code, optarg) < 0)
            return out_of_memory();
        options[count] = option;
    }
    if (argc - optind != 1)
        return weft_fail(WEFT_INVALID_VALUE, "%s", usage);
    return weft_check_file(argv[optind], (const char *const *)options, report, refusals);
}

int check_command(int argc, char **argv) {
    int refusals = 0;
    char **options = calloc(argc + 1, sizeof *options);
    const weft_status status = options ? check(argc, argv, options, &refusals) : out_of_memory();
    for (int i = 0; options && options[i]; ++i)
        free(options[i]);
    free(options);
    return refusals ? EXIT_BAD_INPUT : exit_status(status);
}
