"""`weft` under limits on the size of its files and on its memory."""

import gzip
import os
import signal
import unittest

from harness import BUILD, Case, main

WEFT = BUILD / "weft"
SOLVE = ("solve", "gallery:poisson7:8", "--device", "cpu", "--precond", "jacobi")
WRITERS = {
    "a.mtx": ("convert", "gallery:poisson7:8"),
    "a.petsc.gz": ("convert", "gallery:porous7:8"),
    "x.mtx": (*SOLVE, "-o"),
    "history.svg": (*SOLVE, "--plot"),
}


class Limits(Case):
    def limited(self, limit, *arguments, status):
        """Runs `weft` after the shell's commands in `limit`."""
        script = f'ulimit -c 0; {limit}; exec "$@"'
        return self.call(
            "sh", "-c", script, "sh", WEFT, *arguments, status=status, OMP_NUM_THREADS=2
        )

    def write_over_old_files(self, limit, status):
        for name, command in WRITERS.items():
            (self.folder / name).write_text("the old file")
            yield name, self.limited(f"ulimit -f 2; {limit}", *command, name, status=status)
            self.assertEqual((self.folder / name).read_text(), "the old file")

    def test_a_full_disk_leaves_the_old_file_and_no_other(self):
        for name, done in self.write_over_old_files("trap '' XFSZ", status=2):
            self.assertIn(f"{name}: cannot write: File too large", done.stderr)
        self.assertEqual({path.name for path in self.folder.iterdir()}, set(WRITERS))

    def test_a_kill_while_writing_leaves_the_old_file(self):
        for name, _ in self.write_over_old_files("true", status=-signal.SIGXFSZ):
            (partial,) = self.folder.glob(f"{name}.*.tmp")
            self.assertGreater(partial.stat().st_size, 0)

    @unittest.skipIf("WEFT_TEST_SLOW_BUILD" in os.environ, "ASan needs terabytes of addresses")
    def test_input_past_the_limits_is_refused_in_little_memory(self):
        banner = b"%%MatrixMarket matrix coordinate real general\n"
        for head, repeated, cause in (
            (banner + b"2000000000 2000000000 1\n1 1 1\n", b"", "rows are too many"),
            (banner + b"9 9 9000000000000000000\n", b"7", "the line is longer"),
            (banner, b"%\n", "MiB of comments"),
            (b"\0\x12\x7b\x4e\x7f\0\0\0", b"\0", "expands more than"),
            (
                banner + b"9 9 9000000000000000000\n",
                b"1 1 1.00000000000000000000\n",
                "expands more than",
            ),
        ):
            piece = gzip.compress(repeated * (1 << 20))
            (self.folder / "a.gz").write_bytes(gzip.compress(head) + 1000 * piece)
            done = self.limited("ulimit -v 1500000", "convert", "a.gz", "b.mtx", status=2)
            self.assertIn(cause, done.stderr)


if __name__ == "__main__":
    main()
