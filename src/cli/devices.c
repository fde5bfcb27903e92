/* weft devices: what each device offers, which one `auto` chooses, and why others are unusable. */
#include "cli.h"

#include <weft/texture.h>

static const char *const kind_names[] = {"cpu", "gpu", "other"};
static const char *const image_names[] = {"1d", "2d", "3d"};
static const char *const float_names[] = {"float", "float2", "float4"};

typedef struct {
    const weft_device_info *info;
    size_t free_bytes;
    int64_t linear_widths[3]; /* for 1, 2 and 4 floats */
} survey;

static weft_status take_survey(int index, survey *found) {
    weft_device *device;
    WEFT_TRY(weft_device_get(index, &device));
    found->info = weft_device_describe(device);
    for (int i = 0; i < 3; ++i) {
        const weft_texture_format format = {WEFT_CHANNEL_FLOAT, 32, 1 << i, false};
        WEFT_TRY(weft_texture_max_width(device, &format, &found->linear_widths[i]));
    }
    return weft_device_free_memory(device, &found->free_bytes);
}

static void print_text(const survey *found) {
    const weft_device_info *info = found->info;
    const double mib = 1 << 20;
    printf("%-9s %s (%s)\n", info->id, info->name, kind_names[info->kind]);
    printf("  memory          %.0f MiB, %.0f free, up to %.0f in one allocation\n",
           (double)info->memory_bytes / mib, (double)found->free_bytes / mib,
           (double)info->max_allocation_bytes / mib);
    printf("  cache           %.1f MiB\n", (double)info->cache_bytes / mib);
    printf("  compute units   %d\n", info->compute_units);
    if (info->vector_bytes)
        printf("  vectors         %d bytes\n", info->vector_bytes);
    else
        printf("  vectors         none: threads are scalar\n");
    printf("  teams           up to %d lanes and %zu bytes of scratch, in sub-groups of %d\n",
           info->max_team_size, info->max_scratch_bytes, info->subgroup_size);
    printf("  double          %s\n", info->has_double ? "yes" : "no");
    printf("  images          %s", info->has_texture_units ? "texture units" : "software sampler");
    for (int rank = 0; rank < 3; ++rank)
        for (int axis = 0; axis <= rank; ++axis)
            printf("%s%d",
                   axis   ? " x "
                   : rank ? ", "
                          : ": up to ",
                   info->max_image_size[rank][axis]);
    printf("\n  linear textures");
    for (int i = 0; i < 3; ++i)
        printf("%s%" PRId64 " %s", i ? ", " : " up to ", found->linear_widths[i], float_names[i]);
    printf("\n");
}

static void print_json(const survey *found) {
    const weft_device_info *info = found->info;
    json_open(NULL, '{');
    json_string("id", info->id);
    json_string("name", info->name);
    json_string("kind", kind_names[info->kind]);
    json_bool("wide", info->wide);
    json_integer("memory_bytes", (int64_t)info->memory_bytes);
    json_integer("free_bytes", (int64_t)found->free_bytes);
    json_integer("max_allocation_bytes", (int64_t)info->max_allocation_bytes);
    json_integer("cache_bytes", (int64_t)info->cache_bytes);
    json_integer("compute_units", info->compute_units);
    json_integer("vector_bytes", info->vector_bytes);
    json_integer("subgroup_size", info->subgroup_size);
    json_integer("max_team_size", info->max_team_size);
    json_integer("max_scratch_bytes", (int64_t)info->max_scratch_bytes);
    json_bool("has_double", info->has_double);
    json_bool("has_texture_units", info->has_texture_units);
    json_open("max_image_size", '{');
    for (int rank = 0; rank < 3; ++rank) {
        json_open(image_names[rank], '[');
        for (int axis = 0; axis <= rank; ++axis)
            json_integer(NULL, info->max_image_size[rank][axis]);
        json_close(']');
    }
    json_close('}');
    json_open("max_linear_width", '{');
    for (int i = 0; i < 3; ++i)
        json_integer(float_names[i], found->linear_widths[i]);
    json_close('}');
    json_close('}');
}

static void print_unusable(const char *id, const char *reason, void *json) {
    if (!json) {
        printf("%-9s unavailable: %s\n", id, reason);
        return;
    }
    json_open(NULL, '{');
    json_string("id", id);
    json_string("reason", reason);
    json_close('}');
}

/* Prints the devices that answer or, with `failures`, those that do not, such as a busy GPU. */
static void print_devices(const char *json, bool failures) {
    for (int index = 0; index < weft_device_count(); ++index) {
        survey found = {0};
        const bool failed = take_survey(index, &found) != WEFT_OK;
        if (failed && failures && found.info)
            print_unusable(found.info->id, weft_message(), (void *)json);
        else if (!failed && !failures)
            (json ? print_json : print_text)(&found);
    }
    if (failures)
        weft_device_list_unusable(print_unusable, (void *)json);
}

int devices_command(int argc, char **argv) {
    const char *json = NULL;
    const cli_option options[] = {{"json", 0, NULL, "print one JSON object", .value = &json}, {0}};
    weft_device *chosen = NULL;
    weft_status status = parse_arguments(argc, argv, "devices [--json]", options, NULL, 0);
    status = status ? status : weft_device_find("auto", &chosen);
    if (status)
        return exit_status(status);
    if (!json) {
        print_devices(json, false);
        print_devices(json, true);
        printf("auto chooses %s\n", weft_device_describe(chosen)->id);
        return 0;
    }
    json_open(NULL, '{');
    json_string("auto", weft_device_describe(chosen)->id);
    for (int failures = 0; failures < 2; ++failures) {
        json_open(failures ? "unavailable" : "devices", '[');
        print_devices(json, failures);
        json_close(']');
    }
    json_close('}');
    return 0;
}
