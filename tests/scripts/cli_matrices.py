"""Solves the real matrices and the cases in ../shared with default options, and checks x by SciPy."""

import csv
import math
import os
import sys

from cli_support import SHARED, CliTest, main, read_vector, solve, weft

try:
    import numpy as np
    import scipy.io
    from scipy.sparse.linalg import splu
except ImportError:
    print("skipped: SciPy is not installed")
    sys.exit(77)


def relative(difference, size):
    return np.linalg.norm(difference) / np.linalg.norm(size)


class RealMatrices(CliTest):
    def check(self, row):
        path = next((SHARED / "matrices").glob(row["name"] + ".mtx*"))
        a = scipy.io.mmread(path).tocsc()
        wanted = 1 + np.sin(np.arange(a.shape[0]))
        b = a @ wanted
        rhs, output = self.write_vector("b.mtx", b.tolist()), self.folder / "x.mtx"
        code, report = solve(path, "--rhs", rhs, "-o", output, "--explain")
        x = scipy.io.mmread(output)[:, 0]
        self.assertEqual((code, report["status"]), (0, "converged"), report)
        self.assertLessEqual(relative(b - a @ x, b), 1e-8, report)
        error = relative(x - wanted, wanted)
        if row["class"] != "singular" and error >= 1e-3:
            self.assertLess(error, 100 * relative(splu(a).solve(b) - wanted, wanted), report)

    def test_each_is_solved(self):
        with open(SHARED / "matrices" / "index.tsv") as index:
            rows = list(csv.DictReader(index, delimiter="\t"))
        # A sanitized build, or a CPU that stands in for a GPU, is slow and gets the small ones.
        slow = os.environ.get("WEFT_DEVICE") == "opencl" or "WEFT_TEST_SLOW_BUILD" in os.environ
        largest = 750 if slow else math.inf
        for row in rows:
            if row["class"] != "pattern" and int(row["rows"]) <= largest:
                with self.subTest(row["name"]):
                    self.check(row)


class Cases(CliTest):
    def arguments(self, name):
        stem = SHARED / "cases" / name
        return f"{stem}.mtx", "--rhs", f"{stem}_b.mtx", "-o", self.folder / "x.mtx"

    def test_those_with_one_solution(self):
        for name in ("spacing", "mirror", "duplicates", "zero_diag", "zero_rhs", "maxiter"):
            self.assertEqual(solve(*self.arguments(name))[0], 0, name)
            wanted = read_vector(SHARED / "cases" / f"{name}_x.mtx")
            np.testing.assert_allclose(read_vector(self.folder / "x.mtx"), wanted, atol=1e-12)
        self.assertEqual(solve(*self.arguments("zero_rhs"))[1]["iterations"], 0)

    def test_singular_ones(self):
        for name, code, message in (("singular_ok", 0, ""), ("singular_bad", 1, "singular")):
            done = weft("solve", *self.arguments(name))
            self.assertEqual(done.returncode, code)
            self.assertIn(message, done.stderr)
            self.assertTrue(np.isfinite(read_vector(self.folder / "x.mtx")).all())

    def test_refusals_and_the_limit(self):
        self.assert_refused(weft("solve", *self.arguments("count")), "count.mtx")
        self.assert_refused(weft("solve", *self.arguments("array_rows")), "column")
        plain = ["--solver", "gmres", "--restart", 2, "--max-iter", 3]
        self.assertEqual(solve(*self.arguments("maxiter"), *plain)[0], 1)


if __name__ == "__main__":
    if not (SHARED / "matrices").is_dir():
        print("skipped: ../shared/matrices is not there")
        sys.exit(77)
    main()
