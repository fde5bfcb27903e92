/* Compiled modules on disk. An entry is a checksum, its whole key and the binary, so that neither a
 * collision nor a damaged file can load the wrong code. */
#include "runtime/module/module.h"
#include "support/output_file.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

typedef struct {
    const weft_text *key, *binary;
} cache_entry;

static bool cache_directory(char *path) {
    static const char *const places[][2] = {
        {"WEFT_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/weft"}, {"HOME", "/.cache/weft"}};
    for (size_t i = 0; i < sizeof places / sizeof *places; ++i) {
        const char *root = secure_getenv(places[i][0]);
        if (root && *root)
            return snprintf(path, PATH_MAX, "%s%s", root, places[i][1]) < PATH_MAX - 64;
    }
    return false;
}

static void make_directories(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        mkdir(path, 0700);
    }
    mkdir(path, 0700);
}

/* An entry is code that will run, so no one but this user and root may be able to plant it. */
static bool is_trusted(const char *directory) {
    struct stat status;
    return !stat(directory, &status) && (status.st_uid == geteuid() || !status.st_uid) &&
           !(status.st_mode & (S_IWGRP | S_IWOTH));
}

static bool entry_path(const weft_text *key, bool create, char *path) {
    if (!cache_directory(path))
        return false;
    if (create)
        make_directories(path);
    if (!is_trusted(path))
        return false;
    const Bytef *bytes = (const Bytef *)key->items;
    snprintf(path + strlen(path), 64, "/%08lx%08lx.bin", crc32_z(0, bytes, key->count),
             adler32_z(1, bytes, key->count));
    return true;
}

static uint32_t checksum(const char *bytes, size_t count) {
    return (uint32_t)crc32_z(0, (const Bytef *)bytes, count);
}

bool weft_cache_load(const weft_text *key, weft_text *binary) {
    char path[PATH_MAX];
    uint32_t stored;
    const size_t header = sizeof stored + key->count + 1;
    weft_text file = {0};
    bool valid = entry_path(key, false, path) && !weft_append_file(&file, path) &&
                 file.count > header &&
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

static weft_status write_entry(FILE *stream, const void *contents) {
    const cache_entry *entry = contents;
    const uint32_t sum = checksum(entry->binary->items, entry->binary->count);
    fwrite(&sum, sizeof sum, 1, stream);
    fwrite(entry->key->items, 1, entry->key->count + 1, stream);
    fwrite(entry->binary->items, 1, entry->binary->count, stream);
    return WEFT_OK;
}

void weft_cache_store(const weft_text *key, const weft_text *binary) {
    char path[PATH_MAX];
    if (entry_path(key, true, path))
        weft_replace_file(path, write_entry, &(cache_entry){key, binary});
}
