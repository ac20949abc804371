"""Other libraries' results and the templates' exhibits, in the page, the PDF and the handout."""

import io
import json
import re

import pytest
from browser import chromium
from conftest import Project
from PIL import Image
from pypdf import PdfReader

from report import InputError
from report.render.exhibits.catalogue import Catalogue
from report.render.exhibits.exhibits import Exhibits
from report.render.language.language import Language
from report.results import Results, save_table

LIBRARIES = """
    import altair as alt
    import matplotlib.pyplot as plt
    import pandas as pd
    import plotly.graph_objects as go
    import statsmodels.api as sm
    from great_tables import GT
    from PIL import Image

    import report

    class Widget:
        def _repr_html_(self):
            return "<p id=a></p><script>a.textContent = 6 * 7</script>"

    class Card:
        def _repr_html_(self):
            return "<p onclick='alert(1)'>A <b>card</b></p>"

    def run():
        data = pd.DataFrame({"x": [0, 1, 2, 3], "y": [1, 3, 4, 8], "answer": "HIDDEN"})
        cells = pd.DataFrame({"name": ["<i>a", "b&c"], "share": [0.123456, 0.5]})
        cells["answer"] = "HIDDEN"
        styled = cells.style.format({"share": "<b>{:.0%}</b>"}).hide(["answer"], axis=1)
        palette, axes = plt.subplots(figsize=(3.5, 1), layout="none")
        axes.set(position=(0, 0, 1, 1), xlim=(-0.5, 6.5), ylim=(0, 1))
        axes.bar(range(7), 1, color=[f"C{at}" for at in range(7)])
        return {
            "auc": 0.875,
            "counts": pd.crosstab(pd.Series(["f"], name="sex"), pd.Series(["no"], name="smoker")),
            "styled": styled.highlight_max("share", color="#ffff00"),
            "fit": sm.OLS(data.y, pd.DataFrame({"const": 1, "x<y": data.x})).fit().summary(),
            "great": GT(cells[["name", "share"]]).tab_header("Shares").tab_spanner("Both", [0, 1]),
            "palette": palette,
            "photo": Image.new("RGB", (96, 48), "#ff00ff"),
            "plotly": go.Figure(go.Bar(x=["</script>"], y=[1], marker_color="#ff0000")),
            "altair": alt.Chart(data).mark_bar(color="#00ff00").encode(x="x:O", y="y"),
            "widget": Widget(),
            "card": Card(),
            "model": report.File("model.bin", b"\\0weights"),
        }
    """
FILES = {
    "experiments/made.py": LIBRARIES,
    "experiments/later.py": """
        def run(*, made):
            model = made.file("model").read_bytes()
            return {"size": len(model), "sex": made.table("counts").sex[0]}
        """,
    "templates/later.md": """
        # Later

        {{ results.made.auc }}, {{ results.made.counts[0].no }}, {{ results.size }},
        {{ results.sex }}, {{ download("made.model") }}.

        {{ figure(["made.palette", "made.photo"], "Two *views*.", captions={"made.photo": "`B`"}) }}
        {{ figure("made.photo", "Half of " ~ "<it>"|lower, width="50%") }}
        {{ table("made.styled", rows=1) }}
        {{ listing("run") }}
        {{ listing("query.sql") }}

        {% solution %}{{ table("made.fit") }}{% endsolution %}
        """,
    "query.sql": "select '<b>' from t",
    "report.toml": """
        [reports.made]
        inputs = ["query.sql"]
        [reports.later]
        uses = ["made"]
        """,
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("exhibits")).write(FILES)
    project.build(pdf=True)
    return project


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


def pdf_of(project, name):
    return PdfReader(project.root / f"site/{name}/{name}.pdf")


def html_of(project, name):
    return (project.root / f"site/{name}/index.html").read_text("utf-8")


def test_formatted_tables_are_numbered_and_keep_cell_text_as_text(built):
    printed = " ".join(" ".join(p.extract_text() for p in pdf_of(built, "made").pages).split())
    for text in (built.report("made").text, printed):
        assert "Table 1. counts smoker sex no f 1" in text
        assert "Table 2. styled name share 0 <i>a 12% 1 b&c 50%" in text
        assert "Table 3. fit OLS Regression Results" in text
        assert "x<y 2.2000" in text  # Sxy / Sxx = 11 / 5
        assert "Table 4. great Shares Both name share <i>a 0.123456" in text
        assert "Date:" not in text
    assert 'style="background-color:#ffff00"><b>50%</b>' in html_of(built, "made")


def test_a_formatted_table_has_its_data_in_its_file(built):
    made = built.report("made")
    assert made.table("styled").to_dict("list") == {
        "name": ["<i>a", "b&c"],
        "share": [0.123456, 0.5],
    }
    assert made.table("fit").set_index("index").coef.to_dict() == {"const": 0.7, "x<y": 2.2}


def test_columns_that_a_table_hides_or_a_chart_ignores_are_not_published(built):
    assert not [name for name, content in built.files().items() if b"HIDDEN" in content]


