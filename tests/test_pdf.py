"""Reports on paper."""

import os
import re
import subprocess
import sys

import pytest
from conftest import Project
from pypdf import PdfReader

FILES = {
    "report.toml": """
        [site]
        authors = ["First Author", "Second Author"]
        course = "Statistics 101"
        date = 2024-03-31

        [reports.named]
        experiment = "a"

        [reports.blind]
        experiment = "a"
        anonymous = true
        paper = "Letter"
        page_per_task = true
        """,
    "experiments/a.py": """
        import numpy as np
        import pandas as pd
        from matplotlib.figure import Figure

        def run():
            figures = {name: Figure() for name in {"p", "q"}}
            for figure in figures.values():
                figure.subplots().scatter(*np.random.default_rng(0).random((2, 500)))
            wide = {f"column_{c}": [f"W{c}x{row}W" for row in range(3)] for c in range(27)}
            wide["column_26"][0] = "w" * 150 + "END"
            return figures | {"wide": pd.DataFrame(wide), "long": pd.DataFrame({"n": range(5000)})}
        """,
    "templates/a.md": f"""
        # On paper

        The finding is $x^2$, as [a site](https://example.org/) says.

        ## Task 1: width
        {{{{ table("wide", "Wide.") }}}}

        ```python
        value = {"first + " * 30}last_name
        ```

        ## Task 2: length
        7. Seventh item

        {{{{ table("long", "Long.") }}}}

        ## Task 3: pictures
        {{% for width in range(100, 140) %}}
        <p style="width: {{{{ width }}}}px">Lonely words are <b>bad</b></p>
        {{% endfor %}}

        {{{{ figure("p", "Scattered points.") }}}}

        $$ {" + ".join(f"a_{{{n}}}" for n in range(40))} $$
        """,
}


COURSE = {
    "report.toml": """
        [site]
        title = "The course"
        url = "https://example.org/course/"
        combined_pdf = true

        [reports.compact]
        authors = ["A Student"]
        cover = false
        contents = false
        margins = "10mm"
        logo = true
        cover_lines = ["Number 0012"]

        [reports.german]
        language = "de"
        """,
    "templates/compact.md": r"""
        # Compact

        We have $\theta^* = \mathrm{MSE}$ in *αβγ и курсив*, and [notes](notes.txt).

        ## Same
        See [below](#last).

        ## Last
        """,
    "templates/german.md": f"""
        # Deutsch

        Kurz.

        ## Same
        {"Die Wahrscheinlichkeitsverteilungen unterscheiden Standardabweichungen. " * 6}

        <div style="height: 58mm"></div>

        | Zeile |
        |---|
        {(chr(10) + " " * 8).join(f"| Z{row}Z |" for row in range(17))}

        ## Last
        """,
    "notes.txt": "Notes",
    "absent/sitecustomize.py": """
        import cffi

        def dlopen(self, name, *flags, found=cffi.FFI.dlopen):
            return found(self, name.replace("subset", "absent"), *flags)

        cffi.FFI.dlopen = dlopen
        """,
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """Built on a machine that has no harfbuzz-subset."""
    project = Project(tmp_path_factory.mktemp("course")).write(COURSE)
    project.stderr = project.call("build", env={"PYTHONPATH": str(project.root / "absent")}).stderr
    return project


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("paper")).write(FILES)
    assert project.call("build").stderr == ""
    return project


def pdf(site, name):
    return site.root / "site" / name / f"{name}.pdf"


def pages(file, *area):
    text = subprocess.check_output(["pdftotext", "-layout", *area, file, "-"], encoding="utf-8")
    return [" ".join(page.split()) for page in text.split("\f")[:-1]]


def links(file):
    return [link.get_object() for page in PdfReader(file).pages for link in page.annotations or []]


def addresses(file):
    return {link["/A"]["/URI"] for link in links(file) if "/A" in link}


def test_the_cover_contents_heads_bookmarks_and_metadata_are_there(site):
    reader, text = PdfReader(pdf(site, "named")), pages(pdf(site, "named"))
    assert text[0].startswith("On paper First Author, Second Author Statistics 101 March 31, 2024")
    third = next(n for n, page in enumerate(text, 1) if "pictures Lonely" in page)
    assert f"Task 3: pictures {third}" in text[0]
    assert all(page.startswith("On paper Task") for page in text[1:])
    assert [item.title for item in reader.outline[1]][::2] == ["Task 1: width", "Task 3: pictures"]
    assert (reader.metadata.title, reader.metadata.author) == (
        "On paper",
        "First Author, Second Author",
    )
    assert round(reader.pages[0].mediabox.width) == 595
    assert b"pdfuaid" in reader.root_object["/Metadata"].get_data()


def test_nothing_passes_the_margins_and_a_long_table_links_its_csv(site):
    within = " ".join(pages(pdf(site, "named"), *["-x", "0", "-y", "0", "-W", "527", "-H", "842"]))
    assert all(f"W{c}x{row}W" in within for c in range(27) for row in (1, 2))
    assert "END" in within.replace(" ", "")
    assert "last_name" in within
    assert "7. Seventh item" in within
    assert "first 100 of 5000 rows" in within
    assert addresses(pdf(site, "named")) == {"https://example.org/", "tables/long.csv"}


def test_a_line_that_ends_before_markup_is_filled(site):
    lines = subprocess.check_output(["pdftotext", "-raw", pdf(site, "named"), "-"]).splitlines()
    starts = {line for line in lines if line.startswith(b"Lonely")}
    assert starts == {b"Lonely words", b"Lonely words are", b"Lonely words are bad"}


def test_only_the_reports_own_fonts_are_used(site):
    fonts = subprocess.check_output(["pdffonts", pdf(site, "named")], text=True).splitlines()[2:]
    assert fonts
    assert all("+Labpress-" in line and "yes yes yes" in line for line in fonts)


