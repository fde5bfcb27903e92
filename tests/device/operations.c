/* Transposes, sums, changes in place, parts and statistics, against dense arrays on the host. */
#include "support/operations.h"

/* Row-major. An entry that is not stored is 0. */
typedef struct {
    int64_t rows, cols;
    exact *values;
    bool *stored;
} dense;

static dense new_dense(int64_t rows, int64_t cols) {
    return (dense){rows, cols, host_array(rows * cols * sizeof(exact)), host_array(rows * cols)};
}

static dense dense_of(const weft_host_csr *a) {
    const dense d = new_dense(a->rows, a->cols);
    for (int64_t row = 0; row < a->rows; ++row)
        for (int64_t k = a->offsets[row]; k < a->offsets[row + 1]; ++k) {
            assert_true(a->columns[k] >= (k > a->offsets[row] ? a->columns[k - 1] + 1 : 0));
            d.values[row * a->cols + a->columns[k]] = get_value(a->scalar, a->values, k);
            d.stored[row * a->cols + a->columns[k]] = true;
        }
    return d;
}

static void assert_near(weft_scalar scalar, exact got, exact wanted) {
    const double _Complex error = got - wanted;
    const double size = 1 + fabs(creal(wanted)) + fabs(cimag(wanted));
    if (!(fabs(creal(error)) + fabs(cimag(error)) <= 16 * epsilon_of(scalar) * size))
        fail_msg("%g%+gi is not %g%+gi", creal(got), cimag(got), creal(wanted), cimag(wanted));
}

/* The matrix is `height` x `width`, stores (i, j) where `has` holds, and there it is `value`. */
#define ASSERT_ENTRIES(matrix, height, width, has, value)             \
    do {                                                              \
        const weft_host_csr host_ = downloaded(matrix);               \
        const dense got_ = dense_of(&host_);                          \
        assert_true(got_.rows == (height) && got_.cols == (width));   \
        for (int64_t i = 0; i < got_.rows; ++i)                       \
            for (int64_t j = 0; j < got_.cols; ++j) {                 \
                assert_true(HAS(got_, i, j) == (has));                \
                if (HAS(got_, i, j))                                  \
                    assert_near(host_.scalar, AT(got_, i, j), value); \
            }                                                         \
    } while (0)
#define AT(d, i, j) (d).values[(i) * (d).cols + (j)]
#define HAS(d, i, j) (d).stored[(i) * (d).cols + (j)]

static int mixed(int64_t row) {
    return row % 17 == 3 ? 1000 : (int)(test_random(row) % 7);
}

typedef struct {
    weft_host_csr host;
    dense d;
    weft_matrix *matrix;
    int64_t rows, cols;
    weft_c128 factor; /* complex if the matrix is */
    exact number;     /* the same */
} sample;

/* Runs a check on each type and shape, in both layouts. */
static void for_samples(void (*check)(sample)) {
    static const int64_t shapes[][2] = {{0, 0}, {0, 3},   {3, 0},   {1, 9},
                                        {9, 1}, {40, 40}, {75, 31}, {21, 600}};
    for (int s = 0; s < 4; ++s)
        for (size_t i = 0; i < sizeof shapes / sizeof *shapes; ++i) {
            const weft_host_csr a =
                random_matrix(all_scalars[s], shapes[i][0], shapes[i][1], mixed, i);
            const double im = s < 2 ? 0 : 0.5;
            check((sample){a, dense_of(&a), (s + i) % 2 ? borrowed(&a) : uploaded(&a), a.rows,
                           a.cols, weft_complex(-1.5, im), -1.5 + im * I});
            release_matrices();
        }
}

static weft_vector vector_of(weft_scalar scalar, const void *host, int64_t rows) {
    return weft_vector_wrap(scalar, to_device(host, rows * weft_scalar_size(scalar)), rows, 1);
}

static const void *values_of(weft_vector vector) {
    return from_device(vector.values, vector.rows * weft_scalar_size(vector.scalar));
}

