PYTHON ?= python3
VENV ?= .venv
ifeq ($(OS),Windows_NT)
PYTHON := python
BIN := $(VENV)/Scripts
else
BIN := $(VENV)/bin
endif

.PHONY: demo test lint manual

demo: $(VENV)/installed
	$(BIN)/vestigia demo

test: $(VENV)/installed-dev
	$(BIN)/python -m pytest -n 2

lint: $(VENV)/installed-dev node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	npm run --silent lint

manual: $(VENV)/installed-dev
	$(BIN)/python -m mkdocs build

node_modules: package.json
	npm install --no-audit --no-fund

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -c "open('$@', 'w')"

$(VENV)/installed-dev: $(VENV)/installed
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	$(BIN)/python -c "open('$@', 'w')"
