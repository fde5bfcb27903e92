/* The input is a command line of `weft solve`, with spaces between its words. If it is accepted,
 * its options must be written as a command line that gives the same options. */
#include "fuzz.h"

#include "cli/solve.h"

#include <getopt.h>

enum { MAX_BYTES = 8192, MAX_WORDS = 300 };

static weft_status parse(char *line, request *wanted) {
    char *words[MAX_WORDS + 1] = {"solve", "a.mtx"};
    int count = 2;
    for (char *word; count < MAX_WORDS && (word = strsep(&line, " ")); count += *word != 0) {
        if (!strncmp(word, "-h", 2) || (!strncmp(word, "--h", 3) && word[3] != 'i'))
            return WEFT_UNSUPPORTED; /* the help would exit */
        words[count] = word;
    }
    optind = 0;
    return parse_request(count, words, wanted);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char line[MAX_BYTES], first[MAX_BYTES], second[MAX_BYTES];
    size = weft_min(size, sizeof line - 1);
    *(char *)mempcpy(line, data, size) = 0;
    request wanted = {0}, again = {0};
    const weft_status status = parse(line, &wanted);
    assert(!status || status == WEFT_INVALID_VALUE || status == WEFT_UNSUPPORTED);
    if (status)
        return 0;
    const bool replayed = !weft_options_format(&wanted.options, first, sizeof first) &&
                          !parse(memcpy(line, first, sizeof first), &again) &&
                          !weft_options_format(&again.options, second, sizeof second);
    assert(replayed && !strcmp(first, second));
    return 0;
}