def test_for_marking_each_task_starts_a_page_and_no_name_is_left(site):
    reader, text = PdfReader(pdf(site, "blind")), pages(pdf(site, "blind"))
    assert round(reader.pages[0].mediabox.width) == 612
    for task in ("Task 1: width", "Task 2: length", "Task 3: pictures"):
        assert any(page.startswith(f"On paper {task} {task}") for page in text)
    everything = [*text, str(reader.metadata), str(reader.root_object["/Metadata"].get_data())]
    assert "Author" not in "".join([*everything, site.report("blind").text])


def test_cold_builds_give_the_same_bytes_anywhere(site, tmp_path):
    other = Project(tmp_path / "a folder é").write(FILES)
    other.build("--jobs", "1", pdf=True, env={"TZ": "Asia/Tokyo", "PYTHONHASHSEED": "7"})
    assert other.files() == site.files()
    assert not any(str(tmp_path).encode() in content for content in other.files().values())


def test_nothing_is_redone_in_another_environment(site):
    assert site.call("build", env={"UNRELATED": "1"}).stdout == "Up to date: site/index.html\n"


def test_a_missing_glyph_is_reported(project):
    project.write(
        {"experiments/a.py": "def run(): return {}", "templates/a.md": "Linear B: \U00010000"}
    )
    assert "glyph" in project.call("build").stderr


def test_without_pango_the_pages_are_built_and_the_remedy_is_given(project):
    project.write(
        {
            "experiments/a.py": "def run(): return {}",
            "absent/weasyprint.py": "raise OSError('pango')",
        }
    )
    done = project.call("build", status=1, env={"PYTHONPATH": str(project.root / "absent")})
    assert "PDFs need the Pango library" in done.stderr
    assert "install" in done.stderr.lower()
    assert b".pdf" not in project.files()["a/index.html"]


def test_a_compact_pdf_starts_its_text_on_the_first_page_within_its_margins(course):
    (text,) = pages(pdf(course, "compact"))
    assert text.startswith("Compact A Student Number 0012 We have")
    assert text.endswith("1 Same See below. 2 Last")
    assert "Contents" not in text
    left_edge = ["-x", "0", "-y", "0", "-W", "40", "-H", "842"]
    assert pages(pdf(course, "compact"), *left_edge)[0].startswith("C")
    assert not pages(pdf(course, "german"), *left_edge)[0]


def test_the_logo_is_on_the_first_page(course):
    corner = ["-r", "72", "-x", "31", "-y", "50", "-W", "1", "-H", "1"]
    picture = subprocess.check_output(["pdftoppm", *corner, pdf(course, "compact")])
    assert picture[-3:].hex() == "0b6aa2"


def test_formulas_can_be_searched_and_italics_have_greek_and_cyrillic(course):
    assert "We have θ* = MSE in αβγ и курсив" in pages(pdf(course, "compact"))[0]
    assert b"Symbols" not in subprocess.check_output(["pdffonts", pdf(course, "compact")])


def test_the_language_sets_labels_and_hyphenation(course):
    text = pages(pdf(course, "german"))[0]
    assert "Inhalt" in text
    assert "\N{HYPHEN} " in text


def test_a_split_table_leaves_at_least_four_rows_on_a_page(course):
    assert [len(re.findall(r"Z\d+Z", page)) for page in pages(pdf(course, "german"))] == [13, 4]


def test_with_the_sites_address_links_work_from_anywhere(course):
    whole = {"https://example.org/course/compact/files/notes.txt"}
    assert addresses(pdf(course, "compact")) == addresses(course.root / "site/all.pdf") == whole


def test_the_combined_pdf_has_every_report_with_its_own_links_and_tags(course):
    file = course.root / "site/all.pdf"
    reader = PdfReader(file)
    title_page, compact, *german = pages(file)
    assert title_page.split() == ["The", "course", "Contents", "Compact", "1", "Deutsch", "2"]
    assert [compact] == pages(pdf(course, "compact"))
    *words, number = pages(pdf(course, "german"))[-1].split()
    assert german[-1].split() == [*words, str(int(number) + 1)]
    assert reader.metadata.title == "The course"
    assert [item.title for item in reader.outline[1::2]] == ["Compact", "Deutsch"]
    targets = [reader.named_destinations[link["/Dest"]] for link in links(file) if "/Dest" in link]
    assert list(map(reader.get_destination_page_number, targets)) == [1, 2, 1, 2, 3]
    assert "/StructTreeRoot" in reader.root_object
    assert b"pdfuaid" in reader.root_object["/Metadata"].get_data()


def test_without_harfbuzz_subset_one_line_gives_the_remedy(course):
    (line,) = course.stderr.splitlines()
    assert "harfbuzz-subset" in line


def test_homebrews_pango_is_found_by_any_python_on_a_mac(project):
    # ctypes searches for a Mac's libraries in Python, so that part runs here as it does there.
    project.write(
        {
            "brew/lib/libpango-1.0.dylib": "",
            "weasyprint.py": """
                from ctypes.macholib.dyld import dyld_find
                print(dyld_find("libpango-1.0.dylib"))
                """,
            "load.py": """
                import os, platform
                from report.render.pdf.pango import load_weasyprint
                platform.system = lambda: "Darwin"
                load_weasyprint()
                assert "DYLD_FALLBACK_LIBRARY_PATH" not in os.environ
                """,
        }
    )
    environment = os.environ | {"HOMEBREW_PREFIX": str(project.root / "brew")}
    found = subprocess.check_output([sys.executable, project.root / "load.py"], env=environment)
    assert found.decode().strip() == str(project.root / "brew/lib/libpango-1.0.dylib")