static void check_transposes(sample s) {
    ASSERT_ENTRIES(MADE(weft_matrix_transpose, s.matrix, WEFT_TRANSPOSE), s.cols, s.rows,
                   HAS(s.d, j, i), AT(s.d, j, i));
    ASSERT_ENTRIES(MADE(weft_matrix_transpose, s.matrix, WEFT_CONJUGATE_TRANSPOSE), s.cols, s.rows,
                   HAS(s.d, j, i), conjl(AT(s.d, j, i)));
}

TEST(transposes) {
    for_samples(check_transposes);
    /* A CPU shares this many entries among its threads. */
    const weft_host_csr a = random_matrix(WEFT_F64, 700, 400, mixed, 1);
    check_transposes((sample){a, dense_of(&a), borrowed(&a), .rows = a.rows, .cols = a.cols});
    release_matrices();
}

static void check_transposed_products(sample s) {
    const weft_scalar scalar = s.host.scalar;
    const void *x = random_values(scalar, s.rows, 1), *z = random_values(scalar, s.cols, 2);
    for (int round = 0; round < 4; ++round) {
        const bool conjugate = round % 2;
        if (round == 2)
            assert_ok(weft_matrix_scale(s.matrix, WEFT_ALL_ENTRIES, weft_complex(0.5, 0)));
        const weft_vector y = vector_of(scalar, z, s.cols);
        assert_ok(weft_matrix_apply_transposed(
            s.matrix, conjugate ? WEFT_CONJUGATE_TRANSPOSE : WEFT_TRANSPOSE, weft_complex(0.25, 0),
            vector_of(scalar, x, s.rows), s.factor, y));
        const void *got = values_of(y);
        for (int64_t j = 0; j < s.cols; ++j) {
            exact sum = 0;
            for (int64_t i = 0; i < s.rows; ++i)
                sum += (conjugate ? conjl(AT(s.d, i, j)) : AT(s.d, i, j)) * get_value(scalar, x, i);
            assert_near(scalar, get_value(scalar, got, j),
                        (round < 2 ? 0.25 : 0.125) * sum + s.number * get_value(scalar, z, j));
        }
    }
}

TEST(transposed_products_follow_new_values) {
    for_samples(check_transposed_products);
}

static int sparser(int64_t row) {
    return mixed(row + 2);
}

static void check_sums(sample s) {
    const weft_host_csr b = random_matrix(s.host.scalar, s.rows, s.cols, sparser, 99);
    const dense e = dense_of(&b);
    const weft_matrix *other = borrowed(&b);
    ASSERT_ENTRIES(MADE(weft_matrix_add, weft_complex(2, 0), s.matrix, s.factor, other), s.rows,
                   s.cols, HAS(s.d, i, j) || HAS(e, i, j),
                   2 * AT(s.d, i, j) + s.number * AT(e, i, j));
    ASSERT_ENTRIES(
        MADE(weft_matrix_add, weft_complex(1, 0), s.matrix, weft_complex(-1, 0), s.matrix), s.rows,
        s.cols, HAS(s.d, i, j), 0);
    ASSERT_ENTRIES(MADE(weft_matrix_add_identity, s.matrix, s.factor), s.rows, s.cols,
                   HAS(s.d, i, j) || i == j, AT(s.d, i, j) + s.number * (i == j));
}

TEST(sums) {
    for_samples(check_sums);
}

static bool is_in(weft_part part, int64_t i, int64_t j) {
    return part == WEFT_ALL_ENTRIES || (i == j) == (part == WEFT_DIAGONAL);
}

static void check_changes(sample s) {
    for (weft_part part = WEFT_ALL_ENTRIES; part <= WEFT_OFF_DIAGONAL; ++part) {
        weft_matrix *scaled = borrowed(&s.host);
        check_product(scaled, &s.host);
        assert_ok(weft_matrix_scale(scaled, part, s.factor));
        ASSERT_ENTRIES(scaled, s.rows, s.cols, HAS(s.d, i, j),
                       AT(s.d, i, j) * (is_in(part, i, j) ? s.number : 1));
        const weft_host_csr now = downloaded(scaled);
        check_product(scaled, &now);

        weft_matrix *shifted = MADE(weft_matrix_add_identity, s.matrix, weft_czero());
        assert_ok(weft_matrix_shift(shifted, part, s.factor));
        ASSERT_ENTRIES(shifted, s.rows, s.cols, HAS(s.d, i, j) || i == j,
                       AT(s.d, i, j) + (is_in(part, i, j) ? s.number : 0));
    }
}

