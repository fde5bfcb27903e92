"""weft precompile, site caches and compiling ahead, against a stand-in for NVIDIA's driver."""

import os
import pty
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import BUILD, CFLAGS, LIBS, ROOT, Case, main, together

SOURCES = ROOT / "tests" / "programs" / "precompiled"
NO_NVRTC = {"WEFT_NVRTC": "/missing"}


class Precompiled(Case):
    @classmethod
    def setUpClass(cls):
        cls.built = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.built)
        shared = ["-shared", "-fPIC"]
        for words in (
            [*shared, f"-I{ROOT}/src", SOURCES / "mock_driver.c", "-o", "libcuda.so.1"],
            [*shared, SOURCES / "main.c", "-o", "libown.so", *LIBS],
            [SOURCES / "main.c", "-o", "app", *LIBS],
        ):
            subprocess.run(["cc", *CFLAGS, *words], cwd=cls.built, check=True)

    def setUp(self):
        super().setUp()
        self.node = {
            "LD_LIBRARY_PATH": f"{self.built}:{os.environ.get('LD_LIBRARY_PATH', '')}",
            "OCL_ICD_VENDORS": "/nonexistent",
            "OCL_ICD_FILENAMES": "",
            "WEFT_CACHE_DIR": str(self.folder / "own"),
            "WEFT_DEVICE": "cuda",
        }
        found = self.call(BUILD / "weft", "devices", **self.node)
        if "no NVRTC" in found.stdout + found.stderr:
            self.skipTest("NVRTC is not installed")

    def precompile(self, *options, status=0, **environment):
        library = ("--library", self.built / "libown.so")
        command = (BUILD / "weft", "precompile", *library, "--only", "own/*", *options)
        return self.call(*command, status=status, **{**self.node, **environment})

    def app(self, *arguments, status=0, **environment):
        return self.call(self.built / "app", *arguments, status=status, **self.node | environment)

    def test_a_site_cache_stands_in_for_the_compiler(self):
        self.assertRegex(self.app(status=1, **NO_NVRTC).stderr, "no NVRTC.*no cache.*sm_90")
        self.assertEqual(self.app(WEFT_DEVICE="auto", **NO_NVRTC).stdout, "cpu\n")
        done = self.precompile("--arch", "80,sm_90", "-o", "site/weft")
        self.assertRegex(done.stdout, "sm_80: 1 module .*\nsm_90: 1 module ")
        site = {"WEFT_SITE_CACHE": f"/nonexistent::{self.folder}/site/weft", **NO_NVRTC}
        for settings in ({}, {"WEFT_DEVICE": "auto"}, {"MOCK_CUDA": 14}):
            self.assertEqual(self.app(**site, **settings).stdout, "loaded\ncuda:0\n")
        self.assertFalse((self.folder / "own").exists())
        self.app(status=1, MOCK_CUDA=11, **site)
        (self.folder / "site" / "weft").chmod(0o777)
        self.app(status=1, **site)

    def test_a_module_that_was_left_out_is_named(self):
        self.precompile("--only", "elements/*_uint8_t")
        self.assertIn("module own: it was not precompiled", self.app(status=1, **NO_NVRTC).stderr)

    def test_what_is_cached_elsewhere_still_reaches_the_output(self):
        self.app()
        self.precompile("-o", "site")
        self.app(WEFT_CACHE_DIR="empty", WEFT_SITE_CACHE="site", **NO_NVRTC)

    def test_sixteen_processes_start_on_an_empty_cache(self):
        self.assertEqual(together(16, lambda: self.app().stdout), 16 * ["loaded\ncuda:0\n"])
        (entry,) = (self.folder / "own").iterdir()
        written = entry.stat().st_ino
        self.app()
        self.assertEqual(entry.stat().st_ino, written)

    def test_a_gpu_that_the_compiler_does_not_know_is_not_usable(self):
        self.assertRegex(self.app(status=1, MOCK_GPU=77).stderr, "not usable: NVRTC .* sm_770")
        self.assertEqual(self.app(MOCK_GPU=77, WEFT_DEVICE="auto").stdout, "cpu\n")

    def test_bad_requests_are_named(self):
        (self.folder / "file").touch()
        for options, cause in (
            (("--arch", "9.0"), "--arch takes numbers"),
            (("--arch", "90,"), "--arch takes numbers"),
            (("--arch", "9"), "write 90"),
            (("--arch", "777"), "gpu-architecture"),
            (("--only", "nothing"), "no MODULE/KERNEL matches"),
            (("--library", "absent.so"), "absent.so"),
            (("-o", "file/site"), "file/site: cannot create"),
        ):
            self.assertIn(cause, self.precompile(*options, status=2).stderr)
        self.assertIn("no NVRTC", self.precompile("--arch", "90", status=2, **NO_NVRTC).stderr)

    def test_expected_modules_are_built_together_only_when_one_is_missing(self):
        expected = "own/* elements/*_uint8_t elements/*_uint16_t"
        for cache, threads, loads in (("a", 4, 3), ("a", 4, 1), ("b", 1, 1)):
            done = self.app(expected, WEFT_CACHE_DIR=cache, OMP_NUM_THREADS=threads)
            self.assertEqual(done.stdout.count("loaded"), loads)

    def test_the_modules_that_solvers_expect_exist(self):
        source = (ROOT / "src" / "solvers" / "expect.c").read_text()
        names = set(re.findall(r'"(.*?)"', "".join(re.findall(r'MODULES\("[^)]*', source))))
        self.assertIn("cg", names)
        for name in names:
            only = ("--arch", "90", "--only", name if "/" in name else f"{name}/*")
            self.assertIn("no NVRTC", self.precompile(*only, status=2, **NO_NVRTC).stderr)

    def test_only_a_terminal_is_told_of_compiling(self):
        def on_a_terminal():
            screen, terminal = pty.openpty()
            environment = os.environ | self.node
            subprocess.run(self.built / "app", env=environment, stderr=terminal, check=True)
            os.write(terminal, b"end")
            os.close(terminal)
            with open(screen, "rb", buffering=0) as shown:
                return shown.read(1000)

        self.assertIn(b"weft: compiling kernels", on_a_terminal())
        self.assertEqual(on_a_terminal(), b"end")
        self.assertEqual(self.app(WEFT_CACHE_DIR="another").stderr, "")


if __name__ == "__main__":
    main()
