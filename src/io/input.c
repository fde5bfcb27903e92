#include "io/input.h"

#include "sparse/host_arrays.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    PACKED_BYTES = 64 << 10,
    INFLATE_STEP = 1 << 20,
    /* Matrices shrink by 3 to 20 times, but a constant vector by up to 1000. */
    FREE_EXPANSION = 256 << 20,
    MAX_EXPANSION_RATIO = 250
};

static weft_status read_stored(weft_input *input, void *bytes, size_t wanted, size_t *got) {
    *got = fread(bytes, 1, wanted, input->stream);
    return ferror(input->stream) ? weft_fail(WEFT_BAD_FILE, "cannot read: %s", strerror(errno))
                                 : WEFT_OK;
}

/* Tapes and some downloads pad a gzip file with zeros. */
static void skip_padding(z_stream *inflater) {
    for (; inflater->avail_in > 0 && *inflater->next_in == 0; inflater->avail_in--)
        inflater->next_in++;
}

static weft_status inflate_some(weft_input *input, unsigned char *bytes, size_t room, size_t *got) {
    z_stream *inflater = &input->inflater;
    if (!input->inside_member)
        skip_padding(inflater);
    if (inflater->avail_in == 0)
        return WEFT_OK;
    inflater->next_out = bytes;
    inflater->avail_out = room < INFLATE_STEP ? (uInt)room : INFLATE_STEP;
    const int result = inflate(inflater, Z_NO_FLUSH);
    if (result == Z_MEM_ERROR)
        return weft_fail(WEFT_OUT_OF_MEMORY, "cannot allocate memory to decompress");
    if (result != Z_OK && result != Z_STREAM_END)
        return weft_fail(WEFT_BAD_FILE, "the gzip data is corrupt: %s",
                         inflater->msg ? inflater->msg : zError(result));
    *got += (size_t)(inflater->next_out - bytes);
    input->unpacked_total += inflater->next_out - bytes;
    input->inside_member = result == Z_OK;
    if (result == Z_STREAM_END)
        inflateReset(inflater);
    if (input->unpacked_total > FREE_EXPANSION + MAX_EXPANSION_RATIO * input->packed_total)
        return weft_fail(WEFT_BAD_FILE,
                         "the gzip data expands more than %d times; if it is sound, decompress it "
                         "first",
                         MAX_EXPANSION_RATIO);
    return WEFT_OK;
}

static weft_status read_packed(weft_input *input, unsigned char *bytes, size_t wanted,
                               size_t *got) {
    *got = 0;
    while (*got < wanted) {
        if (input->inflater.avail_in == 0) {
            size_t count;
            WEFT_TRY(read_stored(input, input->packed, PACKED_BYTES, &count));
            if (count == 0 && input->inside_member)
                return weft_fail(WEFT_BAD_FILE, "the gzip data ends early: the file is truncated");
            if (count == 0)
                break;
            input->inflater.next_in = input->packed;
            input->inflater.avail_in = (uInt)count;
            input->packed_total += (int64_t)count;
        }
        WEFT_TRY(inflate_some(input, bytes + *got, wanted - *got, got));
    }
    return WEFT_OK;
}

static weft_status read_fresh(weft_input *input, unsigned char *bytes, size_t wanted, size_t *got) {
    return input->packed ? read_packed(input, bytes, wanted, got)
                         : read_stored(input, bytes, wanted, got);
}

weft_status weft_input_read(weft_input *input, void *bytes, size_t wanted, size_t *got) {
    if (wanted > (uint64_t)(input->end - input->position))
        wanted = (size_t)(input->end - input->position);
    const size_t seen = wanted < input->ahead_count ? wanted : input->ahead_count;
    memcpy(bytes, input->ahead, seen);
    input->ahead_count -= seen;
    memmove(input->ahead, input->ahead + seen, input->ahead_count);
    const weft_status status = read_fresh(input, (unsigned char *)bytes + seen, wanted - seen, got);
    *got += seen;
    input->position += (int64_t)*got;
    return status;
}

weft_status weft_input_peek(weft_input *input) {
    size_t got;
    WEFT_TRY(read_fresh(input, input->ahead + input->ahead_count,
                        sizeof input->ahead - input->ahead_count, &got));
    input->ahead_count += got;
    return WEFT_OK;
}

static weft_status skip_to(weft_input *input, int64_t position) {
    char bytes[1 << 16];
    for (size_t got = 1; got && input->position < position;) {
        const uint64_t left = (uint64_t)(position - input->position);
        WEFT_TRY(weft_input_read(input, bytes, left < sizeof bytes ? left : sizeof bytes, &got));
    }
    return WEFT_OK;
}

weft_status weft_input_seek(weft_input *input, int64_t position) {
    if (!input->packed || position < input->position) {
        input->position = input->packed ? 0 : position;
        input->ahead_count = 0;
        if (fseeko(input->stream, input->position, SEEK_SET))
            return weft_fail(WEFT_BAD_FILE, "cannot seek: %s", strerror(errno));
    }
    if (input->packed && input->position == 0 && input->ahead_count == 0) {
        inflateReset(&input->inflater);
        input->inflater.avail_in = 0;
        input->inside_member = false;
    }
    WEFT_TRY(skip_to(input, position));
    return weft_input_peek(input);
}

weft_status weft_input_measure(weft_input *input, int64_t *size) {
    if (input->packed && !input->unpacked_size) {
        WEFT_TRY(skip_to(input, INT64_MAX));
        input->unpacked_size = input->position;
    }
    *size = input->packed ? input->unpacked_size : input->known_size;
    return WEFT_OK;
}

bool weft_input_shows(const weft_input *input, size_t offset, const void *bytes, size_t count) {
    return offset + count <= input->ahead_count && memcmp(input->ahead + offset, bytes, count) == 0;
}

static weft_status start_inflating(weft_input *input) {
    input->packed = weft_host_resize(NULL, PACKED_BYTES, 1);
    if (!input->packed || inflateInit2(&input->inflater, MAX_WBITS + 16) != Z_OK)
        return weft_fail(WEFT_OUT_OF_MEMORY, "cannot allocate memory to decompress");
    input->inflater.next_in = memcpy(input->packed, input->ahead, input->ahead_count);
    input->inflater.avail_in = (uInt)input->ahead_count;
    input->ahead_count = 0;
    return weft_input_peek(input);
}

weft_status weft_input_open(weft_input *input, const char *path) {
    *input = (weft_input){.end = INT64_MAX, .stream = fopen(path, "rbe")};
    if (!input->stream)
        return weft_fail(WEFT_BAD_FILE, "cannot open: %s", strerror(errno));
    WEFT_TRY(weft_input_peek(input));
    if (weft_input_shows(input, 0, "\x1f\x8b", 2))
        return start_inflating(input);
    struct stat file;
    if (fstat(fileno(input->stream), &file) == 0 && S_ISREG(file.st_mode))
        input->known_size = file.st_size;
    return WEFT_OK;
}

void weft_input_close(weft_input *input) {
    if (input->packed)
        inflateEnd(&input->inflater);
    free(input->packed);
    if (input->stream)
        fclose(input->stream);
}
