/* on_device BACKEND PROGRAM ARGUMENT...
 * Runs the program with WEFT_DEVICE=BACKEND, or exits with CTest's "skipped" if there is no such
 * device. It is a failure if $WEFT_TEST_REQUIRE names it. The back end "nvrtc" is the compiler
 * alone: the device tests then compile their kernels with it instead of running them.
 * With $WEFT_TEST_EVERY_DEVICE set, it runs once on each model of device that the back end has. */
#include <weft/weft.h>

#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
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

static int run_on(const char *device, char **command) {
    pid_t child;
    int status;
    setenv("WEFT_DEVICE", device, 1);
    const int error = posix_spawnp(&child, *command, NULL, NULL, command, environ);
    if (error)
        return fprintf(stderr, "%s: %s\n", *command, strerror(error)), 1;
    if (waitpid(child, &status, 0) == child && WIFEXITED(status))
        return WEXITSTATUS(status);
    return fprintf(stderr, "%s was killed on %s\n", *command, device), 1;
}

static int run_on_each_model(const char *backend, char **command) {
    const char *previous = "";
    int result = 0;
    weft_device *device;
    for (int index = 0; !result && !weft_device_get(index, &device); ++index) {
        const weft_device_info *info = weft_device_describe(device);
        if (strncmp(info->id, backend, strlen(backend)) != 0 || !strcmp(info->name, previous))
            continue;
        printf("on %s, %s\n", info->id, previous = info->name);
        fflush(stdout);
        result = run_on(info->id, command);
    }
    return result;
}

int main(int argc, char **argv) {
    if (argc < 3)
        return 2;
    /* NVIDIA's OpenCL loader cuts this variable short in place, which would hide drivers from the
     * test. */
    char drivers[4096];
    const char *listed = getenv("OCL_ICD_FILENAMES");
    snprintf(drivers, sizeof drivers, "%s", listed ? listed : "");
    const weft_status found = look_for(argv[1]);
    if (listed && !strcmp(argv[1], "opencl"))
        setenv("OCL_ICD_FILENAMES", drivers, 1);
    if (found == WEFT_INVALID_DEVICE) {
        const char *required = getenv("WEFT_TEST_REQUIRE");
        const bool needed = required && strstr(required, argv[1]);
        printf("%s: %s\n", needed ? "FAILED" : "skipped", weft_message());
        return needed ? 1 : 77;
    }
    const bool has_models = !strcmp(argv[1], "cuda") || !strcmp(argv[1], "opencl");
    if (has_models && getenv("WEFT_TEST_EVERY_DEVICE"))
        return run_on_each_model(argv[1], argv + 2);
    setenv("WEFT_DEVICE", argv[1], 1);
    execvp(argv[2], argv + 2);
    perror(argv[2]);
    return 1;
}
