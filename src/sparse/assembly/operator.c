/* Matrix-free matrices: a form whose product is a user's function, and whose data is room for its
 * result. */
#define WEFT_SINGLE_ISA 1
#include "sparse/assembly/assembly.h"
#include "sparse/host_arrays.h"

#define KERNELS "sparse/assembly/operator_kernels.h"
#include "sparse/each_scalar.h"

static weft_status build(weft_matrix *matrix) {
    matrix->form_bytes = matrix->csr.rows * weft_scalar_size(matrix->scalar);
    return weft_new_values(matrix, matrix->csr.rows, &matrix->form);
}

static void release(weft_matrix *matrix) {
    weft_free(matrix->queue, matrix->form);
}

static weft_status call_user(const weft_matrix *matrix, const void *x, void *y) {
    const weft_status waited = matrix->recordable ? WEFT_OK : weft_wait(matrix->queue);
    if (waited)
        return weft_fail(waited, "waiting to call an operator that is not recordable: %s",
                         weft_message());
    return matrix->apply(matrix->user, matrix->queue, x, y);
}

static bool is_guarded(weft_queue *queue) {
    const int32_t *flag = weft_queue_guard(queue, NULL);
    weft_queue_guard(queue, flag);
    return flag;
}

static weft_status multiply(weft_matrix *matrix, const weft_product *product, double *dots) {
    /* A guard stops only kernels, so under one the function is kept away from y. */
    if (product->alpha.re == 1 && product->alpha.im == 0 && !product->z && !dots &&
        !is_guarded(matrix->queue))
        return call_user(matrix, product->x, product->y);
    WEFT_TRY(call_user(matrix, product->x, matrix->form));
    return LAUNCH_EITHER(matrix, finish, weft_range(matrix->csr.rows), matrix->form, product, dots);
}

static const weft_form operator_form = {
    .name = "matrix-free", .build = build, .release = release, .multiply = multiply, .fuses = true};

weft_status weft_check_operator(const weft_matrix *matrix) {
    const int64_t count = weft_min(matrix->csr.rows, matrix->csr.cols);
    if (!matrix->diagonal || !count)
        return WEFT_OK;
    WEFT_TRY(weft_check_reachable(matrix->queue, "the diagonal", matrix->diagonal));
    int64_t row;
    WEFT_TRY(weft_find_not_finite(matrix->queue, matrix->scalar, matrix->diagonal, count, &row));
    if (row < count)
        return weft_fail(WEFT_INVALID_VALUE, "entry %" PRId64 " of the diagonal is NaN or infinite",
                         row);
    return WEFT_OK;
}

weft_status weft_matrix_from_operator(weft_queue *queue, const weft_operator *op,
                                      weft_matrix **matrix) {
    WEFT_TRY(weft_check_making(queue, op, matrix));
    WEFT_TRY(weft_host_check_shape(op->rows, op->cols, op->scalar));
    if (!op->apply)
        return weft_fail(WEFT_INVALID_VALUE, "the operator has no apply function");
    const weft_csr sizes = {.rows = op->rows, .cols = op->cols, .offset_bytes = sizeof(int64_t)};
    weft_matrix *made;
    WEFT_TRY(weft_matrix_adopt(queue, op->scalar, &sizes, &made));
    made->matrix_free = true;
    made->recordable = op->recordable;
    made->apply = op->apply;
    made->user = op->user;
    made->diagonal = op->diagonal;
    made->wanted = &operator_form;
    weft_status status = weft_check_operator(made);
    status = status ? status : weft_build_form(made, made->wanted);
    if (status)
        weft_matrix_destroy(made);
    else
        *matrix = made;
    return status;
}
