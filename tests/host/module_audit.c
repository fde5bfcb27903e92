/* What a module may and may not contain, through weft_check_file. Accepting needs NVRTC. */
#include "support/test.h"

#include <weft/weft.h>

#include <ftw.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[] = "/tmp/weft-audit-XXXXXX";
static bool has_compiler;

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

/* Checks a module that includes `header` as user.h, and whose kernel runs `body` on line 5. */
static weft_status check_with(const char *head, const char *header, const char *body,
                              const char *option) {
    char module[1000];
    snprintf(module, sizeof module,
             "#include <weft/kernel.h>\nWEFT_MODULE(m) WEFT_EMBED(\"user.h\") %s\n"
             "#include \"user.h\"\nWEFT_KERNEL(k, (double *, x), (int, n)) {\n"
             "WEFT_FOR(i) { %s }\n}\n",
             head, body);
    write_file("module.h", module);
    write_file("user.h", header);
    return weft_check_file("module.h", (const char *[]){option, NULL}, NULL, NULL);
}

static void need_compiler(void) {
    if (!has_compiler)
        skip();
}

#define accepts(header, body) assert_ok(check_with("", header, body, NULL))
#define refuses(header, body, cause) \
    assert_fails(check_with("", header, body, NULL), WEFT_COMPILE_ERROR, cause)

TEST(include_guards_of_every_style_are_known) {
    need_compiler();
#define GUARDED "typedef struct { int a; } t;\n#include \"user.h\"\n"
    accepts("/* Licence */\n#ifndef U_H\n#define U_H\n" GUARDED "#endif /* U_H */", "");
    accepts("#if !defined(U_H)\r\n# define U_H 1\r\n" GUARDED "#endif\r\n", "");
    accepts("\xef\xbb\xbf#pragma once\n" GUARDED, "");
    accepts("#pragma once\n#ifndef U_H\n#define U_H U_H\n" GUARDED "#endif\n", "");
    accepts("#include <math.h>\n#ifndef U_H\n#define U_H\n" GUARDED "#endif\n", "");
    accepts("#ifndef U_H\n#define U_H\n" GUARDED "WEFT_END_MODULE\nhost code\n#endif\n", "");
}

TEST(an_unforwarded_macro_is_named) {
    refuses("\n#ifdef FAST\n#endif\n", "", "user.h:2: a condition tests FAST");
    refuses("#ifndef N\n#define N 1\n#endif\n", "", "WEFT_FORWARD(N)");
    refuses("#if 0\n#elif A > 1 && \\\n defined(B)\n#endif\n", "", "WEFT_FORWARD(A, B)");
    refuses("#ifdef _DEBUG\n#endif\n", "", "tests _DEBUG");
    refuses("#define WIDE (DIM > 2)\n#if WIDE\n#endif\n", "", "user.h:1: a condition tests DIM");
    refuses("#define SINCE(v) (VERSION >= v)\n#if SINCE(2)\n#endif\n", "", "FORWARD(VERSION)");
    refuses("#ifdef __GNUC__\n#define A\n#endif\n#ifdef A\n#endif\n", "", "tests A");
    refuses("#ifdef __GNUC__\n#define A\n#else\n#ifdef A\n#endif\n#endif\n", "", "tests A");
    refuses("#define A 1\n#ifdef __GNUC__\n#undef A\n#define A B\n#endif\n#if A\n#endif\n", "",
            "tests B");
    refuses("#if __has_include(\"config.h\")\n#endif\n", "", "user.h:1: a device has no files");
}

TEST(a_macro_that_the_text_settles_needs_no_forwarding) {
    need_compiler();
    accepts("#ifndef MIN\n#define MIN(a, b) ((a) < (b) ? (a) : (b))\n#endif\n"
            "#ifndef M_PI\n#define M_PI 3.14\n#endif\n"
            "#undef OFF\n#ifdef OFF\n#endif\n"
            "#if defined(__has_attribute) && defined(_OPENMP)\n#if __has_attribute(cold)\n#endif\n"
            "#endif\n#if __STDC_VERSION__ < 199901L\n#error too old\n#endif\n"
            "#if WEFT_HOST\n#include <mpi.h>\n#ifdef MPI_VERSION\n#endif\n#endif\n",
            "x[i] = MIN(M_PI, n);");
    assert_ok(
        check_with("WEFT_FORWARD(DIM)",
                   "#if DIM == 2\n#define FACES 4\n#elif DIM == 3\n#define FACES 6\n"
                   "#define CORNERS 8\n#if CORNERS > 4\n#endif\n#else\n#error no DIM\n#endif\n"
                   "#if FACES != 6\n#error not forwarded\n#endif\n",
                   "", "-DDIM=3"));
}

