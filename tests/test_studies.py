"""What holds for all three studies: their templates, their sources and their threads."""

import re
from pathlib import Path

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from experiments import bias_variance, gd_vs_sgd, housing_ridge

TEMPLATES = Path(__file__).parent.parent / "templates"
STUDIES = {"gd_vs_sgd": gd_vs_sgd, "bias_variance": bias_variance, "housing_ridge": housing_ridge}


def source(name):
    return (TEMPLATES / f"{name}.md").read_text("utf-8")


@pytest.mark.parametrize("name", [*STUDIES, "_holdouts", "_checks"])
def test_no_template_holds_a_threshold(name):
    code = re.findall(r"\{%.*?%\}|\{\{ .*? \}\}", source(name))
    comparisons = [piece for piece in code if re.search("[<>]", piece)]
    assert code
    assert [piece for piece in comparisons if not re.search(r"\w > 0 else", piece)] == []


def test_the_bibliography_holds_the_cited_works_and_no_other():
    listed = re.findall(r"@\w+\{(\w+),", (TEMPLATES / "references.bib").read_text("utf-8"))
    cited = {key for name in STUDIES for key in re.findall(r"@(\w+)", source(name))}
    assert sorted(cited) == listed


class Reached(Exception):
    pass


@pytest.mark.parametrize("study", STUDIES.values(), ids=STUDIES)
def test_a_study_computes_on_one_thread_whatever_is_on_offer(study, monkeypatch):
    def threads(*_):
        raise Reached({pool["num_threads"] for pool in threadpool_info()})

    monkeypatch.setattr(study, "conduct", threads)
    with threadpool_limits(4), pytest.raises(Reached, match=r"^\{1\}$"):
        study.run()
