"""The history: what it keeps, what it calls a change, and what it offers to templates."""

import json
import random

import pytest
from conftest import REPOSITORY, page_text

from report import InputError
from report.project.settings import Settings
from report.publish.history import read_entries, read_history
from report.render.site.jobs import WriteIndex
from report.results import Results, save_table

SAMPLES = [(REPOSITORY / f"tests/samples/history-{n}.jsonl").read_bytes() for n in (1, 2)]


class Publisher:
    """Publishes results to a history file, without running an experiment."""

    def __init__(self, folder):
        self.folder, self.file, self.count = folder, folder / "history.jsonl", 0

    def open(self):
        return read_history(self.file, pytest.fail)

    def results(self, values, table=None):
        self.count += 1
        (folder := self.folder / str(self.count)).mkdir()
        tables = {"t": save_table(folder, "t", [*table], [*table.values()])} if table else {}
        Results(values=values, tables=tables).save(folder)
        return folder

    def publish(self, values, table=None):
        """Returns whether that made a new edition."""
        history = self.open().updated({"a": self.results(values, table)})
        history.save()
        return bool(history.new)

    def page(self):
        (folder := self.folder / "site").mkdir()
        WriteIndex(Settings(), history=self.open().timeline()).perform(folder)
        return folder / "history.html"


@pytest.fixture
def publisher(tmp_path):
    return Publisher(tmp_path)


def test_a_stored_history_opens_whole_and_is_only_added_to(project):
    torn = b"".join(SAMPLES) + b'{"format": 2, "ti'
    experiment = "def run(): return {'level': 2.5, '_private': 1}"
    project.write({"history.jsonl": torn, "experiments/a.py": experiment})
    assert "damaged" in project.call("build", "--no-pdf", "--history", "history.jsonl").stderr
    project.build("--history", "history.jsonl")
    stored = (project.root / "history.jsonl").read_bytes()
    assert stored.startswith(torn + b"\n")
    added = json.loads(stored.removeprefix(torn))
    assert (added["format"], added["reports"]) == (2, {"a": {"level": 2.5}})
    text = page_text(project.root / "site/history.html")
    expected = ["November 3, 2026", "level 1.25 1.75", "Köln", "t 2 rows 3 rows", "level 2 2.5"]
    assert [part for part in expected if part not in text] == []


@pytest.mark.parametrize(
    ("content", "message"),
    [(b'{"format": 3, "time": ""}\n', "newer labpress"), (b"x,y\n", "not a history")],
)
def test_a_file_that_is_no_known_history_is_refused(publisher, content, message):
    publisher.file.write_bytes(content)
    with pytest.raises(InputError, match=message):
        publisher.open()


@pytest.mark.parametrize("sample", SAMPLES, ids=["format 1", "format 2"])
def test_damage_to_one_line_spares_the_others(publisher, sample):
    choose = random.Random(0)
    first, second = sample.splitlines(keepends=True)
    for _ in range(300):
        start, end = sorted(choose.sample(range(13, len(second)), 2))
        damaged = second[:start] + choose.randbytes(2) + second[end:]
        publisher.file.write_bytes(first + damaged + first)
        entries = read_entries(publisher.file, lambda _: None)
        assert entries[0] == entries[-1] == json.loads(first)
        assert read_history(publisher.file, lambda _: None).timeline()


def test_the_checksum_of_the_stored_sample_still_holds(publisher):
    publisher.file.write_bytes(SAMPLES[1])
    values = {"level": 2.0, "site": "Köln", "trace": [at / 8 for at in range(200)]}
    assert not publisher.publish(values, {"day": ["Mo", "Tu", "We"], "mm": [0.1 + 0.2, 4.5, 1.0]})


