/* Compiling modules ahead of any launch, to find out early what a device would refuse. */
#include "runtime/module/module.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef weft_status check_function(const weft_backend *backend, const void *subject);

static weft_status compile(const weft_backend *backend, const void *source) {
    weft_text text = {0};
    void *program;
    weft_status status = weft_flatten(source, backend->prelude, &text);
    if (!status)
        status = backend->build(NULL, text.items, &program);
    free(text.items);
    return status;
}

static weft_status with_each_compiler(check_function *check, const void *subject,
                                      weft_check_report *report, void *user) {
    static const weft_backend *const backends[] = {&weft_cuda_backend, &weft_opencl_backend};
    weft_status verdict = WEFT_INVALID_DEVICE;
    char cause[4096] = "there is no GPU compiler here: install NVRTC or an OpenCL driver";
    for (size_t i = 0; i < sizeof backends / sizeof *backends; ++i) {
        const weft_status status = check(backends[i], subject);
        if (status != WEFT_INVALID_DEVICE && (verdict == WEFT_INVALID_DEVICE || !verdict)) {
            verdict = status;
            snprintf(cause, sizeof cause, "%s", weft_message());
        }
        if (report)
            report(backends[i]->name, status, user);
    }
    return verdict ? weft_fail(verdict, "%s", cause) : WEFT_OK;
}

/* ---- The modules of this program ---- */

static weft_status compile_module(const weft_item *module, const void *backend) {
    weft_source source;
    weft_status status = weft_gather_source(module, &source);
    if (!status)
        status = compile(backend, &source);
    weft_source_free(&source);
    return status && status != WEFT_INVALID_DEVICE
               ? weft_fail(status, "module %s: %s", module->name, weft_message())
               : status;
}

static weft_status compile_all(const weft_backend *backend, const void *unused) {
    (void)unused;
    return weft_each_module(compile_module, backend);
}

weft_status weft_check_modules(weft_check_report *report, void *user) {
    return with_each_compiler(compile_all, NULL, report, user);
}

/* ---- A header on disk. Its module macros are read as the host compiler would act on them. ---- */

typedef struct {
    weft_source source; /* owns its headers' paths and texts */
    const char *const *options;
} disk_source;

static weft_status add_file(disk_source *disk, const char *path);

/* Looks where the assembler would, then beside the module, as a build may run from there. */
static bool locate(const disk_source *disk, const weft_token *name, char path[PATH_MAX]) {
    const int length = name->length - 2;
    snprintf(path, PATH_MAX, "%.*s", length, name->start + 1);
    for (const char *const *option = disk->options; *option && access(path, R_OK); ++option)
        if (!strncmp(*option, "-I", 2))
            snprintf(path, PATH_MAX, "%s/%.*s", *option + 2, length, name->start + 1);
    const char *slash = strrchr(name->path, '/');
    if (slash && access(path, R_OK))
        snprintf(path, PATH_MAX, "%.*s/%.*s", (int)(slash - name->path), name->path, length,
                 name->start + 1);
    return !access(path, R_OK);
}

/* An included header may be a module, or embed itself. */
static weft_status add_included(disk_source *disk, const weft_token *name) {
    char path[PATH_MAX];
    weft_text text = {0};
    const bool embeds = locate(disk, name, path) && !weft_append_file(&text, path) &&
                        (strstr(text.items, "WEFT_EMBED") || strstr(text.items, "WEFT_MODULE"));
    free(text.items);
    return embeds ? add_file(disk, path) : WEFT_OK;
}

static weft_status add_embedded(disk_source *disk, const weft_token *name) {
    char path[PATH_MAX];
    if (!locate(disk, name, path))
        return weft_fail(WEFT_BAD_FILE,
                         "%s:%d: cannot find %.*s to embed: add its directory with -I", name->path,
                         name->line, name->length, name->start);
    return add_file(disk, path);
}

