"""`weft info`: its figures, against Python's own, and its pictures."""

import json
from collections import Counter
from xml.etree import ElementTree

from cli_support import CliTest, main, read_entries, weft

SVG = "{http://www.w3.org/2000/svg}"
ARROW = "real general\n4 4 6\n1 1 4\n1 2 -1\n1 4 0\n2 1 -1\n2 2 1\n4 2 8\n"


class Info(CliTest):
    def matrix(self, text, name="a.mtx"):
        return self.write(name, "%%MatrixMarket matrix coordinate " + text)

    def info(self, *arguments):
        done = weft("info", *arguments, encoding="utf-8")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def assert_reports(self, source, **figures):
        report = json.loads(self.info(source, "--json"))
        self.assertEqual({key: report[key] for key in figures}, figures)
        return report

    def test_figures_of_an_irregular_matrix(self):
        path = self.folder / "a.mtx"
        self.assertEqual(weft("convert", "gallery:powerlaw:8", path).returncode, 0)
        rows, entries = read_entries(path)
        lengths = Counter(i for i, _, _ in entries).values()
        self.assert_reports(
            path,
            rows=rows,
            columns=rows,
            nonzeros=len(entries),
            shortest_row=min(lengths),
            longest_row=max(lengths),
            mean_row=len(entries) / rows,
            lower_bandwidth=max(i - j for i, j, _ in entries),
            largest_magnitude=max(abs(value) for _, _, value in entries),
            dominant_rows=rows,
            symmetric=True,
        )

    def test_symmetries(self):
        self.assert_reports("gallery:convect7:5", pattern_symmetric=True, symmetric=False)
        hermitian = self.matrix("complex hermitian\n2 2 2\n1 1 2 0\n2 1 1 1\n")
        self.assert_reports(hermitian, field="complex", hermitian=True, symmetric=False)
        self.assertIn("values Hermitian, pattern symmetric", self.info(hermitian))
        self.assertIn("not square", self.info(self.matrix("real general\n1 200 1\n1 1 1\n")))

    def test_a_grid_and_its_format(self):
        report = self.assert_reports(
            "gallery:poisson7:20", upper_bandwidth=400, strictly_dominant_rows=20**3 - 18**3
        )
        self.assertEqual(report["csr_bytes"], 8 * 8001 + 12 * report["nonzeros"])
        self.assertEqual(report["format"] == "csr", report["format_bytes"] == report["csr_bytes"])

    def test_text_and_terminal_picture(self):
        text = self.info(self.matrix(ARROW))
        for part in (
            "4 x 4, real",
            "6, of which 1 are 0",
            "pattern unsymmetric in 2 entries",
            "dominant in 2 rows, strictly in 1; absent or 0 in 2",
            "2 below, 3 above",
            "0 to 3 entries, 1.5 on average; 1 empty",
            "|\N{BRAILLE PATTERN DOTS-12458}\N{BRAILLE PATTERN DOTS-4}|",
        ):
            self.assertIn(part, text)

    def test_a_matrix_with_nothing_in_it(self):
        for sizes in ("0 0", "3 0", "70 70"):
            path = self.matrix(f"real general\n{sizes} 0\n")
            self.assertIn("0 to 0 entries", self.info(path))
            self.info(path, "--picture", self.folder / "a.svg")
            self.assertEqual(len(ElementTree.parse(self.folder / "a.svg").getroot()), 2)

    def test_picture_file_keeps_the_name_as_text(self):
        path, picture = self.matrix(ARROW, "<b>é & %s\x01.mtx"), self.folder / "a.svg"
        self.assertEqual(json.loads(self.info(path, "--json", "--picture", picture))["rows"], 4)
        title, _, *blocks = ElementTree.parse(picture).getroot()
        self.assertEqual(
            (title.tag, title.text), (SVG + "title", str(path).replace("\x01", "\ufffd"))
        )
        places = {(int(block.get("y")), int(block.get("x"))) for block in blocks}
        self.assertEqual(places, {(i, j) for i, j, _ in read_entries(path)[1]})

    def test_bad_input(self):
        grid = "gallery:poisson7:3"
        self.assert_refused(weft("info", self.folder / "absent.mtx"), "absent.mtx")
        self.assert_refused(weft("info", grid, "--picture", self.folder / "no" / "a.svg"), "a.svg")
        self.assert_refused(weft("info", grid, "--device", "abacus"), "abacus")
        self.assert_refused(weft("info"), "info")


if __name__ == "__main__":
    main()
