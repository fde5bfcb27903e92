#!/usr/bin/env python3
"""Puts each interface beside SciPy, or CuPy on a CUDA device, on the default device ($WEFT_DEVICE).

It needs build/weft and build/bench/bench_sweep. With OMP_NUM_THREADS=1 it counts the CPU's time.
"""

import argparse
import importlib
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy.io
from run import BUILD, Result, output_of, print_suite, weft_solve

TYPES = {"f64": np.float64, "f32": np.float32, "c128": np.complex128, "c64": np.complex64}
ON_CUDA = weft_solve("gallery:poisson7:4")["device"].startswith("cuda")
PEER = "cupy" if ON_CUDA else "scipy"
xp: Any = importlib.import_module("cupy" if ON_CUDA else "numpy")
sparse: Any = importlib.import_module("cupyx.scipy.sparse" if ON_CUDA else "scipy.sparse")
linalg: Any = importlib.import_module(f"{sparse.__name__}.linalg")


class Problem(NamedTuple):
    name: str
    rows: int  # as bench_sweep takes them
    path: Path
    matrix: Any


def clock() -> float:
    if ON_CUDA:
        xp.cuda.runtime.deviceSynchronize()
    elif os.environ.get("OMP_NUM_THREADS") == "1":
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime
    return time.perf_counter()


def least_seconds(work: Callable[[], object]) -> float:
    samples: list[float] = []
    while len(samples) < 2 or (len(samples) < 5 and sum(samples) < 0.3):
        start = clock()
        work()
        samples.append(clock() - start)
    return min(samples)


