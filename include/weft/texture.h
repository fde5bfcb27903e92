/* Textures: arrays that kernels read through a sampler. The reads are in weft/kernel/texture.h. */
#ifndef WEFT_TEXTURE_H
#define WEFT_TEXTURE_H

#include <weft/kernel/texture.h>

#if WEFT_HOST
WEFT_BEGIN_API

typedef struct {
    weft_texture_format format;
    int64_t size[3]; /* along x, y and z; 0 along the axes that it lacks */
    weft_sampler sampler;
} weft_image;

/* Makes a 1D, 2D or 3D image from a copy of `texels`, which are packed with x fastest, in host or
 * device memory. Linear filtering needs a format that is read as floats, and wrap and mirror need
 * normalised coordinates. On failure `*texture` is zeroed. */
weft_status weft_texture_create(weft_queue *queue, const weft_image *image, const void *texels,
                                weft_texture *texture);

/* Replaces an image's texels, in the queue's order. It waits unless they are in device memory. */
weft_status weft_texture_write(weft_texture texture, const void *texels);

/* Makes a linear texture over `width` texels of memory that the queue's kernels can use, aligned to
 * the size of a texel. Nothing is copied: a launch sees what earlier launches wrote there. */
weft_status weft_texture_create_linear(weft_queue *queue, const weft_texture_format *format,
                                       const void *texels, int64_t width, weft_texture *texture);

/* Waits for the queue, then destroys the texture. A zeroed handle is accepted. */
void weft_texture_destroy(weft_texture texture);

/* The widest linear texture of this format that the device accepts. The limits of images are in
 * weft_device_info. */
weft_status weft_texture_max_width(weft_device *device, const weft_texture_format *format,
                                   int64_t *width);

WEFT_END_API
#endif

#endif