TEST(a_mutable_global_is_named_at_its_use) {
    refuses("double g;", "x[i] = g;", "module.h:5: 'g' is a mutable global");
    refuses("extern int a, *b, g[];", "x[i] = n * g[0];", "'g' is");
    refuses("static const char *g = 0;", "x[i] = *g;", "'g' is");
    refuses("static struct { int a; } g = {1};", "x[i] = g.a;", "'g' is");
    refuses("static double (*g)[3];", "x[i] = g[0][0];", "'g' is");
    refuses("double (*g)(double);", "x[i] = g(1);", "'g' is");
    refuses("static ALIGNED(16) double g[4];", "x[i] = g[0];", "'g' is");
    refuses("static int g __attribute__((unused)) = 1;", "x[i] = g;", "'g' is");
    refuses("#if defined(__cplusplus) || defined(c_plusplus)\nextern \"C\" {\n#endif\nint g;\n"
            "#if defined(__cplusplus) || defined(c_plusplus)\n}\n#endif\n",
            "x[i] = g;", "'g' is");
    refuses("int g;\n#define END_DECLS\nEND_DECLS", "x[i] = g;", "'g' is");
    refuses("int g;", "for (int g = 0; g < 2; ++g) x[i] = g; x[i] = g;", "'g' is");
    refuses("int g;", "{ int g = 0; } while (n-->g) {}", "'g' is");
}

TEST(a_mutable_global_is_found_through_functions_and_macros) {
    refuses("int g;\nstatic int f(void) { return g; }", "x[i] = f();", "user.h:2: 'g' is");
    refuses("int g;\n#define COUNT (g + 1)\n", "x[i] = COUNT;", "user.h:2: 'g' is");
    refuses("int g;\nstatic int *const p = &g;", "x[i] = *p;", "user.h:2: 'g' is");
    refuses("int f(void) { static int calls; return ++calls; }", "f();", "'calls' is");
    refuses("", "extern int g; x[i] = g;", "module.h:5: 'g' is");
    refuses("#define DECLARE(v) static int v;\nDECLARE(g)\n", "x[i] = g;", "user.h:1:");
    refuses("int g; int get_a(void) { return g; }\n#define GET(v) get_##v()\n", "GET(a);",
            "'g' is");
}

TEST(globals_that_no_kernel_uses_are_allowed) {
    need_compiler();
    accepts("#include <stdio.h>\nextern int n, i, verbose, rank, *cells;\n"
            "void dump(FILE *to, const double *x);\n"
            "static inline int is_loud(void) { static int asked; return ++asked + verbose; }\n"
            "typedef struct { int rank; } peer;\n"
            "static inline int twice(int rank) { return 2 * rank; }\n"
            "#define TRIPLE(rank) (3 * (rank))\n",
            "peer p = {n}; int verbose = 1; int *cells = &verbose;"
            "x[i] = twice(p.rank) + TRIPLE((&p)->rank) + *cells;");
}

TEST(types_and_constants_are_not_taken_for_globals) {
    need_compiler();
    accepts("#define BEGIN_DECLS\n#define TABLE static const\n#define LOCAL static inline\n"
            "BEGIN_DECLS typedef double *row;\nstruct later;\nenum colour { RED, BLUE };\n"
            "typedef struct __attribute__((aligned(8))) { int a; } packed;\n"
            "struct __attribute__((aligned(8))) tagged { int a; };\n"
            "typedef int (*callback)(int);\nTABLE int a[] = {1, 2}, b = 3;\n"
            "static int const *const c = a;\nLOCAL row same(row r) { return r; }\n"
            "LOCAL int prototype(int), other(int);\n",
            "packed p = {BLUE}; struct tagged t = {RED}; row r = same(x);"
            "r[i] = p.a + t.a + a[1] + b + *c;");
}

