"""weft-mpi solve, against weft solve. Run as `cli.py path/to/weft path/to/mpirun`."""

import json
import subprocess
import sys

from cli_support import (
    WEFT,
    CliTest,
    main,
    read_entries,
    read_vector,
    relative_residual,
    solve,
    weft,
)


def on_ranks(ranks, *arguments):
    command = [sys.argv[2], "-n", str(ranks), f"{WEFT}-mpi", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=100, check=False)


class Ranks(CliTest):
    def test_the_report_is_that_of_one_process(self):
        options = ["gallery:porous7:12", "--solver", "cg", "--precond", "jacobi", "--repeat", 2]
        _, serial = solve(*options)
        done = on_ranks(4, "solve", *options, "--json")
        self.assertEqual(done.returncode, 0, done.stderr)
        report = json.loads(done.stdout)
        self.assertEqual(set(report) - set(serial), {"ranks"})
        for key in ("status", "rows", "nonzeros", "solver", "precond"):
            self.assertEqual(report[key], serial[key])
        self.assertAlmostEqual(report["iterations"], serial["iterations"], delta=2)

    def test_files_with_complex_columns_for_a_real_matrix(self):
        matrix, x = self.folder / "a.mtx.gz", self.folder / "x.mtx"
        self.assertEqual(weft("convert", "gallery:convect7:5", matrix).returncode, 0)
        rows, entries = read_entries(matrix)
        b = [complex(i % 7, 1) for i in range(2 * rows)]
        rhs = self.write_vector("b.mtx", b, columns=2)
        done = on_ranks(3, "solve", matrix, "--rhs", rhs, "--guess", rhs, "-o", x)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(done.stdout.count("converged"), 1)
        for part in (slice(rows), slice(rows, None)):
            self.assertLess(relative_residual(entries, b[part], read_vector(x)[part]), 1e-8)

    def test_more_ranks_than_rows(self):
        text = "%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 2\n2 1 1\n2 2 3\n"
        x = self.folder / "x.mtx"
        done = on_ranks(3, "solve", self.write("a.mtx", text), "-o", x)
        self.assertEqual(done.returncode, 0, done.stderr)
        for got, wanted in zip(read_vector(x), (0.4, 0.2), strict=True):
            self.assertAlmostEqual(got, wanted)

    def test_a_failure_is_told_once(self):
        rhs = self.write_vector("b.mtx", [1.0] * 7)
        done = on_ranks(2, "solve", "gallery:poisson7:4", "--rhs", rhs)
        self.assert_refused(done, "b.mtx: it has 7 rows")
        self.assertEqual(done.stderr.count("weft: "), 1)
        done = on_ranks(2, "solve", self.folder / "unread.mtx", "-o", self.folder / "no" / "x.mtx")
        self.assert_refused(done, "x.mtx: cannot write")
        done = on_ranks(2, "solve", "gallery:porous7:9", "--solver=cg", "--max-iter=1", "--json")
        self.assertEqual((done.returncode, json.loads(done.stdout)["iterations"]), (1, 1))


main()
