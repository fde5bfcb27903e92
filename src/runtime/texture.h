/* What a back end with texture units provides. The others use the software sampler. */
#ifndef WEFT_RUNTIME_TEXTURE_H
#define WEFT_RUNTIME_TEXTURE_H

#include "runtime/runtime.h"

#include <weft/texture.h>

typedef struct weft_texture_units {
    /* Sets `object`, and an image's `array` or a linear texture's `offset`. */
    weft_status (*create)(weft_texture *texture);
    weft_status (*write)(const weft_texture *texture, const void *texels);
    void (*destroy)(const weft_texture *texture);
    weft_status (*max_width)(weft_device *device, const weft_texture_format *format,
                             int64_t *width);
} weft_texture_units;

size_t weft_texel_bytes(const weft_texture_format *format);

/* Sets the image sizes for the software sampler, at which floats still resolve parts of texels. */
void weft_texture_software_limits(weft_device_info *info);

#endif
