#include "cli.h"

#include <errno.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"solve", solve_command, "solve A x = b"},
    {"devices", devices_command, "list the devices, and say why others are not available"},
    {"info", info_command, "describe a matrix, and draw its pattern"},
    {"convert", convert_command, "write a matrix in another file format"},
    {"check", check_command, "compile a kernel header with each GPU compiler"},
    {"bench", bench_command, "time the sparse product"},
    {"precompile", precompile_command, "fill a kernel cache, for machines with no GPU compiler"},
};

static void print_usage(FILE *stream) {
    fprintf(stream, "usage: weft COMMAND [--help]\n");
    for (size_t i = 0; i < sizeof commands / sizeof *commands; ++i)
        fprintf(stream, "  %-10s %s\n", commands[i].name, commands[i].summary);
}

static int run(int argc, char **argv) {
    const char *name = argc > 1 ? argv[1] : "";
    for (size_t i = 0; i < sizeof commands / sizeof *commands; ++i)
        if (!strcmp(name, commands[i].name))
            return commands[i].run(argc - 1, argv + 1);
    if (!strcmp(name, "--version"))
        puts("weft " WEFT_VERSION);
    else if (!strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help"))
        print_usage(stdout);
    else {
        if (*name)
            fprintf(stderr, "weft: unknown command '%s'\n", name);
        print_usage(stderr);
        return EXIT_BAD_INPUT;
    }
    return 0;
}

int main(int argc, char **argv) {
    weft_announce_compiling();
    const int status = run(argc, argv);
    if (fflush(stdout) || ferror(stdout))
        return exit_status(
            weft_fail(WEFT_BAD_FILE, "cannot write the output: %s", strerror(errno)));
    return status;
}
