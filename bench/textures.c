/* Texture reads: a rotation through a filtered 2D image, and a reversal through a linear texture.
 * peers/textures.cu has the same kernels in CUDA C. */
#include <weft/texture.h>
WEFT_MODULE(texture_bench)

enum { SIDE = 4096, N = SIDE * SIDE };

WEFT_KERNEL(turn, (weft_texture, image), (float *, out)) {
    WEFT_FOR(y, x) {
        const float u = (float)(int)x, v = (float)(int)y;
        out[y * SIDE + x] =
            weft_tex2d(image, 0.8F * u - 0.6F * v + 1600, 0.6F * u + 0.8F * v - 800).x;
    }
}

WEFT_KERNEL(reverse, (weft_texture, linear), (float *, out)) {
    WEFT_FOR(i)
        out[i] = weft_tex_fetch(linear, N - 1 - i).x;
}

WEFT_KERNEL(ramp, (float *, texels)) {
    WEFT_FOR(i)
        texels[i] = (float)(i % SIDE);
}
WEFT_END_MODULE

#include "timing.h"

static void expect(weft_queue *queue, const float *place, float value) {
    float found;
    MUST(weft_copy(queue, &found, place, sizeof found));
    MUST(fabsf(found - value) > 0.01F && weft_fail(WEFT_KERNEL_ERROR, "read %g", found));
}

int main(void) {
    const weft_image description = {
        {WEFT_CHANNEL_FLOAT, 32, 1, false}, {SIDE, SIDE}, {.filter = WEFT_FILTER_LINEAR}};
    weft_queue *queue;
    weft_texture image, linear;
    float *texels, *out;
    MUST(weft_queue_create(NULL, &queue));
    MUST(weft_new(queue, &texels, N) || weft_new(queue, &out, N));
    MUST(ramp(queue, weft_range(N), texels));
    MUST(weft_texture_create(queue, &description, texels, &image));
    MUST(weft_texture_create_linear(queue, &description.format, texels, N, &linear));

    const int batch =
        weft_device_describe(weft_queue_device(queue))->kind == WEFT_DEVICE_GPU ? 50 : 1;
    double seconds;
    TIME(seconds, queue, batch, MUST(turn(queue, weft_range2(SIDE, SIDE), image, out)));
    expect(queue, out + 1000 * SIDE + 1000, 1799.5F);
    print_result("texture_rotate", "weft", seconds);
    TIME(seconds, queue, batch, MUST(reverse(queue, weft_range(N), linear, out)));
    expect(queue, out + 5, SIDE - 6);
    print_result("texture_fetch", "weft", seconds);

    weft_texture_destroy(image);
    weft_texture_destroy(linear);
    weft_free(queue, texels);
    weft_free(queue, out);
    weft_queue_destroy(queue);
    return 0;
}
