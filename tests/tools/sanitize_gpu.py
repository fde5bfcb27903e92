#!/usr/bin/env python3
"""Runs the device tests on CUDA under compute-sanitizer, and prints each distinct error once."""

import argparse
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOO_LARGE = {"huge"}  # it takes most of the GPU's memory, so it runs only if it is named
PREFIX = "========="
NO_ERROR = re.compile(r"COMPUTE-SANITIZER|[A-Z]+ SUMMARY|Target application returned an error")
# The frames between the driver and the function that asked for the launch or copy.
PLUMBING = re.compile(
    r"libcuda|libsanitizer|compute-sanitizer|Saved host backtrace|Frame: ?(\[0x|cu[A-Z]|"
    r"(launch_kernel|issue|submit|copy|weft_(run|submit|launch|copy|copy_async))\b)"
)
TIMED_OUT = (124, 137, -9)


def errors_in(log):
    """The lines of each error. An error's first line is the only one that is not indented."""
    errors = []
    for line in log.splitlines():
        text = line.removeprefix(PREFIX + " ")
        if text != line and text[:1].strip():
            errors.append([text])
        elif text != line and text.strip() and errors and not PLUMBING.search(text):
            errors[-1].append(text.strip())
    return [lines for lines in errors if not NO_ERROR.match(lines[0])]


def identity(lines):
    """What and where: the kernel, whatever its scalar type, or else the host's callers."""
    text = "\n".join(lines)
    kernel = re.search(r"(\w+?)(_[fc](32|64|128))?_weft\b", text)
    callers = re.findall(r"Host Frame: ?([\w.]+)", text)[:2]
    what = re.sub(r"0x\w+|\d+", "", lines[0].split(" at ")[0])
    return what, kernel[1] if kernel else " < ".join(callers)


def run(name, request):
    """The test's errors, and what else went wrong, if anything."""
    log = request.logs / f"{request.tool}.{name}.log"
    log.write_text("")
    command = ["timeout", "-k", "5", str(request.timeout), request.sanitizer]
    command += ["--tool", request.tool, "--log-file", log, "--print-limit", "3000"]
    # Tests provoke failures of the driver, which is also asked about the host's pointers.
    command += ["--report-api-errors", "no", request.build / "tests" / f"test_{name}"]
    settings = {"WEFT_CACHE_DIR": str(request.build / "kernel-cache"), "OMP_WAIT_POLICY": "passive"}
    if request.tool == "racecheck":  # which otherwise reports atomic loads and stores in scratch
        settings["WEFT_DEBUG"] = "1"
    done = subprocess.run(
        command,
        cwd=ROOT,
        env=settings | os.environ | {"WEFT_DEVICE": "cuda"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )
    log.with_suffix(".out").write_text(done.stdout)
    started = re.findall(r"\[ RUN +\] (\w+)", done.stdout)
    failed = dict.fromkeys(re.findall(r"\[ +FAILED +\] ([a-z]\w+)$", done.stdout, re.MULTILINE))
    if done.returncode in TIMED_OUT:
        trouble = f"ran out of time in its case {len(started)}, {''.join(started[-1:])}"
    else:
        trouble = done.returncode and f"failed: {' '.join(failed) or done.stdout[-200:].strip()}"
    return errors_in(log.read_text(errors="replace")), trouble


def parse_request():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", choices=("memcheck", "racecheck", "initcheck", "synccheck"))
    parser.add_argument("tests", nargs="*", help="names in tests/device (all but huge)")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--jobs", type=int, default=8, help="tests at once (8)")
    parser.add_argument("--timeout", type=int, default=120, help="seconds for each test (120)")
    parser.add_argument("--lines", type=int, default=4, help="to print of each error (4)")
    parser.add_argument("--sanitizer", default="compute-sanitizer", help="its path")
    request = parser.parse_args()
    if not shutil.which(request.sanitizer):
        parser.error(f"{request.sanitizer} was not found: give its path with --sanitizer")
    # The longer sources tend to take longer, and so start first.
    sources = sorted((ROOT / "tests" / "device").glob("*.c"), key=lambda path: -path.stat().st_size)
    request.tests = request.tests or [path.stem for path in sources if path.stem not in TOO_LARGE]
    request.build = request.build.resolve()
    request.logs = request.build / "compute-sanitizer"
    return request


def main():
    request = parse_request()
    request.logs.mkdir(exist_ok=True)
    seen, clean = set(), 0
    with ThreadPoolExecutor(request.jobs) as pool:
        results = pool.map(lambda name: run(name, request), request.tests)
        for name, (errors, trouble) in zip(request.tests, results):
            clean += not errors and not trouble
            if trouble:
                print(f"{name} {trouble}", flush=True)
            for lines in errors:
                if (key := identity(lines)) not in seen:
                    seen.add(key)
                    shown = (line[:140] for line in lines[: request.lines])
                    print(f"{name}: {key[1]}", *shown, sep="\n    ", flush=True)
    print(f"{request.tool}: {clean} of {len(request.tests)} tests are clean; ", end="")
    print(f"{len(seen)} distinct errors; the logs are in {request.logs}")
    return clean != len(request.tests)


if __name__ == "__main__":
    sys.exit(main())