static void check_side_scaling(sample s) {
    const weft_scalar scalar = s.host.scalar;
    const void *l = random_values(scalar, s.rows, 1), *r = random_values(scalar, s.cols, 2);
    const weft_vector left = vector_of(scalar, l, s.rows), right = vector_of(scalar, r, s.cols);
    for (int sides = 0; sides < 4; ++sides) {
        weft_matrix *scaled = borrowed(&s.host);
        assert_ok(
            weft_matrix_scale_by(scaled, sides & 1 ? &left : NULL, sides & 2 ? &right : NULL));
        ASSERT_ENTRIES(scaled, s.rows, s.cols, HAS(s.d, i, j),
                       (sides & 1 ? get_value(scalar, l, i) : 1) * AT(s.d, i, j) *
                           (sides & 2 ? get_value(scalar, r, j) : 1));
    }
}

TEST(changes_in_place) {
    for_samples(check_changes);
    for_samples(check_side_scaling);
}

static void check_diagonals(sample s) {
    const weft_scalar scalar = s.host.scalar;
    const int64_t size = weft_min(s.rows, s.cols);
    const weft_vector diagonal = vector_of(scalar, random_values(scalar, size, 1), size);
    assert_ok(weft_matrix_diagonal(s.matrix, diagonal));
    const void *plain = values_of(diagonal);
    assert_ok(
        weft_matrix_inverse_diagonal(MADE(weft_matrix_add_identity, s.matrix, s.factor), diagonal));
    const void *inverse = values_of(diagonal);
    for (int64_t i = 0; i < size; ++i) {
        assert_true(get_value(scalar, plain, i) == AT(s.d, i, i));
        assert_near(scalar, get_value(scalar, inverse, i), 1 / (AT(s.d, i, i) + s.number));
    }
}

static void check_windows(sample s) {
    static const int64_t diagonals[] = {INT64_MIN, -5, 0, 1, INT64_MAX};
    for (int k = 0; k < 5; ++k) {
        ASSERT_ENTRIES(MADE(weft_matrix_lower, s.matrix, diagonals[k]), s.rows, s.cols,
                       HAS(s.d, i, j) && j - i <= diagonals[k], AT(s.d, i, j));
        ASSERT_ENTRIES(MADE(weft_matrix_upper, s.matrix, diagonals[k]), s.rows, s.cols,
                       HAS(s.d, i, j) && j - i >= diagonals[k], AT(s.d, i, j));
    }
    const int64_t top = s.rows / 7, left = s.cols / 3, rows = s.rows - top, cols = s.cols / 2;
    ASSERT_ENTRIES(MADE(weft_matrix_block, s.matrix, top, left, rows, cols), rows, cols,
                   HAS(s.d, top + i, left + j), AT(s.d, top + i, left + j));
}

static void check_submatrices(sample s) {
    const int32_t *p = shuffled(s.rows, 1), *q = shuffled(s.cols, 2);
    const int32_t *row_list = to_device(p, 4 * s.rows), *col_list = to_device(q, 4 * s.cols);
    const int64_t rows = s.rows - s.rows / 4, cols = s.cols / 2;
    ASSERT_ENTRIES(MADE(weft_matrix_submatrix, s.matrix, row_list, rows, col_list, cols), rows,
                   cols, HAS(s.d, p[i], q[j]), AT(s.d, p[i], q[j]));
    ASSERT_ENTRIES(MADE(weft_matrix_submatrix, s.matrix, NULL, rows, col_list, s.cols), rows,
                   s.cols, HAS(s.d, i, q[j]), AT(s.d, i, q[j]));
    ASSERT_ENTRIES(MADE(weft_matrix_submatrix, s.matrix, row_list, s.rows, NULL, cols), s.rows,
                   cols, HAS(s.d, p[i], j), AT(s.d, p[i], j));
    if (s.rows == s.cols)
        ASSERT_ENTRIES(MADE(weft_matrix_permute, s.matrix, row_list), s.rows, s.rows,
                       HAS(s.d, p[i], p[j]), AT(s.d, p[i], p[j]));
}

