/* Rotates a colour image through a filtered, mirrored texture, and writes rotated.ppm. The image
 * is a smooth formula, so the host can check each pixel against the formula itself. */
#include <weft/texture.h>
WEFT_MODULE(rotate_image)

enum { SIDE = 512 };

typedef struct {
    uint8_t channels[4];
} pixel;

typedef struct {
    float u, v;
} point;

/* Where a pixel's centre comes from, in an image that spans 0 to 1. */
static point source_of(int64_t x, int64_t y, float angle) {
    const float u = ((float)x + 0.5F) / SIDE - 0.5F, v = ((float)y + 0.5F) / SIDE - 0.5F;
    const point source = {0.5F + u * cosf(angle) - v * sinf(angle),
                          0.5F + u * sinf(angle) + v * cosf(angle)};
    return source;
}

static uint8_t to_byte(float share) {
    return (uint8_t)lrintf(255 * share);
}

WEFT_KERNEL(turn, (weft_texture, image), (float, angle), (pixel *, out)) {
    WEFT_FOR(y, x) {
        const point source = source_of(x, y, angle);
        const weft_texel colour = weft_tex2d(image, source.u, source.v);
        const pixel turned = {{to_byte(colour.x), to_byte(colour.y), to_byte(colour.z), 0}};
        out[y * SIDE + x] = turned;
    }
}
WEFT_END_MODULE

#include <weft/memory.h>

#include <stdlib.h>

/* Cosines of whole half-turns are their own mirror images at 0 and 1. */
static pixel plaid(point at) {
    const float pi = acosf(-1), across = cosf(12 * pi * at.u), down = cosf(7 * pi * at.v);
    return (pixel){{to_byte((1 + across) / 2), to_byte((1 + across * down) / 2),
                    to_byte((1 + cosf(pi * at.v)) / 2), 0}};
}

static bool write_picture(const char *path, const pixel *pixels) {
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    bool written = fprintf(file, "P6\n%d %d\n255\n", SIDE, SIDE) > 0;
    for (int i = 0; written && i < SIDE * SIDE; ++i)
        written = fwrite(pixels[i].channels, 3, 1, file) == 1;
    return !fclose(file) && written;
}

int main(void) {
    static pixel pixels[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; ++i)
        pixels[i] = plaid(source_of(i % SIDE, i / SIDE, 0));
    const weft_image description = {
        .format = {WEFT_CHANNEL_UNSIGNED, 8, 4, .normalized = true},
        .size = {SIDE, SIDE},
        .sampler = {WEFT_FILTER_LINEAR, {WEFT_ADDRESS_MIRROR, WEFT_ADDRESS_MIRROR}, true}};
    const float angle = 0.5F;
    weft_queue *queue;
    weft_texture image;
    pixel *turned;
    if (weft_queue_create(NULL, &queue) || weft_new(queue, &turned, SIDE * SIDE) ||
        weft_texture_create(queue, &description, pixels, &image) ||
        turn(queue, weft_range2(SIDE, SIDE), image, angle, turned) ||
        weft_copy(queue, pixels, turned, sizeof pixels))
        return fprintf(stderr, "rotate_image: %s\n", weft_message()), 1;
    weft_texture_destroy(image);
    weft_free(queue, turned);
    weft_queue_destroy(queue);

    int worst = 0;
    for (int i = 0; i < SIDE * SIDE; ++i) {
        const pixel exact = plaid(source_of(i % SIDE, i / SIDE, angle));
        for (int c = 0; c < 3; ++c) {
            const int error = abs(pixels[i].channels[c] - exact.channels[c]);
            worst = error > worst ? error : worst;
        }
    }
    if (!write_picture("rotated.ppm", pixels))
        return perror("rotate_image: rotated.ppm"), 1;
    printf("wrote rotated.ppm; no channel is more than %d of 255 from the formula\n", worst);
    return worst > 1;
}
