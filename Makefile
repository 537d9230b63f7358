# Any Python from 3.11 on. Name one with `make PYTHON=/path/to/python`.
PYTHON ?= $(shell for p in python3 python3.13 python3.12 python3.11 python; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin

.PHONY: demo test examples lint weights constraints

demo: .venv/installed
	$(BIN)/evalkit score datasets/support

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

# The examples in the README and the docs, and the notebooks.
examples: .venv/installed-dev
	$(BIN)/pytest -n 2 tests/examples.py $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Fits the local judge's built-in dimensions to their corpus.
weights: .venv/installed
	$(BIN)/python -m evalkit.learning.builtin_weights datasets/corpus

# Pins the newest versions that fit pyproject.toml.
constraints:
	$(PYTHON) -m venv --clear build/pins
	build/pins/bin/pip install --quiet -e '.[dev]'
	build/pins/bin/pip list --format=freeze --exclude evalkit --exclude pip --exclude setuptools > constraints.txt

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "evalkit needs Python 3.11 or newer" >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into .venv; the first time this takes a few minutes."
	$(BIN)/pip install --quiet -c constraints.txt -e .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into .venv; the first time this takes a few minutes."
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'
	@touch $@ .venv/installed
