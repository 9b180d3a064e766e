PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup run test lint

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev,dashboard,dask,launchers,transformers]'
	touch $@

run: setup
	$(BIN)/python train.py model=gac

test: setup
	$(BIN)/python -m pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
