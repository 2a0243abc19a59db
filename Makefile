PYTHON ?= python3
BIN := .venv/bin
TOO_OLD := gbt needs Python 3.14 or later. Name one, as in: make run PYTHON=python3.14

.PHONY: run test test-fast lint measure benchmarks lock

run: .venv/.run
	$(BIN)/gbt

test: .venv/.test node_modules
	$(BIN)/pytest

test-fast: .venv/.test
	$(BIN)/pytest --numprocesses auto --ignore tests/browser --ignore tests/hosting -m "not slow"

lint: .venv/.test node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

measure: .venv/.test
	$(BIN)/python -m benchmarks.load

benchmarks: .venv/.benchmarks

lock:
	uv pip compile pyproject.toml --extra exchange --universal --fork-strategy fewest --python-version 3.14 --no-annotate \
		--custom-compile-command "make lock" --output-file requirements.txt

.venv/.run: requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "$(TOO_OLD)")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt -e .
	touch $@

.venv/.test .venv/.benchmarks: .venv/.%: .venv/.run pyproject.toml
	$(BIN)/pip install --quiet -c requirements.txt -e ".[$*]"
	touch $@

node_modules: package-lock.json
	npm ci --silent
	touch $@
