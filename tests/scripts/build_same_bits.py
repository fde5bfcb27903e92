"""The CPU gives the same bits for every thread count, instruction set and compiler."""

import math
import shutil

from harness import CFLAGS, LIBS, ROOT, Case, main

INSTRUCTION_SETS = {"baseline": "16", "avx2": "32", "avx512": "64"}
N = 499 * 601


class SameBits(Case):
    def on_cpu(self, **environment):
        return self.probe(WEFT_DEVICE="cpu", **environment)

    def test_thread_counts(self):
        totals = {self.on_cpu(OMP_NUM_THREADS=threads)["total"] for threads in (1, 2, 5)}
        self.assertEqual(len(totals), 1)
        exact = math.fsum(1 / (i + 3) for i in range(N))
        self.assertAlmostEqual(float.fromhex(totals.pop()), exact, places=12)

    def test_instruction_sets_and_compilers(self):
        widest = int(self.on_cpu()["vector_bytes"])
        usable = {isa: width for isa, width in INSTRUCTION_SETS.items() if int(width) <= widest}
        total = self.on_cpu()["total"]
        unfused = max(abs(1 / (i + 3) * (i + 3) - 1) for i in range(N))
        for cc in filter(shutil.which, ("gcc", "clang")):
            self.call(cc, "-O2", *CFLAGS, ROOT / "tests" / "tools" / "probe.c", *LIBS)
            for isa, width in usable.items():
                with self.subTest(cc=cc, isa=isa):
                    fast = self.on_cpu(program="./a.out", WEFT_ISA=isa)
                    self.assertEqual((fast["total"], fast["vector_bytes"]), (total, width))
                    strict = self.on_cpu(program="./a.out", WEFT_ISA=isa, WEFT_STRICT_FP=1)
                    self.assertEqual(strict["total"], total)
                    self.assertEqual(float.fromhex(strict["residue"]), unfused)
                    if isa != "baseline":
                        self.assertNotEqual(fast["residue"], strict["residue"])


if __name__ == "__main__":
    main()
