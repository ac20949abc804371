PYTHON ?= python3
RUNS ?= 3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: site test lint bench

site: .venv/.has-labpress
	$(BIN)/python build.py

test: .venv/.has-test
	$(BIN)/python -m pytest -n auto

lint: .venv/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/.has-labpress
	$(BIN)/python -m benchmarks.peers --runs $(RUNS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.has-labpress: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e .
	$(BIN)/python -m compileall -q report
	touch $@

.venv/.has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[$*]'
	$(BIN)/python -m compileall -q report
	touch $@
