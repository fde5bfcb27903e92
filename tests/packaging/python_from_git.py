"""pip install git+file://..., as a user runs it. It builds all of Weft, which takes minutes."""

import shutil

from support import ROOT, UserCase, main


class FromGit(UserCase):
    def test_the_package_outlives_the_sources(self):
        repository = self.repository()
        self.pip_install(f"git+file://{repository}")
        shutil.rmtree(repository)
        shutil.copytree(ROOT / "tests" / "python", self.folder / "tests")
        self.python("-m", "unittest", "discover", "tests")


if __name__ == "__main__":
    main()