def test_any_edit_to_a_table_is_a_change_and_noise_is_none(publisher):
    choose = random.Random(0)
    table = {
        "name": [f"row {at}" for at in range(300)],
        "large": [choose.gauss(0, 1e12) for _ in range(300)],
        "small": [choose.gauss(0, 1e-9) for _ in range(300)],
    }
    assert publisher.publish({}, table)
    for _ in range(10):
        column, (one, other) = choose.choice(["large", "small"]), choose.sample(range(300), 2)
        noisy = [cell * (1 + choose.uniform(-1e-13, 1e-13)) for cell in table[column]]
        assert not publisher.publish({}, table | {column: noisy})
        table[column][one] *= 1 + 1e-6
        assert publisher.publish({}, table)
        table[column][one], table[column][other] = table[column][other], table[column][one]
        assert publisher.publish({}, table)
        table[column] = [2 * cell for cell in table[column]]
        assert publisher.publish({}, table)
        table["name"][one] += "!"
        assert publisher.publish({}, table)
    assert "t 300 rows 300 rows, changed" in page_text(publisher.page())


def test_a_long_array_is_noticed_and_takes_little_room(publisher):
    choose = random.Random(0)
    array = [choose.gauss(0, 1) for _ in range(20_000)]
    assert publisher.publish({"trace": array})
    assert not publisher.publish({"trace": [value * (1 + 1e-15) for value in array]})
    assert publisher.publish({"trace": [*array[:-1], array[-1] + 1e-4]})
    assert publisher.file.stat().st_size < 500


def test_noise_beside_a_real_change_is_neither_listed_nor_drawn(publisher):
    for week, steady in enumerate([0.3, 0.1 + 0.2, 0.3]):
        publisher.publish({"week": week, "steady": steady})
    page = publisher.page()
    assert page_text(page).count("steady") == 1
    assert 'points="0.0,10.0 50.0,10.0 100.0,10.0"' in page.read_text("utf-8")


def test_values_that_differ_never_read_alike(publisher):
    for level, pair in [(20.00001, [1.00001]), (12.5, [1.00002]), (20.00002, [1.00002])]:
        publisher.publish({"level": level, "pair": pair, "order_id": int(level * 1e5)})
    text = page_text(publisher.page())
    expected = ["20.00001 12.5", "12.5 20.00002", "[1.00001] [1.00002]", "1250000"]
    assert [part for part in expected if part not in text] == []


def test_the_previous_edition_is_the_last_that_differs(publisher):
    def previous(values):
        return publisher.open().previous("a", publisher.results(values))

    first, second = {"total": 5, "by": {"0.5": 1}}, {"total": 8, "by": {"0.5": 2}}
    assert previous(first) is None
    publisher.publish(first)
    assert previous(first) is None
    assert previous(second)["results"] == first
    publisher.publish(second)
    assert previous(second)["results"] == first
    publisher.publish(second | {"added": 1})
    assert previous(second | {"added": 1})["results"] == first | {"added": None}
    assert previous(first)["results"] == second


def test_moving_on_from_format_1_is_no_change(publisher):
    trace = [at / 7 for at in range(500)]
    lines = [
        {
            "format": 1,
            "time": f"2026-11-0{day}T05:00:00Z",
            "reports": {"a": values, "b": {"d": day}},
        }
        for day, values in enumerate([{"x": 1}, {"x": 1}, {"x": 2, "trace": trace}], 1)
    ]
    publisher.file.write_text("".join(json.dumps(line) + "\n" for line in lines))
    now = {"x": 2, "trace": trace}, {"mm": [1.5]}
    publisher.publish(*now)
    history = publisher.open()
    assert len(history.timeline(only={"a"})) == 2
    assert history.previous("a", publisher.results(*now)) == {
        "date": "2026-11-01",
        "results": {"x": 1, "trace": None},
    }


def test_a_template_shows_the_change_and_a_rebuild_keeps_it(project):
    project.write(
        {
            "report.toml": "[site]\nhistory = 'history.jsonl'",
            "history.jsonl": SAMPLES[0],
            "experiments/a.py": "def run(): return {'level': 2.5}",
            "templates/a.md": "Up {{ results.level - previous.results.level }} "
            "since {{ previous.date|date }}.",
        }
    )
    for flags in ([], ["--force"]):
        project.build(*flags)
        assert "Up 0.75 since November 3, 2026." in project.report("a").text
