#!/usr/bin/env python3
"""Times Weft, with default options on the default device, beside hypre on the same cores.

Both go from their own assembled matrix to a true residual of 1e-8; times are medians of warm runs.
hypre gets the best of several configurations. Peaks are resident memory from the moment the matrix
exists, summed over ranks; "+CSR" adds the caller's arrays to hypre's, as Weft borrows them.
On a GPU the peaks are device memory, and the peers' figures were recorded on an H100 80GB HBM3.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from run import BUILD, HERE, default_device, recorded

TOLERANCE = 1e-8
HYPRE = BUILD / "bench" / "hypre_peer"
# The first of each list is the usual best.
CONFIGURATIONS = [f"pmis={pmis} aggressive={levels}" for levels in (1, 0) for pmis in (0, 1)]
REBUILD_INTERVALS = (10, 4, 25)
# What hypre is told of a problem. Weft is told nothing.
HINTS = {
    "convect7": "bicgstab=1",
    "elastic": "unknowns=3",
    "elasticity": "unknowns=3",
    "neumann": "singular=1",
}
REAL_MATRICES = ("G2_circuit", "luxembourg_lap_grounded", "rail_79841_negA", "minsurfo", "jnlbrng1")


class Case(NamedTuple):
    name: str
    matrix: str
    settings: str = ""  # for both sides

    @property
    def family(self) -> str:
        return self.name.partition(":")[0]


class Run(NamedTuple):
    rows: int
    entries: int
    setup: float
    solve: float
    iterations: int
    residual: float
    peak: float
    settings: str

    @property
    def total(self) -> float:
        return self.setup + self.solve

    @property
    def solved(self) -> bool:
        return self.residual <= TOLERANCE

    def __str__(self) -> str:
        return (
            f"{self.setup * 1e3:9.1f}{self.solve * 1e3:9.1f}{self.iterations:6}"
            f"{self.residual:9.1e}{self.peak / 1e6:7.0f}"
        )


HEADING = f"{'set-up ms':>9}{'solve ms':>9}{'iter':>6}{'residual':>9}{'MB':>7}"


def measure(command: list[str], case: Case, settings: str, runs: int) -> Run:
    words = [case.matrix, *case.settings.split(), *settings.split(), f"runs={runs}"]
    return Run(**json.loads(subprocess.check_output(command + words)), settings=settings)


def weft(options: argparse.Namespace, case: Case, settings: str = "") -> Run:
    command = [str(BUILD / "bench" / "bench_multigrid")]
    return measure(command, case, " ".join([*options.set, settings]), options.runs)


def on_ranks(options: argparse.Namespace, program: Path) -> list[str]:
    command = ["mpirun", "-n", str(options.cores), "--allow-run-as-root", "--oversubscribe"]
    return [*command, "--bind-to", "none", "-x", "OMP_NUM_THREADS=1", str(program)]


def hypre(options: argparse.Namespace, case: Case, configurations: list[str]) -> Run | None:
    """One run of each configuration finds the best, which is then timed as Weft is."""
    if options.no_hypre or options.device.id != "cpu":
        return None
    command = on_ranks(options, HYPRE)
    hint = HINTS.get(case.family, "")
    best = f"{configurations[0]} {hint}"
    if not options.known_best:
        trials = [measure(command, case, f"{each} {hint}", 0) for each in configurations]
        best = min(trials, key=lambda trial: (not trial.solved, trial.total)).settings
    return measure(command, case, best, options.runs)


def print_means(labels: Iterable[str], ratios: list[tuple[float, ...]]) -> None:
    if len(ratios) > 1:
        means = (statistics.geometric_mean(column) for column in zip(*ratios))
        print("geometric means:", ", ".join(f"{a} {b:.2f}" for a, b in zip(labels, means)))


def compare(options: argparse.Namespace, cases: Iterable[Case], configurations: list[str]) -> None:
    print(f"{'':32}{HEADING}")
    ratios: list[tuple[float, ...]] = []
    for case in cases:
        ours = weft(options, case)
        print(f"{case.name:26}weft  {ours}{'' if ours.solved else '  NOT SOLVED'}")
        if not (peer := hypre(options, case, configurations)):
            continue
        kept = peer.peak + 12 * peer.entries + 4 * peer.rows
        print(f"{'':26}hypre {peer}  +CSR {kept / 1e6:.0f} MB; {peer.settings}")
        if not (ours.solved and peer.solved):
            print(f"{'':32}left out of the means, as one side did not solve it")
            continue
        speeds = (peer.total / ours.total, peer.solve / ours.solve)
        ratios.append((*speeds, ours.peak / peer.peak, ours.peak / kept))
        line = "{:.2f}x the speed, {:.2f}x in the solve; {:.0%} of the memory, {:.0%} of +CSR"
        print(f"{'':32}{line.format(*ratios[-1])}")
    print_means(("speed", "solve", "memory", "memory against +CSR"), ratios)


def compare_with_records(options: argparse.Namespace, cases: Iterable[Case]) -> None:
    print(f"{'':16}{HEADING}")
    records = {(name, who): time for name, who, time in recorded("multigrid", options.device)}
    ratios: list[tuple[float, ...]] = []
    for case in cases:
        ours = weft(options, case)
        note = "" if ours.solved else "NOT SOLVED"
        if ours.solved and (case.name, "amgx*") in records:
            peers = ("hypre* set-up", "hypre* solve", "amgx*")
            setup, solve, amgx = (records[case.name, who] for who in peers)
            gains = (min(setup + solve, amgx) / ours.total, solve / ours.solve)
            note = f"hypre* {setup * 1e3:.0f} + {solve * 1e3:.0f}, amgx* {amgx * 1e3:.0f}: "
            note += "{:.2f}x the best, {:.2f}x hypre's solve".format(*gains)
            ratios += [gains] if case.family != "powerlaw" else []
        print(f"{case.name:16}{ours}  {note}")
    print_means(("speed without powerlaw", "solve"), ratios)


def chosen(options: argparse.Namespace, name: str) -> bool:
    return not options.only or name.partition(":")[0] in options.only.split(",")


def gallery_case(options: argparse.Namespace, problem: str, settings: str = "") -> Case:
    name, size = problem.split(":")
    scaled = f"{name}:{round(int(size) * options.scale)}"
    return Case(scaled, scaled, settings)


def gallery(options: argparse.Namespace) -> None:
    """The gallery's problems"""
    problems = [problem for problem in options.device.problems if chosen(options, problem)]
    cases = [gallery_case(options, problem) for problem in problems]
    if options.device.id == "cpu":
        compare(options, [case for case in cases if case.family != "powerlaw"], CONFIGURATIONS)
    else:
        compare_with_records(options, cases)


