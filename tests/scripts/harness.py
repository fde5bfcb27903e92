"""What the scripts share. Their one argument is the path of `weft`, in the build tree."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SKIPPED = 77
ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv[1]).resolve().parent
DEVICE = os.environ.get("WEFT_DEVICE", "cpu")
CFLAGS = [f"-I{ROOT}/include"]
LIBS = [f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lweft", "-lm"]


class Case(unittest.TestCase):
    """A test that works in a temporary folder."""

    timeout = 120  # of one command, in seconds

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def need(self, *programs):
        for program in programs:
            if not shutil.which(program):
                self.skipTest(f"{program} is not installed")

    def call(self, *command, status=0, cwd=None, **environment):
        """Runs a command, which must exit with `status` unless that is None."""
        done = subprocess.run(
            [str(word) for word in command],
            cwd=cwd or self.folder,
            env={**os.environ, "LC_ALL": "C", **{k: str(v) for k, v in environment.items()}},
            capture_output=True,
            text=True,
            timeout=self.timeout,
            check=False,
        )
        if status is not None:
            self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}{done.stderr}")
        return done

    def probe(self, *arguments, program=BUILD / "tests" / "test_probe", status=0, **environment):
        """What tests/tools/probe.c prints, with its standard error as "errors"."""
        done = self.call(program, *arguments, status=status, **environment)
        lines = dict(line.split(" ", 1) for line in done.stdout.splitlines())
        return {**lines, "errors": done.stderr}


def together(count, function):
    """The results of so many calls at once."""
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(lambda _: function(), range(count)))


def main():
    result = unittest.main(argv=sys.argv[:1], exit=False, verbosity=2).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(SKIPPED if len(result.skipped) == result.testsRun else 0)
