PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint benchmarks lock

run: .venv/.run
	$(BIN)/streamlit run app.py

test: .venv/.test
	$(BIN)/pytest

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/.benchmarks

lock:
	uv pip compile pyproject.toml --universal --fork-strategy fewest --python-version 3.11 --no-annotate \
		--custom-compile-command "make lock" --output-file requirements.txt

.venv/.run: requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt -e .
	touch $@

.venv/.test .venv/.benchmarks: .venv/.%: .venv/.run pyproject.toml
	$(BIN)/pip install --quiet -c requirements.txt -e ".[$*]"
	touch $@
