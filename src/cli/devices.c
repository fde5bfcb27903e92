/* weft devices */
#include "cli.h"

int devices_command(int argc, char **argv) {
    const cli_option options[] = {{0}};
    weft_status status = parse_arguments(argc, argv, "devices", options, NULL, 0);
    for (int index = 0; !status && index < weft_device_count(); ++index) {
        weft_device *device;
        status = weft_device_get(index, &device);
        if (!status)
            printf("%-9s %s\n", weft_device_describe(device)->id,
                   weft_device_describe(device)->name);
    }
    return exit_status(status);
}
