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
from conftest import call, page_text
from PIL import Image

from report.project.settings import Settings
from report.render.site.jobs import MarkOutdated, RosterEntry, WriteIndex

expect = pytest.importorskip("playwright.sync_api").expect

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

Kaggle's Matérn kernel gave {{{{ 88749 }}}} and −3,735 at $\\gamma$.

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
        experiment = "sums"
        template = "hw.md"
        each = "roster.csv"
        [reports.de]
        experiment = "sums"
        language = "de"
        labels = { Contents = "Gliederung" }
        [reports.ar]
        experiment = "sums"
        language = "ar"
        [reports.sales]
        experiment = "sums"
        each = "regions.csv"
    """,
    "roster.csv": "name,authors,seed\nann,Ann Lee,2\nbo,Bo Chen,3\ncy,Cy Núñez,4\n",
    "regions.csv": "name,seed\nnorth,5\nsouth,6\n",
    "experiments/sums.py": "def run(*, seed: int = 1):\n"
    "    return {'score': 12.5 * seed} | {f'answer_{at}': seed / at for at in range(1, 9)}",
    "templates/sums.md": "# Sums\n\n{{ results.score }}\n\n## Amounts\n\n| amount |\n|--:|\n"
    "{% for amount in [52000, 999.5, -1.25, 1200000] %}\n| {{ amount }} |\n{% endfor %}",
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
PAGES = ["index.html", REPORT, "history.html", "hw-key/index.html", "ar/index.html"]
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


@pytest.fixture(scope="module")
def served(site):
    """The site's address, under a sub-path of a server."""
    handler = partial(SimpleHTTPRequestHandler, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/site/"
        server.shutdown()


@pytest.fixture
def faults():
    return []


@pytest.fixture
def visit(browser, site, faults):
    """Opens a page. Any console error, failed request or request off the site fails the test."""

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
    first = page.locator("article").first
    assert "The score is 12.5" in first.inner_text()
    assert first.locator("img.plot").evaluate("image => image.naturalWidth") > 0


def test_a_roster_is_one_entry_and_only_a_class_has_a_markers_key(visit):
    cards = visit("index.html").locator("article")
    assert cards.locator("h2").all_inner_texts()[1:] == ["Homework", "Sums", "Sums", "Sums"]
    homework, regions = (card.locator("a").all_inner_texts() for card in (cards.nth(1), cards.last))
    assert homework == ["Marker’s key", "Ann Lee", "Bo Chen", "Cy Núñez"]
    assert regions == ["Overview", "north", "south"]


def test_the_key_keeps_its_head_and_names_in_view_and_links_each_row(visit):
    page = visit("hw-key/index.html", viewport={"width": 320, "height": 100})
    box = page.locator(".key .scrolls")
    box.evaluate("box => { box.scrollIntoView(); box.scrollTo(1000, 1000) }")
    assert min(box.evaluate("box => [box.scrollLeft, box.scrollTop]")) > 0
    assert page.locator("th").last.bounding_box()["y"] == pytest.approx(
        box.bounding_box()["y"], abs=1
    )
    assert page.locator("td:first-child").last.bounding_box()["x"] == box.bounding_box()["x"]
    assert page.locator("tr").last.inner_text().split()[:6] == [
        "Cy",
        "Núñez",
        "cy",
        "4",
        "50.0",
        "4",
    ]
    page.get_by_role("link", name="Cy Núñez").click()
    page.wait_for_url("**/hw-cy/index.html")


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
    assert page.locator(".equation img").first.bounding_box()["height"] > 12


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
    assert labels == ["Homework (ann)", "Homework (bo)", "Homework (cy)"]
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    page.wait_for_url("**/hw-bo/index.html*")


def test_search_finds_what_a_keyboard_types_and_authors(visit):
    page = visit("index.html")
    typed = {"kaggle's": "Kaggle’s", "Matern": "Matérn", "88749": "88,749", "-3,735": "−3,735"}
    for query, found in (typed | {"-3735": "−3,735", "nunez": "Núñez", "γ": "γ"}).items():
        assert hits(page, query).first.locator("mark").all_inner_texts()[:1] == [found]
    assert "12.5 at x²." in hits(page, "the score is").first.inner_text()


def test_a_hit_lands_on_its_word_and_marks_it_under_a_sub_path(visit, served):
    page = visit("hw-ann/", base=served)
    for query, word in [("matern", "Matérn"), ("quokka", "quokka")]:  # the second from that page
        page.get_by_role("searchbox").fill(query)
        page.keyboard.press("Enter")
        expect(page.locator("main mark", has_text=word)).to_be_in_viewport()
    assert page.url == f"{served}{REPORT}#method"


def test_search_recovers_from_a_failed_request_and_closes_when_left(visit, served, faults):
    page = visit("index.html", base=served)
    page.route("**/search-index.js", lambda route: route.abort(), times=1)
    hits(page, "quokk")
    assert "could not be loaded" in page.inner_text(".hits")
    assert "ERR_FAILED" in faults.pop()
    page.keyboard.type("a")
    expect(page.locator(".hits a")).to_have_count(1)
    page.keyboard.press("Tab")
    expect(page.locator(".hits a")).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.locator(".hits")).to_be_empty()


