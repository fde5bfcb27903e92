/* Scenarios for vectors, matrices, their formats and their operations. */
#include "trials.h"

#include "support/host_matrices.h"

#define ONE weft_complex(1, 0)
#define TWO weft_complex(2, 0)

static weft_vector filled_vector(int64_t rows, int64_t cols) {
    weft_vector x = {0};
    STEP(weft_vector_create(queue, WEFT_F64, rows, cols, &x));
    STEP(weft_fill_uniform(queue, WEFT_DOUBLE, x.values, rows * cols, 1, 2, 1, 0));
    return x;
}

/* Observes a matrix that was just made, and makes room for the next. */
static void consume(weft_matrix **matrix) {
    observe_matrix(*matrix);
    weft_matrix_destroy(*matrix);
    *matrix = NULL;
}

static weft_status identity(void *user, weft_queue *on_queue, const void *x, void *y) {
    (void)user;
    return weft_copy_async(on_queue, y, x, 2 * sizeof(double));
}

static void assemble(const void *setting __attribute__((unused))) {
    const int64_t rows[] = {2, 1, 2, 2}, columns[] = {2, 1, 1, 2};
    const double values[] = {1, 2, 3, 4}, new_values[] = {5, 0, 7, 8};
    const weft_entries entries = {2, 2, 4, WEFT_F64, rows, NULL, columns, values, 8, .base = 1};
    weft_matrix *a = NULL, *borrowed = NULL;
    weft_assembly *plan = NULL;
    STEP(weft_matrix_assemble(queue, &entries, &a, &plan));
    STEP(weft_assembly_update(plan, new_values));
    weft_assembly_destroy(plan);
    const weft_csr csr = a ? weft_matrix_csr(a) : (weft_csr){0};
    STEP(weft_matrix_borrow(queue, WEFT_F64, &csr, &borrowed));
    consume(&borrowed);
    consume(&a);
    const weft_host_csr unsorted = {
        2, 2, WEFT_F64, (int64_t[]){0, 3, 4}, (int32_t[]){1, 0, 1, 1}, (void *)values};
    STEP(weft_matrix_from_host(queue, &unsorted, &a));
    consume(&a);
    STEP(weft_matrix_from_dense(queue, WEFT_F64, 2, 2, WEFT_ROW_MAJOR, new_values, &a));
    consume(&a);

    weft_vector x = filled_vector(2, 1), y = filled_vector(2, 1);
    STEP(weft_matrix_from_operator(queue, &(weft_operator){2, 2, WEFT_F64, .apply = identity}, &a));
    STEP(weft_matrix_apply_add(a, TWO, x, ONE, y));
    observe(y.values, 2 * sizeof(double));
    weft_matrix_destroy(a);
    weft_vector_destroy(queue, &x);
    weft_vector_destroy(queue, &y);
}

FAULT_TEST(assembly) {
    fail_each_allocation("assembly", assemble, NULL);
}

static void use_vectors(const void *setting __attribute__((unused))) {
    weft_vector x = filled_vector(4, 2), y = filled_vector(4, 2);
    int32_t *order = NULL;
    weft_c128 dots[2] = {{0, 0}};
    double norms[2] = {0};
    STEP(weft_new_copy(queue, &order, ((const int32_t[]){2, 0, 3, 1}), 4));
    STEP(weft_vector_permute(queue, x, order));
    STEP(weft_vector_scatter(queue, y, x, order));
    STEP(weft_vector_gather(queue, x, y, order));
    STEP(weft_vector_dot(queue, x, y, dots));
    STEP(weft_vector_norm2(queue, x, norms));
    observe(dots, sizeof dots);
    observe(norms, sizeof norms);
    weft_free(queue, order);
    weft_vector_destroy(queue, &x);
    weft_vector_destroy(queue, &y);
}

FAULT_TEST(vectors) {
    fail_each_allocation("vectors", use_vectors, NULL);
}

typedef struct {
    weft_host_csr a;
    weft_format format;
} stored_matrix;

/* Forms sum in different orders, and one that finds no memory gives way to another. */
static void check_row_sums(weft_matrix *matrix, const weft_host_csr *a, double factor, int cols) {
    weft_vector x = filled_vector(a->cols, cols), y = filled_vector(a->rows, cols);
    double first = 0, wanted = 0, size = 0;
    STEP(weft_vector_fill(queue, ONE, x));
    STEP(weft_matrix_apply(matrix, x, y));
    STEP(weft_copy(queue, &first, y.values, sizeof first));
    for (int64_t k = 0; k < a->offsets[1]; ++k) {
        wanted += factor * ((const double *)a->values)[k];
        size += fabs(((const double *)a->values)[k]);
    }
    assert_true(given_up() || fabs(first - wanted) <= 1e-12 * size);
    weft_vector_destroy(queue, &x);
    weft_vector_destroy(queue, &y);
}

