"""The Fortran module and its example."""

from harness import LIBS, ROOT, Case, main

STRICT = ("-std=f2018", "-Wall", "-Wextra", "-Werror", "-fcheck=all")


class Fortran(Case):
    def build(self, program):
        self.need("gfortran")
        self.call("gfortran", *STRICT, ROOT / "fortran" / "weft.f90", ROOT / program, *LIBS)

    def test_example(self):
        self.build("examples/poisson.f90")
        self.assertRegex(self.call("./a.out").stdout, r"peak is 0\.073\d.*\n.* 0\.5000 of that")

    def test_types_and_refusals(self):
        self.build("tests/programs/fortran_checks.f90")
        done = self.call("./a.out", status=1)
        for cause in (
            "x is a section with gaps",
            "b must be real or complex",
            "values differ in size",
            "tolerance",
            "counting from 1",
            "abacus",
            "coordinates are of 7 nodes",
        ):
            self.assertIn(cause, done.stdout)
        self.assertIn("weft: columns and values differ in size", done.stderr)


if __name__ == "__main__":
    main()
