/* Textures, against a sampler in double precision that follows the definitions. */
#include <weft/texture.h>
WEFT_MODULE(textures)

WEFT_KERNEL(sample, (weft_texture, image), (const weft_texel *, at), (weft_texel *, out)) {
    WEFT_FOR(i)
        out[i] = image.rank == 1   ? weft_tex1d(image, at[i].x)
                 : image.rank == 2 ? weft_tex2d(image, at[i].x, at[i].y)
                                   : weft_tex3d(image, at[i].x, at[i].y, at[i].z);
}

typedef struct {
    double channels[4];
} reading;

#define STORE(to, texel) \
    ((to)[0] = (texel).x, (to)[1] = (texel).y, (to)[2] = (texel).z, (to)[3] = (texel).w)

/* Reads texels from `first` on, of a linear texture or of a 2D image's first row. */
WEFT_KERNEL(fetch, (weft_texture, t), (int64_t, first), (reading *, out)) {
    WEFT_FOR(i) {
        const int64_t at = first + i;
        if (t.format.normalized || t.format.kind == WEFT_CHANNEL_FLOAT) {
            const weft_texel texel = t.rank ? weft_tex2d(t, at, 0) : weft_tex_fetch(t, at);
            STORE(out[i].channels, texel);
        } else if (t.format.kind == WEFT_CHANNEL_SIGNED) {
            const weft_texel_int texel =
                t.rank ? weft_tex2d_int(t, at, 0) : weft_tex_fetch_int(t, at);
            STORE(out[i].channels, texel);
        } else {
            const weft_texel_uint texel =
                t.rank ? weft_tex2d_uint(t, at, 0) : weft_tex_fetch_uint(t, at);
            STORE(out[i].channels, texel);
        }
    }
}
WEFT_END_MODULE

#include "support/device_test.h"

static const weft_texture_format scalar = {WEFT_CHANNEL_FLOAT, 32, 1, false};

static double decode(weft_texture_format format, const void *texels, int64_t index) {
    uint32_t bits = 0;
    memcpy(&bits, (const char *)texels + index * format.bits / 8, format.bits / 8);
    const double range = ldexp(1, format.bits);
    if (format.kind == WEFT_CHANNEL_UNSIGNED)
        return format.normalized ? bits / (range - 1) : bits;
    const double value = bits < range / 2 ? bits : bits - range;
    if (format.kind == WEFT_CHANNEL_SIGNED)
        return format.normalized ? fmax(value / (range / 2 - 1), -1) : value;
    if (format.bits == 32)
        return ((const float *)texels)[index];
    const int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    return copysign(exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24), value);
}

/* Random bits, but floats are finite, and those of 32 bits lie from 0 to 1. */
static void *random_texels(weft_texture_format format, int count) {
    char *texels = host_array((size_t)count * 16);
    for (int i = 0; i < count * format.channels; ++i) {
        uint32_t bits = i ? (uint32_t)test_random(i) : 1U << (format.bits - 1);
        if (format.kind == WEFT_CHANNEL_FLOAT && format.bits == 32)
            bits = weft_to_word_f32((float)(bits % 4096) / 4096);
        else if (format.kind == WEFT_CHANNEL_FLOAT && (bits & 0x7c00) == 0x7c00)
            bits &= 0x83ff;
        memcpy(texels + i * format.bits / 8, &bits, format.bits / 8);
    }
    return texels;
}

static const reading *fetched(weft_texture texture, int64_t first, int count) {
    reading *out = device_array(count * sizeof *out);
    assert_ok(fetch(test_queue, weft_range(count), texture, first, out));
    return from_device(out, count * sizeof *out);
}

static void assert_near(double got, double expected, double tolerance) {
    if (!(fabs(got - expected) <= tolerance))
        fail_msg("got %.9g, expected %.9g", got, expected);
}

static void check_format(weft_texture_format format) {
    enum { WIDTH = 200 };
    const size_t size = (size_t)format.channels * format.bits / 8;
    const char *texels = random_texels(format, WIDTH + 4);
    const char *memory = to_device(texels, (WIDTH + 4) * size);
    const weft_image image = {format, {WIDTH, 1}, {.address = {WEFT_ADDRESS_BORDER}}};
    weft_texture textures[2];
    assert_ok(weft_texture_create_linear(test_queue, &format, memory + 3 * size, WIDTH, textures));
    assert_ok(weft_texture_create(test_queue, &image, memory + 3 * size, textures + 1));
    /* CUDA widens 8-bit channels to 16 bits before it divides. */
    const double tolerance = format.normalized ? 4e-5 : 0;
    for (int t = 0; t < 2; ++t) {
        const reading *got = fetched(textures[t], -2, WIDTH + 4) + 2;
        for (int i = -2; i < WIDTH + 2; ++i)
            for (int c = 0; c < 4; ++c)
                assert_near(got[i].channels[c],
                            i < 0 || i >= WIDTH || c >= format.channels
                                ? 0
                                : decode(format, texels, (i + 3) * format.channels + c),
                            tolerance);
        weft_texture_destroy(textures[t]);
    }
}

