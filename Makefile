PYTHON ?= python3
FOLDER ?= tests/cases
EXTRAS := s3,broker,copies,google,tika
BIN := .venv/bin
DECLARATIONS := $(shell find src -name '*.pxd')
COMPILED := $(DECLARATIONS) $(DECLARATIONS:.pxd=.py)

.PHONY: scan test lint install develop

scan: install
	$(BIN)/ocrtriage scan "$(FOLDER)"

test: lint
	for script in scripts/setup/*.sh; do bash "$$script" || exit 1; done
	$(BIN)/pytest -q -n 2

lint: develop
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed
	@bash scripts/setup/tesseract.sh || echo "Going on without Tesseract." >&2

develop: .venv/installed .venv/developing

$(BIN)/pip:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q "pip>=25.1"

.venv/installed: pyproject.toml setup.py $(COMPILED) | $(BIN)/pip
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/developing: pyproject.toml | .venv/installed
	$(BIN)/pip install -q -c constraints.txt -e ".[$(EXTRAS)]" --group dev
	touch $@
