#include "support/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static weft_status cannot_write(const char *path) {
    return weft_fail(WEFT_BAD_FILE, "%s: cannot write: %s", path, strerror(errno));
}

/* Always closes `descriptor`. */
static weft_status write_and_close(int descriptor, const char *path, bool to_disk,
                                   weft_file_writer *writer, const void *contents) {
    FILE *stream = fdopen(descriptor, "wb");
    if (!stream) {
        close(descriptor);
        return cannot_write(path);
    }
    weft_status status = writer(stream, contents);
    if (!status && (fflush(stream) || ferror(stream) || (to_disk && fsync(descriptor))))
        status = cannot_write(path);
    if (fclose(stream) && !status)
        status = cannot_write(path);
    return status;
}

/* Not mkstemp, which ignores the umask. */
static int create_beside(const char *target, char *name, size_t capacity) {
    static atomic_uint serial;
    int descriptor;
    do {
        snprintf(name, capacity, "%s.%d-%u.tmp", target, (int)getpid(), serial++);
        descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (descriptor < 0 && errno == EEXIST);
    return descriptor;
}

weft_status weft_replace_file(const char *path, weft_file_writer *writer, const void *contents) {
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        const int descriptor = open(path, O_WRONLY | O_CLOEXEC);
        return descriptor < 0 ? cannot_write(path)
                              : write_and_close(descriptor, path, false, writer, contents);
    }
    if (exists && access(path, W_OK))
        return cannot_write(path);

    char resolved[PATH_MAX], temporary[PATH_MAX + 64];
    const char *target = exists && realpath(path, resolved) ? resolved : path;
    const int descriptor = create_beside(target, temporary, sizeof temporary);
    if (descriptor < 0)
        return cannot_write(path);
    if (exists)
        fchmod(descriptor, old.st_mode & 0777);
    weft_status status = write_and_close(descriptor, path, true, writer, contents);
    if (!status && rename(temporary, target))
        status = cannot_write(path);
    if (status)
        unlink(temporary);
    return status;
}

/* XML has no way to write most control characters. */
void weft_write_xml_text(FILE *stream, const char *text) {
    for (const unsigned char *c = (const unsigned char *)text; *c; ++c)
        fprintf(stream, *c < ' ' ? "&#xFFFD;" : strchr("<>&", *c) ? "&#%d;" : "%c", *c);
}
