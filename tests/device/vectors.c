/* Vector operations against serial code, on columns with gaps between them. */
#include "support/matrices.h"

static const int64_t shapes[][2] = {{0, 2}, {3, 0}, {1, 1}, {7, 5}, {5003, 2}};
enum { TRIALS = 4 * sizeof shapes / sizeof *shapes };

#define FOR_ENTRIES(v, i, j)               \
    for (int64_t j = 0; j < (v).cols; ++j) \
        for (int64_t i = 0; i < (v).rows; ++i)

static size_t bytes_of(weft_vector v) {
    return v.stride * v.cols * weft_scalar_size(v.scalar);
}

/* The seed is also the gap after each column. */
static weft_vector random_vector(weft_scalar scalar, int64_t rows, int64_t cols, int seed) {
    weft_vector v = {NULL, rows, cols, rows + seed, scalar};
    v.values = to_device(random_values(scalar, v.stride * cols, seed), bytes_of(v));
    return v;
}

static weft_vector for_trial(int trial, int seed) {
    return random_vector(all_scalars[trial % 4], shapes[trial / 4][0], shapes[trial / 4][1], seed);
}

static weft_vector on_host(weft_vector v) {
    v.values = from_device(v.values, bytes_of(v));
    return v;
}

static exact at(weft_vector v, int64_t i, int64_t j) {
    return get_value(v.scalar, v.values, i + j * v.stride);
}

static exact exact_of(weft_c128 z) {
    return z.re + z.im * I;
}

#define assert_near(got, wanted, tolerance) \
    assert_true(cabsl((exact)(got) - (wanted)) <= (tolerance))

TEST(arithmetic_matches_serial_code) {
    for (int trial = 0; trial < TRIALS; ++trial) {
        const weft_vector x = for_trial(trial, 0), y = for_trial(trial, 1), z = for_trial(trial, 2);
        const weft_vector x0 = on_host(x), y0 = on_host(y);
        const double turn = x.scalar == WEFT_C128 || x.scalar == WEFT_C64 ? 0.5 : 0;
        const weft_c128 alpha = {1.5, turn}, beta = {-0.25, -turn};
        assert_ok(weft_vector_fill(test_queue, weft_complex(NAN, 0), z));
        assert_ok(weft_vector_axpby(test_queue, beta, y, weft_czero(), z));
        assert_ok(weft_vector_pointwise(test_queue, x, z, z));
        assert_ok(weft_vector_axpby(test_queue, alpha, z, beta, y));
        assert_ok(weft_vector_scale(test_queue, alpha, y));
        assert_ok(weft_vector_fill(test_queue, alpha, x));
        assert_ok(weft_vector_fill(test_queue, beta, z));
        const weft_vector x1 = on_host(x), y1 = on_host(y), z1 = on_host(z);
        const exact a = exact_of(alpha), b = exact_of(beta);
        FOR_ENTRIES(x, i, j) {
            assert_near(at(y1, i, j), a * (a * at(x0, i, j) + 1) * b * at(y0, i, j),
                        20 * epsilon_of(x.scalar));
            assert_true(at(x1, i, j) == a && at(z1, i, j) == b);
            assert_true(at(y1, y.rows, j) == at(y0, y.rows, j)); /* the gap */
        }
    }
}

TEST(reductions_give_a_result_for_each_column) {
    for (int trial = 0; trial < TRIALS; ++trial) {
        const weft_vector x = for_trial(trial, 3), y = for_trial(trial, 0);
        const weft_vector hx = on_host(x), hy = on_host(y);
        weft_c128 dots[5], *plain = device_array(sizeof dots), sums[5];
        double *norm2 = device_array(40), norm1[5], largest[5];
        assert_ok(weft_vector_dot(test_queue, x, y, dots));
        assert_ok(weft_vector_dot_unconjugated(test_queue, x, y, plain));
        assert_ok(weft_vector_sum(test_queue, x, sums));
        assert_ok(weft_vector_norm2(test_queue, x, norm2));
        assert_ok(weft_vector_norm1(test_queue, x, norm1));
        assert_ok(weft_vector_norm_max(test_queue, x, largest));
        plain = from_device(plain, sizeof dots);
        norm2 = from_device(norm2, 40);
        for (int64_t j = 0; j < x.cols; ++j) {
            exact wanted[6] = {0};
            for (int64_t i = 0; i < x.rows; ++i) {
                const exact value = at(hx, i, j);
                wanted[0] += conjl(value) * at(hy, i, j);
                wanted[1] += value * at(hy, i, j);
                wanted[2] += value;
                wanted[3] += conjl(value) * value;
                wanted[4] += cabsl(value);
                wanted[5] = fmaxl(creall(wanted[5]), cabsl(value));
            }
            const exact got[] = {exact_of(dots[j]),   exact_of(plain[j]), exact_of(sums[j]),
                                 norm2[j] * norm2[j], norm1[j],           largest[j]};
            for (int k = 0; k < 6; ++k)
                assert_near(got[k], wanted[k], 4 * DBL_EPSILON * pow((double)x.rows, 1.5));
        }
    }
}

static double norm_of(weft_status (*norm)(weft_queue *, weft_vector, double *), weft_scalar scalar,
                      double a, double b) {
    void *values = host_array(32);
    set_value(scalar, values, 0, a);
    set_value(scalar, values, 1, b);
    double result;
    assert_ok(norm(test_queue, weft_vector_wrap(scalar, to_device(values, 32), 2, 1), &result));
    return result;
}

