"""examples/mixed builds wherever nvcc is, and runs wherever a GPU is too."""

import shutil
from pathlib import Path

from harness import BUILD, CFLAGS, LIBS, ROOT, Case, main


class Mixed(Case):
    def test_openmp_cuda_and_weft_share_an_array(self):
        self.need("nvcc", "c++")
        source = ROOT / "examples" / "mixed"
        libraries = Path(shutil.which("nvcc")).resolve().parents[1] / "lib64"
        self.call("cc", "-O2", "-fopenmp", "-c", source / "main.c", *CFLAGS)
        self.call("nvcc", "-arch=native", "-c", source / "own.cu")
        cuda = (f"-L{libraries}", "-lcudart_static", "-ldl", "-lrt")
        self.call("c++", "-fopenmp", "main.o", "own.o", *LIBS, *cuda)
        done = self.call(BUILD / "tests" / "test_on_device", "cuda", "./a.out", status=None)
        if done.stdout.startswith("skipped"):
            self.skipTest(f"built, but not run: {done.stdout}")
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertIn("0 wrong", done.stdout)


if __name__ == "__main__":
    main()
