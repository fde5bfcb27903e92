/* Takes one matrix through all eight formats and multiplies in each. Kernels of its own also read
 * the raw DENSE, ELL and DIA arrays with the index helpers. Exits 0 only if everything agrees. */
#include <weft/kernel/layouts.h>
WEFT_MODULE(matrix_formats)

WEFT_KERNEL(dense_product, (weft_dense, a), (const double *, x), (double *, y)) {
    const double *values = (const double *)a.values;
    WEFT_FOR(i) {
        y[i] = 0;
        for (int64_t j = 0; j < a.cols; ++j)
            y[i] += values[weft_dense_index(i, j, a.rows, a.cols)] * x[j];
    }
}

WEFT_KERNEL(ell_product, (weft_ell, a), (const double *, x), (double *, y)) {
    const double *values = (const double *)a.values;
    WEFT_FOR(row) {
        y[row] = 0;
        for (int64_t slot = 0; slot < a.width; ++slot) {
            const int64_t k = weft_ell_index(row, slot, a.rows, a.width);
            if (a.columns[k] >= 0)
                y[row] += values[k] * x[a.columns[k]];
        }
    }
}

WEFT_KERNEL(dia_product, (weft_dia, a), (const double *, x), (double *, y)) {
    const double *values = (const double *)a.values;
    WEFT_FOR(row) {
        y[row] = 0;
        for (int64_t slot = 0; slot < a.diagonals; ++slot) {
            const int64_t column = row + a.offsets[slot];
            if (column >= 0 && column < a.cols)
                y[row] += values[weft_dia_index(row, slot, a.rows, a.diagonals)] * x[column];
        }
    }
}
WEFT_END_MODULE

#include <weft/assembly.h>
#include <weft/formats.h>

enum { N = 600, LINKS = 3, MAX_ENTRIES = 2 * LINKS * N };

/* Small integers throughout, so that every order of summation gives the same answer. */
static double host_x[N], expected[N];

/* An unsymmetric matrix with rows of several lengths. Its diagonal is the sum of repeats. */
static weft_status assemble(weft_queue *queue, weft_matrix **matrix) {
    static int32_t row[MAX_ENTRIES], column[MAX_ENTRIES];
    static double value[MAX_ENTRIES];
    static const int reach[LINKS] = {1, -7, 40};
    int count = 0;
    for (int link = 0; link < LINKS; ++link)
        for (int i = 0; i < N; i += link + 1) {
            const double weight = 1 + (i + link) % 5;
            row[count] = i, column[count] = i, value[count++] = weight + 1;
            row[count] = i, column[count] = (i + reach[link] + N) % N, value[count++] = -weight;
        }
    for (int i = 0; i < N; ++i)
        host_x[i] = i * i % 17 - 8;
    for (int k = 0; k < count; ++k)
        expected[row[k]] += value[k] * host_x[column[k]];
    const weft_entries entries = {.rows = N,
                                  .cols = N,
                                  .count = count,
                                  .scalar = WEFT_F64,
                                  .row_indices = row,
                                  .columns = column,
                                  .values = value,
                                  .index_bytes = sizeof *row};
    return weft_matrix_assemble(queue, &entries, matrix, NULL);
}

/* Also spoils y, so that the next product cannot pass by doing nothing. */
static weft_status compare(weft_queue *queue, double *y, const char *product) {
    static double result[N];
    WEFT_TRY(weft_copy(queue, result, y, sizeof result));
    for (int i = 0; i < N; ++i)
        if (result[i] != expected[i])
            return weft_fail(WEFT_INVALID_VALUE, "row %d of %s is %g, not %g", i, product,
                             result[i], expected[i]);
    printf(", %s agrees", product);
    return weft_vector_fill(queue, weft_complex(NAN, 0), weft_vector_of(y, N));
}

static weft_status read_raw_arrays(weft_queue *queue, weft_matrix *matrix, double *x, double *y) {
    weft_dense dense;
    weft_ell ell;
    weft_dia dia;
    switch (weft_matrix_format(matrix)) {
    case WEFT_FORMAT_DENSE:
        WEFT_TRY(weft_matrix_dense(matrix, &dense));
        WEFT_TRY(dense_product(queue, weft_range(N), dense, x, y));
        break;
    case WEFT_FORMAT_ELL:
        WEFT_TRY(weft_matrix_ell(matrix, &ell));
        WEFT_TRY(ell_product(queue, weft_range(N), ell, x, y));
        break;
    case WEFT_FORMAT_DIA:
        WEFT_TRY(weft_matrix_dia(matrix, &dia));
        WEFT_TRY(dia_product(queue, weft_range(N), dia, x, y));
        break;
    default:
        return WEFT_OK;
    }
    return compare(queue, y, "our kernel on its arrays");
}

static weft_status try_formats(weft_queue *queue, weft_matrix *matrix, double *x, double *y) {
    WEFT_TRY(weft_copy(queue, x, host_x, sizeof host_x));
    for (weft_format format = WEFT_FORMAT_DENSE; format <= WEFT_FORMAT_HYB; ++format) {
        WEFT_TRY(weft_matrix_convert(matrix, format));
        printf("%-5s %7zu bytes", weft_format_name(format), weft_matrix_format_bytes(matrix));
        WEFT_TRY(weft_matrix_apply(matrix, weft_vector_of(x, N), weft_vector_of(y, N)));
        WEFT_TRY(compare(queue, y, "Weft's product"));
        WEFT_TRY(read_raw_arrays(queue, matrix, x, y));
        printf("\n");
    }
    return WEFT_OK;
}

int main(void) {
    weft_queue *queue;
    weft_matrix *matrix;
    double *x, *y;
    if (weft_queue_create(NULL, &queue) || assemble(queue, &matrix) || weft_new(queue, &x, N) ||
        weft_new(queue, &y, N) || try_formats(queue, matrix, x, y))
        return fprintf(stderr, "\nmatrix_formats: %s\n", weft_message()), 1;
    weft_free(queue, x);
    weft_free(queue, y);
    weft_matrix_destroy(matrix);
    weft_queue_destroy(queue);
    return 0;
}
