PYTHON ?= python3
export FOLDER ?= tests/cases
EXTRAS := s3,broker,google,rapidocr,tika,pst,7z,rar,heic,parquet
BIN := .venv/bin
DECLARATIONS := $(shell find src -name '*.pxd')
BUILD_INPUTS := pyproject.toml setup.py constraints.txt $(DECLARATIONS) $(DECLARATIONS:.pxd=.py)
INSTALL := $(BIN)/pip install -q -c constraints.txt --build-constraint constraints.txt

.PHONY: run scan test programs lint install develop check-wheel

# Some shells leave the ~ in FOLDER=~/archive as it is.
run scan: install
	@case "$$FOLDER" in "~/"*) FOLDER="$$HOME/$${FOLDER#??}" ;; esac; $(BIN)/ocrtriage $@ -- "$$FOLDER"

# Four workers, since browsers and servers keep some waiting. A file's tests share their fixtures.
test: lint programs
	$(BIN)/pytest -q -n 4 --dist loadfile

programs:
	for script in scripts/setup/*.sh; do bash "$$script" || exit 1; done

lint: develop
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed
	@bash scripts/setup/tesseract.sh || echo "Going on without some of Tesseract's data." >&2

develop: .venv/developing

check-wheel: develop programs
	bash scripts/check-wheel.sh

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: $(BUILD_INPUTS) | $(BIN)/pip
	@echo "Installing into .venv. Compiling takes a minute or two."
	@$(BIN)/pip install -q "pip>=25.3"
	$(INSTALL) -e ".[rapidocr,parquet]"
	@touch $@

# One install for both stamps, because each install compiles.
.venv/developing: $(BUILD_INPUTS) | $(BIN)/pip
	@$(BIN)/pip install -q "pip>=25.3"
	$(INSTALL) -e ".[$(EXTRAS)]" --group dev
	@touch $@ .venv/installed
