/* Textures as CUDA's texture objects, over arrays or linear memory. */
#include "runtime/cuda/driver.h"
#include "runtime/texture.h"

enum { CU_TRSF_READ_AS_INTEGER = 1, CU_TRSF_NORMALIZED_COORDINATES = 2 };
enum { CU_RESOURCE_TYPE_ARRAY = 0, CU_RESOURCE_TYPE_LINEAR = 2 };
enum { CU_MEMORYTYPE_HOST = 1, CU_MEMORYTYPE_ARRAY = 3, CU_MEMORYTYPE_UNIFIED = 4 };

/* The driver's structures. */
typedef struct {
    size_t size[3];
    int format;
    unsigned channels, flags;
} array_descriptor;

typedef struct {
    int type;
    const void *handle; /* an array, or an address with the three members that follow */
    int format;
    unsigned channels;
    size_t bytes;
    int reserved[26];
    unsigned flags;
} resource_descriptor;

typedef struct {
    int address[3], filter;
    unsigned flags;
    int unused[21];
} texture_descriptor;

typedef struct {
    size_t start[3], level;
    int memory;
    const void *host, *device, *array, *reserved;
    size_t pitch, height;
} copy_side;

typedef struct {
    copy_side from, to;
    size_t row_bytes, height, depth;
} copy_descriptor;

static int array_format(const weft_texture_format *format) {
    if (format->kind == WEFT_CHANNEL_FLOAT)
        return format->bits; /* CU_AD_FORMAT_HALF is 16, and CU_AD_FORMAT_FLOAT is 32 */
    return (format->kind == WEFT_CHANNEL_SIGNED ? 8 : 1) + format->bits / 16;
}

static weft_status max_width(weft_device *device, const weft_texture_format *format,
                             int64_t *width) {
    const weft_cuda_device *cuda = device->native;
    size_t texels = 0;
    WEFT_TRY(CU(DeviceGetTexture1DLinearMaxWidth, &texels, array_format(format), format->channels,
                cuda->handle));
    *width = weft_least_((int64_t)texels, INT32_MAX);
    return WEFT_OK;
}

static weft_status describe_array(weft_texture *texture, resource_descriptor *resource) {
    array_descriptor array = {.format = array_format(&texture->format),
                              .channels = texture->format.channels};
    for (int axis = 0; axis < texture->rank; ++axis)
        array.size[axis] = texture->size[axis];
    weft_status status = CU(Array3DCreate, &texture->array, &array);
    if (status == WEFT_OUT_OF_MEMORY && !weft_drain(texture->queue)) {
        weft_pool_trim(texture->queue->device);
        status = CU(Array3DCreate, &texture->array, &array);
    }
    *resource = (resource_descriptor){.type = CU_RESOURCE_TYPE_ARRAY, .handle = texture->array};
    return status;
}

/* The object begins at the aligned address below the texels, and reads add the difference. */
static weft_status describe_linear(weft_texture *texture, resource_descriptor *resource) {
    weft_device *device = texture->queue->device;
    const int alignment = weft_cuda_attribute(device, CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT);
    const size_t size = weft_texel_bytes(&texture->format);
    const size_t skipped = (uintptr_t)texture->texels % alignment;
    texture->offset = (int32_t)(skipped / size);
    int64_t limit = 0;
    WEFT_TRY(max_width(device, &texture->format, &limit));
    if (texture->size[0] > limit - texture->offset)
        return weft_fail(WEFT_INVALID_VALUE, "so wide a texture must be aligned to %d bytes",
                         alignment);
    *resource = (resource_descriptor){.type = CU_RESOURCE_TYPE_LINEAR,
                                      .handle = (const char *)texture->texels - skipped,
                                      .format = array_format(&texture->format),
                                      .channels = texture->format.channels,
                                      .bytes = skipped + size * texture->size[0]};
    return WEFT_OK;
}

static weft_status create(weft_texture *texture) {
    static const int modes[] = {[WEFT_ADDRESS_WRAP] = 0,
                                [WEFT_ADDRESS_CLAMP] = 1,
                                [WEFT_ADDRESS_MIRROR] = 2,
                                [WEFT_ADDRESS_BORDER] = 3};
    IN_CONTEXT(texture->queue->device);
    resource_descriptor resource;
    WEFT_TRY((texture->rank ? describe_array : describe_linear)(texture, &resource));
    const weft_sampler *sampler = &texture->sampler;
    texture_descriptor reading = {.filter = sampler->filter == WEFT_FILTER_LINEAR};
    /* The axes that an image lacks are clamped, or filtering would blend in their border. */
    for (int axis = 0; axis < 3; ++axis)
        reading.address[axis] =
            modes[axis < texture->rank ? sampler->address[axis] : WEFT_ADDRESS_CLAMP];
    if (texture->format.kind != WEFT_CHANNEL_FLOAT && !texture->format.normalized)
        reading.flags |= CU_TRSF_READ_AS_INTEGER;
    if (sampler->normalized_coordinates)
        reading.flags |= CU_TRSF_NORMALIZED_COORDINATES;
    return CU(TexObjectCreate, &texture->object, &resource, &reading, NULL);
}

static weft_status write_image(const weft_texture *texture, const void *texels) {
    weft_queue *queue = texture->queue;
    IN_CONTEXT(queue->device);
    const size_t row_bytes = weft_texel_bytes(&texture->format) * texture->size[0];
    const copy_descriptor copy = {
        .from = {.memory = weft_reaches(queue, texels) ? CU_MEMORYTYPE_UNIFIED : CU_MEMORYTYPE_HOST,
                 .host = texels,
                 .device = texels,
                 .pitch = row_bytes,
                 .height = texture->size[1]},
        .to = {.memory = CU_MEMORYTYPE_ARRAY, .array = texture->array},
        .row_bytes = row_bytes,
        .height = texture->size[1],
        .depth = texture->size[2]};
    /* The pool must not hand the source to another queue before this copy has read it. */
    ++queue->submitted;
    return CU(Memcpy3DAsync, &copy, queue->native);
}

static void destroy(const weft_texture *texture) {
    IN_CONTEXT(texture->queue->device);
    if (texture->object)
        weft_cu.TexObjectDestroy(texture->object);
    if (texture->array)
        weft_cu.ArrayDestroy(texture->array);
}

const weft_texture_units weft_cuda_texture_units = {create, write_image, destroy, max_width};