TEST(norms_neither_overflow_nor_underflow_nor_hide_nans) {
    static const double scales[] = {1e-305, 1e-200, 0x1.2p-513, 1, 0x1.2p484, 1e200, 3e307};
    for (int s = 0; s < 4; ++s) {
        const weft_scalar scalar = all_scalars[s];
        const bool single = scalar == WEFT_F32 || scalar == WEFT_C64;
        for (int i = 0; i < 7; ++i) {
            const double scale = single ? ldexp(1, 40 * (i - 3)) : scales[i];
            assert_near(norm_of(weft_vector_norm2, scalar, 3 * scale, -4 * scale) / scale, 5,
                        1e-14);
            assert_near(norm_of(weft_vector_norm1, scalar, scale, -2 * scale) / scale, 3, 1e-14);
        }
        assert_true(norm_of(weft_vector_norm2, scalar, 1, -INFINITY) == INFINITY);
        assert_true(isnan(norm_of(weft_vector_norm2, scalar, INFINITY, NAN)));
        assert_true(isnan(norm_of(weft_vector_norm1, scalar, 1, NAN)));
        assert_true(isnan(norm_of(weft_vector_norm_max, scalar, NAN, INFINITY)));
    }
}

TEST(indices_move_whole_rows) {
    for (int trial = 0; trial < TRIALS; ++trial) {
        const weft_vector x = for_trial(trial, 1), x0 = on_host(x);
        const weft_vector longer = random_vector(x.scalar, 2 * x.rows, x.cols, 2);
        int32_t *indices = host_array(8 * x.rows);
        for (int64_t i = 0; i < 2 * x.rows; ++i)
            indices[i] = (int32_t)((11 * i + 3) % x.rows);
        const int32_t *twice = to_device(indices, 8 * x.rows);
        const weft_vector before = on_host(longer), target = for_trial(trial, 4);
        assert_ok(weft_vector_scatter(test_queue, target, longer, twice));
        assert_ok(weft_vector_gather(test_queue, longer, x, twice));
        assert_ok(weft_vector_permute(test_queue, x, twice));
        const weft_vector scattered = on_host(target), gathered = on_host(longer), x1 = on_host(x);
        FOR_ENTRIES(x, i, j) {
            assert_true(at(scattered, indices[i], j) == at(before, x.rows + i, j));
            assert_true(at(gathered, x.rows + i, j) == at(x0, indices[i], j));
            assert_true(at(x1, i, j) == at(x0, indices[i], j));
        }
    }
}

TEST(casts_round_to_nearest) {
    for (int pair = 0; pair < 16; ++pair) {
        const weft_vector from = random_vector(all_scalars[pair / 4], 300, 2, 1);
        const weft_vector to = random_vector(all_scalars[pair % 4], 300, 2, 5);
        if (from.scalar >= WEFT_C128 && to.scalar < WEFT_C128) {
            assert_fails(weft_vector_cast(test_queue, to, from), WEFT_INVALID_VALUE, "complex");
            continue;
        }
        assert_ok(weft_vector_cast(test_queue, to, from));
        const weft_vector got = on_host(to), source = on_host(from);
        void *rounded = host_array(16);
        FOR_ENTRIES(to, i, j) {
            set_value(to.scalar, rounded, 0, at(source, i, j));
            assert_true(at(got, i, j) == get_value(to.scalar, rounded, 0));
        }
    }
}

/* Under WEFT_DEBUG a kernel's error also comes from its launch. */
static weft_status after_wait(weft_status launched) {
    const weft_status waited = weft_wait(test_queue);
    return launched ? launched : waited;
}

TEST(bad_arguments_are_refused) {
    weft_queue *q = test_queue;
    const weft_vector x = random_vector(WEFT_F64, 3, 1, 1), y = random_vector(WEFT_F64, 3, 1, 2);
    const weft_c128 one = {1, 0};
    const weft_status invalid = WEFT_INVALID_VALUE;
    assert_fails(weft_vector_scale(q, weft_complex(0, 1), x), invalid, "alpha is not");
    assert_fails(weft_vector_axpby(q, one, random_vector(WEFT_F64, 4, 1, 0), one, y), invalid,
                 "x is 4 x 1, but must be 3 x 1");
    assert_fails(weft_vector_pointwise(q, x, y, random_vector(WEFT_F32, 3, 1, 0)), invalid,
                 "z is f32");
    assert_fails(weft_vector_axpby(q, one, x, one, weft_vector_of((double *)x.values + 1, 3)),
                 invalid, "overlaps");
    assert_fails(weft_vector_norm2(q, x, NULL), invalid, "NULL");
    assert_fails(weft_vector_fill(NULL, one, x), invalid, "queue is NULL");

    const int32_t *outside = to_device((int32_t[]){0, -1, 3}, 12);
    assert_fails(weft_vector_gather(q, x, x, outside), invalid, "overlap");
    assert_fails(after_wait(weft_vector_gather(q, y, x, outside)), invalid,
                 "index 1 is -1, outside the vector's 3 rows");
    assert_fails(after_wait(weft_vector_scatter(q, y, x, outside)), invalid, "index 1 is -1");
    const weft_vector before = on_host(x);
    assert_fails(after_wait(weft_vector_permute(q, x, outside)), invalid, "index 1 is -1");
    assert_fails(weft_vector_permute(q, x, to_device((int32_t[]){2, 0, 2}, 12)), invalid,
                 "lacks 1");
    assert_memory_equal(on_host(x).values, before.values, bytes_of(x));
}

DEVICE_TESTS(cmocka_unit_test(arithmetic_matches_serial_code),
             cmocka_unit_test(reductions_give_a_result_for_each_column),
             cmocka_unit_test(norms_neither_overflow_nor_underflow_nor_hide_nans),
             cmocka_unit_test(indices_move_whole_rows), cmocka_unit_test(casts_round_to_nearest),
             cmocka_unit_test(bad_arguments_are_refused))
