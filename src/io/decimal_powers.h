/* Multiplying by powers of ten in 128-bit arithmetic: the core of reading and printing numbers. */
#ifndef WEFT_IO_DECIMAL_POWERS_H
#define WEFT_IO_DECIMAL_POWERS_H

#include <locale.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { WEFT_MAX_POWER = 343, WEFT_FRACTION_BITS = 52, WEFT_EXPONENT_BIAS = 1023 };

/* bits * 2^exponent */
typedef struct {
    unsigned __int128 bits;
    int exponent;
} weft_wide_real;

/* 10^(index - WEFT_MAX_POWER), rounded down, with its top bit set. */
extern weft_wide_real weft_powers_of_ten[2 * WEFT_MAX_POWER + 1];

extern locale_t weft_c_locale;

/* digits * 10^power, for digits > 0. The result's top bit or the next is set, and it is too small
 * by less than 2 in its last place. */
static inline weft_wide_real weft_times_power_of_ten(uint64_t digits, int power) {
    const weft_wide_real *ten = &weft_powers_of_ten[power + WEFT_MAX_POWER];
    const int shift = __builtin_clzll(digits);
    const unsigned __int128 full = digits << shift;
    return (weft_wide_real){full * (uint64_t)(ten->bits >> 64) + (full * (uint64_t)ten->bits >> 64),
                            ten->exponent + 64 - shift};
}

/* Rounds digits * 10^power to the nearest double, after Eisel and Lemire. Gives up if that is not a
 * normal number, or if the product is too near to halfway between two to tell. */
static inline bool weft_nearest_double(uint64_t digits, int64_t power, double *value) {
    if (power < -WEFT_MAX_POWER || power > WEFT_MAX_POWER)
        return false;
    const weft_wide_real product = weft_times_power_of_ten(digits, (int)power);
    const uint64_t high = (uint64_t)(product.bits >> 64), low = (uint64_t)product.bits;
    const int dropped = 10 + (int)(high >> 63);
    const uint64_t half = (uint64_t)1 << (dropped - 1), rest = high & (2 * half - 1);
    if (low + 1 <= 1 && rest + (low != 0) == half)
        return false;
    const int biased = product.exponent + 64 + dropped + WEFT_FRACTION_BITS + WEFT_EXPONENT_BIAS;
    if (biased < 1 || biased > 2 * WEFT_EXPONENT_BIAS)
        return false;
    /* The significand's leading 1 adds to the exponent, and so does a carry out of it. */
    const uint64_t bits =
        ((uint64_t)(biased - 1) << WEFT_FRACTION_BITS) + (((high >> (dropped - 1)) + 1) >> 1);
    memcpy(value, &bits, sizeof bits);
    return true;
}

#endif
