/* Reading textures in kernels. A kernel takes one by value, as `(weft_texture, image)`.
 *
 * Each read gives a weft_texel, for float and normalised formats. Other formats are read by the
 * forms that end in _int and _uint:
 *
 *     float grey = weft_tex2d(image, x + 0.5f, y + 0.5f).x;
 *     uint32_t label = weft_tex2d_uint(labels, x, y).x;
 *
 * With -DWEFT_CHECKED, a read that does not suit the texture's rank or format raises an error. */
#ifndef WEFT_KERNEL_TEXTURE_H
#define WEFT_KERNEL_TEXTURE_H

#include <weft/kernel/site.h>
#include <weft/kernel/texture_types.h>

/* Texel `index` of a linear texture, or zeros if there is none. */
#define weft_tex_fetch(texture, index) weft_fetch_float_(WEFT_SITE_, texture, index)
#define weft_tex_fetch_int(texture, index) weft_fetch_int_(WEFT_SITE_, texture, index)
#define weft_tex_fetch_uint(texture, index) weft_fetch_uint_(WEFT_SITE_, texture, index)

/* An image at a point. Texel i reaches from i to i + 1, so its centre is at i + 0.5. */
#define weft_tex1d(texture, x) weft_sample_float_(WEFT_SITE_, texture, 1, x, 0, 0)
#define weft_tex2d(texture, x, y) weft_sample_float_(WEFT_SITE_, texture, 2, x, y, 0)
#define weft_tex3d(texture, x, y, z) weft_sample_float_(WEFT_SITE_, texture, 3, x, y, z)
#define weft_tex1d_int(texture, x) weft_sample_int_(WEFT_SITE_, texture, 1, x, 0, 0)
#define weft_tex2d_int(texture, x, y) weft_sample_int_(WEFT_SITE_, texture, 2, x, y, 0)
#define weft_tex3d_int(texture, x, y, z) weft_sample_int_(WEFT_SITE_, texture, 3, x, y, z)
#define weft_tex1d_uint(texture, x) weft_sample_uint_(WEFT_SITE_, texture, 1, x, 0, 0)
#define weft_tex2d_uint(texture, x, y) weft_sample_uint_(WEFT_SITE_, texture, 2, x, y, 0)
#define weft_tex3d_uint(texture, x, y, z) weft_sample_uint_(WEFT_SITE_, texture, 3, x, y, z)

/* ---- The rest serves the macros above. ---- */

#if WEFT_CUDA
/* The texture units put the format's own type in each register, whatever type is named here.
 * NVRTC's minimal mode has no functions for them. */
#define WEFT_TEX_(geometry, words, texture, coordinates, ...)                \
    asm("tex." geometry " {%0, %1, %2, %3}, [%4, " coordinates "];"          \
        : "=r"((words).x), "=r"((words).y), "=r"((words).z), "=r"((words).w) \
        : "l"((texture)->object), __VA_ARGS__)

WEFT_INLINE weft_texel_uint weft_own_channels_(const weft_texture *texture, weft_texel_uint words) {
    const int channels = texture->format.channels;
    return {words.x, channels > 1 ? words.y : 0, channels > 2 ? words.z : 0,
            channels > 2 ? words.w : 0};
}

WEFT_INLINE weft_texel_uint weft_sample_words_(const weft_texture *texture, int rank, float x,
                                               float y, float z) {
    weft_texel_uint words;
    if (rank == 1)
        WEFT_TEX_("1d.v4.u32.f32", words, texture, "{%5}", "f"(x));
    else if (rank == 2)
        WEFT_TEX_("2d.v4.u32.f32", words, texture, "{%5, %6}", "f"(x), "f"(y));
    else
        WEFT_TEX_("3d.v4.u32.f32", words, texture, "{%5, %6, %7, %7}", "f"(x), "f"(y), "f"(z));
    return weft_own_channels_(texture, words);
}

WEFT_INLINE weft_texel_uint weft_fetch_words_(const weft_texture *texture, int64_t index) {
    const int32_t place =
        (uint64_t)index < (uint32_t)texture->size[0] ? (int32_t)index + texture->offset : -1;
    weft_texel_uint words;
    WEFT_TEX_("1d.v4.u32.s32", words, texture, "{%5}", "r"(place));
    return weft_own_channels_(texture, words);
}
#else
#include <weft/kernel/texture_software.h>
#endif

/* Whether a read of this rank and kind suits the texture, as far as this build checks. */
WEFT_INLINE bool weft_suits_(WEFT_AT_SITE_, const weft_texture *texture, int rank,
                             weft_channel_kind kind) {
#ifdef WEFT_CHECKED
    const bool checked = true;
#else
    const bool checked = false;
#endif
    if (checked && texture->rank != rank)
        WEFT_RAISE_AT_SITE_(WEFT_KERNEL_ERROR,
                            "a texture of rank {} was read with rank {} (0 is linear)",
                            texture->rank, rank);
    else if (checked &&
             (texture->format.normalized ? WEFT_CHANNEL_FLOAT : texture->format.kind) != kind)
        WEFT_RAISE_AT_SITE_(WEFT_KERNEL_ERROR, "a texture was read as a type that it does not give",
                            0, 0);
    else
        return true;
    return false;
}

#define WEFT_TEXTURE_READS_(name, type, kind)                                                      \
    WEFT_INLINE type weft_as_##name##_(weft_texel_uint words) {                                    \
        type texel;                                                                                \
        memcpy(&texel, &words, sizeof texel);                                                      \
        return texel;                                                                              \
    }                                                                                              \
    WEFT_INLINE type weft_fetch_##name##_(WEFT_AT_SITE_, weft_texture texture, int64_t index) {    \
        const weft_texel_uint none = {0, 0, 0, 0};                                                 \
        const bool suits = weft_suits_(context, file, line, &texture, 0, kind);                    \
        return weft_as_##name##_(suits ? weft_fetch_words_(&texture, index) : none);               \
    }                                                                                              \
    WEFT_INLINE type weft_sample_##name##_(WEFT_AT_SITE_, weft_texture texture, int rank, float x, \
                                           float y, float z) {                                     \
        const weft_texel_uint none = {0, 0, 0, 0};                                                 \
        const bool suits = weft_suits_(context, file, line, &texture, rank, kind);                 \
        return weft_as_##name##_(suits ? weft_sample_words_(&texture, rank, x, y, z) : none);      \
    }
WEFT_TEXTURE_READS_(float, weft_texel, WEFT_CHANNEL_FLOAT)
WEFT_TEXTURE_READS_(int, weft_texel_int, WEFT_CHANNEL_SIGNED)
WEFT_TEXTURE_READS_(uint, weft_texel_uint, WEFT_CHANNEL_UNSIGNED)

#endif
