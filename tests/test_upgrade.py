"""What a project copied from release 0.1 still gives."""

import subprocess
from pathlib import Path

from browser import chromium

LAYOUTS = Path(__file__).parent / "samples" / "layout-0.1"


def test_a_copy_of_the_layouts_gives_the_same_page_and_pdf_as_the_bundled_ones(project):
    project.write(
        {
            "experiments/a.py": "import pandas\ndef run(): return {'t': pandas.Series([1.5, 20])}",
            "templates/a.md": "# A\n\nText.\n\n$$x^2$$ (square)\n\n{{ table('t', 'Two rows.') }}",
        }
    )
    project.build(pdf=True)
    project.write({f"templates/layout/{f.name}": f.read_bytes() for f in LAYOUTS.iterdir()})
    project.build("--out", "copied", pdf=True)
    bundled, copied = (project.report("a", site).folder for site in ("site", "copied"))
    assert (bundled / "index.html").read_bytes() != (copied / "index.html").read_bytes()

    def on_paper(folder):
        return subprocess.check_output(["pdftoppm", "-r", "50", folder / "a.pdf"])

    def on_screen(folder):
        page.goto((folder / "index.html").as_uri())
        return page.screenshot()

    assert on_paper(copied) == on_paper(bundled)
    with chromium() as browser:
        page = browser.new_page()
        assert on_screen(copied) == on_screen(bundled)


def test_a_projects_helpers_and_notebooks_hide_no_study_and_no_module(project):
    listed = "[reports.a]\n[reports.bias_variance]\nparams.max_degree = 3"
    project.write({"experiments/a.py": "def run(): return {'n': 1}", "experiments/a.ipynb": "{}"})
    project.write({"experiments/_shared.py": "", "report.toml": listed}).build()
    assert project.report("a").values == {"n": 1}
    assert project.report("bias_variance").values["best_degree"] == 3
