# Each target makes the environment that it needs. PYTHON may be 3.14 or later.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile --editable
BENCHMARKS := $(filter-out timing __init__,$(basename $(notdir $(wildcard benchmarks/*.py))))

.PHONY: demo test smoke check bench

demo: $(VENV)/installed
	@mkdir -p build
	$(BIN)/chaostat generate henon -n 3000 --noise 0.02 --bits 8 -o build/example.csv
	$(BIN)/chaostat analyze build/example.csv --report build/example.html

test: $(VENV)/installed-dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q --numprocesses auto --maxprocesses 4 --dist loadfile

smoke: $(VENV)/installed-dev
	$(BIN)/pytest -q -rs tests/io/test_formats.py tests/analysis/test_saving.py

check: $(VENV)/installed-dev
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/installed-bench
	@for name in $(BENCHMARKS); do $(BIN)/python -m benchmarks.$$name || exit; done

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 14) or sys.exit("chaostat needs Python 3.14 or later. Try: make PYTHON=python3.14")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/pip
	$(INSTALL) .
	@touch $@

$(VENV)/installed-%: pyproject.toml | $(BIN)/pip
	$(INSTALL) '.[$*]'
	@touch $@
