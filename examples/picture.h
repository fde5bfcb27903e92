/* What the examples that draw a field share. */
#ifndef PICTURE_H
#define PICTURE_H

#include <weft/weft.h>

#include <errno.h>
#include <stdlib.h>

/* Writes side x side values as a PPM file, the first row at the bottom. They go from black at 0,
 * through red and yellow, to white at `top`. NaN is grey. */
static inline weft_status write_picture(const char *path, const double *values, int side,
                                        double top) {
    FILE *file = fopen(path, "wb");
    if (!file)
        return weft_fail(WEFT_BAD_FILE, "%s: %s", path, strerror(errno));
    fprintf(file, "P6\n%d %d\n255\n", side, side);
    for (int j = side - 1; j >= 0; --j)
        for (int i = 0; i < 3 * side; ++i) {
            const double heat = 3 * values[(int64_t)j * side + i / 3] / top - i % 3;
            fputc(isnan(heat) ? 128 : (int)(255 * fmin(fmax(heat, 0), 1)), file);
        }
    const bool failed = ferror(file);
    return fclose(file) || failed ? weft_fail(WEFT_BAD_FILE, "%s: %s", path, strerror(errno))
                                  : WEFT_OK;
}

/* Replaces `*count` by the program's argument at `place`, if it has one. */
static inline weft_status read_count(int argc, char **argv, int place, int most, int *count) {
    if (place >= argc)
        return WEFT_OK;
    char *end;
    const long number = strtol(argv[place], &end, 10);
    if (*end || number < 2 || number > most)
        return weft_fail(WEFT_INVALID_VALUE, "'%s' is not a number from 2 to %d", argv[place],
                         most);
    *count = (int)number;
    return WEFT_OK;
}

#endif
