/* Telling the person at a terminal why the first run is slow. */
#include "runtime/module/module.h"

#include <weft/precompile.h>

#include <stdio.h>
#include <unistd.h>

static atomic_bool asked, told;

void weft_announce_compiling(void) {
    asked = true;
}

void weft_note_compiling(const weft_device *device) {
    if (asked && !atomic_exchange(&told, true) && isatty(STDERR_FILENO))
        fprintf(stderr, "weft: compiling kernels for %s; later runs take them from the cache\n",
                device->info.name);
}