def ranks(options: argparse.Namespace) -> None:
    """The gallery's problems with one thread a rank for Weft too. Its peak is rank 0's pool"""
    build = ["cmake", "--build", str(BUILD), "--target", "weft_mpi_cli"]
    subprocess.run(build, stdout=subprocess.DEVNULL, check=True)
    print(f"{'':32}{HEADING}")
    keys = ("rows", "nonzeros", "setup_seconds", "solve_seconds", "iterations", "residual")
    flags = [f"--{setting}" for setting in options.set] + [f"--repeat={options.runs}", "--json"]
    ratios: list[tuple[float, ...]] = []
    for problem in options.device.problems:
        case = gallery_case(options, problem)
        if case.family == "powerlaw" or not chosen(options, problem):
            continue
        command = [*on_ranks(options, BUILD / "weft-mpi"), "solve", f"gallery:{case.matrix}"]
        report = json.loads(subprocess.check_output(command + flags))
        ours = Run._make([*(report[key] for key in keys), report["peak_bytes"], ""])
        print(f"{case.name:26}weft  {ours}")
        if (peer := hypre(options, case, CONFIGURATIONS)) and peer.solved:
            ratios.append((peer.total / ours.total,))
            print(f"{'':26}hypre {peer}  {ratios[-1][0]:.2f}x the speed; {peer.settings}")
    print_means(("speed",), ratios)


