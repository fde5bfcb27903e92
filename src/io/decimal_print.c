#include "io/decimal.h"
#include "io/decimal_powers.h"

#include <math.h>
#include <stdlib.h>

/* 17 digits tell any two doubles apart. */
enum { ENOUGH_DIGITS = 17, MAX_WHOLE_DIGITS = 20, MAX_LEADING_ZEROS = 3 };
static const uint64_t ten_to_enough = 100000000000000000U;

/* digits * 10^power */
typedef struct {
    uint64_t digits;
    int power;
} decimal;

char *weft_decimal_print_whole(char *to, uint64_t value) {
    int count = 1;
    for (uint64_t bound = 10; count < MAX_WHOLE_DIGITS && value >= bound; bound *= 10)
        count++;
    char *digit = to + count;
    for (; value >= 100; value /= 100) {
        const unsigned pair = (unsigned)(value % 100);
        *--digit = (char)('0' + pair % 10);
        *--digit = (char)('0' + pair / 10);
    }
    digit[-1] = (char)('0' + value % 10);
    if (value >= 10)
        digit[-2] = (char)('0' + value / 10);
    return to + count;
}

/* significand * 2^exponent / 10^power, rounded to a whole number. */
static uint64_t scaled(uint64_t significand, int exponent, int power) {
    const weft_wide_real product = weft_times_power_of_ten(significand, -power);
    return ((uint64_t)(product.bits >> (-product.exponent - exponent - 1)) + 1) >> 1;
}

static decimal with_enough_digits(double magnitude) {
    int exponent;
    const uint64_t significand = (uint64_t)(frexp(magnitude, &exponent) * 0x1p53);
    /* The estimate of the leading digit's place is right, or 1 too small. */
    decimal number = {.power = (int)floor((exponent - 1) * (M_LN2 / M_LN10)) + 1 - ENOUGH_DIGITS};
    while ((number.digits = scaled(significand, exponent - 53, number.power)) >= ten_to_enough)
        number.power++;
    return number;
}

static bool reads_back(decimal number, double magnitude) {
    double read;
    return weft_nearest_double(number.digits, number.power, &read) && read == magnitude;
}

static decimal to_decimal(double magnitude) {
    decimal number = with_enough_digits(magnitude);
    const decimal fifteen = {(number.digits + 50) / 100, number.power + 2};
    const decimal sixteen = {(number.digits + 5) / 10, number.power + 1};
    if (reads_back(fifteen, magnitude))
        number = fifteen;
    else if (reads_back(sixteen, magnitude))
        number = sixteen;
    for (; number.digits % 10 == 0; number.power++)
        number.digits /= 10;
    return number;
}

/* Copies `count` digits, with a point after the first `whole` of them if any are left. */
static char *place_point(char *to, const char *digits, int count, int whole) {
    for (int i = 0; i < count; i++) {
        if (i == whole)
            *to++ = '.';
        *to++ = digits[i];
    }
    return to;
}

char *weft_decimal_print_real(char *to, double value) {
    if (signbit(value))
        *to++ = '-';
    const double magnitude = fabs(value);
    if (magnitude < 0x1p53 && magnitude == (double)(int64_t)magnitude)
        return weft_decimal_print_whole(to, (uint64_t)magnitude);

    const decimal number = to_decimal(magnitude);
    char digits[MAX_WHOLE_DIGITS];
    const int count = (int)(weft_decimal_print_whole(digits, number.digits) - digits);
    const int whole = count + number.power;
    if (whole > 0 && whole < count)
        return place_point(to, digits, count, whole);
    if (whole <= 0 && whole >= -MAX_LEADING_ZEROS)
        return mempcpy(mempcpy(to, "0.000", (size_t)(2 - whole)), digits, (size_t)count);
    to = place_point(to, digits, count, 1);
    *to++ = 'e';
    if (whole < 1)
        *to++ = '-';
    return weft_decimal_print_whole(to, (uint64_t)abs(whole - 1));
}
