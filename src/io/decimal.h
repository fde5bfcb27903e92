/* Exact conversion between doubles and decimal text, whatever the locale. */
#ifndef WEFT_IO_DECIMAL_H
#define WEFT_IO_DECIMAL_H

#include <weft/status.h>

#include <stdbool.h>
#include <stdint.h>

enum {
    WEFT_DECIMAL_OVERREAD = 8, /* readable bytes that must follow the text of a number */
    WEFT_DECIMAL_MAX_REAL = 24 /* characters that weft_decimal_print_real may write */
};

static inline bool weft_is_digit(char character) {
    return (unsigned char)(character - '0') < 10;
}

/* Call this once, or more often, before the functions on real numbers. */
weft_status weft_decimal_prepare(void);

/* Reads the number at `text`, correctly rounded, and returns its end, or NULL if there is none.
 * Fortran's exponents, as in 1D5 and 0.1-100, are understood. Overflow gives an infinity. */
const char *weft_decimal_parse_real(const char *text, double *value);

/* Reads a whole number, also one written as 12.0 or 1.2e+01, in the same way. One whose last digits
 * are left out, as in 1.2e+06, may have been rounded and is not accepted. */
const char *weft_decimal_parse_whole(const char *text, int64_t *value);

/* Write a number, with no terminator, and return its end. A real number must be finite, and gets
 * 15 digits or fewer if they read back to the same bits, else 16 or 17. */
char *weft_decimal_print_real(char *to, double value);
char *weft_decimal_print_whole(char *to, uint64_t value);

#endif
