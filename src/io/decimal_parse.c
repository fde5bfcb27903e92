#include "io/decimal.h"
#include "io/decimal_powers.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WORD_DIGITS = 19,      /* any so many digits fit in 64 bits */
    DECISIVE_DIGITS = 800, /* a point halfway between two doubles has fewer */
    HUGE_EXPONENT = 100000000
};

/* A number's text, taken apart: the integer that its digits spell, times 10^power. */
typedef struct {
    const char *first, *end; /* the digits, with the point among them */
    uint64_t digits;         /* valid if there are at most WORD_DIGITS */
    int64_t count, power;
    bool negative;
} number_text;

/* Takes eight digits at a time where it can, as pairs, then fours, within one word. */
static inline const char *scan_fraction(const char *text, uint64_t *digits) {
    for (;; text += 8) {
        uint64_t word;
        memcpy(&word, text, sizeof word);
        word = le64toh(word) ^ 0x3030303030303030U;
        if (((word + 0x7676767676767676U) | word) & 0x8080808080808080U)
            break;
        word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FFU;
        word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFFU;
        *digits = *digits * 100000000 + (uint32_t)(word * 10000 + (word >> 32));
    }
    for (; weft_is_digit(*text); text++)
        *digits = *digits * 10 + (uint64_t)(*text - '0');
    return text;
}

static inline bool is_sign(char character) {
    return character == '-' || character == '+';
}

/* Fortran drops the letter to make room for an exponent of three digits. */
static inline bool is_bare_exponent(const char *text) {
    return is_sign(text[0]) && text[1] >= '1' && text[1] <= '3' && weft_is_digit(text[2]) &&
           weft_is_digit(text[3]) && !weft_is_digit(text[4]);
}

static inline const char *scan_exponent(const char *text, bool after_fraction, int64_t *power) {
    const int letter = *text | ('a' - 'A');
    if (letter == 'e' || letter == 'd')
        text++;
    else if (!after_fraction || !is_bare_exponent(text))
        return text;
    const bool negative = *text == '-';
    text += is_sign(*text);
    if (!weft_is_digit(*text))
        return NULL;
    int64_t exponent = 0;
    for (; weft_is_digit(*text); text++)
        if (exponent < HUGE_EXPONENT)
            exponent = exponent * 10 + (*text - '0');
    *power += negative ? -exponent : exponent;
    return text;
}

static inline __attribute__((always_inline)) const char *scan(const char *text,
                                                              number_text *number) {
    *number = (number_text){.negative = *text == '-', .first = text + is_sign(*text)};
    for (text = number->first; weft_is_digit(*text); text++)
        number->digits = number->digits * 10 + (uint64_t)(*text - '0');
    number->count = text - number->first;
    if (*text == '.') {
        const char *fraction = text + 1;
        text = scan_fraction(fraction, &number->digits);
        number->count += text - fraction;
        number->power = fraction - text;
    }
    number->end = text;
    return number->count ? scan_exponent(text, number->power < 0, &number->power) : NULL;
}

/* Keeps the first `limit` significant digits, as text if `kept` is given and in number->digits, and
 * adjusts the count and power. Tells whether those dropped were all 0. */
static bool shorten(number_text *number, int limit, char *kept) {
    bool exact = true;
    number->digits = 0;
    number->count = 0;
    for (const char *digit = number->first; digit < number->end; digit++) {
        if (*digit == '.' || (*digit == '0' && number->count == 0))
            continue;
        if (number->count == limit) {
            exact &= *digit == '0';
            number->power++;
            continue;
        }
        if (kept)
            kept[number->count] = *digit;
        number->digits = number->digits * 10 + (uint64_t)(*digit - '0');
        number->count++;
    }
    return exact;
}

static double round_with_libc(number_text number) {
    char text[DECISIVE_DIGITS + 32];
    const bool exact = shorten(&number, DECISIVE_DIGITS, text);
    snprintf(text + number.count, sizeof text - (size_t)number.count, ".%de%" PRId64, !exact,
             number.power);
    return strtod_l(text, NULL, weft_c_locale);
}

/* A long number lies between two short ones, which nearly always round alike. */
static __attribute__((noinline)) double round_hard_case(const char *text) {
    number_text number;
    scan(text, &number);
    number_text below = number;
    const bool exact = shorten(&below, WORD_DIGITS, NULL);
    double low, high;
    if (below.digits == 0)
        return 0;
    if (weft_nearest_double(below.digits, below.power, &low) &&
        weft_nearest_double(below.digits + !exact, below.power, &high) && low == high)
        return low;
    return round_with_libc(number);
}

const char *weft_decimal_parse_real(const char *text, double *value) {
    number_text number;
    const char *end = scan(text, &number);
    if (!end)
        return NULL;
    double magnitude = 0;
    if (number.count > WORD_DIGITS ||
        (number.digits && !weft_nearest_double(number.digits, number.power, &magnitude)))
        magnitude = round_hard_case(text);
    *value = magnitude * (1 - 2 * number.negative);
    return end;
}

const char *weft_decimal_parse_whole(const char *text, int64_t *value) {
    number_text number;
    const char *end = scan(text, &number);
    if (!end || number.power > 0 || !shorten(&number, WORD_DIGITS, NULL) || number.power > 0)
        return NULL;
    for (; number.digits && number.power < 0; number.power++, number.digits /= 10)
        if (number.digits % 10)
            return NULL;
    if (number.digits > INT64_MAX)
        return NULL;
    *value = number.negative ? -(int64_t)number.digits : (int64_t)number.digits;
    return end;
}
