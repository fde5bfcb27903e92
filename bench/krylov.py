#!/usr/bin/env python3
"""Times Krylov methods beside CuPy's, and eight right-hand sides beside eight solves.

Prints `name<TAB>who<TAB>seconds`. Run `make` first. CuPy is needed only on a CUDA device.
"""

import argparse
import inspect
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse

ROOT = Path(__file__).resolve().parents[1]
TOL = 1e-8
COLUMNS = 8


def time_weft(options: argparse.Namespace, matrix: str, *arguments: str | Path) -> dict[str, Any]:
    """The report of the median run, with set-up and solve together as "seconds"."""
    command = [options.weft, "solve", matrix, "--device", options.device, "--json", *arguments]
    report = json.loads(subprocess.check_output([*command, "--repeat", str(options.repeat)]))
    return {**report, "seconds": report["setup_seconds"] + report["solve_seconds"]}


def convection_diffusion(size: int) -> Any:
    line = scipy.sparse.diags([-1.5, 2.5, -1.0], [-1, 0, 1], shape=(size, size))
    return scipy.sparse.kronsum(scipy.sparse.kronsum(line, line), line, format="csr")


def cupy_bicgstab(a: Any, b: Any) -> Any:
    """SciPy's algorithm on CuPy's arrays, for the versions of CuPy that lack it."""
    x, r, p, goal = 0 * b, b.copy(), b.copy(), TOL**2 * float(b @ b)
    rho = b @ r
    while float(r @ r) > goal:
        v = a @ p
        alpha = rho / (b @ v)
        r -= alpha * v
        t = a @ r
        omega = (t @ r) / (t @ t)
        x += alpha * p + omega * r
        r -= omega * t
        old, rho = rho, b @ r
        p = r + rho / old * alpha / omega * (p - omega * v)
    return x


def time_cupy(host: Any, method: str, repeat: int) -> tuple[str, float]:
    import cupy
    import cupyx.scipy.sparse
    import cupyx.scipy.sparse.linalg as solvers

    a, b = cupyx.scipy.sparse.csr_matrix(host), cupy.ones(host.shape[0])
    solver = getattr(solvers, method, None)
    restart = {"restart": 30} if method == "gmres" else {}
    samples = []
    for _ in range(repeat):
        cupy.cuda.Device().synchronize()
        start = time.perf_counter()
        x = solver(a, b, **tolerance(solver), **restart)[0] if solver else cupy_bicgstab(a, b)
        cupy.cuda.Device().synchronize()
        samples.append(time.perf_counter() - start)
    if not cupy.linalg.norm(b - a @ x) <= 10 * TOL * cupy.linalg.norm(b):
        raise SystemExit(f"CuPy's {method} did not converge")
    return "cupy" if solver else "cupy arrays", float(np.median(samples))


def tolerance(solver: Any) -> dict[str, float]:
    """CuPy has renamed the relative one."""
    return {"rtol" if "rtol" in inspect.signature(solver).parameters else "tol": TOL}


def show(name: str, who: str, seconds: float) -> None:
    print(f"{name}\t{who}\t{seconds:.4g}", flush=True)


def compare_methods(options: argparse.Namespace, folder: Path, size: int) -> None:
    """Both run with no preconditioner, and b = 1."""
    host = convection_diffusion(size)
    scipy.io.mmwrite(folder / "a.mtx", host)
    for method in ("gmres", "bicgstab"):
        name = f"{method} {size}^3"
        report = time_weft(options, str(folder / "a.mtx"), "--solver", method, "--precond", "none")
        show(name, "weft", report["seconds"])
        if options.device.startswith("cuda"):
            show(name, *time_cupy(host, method, options.repeat))


def compare_columns(options: argparse.Namespace, folder: Path, matrix: str) -> None:
    rows = json.loads(subprocess.check_output([options.weft, "info", matrix, "--json"]))["rows"]
    b = np.random.default_rng(1).integers(-9, 10, size=(rows, COLUMNS)).astype(float)
    scipy.io.mmwrite(folder / "all.mtx", b)
    scipy.io.mmwrite(folder / "one.mtx", b[:, :1])
    for precond in options.precond:
        name = f"{COLUMNS} columns, {Path(matrix).name}, {precond}"
        together, one = (
            time_weft(options, matrix, "--rhs", folder / rhs, "--precond", precond)["seconds"]
            for rhs in ("all.mtx", "one.mtx")
        )
        show(name, "weft", together)
        show(name, f"{COLUMNS} x one solve", COLUMNS * one)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weft", type=Path, default=ROOT / "build" / "weft")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--repeat", type=int, default=3, help="runs, of which the median counts")
    parser.add_argument(
        "--sizes", type=int, nargs="*", default=[32, 128], help="of the methods' grids"
    )
    matrices = ["gallery:poisson7:12", "gallery:cloud:24", "gallery:cloud:64"]
    parser.add_argument("--matrices", nargs="*", default=matrices, help="for the columns")
    parser.add_argument("--precond", nargs="*", default=["jacobi", "auto"], help="for the columns")
    options = parser.parse_args()
    options.weft = options.weft.resolve()
    with tempfile.TemporaryDirectory() as folder:
        for size in options.sizes:
            compare_methods(options, Path(folder), size)
        for matrix in options.matrices:
            compare_columns(options, Path(folder), matrix)


if __name__ == "__main__":
    main()
