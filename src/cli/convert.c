/* weft convert */
#include "cli.h"

int convert_command(int argc, char **argv) {
    const char *paths[2], *dense = NULL;
    const cli_option options[] = {
        {"dense", 0, NULL, "convert a vector or dense array, not a sparse matrix", .value = &dense},
        {0}};
    weft_host_csr matrix = {0};
    weft_host_dense array = {0};
    weft_status status =
        parse_arguments(argc, argv, "convert FILE|gallery:NAME:SIZE OUT.mtx|OUT.petsc|OUT.csr[.gz]",
                        options, paths, 2);
    if (!status)
        status = dense ? weft_read_dense(paths[0], &array) : load_matrix(paths[0], &matrix);
    if (!status)
        status = dense ? weft_write_dense(paths[1], &array) : weft_write_matrix(paths[1], &matrix);
    weft_host_csr_free(&matrix);
    weft_host_dense_free(&array);
    return exit_status(status);
}
