PYTHON ?= python3
VENV ?= .venv
ifeq ($(OS),Windows_NT)
PYTHON := python
BIN := $(VENV)/Scripts
else
BIN := $(VENV)/bin
endif

# Without cached bytecode, every command that a test starts would compile its libraries again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint manual wheel lowest windows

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

wheel: $(VENV)/installed-dev
	$(BIN)/uv build --quiet --wheel --clear --out-dir build/wheel

# The wheel, with the oldest version that pyproject.toml allows of each dependency.
lowest: wheel
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python build/lowest
	$(BIN)/uv pip install --quiet --python build/lowest --resolution lowest-direct -r pyproject.toml build/wheel/*.whl
	$(BIN)/python tools/try_installed.py build/lowest/$(notdir $(BIN))/vestigia

# A folder that installs on Windows with no network. It needs micromamba.
windows: wheel
	$(BIN)/python tools/windows/make_folder.py build/wheel/*.whl dist/vestigia-windows

node_modules: package.json
	npm install --no-audit --no-fund

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -c "open('$@', 'w')"

# uv installs these many packages several times as fast as pip.
$(VENV)/installed-dev: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable ".[dev]"
	$(BIN)/python -c "open('$(VENV)/installed', 'w'); open('$@', 'w')"
