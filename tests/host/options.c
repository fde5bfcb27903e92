/* Options from seeded text. tests/fuzz/options.c goes further. */
#include "support/host_matrices.h"

#include <weft/solver.h>

#include <stdio.h>
#include <string.h>

static void make_value(const char *const *choices, char value[64]) {
    static const char *const pieces[] = {"",
                                         "0",
                                         "1",
                                         "2",
                                         "7",
                                         "-",
                                         ".",
                                         "e",
                                         "e-3",
                                         "e99",
                                         "inf",
                                         "nan",
                                         "0x",
                                         "p",
                                         " ",
                                         ",",
                                         "9007199254740993"};
    enum { PIECES = sizeof pieces / sizeof *pieces };
    int count = 0;
    while (choices && choices[count])
        ++count;
    snprintf(value, 64, "%s%s%s",
             count ? choices[random_bits() % count] : pieces[random_bits() % PIECES],
             pieces[random_bits() % PIECES],
             random_bits() % 2 ? "" : pieces[random_bits() % PIECES]);
}

TEST(a_value_is_refused_by_name_or_reads_back) {
    weft_options options = {0}, before, again;
    int accepted = 0;
    for (int index = 0; weft_option_name(index); ++index)
        for (int trial = 0; trial < 60; ++trial) {
            const char *name = weft_option_name(index);
            char value[64];
            make_value(weft_option_choices(index), value);
            memcpy(&before, &options, sizeof options);
            memcpy(&again, &options, sizeof options);
            const weft_status status = weft_options_set(&options, name, value);
            if (status)
                assert_fails(status, WEFT_INVALID_VALUE, name);
            assert_ok(weft_options_get(&options, name, value, sizeof value));
            assert_ok(weft_options_set(&again, name, value));
            assert_memory_equal(status ? &before : &again, &options, sizeof options);
            accepted += !status;
        }
    assert_true(accepted > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_value_is_refused_by_name_or_reads_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
