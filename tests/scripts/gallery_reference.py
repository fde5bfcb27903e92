#!/usr/bin/env python3
"""Compares the gallery with its definition in NumPy. Usage: gallery_reference.py WEFT_PROGRAM"""

import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77
DEFINITION = Path(__file__).resolve().parents[3] / "shared" / "problems" / "problems.py"

try:
    import numpy as np
    import scipy.io
except ImportError:
    print("skipped: SciPy is not installed")
    sys.exit(SKIPPED)


def difference(got, wanted):
    """How the matrices differ, or None."""
    if got.shape != wanted.shape:
        return f"shape {got.shape}, not {wanted.shape}"
    if not np.array_equal(got.indptr, wanted.indptr):
        return "other row lengths"
    if not np.array_equal(got.indices, wanted.indices):
        return "other columns"
    row_scale = np.repeat(wanted.diagonal(), np.diff(wanted.indptr))
    error = np.max(np.abs(got.data - wanted.data) / row_scale)
    return None if error < 1e-13 else f"values off by {error:.1e} of the diagonal"


def main(program):
    if not DEFINITION.exists():
        print("skipped: ../shared is absent")
        return SKIPPED
    definition = runpy.run_path(str(DEFINITION))
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "out.mtx"
        for name in definition["PROBLEMS"]:
            for size in (3, 4, 9, 12 if name == "elastic" else 33):
                subprocess.run([program, "convert", f"gallery:{name}:{size}", path], check=True)
                fault = difference(scipy.io.mmread(path).tocsr(), definition["make"](name, size))
                print(f"{name}:{size}: {fault or 'equal'}")
                failed |= fault is not None
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