static void multiply_in_format(const void *setting) {
    const stored_matrix *stored = setting;
    weft_matrix *a = NULL;
    STEP(weft_matrix_from_host(queue, &stored->a, &a));
    STEP(weft_matrix_convert(a, stored->format));
    check_row_sums(a, &stored->a, 1, 1);
    STEP(weft_matrix_scale(a, WEFT_ALL_ENTRIES, TWO));
    check_row_sums(a, &stored->a, 2, 3);
    weft_matrix_destroy(a);
}

FAULT_TEST(formats) {
    stored_matrix stored = {.a = gallery_matrix("elastic", 2, WEFT_F64)};
    for (; weft_format_name(stored.format); ++stored.format)
        fail_each_allocation(weft_format_name(stored.format), multiply_in_format, &stored);
}

static int one_long_row(int64_t row) {
    return row ? 3 : 40000;
}

/* These are just large enough for the analysis to try its forms, except on a GPU. */
FAULT_TEST(compact_forms) {
    stored_matrix stored = {.a = random_matrix(WEFT_F64, 2100, 40000, one_long_row, 1)};
    fail_each_allocation("a long row", multiply_in_format, &stored);
    stored.a = gallery_matrix("poisson7", 16, WEFT_F64);
    fail_each_allocation("a grid", multiply_in_format, &stored);
    stored.a = gallery_matrix("cloud", 13, WEFT_F64);
    fail_each_allocation("no patterns", multiply_in_format, &stored);
}

static void combine(const void *host) {
    weft_matrix *a = NULL, *ap = NULL, *c = NULL;
    STEP(weft_matrix_from_host(queue, host, &a));
    STEP(weft_matrix_multiply(a, a, &c));
    STEP(weft_matrix_multiply_values(a, a, c));
    consume(&c);
    STEP(weft_matrix_triple_product(a, a, a, &ap, &c));
    STEP(weft_matrix_triple_product_values(a, a, a, ap, c));
    consume(&c);
    STEP(weft_matrix_add(ONE, a, TWO, ap, &c));
    consume(&c);
    STEP(weft_matrix_add_identity(a, ONE, &c));
    consume(&c);
    weft_matrix_destroy(ap);
    weft_matrix_destroy(a);
}

static void change_values(const void *host) {
    const int64_t rows = ((const weft_host_csr *)host)->rows;
    weft_vector x = filled_vector(rows, 1), y = filled_vector(rows, 1);
    weft_matrix *a = NULL;
    STEP(weft_matrix_from_host(queue, host, &a));
    STEP(weft_matrix_apply_transposed(a, WEFT_TRANSPOSE, ONE, x, ONE, y));
    STEP(weft_matrix_scale_by(a, &x, &x));
    STEP(weft_matrix_shift(a, WEFT_DIAGONAL, ONE));
    STEP(weft_matrix_inverse_diagonal(a, x));
    STEP(weft_matrix_apply_transposed(a, WEFT_TRANSPOSE, ONE, x, ONE, y));
    observe(y.values, rows * sizeof(double));
    consume(&a);
    weft_vector_destroy(queue, &x);
    weft_vector_destroy(queue, &y);
}

static void take_apart(const void *host) {
    const int64_t rows = ((const weft_host_csr *)host)->rows;
    weft_matrix *a = NULL, *c = NULL;
    int32_t *order = NULL, colours = 0;
    int64_t blocks = 0;
    weft_statistics statistics = {0};
    STEP(weft_matrix_from_host(queue, host, &a));
    STEP(weft_new(queue, &order, rows));
    STEP(weft_matrix_transpose(a, WEFT_TRANSPOSE, &c));
    consume(&c);
    STEP(weft_matrix_lower(a, 0, &c));
    consume(&c);
    STEP(weft_matrix_block(a, 1, 2, 3, 4, &c));
    consume(&c);
    STEP(weft_matrix_rcm(a, order));
    STEP(weft_matrix_permute(a, order, &c));
    consume(&c);
    STEP(weft_matrix_submatrix(a, order, 3, order, 4, &c));
    consume(&c);
    STEP(weft_matrix_colour(a, order, &colours));
    observe(order, rows * sizeof *order);
    STEP(weft_matrix_statistics(a, &statistics));
    observe(&statistics.dominant_rows, sizeof statistics.dominant_rows);
    STEP(weft_matrix_count_blocks(a, rows, &blocks));
    observe(&blocks, sizeof blocks);
    STEP(weft_matrix_write_picture(a, "A", scratch_path("a.svg")));
    weft_free(queue, order);
    weft_matrix_destroy(a);
}

FAULT_TEST(operations) {
    const weft_host_csr a = gallery_matrix("convect7", 2, WEFT_F64),
                        full = gallery_matrix("elastic", 3, WEFT_F64);
    fail_each_allocation("products and sums", combine, &a);
    if (test_device()->wide) {
        const weft_host_csr heavy = random_matrix(WEFT_F64, 2100, 2100, one_long_row, 1);
        fail_each_allocation("products by hashing", combine, &full);
        fail_each_allocation("products with a heavy row", combine, &heavy);
    }
    fail_each_allocation("new values", change_values, &a);
    fail_each_allocation("parts and orderings", take_apart, &a);
}
