"""The installed prefix and the Debian package, made from the build tree."""

import shlex
import shutil

from support import BUILD, ROOT, UserCase, main

WARNINGS = ("-Wall", "-Wextra", "-Wshadow", "-Wpedantic", "-Werror", "-fsyntax-only")


class Installed(UserCase):
    def install(self):
        """Installs, and then moves the prefix."""
        self.call("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        return (self.folder / "first").rename(self.folder / "prefix")

    def pkg_config(self, prefix, *query, package="weft"):
        path = next(prefix.glob("lib*/**/pkgconfig"))
        return shlex.split(self.call("pkg-config", *query, package, PKG_CONFIG_PATH=path).stdout)

    def check_prefix(self, prefix):
        self.call("cc", "main.c", "-o", "app", *self.pkg_config(prefix, "--cflags", "--libs"))
        self.check_programs("app")
        self.assertIn(str(prefix), self.call("ldd", "app").stdout)
        self.assertIn(str(prefix), self.call("ldd", prefix / "bin" / "weft").stdout)
        self.call(prefix / "bin" / "weft", "solve", "gallery:poisson7:4")

    def test_pkg_config(self):
        prefix = self.install()
        self.check_prefix(prefix)
        for library in list(prefix.glob("lib*/**/libweft.so*")):
            library.unlink()
        flags = self.pkg_config(prefix, "--static", "--cflags", "--libs")
        self.call("cc", "main.c", "-o", "static", *flags)
        self.check_programs("static")

    def test_find_package(self):
        self.need("gfortran")
        shutil.copy(ROOT / "examples" / "poisson.f90", self.folder)
        self.cmake_project(f"-DCMAKE_PREFIX_PATH={self.install()}", "-DWITH_FORTRAN=ON")
        self.check_programs("build/shared", "build/static")
        self.assertNotIn("libweft", self.call("ldd", "build/static").stdout)
        self.assertIn("the peak is", self.call("build/fortran").stdout)

    def test_the_mpi_layer(self):
        if not (BUILD / "weft-mpi").exists():
            self.skipTest("it was not built")
        prefix = self.install()
        shutil.copy(min((ROOT / "examples" / "mpi").glob("*.c")), self.folder / "ranks.c")
        flags = self.pkg_config(prefix, "--cflags", "--libs", package="weft-mpi")
        self.call("mpicc", "ranks.c", *flags)
        self.cmake_project(f"-DCMAKE_PREFIX_PATH={prefix}", "-DWITH_MPI=ON")
        outputs = {
            self.call(path).stdout for path in ("./a.out", "build/ranks", "build/static_ranks")
        }
        self.assertEqual(len(outputs), 1)
        self.call(prefix / "bin" / "weft-mpi", "solve", "gallery:poisson7:4")

    def test_debian_package(self):
        self.need("dpkg-deb")
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder)
        package = next(self.folder.glob("weft_*.deb"))
        self.assertIn("zlib1g", self.call("dpkg-deb", "--field", package, "Depends").stdout)
        self.call("dpkg-deb", "--extract", package, "root")
        self.check_prefix(self.folder / "root" / "usr")

    def test_nothing_leads_back_to_the_checkout(self):
        prefix = self.install()
        text_files = self.call("grep", "-rlIF", "-e", ROOT, "-e", BUILD, prefix, status=None)
        self.assertEqual(text_files.stdout, "")
        for binary in (*prefix.glob("bin/*"), *prefix.glob("lib*/**/*.so")):
            self.assertNotIn(str(BUILD), self.call("readelf", "-d", binary).stdout)

    def test_only_weft_names_are_exported(self):
        libraries = [*self.install().glob("lib*/**/libweft*.[as]*")]
        self.assertLessEqual({"libweft.a", "libweft.so.0.1"}, {path.name for path in libraries})
        for library in libraries:
            table = "-g" if library.suffix == ".a" else "-D"
            lines = self.call("nm", table, "--defined-only", "-A", library).stdout.splitlines()
            self.assertTrue(lines)
            # NVTX's header leaves weak, hidden symbols in an archive, for all its users to share.
            strong = [line for line in lines if line.split()[-2] not in "WV" or table == "-D"]
            self.assertEqual([line for line in strong if " weft_" not in line], [])

    def test_headers_are_c11_and_cxx17(self):
        include = self.install() / "include"
        headers = sorted(path for path in include.glob("weft/*.h") if path.name != "mpi.h")
        (self.folder / "all.h").write_text("".join(f'#include "{path}"\n' for path in headers))
        self.call("gcc", "-xc", "-std=c11", *WARNINGS, f"-I{include}", *headers)
        for compiler in filter(shutil.which, ("gcc", "clang")):
            for language in (("-xc", "-std=c11"), ("-xc++", "-std=c++17")):
                self.call(compiler, *language, *WARNINGS, f"-I{include}", "all.h")


if __name__ == "__main__":
    main()
