#!/usr/bin/env python3
"""What Python adds to a solve on the CPU, and weft.solve beside PyAMG. Prints name, who, seconds.

It needs the weft package, built from the same sources as build/weft, and SciPy. Each time is that
of set-up plus solve with b = 1, to a true residual of 1e-8.
"""

import argparse
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import weft
from run import BUILD, CPU_SIZES, PROBLEMS, output_of, weft_solve

SMALL = "poisson7:4"


def load(problem: str) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "a.mtx"
        output_of(BUILD / "weft", "convert", f"gallery:{problem}", path)
        return scipy.io.mmread(path).tocsr()


def report(name: str, who: str, matrix: Any, solve: Callable[[Any], Any], repeats: int) -> None:
    b = np.ones(matrix.shape[0])
    samples = []
    for _ in range(repeats):
        start = time.perf_counter()
        x = solve(b)
        samples.append(time.perf_counter() - start)
    if np.linalg.norm(b - matrix @ x) <= 1.001e-8 * np.linalg.norm(b):
        print(f"{name}\t{who}\t{statistics.median(samples):.4g}", flush=True)
    else:
        print(f"{who} did not solve {name}", file=sys.stderr)


def compare_with_c(problem: str, matrix: Any, repeats: int) -> dict[str, Any]:
    """C's time leaves out checking the matrix, so that counts against Python."""
    in_c = weft_solve(f"gallery:{problem}", "--device", "cpu", "--repeat", repeats)
    print(f"{problem}\tweft from C\t{in_c['setup_seconds'] + in_c['solve_seconds']:.4g}")
    report(problem, "weft.solve", matrix, partial(weft.solve, matrix, device="cpu"), repeats)
    return in_c


def pyamg_solve(set_up: Callable[[Any], Any], matrix: Any, method: str, b: Any) -> Any:
    levels, x = set_up(matrix), np.zeros_like(b)
    for _ in range(3):  # its own residual drifts, so it may need to start again
        x = levels.solve(b, x, tol=1e-8, accel=method, maxiter=200)
        if np.linalg.norm(b - matrix @ x) <= 1e-8 * np.linalg.norm(b):
            break
    return x


def compare_with_pyamg(problem: str, matrix: Any) -> None:
    try:
        import pyamg
    except ImportError as error:
        print(f"no figure for PyAMG: {error}", file=sys.stderr)
        return
    symmetric, elastic = not problem.startswith("convect7"), problem.startswith("elastic")
    method = "cg" if symmetric else "bicgstab"
    aggregation = partial(
        pyamg.smoothed_aggregation_solver, symmetry="symmetric" if symmetric else "nonsymmetric"
    )
    blocks = matrix.tobsr((3, 3)) if elastic else matrix
    report(
        problem, "pyamg aggregation", matrix, partial(pyamg_solve, aggregation, blocks, method), 1
    )
    classical = partial(pyamg_solve, pyamg.ruge_stuben_solver, matrix, method)
    report(problem, "pyamg classical", matrix, classical, 1)


def main() -> None:
    six = [f"{name}:{size}" for name, size in zip(PROBLEMS[:6], CPU_SIZES)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", default=six, metavar="NAME:SIZE")
    problems = parser.parse_args().problems

    matrix = load(SMALL)
    in_c = compare_with_c(SMALL, matrix, 5001)
    print(f"{SMALL} again\tweft from C\t{in_c['solve_seconds']:.4g}")
    report(f"{SMALL} again", "Solver.solve", matrix, weft.Solver(matrix, device="cpu").solve, 5001)
    for problem in problems:
        matrix = load(problem)
        compare_with_c(problem, matrix, 3)
        compare_with_pyamg(problem, matrix)


if __name__ == "__main__":
    main()
