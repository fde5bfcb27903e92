#include "io/decimal_powers.h"

#include "io/decimal.h"

#include <pthread.h>

/* 20 limbs hold 10^343, and leave 128 bits of 2^1279 after division by it. */
enum { LIMBS = 20 };

weft_wide_real weft_powers_of_ten[2 * WEFT_MAX_POWER + 1];
locale_t weft_c_locale;

/* The top 128 bits of limbs * 2^exponent. Two limbs must lie below the highest that is not 0. */
static weft_wide_real leading_bits(const uint64_t *limbs, int exponent) {
    int top = LIMBS - 1;
    while (limbs[top] == 0)
        top--;
    const int shift = __builtin_clzll(limbs[top]);
    const unsigned __int128 high = (unsigned __int128)limbs[top] << 64 | limbs[top - 1];
    return (weft_wide_real){high << shift | (unsigned __int128)limbs[top - 2] << shift >> 64,
                            exponent + 64 * (top - 1) - shift};
}

static void multiply_by_ten(uint64_t *limbs) {
    unsigned __int128 carry = 0;
    for (int i = 0; i < LIMBS; i++, carry >>= 64) {
        carry += (unsigned __int128)limbs[i] * 10;
        limbs[i] = (uint64_t)carry;
    }
}

static void divide_by_ten(uint64_t *limbs) {
    unsigned __int128 rest = 0;
    for (int i = LIMBS - 1; i >= 0; i--) {
        rest = rest << 64 | limbs[i];
        limbs[i] = (uint64_t)(rest / 10);
        rest -= (unsigned __int128)limbs[i] * 10;
    }
}

static void prepare(void) {
    uint64_t large[LIMBS] = {[2] = 1}, small[LIMBS] = {[LIMBS - 1] = (uint64_t)1 << 63};
    for (int power = 0; power <= WEFT_MAX_POWER; power++) {
        weft_powers_of_ten[WEFT_MAX_POWER + power] = leading_bits(large, -2 * 64);
        weft_powers_of_ten[WEFT_MAX_POWER - power] = leading_bits(small, 1 - LIMBS * 64);
        multiply_by_ten(large);
        divide_by_ten(small);
    }
    weft_c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

weft_status weft_decimal_prepare(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare);
    return weft_c_locale ? WEFT_OK : weft_fail(WEFT_OUT_OF_MEMORY, "cannot create the C locale");
}
