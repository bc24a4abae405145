PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test unserved-tests quick lint bench

run: .venv/.run
	$(BIN)/rejectcore app $(ARGS)

# The workers fill the cores already, so the numerical libraries get one thread each. Many tests
# start the command, which would compile the package anew each time without its bytecode.
PYTEST := PYTHONDONTWRITEBYTECODE= OMP_NUM_THREADS=1 $(BIN)/pytest
IN_PARALLEL := --numprocesses auto --dist worksteal

test: lint
	@bash .ci/test

unserved-tests:
	$(PYTEST) --quick $(IN_PARALLEL) $(ARGS)

quick: lint
	$(PYTEST) --quick $(IN_PARALLEL) -m "not slow" $(ARGS)

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.bench
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

.venv/.test: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e ".[dev]"
	touch $@

.venv/.bench: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e ".[dev,bench]"
	touch $@
