"""Reports on paper."""

import shutil
import subprocess

import pytest
from conftest import Project
from pypdf import PdfReader

pytestmark = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler")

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
            figures = {name: Figure() for name in {"p", "q", "r", "s"}}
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
        {{{{ figure("p", "Scattered points.") }}}}

        $$ {" + ".join(f"a_{{{n}}}" for n in range(40))} $$
        """,
}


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


def test_the_cover_contents_heads_bookmarks_and_metadata_are_there(site):
    reader, text = PdfReader(pdf(site, "named")), pages(pdf(site, "named"))
    assert text[0].startswith("On paper First Author, Second Author Statistics 101 2024-03-31")
    third = next(n for n, page in enumerate(text, 1) if "Figure 1. Scattered" in page)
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
    assert "first 100 of 5,000 rows" in within
    links = [
        a.get_object() for p in PdfReader(pdf(site, "named")).pages for a in p.annotations or []
    ]
    addresses = {link["/A"]["/URI"] for link in links if "/A" in link}
    assert addresses == {"https://example.org/", "tables/long.csv"}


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