def test_the_theme_survives_the_back_button_and_reaches_other_tabs(visit, served):
    page = visit("index.html", base=served)
    other = page.context.new_page()
    other.goto(f"{served}history.html")
    page.evaluate("addEventListener('pageshow', (event) => window.wasKept = event.persisted)")
    page.get_by_text("Read the report").first.click()
    page.get_by_role("button", name="dark mode").click()
    expect(other.locator("html")).to_have_attribute("data-theme", "dark")
    page.go_back(wait_until="commit")
    assert page.evaluate("[window.wasKept, document.documentElement.dataset.theme]") == [
        True,
        "dark",
    ]


def test_a_phone_enlarges_figures_and_shows_where_equations_start(visit):
    page = visit(REPORT, viewport=PHONE, has_touch=True, is_mobile=True)
    page.locator(".plot").first.tap()
    assert page.locator("dialog img").bounding_box()["width"] > 2 * PHONE["width"]
    page.get_by_role("button", name="Close").tap()
    page.get_by_role("link", name="Equation").tap()
    equation = page.locator(".equation")
    expect(equation).to_be_in_viewport()
    assert equation.evaluate("box => [box.scrollWidth > box.clientWidth, box.scrollLeft]") == [
        True,
        0,
    ]
    sign = page.locator("th button").first.evaluate("b => getComputedStyle(b, '::after').content")
    assert "↕" in sign


def test_a_phone_shows_the_historys_newest_values(visit):
    page = visit("history.html", viewport=PHONE)
    for head in ("Now", "After"):
        for cell in page.locator("th", has_text=head).all():
            assert cell.bounding_box()["x"] + cell.bounding_box()["width"] <= PHONE["width"]
    assert page.locator("th", has_text="After").count() == 3


def test_a_german_page_has_german_labels_numbers_and_sorting(visit):
    page = visit("de/index.html")
    assert page.inner_text("nav summary") == "Gliederung"
    page.get_by_role("button", name="amount").click()
    assert page.locator("td").all_inner_texts() == ["−1,25", "999,5", "52.000", "1.200.000"]
    page.get_by_role("searchbox", name="Berichte durchsuchen").fill("platypus")
    expect(page.locator(".hits")).to_have_text("Nichts gefunden.")


def test_an_arabic_page_is_mirrored_and_its_numbers_are_not(visit):
    page = visit("ar/index.html")
    text, outline = (page.locator(part).bounding_box() for part in ("main", "nav"))
    assert outline["x"] > text["x"] + text["width"]
    minus, digit = page.locator("td", has_text="1.25").evaluate(
        """({ firstChild: text }) => ["−", "1"].map((character) => {
          const range = new Range();
          range.setStart(text, text.data.indexOf(character));
          range.setEnd(text, text.data.indexOf(character) + 1);
          return range.getBoundingClientRect().x;
        })"""
    )
    assert minus < digit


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


def test_the_index_lists_editions_and_failures_but_no_unlisted_sheet(site, tmp_path):
    marked = site / "growth"
    for name in ("once", "twice"):
        (tmp_path / name).mkdir()
        MarkOutdated(marked, Settings()).perform(tmp_path / name)
        marked = tmp_path / name
        shutil.copy(marked / "private/summary.json", marked / ".summary.json")
    assert page_text(marked / "index.html").count("build of this report failed") == 1

    WriteIndex(
        Settings(),
        summaries={"growth": marked / ".summary.json"},
        rosters=(RosterEntry("hw", "Homework <1>", is_class=True),),
        editions={"growth": ["2027-01-04T052300Z.pdf", "2027-01-11T052400Z.pdf"]},
    ).perform(tmp_path)
    text = page_text(tmp_path / "index.html")
    assert "build of this report failed" in text
    assert "January 11, 2027, 05:24 UTC January 4, 2027, 05:23 UTC" in text
    assert text.endswith("Homework <1> Each student has their own link.")
    assert 'href="editions/growth/2027-01-04T052300Z.pdf"' in (tmp_path / "index.html").read_text(
        "utf-8"
    )
