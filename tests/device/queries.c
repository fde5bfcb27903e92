/* Device queries, and the checking build's view of texture reads. */
#ifndef WEFT_CHECKED
#define WEFT_CHECKED 1
#endif
#include <weft/texture.h>
WEFT_MODULE(queries)

/* Reads the far corner of a float image, as an image of `rank`, or as integers for rank 0. */
WEFT_KERNEL(read_corner, (weft_texture, image), (int, rank), WEFT_SUM(float, sum)) {
    const float x = (float)image.size[0] - 0.5F, y = (float)image.size[1] - 0.5F,
                z = (float)image.size[2] - 0.5F;
    WEFT_FOR(i)
        weft_reduce_sum(sum, rank == 3   ? weft_tex3d(image, x, y, z).x
                             : rank == 2 ? weft_tex2d(image, x, y).x
                             : rank == 1 ? weft_tex1d(image, x).x
                                         : (float)weft_tex1d_int(image, x).x);
}
WEFT_END_MODULE

#include "support/device_test.h"

static const weft_texture_format scalar = {WEFT_CHANNEL_FLOAT, 32, 1, false};

TEST(every_counted_device_is_found_by_its_id) {
    for (int index = 0; index < weft_device_count(); ++index) {
        weft_device *by_index, *by_id;
        assert_ok(weft_device_get(index, &by_index));
        const weft_device_info *info = weft_device_describe(by_index);
        assert_ok(weft_device_find(info->id, &by_id));
        assert_ptr_equal(by_id, by_index);
        assert_in_range(info->max_allocation_bytes, 1, info->memory_bytes);
        assert_true(info->has_texture_units == !strncmp(info->id, "cuda", 4));
    }
}

static void check_unusable(const char *id, const char *reason, void *cuda_is_listed) {
    weft_device *device;
    assert_true(*reason);
    assert_fails(weft_device_find(id, &device), WEFT_INVALID_DEVICE, reason);
    *(bool *)cuda_is_listed |= !strncmp(id, "cuda", 4);
}

TEST(what_is_unusable_is_listed_with_its_reason) {
    bool cuda_is_listed = false;
    weft_device *device;
    weft_device_list_unusable(check_unusable, &cuda_is_listed);
    assert_true(cuda_is_listed || !weft_device_find("cuda", &device));
}

TEST(images_reach_their_limit_along_each_axis) {
    for (int rank = 1; rank <= 3; ++rank)
        for (int axis = 0; axis < rank; ++axis) {
            const int limit = test_device()->max_image_size[rank - 1][axis];
            float *texels = host_array(limit * sizeof *texels), found;
            texels[limit - 1] = 7;
            weft_image image = {scalar, .size = {1, rank > 1, rank > 2}};
            image.size[axis] = limit + 1;
            weft_texture texture;
            assert_fails(weft_texture_create(test_queue, &image, texels, &texture),
                         WEFT_INVALID_VALUE, "texels along");
            image.size[axis] = limit;
            assert_ok(weft_texture_create(test_queue, &image, texels, &texture));
            assert_ok(read_corner(test_queue, weft_range(1), texture, rank, &found));
            assert_true(found == 7);
            weft_texture_destroy(texture);
        }
}

TEST(a_read_of_the_wrong_rank_or_type_is_caught) {
    float value = 1;
    weft_texture texture;
    assert_ok(
        weft_texture_create(test_queue, &(weft_image){scalar, .size = {1}}, &value, &texture));
    assert_fails(read_corner(test_queue, weft_range(1), texture, 2, &value), WEFT_KERNEL_ERROR,
                 "a texture of rank 1 was read with rank 2");
    assert_fails(read_corner(test_queue, weft_range(1), texture, 0, &value), WEFT_KERNEL_ERROR,
                 "a type that it does not give");
    weft_texture_destroy(texture);
}

DEVICE_TESTS(cmocka_unit_test(every_counted_device_is_found_by_its_id),
             cmocka_unit_test(what_is_unusable_is_listed_with_its_reason),
             cmocka_unit_test(images_reach_their_limit_along_each_axis),
             cmocka_unit_test(a_read_of_the_wrong_rank_or_type_is_caught))