def sizes(options: argparse.Namespace) -> None:
    """Weft on poisson7 as it grows"""
    print(f"{'':16}{HEADING}{'ns a row':>10}{'bytes a row':>13}")
    for size in (64, 96, 128, 192, 256):
        case = gallery_case(options, f"poisson7:{size}")
        run = weft(options, case)
        print(f"{case.name:16}{run}{run.total / run.rows * 1e9:10.1f}{run.peak / run.rows:13.0f}")


def steps(options: argparse.Namespace) -> None:
    """Warm-started steps with drifting coefficients. Weft's solves include its later set-ups"""
    case = gallery_case(options, "porous7:100")
    numeric, first = weft(options, case, "numeric=1"), weft(options, case)
    print(
        f"new values on the same pattern take {numeric.setup * 1e3:.1f} ms, "
        f"{numeric.setup / first.setup:.0%} of a first set-up"
    )
    once = argparse.Namespace(**{**vars(options), "runs": int(options.device.id != "cpu")})
    stepping = Case(f"steps:{options.steps} of {case.name}", case.matrix, f"steps={options.steps}")
    methods = CONFIGURATIONS[::2]
    compare(once, [stepping], [f"{m} rebuild={n}" for m in methods for n in REBUILD_INTERVALS])


def untuned_cases(options: argparse.Namespace) -> Iterator[Case]:
    import problems

    for name in problems.GENERATORS:
        if chosen(options, name):
            path = problems.cached(name, round(1e6 * options.scale**3), BUILD / "problems")
            yield Case(name, str(path), "sine=1" if name == "neumann" else "")
    for name in REAL_MATRICES:
        path = options.matrices / f"{name}.mtx.gz"
        if chosen(options, name) and path.exists():
            yield Case(name, str(path), "sine=1")


def untuned(options: argparse.Namespace) -> None:
    """Finite elements, anisotropy, holes, a shuffled numbering, pure Neumann, and real matrices"""
    if not options.matrices.is_dir():
        print(f"the real matrices are skipped, as {options.matrices} is not there")
    compare(options, untuned_cases(options), CONFIGURATIONS)


SUITES: dict[str, Callable[[argparse.Namespace], None]] = {
    suite.__name__: suite for suite in (gallery, ranks, sizes, steps, untuned)
}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", help=f"{', '.join(SUITES)} (gallery)")
    add("--only", metavar="NAMES", help="problems to run, with commas between them")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="an option for Weft")
    add("--known-best", action="store_true", help="run only hypre's usual best configuration")
    add("--no-hypre", action="store_true", help="run only Weft")
    add("--runs", type=int, default=3, help="warm runs (3)")
    add("--steps", type=int, default=100, help="time steps (100)")
    add("--scale", type=float, default=1, help="scales the side of each problem (1)")
    real = HERE.parents[1] / "shared" / "matrices"
    add("--matrices", type=Path, default=real, help=f"a folder with {', '.join(REAL_MATRICES)}")
    options = parser.parse_args()
    if not set(options.suites) <= set(SUITES):
        parser.error(f"the suites are {', '.join(SUITES)}")
    return options


def main() -> None:
    options = parse_options()
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    build = ["cmake", "--build", str(BUILD), "--target", "weft_cli", "bench_multigrid"]
    subprocess.run(build, stdout=subprocess.DEVNULL, check=True)
    options.device = default_device()
    os.environ["WEFT_DEVICE"] = options.device.id
    options.cores = int(os.environ.get("OMP_NUM_THREADS", len(os.sched_getaffinity(0))))
    cores = f", {options.cores} threads or ranks" if options.device.id == "cpu" else ""
    print(f"{options.device.id}: {options.device.name}{cores}")
    if cores and not options.no_hypre and not HYPRE.exists():
        print("hypre is left out: install libhypre-dev and run cmake again")
        options.no_hypre = True
    for suite in options.suites or ["gallery"]:
        print(f"\n{SUITES[suite].__doc__}")
        SUITES[suite](options)


if __name__ == "__main__":
    main()