static weft_status add_forwarded(disk_source *disk, const char *name, int length) {
    weft_macro macro = {.name = {name, length}};
    for (const char *const *option = disk->options; *option; ++option) {
        if (strncmp(*option, "-D", 2) != 0 || strncmp(*option + 2, name, length) != 0)
            continue;
        const char *rest = *option + 2 + length, *value = *rest ? rest + 1 : "1";
        if (!*rest || *rest == '=')
            macro = (weft_macro){macro.name, {value, (int)strlen(value)}, true};
    }
    return weft_push(&disk->source.macros, macro) ? WEFT_OK : weft_no_host_memory();
}

static weft_status scan_module_macros(disk_source *disk, weft_lexer lexer) {
    for (weft_token token; (token = weft_next_word(&lexer)).kind != WEFT_TOKEN_END;) {
        if (weft_token_is(&token, "include") &&
            (token = weft_next_word(&lexer)).kind == WEFT_TOKEN_STRING)
            WEFT_TRY(add_included(disk, &token));
        const bool embeds = weft_token_is(&token, "WEFT_EMBED");
        if (!embeds && !weft_token_is(&token, "WEFT_FORWARD"))
            continue;
        while ((token = weft_next_word(&lexer)).kind != WEFT_TOKEN_END &&
               !weft_token_is(&token, ")"))
            if (embeds && token.kind == WEFT_TOKEN_STRING)
                WEFT_TRY(add_embedded(disk, &token));
            else if (!embeds && token.kind == WEFT_TOKEN_NAME)
                WEFT_TRY(add_forwarded(disk, token.start, token.length));
    }
    return WEFT_OK;
}

static weft_status add_file(disk_source *disk, const char *path) {
    for (size_t i = 0; i < disk->source.headers.count; ++i)
        if (!strcmp(disk->source.headers.items[i].path, path))
            return WEFT_OK;
    weft_text text = {0};
    weft_status status = weft_append_file(&text, path);
    char *kept = strdup(path);
    const weft_file file = {kept, text.items};
    if (!status && !(kept && weft_push(&disk->source.headers, file)))
        status = weft_no_host_memory();
    if (!status)
        return scan_module_macros(disk, weft_lex(&file));
    free(kept);
    free(text.items);
    return status;
}

static weft_status read_source(disk_source *disk, const char *path) {
    for (const char *const *option = disk->options; *option; ++option)
        if ((strncmp(*option, "-I", 2) != 0 && strncmp(*option, "-D", 2) != 0) || !(*option)[2])
            return weft_fail(WEFT_INVALID_VALUE, "'%s' is not -IDIR or -DNAME[=VALUE]", *option);
    WEFT_TRY(add_forwarded(disk, "NDEBUG", (int)strlen("NDEBUG")));
    WEFT_TRY(add_forwarded(disk, "WEFT_CHECKED", (int)strlen("WEFT_CHECKED")));
    WEFT_TRY(add_file(disk, path));
    disk->source.file = disk->source.headers.items[0];
    if (!strstr(disk->source.file.text, "WEFT_MODULE"))
        return weft_fail(WEFT_COMPILE_ERROR, "%s: it has no WEFT_MODULE", path);
    return WEFT_OK;
}

weft_status weft_check_file(const char *path, const char *const *options, weft_check_report *report,
                            void *user) {
    static const char *const none[] = {NULL};
    if (!path)
        return weft_fail(WEFT_INVALID_VALUE, "the path to check is NULL");
    disk_source disk = {.options = options ? options : none};
    weft_status status = read_source(&disk, path);
    if (!status)
        status = with_each_compiler(compile, &disk.source, report, user);
    for (size_t i = 0; i < disk.source.headers.count; ++i) {
        free((void *)disk.source.headers.items[i].path);
        free((void *)disk.source.headers.items[i].text);
    }
    weft_source_free(&disk.source);
    return status;
}
