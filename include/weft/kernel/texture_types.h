/* What describes a texture, to the host and to kernels. Programs include weft/texture.h instead. */
#ifndef WEFT_KERNEL_TEXTURE_TYPES_H
#define WEFT_KERNEL_TEXTURE_TYPES_H

#include <weft/kernel.h>

typedef enum { WEFT_CHANNEL_FLOAT, WEFT_CHANNEL_SIGNED, WEFT_CHANNEL_UNSIGNED } weft_channel_kind;

typedef struct {
    weft_channel_kind kind;
    int bits;     /* of each channel: 8, 16 or 32. A float of 16 is an IEEE half. */
    int channels; /* 1, 2 or 4 */
    /* Integers of 8 or 16 bits are read as floats: from 0 to 1, or from -1 to 1 if signed. */
    bool normalized;
} weft_texture_format;

typedef enum { WEFT_FILTER_POINT, WEFT_FILTER_LINEAR } weft_filter;

/* What lies outside an image. The border is zero. */
typedef enum {
    WEFT_ADDRESS_CLAMP,
    WEFT_ADDRESS_WRAP,
    WEFT_ADDRESS_MIRROR,
    WEFT_ADDRESS_BORDER
} weft_address_mode;

typedef struct {
    weft_filter filter;
    weft_address_mode address[3]; /* along x, y and z */
    bool normalized_coordinates;  /* the image spans 0 to 1, not 0 to its size */
} weft_sampler;

/* A handle, passed by value. Kernels may read `size`, `format` and `sampler`. */
typedef struct {
    uint64_t object;    /* CUDA's */
    const void *texels; /* for the software sampler, x fastest */
    struct weft_queue *queue;
    void *array;     /* CUDA's copy of an image */
    int32_t size[3]; /* along x, y and z; 1 along the axes that it lacks */
    int32_t rank;    /* 0 for a linear texture */
    int32_t offset;  /* of a linear texture's first texel from where CUDA's object begins */
    weft_texture_format format;
    weft_sampler sampler;
} weft_texture;

/* What a read gives. Channels that the format lacks are 0. */
typedef struct {
    float x, y, z, w;
} weft_texel;

typedef struct {
    int32_t x, y, z, w;
} weft_texel_int;

typedef struct {
    uint32_t x, y, z, w;
} weft_texel_uint;

#endif
