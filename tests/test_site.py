"""The published site, as a reader meets it in Chromium."""

import io
import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest
from browser import chromium, write_files
from conftest import call
from PIL import Image

MARKUP = "<b id=bold>x</b> & <i>"
EXPERIMENT = f"""
import pandas as pd
from matplotlib.figure import Figure

def run(*, seed: int = 1):
    line, heat = Figure(), Figure()
    line.subplots().plot([1, 2, 3], [1, 4, 9])
    heat.subplots().imshow([[1, 2], [3, 4]])
    mixed = pd.DataFrame({{
        "item": ["run 10", "run 9", "run 1", None, "run 100"],
        "signed": [-2.5, 10.25, None, -11.0, 3.0],
        "count": [1_200_000, 999, 25_000, -30_000, 7],
        "share": [0.095, 1.0, -0.2, 0.1, None],
        "tiny": [3e-12, 2e15, -4e-9, 1e-7, 0.5],
    }})
    wide = pd.DataFrame({{f"column {{at}}": [at, -at] for at in range(27)}})
    return {{"score": 12.5 * seed, "steady": 3, "label": {MARKUP!r},
            "line": line, "heat": heat, "mixed": mixed, "wide": wide}}
"""
TERMS = " + ".join(f"a_{{{at}}} x^{{{at}}}" for at in range(20))
TEMPLATE = f"""# Growth of {"Super" * 9}

The score is **{{{{ results.score }}}}** at $x^2$.

## Method

{{{{ figure("line", "A line.") }}}}

The quokka column is {{{{ results.label }}}}, in C++ and {"long" * 30}.[^note]

HHH $\\mathrm{{H}}_{{\\phantom{{g}}}}$

$$
{TERMS}
$$ (long)

Inline ${TERMS}$ and {{{{ ref("long") }}}}.

```python
total = {" + ".join(["something"] * 20)}  # the "end"
```

### Details

{{{{ figure("heat", "A colour scale.") }}}}

## Results

{{{{ table("mixed", "Mixed.", formats={{"share": ".1%"}}) }}}}

{{{{ table("wide", "Wide.") }}}}

## Wombats

{"Filler. " * 400}

[^note]: A footnote.
"""
PROJECT = {
    "report.toml": """
        [site]
        title = "Tests & <trials>"
        authors = ["A. Student"]
        history = "history.jsonl"
        [reports.growth]
        [reports.hw]
        experiment = "growth"
        template = "hw.md"
        each = "roster.csv"
    """,
    "roster.csv": "name,authors,seed\nann,Ann Lee,2\nbo,Bo Chen,3\n",
    "experiments/growth.py": EXPERIMENT,
    "templates/growth.md": TEMPLATE,
    "templates/hw.md": "# Homework\n\nYour numbat scores {{ results.score }}.\n",
    "history.jsonl": "".join(
        json.dumps({"format": 1, "time": time, "reports": {"growth": values}}) + "\n"
        for time, values in [
            ("2020-01-01T08:00:00Z", {"steady": 3, "score": 10.0, "label": "old"}),
            ("2020-01-02T09:30:00Z", {"steady": 3, "score": 20.0, "label": "old"}),
            ("2020-01-03T10:45:00Z", {"steady": 3, "score": 20.00001, "label": MARKUP}),
        ]
    ),
}
REPORT = "growth/index.html"
PAGES = ["index.html", REPORT, "history.html", "hw-key/index.html"]
PHONE, DESKTOP = {"width": 320, "height": 640}, {"width": 1280, "height": 720}


def build(project, *flags):
    done = call("build", "--no-pdf", *flags, cwd=project)
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    project = tmp_path_factory.mktemp("a site")
    write_files(project, PROJECT)
    build(project)
    return project / "site"


@pytest.fixture
def visit(browser, site):
    """Opens a page. Any console error, failed request or request off the site fails the test."""
    faults = []

    def open_page(name, base=None, **options):
        base = base or f"{site.as_uri()}/"
        page = browser.new_context(**{"viewport": DESKTOP} | options).new_page()
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda r: r.url.startswith((base, "data:")) or faults.append(r.url))
        page.goto(base + name)
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert not faults


def pixels(element):
    """How light each pixel is, from 0 to 255."""
    return np.asarray(Image.open(io.BytesIO(element.screenshot())).convert("L"))


def hits(page, query):
    page.get_by_role("searchbox").fill(query)
    page.wait_for_selector(".hits > *")
    return page.locator(".hits a")


