/* All modules take minutes, so this leaves one. It is skipped without NVRTC. */
static weft_status precompile_one(const char *directory, int architecture, const char *patterns,
                                  int *count) {
    CHECK(!patterns);
    const weft_status status = weft_precompile(directory, architecture, "*/fill_uint8_t", count);
    if (status == WEFT_INVALID_DEVICE)
        exit(77);
    return status;
}
#define weft_precompile precompile_one
