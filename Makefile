PYTHON ?= python3
SCM_REFERENCE_DATA ?= ../shared/data
BIN = .venv/bin

.PHONY: demo test test-slow lint results refit

demo: .venv/.installed
	$(BIN)/scm simulate experiments/transposed_letters.yaml

test: .venv/.installed-dev
	$(BIN)/python -m pytest -n auto --dist worksteal

test-slow: .venv/.installed-dev
	$(BIN)/python -m pytest -n auto -m slow

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

results: .venv/.installed
	$(BIN)/python -m scm.reproduction
	$(BIN)/scm reproduce --models all --check --out results/paper

refit: .venv/.installed
	$(BIN)/python tools/fit_scm_rt.py $(SCM_REFERENCE_DATA)
	$(BIN)/python tools/build_fingerprints.py $(SCM_REFERENCE_DATA)
	$(BIN)/python tools/build_comparison.py $(SCM_REFERENCE_DATA)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/.installed