def peer_operations(a: Any) -> dict[str, Callable[[], object]]:
    """By the names of bench_sweep's cases. Each result has sorted columns, as Weft's have."""
    n = a.shape[0]
    x, block = xp.ones(n, a.dtype), xp.ones((n, 7), a.dtype)
    order, mixed = xp.random.permutation(n), xp.random.permutation(a.nnz)
    half, listed = order[: n // 2], a.tocoo()
    triplets = (listed.data[mixed], (listed.row[mixed], listed.col[mixed]))
    identity = sparse.identity(n, a.dtype, "csr")
    return {
        "assemble": lambda: sparse.coo_matrix(triplets, a.shape).tocsr(),
        "product": lambda: a @ x,
        "product-7-columns": lambda: a @ block,
        "product-transposed": lambda: a.T @ x,
        "convert-coo": a.tocoo,
        "transpose": lambda: a.T.conj().tocsr(),
        "add": lambda: a + a,
        "add-identity": lambda: a + identity,
        "permute": lambda: a[order][:, order].sort_indices(),
        "submatrix": lambda: a[half][:, half].sort_indices(),
        "lower": lambda: sparse.tril(a, format="csr"),
        "block": lambda: a[:-1, 1:],
        "scale": lambda: a * 0.5,
        "scale-by": lambda: a.multiply(x[:, None]).multiply(x),
        "diagonal": a.diagonal,
    }


def c(problem: Problem, types: list[str]) -> Iterator[Result]:
    """The C API's operations on matrices"""
    for kind in types:
        peers = peer_operations(problem.matrix.astype(TYPES[kind]))
        table = output_of(
            *(BUILD / "bench" / "bench_sweep", "-f", "matrices", "-w", 0, "-t", kind),
            *("-i", problem.name, "-n", problem.rows, "-k", " ".join(f"*/{p}" for p in peers)),
        )
        for label, _, microseconds, *_ in map(str.split, table.splitlines()[2:]):
            _, _, case = label.split("/")
            yield Result(f"{kind} {case}", "weft", float(microseconds) / 1e6)
            yield Result(f"{kind} {case}", PEER, least_seconds(peers[case]))


def peer_solve(matrix: Any, b: Any, tol: float) -> None:
    a = matrix.tocsr()
    inverse = 1 / a.diagonal()
    jacobi = linalg.LinearOperator(a.shape, lambda r: inverse * r, dtype=a.dtype)
    for column in b.reshape(len(b), -1).T:
        linalg.cg(a, column, M=jacobi, atol=tol * float(xp.linalg.norm(column)), rtol=0)


def python(problem: Problem, types: list[str]) -> Iterator[Result]:
    """weft.solve with its own choices, beside CG with Jacobi"""
    try:
        import weft
    except ImportError as error:
        print(f"no figures for Python: {error}", file=sys.stderr)
        return
    for kind in types:
        a = problem.matrix.astype(TYPES[kind])
        tol = 1e-8 if kind in ("f64", "c128") else 1e-4
        columns = xp.random.random((a.shape[0], 4)).astype(a.dtype)
        block = a @ columns
        b = block[:, 0].copy()
        forms = {"csr": (a, b), "csc": (a.tocsc(), b), "coo": (a.tocoo(), b), "4 b": (a, block)}
        for form, system in forms.items():
            for who, solver in (("weft", weft.solve), (PEER, peer_solve)):
                yield Result(
                    f"{kind} {form}", who, least_seconds(partial(solver, *system, tol=tol))
                )


def run_time(*command: object) -> float:
    words = [str(word) for word in command]
    return least_seconds(partial(subprocess.run, words, stdout=subprocess.DEVNULL, check=True))


def commands(problem: Problem, _: list[str]) -> Iterator[Result]:
    """Whole commands on a Matrix Market file, beside a Python that has already started"""
    weft, path = BUILD / "weft", problem.path
    out, b = path.with_name("out.mtx"), xp.ones(problem.matrix.shape[0])
    read = partial(scipy.io.mmread, path)
    yield Result("info", "weft", run_time(weft, "info", path))
    yield Result("info", "scipy", least_seconds(lambda: (a := read().tocsr()) != a.T))
    yield Result("convert", "weft", run_time(weft, "convert", path, out))
    rewrite = partial(scipy.io.mmwrite, out, symmetry="general")
    yield Result("convert", "scipy", least_seconds(lambda: rewrite(read())))
    peer = least_seconds(lambda: peer_solve(sparse.csr_matrix(read()), b, 1e-8))
    starts: dict[str, list[object]] = {"solve": [weft]}
    if shutil.which("mpirun") and (BUILD / "weft-mpi").exists():
        for ranks in (1, 2):
            launch: list[object] = ["mpirun", "-n", ranks, "--oversubscribe", BUILD / "weft-mpi"]
            starts[f"solve, {ranks} of weft-mpi"] = launch
    for name, start in starts.items():
        yield Result(name, "weft", run_time(*start, "solve", path, "-o", out))
        yield Result(name, PEER, peer)


def load(name: str, rows: int, folder: Path) -> Problem:
    points = rows / 12 if name == "elastic" else rows
    path = folder / "a.mtx"
    output_of(BUILD / "weft", "convert", f"gallery:{name}:{round(points ** (1 / 3))}", path)
    return Problem(name, rows, path, sparse.csr_matrix(scipy.io.mmread(path)))


def main() -> None:
    suites = {suite.__name__: suite for suite in (c, python, commands)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suites", nargs="+", choices=suites, default=list(suites))
    parser.add_argument("--inputs", nargs="+", default=["porous7", "cloud", "elastic", "powerlaw"])
    parser.add_argument("--rows", nargs="+", type=int, default=[1000, 30000, 300000])
    parser.add_argument("--types", nargs="+", choices=TYPES, default=list(TYPES))
    options = parser.parse_args()
    print("Weft's time, its speed over the peer, and the peer's time.")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.inputs:
            for rows in options.rows:
                problem = load(name, rows, Path(folder))
                for suite in options.suites:
                    print(f"\n{name}, {problem.matrix.nnz} entries. {suites[suite].__doc__}")
                    print_suite(list(suites[suite](problem, options.types)))


if __name__ == "__main__":
    main()