def test_the_index_shows_each_headline_and_a_figure(visit):
    page = visit("index.html")
    assert page.title() == "Tests & <trials>"
    first, second, *_ = page.locator("article").all()
    assert "The score is 12.5" in first.inner_text()
    assert first.locator("img.plot").evaluate("image => image.naturalWidth") > 0
    assert all(text in second.inner_text() for text in ["hw-ann", "Ann Lee", "scores 25"])


def test_every_link_leads_to_a_file_or_a_place_in_the_page(visit, site):
    page, linked = visit("index.html"), set()
    for name in PAGES:
        page.goto((site / name).as_uri())
        ids = page.evaluate("[...document.querySelectorAll('[id]')].map(e => e.id)")
        for link in map(urlsplit, page.evaluate("[...document.links].map(a => a.href)")):
            linked.add(unquote(link.path).removeprefix(f"{site}/"))
            assert not link.fragment or unquote(link.fragment) in ids
    assert all((site / name).is_file() for name in linked)
    downloads = ["tables/mixed.csv", "tables/wide.csv", "figures/line.svg", "results.json"]
    assert linked >= {*PAGES, *(f"growth/{name}" for name in downloads)}


def test_the_contents_stay_in_view_and_mark_the_current_section(visit):
    page = visit(REPORT)
    page.locator("nav a", has_text="Wombats").click()
    assert 0 <= page.locator("#wombats").bounding_box()["y"] < 100
    current = page.locator("nav [aria-current]", has_text="Wombats")
    assert 0 < current.bounding_box()["y"] < DESKTOP["height"]


def test_a_phone_without_javascript_shows_the_report_and_no_dead_controls(visit):
    page = visit(REPORT, viewport=PHONE, java_script_enabled=False)
    assert "1,200,000" in page.inner_text("main")
    assert page.locator("button:visible, input:visible").count() == 0
    page.get_by_text("Contents").click()
    page.locator("nav a", has_text="Results").click()
    assert page.url.endswith("#results")


@pytest.mark.parametrize("name", PAGES)
def test_no_page_scrolls_sideways(visit, name):
    page = visit(name)
    for width in (320, 768, 1220):
        page.set_viewport_size({"width": width, "height": 640})
        assert page.evaluate("document.documentElement.scrollWidth") == width


def test_the_far_end_of_what_is_wide_can_be_reached_on_a_phone(visit):
    page = visit(REPORT, viewport=PHONE)
    for selector in ["pre .c1", ".equation .number", "th:has-text('column 26')"]:
        page.locator(selector).evaluate("end => end.scrollIntoView({inline: 'end'})")
        box = page.locator(selector).bounding_box()
        assert 0 < box["x"] < box["x"] + box["width"] <= PHONE["width"]
    assert page.locator(".equation img").bounding_box()["height"] > 12


@pytest.mark.parametrize(("scheme", "viewport"), [("light", DESKTOP), ("dark", PHONE)])
def test_axe_finds_no_violation(visit, site, scheme, viewport):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    page = visit("index.html", color_scheme=scheme, viewport=viewport)
    for name in PAGES:
        page.goto((site / name).as_uri())
        if name == "hw-key/index.html":
            hits(page, "score")
        # Preloading fetches style sheets, which a page on disk may not do.
        found = axe.run(page, options={"preload": False, "resultTypes": ["violations"]})
        assert not found.violations_count, f"{name}: {found.generate_report()}"


def test_inline_maths_sits_on_the_baseline(visit):
    line = visit(REPORT, device_scale_factor=2).locator("p", has_text="HHH")
    edge = round(2 * (line.locator("img").bounding_box()["x"] - line.bounding_box()["x"]))
    ink = pixels(line) < 128
    text, maths = (np.flatnonzero(part.any(axis=1))[-1] for part in np.hsplit(ink, [edge]))
    assert abs(text - maths) <= 2


def test_dark_mode_follows_the_system_with_figures_and_maths_to_match(visit):
    page = visit(REPORT, color_scheme="dark", java_script_enabled=False)
    for selector in [".lead", ".lead .maths", ".plot >> nth=0"]:
        shades = pixels(page.locator(selector))
        assert np.median(shades) < 40
        assert shades.max() > 150
    assert pixels(page.locator(".colour-scale"))[20, 20] == 255


