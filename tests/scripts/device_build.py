"""Users' builds give the right answer on the device, with every compiler and way of building."""

import math
import shlex
import shutil

from harness import BUILD, CFLAGS, LIBS, ROOT, Case, main

WARNINGS = "-Wall -Wextra -Wshadow -Wpedantic -Werror"


def expected_output(dim, charged):
    """tests/programs/two_files in Python."""
    cells = 0
    for i in range(5000):
        at = [1.75 * (d + i % 7) for d in range(dim)]
        at[0] += i + 6 * charged
        cells += math.floor(math.sqrt(sum(x * x for x in at)))
    return f"{8 * dim + 8} {cells}\n"


class Saxpy(Case):
    def test_plain_cc_and_pkg_config(self):
        self.need("pkg-config")
        flags = self.call("pkg-config", "--cflags", "--libs", "weft", PKG_CONFIG_PATH=BUILD).stdout
        self.call("cc", "-O2", ROOT / "examples" / "saxpy.c", *shlex.split(flags))
        self.assertIn("sum = 1000000000000", self.call("./a.out").stdout)


class WithGcc(Case):
    cc, cxx = "gcc", "g++"

    def setUp(self):
        super().setUp()
        self.need(self.cc, "make")
        self.source = self.folder / "project"
        shutil.copytree(ROOT / "tests" / "programs" / "two_files", self.source)

    def check(self, flags, *, root=".", out_of_tree=False, cc=None, dim=3, charged=True):
        place = self.folder if out_of_tree else self.source
        defines = ("" if dim == 2 else f"-DDIM={dim}") + (" -DCHARGED" if charged else "")
        self.call(
            *("make", "-f", self.source / "Makefile", f"CC={cc or self.cc}", f"ROOT={root}"),
            f"CFLAGS={flags} {defines}",
            f"WEFT_CFLAGS={shlex.join(CFLAGS)}",
            f"WEFT_LIBS={shlex.join(LIBS)}",
            cwd=place,
            MAKEFLAGS="",
        )
        shutil.move(place / "app", self.folder / "moved")
        shutil.rmtree(self.source)
        self.assertEqual(self.call("./moved").stdout, expected_output(dim, charged))

    def test_defaults_unoptimised(self):
        self.check(f"-std=c11 -O0 {WARNINGS}", dim=2, charged=False)

    def test_macros_that_change_a_struct(self):
        self.check(f"-O2 -fPIC {WARNINGS}")

    def test_lto(self):
        (self.folder / "empty.c").write_text("int main(void) { return 0; }\n")
        if self.call(self.cc, "-flto", "empty.c", status=None).returncode:
            self.skipTest("the linker lacks this compiler's plug-in")
        self.check("-O2 -flto")

    def test_prefix_map_with_relative_paths(self):
        self.check(f"-O1 -g -ffile-prefix-map={self.source}=/usr/src/app")

    def test_prefix_map_to_a_relative_path(self):
        self.check(f"-O1 -ffile-prefix-map={self.source}=.", root=self.source)

    def test_prefix_map_to_an_absolute_path(self):
        self.check(f"-O1 -ffile-prefix-map={self.source}=/usr/src/app", root=self.source)

    def test_prefix_map_out_of_tree(self):
        self.check(f"-O1 -ffile-prefix-map={self.source}=.", root=self.source, out_of_tree=True)

    def test_as_cxx17(self):
        self.need(self.cxx)
        for name in ("main", "step"):
            path = self.source / "src" / f"{name}.c"
            path.rename(path.with_suffix(".cpp"))
        makefile = self.source / "Makefile"
        makefile.write_text(makefile.read_text().replace("%.c", "%.cpp"))
        self.check(f"-std=c++17 -O2 {WARNINGS}", cc=self.cxx)


class WithClang(WithGcc):
    cc, cxx = "clang", "clang++"


if __name__ == "__main__":
    main()
