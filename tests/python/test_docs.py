"""Runs the Python blocks of each page of the manual, in order."""

import re
import unittest
from pathlib import Path

from test_solve import ON_CPU

DOCS = Path(__file__).parents[2] / "docs"


@unittest.skipUnless(ON_CPU and DOCS.is_dir(), "on the CPU, in a checkout")
class Manual(unittest.TestCase):
    def test_every_page(self):
        pages = {path: path.read_text() for path in (*DOCS.glob("*.md"), DOCS.parent / "README.md")}
        self.assertIn("```python", pages[DOCS / "python.md"])
        for path, text in pages.items():
            code = "".join(re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE))
            with self.subTest(path.name):
                exec(compile(code, path.name, "exec"), {})  # noqa: S102
