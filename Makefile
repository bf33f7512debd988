PYTHON ?= python3
BIN = .venv/bin
# --only-binary: a dependency that has no wheel is an immediate error, and is never compiled.
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check \
	--only-binary :all: --constraint constraints.txt
# A checkout with a course.toml builds that course.
BUILD_OPTIONS ?= $(addprefix --course ,$(wildcard course.toml))
PYTEST = $(BIN)/python -m pytest --numprocesses auto

.PHONY: serve build test test-unit lint browser-matplotlib seeds faults

serve: .venv/installed
	@$(BIN)/condmean serve $(BUILD_OPTIONS)

build: .venv/installed
	@$(BIN)/condmean build $(BUILD_OPTIONS)

# Tests start many interpreters, and each would compile the sources if it may not write bytecode.
test: .venv/installed-for-tests node_modules/.package-lock.json
	@$(BIN)/python -m compileall -q src tools
	$(PYTEST)

test-unit: .venv/installed-for-tests
	$(PYTEST) tests/unit src README.md

lint: .venv/installed-for-tests node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx --no-install biome ci .

browser-matplotlib: .venv/installed-for-tests
	@$(BIN)/python -m tools.browser_matplotlib

seeds: .venv/installed
	$(BIN)/python -m tools.seed_sweep

faults: .venv/installed
	$(BIN)/python -m tools.mutation_testing

# An environment made by an older Python is replaced.
.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and \
	  "error: Python 3.15 or later is needed. Name one, as in: make serve PYTHON=python3.15")'
	@$(BIN)/python -c 'import pip, sys; sys.exit(sys.version_info < (3, 15))' 2>/dev/null || \
	  $(PYTHON) -m venv --clear .venv
	@echo "Installing condmean and its dependencies into .venv."
	@$(INSTALL) --editable .
	@touch $@

.venv/installed-for-tests: .venv/installed
	@echo "Installing the development tools into .venv."
	@$(INSTALL) --editable ".[test]"
	@touch $@

node_modules/.package-lock.json: package.json package-lock.json
	@npm ci --silent --ignore-scripts --no-audit --no-fund
