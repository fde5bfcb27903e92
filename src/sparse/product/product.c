/* Choosing a matrix's form, and the products that go through it. */
#include "sparse/product/columns.h"
#include "sparse/ranks.h"
#include "sparse/vector/vector.h"

#define KERNELS "sparse/product/dots_kernels.h"
#include "sparse/each_scalar.h"

void weft_drop_form(weft_matrix *matrix) {
    if (matrix->kind && matrix->kind->release)
        matrix->kind->release(matrix);
    matrix->kind = NULL;
    matrix->form = NULL;
}

weft_status weft_build_form(weft_matrix *matrix, const weft_form *kind) {
    matrix->kind = kind;
    const weft_status status = kind->build(matrix);
    if (status)
        weft_drop_form(matrix);
    return status;
}

/* Below this a product is a matter of latency or of the cache, and no analysis would pay. */
bool weft_is_worth_compressing(const weft_matrix *matrix) {
    const weft_device_info *device = weft_device_describe(weft_queue_device(matrix->queue));
    const bool gpu = device->kind == WEFT_DEVICE_GPU;
    return gpu ? matrix->csr.rows >= 1 << 16 && matrix->csr.entries >= WEFT_LATENCY_BOUND_ENTRIES
               : matrix->csr.rows >= 1 << 11;
}

static weft_status choose_form(weft_matrix *matrix) {
    if (matrix->wanted)
        return weft_build_form(matrix, matrix->wanted);
    static const weft_form *const compact[] = {&weft_patterns_form, &weft_sliced_form};
    for (size_t i = 0; i < sizeof compact / sizeof *compact && weft_is_worth_compressing(matrix);
         ++i) {
        /* CSR needs no more memory, so lack of it is no failure. */
        const weft_status status = weft_build_form(matrix, compact[i]);
        if (status != WEFT_UNSUPPORTED && status != WEFT_OUT_OF_MEMORY)
            return status;
    }
    return weft_build_form(matrix, &weft_csr_form);
}

weft_status weft_matrix_analyse(weft_matrix *matrix) {
    WEFT_TRY(weft_check_matrix(matrix));
    if (matrix->kind && (matrix->boundary.rows || !weft_ghost_count(matrix->space)))
        return WEFT_OK;
    /* A guard may skip the product that this is for, but half a form would spoil all later ones. */
    const int32_t *guard = weft_queue_guard(matrix->queue, NULL);
    weft_status status = weft_find_boundary(matrix);
    status = status || matrix->kind ? status : choose_form(matrix);
    weft_queue_guard(matrix->queue, guard);
    return status;
}

size_t weft_csr_bytes(const weft_matrix *matrix) {
    const weft_csr *csr = &matrix->csr;
    return (csr->rows + 1) * csr->offset_bytes +
           csr->entries * (sizeof(int32_t) + weft_scalar_size(matrix->scalar));
}

const char *weft_matrix_format_name(const weft_matrix *matrix) {
    return (matrix->kind ? matrix->kind : &weft_csr_form)->name;
}

size_t weft_matrix_format_bytes(const weft_matrix *matrix) {
    return matrix->kind ? matrix->form_bytes : weft_csr_bytes(matrix);
}

weft_status weft_multiply(weft_matrix *matrix, const weft_product *product, double *dots) {
    WEFT_TRY(weft_matrix_analyse(matrix));
    if (matrix->boundary.count) {
        WEFT_TRY(weft_multiply_overlapped(matrix, product));
    } else {
        WEFT_TRY(
            weft_exchange(matrix->space, (void *)product->x, weft_scalar_size(matrix->scalar)));
        if (product->w && matrix->kind->fuses)
            return matrix->kind->multiply(matrix, product, dots);
        WEFT_TRY(matrix->kind->multiply(matrix, product, NULL));
    }
    if (!product->w)
        return WEFT_OK;
    return FOR_SCALAR(matrix->scalar, product_dots)(matrix->queue, weft_range(matrix->csr.rows),
                                                    product->w, product->y, DOT_POINTERS(dots));
}

weft_status weft_matrix_apply_add(weft_matrix *matrix, weft_c128 alpha, weft_vector x,
                                  weft_c128 beta, weft_vector y) {
    WEFT_TRY(weft_check_matrix(matrix));
    const weft_vector like_x = weft_vector_wrap(matrix->scalar, NULL, matrix->csr.cols, x.cols);
    const weft_vector like_y = weft_vector_wrap(matrix->scalar, NULL, matrix->csr.rows, x.cols);
    WEFT_TRY(weft_check_on_device(matrix->queue, "x", x, like_x));
    WEFT_TRY(weft_check_on_device(matrix->queue, "y", y, like_y));
    if (weft_vectors_overlap(x, y))
        return weft_fail(WEFT_INVALID_VALUE, "x and y overlap");
    if ((alpha.im != 0 || beta.im != 0) && !weft_is_complex(matrix->scalar))
        return weft_fail(WEFT_INVALID_VALUE, "the matrix is real, but a factor is not");
    int64_t j;
    WEFT_TRY(weft_multiply_columns(matrix, alpha, x, beta, y, &j));
    for (; j < x.cols; ++j) {
        weft_product product = {.x = weft_vector_column(x, j).values,
                                .y = weft_vector_column(y, j).values,
                                .alpha = alpha,
                                .beta = beta};
        product.z = beta.re != 0 || beta.im != 0 ? product.y : NULL;
        WEFT_TRY(weft_multiply(matrix, &product, NULL));
    }
    return WEFT_OK;
}

weft_status weft_matrix_apply(weft_matrix *matrix, weft_vector x, weft_vector y) {
    return weft_matrix_apply_add(matrix, weft_complex(1, 0), x, weft_czero(), y);
}
