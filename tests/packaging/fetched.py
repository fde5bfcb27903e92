"""FetchContent from a git URL. It builds all of Weft, so it does so without optimising."""

import shutil

from support import UserCase, main


class Fetched(UserCase):
    def test_programs_outlive_the_sources(self):
        repository = self.repository()
        quick = ("-DCMAKE_BUILD_TYPE=None", "-DWEFT_MPI=OFF", "-DCMAKE_C_FLAGS=-DWEFT_SINGLE_ISA")
        self.cmake_project(f"-DWEFT_URL=file://{repository}", *quick)
        shutil.rmtree(repository)
        shutil.rmtree(self.folder / "build" / "_deps" / "weft-src")
        self.check_programs("build/shared", "build/static")


if __name__ == "__main__":
    main()