TEST(parts) {
    for_samples(check_diagonals);
    for_samples(check_windows);
    for_samples(check_submatrices);
}

static weft_statistics measured(const weft_matrix *matrix) {
    weft_statistics statistics;
    assert_ok(weft_matrix_statistics(matrix, &statistics));
    return statistics;
}

TEST(statistics_of_known_matrices) {
    weft_statistics s =
        measured(SMALL(4, 4, 4, -1, NAN, 0, -1, 1, NAN, NAN, NAN, NAN, NAN, NAN, NAN, 8, NAN, 0.5));
    assert_true(s.rows == 4 && s.cols == 4 && s.entries == 7 && s.stored_zeros == 1);
    assert_true(s.shortest_row == 0 && s.longest_row == 3 && s.empty_rows == 1);
    assert_true(s.lower_bandwidth == 2 && s.upper_bandwidth == 3 && s.zero_diagonals == 1);
    assert_true(s.dominant_rows == 2 && s.strictly_dominant_rows == 1 && s.unmatched_entries == 2);
    assert_true(!s.pattern_symmetric && !s.symmetric && !s.hermitian);
    assert_true(s.smallest_magnitude == 0.5 && s.largest_magnitude == 8);

    s = measured(SMALL(2, 2, 1, 0, NAN, 1));
    assert_true(!s.pattern_symmetric && s.symmetric && s.hermitian);
    s = measured(SMALL(1, 3, 0.3, 0.1, 0.2)); /* their sum rounds to more than 0.3 */
    assert_true(s.dominant_rows == 1 && s.strictly_dominant_rows == 0 && !s.symmetric);
    s = measured(SMALL(0, 0, 0));
    assert_true(s.symmetric && !s.shortest_row && !s.longest_row && !s.lower_bandwidth);
    assert_true(s.smallest_magnitude == 0 && s.largest_magnitude == 0);
    release_matrices();
}

static void check_symmetries(sample s) {
    const weft_c128 one = weft_complex(1, 0);
    for (int conjugate = 0; conjugate < 2 && s.rows == s.cols && s.rows; ++conjugate) {
        const weft_matrix *t = MADE(weft_matrix_transpose, s.matrix, (weft_transposition)conjugate);
        const weft_statistics sum = measured(MADE(weft_matrix_add, one, s.matrix, one, t));
        assert_true(sum.pattern_symmetric && sum.lower_bandwidth == sum.upper_bandwidth);
        assert_true(sum.symmetric == (!conjugate || s.factor.im == 0));
        assert_true(sum.hermitian == (conjugate || s.factor.im == 0));
    }
}

TEST(symmetry_is_found_and_survives_scaling) {
    for_samples(check_symmetries);
    const weft_host_csr a = gallery_matrix("porous7", 5, WEFT_F64);
    weft_matrix *matrix = uploaded(&a);
    const weft_vector d = vector_of(WEFT_F64, random_values(WEFT_F64, a.rows, 1), a.rows);
    assert_ok(weft_matrix_scale_by(matrix, &d, &d));
    assert_true(measured(matrix).symmetric);
    release_matrices();
}

static void check_block_counts(sample s) {
    const int64_t height = (s.rows + 6) / 7, width = (s.cols + 6) / 7;
    int64_t *counts = host_array(height * width * sizeof *counts);
    assert_ok(weft_matrix_count_blocks(s.matrix, 7, counts));
    for (int64_t i = 0; i < s.rows; ++i)
        for (int64_t j = 0; j < s.cols; ++j)
            counts[i / 7 * width + j / 7] -= HAS(s.d, i, j);
    for (int64_t block = 0; block < height * width; ++block)
        assert_int_equal(counts[block], 0);
    assert_fails(weft_matrix_count_blocks(s.matrix, 0, counts), WEFT_INVALID_VALUE, "at least 1");
}

