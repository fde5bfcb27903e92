"""The preconditioners through `weft solve`, on a problem large enough for several threads."""

import os
import unittest

from cli_support import CliTest, main, solve


class Preconditioners(CliTest):
    @unittest.skipIf(os.environ.get("WEFT_DEVICE", "cpu") != "cpu", "threads are the CPU's")
    def test_same_bits_for_any_thread_count(self):
        x = self.folder / "x.mtx"
        for name in ("block-jacobi", "sgs", "ic", "iterative-ilu", "fsai", "chebyshev", "schwarz"):
            size = 56 if name == "ic" else 20  # smaller triangles are solved by one thread
            solutions = set()
            for threads in "13":
                solve(
                    *(f"gallery:poisson27:{size}", "--precond", name, "--max-iter", 5, "-o", x),
                    env={**os.environ, "OMP_NUM_THREADS": threads},
                )
                solutions.add(x.read_text())
            self.assertEqual(len(solutions), 1, name)


if __name__ == "__main__":
    main()