@pytest.mark.parametrize(("system", "is_dark"), [("light", True), ("dark", False)])
def test_the_switch_overrules_the_system_and_is_remembered(visit, system, is_dark):
    page = visit("index.html", color_scheme=system)
    page.get_by_role("button", name="dark mode").click()
    page.get_by_text("Read the report").first.click()
    assert (np.median(pixels(page.locator(".plot").first)) < 128) == is_dark


def test_tables_sort_by_value_with_gaps_last(visit):
    table = visit(REPORT).locator("table").first
    columns = {
        "item": ["run 1", "run 9", "run 10", "run 100", "—"],
        "signed": ["−11.00", "−2.50", "3.00", "10.25", "—"],
        "count": ["−30,000", "7", "999", "25,000", "1,200,000"],
        "share": ["−20.0%", "9.5%", "10.0%", "100.0%", "—"],
        "tiny": ["−4 × 10⁻⁹", "3 × 10⁻¹²", "1 × 10⁻⁷", "0.5", "2 × 10¹⁵"],
    }
    written = table.inner_text()
    for at, (name, rising) in enumerate(columns.items(), 1):
        falling = [cell for cell in rising[::-1] if cell != "—"] + ["—"] * rising.count("—")
        for expected in (rising, falling):
            table.get_by_role("button", name=name).press("Enter")
            cells = table.locator(f"td:nth-child({at})").all_inner_texts()
            assert [" ".join(cell.split()) for cell in cells] == expected
    table.get_by_role("button", name="tiny").click()
    assert table.inner_text() == written


def test_search_shows_users_text_as_text(visit):
    page = visit("index.html")
    [hit] = hits(page, "QUOKKA c++ <b").all()
    assert MARKUP in hit.inner_text()
    assert "quokka" in hit.locator("mark").all_inner_texts()
    assert page.locator("#bold").count() == 0
    page.keyboard.press("Escape")
    assert hits(page, "quokka platypus").count() == 0
    assert page.inner_text(".hits") == "Nothing found."


def test_search_tells_reports_of_one_title_apart_and_works_by_keyboard(visit):
    page = visit(REPORT)
    labels = hits(page, "numbat").locator("b").all_inner_texts()
    assert labels == ["Homework (hw-ann)", "Homework (hw-bo)"]
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    page.wait_for_url("**/hw-bo/index.html")


def test_the_site_works_under_a_sub_path(visit, site):
    handler = partial(SimpleHTTPRequestHandler, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        base = f"http://127.0.0.1:{server.server_port}/site/"
        page = visit("hw-ann/", base=base)
        page.get_by_role("searchbox").fill("wombats")
        page.keyboard.press("Enter")
        page.wait_for_url(f"{base}{REPORT}#wombats")
        page.wait_for_load_state("networkidle")
        server.shutdown()


def test_the_history_shows_what_changed_and_the_trend(visit):
    page = visit("history.html")
    trend = page.locator("tbody tr").first
    assert trend.inner_text().split() == ["growth", "score", "12.5", "10", "20.00001"]
    points = trend.locator("polyline").get_attribute("points")
    assert points == "0.0,20.0 33.3,0.0 66.7,0.0 100.0,15.0"
    change = page.locator(".table", has_text="January 3, 2020, 10:45 UTC")
    cells = change.locator("td").all_inner_texts()
    assert cells == ["growth score", "20", "20.00001", "growth label", "old", MARKUP]


def test_one_file_each_changes_colours_logo_and_layout(visit, site):
    overrides = {
        "static/theme.css": ":root { --accent: rgb(138, 21, 56); }",
        "static/logo.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="77" height="20"/>',
        "layout/page.html": '{% extends "bundled/layout/page.html" %}'
        "{% block footer %}<footer>Our lab</footer>{% endblock %}",
    }
    project = site.parent
    write_files(project / "templates", overrides)
    build(project, "--out", "themed")
    for folder in ("static", "layout"):
        shutil.rmtree(project / "templates" / folder)

    page = visit(REPORT, base=f"{(project / 'themed').as_uri()}/")
    assert page.inner_text("footer") == "Our lab"
    assert page.locator(".home img").evaluate("logo => logo.naturalWidth") == 77
    link = page.get_by_role("link", name="Tables and figures")
    assert link.evaluate("a => getComputedStyle(a).color") == "rgb(138, 21, 56)"
    page.emulate_media(color_scheme="dark")
    shown = Image.open(io.BytesIO(link.screenshot())).convert("RGB")
    red, green, _ = np.mean(shown, axis=(0, 1))
    assert red > green
