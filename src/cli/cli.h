/* What the commands of `weft` share. */
#ifndef WEFT_CLI_H
#define WEFT_CLI_H

#include <weft/weft.h>

enum { EXIT_NOT_CONVERGED = 1, EXIT_BAD_INPUT = 2 };

/* Each takes the command's own name as argv[0], and returns the exit status. */
int solve_command(int argc, char **argv);
int devices_command(int argc, char **argv);
int info_command(int argc, char **argv);
int convert_command(int argc, char **argv);
int check_command(int argc, char **argv);
int bench_command(int argc, char **argv);
int precompile_command(int argc, char **argv);

static inline weft_status out_of_memory(void) {
    return weft_fail(WEFT_OUT_OF_MEMORY, "out of host memory");
}

/* ---- arguments.c ---- */

/* The exit status for `status`. The second also prints Weft's message if that is a failure. */
int exit_code(weft_status status);
int exit_status(weft_status status);

enum { MAX_OPTIONS = 128 }; /* of one command */

/* An option sets `*value` to its argument or, if it has no `placeholder`, to "". A table of them
 * ends with a NULL name. */
typedef struct {
    const char *name;
    char letter;
    const char *placeholder, *help;
    const char **value;
    const char *const *choices; /* optional, for the help; ended by NULL */
} cli_option;

/* Reads the options and exactly `count` operands. `usage` is the line after "weft". --help prints
 * it with the options and exits. */
weft_status parse_arguments(int argc, char **argv, const char *usage, const cli_option *options,
                            const char **operands, int count);

/* A whole number from 1 up. NULL gives `otherwise`. */
weft_status parse_count(const char *name, const char *text, int64_t otherwise, int64_t *count);

/* ---- input.c ---- */

/* Splits gallery:NAME:SIZE. The size of anything else, which is a file, is 0. */
enum { GALLERY_NAME_BYTES = 64 };
weft_status parse_source(const char *source, char problem[GALLERY_NAME_BYTES], int64_t *size);

/* Reads a file, or makes gallery:NAME:SIZE. */
weft_status load_matrix(const char *source, weft_host_csr *matrix);

/* Gives the host's arrays as device arrays: copies on a wide device, and themselves on the CPU. */
weft_status upload_csr(weft_queue *queue, const weft_host_csr *host, weft_csr *csr);
void release_csr(weft_queue *queue, const weft_csr *csr);

/* Waits for the queue, and reads a clock that stands still while kernels compile. */
weft_status read_clock(weft_queue *queue, double *seconds);

/* ---- json.c: one line on standard output. `key` is NULL inside an array and at the top. ---- */

void json_open(const char *key, char bracket);
void json_close(char bracket);
void json_string(const char *key, const char *value);
void json_integer(const char *key, int64_t value);
void json_real(const char *key, double value); /* null if it is not finite */
void json_bool(const char *key, bool value);

#endif
