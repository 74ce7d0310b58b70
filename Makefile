PYTHON ?= python3
FILE ?= assets/demo.txt
ENCODING ?= utf-8
BIN = .venv/bin
# Two processes with a thread each. The tests marked `threads` run apart, with torch's default.
PYTEST = OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile

.PHONY: demo test test-slow test-transformers test-wheel lint docs install

demo: install
	@$(BIN)/python -m scripts.demo "$(FILE)" --encoding "$(ENCODING)"

test: install
	$(PYTEST) -m "not slow and not threads"
	$(BIN)/python -m pytest -m threads

# Whole workflows, and whatever else starts processes or trains for long.
test-slow: install
	$(PYTEST) -m slow

# spacy-transformers slows down every `spacy.blank`, so it stays off the usual path.
test-transformers: install .venv/transformers/installed
	PYTHONPATH="$(CURDIR)/.venv/transformers" $(BIN)/python -m pytest tests/with_transformers

test-wheel: install
	tests/check_wheel.sh

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy spacy_rnng scripts benchmarks setup.py

# The site, in site/. A broken link or a page outside the navigation fails the build.
docs: install
	$(BIN)/mkdocs build

install: .venv/installed

.venv/installed: requirements.txt setup.cfg
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet torch==2.13.0
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	touch $@

.venv/transformers/installed: requirements-transformers.txt .venv/installed
	$(BIN)/python -m pip install --quiet --upgrade --no-deps --target $(@D) -r $<
	touch $@