TEST(every_format_reads_back) {
    for (int kind = 0; kind < 3; ++kind)
        for (int bits = kind == WEFT_CHANNEL_FLOAT ? 16 : 8; bits <= 32; bits *= 2)
            for (int channels = 1; channels <= 4; channels *= 2) {
                check_format((weft_texture_format){kind, bits, channels, false});
                if (kind != WEFT_CHANNEL_FLOAT && bits < 32)
                    check_format((weft_texture_format){kind, bits, channels, true});
            }
}

static int64_t addressed(weft_address_mode mode, int64_t index, int64_t size) {
    const int64_t folded = (index % (2 * size) + 2 * size) % (2 * size);
    if (mode == WEFT_ADDRESS_WRAP)
        return folded % size;
    if (mode == WEFT_ADDRESS_MIRROR)
        return folded < size ? folded : 2 * size - 1 - folded;
    if (mode == WEFT_ADDRESS_BORDER)
        return index < 0 || index >= size ? -1 : index;
    return index < 0 ? 0 : index < size ? index : size - 1;
}

/* Interpolates along the axes from `axis` down, within the slab that starts at texel `base`. */
static double expected_at(const weft_image *image, const void *texels, const float *point, int axis,
                          int64_t base, int channel) {
    if (axis < 0)
        return decode(image->format, texels, base * image->format.channels + channel);
    const int64_t size = image->size[axis];
    const bool linear = image->sampler.filter == WEFT_FILTER_LINEAR;
    const double x =
        point[axis] * (image->sampler.normalized_coordinates ? (double)size : 1) - 0.5 * linear;
    double sum = 0;
    for (int tap = 0; tap <= linear; ++tap) {
        const int64_t at = addressed(image->sampler.address[axis], (int64_t)floor(x) + tap, size);
        if (at >= 0)
            sum += (linear ? 1 - fabs(floor(x) + tap - x) : 1) *
                   expected_at(image, texels, point, axis - 1, base * size + at, channel);
    }
    return sum;
}

static void check_sampling(const weft_image *image, int rank) {
    enum { POINTS = 300 };
    const void *texels = random_texels(image->format, 7 * 4 * 3);
    float(*points)[4] = host_array(POINTS * sizeof *points);
    /* Up to three images to each side, and never on the edge of a texel. */
    for (int i = 0; i < POINTS; ++i)
        for (int a = 0; a < rank; ++a) {
            const int64_t size = image->size[a], reach = i % 2 ? 3 * size : 0;
            const int64_t texel = (int64_t)(test_random(6 * i + a) % (size + 2 * reach)) - reach;
            const double x = (double)texel + (double)(test_random(6 * i + a + 3) % 900 + 50) / 1000;
            points[i][a] = (float)(image->sampler.normalized_coordinates ? x / (double)size : x);
        }
    weft_texture texture;
    assert_ok(weft_texture_create(test_queue, image, texels, &texture));
    weft_texel *out = device_array(POINTS * sizeof *out);
    assert_ok(sample(test_queue, weft_range(POINTS), texture,
                     to_device(points, POINTS * sizeof *points), out));
    const float(*got)[4] = from_device(out, POINTS * sizeof *out);
    const bool coarse = test_device()->has_texture_units && image->sampler.filter;
    for (int i = 0; i < POINTS; ++i)
        for (int c = 0; c < image->format.channels; ++c)
            assert_near(got[i][c], expected_at(image, texels, points[i], rank - 1, 0, c),
                        coarse ? rank / 256.0 : 1e-5);
    weft_texture_destroy(texture);
}

TEST(every_sampler_matches_its_definition) {
    const weft_texture_format formats[] = {scalar, {WEFT_CHANNEL_UNSIGNED, 8, 4, true}};
    for (int rank = 1; rank <= 3; ++rank)
        for (int variant = 0; variant < 32; ++variant) {
            weft_image image = {formats[variant % 2],
                                {7, rank > 1 ? 4 : 0, rank > 2 ? 3 : 0},
                                {variant / 2 % 2, .normalized_coordinates = variant / 4 % 2}};
            for (int a = 0; a < 3; ++a) {
                const int mode = variant / 8 + a;
                image.sampler.address[a] = image.sampler.normalized_coordinates
                                               ? mode % 4
                                               : mode % 2 * WEFT_ADDRESS_BORDER;
            }
            check_sampling(&image, rank);
        }
}

TEST(wild_coordinates_stay_inside_the_image) {
    const float texels[] = {5, 5, 5};
    const weft_texel points[] = {{.x = NAN}, {.x = INFINITY}, {.x = -3e38F}, {.x = -1e-30F}};
    for (int variant = 0; variant < 6; ++variant) {
        const weft_image image = {scalar, {3}, {variant % 2, {variant / 2}, true}};
        weft_texture texture;
        assert_ok(weft_texture_create(test_queue, &image, texels, &texture));
        weft_texel *out = device_array(sizeof points);
        assert_ok(
            sample(test_queue, weft_range(4), texture, to_device(points, sizeof points), out));
        out = from_device(out, sizeof points);
        for (int i = 0; i < 4; ++i)
            assert_near(out[i].x, 5, 1e-6);
        weft_texture_destroy(texture);
    }
}