TEST(block_counts) {
    for_samples(check_block_counts);
}

#define REFUSED(call, text) assert_fails(call, WEFT_INVALID_VALUE, text)

TEST(a_refused_change_leaves_the_matrix_as_it_was) {
    weft_matrix *a = SMALL(2, 2, 1, 1e300, 3, NAN);
    const weft_host_csr before = downloaded(a);
    const weft_vector bad = vector_of(WEFT_F64, (double[]){1, NAN}, 2);
    const weft_vector too_short = weft_vector_wrap(WEFT_F64, bad.values, 1, 1);
    REFUSED(weft_matrix_scale(a, WEFT_ALL_ENTRIES, weft_complex(1e10, 0)), "row 0 and column 1");
    REFUSED(weft_matrix_scale(a, WEFT_DIAGONAL, weft_complex(1, 1)), "the matrix is real");
    REFUSED(weft_matrix_scale(a, (weft_part)7, weft_complex(1, 0)), "7 is not a part");
    REFUSED(weft_matrix_shift(a, WEFT_ALL_ENTRIES, weft_complex(NAN, 0)), "the shift is NaN");
    REFUSED(weft_matrix_shift(a, WEFT_DIAGONAL, weft_complex(1, 0)), "row 1 stores no diagonal");
    REFUSED(weft_matrix_scale_by(a, &bad, NULL), "row 1 and column 0");
    REFUSED(weft_matrix_scale_by(a, NULL, &too_short), "the right scaling is 1 x 1");
    REFUSED(weft_matrix_inverse_diagonal(a, bad), "row 1 is absent");
    assert_same_bits(a, &before);
    release_matrices();
}

TEST(bad_arguments_are_refused) {
    const weft_c128 one = weft_complex(1, 0), huge = weft_complex(1e308, 0);
    weft_matrix *a = SMALL(2, 2, 1, 2, 3, 4), *row = SMALL(1, 2, 1, 2), *c = a;
    const int32_t *twice = to_device((int32_t[]){1, 1}, 8),
                  *beyond = to_device((int32_t[]){0, -1}, 8);
    REFUSED(weft_matrix_add(one, a, one, row, &c), "1 x 2 matrix cannot be added to a 2 x 2");
    assert_null(c);
    REFUSED(weft_matrix_add(huge, a, one, a, &c), "infinite");
    REFUSED(weft_matrix_transpose(a, (weft_transposition)2, &c), "not a transposition");
    REFUSED(weft_matrix_block(a, 1, 0, 2, 2, &c), "not within");
    REFUSED(weft_matrix_block(a, 0, -1, 1, 1, &c), "not within");
    REFUSED(weft_matrix_submatrix(a, NULL, 3, NULL, 2, &c), "cannot choose 3 of 2");
    REFUSED(weft_matrix_submatrix(a, NULL, 2, beyond, 2, &c),
            "columns is -1, which is out of range");
    REFUSED(weft_matrix_permute(a, twice, &c),
            "element 1 of the list of rows is 1, which is a repeat");
    REFUSED(weft_matrix_permute(a, NULL, &c), "the order");
    REFUSED(weft_matrix_permute(row, twice, &c), "square");
    REFUSED(weft_matrix_lower(NULL, 0, &c), "NULL");
    REFUSED(weft_matrix_statistics(a, NULL), "NULL");
    release_matrices();
}

DEVICE_TESTS(cmocka_unit_test(transposes), cmocka_unit_test(transposed_products_follow_new_values),
             cmocka_unit_test(sums), cmocka_unit_test(changes_in_place), cmocka_unit_test(parts),
             cmocka_unit_test(statistics_of_known_matrices), cmocka_unit_test(block_counts),
             cmocka_unit_test(symmetry_is_found_and_survives_scaling),
             cmocka_unit_test(a_refused_change_leaves_the_matrix_as_it_was),
             cmocka_unit_test(bad_arguments_are_refused))
