#!/usr/bin/env python3
"""Times reading Matrix Market into CSR: Weft beside scipy.io.mmread(...).tocsr().

Without files, it writes a random matrix in four orders. Run `make` first.
"""

import argparse
import multiprocessing
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[1]
ORDERS = ("by-row", "by-column", "shuffled", "symmetric")
BYTES_PER_LINE = 35
ENTRIES_PER_ROW = 15


class Reading(NamedTuple):
    seconds: float
    matrix_bytes: float
    entries: float
    peak_kilobytes: float


def in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """A child inherits its parent's peak memory, so this process must stay small."""
    with multiprocessing.Pool(1) as pool:
        return pool.apply(function, arguments)


def write_sample(path: Path, order: str, megabytes: int) -> None:
    import numpy as np
    import scipy.io
    import scipy.sparse

    random = np.random.default_rng(1)
    count = megabytes * 10**6 // BYTES_PER_LINE
    size = count // ENTRIES_PER_ROW
    rows, columns = random.integers(size, size=(2, count))
    if order == "symmetric":
        rows, columns = np.maximum(rows, columns), np.minimum(rows, columns)
    matrix = scipy.sparse.coo_array((random.normal(size=count), (rows, columns)), (size, size))
    if order != "shuffled":
        matrix = (matrix.tocsr() if order == "by-row" else matrix.tocsc()).tocoo()
    scipy.io.mmwrite(path, matrix, symmetry="symmetric" if order == "symmetric" else "general")


def read_with_scipy(path: Path) -> Reading:
    import scipy.io

    start = time.perf_counter()
    matrix = scipy.io.mmread(path).tocsr()
    seconds = time.perf_counter() - start
    size = matrix.data.nbytes + matrix.indices.nbytes + matrix.indptr.nbytes
    return Reading(seconds, size, matrix.nnz, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)


def read_with_weft(driver: Path, path: Path) -> Reading:
    return Reading(*map(float, subprocess.check_output([driver, path]).split()))


def build_driver(build: Path, driver: Path) -> None:
    source = [str(ROOT / "bench" / "read.c"), f"-I{ROOT / 'include'}"]
    library = [f"-L{build}", f"-Wl,-rpath,{build}", "-lweft"]
    subprocess.run([os.environ.get("CC", "cc"), "-O2", *source, *library, "-o", driver], check=True)


def compare(driver: Path, path: Path, repeat: int) -> None:
    runs = [
        (read_with_weft(driver, path), in_new_process(read_with_scipy, path)) for _ in range(repeat)
    ]
    weft, scipy = (min(readings) for readings in zip(*runs, strict=True))
    if weft.entries != scipy.entries:
        raise SystemExit(f"{path}: Weft read {weft.entries:.0f} entries, SciPy {scipy.entries}")
    weft_peak, scipy_peak = (r.peak_kilobytes * 1024 / r.matrix_bytes for r in (weft, scipy))
    print(
        f"{path.name:24}{path.stat().st_size / 1e6:6.0f}{weft.seconds:9.3f}{scipy.seconds:9.3f}"
        f"{scipy.seconds / weft.seconds:9.1f}x{weft_peak:10.2f}x{scipy_peak:10.2f}x",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="coordinate files to read")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="where libweft is")
    parser.add_argument("--megabytes", type=int, default=500, help="size of the random files")
    parser.add_argument("--repeat", type=int, default=3, help="runs, of which the fastest counts")
    options = parser.parse_args()
    print("Peaks are resident memory over the size of the CSR matrix.")
    print(f"{'file':24}    MB   Weft s  SciPy s  speed-up  Weft peak SciPy peak")
    with tempfile.TemporaryDirectory() as folder:
        driver = Path(folder) / "read"
        build_driver(options.build.resolve(), driver)
        for path in options.files:
            compare(driver, path, options.repeat)
        for order in () if options.files else ORDERS:
            path = Path(folder) / f"{order}.mtx"
            in_new_process(write_sample, path, order, options.megabytes)
            compare(driver, path, options.repeat)
            path.unlink()


if __name__ == "__main__":
    main()