TEST(an_image_is_a_copy_and_a_linear_texture_is_not) {
    const float before[] = {1, 2}, after[] = {3, 4};
    float *memory = to_device(before, sizeof before);
    weft_texture linear, image;
    assert_ok(weft_texture_create_linear(test_queue, &scalar, memory, 2, &linear));
    assert_ok(
        weft_texture_create(test_queue, &(weft_image){scalar, .size = {2, 1}}, memory, &image));
    assert_ok(weft_copy(test_queue, memory, after, sizeof after));
    assert_near(fetched(linear, 1, 1)->channels[0], 4, 0);
    assert_near(fetched(linear, ((int64_t)1 << 32) + 1, 1)->channels[0], 0, 0);
    assert_near(fetched(image, 1, 1)->channels[0], 2, 0);
    assert_ok(weft_texture_write(image, after));
    assert_near(fetched(image, 1, 1)->channels[0], 4, 0);
    assert_fails(weft_texture_write(linear, after), WEFT_INVALID_VALUE, "not an image");
    weft_texture_destroy(linear);
    weft_texture_destroy(image);
}

static void check_widest(weft_texture_format format) {
    const size_t size = (size_t)format.channels * format.bits / 8;
    int64_t width;
    char *memory;
    weft_texture texture;
    assert_ok(weft_texture_max_width(weft_queue_device(test_queue), &format, &width));
    if (weft_alloc(test_queue, WEFT_MEMORY_DEVICE, width, size, &memory))
        skip();
    const void *last = random_texels(format, 2);
    assert_ok(weft_copy(test_queue, memory + (width - 2) * size, last, 2 * size));
    assert_fails(weft_texture_create_linear(test_queue, &format, memory, width + 1, &texture),
                 WEFT_INVALID_VALUE, "texels, not");
    assert_ok(weft_texture_create_linear(test_queue, &format, memory, width, &texture));
    const reading *got = fetched(texture, width - 1, 2);
    assert_near(got[0].channels[0], decode(format, last, format.channels), 0);
    assert_near(got[1].channels[0], 0, 0);
    weft_texture_destroy(texture);
    assert_ok(weft_free(test_queue, memory));
}

TEST(the_widest_linear_texture_is_the_true_limit) {
    check_widest((weft_texture_format){WEFT_CHANNEL_UNSIGNED, 8, 1, false});
    if (test_device()->has_texture_units) /* whose limit depends on the format */
        for (int channels = 1; channels <= 4; channels *= 2)
            check_widest((weft_texture_format){WEFT_CHANNEL_FLOAT, 32, channels, false});
}

TEST(what_hardware_would_reinterpret_is_refused) {
    const struct {
        weft_image image;
        const char *message;
    } cases[] = {
        {{scalar, {4}, {.address = {WEFT_ADDRESS_WRAP}}}, "need normalised coordinates"},
        {{scalar, {4, 4}, {.address = {0, WEFT_ADDRESS_MIRROR}}}, "need normalised coordinates"},
        {{{WEFT_CHANNEL_SIGNED, 8, 1, false}, {4}, {.filter = WEFT_FILTER_LINEAR}}, "filtering"},
        {{{WEFT_CHANNEL_SIGNED, 32, 1, true}, .size = {4}}, "can be normalised"},
        {{{WEFT_CHANNEL_FLOAT, 8, 1, false}, .size = {4}}, "16 or 32 bits, not 8"},
        {{{WEFT_CHANNEL_FLOAT, 32, 3, false}, .size = {4}}, "channels, not 3"},
        {{scalar, .size = {4, 0, 4}}, "along y, not 0"},
        {{scalar, .size = {test_device()->max_image_size[0][0] + 1}}, "along x"},
        {{scalar, .size = {17}}, "overrun"}};
    const char *memory = device_array(64);
    weft_texture texture;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; ++i)
        assert_fails(weft_texture_create(test_queue, &cases[i].image, memory, &texture),
                     WEFT_INVALID_VALUE, cases[i].message);
    assert_fails(weft_texture_create(test_queue, NULL, memory, &texture), WEFT_INVALID_VALUE,
                 "NULL");
    assert_fails(weft_texture_create_linear(test_queue, &scalar, memory + 2, 4, &texture),
                 WEFT_INVALID_VALUE, "not aligned");
    assert_fails(weft_texture_create_linear(test_queue, &scalar, memory, 17, &texture),
                 WEFT_INVALID_VALUE, "overrun");
    weft_texture_destroy(texture);
}

DEVICE_TESTS(cmocka_unit_test(every_format_reads_back),
             cmocka_unit_test(every_sampler_matches_its_definition),
             cmocka_unit_test(wild_coordinates_stay_inside_the_image),
             cmocka_unit_test(an_image_is_a_copy_and_a_linear_texture_is_not),
             cmocka_unit_test(the_widest_linear_texture_is_the_true_limit),
             cmocka_unit_test(what_hardware_would_reinterpret_is_refused))
