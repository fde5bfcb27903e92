#include "test.h"

#include <string.h>

void check_status(weft_status got, weft_status wanted, const char *text, const char *file,
                  int line) {
    if (got == wanted && strstr(weft_message(), text))
        return;
    print_error("wanted %s \"%s\", got %s \"%s\"\n", weft_status_name(wanted), text,
                weft_status_name(got), got ? weft_message() : "");
    _fail(file, line);
}
