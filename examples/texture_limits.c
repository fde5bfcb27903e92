/* Asks the default device for its widest 1D linear texture, rightly and in four wrong ways. */
#include <weft/texture.h>

static weft_status max_width_by_index(int index, const weft_texture_format *format,
                                      int64_t *width) {
    weft_device *device;
    WEFT_TRY(weft_device_get(index, &device));
    return weft_texture_max_width(device, format, width);
}

static bool gives(const char *question, weft_status status, weft_status expected) {
    printf("%s: %s (%s)\n", question, weft_status_name(status), status ? weft_message() : "wrong");
    return status == expected;
}

int main(void) {
    const weft_texture_format floats = {WEFT_CHANNEL_FLOAT, 32, 1, false};
    const weft_texture_format no_bits = {WEFT_CHANNEL_FLOAT, 0, 1, false};
    weft_device *device;
    int64_t width;
    if (weft_device_find(NULL, &device) || weft_texture_max_width(device, &floats, &width))
        return fprintf(stderr, "texture_limits: %s\n", weft_message()), 1;
    const weft_device_info *info = weft_device_describe(device);
    if (!info->has_texture_units)
        printf("%s has no texture units that Weft uses: it samples in software\n", info->id);
    printf("%s: a linear texture of floats has up to %" PRId64 " texels\n", info->name, width);

    bool right = width > 0;
    right &=
        gives("null output", weft_texture_max_width(device, &floats, NULL), WEFT_INVALID_VALUE);
    right &= gives("null format", weft_texture_max_width(device, NULL, &width), WEFT_INVALID_VALUE);
    right &=
        gives("zero bits", weft_texture_max_width(device, &no_bits, &width), WEFT_INVALID_VALUE);
    right &=
        gives("device past the count",
              max_width_by_index(weft_device_count() + 100, &floats, &width), WEFT_INVALID_DEVICE);
    return !right;
}
