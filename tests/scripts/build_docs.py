"""Compiles and runs the C and Fortran in the README and the manual, and follows their links.

The C blocks of a page make one program. Unless they have a `main` of their own, their definitions
go to file scope and their statements run in order inside tests/docs/frame.c.in, with the names that
they take for granted from tests/docs/PAGE.h. No call may fail. The Python package's tests run the
Python blocks.
"""

import re
import shutil

from harness import BUILD, CFLAGS, LIBS, ROOT, Case, main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CONTEXT = ROOT / "tests" / "docs"
FLAGS = ("-std=gnu11", "-Wall", "-Werror", "-Wno-unused", "-DWEFT_SINGLE_ISA", f"-I{CONTEXT}")
FOR_DEVICES = re.compile(r"#|typedef|WEFT_(MODULE|EMBED|FORWARD|INLINE|KERNEL)")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def paragraphs(block):
    """A block's parts. Outside braces, one ends with a blank line or a closing brace."""
    part = ""
    for line in [*block.splitlines(), ""]:
        part += line + "\n"
        if line in ("", "}") and part.count("{") == part.count("}"):
            yield part.lstrip()
            part = ""


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


class Manual(Case):
    def write_program(self, page):
        """Returns the files that are modules."""
        texts = blocks(page, "c")
        if "int main(" in "".join(texts):
            (self.folder / "main.c").write_text("".join(texts))
            return ["main.c"]
        modules, functions, statements = [], "", ""
        for number, text in enumerate(texts):
            module, statements = "", statements + "{\n"
            for part in paragraphs(text):
                if FOR_DEVICES.match(part):
                    module += part
                elif re.match(r"static .*\) \{", part):
                    functions += part
                else:
                    statements += part
            start = "#include <weft/weft.h>\n"
            if "WEFT_KERNEL" in module and "WEFT_MODULE" not in module:
                start += f"WEFT_MODULE(block_{number})\n"
            (self.folder / f"block_{number}.h").write_text(start + module)
            modules += [f"block_{number}.h"] * ("WEFT_MODULE" in start + module)
        context = CONTEXT / f"{page.stem}.h"
        program = (CONTEXT / "frame.c.in").read_text()
        for name, text in {
            "BLOCKS": "".join(f'#include "block_{n}.h"\n' for n in range(len(texts))),
            "CONTEXT": f'#include "{context}"' if context.exists() else "",
            "FUNCTIONS": functions,
            "STATEMENTS": statements + "}" * len(texts),
        }.items():
            program = program.replace(f"@{name}@", text)
        (self.folder / "main.c").write_text(program)
        return modules

    def run_page(self, page):
        modules = self.write_program(page)
        compiler, libraries = "cc", LIBS
        if "weft/mpi.h" in page.read_text():
            if not (BUILD / "libweft_mpi.so").exists():
                self.skipTest("the MPI layer was not built")
            compiler, libraries = "mpicc", ["-lweft_mpi", *LIBS]
        self.call(compiler, *FLAGS, *CFLAGS, "main.c", *libraries)
        done = self.call("./a.out", status=None, WEFT_DEVICE="cpu")
        if done.returncode == 77:
            self.skipTest(done.stderr)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        for module in modules:
            check = (BUILD / "weft", "check", module, f"-I{CONTEXT}")
            checked = self.call(*check, status=None, OCL_ICD_VENDORS="/nonexistent")
            self.assertTrue(not checked.returncode or "no GPU compiler" in checked.stderr, checked)

    def test_c(self):
        for page in PAGES:
            if blocks(page, "c"):
                with self.subTest(page.name):
                    self.run_page(page)

    def test_fortran(self):
        self.need("gfortran")
        shutil.copy(ROOT / "fortran" / "weft.f90", self.folder)
        (program,) = blocks(ROOT / "docs" / "fortran.md", "fortran")
        (self.folder / "app.f90").write_text(program)
        self.call("gfortran", "weft.f90", "app.f90", *LIBS)
        x = self.call("./a.out", WEFT_DEVICE="cpu").stdout.split()[:2]
        self.assertEqual([round(float(value), 6) for value in x], [1, 2])

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
                target = page.parent / name if name else page
                with self.subTest(f"{page.name}: {name}#{anchor}"):
                    self.assertTrue(target.exists() and (not anchor or anchor in anchors(target)))

    def test_the_index_names_every_page(self):
        index = (ROOT / "docs" / "README.md").read_text()
        missing = [page.name for page in PAGES if f"({page.name})" not in index]
        self.assertEqual(set(missing), {"README.md"})


if __name__ == "__main__":
    main()
