"""An output folder through failures at every step, and the files in it that are not ours."""

import errno
import hashlib
import itertools
import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from conftest import Project

from report.errors import BuildError, InputError
from report.project.audience import Audience
from report.publish.editions import open_editions
from report.publish.output import Output, Source
from report.publish.transaction import Transaction

PAGE = '<meta name="generator" content="labpress">'
OLD = {"index.html": f"{PAGE}1", "a/a.pdf": "1", "gone/tables/t.csv": "1", "gone/gone.pdf": "1"}
NEW = {"index.html": f"{PAGE}2", "a/a.pdf": "2", "b/figures/f.svg": "2"}


def publish(root, texts, audience=Audience.AUTHOR, overwrite=False):
    files = {
        name: Source(text.encode(), hashlib.sha256(text.encode()).hexdigest())
        for name, text in texts.items()
    }

    def add_to_history():
        with (root / "history").open("a") as file:
            file.write("line\n")
        os.replace(root / "history", root / "history")  # a step at which to fail afterwards

    with Transaction() as transaction:
        Output.open(root / "site", root, "build", audience, overwrite).update(files, transaction)
        transaction.append(root / "history", add_to_history)
        transaction.commit()


def tree(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def texts(project):
    return {name: data.decode() for name, data in project.files().items() if name[0] != "."}


def fail_at(patch, step, fail, after=False):
    """Call `fail` once, just before or after that many renames."""
    steps, rename = itertools.count(), os.replace

    def failing(source, target):
        is_due = next(steps) == step
        if is_due and not after:
            fail()
        rename(source, target)
        if is_due:
            fail()

    patch.setattr(os, "replace", failing)


def throw(error):
    raise error


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize("error", [OSError(errno.EROFS, "Read-only"), KeyboardInterrupt()])
def test_a_failure_at_any_step_leaves_site_and_history_as_they_were(project, error, after):
    publish(project.root, OLD)
    before = tree(project.root)
    for step in itertools.count():
        with pytest.MonkeyPatch.context() as patch:
            fail_at(patch, step, lambda: throw(error), after)
            try:
                publish(project.root, NEW)
                break
            except (BuildError, KeyboardInterrupt):
                assert tree(project.root) == before
    assert (step, texts(project)) == (8, NEW)
    assert not (project.root / "site/gone").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded")
@pytest.mark.parametrize("following", [OLD, NEW])
@pytest.mark.parametrize("step", range(7))
def test_after_a_kill_every_file_is_whole_and_the_next_build_finishes(project, step, following):
    publish(project.root, OLD)
    if not (child := os.fork()):
        try:
            fail_at(pytest.MonkeyPatch(), step, lambda: os._exit(9))
            publish(project.root, NEW)
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
    assert all(text in (OLD.get(name), NEW.get(name)) for name, text in texts(project).items())
    publish(project.root, following)
    assert texts(project) == following
    assert sorted(os.listdir(project.root)) == ["history", "site"]


@pytest.mark.parametrize("held", ["a.pdf", "gone.pdf"])
def test_a_pdf_held_open_on_windows_leaves_the_site(project, monkeypatch, held):
    publish(project.root, OLD)
    before, rename = tree(project.root), os.replace

    def as_on_windows(source, target):
        if held in (Path(source).name, Path(target).name):
            raise PermissionError(errno.EACCES, "Access is denied")
        rename(source, target)

    monkeypatch.setattr(os, "replace", as_on_windows)
    monkeypatch.setattr(os, "link", lambda *_, **__: throw(NotImplementedError()))
    with pytest.raises(BuildError, match=f"{held}: Access is denied. If it is open"):
        publish(project.root, NEW)
    assert tree(project.root) == before


@pytest.mark.parametrize("name", ["a/a.pdf", "gone/tables/t.csv", "b/figures/f.svg"])
def test_a_file_of_the_users_is_neither_replaced_nor_removed_unasked(project, name):
    publish(project.root, OLD)
    before = tree(project.write({f"site/{name}": "mine"}).root)
    with pytest.raises(InputError, match=Path(name).name):
        publish(project.root, NEW)
    assert tree(project.root) == before
    publish(project.root, NEW, overwrite=True)
    assert texts(project) == NEW


def test_a_handout_over_a_copied_site_leaves_none_of_its_results(project):
    answers = ["downloads/model.bin", "tables/used/t.csv", "figures/f.svg", "output-1.txt"]
    copied = {"index.html": PAGE, "a/index.html": PAGE} | {f"a/{name}": "6" for name in answers}
    project.write({f"site/{name}": text for name, text in copied.items()})
    publish(project.root, NEW, Audience.STUDENTS, overwrite=True)
    assert texts(project) == NEW


def test_the_last_copy_of_an_edition_is_not_pruned(project):
    publish(project.root, OLD | {"editions/a/2024-03-31T052300Z.pdf": "first"})
    site = Output.open(project.root / "site", project.root, "build", Audience.AUTHOR, False)
    with Transaction() as transaction, pytest.raises(InputError, match="last copy of an edition"):
        open_editions(project.root, {"a": None}).save(site, transaction)


def test_a_site_moves_with_its_project(project, tmp_path):
    publish(project.root, OLD)
    moved = Project(shutil.move(project.root, tmp_path / "moved"))
    publish(moved.root, NEW)
    assert texts(moved) == NEW


@pytest.mark.parametrize("values", [{"answer": 1}, {}])
def test_a_site_with_the_first_kind_of_list_is_still_ours(project, values):
    old = OLD | {"a/results.json": json.dumps({"values": values, "params": {}, "inputs": {}})}
    project.write({f"site/{name}": text for name, text in old.items()})
    project.write({"site/.labpress-files": json.dumps(sorted(old)), "site/CNAME": "mine"})
    if not values:
        with pytest.raises(InputError, match="was built with --handout"):
            publish(project.root, NEW)
    publish(project.root, NEW, Audience.AUTHOR if values else Audience.STUDENTS)
    assert texts(project) == NEW | {"CNAME": "mine"}
