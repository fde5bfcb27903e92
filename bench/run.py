#!/usr/bin/env python3
"""Prints Weft beside its peers, on the default device ($WEFT_DEVICE). `make bench` builds and runs it.

A peer that is not installed is left out. One marked * was not run here: its figure was recorded on
an H100 80GB HBM3, and is shown only on such a card.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).resolve().parent
BUILD = HERE.parent / "build"
PROBLEMS = ("poisson7", "poisson27", "porous7", "convect7", "elastic", "cloud", "powerlaw")
GPU_SIZES = (256, 160, 200, 200, 80, 160, 160)
CPU_SIZES = (128, 100, 100, 100, 40, 100, 100)
MULTIPLY_ON_GPU = ("poisson7:128", "poisson27:80", "cloud:100", "elastic:32", "powerlaw:24")
MULTIPLY_ON_CPU = ("poisson7:64", "poisson27:40", "cloud:40", "elastic:20", "powerlaw:16")


class Result(NamedTuple):
    name: str
    who: str
    seconds: float


class Device(NamedTuple):
    id: str
    name: str

    @property
    def problems(self) -> list[str]:
        sizes = CPU_SIZES if self.id == "cpu" else GPU_SIZES
        return [f"{name}:{size}" for name, size in zip(PROBLEMS, sizes)]


def output_of(*command: object) -> str:
    return subprocess.run(
        [str(word) for word in command], stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def parse_results(text: str) -> Iterator[Result]:
    for line in text.splitlines():
        name, who, seconds = line.split("\t")
        yield Result(name, who, float(seconds))


def driver(program: str, *arguments: object) -> Iterator[Result]:
    return parse_results(output_of(BUILD / "bench" / program, *arguments))


def weft_solve(*arguments: object) -> dict[str, Any]:
    return json.loads(output_of(BUILD / "weft", "solve", "--json", *arguments))


def default_device() -> Device:
    """$WEFT_DEVICE, or the best one. Left to itself, `weft solve` keeps a small system on the CPU."""
    best = json.loads(output_of(BUILD / "weft", "devices", "--json"))["auto"]
    report = weft_solve("gallery:poisson7:4", "--device", os.environ.get("WEFT_DEVICE", best))
    return Device(report["device"], report["device_name"])


def has_cuda_peers(device: Device) -> bool:
    if not device.id.startswith("cuda"):
        return False
    if (BUILD / "bench" / "multiply_cusparse").exists():
        return True
    command = ["cmake", "--build", str(BUILD), "--target", "cuda_peers"]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def scipy_solve(problem: str, method: str) -> float:
    """The time of SciPy's same method with Jacobi, to the same true residual."""
    import numpy as np
    from scipy.sparse import csr_array, linalg

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "a.petsc"
        output_of(BUILD / "weft", "convert", f"gallery:{problem}", path)
        with open(path, "rb") as file:
            _, rows, _, entries = np.fromfile(file, ">i4", 4)
            offsets = np.concatenate([[0], np.fromfile(file, ">i4", rows).cumsum()]).astype(
                np.int32
            )
            columns = np.fromfile(file, ">i4", entries).astype(np.int32)
            matrix = csr_array((np.fromfile(file, ">f8", entries).astype(float), columns, offsets))
    b, x = np.ones(rows), np.zeros(rows)
    start = time.perf_counter()
    inverse = 1 / matrix.diagonal()
    jacobi = linalg.LinearOperator(matrix.shape, lambda r: inverse * r, dtype=float)
    for _ in range(5):  # its own residual drifts, so it may need to start again
        x = getattr(linalg, method)(matrix, b, x, rtol=1e-8, M=jacobi)[0]
        if np.linalg.norm(b - matrix @ x) <= 1e-8 * np.linalg.norm(b):
            return time.perf_counter() - start
    raise ArithmeticError(f"SciPy did not solve {problem}")


def solve(device: Device) -> Iterator[Result]:
    """Jacobi with CG or BiCGStab: set-up plus solve, b = 1, to a true residual of 1e-8"""
    for problem in device.problems:
        report = weft_solve(f"gallery:{problem}", "--precond", "jacobi", "--repeat", 3)
        yield Result(problem, "weft", report["setup_seconds"] + report["solve_seconds"])
        yield Result(problem, f"weft {report['iterations']} iterations", report["solve_seconds"])
        try:
            if device.id == "cpu":
                yield Result(problem, "scipy", scipy_solve(problem, report["solver"]))
        except (ImportError, ArithmeticError) as error:
            print(f"no figure for SciPy: {error}", file=sys.stderr)