def test_charts_and_images_are_drawn_in_the_pdf_and_scripts_leave_a_note(built):
    pages = pdf_of(built, "made").pages
    pictures = [image.image.convert("RGB") for page in pages for image in page.images]
    middles = [
        picture.crop((0, picture.height // 2, picture.width, picture.height // 2 + 1))
        for picture in pictures
    ]
    colours = {colour for line in middles for _, colour in line.getcolors(10_000)}
    assert {(255, 0, 0), (0, 255, 0), (255, 0, 255)} <= colours
    text = "".join(page.extract_text() for page in pages)
    assert "This output is interactive" in text
    assert "A card" in text


def test_charts_are_live_in_the_page_with_no_outside_request(built, browser):
    page, requested = browser.new_page(offline=True), []
    page.on("request", lambda request: requested.append(request.url))
    page.goto((built.root / "site/made/index.html").as_uri())
    page.locator(".chart .barlayer .point").hover(force=True)
    page.locator(".hovertext").wait_for()
    assert page.locator(".chart .xtick").text_content() == "</script>"
    page.locator(".chart .mark-rect path").nth(3).wait_for()
    assert page.frame_locator("iframe.output").locator("#a").text_content() == "42"
    assert not page.locator("[onclick]").count()
    assert all(url.startswith(("file:", "data:", "blob:")) for url in requested)


def test_the_palette_has_three_to_one_contrast_in_dark_mode(built, browser):
    def luminance(pixel):
        linear = [
            c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4
            for c in (n / 255 for n in pixel)
        ]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    page = browser.new_page(color_scheme="dark")
    for address in ("made/index.html", "index.html"):
        page.goto((built.root / "site" / address).as_uri())
        shot = page.locator("img[src$='palette.svg']").first.screenshot()
        picture = Image.open(io.BytesIO(shot)).convert("RGB")
        ground, *bars = (
            luminance(picture.getpixel((picture.width * at / 7, picture.height / 2)))
            for at in [1, *(bar + 0.5 for bar in range(7))]
        )
        assert min(bars) / ground >= 3


def test_a_report_shows_what_it_uses_and_publishes_only_that(built):
    assert "0.875, 1, 8, f, model.bin." in built.report("later").text
    assert {name for name in built.files("site/later") if "/" in name} == {
        "downloads/made/model.bin",
        "figures/made/palette.svg",
        "figures/made/photo.png",
        "tables/made/fit.csv",
        "tables/made/styled.csv",
    }
    assert built.files()["made/downloads/model.bin"] == b"\0weights"


def test_captions_are_markdown_and_values_in_them_are_text(built):
    page = html_of(built, "later")
    for caption in ("Two <em>views</em>.", "(b) <code>B</code>", "Half of &lt;it&gt;"):
        assert caption in page
    assert "Listing 1. The source of run. def run" in built.report("later").text
    assert "The source of query.sql. select '<b>' from t" in built.report("later").text


def test_figures_stand_side_by_side_or_at_a_width_and_link_their_files(built, browser):
    page = browser.new_page()
    page.goto((built.root / "site/later/index.html").as_uri())
    left, right, half = (image.bounding_box() for image in page.locator("figure img").all())
    assert left["x"] + left["width"] <= right["x"]
    assert right["y"] < left["y"] + left["height"]
    column = page.locator("figure").nth(1).bounding_box()
    assert half["width"] == pytest.approx(column["width"] / 2, abs=1)
    links = [link.get_attribute("href") for link in page.locator(".caption a").all()]
    assert links[2:4] == ["figures/made/photo.png", "tables/made/styled.csv"]


def test_a_handout_has_only_what_it_shows_and_nothing_without_a_template(built):
    built.build("--handout")
    files = built.files("handout")
    assert not [name for name in files if name.startswith("made/") and name.count("/") > 1]
    assert not any(
        value for key, value in json.loads(files["made/results.json"]).items() if key != "versions"
    )
    assert "0.875" not in built.report("made", "handout").text
    assert files["later/tables/made/styled.csv"] == b"name,share\r\n<i>a,0.123456\r\n"
    assert "later/tables/made/fit.csv" not in files
    assert not [name for name in files if "charts/" in name]


@pytest.mark.parametrize(
    ("show", "message"),
    [
        (lambda it: it.figure("a", width="wide"), "no length such as"),
        (lambda it: it.figure(["a"], captions={"b": ""}), 'no panel "b"'),
        (lambda it: it.listing("src/absent.py"), 'no file "src/absent.py"'),
        (lambda it: it.listing(__file__), "only files inside the project"),
    ],
)
def test_a_mistake_in_an_exhibit_is_named(tmp_path, show, message):
    Results(figures={"a": {"file": "figures/a.svg"}}).save(tmp_path)
    exhibits = Exhibits(Catalogue.open(tmp_path, {}), {}, "e", False, Language())
    with pytest.raises(InputError, match=re.escape(message)):
        show(exhibits)


def test_a_roster_with_a_dot_in_its_name_can_be_used(tmp_path):
    Results(tables={"t": save_table(tmp_path, "t", ["x"], [[7]])}).save(tmp_path)
    catalogue = Catalogue.open(tmp_path, {"hw.1": {"a.lee": tmp_path}})
    results = Exhibits(catalogue, {}, "e", False, Language()).names()["results"]
    assert results["hw.1"]["a.lee"]["t"]["x"] == [7]


def test_without_a_browser_a_plotly_chart_stops_the_pdf_but_not_the_page(project):
    source = """
        class Chart:
            def _repr_mimebundle_(self, **_):
                return {"application/vnd.plotly.v1+json": {"data": []}}

        def run(): return {"chart": Chart()}
        """
    project.write({"experiments/a.py": source})
    absent = {"BROWSER_PATH": str(project.root / "absent")}
    assert "with Chrome or Chromium" in project.call("build", env=absent, status=1).stderr
    project.build(env=absent)
    assert "assets/charts/plotly.js" in project.files()
    assert "assets/charts/vega.js" not in project.files()
