"""The environment's settings, missing drivers and a damaged cache."""

import re
import unittest

from harness import BUILD, DEVICE, ROOT, Case, main, together

on_a_device = unittest.skipIf(DEVICE == "cpu", "the CPU is the reference")


class Tools(Case):
    def test_debug_fills_with_nans_and_shuffles(self):
        found = self.probe(WEFT_DEBUG=1, OMP_NUM_THREADS=1)
        self.assertIn("nan", found["fresh"])
        self.assertEqual(found["in_order"], "0")
        plain = self.probe(OMP_NUM_THREADS=1)
        self.assertAlmostEqual(float.fromhex(found["total"]), float.fromhex(plain["total"]))
        if DEVICE == "cpu":
            self.assertEqual(plain["in_order"], "1")

    def test_debug_makes_a_launch_return_its_own_error(self):
        self.assertEqual(self.probe(3, status=1)["launch"], "ok")
        found = self.probe(3, WEFT_DEBUG=1)  # whose last wait does not report it again
        self.assertEqual(found["launch"], "kernel error")
        self.assertRegex(found["errors"], "^WEFT_DEBUG: .*kernel lopsided, item 0: mode 3\n$")

    def test_strict_mode_rounds_every_operation(self):
        unfused = max(abs(1 / (i + 3) * (i + 3) - 1) for i in range(499 * 601))
        self.assertEqual(float.fromhex(self.probe(WEFT_STRICT_FP=1)["residue"]), unfused)

    def test_profile_lists_each_kernel(self):
        self.assertEqual(self.probe()["errors"], "")
        table = self.probe(WEFT_PROFILE=1)["errors"]
        for name, calls in (("start", 1), ("add_up", 1), (r"\(copy\)", 2), (r"\(fill\)", 1)):
            self.assertRegex(table, rf"\n{name} +{DEVICE}\S* +{calls} ")
        self.assertAlmostEqual(sum(map(float, re.findall(r"([\d.]+)%", table))), 100, delta=1)

    def test_verify_passes_kernels_that_agree(self):
        for kernel in ("add_up", "lopsided"):
            self.assertEqual(self.probe(WEFT_VERIFY=kernel)["errors"], "")

    @on_a_device
    def test_verify_names_the_first_difference(self):
        errors = self.probe(1, status=1, WEFT_VERIFY="lopsided")["errors"]
        self.assertRegex(errors, r"kernel lopsided: direct\[5\] is 0 on \S+ but 1 on the cpu")
        errors = self.probe(2, status=1, WEFT_VERIFY="lopsided")["errors"]
        self.assertIn("byte 24 of an array behind indirect", errors)
        errors = self.probe(3, status=1, WEFT_VERIFY="lopsided")["errors"]
        self.assertIn("item 0: mode 3", errors)

    def test_a_bad_setting_is_named(self):
        for name in ("WEFT_DEVICE", "WEFT_DEBUG", "WEFT_ISA", "WEFT_VERIFY_TOLERANCE"):
            self.assertRegex(self.probe(status=1, **{name: "fast"})["errors"], f"{name}.*fast")


class MissingParts(Case):
    def test_auto_falls_back_and_a_named_device_does_not(self):
        bare = {"WEFT_NVRTC": "/missing", "OCL_ICD_VENDORS": self.folder, "OCL_ICD_FILENAMES": ""}
        self.assertEqual(self.probe(WEFT_DEVICE="auto", **bare)["device"], "cpu")
        errors = self.probe(status=1, WEFT_DEVICE="cuda", **bare)["errors"]
        self.assertRegex(errors, "cuda.* is not (available|usable): (no NVRTC|.*driver|cuInit)")
        errors = self.probe(status=1, WEFT_DEVICE="opencl", **bare)["errors"]
        self.assertIn("opencl is not available: no OpenCL", errors)


class Cache(Case):
    def use(self, cache):
        """Runs the device and, as some devices keep no entries, NVRTC."""
        compile_only = (BUILD / "tests" / "test_on_device", "nvrtc", "true")
        self.assertIn(
            self.call(*compile_only, status=None, cwd=ROOT, WEFT_CACHE_DIR=cache).returncode,
            (0, 77),
        )
        return self.probe(WEFT_CACHE_DIR=cache)["total"]

    def test_an_unusable_directory_costs_only_time(self):
        (self.folder / "file").touch()
        (self.folder / "open").mkdir()
        (self.folder / "open").chmod(0o777)
        total = self.probe()["total"]
        for cache in (self.folder / "file" / "cache", self.folder / "open"):
            self.assertEqual(self.use(cache), total)
        self.assertEqual(list((self.folder / "open").iterdir()), [])

    def test_entries_are_reused_and_damaged_ones_replaced(self):
        cache = self.folder / "new" / "cache"
        total = self.use(cache)
        entries = {path: path.stat().st_ino for path in cache.glob("*")}
        if not entries:
            self.skipTest("nothing here compiles through the cache")
        self.use(cache)
        self.assertEqual({path: path.stat().st_ino for path in cache.glob("*")}, entries)
        for damage in (lambda good: b"", lambda good: good[:-99], lambda good: good[:-1] + b"\xa5"):
            damaged = {path: damage(path.read_bytes()) for path in entries}
            for path, text in damaged.items():
                path.write_bytes(text)
            self.assertEqual(self.use(cache), total)
            for path, text in damaged.items():
                self.assertTrue(path.read_bytes() != text)
        for path in entries:
            path.chmod(0o666)
        self.use(cache)
        self.assertEqual([path for path in entries if path.stat().st_mode & 0o022], [])

    @unittest.skipUnless(DEVICE.startswith("cuda"), "build_precompiled.py has a stand-in")
    def test_sixteen_processes_start_on_an_empty_cache(self):
        totals = together(16, lambda: self.probe(WEFT_CACHE_DIR=self.folder / "cache")["total"])
        self.assertEqual(totals, 16 * [self.probe()["total"]])


if __name__ == "__main__":
    main()
