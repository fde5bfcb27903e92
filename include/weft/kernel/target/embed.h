/* Putting source text into the binary, and telling the runtime of it before main. */
#ifndef WEFT_KERNEL_EMBED_H
#define WEFT_KERNEL_EMBED_H

#include <weft/kernel/target/macros.h>
#include <weft/launch.h>

/* The text has a numeric label and its address is taken in the same statement. With no symbol to
 * clash or to lose, link-time optimisation may merge and split files as it likes. */
#if defined(__x86_64__)
#define WEFT_ADDRESS_OF_TEXT_ "lea 7001b(%%rip), %0"
#elif defined(__aarch64__)
#define WEFT_ADDRESS_OF_TEXT_ "adrp %0, 7001b\n add %0, %0, :lo12:7001b"
#else
#error "Weft supports x86-64 and AArch64 hosts"
#endif
#define WEFT_IN_RODATA_(pointer, directives, ...)          \
    __asm__(".pushsection .rodata\n7001:\n" directives     \
            ".byte 0\n.popsection\n" WEFT_ADDRESS_OF_TEXT_ \
            : "=r"(pointer)                                \
            : __VA_ARGS__)
#define WEFT_INCBIN_(path) ".incbin \"" path "\"\n"
#define WEFT_LOAD_TEXT_(pointer, path) WEFT_IN_RODATA_(pointer, WEFT_INCBIN_(path), "i"(0))

/* -ffile-prefix-map can turn __FILE__ into a path that does not exist. If the main file has become
 * another absolute path, the assembler searches for the bare name instead. */
#ifdef __FILE_NAME__
#include <weft/kernel/target/remapped.h>
#define WEFT_LOAD_OWN_TEXT_(pointer)                                                         \
    WEFT_IN_RODATA_(                                                                         \
        pointer,                                                                             \
        ".if %c1\n" WEFT_INCBIN_(__FILE_NAME__) ".else\n" WEFT_INCBIN_(__FILE__) ".endif\n", \
        "i"(weft_remapped_ && __builtin_strncmp(__BASE_FILE__, "/", 1) == 0 &&               \
            __builtin_strncmp(__FILE__, "/", 1) == 0))
#else
#define WEFT_LOAD_OWN_TEXT_(pointer) WEFT_LOAD_TEXT_(pointer, __FILE__)
#endif

static weft_unit weft_unit_ __attribute__((unused));

/* Before the constructors of the program, which may launch kernels. */
#define WEFT_AT_START_ static __attribute__((constructor(101)))

#define WEFT_ITEM_(order, kind, name, fill_text)                                            \
    WEFT_AT_START_ void WEFT_CAT_(weft_register_, order)(void) {                            \
        static weft_item weft_item_ = {kind, order, __FILE__, name, NULL, NULL, NULL};      \
        fill_text;                                                                          \
        weft_register(&weft_unit_, &weft_item_);                                            \
    }                                                                                       \
    static __attribute__((destructor(101))) void WEFT_CAT_(weft_unregister_, order)(void) { \
        weft_unregister(&weft_unit_);                                                       \
    }

#define WEFT_EMBED_(path) \
    WEFT_ITEM_(__COUNTER__, WEFT_ITEM_HEADER, path, WEFT_LOAD_TEXT_(weft_item_.text, path))
#define WEFT_FORWARD_(names, ...) \
    WEFT_ITEM_(__COUNTER__, WEFT_ITEM_MACROS, names, weft_item_.text = #__VA_ARGS__)

#ifdef NDEBUG
#define WEFT_NDEBUG_ "1"
#else
#define WEFT_NDEBUG_ "NDEBUG"
#endif
#define WEFT_MODULE_1(name) \
    WEFT_ITEM_(__COUNTER__, WEFT_ITEM_MODULE, #name, WEFT_LOAD_OWN_TEXT_(weft_item_.text))
#define WEFT_MODULE_2(name, path) \
    WEFT_ITEM_(__COUNTER__, WEFT_ITEM_MODULE, #name, WEFT_LOAD_TEXT_(weft_item_.text, path))
#define WEFT_MODULE_(...)                                                           \
    WEFT_CAT_(WEFT_MODULE_, WEFT_COUNT_(__VA_ARGS__))                               \
    (__VA_ARGS__) WEFT_ITEM_(__COUNTER__, WEFT_ITEM_MACROS, "NDEBUG, WEFT_CHECKED", \
                             weft_item_.text = WEFT_NDEBUG_ ", " WEFT_STRING_(WEFT_CHECKED))

#endif
