#include <weft/host_matrix.h>

#include <stdlib.h>

size_t weft_scalar_size(weft_scalar scalar) {
    return scalar == WEFT_F32 ? 4 : scalar == WEFT_C128 ? 16 : 8;
}

void weft_host_csr_free(weft_host_csr *matrix) {
    free(matrix->offsets);
    free(matrix->columns);
    free(matrix->values);
    *matrix = (weft_host_csr){0};
}

void weft_host_dense_free(weft_host_dense *matrix) {
    free(matrix->values);
    *matrix = (weft_host_dense){0};
}
