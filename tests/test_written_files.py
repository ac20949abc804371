"""Files that an experiment writes are its outputs."""

DRAWS = """
    import time
    def run(*, n: int = 1):
        open("plot.svg", "w").write(f'<svg xmlns="http://www.w3.org/2000/svg" id="n{n}"/>')
        time.sleep(0.2)  # long enough for the others to overwrite it
        return {"n": n}
    """
CLEANS = """
    from pathlib import Path
    def run(*, mark: str = ""):
        Path("data/clean").write_text(Path("data/raw").read_text() + mark)
        return {}
    """
READS = "def run(): return {'text': open('data/clean').read()}"


def test_each_report_shows_the_file_that_it_wrote_and_a_deleted_one_comes_back(project):
    project.write({"experiments/a.py": DRAWS, "templates/a.md": "# A\n\n![Plot](plot.svg)\n"})
    project.write(
        {"report.toml": "[reports.a]\neach = 'rows.csv'", "rows.csv": "name,n\nx,1\ny,2\nz,3"}
    )

    def shown():
        return [project.files()[f"a-{row}/files/plot.svg"][-5:-3] for row in "xyz"]

    project.build()
    assert shown() == [b"n1", b"n2", b"n3"]
    project.call("run", "a", "--n", "9", "--no-pdf")
    assert project.build() == {}
    assert shown() == [b"n1", b"n2", b"n3"]
    (project.root / "plot.svg").unlink()
    assert set(project.build().values()) == {"plot.svg, which it writes, is gone"}
    assert (project.root / "plot.svg").exists()
    assert shown() == [b"n1", b"n2", b"n3"]


def test_a_reader_is_as_current_as_its_writer_or_the_build_names_both(project):
    project.write({"experiments/a.py": READS, "experiments/z.py": CLEANS})
    project.write({"data/raw": "1", "data/clean": "0"}).build("--jobs", "1")
    assert project.report("a").values == {"text": "1"}
    project.write({"data/raw": "2"}).build()
    assert project.report("a").values == {"text": "2"}

    project.call("run", "z", "--mark", "!", "--no-pdf")
    assert "a reads data/clean, which z writes" in project.refused(status=1)
    assert project.report("a").values == {"text": "2"}


def test_two_reports_that_feed_each_other_stop_the_build(project):
    source = "def run():\n    open('{}', 'w').write(open('{}').read() + '.')\n    return {{}}"
    project.write(
        {"experiments/a.py": source.format("x", "y"), "experiments/b.py": source.format("y", "x")}
    )
    assert "keep changing each other" in project.write({"x": "", "y": ""}).refused(
        "--jobs", "1", status=1
    )


def test_reading_the_site_stops_the_build(project):
    project.write({"experiments/a.py": "def run(): return {'n': 1}"}).build()
    project.write(
        {"experiments/b.py": "def run(): return {'a': open('site/a/results.json').read()}"}
    )
    assert "b reads site/a/results.json" in project.refused()


def test_verify_leaves_written_files_alone(project):
    source = """
        import os, random
        def run():
            open("model", "w").write(str(random.random()))
            open("log", "a").write("ran")
            open(f"run-{os.getpid()}", "w").close()
            return {"n": 1}
        """
    project.write({"experiments/a.py": source}).build()

    def files():
        return {
            f.name: (f.read_bytes(), f.stat().st_mtime_ns)
            for f in project.root.iterdir()
            if f.is_file()
        }

    before = files()
    project.call("verify")
    assert files() == before
