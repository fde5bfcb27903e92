/* on_device BACKEND PROGRAM ARGUMENT...
 * Runs the program with WEFT_DEVICE=BACKEND, or exits with CTest's "skipped" if there is no such
 * device. It is a failure if $WEFT_TEST_REQUIRE names it. The back end "nvrtc" is the compiler
 * alone: the device tests then compile their kernels with it instead of running them. */
#include <weft/weft.h>

#include <stdlib.h>
#include <unistd.h>

static void note_nvrtc(const char *compiler, weft_status status, void *found) {
    if (!strcmp(compiler, "cuda"))
        *(weft_status *)found = status;
}

static weft_status look_for(const char *backend) {
    weft_device *device;
    if (strcmp(backend, "nvrtc") != 0)
        return weft_device_find(backend, &device);
    /* Hide OpenCL, which has tests of its own. */
    setenv("OCL_ICD_VENDORS", "/nonexistent", 1);
    unsetenv("OCL_ICD_FILENAMES");
    weft_status status = WEFT_INVALID_DEVICE;
    weft_check_file("examples/saxpy.c", NULL, note_nvrtc, &status);
    return status;
}

int main(int argc, char **argv) {
    if (argc < 3)
        return 2;
    if (look_for(argv[1]) == WEFT_INVALID_DEVICE) {
        const char *required = getenv("WEFT_TEST_REQUIRE");
        const bool needed = required && strstr(required, argv[1]);
        printf("%s: %s\n", needed ? "FAILED" : "skipped", weft_message());
        return needed ? 1 : 77;
    }
    setenv("WEFT_DEVICE", argv[1], 1);
    execvp(argv[2], argv + 2);
    perror(argv[2]);
    return 1;
}
