"""FetchContent, short of compiling Weft again. fetched.py goes on to link and run."""

from support import UserCase, main


class Subproject(UserCase):
    def test_a_program_compiles_and_gets_only_the_library(self):
        self.call("cmake", "-S.", "-Bbuild", "-GNinja", f"-DWEFT_URL=file://{self.repository()}")
        self.call("ninja", "-Cbuild", "CMakeFiles/shared.dir/main.c.o")
        steps = self.call("ninja", "-Cbuild", "-t", "commands", "all").stdout
        self.assertIn("libweft.a", steps)
        self.assertIn("-O2", steps)
        self.assertNotIn("/examples/", steps)


if __name__ == "__main__":
    main()
