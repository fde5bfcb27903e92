import os
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
import weft
from numpy.testing import assert_array_equal

from support import Foreign, read_only

SOURCE = """#include <weft/kernel/complex.h>
typedef REAL real;
typedef struct { double mass; int32_t cell, spare; } body;

WEFT_KERNEL(axpy, (real, a), (const real *, x), (real *, y), WEFT_SUM(double, total)) {
    WEFT_FOR(i) {
        y[i] += a * (x ? x[i] : 1);
        weft_reduce_sum(total, y[i]);
    }
}
WEFT_KERNEL(number, (int32_t *, grid), (uint8_t, width)) {
    WEFT_FOR(j, i) grid[j * width + i] = weft_assert(i < width, "column {}", i) ? 10 * j + i : 0;
}
WEFT_KERNEL(weigh, (const body *, bodies), (body, tare), (weft_c128, z), (bool, on),
            WEFT_MAX_AT(weft_located, most), WEFT_ALL(agree)) {
    WEFT_FOR(i) {
        weft_reduce_max_at(most, bodies[i].mass - tare.mass, i);
        weft_reduce_all(agree, on && z.im == 2);
    }
}
WEFT_KERNEL(reverse, (float *, x)) {
    WEFT_TEAMS(team) {
        float *tile = weft_scratch(float, 0);
        WEFT_LANES(lane) tile[lane] = x[team * 4 + lane];
        weft_barrier();
        WEFT_LANES(lane) x[team * 4 + lane] = tile[3 - lane];
    }
}
"""
BODY = np.dtype([("mass", float), ("cell", np.int32), ("spare", np.int32)])


class Launches(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.kernels = weft.Module(SOURCE, defines={"REAL": "double", "WEFT_SINGLE_ISA": True})

    def test_arrays_values_and_a_sum(self):
        y = np.ones(5)
        self.assertEqual(self.kernels.axpy(5, 2, read_only(np.arange(5.0)), y), 25)
        self.assertEqual(self.kernels.axpy(range(3, 5), -1.0, y, y), 0)
        self.kernels.axpy(1, 0.5, None, y)
        assert_array_equal(y, [1.5, 3, 5, 0, 0])
        self.assertEqual(self.kernels.axpy(0, 1, y[:0], y[:0]), 0)

    def test_dlpack_of_both_versions_makes_no_copy(self):
        y = np.zeros((3, 2))
        for versioned in (True, False):
            self.kernels.axpy(4, 1, None, Foreign(y[1:], versioned))
        assert_array_equal(y, [[0, 0], [2, 2], [2, 2]])

    def test_two_dimensions_and_teams(self):
        grid, x = np.zeros((2, 3), np.int32), np.arange(8, dtype=np.float32)
        self.assertIsNone(self.kernels.number((2, range(1, 3)), grid, 3))
        assert_array_equal(grid, [[0, 1, 2], [0, 11, 12]])
        self.kernels.reverse(weft.Teams(2, 4, scratch_bytes=16), x)
        assert_array_equal(x, [3, 2, 1, 0, 7, 6, 5, 4])

    def test_structs_and_several_results(self):
        bodies = np.array([(1, 0, 0), (7, 0, 0), (3, 0, 0)], BODY)
        self.assertEqual(self.kernels.weigh(3, bodies, bodies[0], 2j, True), ((6, 1), 1))

    def test_a_kernels_error_names_its_line(self):
        with self.assertRaisesRegex(weft.KernelError, r"kernels.h:12: .*column 3"):
            self.kernels.number((1, 4), np.zeros(9, np.int32), 3)

    def test_bad_arguments_are_named(self):
        axpy, y, grid = self.kernels.axpy, np.ones(4), np.zeros(4, np.int32)
        for error, cause, kernel, arguments in (
            (TypeError, r"axpy\(real a, .* 2 arguments", axpy, (1, 1, y)),
            (TypeError, "'a' is real", axpy, (1, 1j, y, y)),
            (TypeError, "'x' .* list", axpy, (1, 1, [1.0], y)),
            (TypeError, "'y' .* float32", axpy, (1, 1, y, y.astype("f"))),
            (TypeError, "'y' .* int32", axpy, (1, 1, y, Foreign(grid))),
            (ValueError, "'y' .*contiguous", axpy, (1, 1, y, y[::2])),
            (ValueError, "'y' .*contiguous", axpy, (1, 1, y, Foreign(y[::2]))),
            (ValueError, "'y' .* read-only", axpy, (1, 1, y, read_only(y))),
            (ValueError, "'y' .* read-only", axpy, (1, 1, y, Foreign(read_only(y)))),
            (ValueError, "step 1", axpy, (range(0, 4, 2), 1, y, y)),
            (weft.DeviceError, "device 10", axpy, (1, 1, y, Foreign(y, device=(10, 0)))),
            (weft.DeviceError, "cuda", axpy, (1, 1, y, Foreign(y, device=(2, 31)))),
            (OverflowError, "'width'", self.kernels.number, ((1, 1), grid, 256)),
            (TypeError, "'width'", self.kernels.number, ((1, 1), grid, 1.5)),
            (TypeError, "'bodies' .* 8 bytes", self.kernels.weigh, (1, y[:1], b"", 0, True)),
            (TypeError, "record of 16", self.kernels.weigh, (1, y, b"", 0, True)),
        ):
            with self.subTest(cause), self.assertRaisesRegex(error, cause):
                kernel(*arguments)
        self.assertRaisesRegex(AttributeError, "among axpy", getattr, self.kernels, "saxpy")


class Compiling(unittest.TestCase):
    def test_a_file_that_is_a_module_with_a_header(self):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "answer.h").write_text("enum { ANSWER = 42 };\n")
            Path(folder, "own.h").write_text(
                '#include <weft/kernel.h>\nWEFT_MODULE(own)\nWEFT_EMBED("answer.h")\n'
                '#include "answer.h"\n'
                "WEFT_KERNEL(ask, WEFT_MAX(int, r)) { WEFT_FOR(i) weft_reduce_max(r, ANSWER); }\n"
            )
            module = weft.Module(Path(folder, "own.h"))
        self.assertEqual(module.ask(1), 42)

    def test_failures_are_named(self):
        for source, cause in (
            ("\nWEFT_KERNEL(k, (int *, x)) { WEFT_FOR(i) x[i] = y; }", "kernels.h:2"),
            ("int unused;", "no WEFT_KERNEL"),
            ("heat.h", "Path"),
        ):
            self.assertRaisesRegex(weft.CompileError, cause, weft.Module, source)
        self.assertRaises(FileNotFoundError, weft.Module, Path("absent.h"))
        with mock.patch.dict(os.environ, CC="absent-cc"):
            self.assertRaisesRegex(weft.CompileError, "need a C compiler", weft.Module, SOURCE)
