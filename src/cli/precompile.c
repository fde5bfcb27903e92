/* weft precompile */
#include "cli.h"

#include <dlfcn.h>
#include <stdlib.h>

/* A library's modules register themselves as it loads. */
static weft_status load_libraries(const char *list) {
    while (list && *list) {
        const int length = (int)strcspn(list, ",");
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%.*s", memchr(list, '/', length) ? "" : "./", length, list);
        if (!dlopen(path, RTLD_LAZY))
            return weft_fail(WEFT_BAD_FILE, "%s", dlerror());
        list += length + (list[length] == ',');
    }
    return WEFT_OK;
}

static weft_status compile_for(int architecture, const char *directory, const char *patterns) {
    int count;
    const double start = weft_seconds();
    WEFT_TRY(weft_precompile(directory, architecture, patterns, &count));
    if (architecture)
        printf("sm_%d: ", architecture);
    printf("%d module%s in %.1f s\n", count, count == 1 ? "" : "s", weft_seconds() - start);
    return WEFT_OK;
}

/* Reads one architecture, and moves past the comma after it. */
static weft_status next_architecture(const char **list, int *architecture) {
    char *end;
    const long number = strtol(*list + (strncmp(*list, "sm_", 3) ? 0 : 3), &end, 10);
    if (number < 1 || number > 9999 || (*end && (*end != ',' || !end[1])))
        return weft_fail(WEFT_INVALID_VALUE, "--arch takes numbers such as 80,90, not '%s'", *list);
    *architecture = (int)number;
    *list = *end ? end + 1 : NULL;
    return WEFT_OK;
}

static weft_status precompile(int argc, char **argv) {
    const char *architectures = NULL, *directory = NULL, *libraries = NULL, *patterns = NULL;
    const cli_option options[] = {
        {"arch", 0, "LIST", "compute capabilities, such as 80,90 (this machine's GPU)",
         .value = &architectures},
        {"output", 'o', "DIR", "a directory for $WEFT_SITE_CACHE (your own cache)",
         .value = &directory},
        {"library", 0, "LIST", "shared libraries whose kernels to compile too",
         .value = &libraries},
        {"only", 0, "PATTERNS", "for MODULE/KERNEL, such as 'heat* *_f64' (all)",
         .value = &patterns},
        {0}};
    WEFT_TRY(parse_arguments(argc, argv, "precompile [options]", options, NULL, 0));
    int architecture = 0;
    for (const char *list = architectures; list;)
        WEFT_TRY(next_architecture(&list, &architecture));
    WEFT_TRY(load_libraries(libraries));
    do {
        if (architectures)
            WEFT_TRY(next_architecture(&architectures, &architecture));
        WEFT_TRY(compile_for(architecture, directory, patterns));
    } while (architectures);
    return WEFT_OK;
}

int precompile_command(int argc, char **argv) {
    return exit_status(precompile(argc, argv));
}
