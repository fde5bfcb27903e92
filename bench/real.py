"""Times `weft solve` with default options beside SciPy's splu, on a folder of real matrices.

    python3 bench/real.py [--weft build/weft] [--device cpu] [--folder ../shared/matrices] [NAME ...]

The folder's index.tsv lists the matrices. b = A x with x[i] = 1 + sin(i). Each time is set-up plus
solve, the median of warm runs. A singular matrix is only checked, as splu cannot solve it.
"""

import argparse
import csv
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
from scipy.sparse.linalg import splu


def run_splu(a: Any, b: Any, runs: int) -> tuple[Any, float]:
    times: list[float] = []
    while len(times) < runs and sum(times) < 1:
        start = time.perf_counter()
        x = splu(a).solve(b)
        times.append(time.perf_counter() - start)
    return x, statistics.median(times)


def run_weft(arguments: argparse.Namespace, path: Path, b: Any) -> tuple[Any, dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        scipy.io.mmwrite(f"{folder}/b.mtx", b[:, None], precision=17)
        command = [arguments.weft, "solve", path, "--rhs", f"{folder}/b.mtx", "--json"]
        command += ["-o", f"{folder}/x.mtx", "--device", arguments.device]
        command += ["--repeat", str(arguments.runs)]
        done = subprocess.run(command, stdout=subprocess.PIPE, check=False, timeout=600)
        return scipy.io.mmread(f"{folder}/x.mtx")[:, 0], json.loads(done.stdout)


def measure(arguments: argparse.Namespace, name: str, singular: bool) -> tuple[bool, float | None]:
    """Prints a line, and gives whether Weft's answer is right and how much faster it came."""
    path = next(arguments.folder.glob(name + ".mtx*"))
    a = scipy.io.mmread(path).tocsc()
    wanted = 1 + np.sin(np.arange(a.shape[0]))
    b = a @ wanted
    x, report = run_weft(arguments, path, b)
    seconds = report["setup_seconds"] + report["solve_seconds"]
    residual = np.linalg.norm(b - a @ x) / np.linalg.norm(b)
    right, speed = bool(residual <= 1e-8 and report["status"] == "converged"), None
    line = f"{name:24}{report['solver']:12}{report['precond']:7}{report['iterations']:6}"
    line += f"{residual:9.0e}{1e3 * seconds:9.2f}"
    if not singular:
        peer_x, peer_seconds = run_splu(a, b, arguments.runs)
        error, peer_error = (
            np.linalg.norm(y - wanted) / np.linalg.norm(wanted) for y in (x, peer_x)
        )
        right = right and bool(error < max(1e-3, 100 * peer_error))
        speed = peer_seconds / seconds
        line += f"{1e3 * peer_seconds:9.2f}{speed:7.2f}{error:9.0e}{peer_error:9.0e}"
    print(line + ("" if right else "  WRONG"), flush=True)
    return right, speed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--weft", default="build/weft")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--folder", type=Path, default=Path("../shared/matrices"))
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    with open(arguments.folder / "index.tsv") as index:
        rows = [row for row in csv.DictReader(index, delimiter="\t") if row["class"] != "pattern"]
    print(f"{'matrix':24}{'method':19} steps residual  Weft ms  splu ms  speed    error   splu's")
    results = [
        measure(arguments, row["name"], row["class"] == "singular")
        for row in rows
        if not arguments.names or row["name"] in arguments.names
    ]
    solved, speeds = sum(right for right, _ in results), [speed for _, speed in results if speed]
    print(f"right: {solved} of {len(results)}")
    if speeds:
        mean = statistics.geometric_mean(speeds)
        print(f"speed over splu: {mean:.2f} as a geometric mean, {min(speeds):.2f} at worst")
    return solved < len(results)


if __name__ == "__main__":
    sys.exit(main())
