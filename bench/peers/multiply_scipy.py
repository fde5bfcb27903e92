#!/usr/bin/env python3
"""Times SciPy on the factors that bench_multiply wrote to the folder $MULTIPLY_FILES.

SciPy leaves each row's columns unsorted, so it is also timed with the sort that Weft includes.
"""

import os
import statistics
import time
from pathlib import Path

import scipy.io


def main() -> None:
    for left in sorted(Path(os.environ["MULTIPLY_FILES"]).glob("*.0.mtx")):
        name = left.name.removesuffix(".0.mtx")
        a, b = (scipy.io.mmread(left.with_name(f"{name}.{i}.mtx")).tocsr() for i in (0, 1))
        samples: dict[str, list[float]] = {"scipy": [], "scipy sorted": []}
        for _ in range(5):
            start = time.perf_counter()
            product = a @ b
            samples["scipy"].append(time.perf_counter() - start)
            product.sort_indices()
            samples["scipy sorted"].append(time.perf_counter() - start)
        for who, seconds in samples.items():
            print(f"{name}\t{who}\t{statistics.median(seconds):.4g}", flush=True)


if __name__ == "__main__":
    main()
