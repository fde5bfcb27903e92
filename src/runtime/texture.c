/* Textures: the checks that every back end shares, and the texels of the software sampler. What
 * CUDA would accept but give another meaning is refused here, so that all back ends agree. */
#include "runtime/texture.h"

#include <inttypes.h>
#include <string.h>

enum { SOFTWARE_MAX_WIDTH = 1 << 30 };

void weft_texture_software_limits(weft_device_info *info) {
    static const int limits[3][3] = {{1 << 17}, {1 << 17, 1 << 16}, {1 << 14, 1 << 14, 1 << 14}};
    memcpy(info->max_image_size, limits, sizeof limits);
}

size_t weft_texel_bytes(const weft_texture_format *format) {
    return (size_t)format->channels * format->bits / 8;
}

static const weft_texture_units *units_of(const weft_queue *queue) {
    return queue->device->backend->texture_units;
}

/* ---- Checks ---- */

static weft_status check_format(const weft_texture_format *format) {
    if ((unsigned)format->kind > WEFT_CHANNEL_UNSIGNED)
        return weft_fail(WEFT_INVALID_VALUE, "%d is not a kind of channel", (int)format->kind);
    const bool real = format->kind == WEFT_CHANNEL_FLOAT;
    if (format->bits != 32 && format->bits != 16 && (real || format->bits != 8))
        return weft_fail(WEFT_INVALID_VALUE, "%s16 or 32 bits, not %d",
                         real ? "a float channel has " : "an integer channel has 8, ",
                         format->bits);
    if (format->channels != 1 && format->channels != 2 && format->channels != 4)
        return weft_fail(WEFT_INVALID_VALUE, "a texel has 1, 2 or 4 channels, not %d",
                         format->channels);
    if (format->normalized && (real || format->bits == 32))
        return weft_fail(WEFT_INVALID_VALUE, "only integers of 8 or 16 bits can be normalised");
    return WEFT_OK;
}

static weft_status check_sampler(const weft_image *image) {
    const weft_sampler *sampler = &image->sampler;
    if ((unsigned)sampler->filter > WEFT_FILTER_LINEAR)
        return weft_fail(WEFT_INVALID_VALUE, "%d is not a filter", (int)sampler->filter);
    if (sampler->filter == WEFT_FILTER_LINEAR && image->format.kind != WEFT_CHANNEL_FLOAT &&
        !image->format.normalized)
        return weft_fail(WEFT_INVALID_VALUE, "linear filtering needs a float or normalised format");
    for (int axis = 0; axis < 3; ++axis) {
        const weft_address_mode mode = sampler->address[axis];
        if ((unsigned)mode > WEFT_ADDRESS_BORDER)
            return weft_fail(WEFT_INVALID_VALUE, "%d is not an address mode", (int)mode);
        if ((mode == WEFT_ADDRESS_WRAP || mode == WEFT_ADDRESS_MIRROR) &&
            !sampler->normalized_coordinates)
            return weft_fail(WEFT_INVALID_VALUE, "wrap and mirror need normalised coordinates");
    }
    return WEFT_OK;
}

static weft_status set_size(const weft_device_info *device, const int64_t *size,
                            weft_texture *texture) {
    texture->rank = size[2] ? 3 : size[1] ? 2 : 1;
    for (int axis = 0; axis < texture->rank; ++axis) {
        const int limit = device->max_image_size[texture->rank - 1][axis];
        if (size[axis] < 1 || size[axis] > limit)
            return weft_fail(WEFT_INVALID_VALUE,
                             "a %dD image on %s has 1 to %d texels along %c, not %" PRId64,
                             texture->rank, device->id, limit, "xyz"[axis], size[axis]);
        texture->size[axis] = (int32_t)size[axis];
    }
    return WEFT_OK;
}

static size_t bytes_of(const weft_texture *texture) {
    return weft_texel_bytes(&texture->format) * texture->size[0] * texture->size[1] *
           texture->size[2];
}

/* Memory that Weft allocated must hold them all. */
static weft_status check_texels(const weft_texture *texture, const char *texels) {
    if (!texels)
        return weft_fail(WEFT_INVALID_VALUE, "the texels are NULL");
    weft_block block;
    if (weft_lookup_block(texture->queue->device, texels, &block) &&
        texels < block.base + block.capacity &&
        (size_t)(texels - block.base) + bytes_of(texture) > block.bytes)
        return weft_fail(WEFT_INVALID_VALUE, "%zu bytes of texels overrun their allocation of %zu",
                         bytes_of(texture), block.bytes);
    return WEFT_OK;
}

