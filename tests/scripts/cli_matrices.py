"""Solves the real matrices in ../shared, and recomputes each residual without Weft."""

import csv
import math
import os
import sys

from cli_support import (
    SHARED,
    CliTest,
    main,
    multiply,
    read_entries,
    read_vector,
    relative_residual,
    solve,
)


class RealMatrices(CliTest):
    def check(self, row):
        path = next((SHARED / "matrices").glob(row["name"] + ".mtx*"))
        rows, entries = read_entries(path)
        b = multiply(rows, entries, [1 + math.sin(i) for i in range(rows)])
        must_converge = row["class"] == "spd" and row["scipy_jacobi"] == "yes"
        limit = [] if must_converge else ["--max-iter", 300]
        x = self.folder / "x.mtx"
        code, report = solve(path, "--rhs", self.write_vector("b.mtx", b), "-o", x, *limit)
        residual = relative_residual(entries, b, read_vector(x))
        self.assertEqual(code == 0, report["status"] == "converged")
        self.assertEqual(code == 0, residual <= 1e-8, (residual, report))
        self.assertLessEqual(residual, 1 + 1e-12)
        self.assertTrue(code == 0 or not must_converge, report)

    def test_each_is_solved_or_honestly_not(self):
        with open(SHARED / "matrices" / "index.tsv") as index:
            rows = list(csv.DictReader(index, delimiter="\t"))
        # A CPU that stands in for a GPU is slow, so it gets the small ones.
        largest = 750 if os.environ.get("WEFT_DEVICE") == "opencl" else math.inf
        for row in rows:
            if int(row["rows"]) <= largest:
                with self.subTest(row["name"]):
                    self.check(row)


if __name__ == "__main__":
    if not (SHARED / "matrices").is_dir():
        print("skipped: ../shared/matrices is not there")
        sys.exit(77)
    main()
