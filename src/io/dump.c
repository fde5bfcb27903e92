/* Saving a system, with the command that solves it again. */
#include "sparse/matrix.h"
#include "support/array.h"
#include "support/output_file.h"

#include <weft/choice.h>
#include <weft/io.h>

#include <limits.h>
#include <stdlib.h>

typedef struct {
    bool has_guess;
    char options[2048];
} command;

static weft_status name_file(const char *stem, const char *ending, char path[PATH_MAX]) {
    return snprintf(path, PATH_MAX, "%s%s", stem, ending) < PATH_MAX
               ? WEFT_OK
               : weft_fail(WEFT_BAD_FILE, "the name of the dump is too long");
}

static weft_status dump_matrix(const char *stem, const weft_matrix *matrix) {
    char path[PATH_MAX];
    weft_host_csr host;
    WEFT_TRY(name_file(stem, ".mtx", path));
    WEFT_TRY(weft_matrix_to_host(matrix, &host));
    const weft_status status = weft_write_matrix(path, &host);
    weft_host_csr_free(&host);
    return status;
}

static weft_status dump_vector(const char *stem, const char *ending, weft_queue *queue,
                               weft_vector vector) {
    char path[PATH_MAX];
    WEFT_TRY(name_file(stem, ending, path));
    void *values = malloc(vector.rows * vector.cols * weft_scalar_size(vector.scalar) + 1);
    if (!values)
        return weft_no_host_memory();
    weft_status status = weft_vector_copy(
        queue, weft_vector_wrap(vector.scalar, values, vector.rows, vector.cols), vector);
    if (!status)
        status = weft_write_dense(
            path, &(weft_host_dense){vector.rows, vector.cols, vector.scalar, values});
    free(values);
    return status;
}

/* The script finds the files from its own name, so that no name needs quoting and they can move. */
static weft_status write_script(FILE *stream, const void *contents) {
    const command *line = contents;
    fprintf(stream,
            "#!/bin/sh\nstem=${0%%.sh}\n"
            "exec weft solve \"$stem.mtx\" --rhs \"${stem}_b.mtx\"%s %s \"$@\"\n",
            line->has_guess ? " --guess \"${stem}_guess.mtx\"" : "", line->options);
    return WEFT_OK;
}

weft_status weft_dump_system(const char *stem, const weft_matrix *matrix, weft_vector b,
                             const weft_vector *guess, const weft_options *options) {
    WEFT_TRY(weft_need_entries(matrix, "a dump"));
    if (!stem)
        return weft_fail(WEFT_INVALID_VALUE, "the name of the dump is NULL");
    if (matrix->space)
        return weft_fail(WEFT_UNSUPPORTED, "a dump needs the whole matrix on one rank");
    WEFT_TRY(weft_check_vector("b", b, matrix->scalar, matrix->csr.rows, b.cols));
    if (guess)
        WEFT_TRY(weft_check_vector("the guess", *guess, matrix->scalar, matrix->csr.cols, b.cols));
    command line = {.has_guess = guess != NULL};
    if (options)
        WEFT_TRY(weft_options_format(options, line.options, sizeof line.options));
    WEFT_TRY(dump_matrix(stem, matrix));
    WEFT_TRY(dump_vector(stem, "_b.mtx", matrix->queue, b));
    if (guess)
        WEFT_TRY(dump_vector(stem, "_guess.mtx", matrix->queue, *guess));
    char path[PATH_MAX];
    WEFT_TRY(name_file(stem, ".sh", path));
    return weft_replace_file(path, write_script, &line);
}
