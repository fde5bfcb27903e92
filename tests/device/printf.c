/* printf in kernels reaches standard output by the next wait, as the host would format it. */
#include <weft/kernel.h>
WEFT_MODULE(printing)

#define LINE(i, big, x)                                                                     \
    "item %d: %" PRId64 " %" PRIu64 " %" PRIx64 " %ld %5u %.3f %e %c %s 100%%\n", (int)(i), \
        -(big) - (i), UINT64_MAX - (uint64_t)(i), (uint64_t)(big), (long)(INT64_MIN + (i)), \
        (unsigned)(i), (float)(x), (x)*1e30, 'w', "text"

WEFT_KERNEL(say, (int64_t, big), (double, x)) {
    WEFT_FOR(i)
        if (i % 100 == 7)
            printf(LINE(i, big, x));
}
WEFT_END_MODULE

#include "support/device_test.h"

#include <unistd.h>

TEST(each_item_prints_its_line_with_64_bit_values) {
    enum { N = 1000, ROOM = 8192 };
    const int64_t big = 0x123456789ABCDEF;
    FILE *capture = tmpfile();
    assert_non_null(capture);
    fflush(stdout);
    const int terminal = dup(STDOUT_FILENO);
    dup2(fileno(capture), STDOUT_FILENO);
    say(test_queue, weft_range(N), big, 2.625);
    const weft_status status = weft_wait(test_queue);
    fflush(stdout);
    dup2(terminal, STDOUT_FILENO);
    close(terminal);

    char *printed = host_array(ROOM);
    rewind(capture);
    size_t unexplained = fread(printed, 1, ROOM, capture);
    fclose(capture);
    assert_ok(status);
    for (int64_t i = 7; i < N; i += 100) {
        char line[256];
        unexplained -= snprintf(line, sizeof line, LINE(i, big, 2.625));
        if (!strstr(printed, line))
            fail_msg("wanted %sin\n%s", line, printed);
    }
    assert_int_equal(unexplained, 0);
}

DEVICE_TESTS(cmocka_unit_test(each_item_prints_its_line_with_64_bit_values))
