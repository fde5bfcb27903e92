"""What the tests of the `weft` program share. Each is run as `SCRIPT path/to/weft`."""

import gzip
import json
import math
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SHARED = Path("../shared").resolve()
WEFT = str(Path(sys.argv[1]).resolve()) if len(sys.argv) > 1 else "build/weft"


def weft(*arguments, **options):
    command = [WEFT, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, timeout=500, check=False, **options
    )


def solve(*arguments, **options):
    """The exit status and the JSON report."""
    done = weft("solve", *arguments, "--json", **options)
    assert done.returncode in (0, 1), done.stderr
    return done.returncode, json.loads(done.stdout)


def data_lines(path):
    with (gzip.open if str(path).endswith(".gz") else open)(path, "rt") as file:
        banner = file.readline().lower().split()
        return banner, [line.split() for line in file if line.strip() and not line.startswith("%")]


def number(words):
    return complex(*map(float, words)) if len(words) == 2 else float(words[0]) if words else 1.0


def read_vector(path):
    return [number(line) for line in data_lines(path)[1][1:]]


def read_entries(path):
    """The size and the (row, column, value) of a tidy coordinate file, read without Weft."""
    banner, lines = data_lines(path)
    entries = [(int(line[0]) - 1, int(line[1]) - 1, number(line[2:])) for line in lines[1:]]
    mirror = {
        "symmetric": lambda v: v,
        "hermitian": lambda v: v.conjugate(),
        "skew-symmetric": lambda v: -v,
    }
    if banner[-1] in mirror:
        entries += [(j, i, mirror[banner[-1]](v)) for i, j, v in entries if i != j]
    return int(lines[0][0]), entries


def multiply(rows, entries, x):
    y = [0.0] * rows
    for i, j, value in entries:
        y[i] += value * x[j]
    return y


def relative_residual(entries, b, x):
    product = multiply(len(b), entries, x)
    return math.hypot(*(abs(p - q) for p, q in zip(b, product))) / math.hypot(*map(abs, b))


class CliTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def write_vector(self, name, values, columns=1):
        field = "complex" if any(isinstance(v, complex) for v in values) else "real"
        lines = [f"{v.real!r} {v.imag!r}" if field == "complex" else repr(v) for v in values]
        head = f"%%MatrixMarket matrix array {field} general\n{len(values) // columns} {columns}\n"
        return self.write(name, head + "\n".join(lines) + "\n")

    def assert_refused(self, done, *causes):
        self.assertEqual((done.returncode, done.stdout), (2, ""), done.stderr)
        for cause in causes:
            self.assertIn(cause, done.stderr)


def main():
    unittest.main(argv=sys.argv[:1])
