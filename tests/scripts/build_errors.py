"""Mistakes in a user's program are named, at the user's file and line."""

import re
import shutil

from harness import CFLAGS, LIBS, ROOT, SKIPPED, Case, main

MODULE = """#include <weft/weft.h>
WEFT_MODULE(app)
{declarations}
WEFT_KERNEL(scale, (item *, x), WEFT_SUM(int, count)) {{ WEFT_FOR(i) {{ {body} }} }}
WEFT_END_MODULE
int main(void) {{
    {call}
    const weft_status status = weft_check_modules(NULL, NULL);
    puts(weft_message());
    return status == WEFT_INVALID_DEVICE ? 77 : status != WEFT_OK;
}}
"""
PLAIN = "typedef double item;"


class Mistakes(Case):
    def build(self, cc="cc", *flags, declarations=PLAIN, body="", call="", status=0):
        text = MODULE.format(declarations=declarations, body=body, call=call)
        (self.folder / "app.c").write_text(text)
        return self.call(cc, *CFLAGS, *flags, "app.c", *LIBS, status=status).stderr

    def refusal(self):
        done = self.call("./a.out", status=None)
        if done.returncode == SKIPPED:
            self.skipTest(done.stdout)
        self.assertEqual(done.returncode, 1, done.stdout)
        return done.stdout

    def test_a_wrong_launch_does_not_compile(self):
        launch = "float f; double d; int n; (void)f, (void)d; scale(NULL, weft_range(1), {});"
        for cc in filter(shutil.which, ("gcc", "clang")):
            self.build(cc, call=launch.format("&d, &n"))
            for wrong in ("&f, &n", "n, &n", "&d", "&d, &d", "&d, &n, 1"):
                with self.subTest(cc=cc, arguments=wrong):
                    log = self.build(cc, call=launch.format(wrong), status=1)
                    self.assertRegex(log, r"app\.c:7:\d+: error")

    def test_the_wrong_kind_of_contribution_does_not_compile(self):
        self.assertIn("count_MAX_", self.build(body="weft_reduce_max(count, 1);", status=1))

    def test_a_layout_that_differs(self):
        self.build("cc", "-fshort-enums", declarations="typedef struct { enum { A } a; } item;")
        self.assertRegex(self.refusal(), r"app\.c[(:]4.*layout of argument x of kernel scale")

    def test_a_macro_that_code_uses(self):
        self.build("cc", "-DFACTOR=2", body="x[i] *= FACTOR;")
        self.assertRegex(self.refusal(), r"app\.c[(:]4.*FACTOR")

    def test_a_macro_that_a_condition_tests(self):
        self.build("cc", "-DFAST", declarations=f"#ifdef FAST\n{PLAIN}\n#endif")
        self.assertRegex(self.refusal(), r"app\.c:3: .*add WEFT_FORWARD\(FAST\)")

    def test_forwarded_values_of_any_form(self):
        self.build(
            *("cc", "-DREAL=long long", "-DEMPTY=", "-DLIST=1,2", '-DTEXT="a,b"', "-DSUM=(1+2)"),
            declarations="WEFT_FORWARD(REAL, TEXT, ABSENT, SUM, EMPTY) WEFT_FORWARD(LIST)\n"
            "typedef REAL item; static const int list[] = {LIST EMPTY};\n"
            "#if !WEFT_HOST && !defined(ABSENT)\n"
            '_Static_assert(sizeof list + sizeof TEXT + SUM != 15, "arrived");\n#endif',
        )
        # A refusal on purpose: a success would go on to compile all of Weft's own modules.
        self.assertRegex(self.refusal(), "static.assert.* failed.*arrived")
        self.build("cc", "-DLIST=1,2", declarations=f"WEFT_FORWARD(LIST, OTHER) {PLAIN}")
        self.assertIn("forward it on its own", self.refusal())

    def test_a_header_that_is_not_embedded(self):
        (self.folder / "item.h").write_text(PLAIN)
        self.build(declarations='#include "item.h"')
        self.assertRegex(self.refusal(), r'app\.c[(:]3.*add WEFT_EMBED\("item.h"\)')

    def test_a_mutable_global(self):
        self.build(declarations=f"{PLAIN} double factor;", body="x[i] *= factor;")
        self.assertIn("app.c:4: 'factor' is a mutable global", self.refusal())


class Debugger(Case):
    def test_gdb_stops_at_a_kernels_line(self):
        self.need("gdb")
        project = ROOT / "tests" / "programs" / "two_files"
        lines = (project / "include" / "kernels.h").read_text().splitlines()
        line = 1 + next(n for n, text in enumerate(lines) if "drift(" in text)
        includes = (f"-I{project}", f"-I{project}/include", *CFLAGS)
        self.call("cc", "-g", *includes, *project.glob("src/*.c"), *LIBS)
        commands = (f"break kernels.h:{line} if i == 3", "run", "print velocity")
        done = self.call(
            *("gdb", "-batch", "-nx", *(f"-ex={command}" for command in commands), "a.out"),
            status=None,
            WEFT_DEVICE="cpu",
            DEBUGINFOD_URLS="",
        )
        if re.search("ptrace|Could not trace", done.stderr):
            self.skipTest("programs may not be traced here")
        self.assertRegex(done.stdout, rf"move_weft_body .*kernels\.h:{line}\n")
        self.assertIn("$1 = 0.25", done.stdout)


if __name__ == "__main__":
    main()
