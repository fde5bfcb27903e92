"""What the packaging tests share. Like tests/scripts, they take the path of `weft` in the build
tree. Users' programs are built and run in temporary folders, from copies of their sources."""

import shutil
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "scripts"))
from harness import BUILD, ROOT, Case, main

__all__ = ["ANSWER", "BUILD", "ROOT", "UserCase", "main"]

ANSWER = "7750 124.00\n"


class UserCase(Case):
    """Works in a copy of tests/programs/user."""

    timeout = 1800

    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "tests" / "programs" / "user", self.folder, dirs_exist_ok=True)

    def cmake_project(self, *options):
        self.call("cmake", "-S.", "-Bbuild", "-GNinja", *options)
        self.call("cmake", "--build", "build")

    def check_programs(self, *programs):
        for program in programs:
            self.assertEqual(self.call(self.folder / program).stdout, ANSWER)

    def repository(self):
        """A git repository with the checkout's last commit, under the tag "tested"."""
        place = self.folder / "weft.git"
        self.call("git", "init", "--bare", place)
        self.call("git", "-C", place, "config", "receive.shallowUpdate", "true")
        self.call("git", "push", place, "HEAD:refs/tags/tested", "HEAD:refs/heads/main", cwd=ROOT)
        self.call("git", "-C", place, "symbolic-ref", "HEAD", "refs/heads/main")
        return place

    def pip_install(self, *arguments):
        self.call(sys.executable, "-m", "pip", "install", "--no-deps", "--target=site", *arguments)

    def python(self, *arguments, **environment):
        site = self.folder / "site"
        return self.call(sys.executable, "-B", *arguments, PYTHONPATH=site, **environment)
