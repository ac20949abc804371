"""Citations from a .bib file as reference managers write it."""

import re
from pathlib import Path

import pytest
from documents import page, seen

from report import InputError

BIB = r"""
% Exported by somebody@example.org
@string{jt = "Journal of Tests"}
@article{muller_a_2020,
    title = {The {DNA} of <b>old</b> \& new: 50% of $\alpha$},
    journaltitle = jt,
    author = {M{\"u}ller, J{\"o}rg and van der Berg, Ann},
    date = {2020-03},
    volume = 3, number = {2}, pages = {10--19},
    doi = {10.1000/a\_b},
    file = {Full Text:C\:\\Users\\me\\a.pdf:application/pdf},
}
@book{muller2020b, title={Zebras}, author={M\"uller, J. and Ann van der Berg}, year={2020},
    % publisher = {Left out},
    month = June, publisher={Press}}
@online{who, title = {A page}, author = {{World Health Organization}},
    url = {https://example.org/a?b=1&c=2},
    urldate = {2024-01-31}, year = {2021}}
@inproceedings{many, title={Crowds}, author={Ash, A and Birch, B and others},
    booktitle={Meeting}, year={2019}}
@misc{unused, title = {Never cited}}
"""
NUMERIC = """<style xmlns="http://purl.org/net/xbiblio/csl" class="in-text" version="1.0">
<citation><layout prefix="[" suffix="]" delimiter=", ">
<text variable="citation-number"/></layout></citation>
<bibliography second-field-align="flush"><layout>
<text variable="citation-number" suffix="."/><text variable="title"/>
</layout></bibliography></style>"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("refs.bib").write_text(BIB, "utf-8")
    Path("numeric.csl").write_text(NUMERIC)


def cited(template, **settings):
    return page(template, bibliography=("refs.bib",), **settings)


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("[@muller_a_2020, p. 4]", "(Müller and van der Berg, 2020, p. 4)"),
        (
            "[see *also* @who, ch. 2; @many]",
            "(Ash et al., 2019; see also World Health Organization, 2021, ch. 2)",
        ),
        (
            "@many [pp. 3-4] says, as @who.",
            "Ash et al. (2019, pp. 3–4) says, as World Health Organization (2021).",
        ),
        ("They say [-@many][-@who]", "They say (2019)(2021)"),
        (r"\citet{many}, \citep[see][5]{many}", "Ash et al. (2019), (see Ash et al., 2019, p. 5)"),
        (
            "[@muller2020b], [@muller_a_2020]",
            "(Müller and van der Berg, 2020b), (Müller and van der Berg, 2020a)",
        ),
    ],
)
def test_citations_read_as_in_pandoc(typed, shown):
    assert seen(cited(typed)).partition(" References")[0] == shown


def test_the_list_has_the_cited_works_and_each_citation_links_to_its_own():
    text = cited("[@who] [@muller_a_2020]\n\n## References\n\n## After")
    assert seen(text).partition("References ")[2] == (
        "Müller, J. and van der Berg, A. (2020) “The DNA of <b>old</b> & new: 50% of α”, "
        "Journal of Tests, 3(2), pp. 10–19. Available at: https://doi.org/10.1000/a_b. "
        "World Health Organization (2021) A page. Available at: https://example.org/a?b=1&c=2 "
        "(Accessed: January 31, 2024). 1 After"
    )
    assert set(re.findall('href="#([^"]*)', text)) == set(re.findall('<p id="([^"]*)', text))
    assert '<a href="https://doi.org/10.1000/a_b">' in text


def test_a_style_and_a_language_can_be_chosen():
    numbered = cited("@who and [@many; @who, p. 2]", citation_style="numeric.csl")
    assert (
        seen(numbered)
        == "World Health Organization [1] and [1, p. 2, 2] References 1. A page 2. Crowds"
    )
    assert seen(cited("[@muller2020b, p. 4]", language="de")).startswith(
        "(Müller und van der Berg, 2020, S. 4)"
    )


def test_a_handout_lists_no_work_that_only_a_solution_cites():
    assert "Crowds" not in cited("[@who]\n\n::: solution\n[@many]\n:::", handout=True)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("", 'templates/t.md:2: The bibliography has no key "mny". Did you mean "many"?'),
        ("@book{mny, title = {Open,\n year = 1999", "refs.bib:2"),
        ("@book{mny, author = {A, B, C, D}}", 'refs.bib:22: A name in "mny" has too many commas'),
        ("@book{mny, title={A}}\n@book{mny, title={B}}", 'refs.bib:23: The key "mny" is also'),
    ],
)
def test_a_bad_key_or_entry_is_refused_at_its_line(entry, message):
    Path("refs.bib").write_text(BIB + entry, "utf-8")
    with pytest.raises(InputError, match=re.escape(message)):
        cited("A\n[@mny]")
