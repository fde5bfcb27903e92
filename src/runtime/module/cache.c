/* Compiled modules on disk. An entry is a checksum, its whole key and the binary, so that neither a
 * collision nor a damaged file can load the wrong code. */
#include "runtime/module/module.h"
#include "support/output_file.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { NAME_BYTES = 32, DIRECTORY_BYTES = PATH_MAX - 2 * NAME_BYTES };

typedef struct {
    const weft_text *key, *binary;
} cache_entry;

static bool users_directory(char directory[DIRECTORY_BYTES]) {
    static const char *const places[][2] = {
        {"WEFT_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/weft"}, {"HOME", "/.cache/weft"}};
    for (size_t i = 0; i < sizeof places / sizeof *places; ++i) {
        const char *root = secure_getenv(places[i][0]);
        if (root && *root)
            return snprintf(directory, DIRECTORY_BYTES, "%s%s", root, places[i][1]) <
                   DIRECTORY_BYTES;
    }
    return false;
}

static weft_status make_directories(char *path, mode_t mode) {
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        mkdir(path, mode);
    }
    return mkdir(path, mode) && errno != EEXIST
               ? weft_fail(WEFT_BAD_FILE, "%s: cannot create: %s", path, strerror(errno))
               : WEFT_OK;
}

/* An entry is code that will run, so no one but this user and root may be able to plant it. Naming
 * a site's cache extends that trust to its owner and group. */
static bool is_trusted(const char *path, bool of_site) {
    struct stat status;
    if (stat(path, &status) || status.st_mode & S_IWOTH)
        return false;
    return of_site ||
           ((status.st_uid == geteuid() || !status.st_uid) && !(status.st_mode & S_IWGRP));
}

static uint32_t checksum(const char *bytes, size_t count) {
    return (uint32_t)crc32_z(0, (const Bytef *)bytes, count);
}

static void entry_path(const char *directory, const weft_text *key, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s/%08x%08lx.bin", directory, checksum(key->items, key->count),
             adler32_z(1, (const Bytef *)key->items, key->count));
}

static bool load_from(const char *directory, bool of_site, const weft_text *key,
                      weft_text *binary) {
    if (!is_trusted(directory, of_site))
        return false;
    char path[PATH_MAX];
    entry_path(directory, key, path);
    uint32_t stored;
    const size_t header = sizeof stored + key->count + 1;
    weft_text file = {0};
    /* A miss is no failure, so it must not replace the thread's message. */
    bool valid = is_trusted(path, of_site) && !access(path, R_OK) &&
                 !weft_append_file(&file, path) && file.count > header &&
                 !memcmp(file.items + sizeof stored, key->items, key->count + 1);
    if (valid) {
        memcpy(&stored, file.items, sizeof stored);
        valid = stored == checksum(file.items + header, file.count - header);
    }
    if (valid)
        weft_append(binary, file.items + header, file.count - header);
    free(file.items);
    return valid && !binary->failed;
}

bool weft_cache_load(const char *named, const weft_text *key, weft_text *binary) {
    if (named && load_from(named, true, key, binary))
        return true;
    char directory[DIRECTORY_BYTES];
    for (const char *sites = secure_getenv("WEFT_SITE_CACHE"); sites && *sites;) {
        const int length = (int)strcspn(sites, ":");
        snprintf(directory, sizeof directory, "%.*s", length, sites);
        if (load_from(directory, true, key, binary))
            return true;
        sites += length + (sites[length] == ':');
    }
    return users_directory(directory) && load_from(directory, false, key, binary);
}

static weft_status write_entry(FILE *stream, const void *contents) {
    const cache_entry *entry = contents;
    struct stat file; /* whatever the umask, or the mode of the entry that it replaces */
    if (!fstat(fileno(stream), &file))
        fchmod(fileno(stream), file.st_mode & 0644);
    const uint32_t sum = checksum(entry->binary->items, entry->binary->count);
    fwrite(&sum, sizeof sum, 1, stream);
    fwrite(entry->key->items, 1, entry->key->count + 1, stream);
    fwrite(entry->binary->items, 1, entry->binary->count, stream);
    return WEFT_OK;
}

weft_status weft_cache_store(const char *named, const weft_text *key, const weft_text *binary) {
    char directory[DIRECTORY_BYTES], path[PATH_MAX];
    if (!named && !users_directory(directory))
        return weft_fail(WEFT_BAD_FILE, "there is no place for the cache: set WEFT_CACHE_DIR");
    if (named && (!*named || snprintf(directory, sizeof directory, "%s", named) >= DIRECTORY_BYTES))
        return weft_fail(WEFT_BAD_FILE, "the directory's name is empty or too long");
    WEFT_TRY(make_directories(directory, named ? 0755 : 0700));
    if (!is_trusted(directory, named))
        return weft_fail(WEFT_BAD_FILE, "%s: other users can write there, so it is not trusted",
                         directory);
    entry_path(directory, key, path);
    return weft_replace_file(path, write_entry, &(cache_entry){key, binary});
}
