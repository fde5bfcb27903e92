/* Decimal text and doubles, checked against the C library. */
#include "support/host_matrices.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 100000 };

static double random_double(void) {
    for (;;) {
        const uint64_t bits = random_bits();
        double value;
        memcpy(&value, &bits, sizeof value);
        if (fabs(value) < 1e308)
            return value;
    }
}

/* Reads `count` numbers that `print` writes, and compares each with strtod's result. */
static void assert_rounded(int count, void (*print)(FILE *stream, int index)) {
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    const int header = fprintf(stream, "%%%%MatrixMarket vector array real general\n%d\n", count);
    for (int i = 0; i < count; i++)
        print(stream, i);
    fclose(stream);
    weft_host_dense read;
    assert_ok(weft_read_dense(scratch_text("a.mtx", text), &read));
    char *next = text + header;
    for (int i = 0; i < count; i++) {
        const char *word = next;
        const double wanted = strtod(word, &next), got = ((double *)read.values)[i];
        if (got != wanted || !signbit(got) != !signbit(wanted))
            fail_msg("%.*s was read as %a, not %a", (int)(next - word), word, got, wanted);
    }
    weft_host_dense_free(&read);
    free(text);
}

static void print_any_length(FILE *stream, int index) {
    if (index % 2)
        fprintf(stream, "%.*e\n", index / 2 % 25, random_double() / 2);
    else
        fprintf(stream, "%.*f\n", index / 2 % 30, ldexp((double)random_bits(), -(index % 101)));
}

/* Halfway between two doubles: exactly, a little beyond, and rounded to a few digits. */
static void print_halfway(FILE *stream, int index) {
    const double low = index % 2 ? random_double() : ldexp((double)random_bits(), -(index % 21));
    char text[1024];
    snprintf(text, sizeof text, "%.*Le", index % 3 ? 900 : 16 + index / 3 % 6,
             ((long double)low + nextafter(low, INFINITY)) / 2);
    if (index % 3 == 1)
        strchr(text, 'e')[-1] = '1';
    fprintf(stream, "%s\n", text);
}

static const char *const edges[] = {"-0",
                                    "0e999999999999",
                                    "1e-999999999999",
                                    "9007199254740993",
                                    "9007199254740995",
                                    "4503599627370497.5",
                                    "1e23",
                                    "18446744073709551616",
                                    "0.000000000000000000000000000000",
                                    "0000000000000000000000001.5",
                                    "1.7976931348623158e308",
                                    "2.2250738585072011e-308",
                                    "2.2250738585072014e-308",
                                    "4.9e-324",
                                    "2.4703282292062327e-324",
                                    "2.4703282292062328e-324"};

static void print_edge(FILE *stream, int index) {
    fprintf(stream, "%s\n", edges[index]);
}

TEST(numbers_are_correctly_rounded) {
    assert_rounded(COUNT, print_any_length);
    assert_rounded(COUNT / 10, print_halfway);
    assert_rounded(sizeof edges / sizeof *edges, print_edge);
}

TEST(fortran_exponents) {
    assert_reads_as(
        scratch_text("a", "%%MatrixMarket vector array\n3\n4.9D-324\n.5-100\n-.5+101\n"),
        REAL(3, 1, 4.9e-324, .5e-100, -.5e101));
}

TEST(written_numbers_read_back_everywhere) {
    double *values = malloc(COUNT * sizeof *values);
    int count = 0;
    for (int exponent = -1074; exponent < 1024; exponent++) {
        values[count++] = ldexp(1, exponent);
        values[count++] = nextafter(ldexp(1, exponent), 0);
    }
    for (int power = -323; power <= 308; power++) {
        values[count++] = pow(10, power);
        values[count++] = nextafter(pow(10, power), 0);
    }
    values[count++] = -DBL_MAX;
    values[count++] = -0.0;
    for (; count < COUNT; count++)
        values[count] =
            count % 2 ? random_double() : ldexp((double)random_bits(), -(count / 2 % 90));
    const char *path = scratch_path("a.mtx");
    assert_ok(weft_write_dense(path, &(weft_host_dense){COUNT, 1, WEFT_F64, values}));
    weft_host_dense read;
    assert_ok(weft_read_dense(path, &read));
    assert_memory_equal(read.values, values, COUNT * sizeof *values);
    size_t size;
    char *text = file_bytes(path, &size), *next = strchr(strchr(text, '\n') + 1, '\n');
    for (int i = 0; i < COUNT; i++)
        assert_true(strtod(next, &next) == values[i]);
    weft_host_dense_free(&read);
    free(text);
    free(values);
}

static void assert_short_forms(void) {
    const weft_host_dense wanted =
        REAL(8, 1, 0.1, -26, 1234.5, 2.5e-4, 1e-5, 1e22, 1.0 / 3, 1e-310);
    const char *path = scratch_path("a.mtx");
    assert_ok(weft_write_dense(path, &wanted));
    size_t size;
    char *text = file_bytes(path, &size);
    assert_non_null(strstr(text, "\n0.1\n-26\n1234.5\n0.00025\n1e-5\n1e22\n0.3333333333333333\n"));
    free(text);
    assert_reads_as(path, wanted);
}

TEST(written_numbers_are_short) {
    assert_short_forms();
}

TEST(a_locale_with_a_decimal_comma_changes_nothing) {
    if (!setlocale(LC_NUMERIC, "de_DE.UTF-8"))
        skip();
    assert_short_forms();
    setlocale(LC_NUMERIC, "C");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_correctly_rounded),
        cmocka_unit_test(fortran_exponents),
        cmocka_unit_test(written_numbers_read_back_everywhere),
        cmocka_unit_test(written_numbers_are_short),
        cmocka_unit_test(a_locale_with_a_decimal_comma_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
