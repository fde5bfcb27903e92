/* What every test program includes: cmocka, and assertions on statuses. */
#ifndef TEST_H
#define TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <weft/status.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_ok(call) check_status(call, WEFT_OK, "", __FILE__, __LINE__)

/* The call gives `status`, with a message that contains `text`. */
#define assert_fails(call, status, text) check_status(call, status, text, __FILE__, __LINE__)

void check_status(weft_status got, weft_status wanted, const char *text, const char *file,
                  int line);

#endif
