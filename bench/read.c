/* Reads one matrix file, and prints the seconds that took, the matrix's bytes, its entries and
 * the process's peak resident kilobytes. */
#include <weft/io.h>
#include <weft/queue.h>

#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>

int main(int count, char **arguments) {
    if (count != 2) {
        fprintf(stderr, "usage: %s MATRIX\n", arguments[0]);
        return 2;
    }
    weft_host_csr matrix;
    const double start = weft_seconds();
    if (weft_read_matrix(arguments[1], &matrix)) {
        fprintf(stderr, "%s\n", weft_message());
        return 2;
    }
    const double seconds = weft_seconds() - start;
    const int64_t entries = matrix.offsets[matrix.rows];
    const size_t bytes = (size_t)entries * (sizeof(int32_t) + weft_scalar_size(matrix.scalar)) +
                         (size_t)(matrix.rows + 1) * sizeof(int64_t);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%.6f %zu %" PRId64 " %ld\n", seconds, bytes, entries, usage.ru_maxrss);
    weft_host_csr_free(&matrix);
    return 0;
}
