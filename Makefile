PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo notebooks test test-slow lint bench install clean

demo: $(VENV)/.has-paipu
	$(BIN)/paipu demo

notebooks: $(VENV)/.has-paipu
	$(BIN)/jupyter lab notebooks

install: $(VENV)/.has-paipu

test: $(VENV)/.has-test
	$(BIN)/pytest -n 2 --dist loadfile

test-slow: $(VENV)/.has-test $(VENV)/.has-train $(VENV)/duckdb-1.4
	$(BIN)/pytest -m slow -n 2 --dist loadfile

lint: $(VENV)/.has-test $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/.has-bench
	$(BIN)/paipu bench

clean:
	rm -rf $(VENV) .mypy_cache .pytest_cache .ruff_cache

$(VENV)/.has-paipu: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "paipu needs Python 3.11 or later")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

# The tests read paipu's files with an older DuckDB too, which cannot share an environment with the one in use.
$(VENV)/duckdb-1.4: | $(VENV)/.has-paipu
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --target $@ 'duckdb==1.4.*'

$(VENV)/.has-%: $(VENV)/.has-paipu
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@
