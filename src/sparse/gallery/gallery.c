#include <weft/gallery.h>

#include "sparse/gallery/problems.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct {
    const char *name;
    weft_generator *make;
    int smallest, unknowns_per_point;
    int peak_bytes_per_point; /* the matrix, and what making it takes */
} problem;

static const problem problems[] = {
    {"poisson7", weft_make_poisson7, 1, 1, 92},  {"poisson27", weft_make_poisson27, 1, 1, 332},
    {"porous7", weft_make_porous7, 1, 1, 100},   {"convect7", weft_make_convect7, 1, 1, 92},
    {"elastic", weft_make_elastic, 2, 3, 2940},  {"cloud", weft_make_cloud, 3, 1, 250},
    {"powerlaw", weft_make_powerlaw, 2, 1, 430},
};
enum { PROBLEM_COUNT = sizeof problems / sizeof *problems };

const char *weft_gallery_name(int index) {
    return index >= 0 && index < PROBLEM_COUNT ? problems[index].name : NULL;
}

static weft_status unknown_problem(const char *name) {
    weft_fail(WEFT_INVALID_VALUE, "the gallery has no problem \"%s\"; it has %s", name,
              problems[0].name);
    for (int i = 1; i < PROBLEM_COUNT; i++)
        weft_fail(WEFT_INVALID_VALUE, "%s, %s", weft_message(), problems[i].name);
    return WEFT_INVALID_VALUE;
}

static weft_status check_size(const problem *chosen, int64_t size, int parts) {
    const int largest = (int)cbrt((double)INT32_MAX / chosen->unknowns_per_point);
    if (size < chosen->smallest || size > largest)
        return weft_fail(WEFT_INVALID_VALUE,
                         "the size of %s is the points along one side of a cube, from %d to %d, "
                         "not %" PRId64,
                         chosen->name, chosen->smallest, largest, size);
    const double bytes = (double)(size * size * size) * chosen->peak_bytes_per_point / parts;
    if (bytes > weft_host_memory())
        return weft_fail(WEFT_OUT_OF_MEMORY,
                         "%s of size %" PRId64 " needs %.1f GB of memory; this machine has %.1f GB",
                         chosen->name, size, bytes / 1e9, weft_host_memory() / 1e9);
    return WEFT_OK;
}

weft_status weft_gallery_part(const char *name, int64_t size, int part, int parts,
                              weft_host_csr *out, int64_t *first) {
    if (out)
        *out = (weft_host_csr){0};
    if (!name || !out)
        return weft_fail(WEFT_INVALID_VALUE, "weft_gallery needs a name and a matrix to fill");
    for (const problem *chosen = problems; chosen < problems + PROBLEM_COUNT; chosen++) {
        if (strcmp(name, chosen->name) != 0)
            continue;
        WEFT_TRY(check_size(chosen, size, parts));
        const int64_t points = size * size * size;
        const weft_range_of_rows share = {points * part / parts, points * (part + 1) / parts};
        *first = share.first * chosen->unknowns_per_point;
        const weft_status status = chosen->make((int)size, share, out);
        if (status)
            weft_host_csr_free(out);
        return status;
    }
    return unknown_problem(name);
}

weft_status weft_gallery(const char *name, int64_t size, weft_host_csr *out) {
    int64_t first;
    return weft_gallery_part(name, size, 0, 1, out, &first);
}