/* Begins a handle in `made`, and leaves the caller's zeroed. */
static weft_status begin(weft_queue *queue, const weft_texture_format *format,
                         weft_texture *texture, weft_texture *made) {
    *made = (weft_texture){.queue = queue, .size = {1, 1, 1}};
    if (texture)
        *texture = (weft_texture){0};
    if (!texture || !format) {
        weft_fail(WEFT_INVALID_VALUE, "the texture's %s is NULL",
                  texture ? "description" : "place");
        return WEFT_INVALID_VALUE;
    }
    made->format = *format;
    WEFT_TRY(weft_may_wait(queue, "creating a texture"));
    return check_format(format);
}

/* ---- Images ---- */

weft_status weft_texture_write(weft_texture texture, const void *texels) {
    if (!texture.queue || !texture.rank)
        return weft_fail(WEFT_INVALID_VALUE, "the texture is not an image");
    weft_queue *queue = texture.queue;
    WEFT_TRY(weft_may_wait(queue, "writing an image"));
    WEFT_TRY(check_texels(&texture, texels));
    if (units_of(queue))
        WEFT_TRY(units_of(queue)->write(&texture, texels));
    else
        WEFT_TRY(weft_copy_async(queue, (void *)texture.texels, texels, bytes_of(&texture)));
    weft_block block;
    const bool on_device =
        weft_lookup_block(queue->device, texels, &block) && block.kind == WEFT_MEMORY_DEVICE;
    return on_device ? WEFT_OK : weft_drain(queue);
}

weft_status weft_texture_create(weft_queue *queue, const weft_image *image, const void *texels,
                                weft_texture *texture) {
    weft_texture made;
    WEFT_TRY(begin(queue, image ? &image->format : NULL, texture, &made));
    WEFT_TRY(check_sampler(image));
    WEFT_TRY(set_size(&queue->device->info, image->size, &made));
    made.sampler = image->sampler;
    weft_status status =
        units_of(queue) ? units_of(queue)->create(&made)
                        : weft_alloc(queue, WEFT_MEMORY_DEVICE, 1, bytes_of(&made), &made.texels);
    if (!status)
        status = weft_texture_write(made, texels);
    if (status)
        weft_texture_destroy(made);
    else
        *texture = made;
    return status;
}

void weft_texture_destroy(weft_texture texture) {
    if (!texture.queue)
        return;
    weft_drain(texture.queue);
    if (units_of(texture.queue))
        units_of(texture.queue)->destroy(&texture);
    else if (texture.rank)
        weft_free(texture.queue, texture.texels);
}

/* ---- Linear textures ---- */

weft_status weft_texture_max_width(weft_device *device, const weft_texture_format *format,
                                   int64_t *width) {
    if (!width || !format)
        return weft_fail(WEFT_INVALID_VALUE, "the %s is NULL",
                         width ? "format" : "place for the width");
    *width = 0;
    if (!device)
        return weft_fail(WEFT_INVALID_DEVICE, "the device is NULL");
    WEFT_TRY(check_format(format));
    int64_t addressable = SOFTWARE_MAX_WIDTH;
    if (device->backend->texture_units)
        WEFT_TRY(device->backend->texture_units->max_width(device, format, &addressable));
    *width = weft_least_(addressable,
                         (int64_t)(device->info.max_allocation_bytes / weft_texel_bytes(format)));
    return WEFT_OK;
}

static weft_status place_linear(weft_texture *texture, const void *texels) {
    weft_queue *queue = texture->queue;
    const bool reached = !texels || weft_reaches(queue, texels);
    texture->texels = reached ? texels : weft_mirrored(queue->device, texels);
    if (texels && !texture->texels)
        return weft_fail(WEFT_INVALID_VALUE,
                         "the texels are in host memory, or freed, and %s cannot use them",
                         queue->device->info.id);
    const size_t size = weft_texel_bytes(&texture->format);
    if ((uintptr_t)texture->texels % size)
        return weft_fail(WEFT_INVALID_VALUE, "the texels are not aligned to their %zu bytes", size);
    return check_texels(texture, texture->texels);
}

weft_status weft_texture_create_linear(weft_queue *queue, const weft_texture_format *format,
                                       const void *texels, int64_t width, weft_texture *texture) {
    weft_texture made;
    int64_t limit = 0;
    WEFT_TRY(begin(queue, format, texture, &made));
    WEFT_TRY(weft_texture_max_width(queue->device, format, &limit));
    if (width < 1 || width > limit)
        return weft_fail(WEFT_INVALID_VALUE,
                         "a linear texture of this format on %s has 1 to %" PRId64
                         " texels, not %" PRId64,
                         queue->device->info.id, limit, width);
    made.size[0] = (int32_t)width;
    WEFT_TRY(place_linear(&made, texels));
    if (units_of(queue))
        WEFT_TRY(units_of(queue)->create(&made));
    *texture = made;
    return WEFT_OK;
}
