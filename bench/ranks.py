#!/usr/bin/env python3
"""Counts what multigrid costs each rank. Nothing is timed, so the ranks may outnumber the cores.

`iterations` solves each gallery problem on 1 rank and on 16. `counts` solves poisson7 on 2 to 32
ranks, with the same cube on each, and prints the most that any rank holds and sends.
"""

import argparse
import subprocess

from run import BUILD

SIZES = {"poisson7": 128, "poisson27": 100, "porous7": 100, "convect7": 100}
SIZES |= {"elastic": 40, "cloud": 100}


def count(ranks: int, problem: str, size: int) -> None:
    command = ["mpirun", "-n", str(ranks), "--allow-run-as-root", "--oversubscribe"]
    command += ["--bind-to", "none", "--mca", "mpi_yield_when_idle", "1"]
    command += [str(BUILD / "bench" / "bench_ranks"), problem, str(size), "precond", "amg"]
    subprocess.run(command, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=["iterations", "counts"])
    parser.add_argument("--side", type=int, default=40, help="of a rank's cube, for counts (40)")
    options = parser.parse_args()
    build = ["cmake", "--build", str(BUILD), "--target", "bench_ranks"]
    subprocess.run(build, stdout=subprocess.DEVNULL, check=True)
    if options.suite == "counts":
        for ranks in (2, 4, 8, 16, 27, 32):
            count(ranks, "cubes", options.side)
        return
    for problem, size in SIZES.items():
        for ranks in (1, 16):
            count(ranks, problem, size)


if __name__ == "__main__":
    main()
