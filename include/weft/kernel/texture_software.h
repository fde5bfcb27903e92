/* The sampler for devices without texture units. It follows CUDA's rules, with exact weights.
 * Like the hardware it gives each channel as 32 bits, which hold a float or an integer. */
#ifndef WEFT_KERNEL_TEXTURE_SOFTWARE_H
#define WEFT_KERNEL_TEXTURE_SOFTWARE_H

#include <weft/kernel/half.h>
#include <weft/kernel/texture_types.h>

WEFT_INLINE uint32_t weft_read_channel_(const weft_texture *texture, int64_t texel, int channel) {
    const weft_texture_format *format = &texture->format;
    const int64_t at = texel * format->channels + channel;
    uint32_t word;
    if (format->bits == 32) {
        memcpy(&word, (const uint32_t *)texture->texels + at, sizeof word);
        return word;
    }
    word = format->bits == 8 ? ((const uint8_t *)texture->texels)[at]
                             : ((const uint16_t *)texture->texels)[at];
    if (format->kind == WEFT_CHANNEL_FLOAT) {
        const weft_half narrow = {(uint16_t)word};
        return weft_to_word_f32(weft_half_to_float(narrow));
    }
    const int32_t sign = format->kind == WEFT_CHANNEL_SIGNED ? 1 << (format->bits - 1) : 0;
    const int32_t value = (int32_t)(word ^ (uint32_t)sign) - sign;
    const int32_t most = (1 << format->bits) - 1 - sign;
    if (!format->normalized)
        return (uint32_t)value;
    return weft_to_word_f32((float)(value < -most ? -most : value) / (float)most);
}

/* The texels on both sides of a coordinate, -1 for the border, and the weight of the second. */
typedef struct {
    int32_t below, above;
    float weight;
} weft_taps_;

/* For |x| < 2^31. */
WEFT_INLINE int32_t weft_floor_(float x) {
    const int32_t whole = (int32_t)x;
    return whole - (x < (float)whole);
}

/* `index` is at most two texels outside the image or, for a mirror, outside it and its image. */
WEFT_INLINE int32_t weft_address_(weft_address_mode mode, int32_t index, int32_t size) {
    if ((uint32_t)index < (uint32_t)size)
        return index;
    if (mode == WEFT_ADDRESS_WRAP)
        return index < 0 ? size - 1 : 0;
    if (mode == WEFT_ADDRESS_MIRROR)
        return index < 0 || index >= 2 * size ? 0 : 2 * size - 1 - index;
    return mode == WEFT_ADDRESS_BORDER ? -1 : index < 0 ? 0 : size - 1;
}

/* A coordinate in texels, brought near the image. NaN counts as 0. */
WEFT_INLINE float weft_texel_coordinate_(const weft_texture *texture, int axis, float x) {
    const weft_address_mode mode = texture->sampler.address[axis];
    const float size = (float)texture->size[axis];
    if (mode == WEFT_ADDRESS_WRAP || mode == WEFT_ADDRESS_MIRROR) {
        const float period = mode == WEFT_ADDRESS_WRAP ? 1 : 2;
        const bool small = x > -(1 << 24) && x < 1 << 24; /* larger floats are even integers */
        return small ? (x - period * (float)weft_floor_(x / period)) * size : 0;
    }
    x = texture->sampler.normalized_coordinates ? x * size : x;
    return x > size + 1 ? size + 1 : x >= -1 ? x : x < -1 ? -1 : 0;
}

WEFT_INLINE weft_taps_ weft_find_taps_(const weft_texture *texture, int axis, float coordinate) {
    const weft_address_mode mode = texture->sampler.address[axis];
    const float x = weft_texel_coordinate_(texture, axis, coordinate) -
                    (texture->sampler.filter == WEFT_FILTER_LINEAR ? 0.5F : 0);
    const int32_t below = weft_floor_(x), size = texture->size[axis];
    const weft_taps_ taps = {weft_address_(mode, below, size), weft_address_(mode, below + 1, size),
                             x - (float)below};
    return taps;
}

/* Bit a of `corner` picks the upper tap along axis a. */
WEFT_INLINE uint32_t weft_read_corner_(const weft_texture *texture, int rank,
                                       const weft_taps_ *taps, int corner, int channel) {
    const int64_t x = corner & 1 ? taps[0].above : taps[0].below;
    const int64_t y = rank < 2 ? 0 : corner & 2 ? taps[1].above : taps[1].below;
    const int64_t z = rank < 3 ? 0 : corner & 4 ? taps[2].above : taps[2].below;
    const int64_t texel = (z * texture->size[1] + y) * texture->size[0] + x;
    return (x | y | z) < 0 ? 0 : weft_read_channel_(texture, texel, channel);
}

WEFT_INLINE float weft_tap_weight_(const weft_taps_ *taps, bool above) {
    return above ? taps->weight : 1 - taps->weight;
}

WEFT_INLINE uint32_t weft_sample_channel_(const weft_texture *texture, int rank,
                                          const weft_taps_ *taps, int channel) {
    if (channel >= texture->format.channels)
        return 0;
    if (texture->sampler.filter == WEFT_FILTER_POINT)
        return weft_read_corner_(texture, rank, taps, 0, channel);
    float sum = 0;
    for (int corner = 0; corner < 1 << rank; ++corner) {
        const float weight = weft_tap_weight_(&taps[0], corner & 1) *
                             (rank < 2 ? 1 : weft_tap_weight_(&taps[1], corner & 2)) *
                             (rank < 3 ? 1 : weft_tap_weight_(&taps[2], corner & 4));
        if (weight > 0) /* or an infinite neighbour would spoil a texel's centre */
            sum += weight *
                   weft_from_word_f32(weft_read_corner_(texture, rank, taps, corner, channel));
    }
    return weft_to_word_f32(sum);
}

/* Each channel is worked out alone, so that the compiler drops those that a kernel ignores. */
WEFT_INLINE weft_texel_uint weft_sample_words_(const weft_texture *texture, int rank, float x,
                                               float y, float z) {
    const weft_taps_ taps[] = {weft_find_taps_(texture, 0, x), weft_find_taps_(texture, 1, y),
                               weft_find_taps_(texture, 2, z)};
    const weft_texel_uint words = {
        weft_sample_channel_(texture, rank, taps, 0), weft_sample_channel_(texture, rank, taps, 1),
        weft_sample_channel_(texture, rank, taps, 2), weft_sample_channel_(texture, rank, taps, 3)};
    return words;
}

WEFT_INLINE weft_texel_uint weft_fetch_words_(const weft_texture *texture, int64_t index) {
    const bool inside = (uint64_t)index < (uint64_t)texture->size[0];
    const int channels = inside ? texture->format.channels : 0;
    const weft_texel_uint words = {channels > 0 ? weft_read_channel_(texture, index, 0) : 0,
                                   channels > 1 ? weft_read_channel_(texture, index, 1) : 0,
                                   channels > 2 ? weft_read_channel_(texture, index, 2) : 0,
                                   channels > 2 ? weft_read_channel_(texture, index, 3) : 0};
    return words;
}

#endif