TEST(includes_are_resolved_or_named) {
    need_compiler();
    refuses("\n#include \"grid/cell.h\"\n", "", "user.h(2)");
    refuses("#include \"grid/cell.h\"\n", "", "add WEFT_EMBED(\"grid/cell.h\")");
    refuses("#include <complex.h>\n", "", "complex.h is not embedded");
    refuses("#define NAME \"user.h\"\n#include NAME\n", "", "through a macro");
    refuses("#include \"user.h\"\n", "", "include each other without end");
    assert_fails(check_with("WEFT_EMBED(\"absent.h\")", "", "", NULL), WEFT_BAD_FILE,
                 "module.h:2: cannot find \"absent.h\"");

    assert_int_equal(mkdir("a", 0700) | mkdir("b", 0700), 0);
    write_file("a/types.h", "enum { FROM_A };");
    write_file("b/types.h", "enum { FROM_B };");
    write_file("a/all.h", "#include \"types.h\"\n#include \"../b/types.h\"\n");
    const char *all = "WEFT_EMBED(\"a/all.h\") WEFT_EMBED(\"b/types.h\") WEFT_EMBED(\"a/types.h\")";
    assert_ok(check_with(all, "#include \"a/all.h\"\n", "x[i] = FROM_A + FROM_B;", NULL));
    assert_fails(check_with(all, "#include <types.h>\n", "", NULL), WEFT_COMPILE_ERROR,
                 "more than one");
    write_file("a/math.h", "#error not this one");
    assert_ok(check_with("WEFT_EMBED(\"a/math.h\")", "#include <math.h>\n", "", NULL));
    /* A header of the same name in another directory is not the one that was asked for. */
    assert_fails(check_with("", "#pragma once\n#include \"mesh/user.h\"\n", "", NULL),
                 WEFT_COMPILE_ERROR, "mesh/user.h is not embedded");
}

TEST(compilers_speak_of_the_users_lines_and_names) {
    need_compiler();
    refuses("/* two\nlines */\n#if 0\n\n#else\n#include <math.h>\n#endif\nint f(void) { return "
            "local; }",
            "", "user.h(8): error: identifier \"local\" is undefined");
    refuses("", "x[i] = ;", "module.h(5)");
}

TEST(broken_text_is_refused) {
    static const char *const texts[] = {"#endif\n#else\n",  "#if\n",    "}}) int (",  "#include\n",
                                        "#define\n#ifndef", "int g = ", "#include <", "static ((*"};
    need_compiler();
    for (size_t i = 0; i < sizeof texts / sizeof *texts; ++i)
        refuses(texts[i], "", "");
    assert_fails(weft_check_file("absent.h", NULL, NULL, NULL), WEFT_BAD_FILE, "absent.h");
    assert_fails(weft_check_file("user.h", NULL, NULL, NULL), WEFT_COMPILE_ERROR, "no WEFT_MODULE");
    assert_fails(check_with("", "", "", "-O2"), WEFT_INVALID_VALUE, "'-O2' is not");
}

static int enter_folder(void **state) {
    (void)state;
    if (!mkdtemp(folder) || chdir(folder))
        return 1;
    /* The messages that are expected are NVRTC's. */
    setenv("OCL_ICD_VENDORS", folder, 1);
    unsetenv("OCL_ICD_FILENAMES");
    has_compiler = check_with("", "", "", NULL) != WEFT_INVALID_DEVICE;
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static int remove_folder(void **state) {
    (void)state;
    return nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(include_guards_of_every_style_are_known),
        cmocka_unit_test(an_unforwarded_macro_is_named),
        cmocka_unit_test(a_macro_that_the_text_settles_needs_no_forwarding),
        cmocka_unit_test(a_mutable_global_is_named_at_its_use),
        cmocka_unit_test(a_mutable_global_is_found_through_functions_and_macros),
        cmocka_unit_test(globals_that_no_kernel_uses_are_allowed),
        cmocka_unit_test(types_and_constants_are_not_taken_for_globals),
        cmocka_unit_test(includes_are_resolved_or_named),
        cmocka_unit_test(compilers_speak_of_the_users_lines_and_names),
        cmocka_unit_test(broken_text_is_refused)};
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
