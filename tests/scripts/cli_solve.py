"""The command-line contract of `weft solve`, `convert`, `check` and `bench`."""

import csv
import json
import os
import pty
import signal
import subprocess
from xml.etree import ElementTree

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

HEAD = "%%MatrixMarket matrix coordinate real general\n"
SMALL = HEAD + "2 2 4\n1 1 4\n1 2 1\n2 1 2\n2 2 3\n"


class Solve(CliTest):
    def test_report_and_written_solution(self):
        matrix, x = self.folder / "a.mtx.gz", self.folder / "x.mtx"
        self.assertEqual(weft("convert", "gallery:porous7:12", matrix).returncode, 0)
        code, report = solve(matrix, "-o", x, "--repeat", 3, "--precond", "jacobi")
        self.assertEqual((code, report["status"]), (0, "converged"))
        self.assertEqual(
            (report["solver"], report["precond"], report["rows"]), ("cg", "jacobi", 1728)
        )
        self.assertTrue(report["device"].startswith(os.environ.get("WEFT_DEVICE", "")))
        for key in (
            "read_seconds",
            "upload_seconds",
            "setup_seconds",
            "solve_seconds",
            "peak_bytes",
        ):
            self.assertGreater(report[key], 0)
        rows, entries = read_entries(matrix)
        self.assertEqual(report["nonzeros"], len(entries))
        residual = relative_residual(entries, [1.0] * rows, read_vector(x))
        self.assertLessEqual(residual, 1e-8)
        self.assertAlmostEqual(residual / report["residual"], 1, places=2)

        again = self.folder / "again.mtx"
        self.assertEqual(solve(matrix, "--guess", x, "-o", again)[1]["iterations"], 0)
        self.assertEqual(again.read_text(), x.read_text())

    def test_same_bits_for_any_thread_count_and_run(self):
        for problem in ("poisson7:40", "convect7:30", "cloud:30"):
            solutions = set()
            for threads in "123":
                environment = {**os.environ, "OMP_NUM_THREADS": threads}
                solve(
                    f"gallery:{problem}",
                    "--max-iter",
                    40,
                    "-o",
                    self.folder / "x.mtx",
                    env=environment,
                )
                solutions.add((self.folder / "x.mtx").read_text())
            self.assertEqual(len(solutions), 1, problem)

    def test_not_converged_still_writes_x(self):
        x = self.folder / "x.mtx"
        options = ["--solver", "cg", "--max-iter", 12, "-o", x, "--json"]
        done = weft("solve", "gallery:poisson7:12", *options)
        report = json.loads(done.stdout)
        self.assertEqual(
            (done.returncode, report["status"], report["iterations"]), (1, "iteration limit", 12)
        )
        self.assertIn("raise max-iter", done.stderr)
        self.assertLess(report["residual"], 1)
        self.assertEqual(len(read_vector(x)), 1728)

    def test_the_explained_choice_replays(self):
        x, again = self.folder / "x.mtx", self.folder / "again.mtx"
        report = solve("gallery:convect7:6", "--explain", "-o", x)[1]
        self.assertIn("not Hermitian", report["reasons"])
        self.assertIn("entries in the factors", report["precond_summary"])
        solve("gallery:convect7:6", *report["replay"].split(), "-o", again)
        self.assertEqual(again.read_text(), x.read_text())
        self.assertIn(report["replay"], weft("solve", "gallery:convect7:6", "--explain").stdout)

    def test_a_small_system_stays_on_the_cpu(self):
        report = solve("gallery:poisson7:4", "--device", "auto")[1]
        self.assertEqual(report["device"], "cpu")
        self.assertIn("too small", report["device_reason"])

    def test_help_lists_every_option_and_choice(self):
        text = weft("solve", "--help").stdout
        for word in ("--explain", "--factorization", "--drop-tol", "bicgstab", "block-jacobi"):
            self.assertIn(word, text)
        self.assertLessEqual(max(map(len, text.splitlines())), 100)

    def test_history_as_table_and_plot(self):
        matrix, table, plot = (self.folder / name for name in ("<a>&é.mtx", "h.csv", "h.svg"))
        weft("convert", "gallery:poisson7:6", matrix)
        report = solve(matrix, "--solver", "cg", "--history", table, "--plot", plot)[1]
        rows = list(csv.DictReader(table.read_text().splitlines()))
        self.assertEqual(
            [int(row["iteration"]) for row in rows], [*range(report["iterations"] + 1)]
        )
        self.assertEqual(float(rows[0]["residual"]), 1)
        self.assertLessEqual(float(rows[-1]["residual"]), 1e-8)
        picture = ElementTree.parse(plot)
        self.assertEqual(picture.find("{*}text").text, str(matrix))
        self.assertEqual(len(picture.find("{*}polyline").get("points").split()), len(rows))

    def test_progress_on_a_terminal_and_interrupt(self):
        x, (screen, terminal) = self.folder / "x.mtx", pty.openpty()
        self.addCleanup(os.close, screen)
        endless = ["--solver", "fixed-point", "--relaxation", "1e-5", "--repeat", "1000000"]
        command = [WEFT, "solve", "gallery:poisson7:6", *endless, "-o", x, "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal) as running:
            os.close(terminal)
            shown = b""
            while b"residual" not in shown:
                shown += os.read(screen, 100)
            running.send_signal(signal.SIGINT)
            report = json.load(running.stdout)
        self.assertEqual(running.returncode, 1)
        self.assertIn(report["status"], ("cancelled", "stagnated"))  # if it came as a run ended
        self.assertEqual(len(read_vector(x)), 216)
        self.assertLess(report["residual"], 1)

    def test_several_complex_columns_for_a_real_matrix(self):
        b, x = (
            self.write_vector("b.mtx", [6j, 8j, 5 + 0j, 5 + 0j], columns=2),
            self.folder / "x.mtx",
        )
        self.assertEqual(solve(self.write("a.mtx", SMALL), "--rhs", b, "-o", x)[0], 0)
        for found, expected in zip(read_vector(x), [1j, 2j, 1, 1], strict=True):
            self.assertAlmostEqual(found, expected)

    def test_bad_input_names_file_line_and_cause(self):
        self.assert_refused(weft("solve", self.folder / "none.mtx"), "none.mtx", "No such file")
        self.assert_refused(
            weft("solve", self.write("cut.mtx", SMALL[:-6]), "--json"), "cut.mtx:", "4", "3"
        )
        self.assert_refused(
            weft("solve", self.write("bad.mtx", SMALL.replace("2 1 2", "2 1 x"))), "bad.mtx:5"
        )
        self.assert_refused(
            weft("solve", self.write("wide.mtx", HEAD + "1 2 1\n1 1 1\n")), "not square"
        )
        matrix = self.write("a.mtx", SMALL)
        self.assert_refused(
            weft("solve", matrix, "--rhs", self.write_vector("b.mtx", [1.0] * 3)), "b.mtx", "3 x 1"
        )
        for output in ("-o", "--history", "--plot"):  # before the matrix is even read
            done = weft("solve", self.folder / "none.mtx", output, self.folder / "no" / "x")
            self.assert_refused(done, "no/x: cannot write")

    def test_bad_usage(self):
        for arguments, cause in [
            (["--solver", "magic"], "the choices are auto, cg, bicgstab"),
            (["--tol", "1,5"], "tol must be a number above 0"),
            (["--max-iter", "2.5"], "whole number"),
            (["--repeat", "0"], "--repeat"),
            (["--frobnicate"], "unknown option '--frobnicate'"),
            (["--rhs"], "a value must follow"),
            (["--device", "cuda:99"], "cuda"),
            (["--device", "gpu"], "unknown device 'gpu'"),
            (["extra"], "unexpected 'extra'"),
        ]:
            self.assert_refused(weft("solve", "gallery:poisson7:4", *arguments), cause)
        self.assert_refused(weft("solve", "gallery:poisson7"), "gallery:NAME:SIZE")
        self.assert_refused(weft("solve", "gallery:nothing:4"), "poisson7")
        self.assert_refused(weft("frobnicate"), "unknown command")


class Others(CliTest):
    def test_bench_reports_the_format(self):
        report = json.loads(weft("bench", "spmv", "gallery:poisson7:70", "--json").stdout)
        self.assertEqual(report["format"], "patterns")
        self.assertGreater(min(report["spmv_seconds"], report["analysis_seconds"]), 0)

    def test_check_gives_the_users_file_and_line(self):
        self.write("step.h", "#define STEP 2\n")
        module = self.write(
            "k.h",
            '#include <weft/kernel.h>\n#include "step.h"\nWEFT_MODULE(k)\nWEFT_EMBED("step.h")\nWEFT_FORWARD(SCALE)\n'
            "WEFT_KERNEL(scale, (double *, x)) {\n    WEFT_FOR(i) x[i] *= SCALE * STEP;\n}\n",
        )
        done = weft("check", module, "-I", self.folder, "-DSCALE=3")
        if "no GPU compiler" in done.stderr:
            self.skipTest("no GPU compiler")
        self.assertEqual(done.returncode, 0, done.stderr)
        done = weft("check", module, "-I", self.folder)
        self.assertEqual(done.returncode, 2)
        self.assertRegex(done.stderr, r"k\.h[:(]7")
        self.assertIn("SCALE", done.stderr)


if __name__ == "__main__":
    main()