def product(device: Device) -> Iterator[Result]:
    """One sparse matrix-vector product"""
    return driver("bench_sparse", *device.problems)


def multiply(device: Device) -> Iterator[Result]:
    """Sparse matrix-matrix products"""
    if device.id != "cpu":
        yield from driver(
            "multiply_cusparse" if has_cuda_peers(device) else "bench_multiply", *MULTIPLY_ON_GPU
        )
        return
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MULTIPLY_FILES"] = folder
        yield from driver("bench_multiply", *MULTIPLY_ON_CPU)
        peer = [sys.executable, str(HERE / "peers" / "multiply_scipy.py")]
        yield from parse_results(
            subprocess.run(peer, stdout=subprocess.PIPE, text=True, check=False).stdout
        )


def columns(device: Device) -> Iterator[Result]:
    """Eight right-hand sides together, beside eight solves, with default options and set-up"""
    return driver("bench_columns", *device.problems[:6])


def loops(device: Device) -> Iterator[Result]:
    """Loops over 2^27 doubles, and launches of 1,000 items"""
    return driver("bench_patterns")


def algorithms(device: Device) -> Iterator[Result]:
    """Scan, sort, select and histogram"""
    return driver("bench_algorithms", 2**24 if device.id == "cpu" else 2**27)


def heap(device: Device) -> Iterator[Result]:
    """2^20 blocks of 16 to 256 bytes, inside a kernel"""
    return driver("bench_heap")


def textures(device: Device) -> Iterator[Result]:
    """Texture reads"""
    yield from driver("bench_textures")
    if has_cuda_peers(device):
        yield from driver("textures_cuda")


SUITES: dict[str, Callable[[Device], Iterator[Result]]] = {
    suite.__name__: suite
    for suite in (solve, columns, product, multiply, loops, algorithms, heap, textures)
}


def recorded(suite: str, device: Device) -> Iterator[Result]:
    if "H100 80GB HBM3" not in device.name:
        return
    for line in (HERE / "recorded_h100.tsv").read_text().splitlines():
        if line.startswith(suite + "\t"):
            yield from parse_results(line.partition("\t")[2])


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 10 else (1e3, "ms") if seconds >= 1e-2 else (1e6, "us")
    return f"{seconds * scale:.4g} {unit}"


def print_suite(results: list[Result]) -> None:
    """A line for each piece of work, with Weft's speed over its fastest peer."""
    gains = []
    for name, _, ours in (result for result in results if result.who == "weft"):
        others = [result for result in results if result.name == name and result.who != "weft"]
        peers = [
            other.seconds for other in others if not other.who.startswith(("weft", "analysis"))
        ]
        gains += [min(peers) / ours] if peers else []
        gain = f"{gains[-1]:.2f}x" if peers else ""
        notes = ", ".join(f"{other.who} {duration(other.seconds)}" for other in others)
        print(f"  {name:28} {duration(ours):>10} {gain:>9}  {notes}")
    if len(gains) > 1:
        print(f"  {'geometric mean':39} {statistics.geometric_mean(gains):8.2f}x", flush=True)


def scripts(device: Device) -> dict[str, list[str]]:
    """The suites that are programs of their own, and print their own tables."""
    on_cpu = {
        "multigrid": ["multigrid.py", "gallery", "sizes", "steps", "untuned"],
        "mpi": ["multigrid.py", "ranks"],
        "real": ["real.py"],
        "python": ["python.py"],
        "read": ["read.py"],
        "sweep": ["sweep.py"],
    }
    on_gpu = {
        "multigrid": ["multigrid.py", "gallery", "sizes"],
        "krylov": ["krylov.py", "--device", device.id, "--matrices"],
    }
    return on_cpu if device.id == "cpu" else on_gpu


def main() -> None:
    device = default_device()
    os.environ["WEFT_DEVICE"] = device.id
    names = [*scripts(device), *SUITES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"{', '.join(names)} (all)")
    chosen = parser.parse_args().suites or names
    if not set(chosen) <= set(names):
        parser.error(f"the suites for {device.id} are {', '.join(names)}")
    print(
        f"{device.id}: {device.name}. Weft's time, its speed over the fastest peer, and the peers."
    )
    for suite in chosen:
        print(f"\n{suite}: {SUITES[suite].__doc__ if suite in SUITES else ''}", flush=True)
        if suite in SUITES:
            print_suite([*SUITES[suite](device), *recorded(suite, device)])
            continue
        script, *arguments = scripts(device)[suite]
        if subprocess.run([sys.executable, HERE / script, *arguments], check=False).returncode:
            print(f"{suite} failed, or lacks what it needs", file=sys.stderr)


if __name__ == "__main__":
    main()
