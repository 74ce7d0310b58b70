PYTHON ?= python3
FILE ?= assets/demo.txt
ENCODING ?= utf-8
BIN = .venv/bin
# Two processes with a thread each. The tests marked `threads` run apart, with torch's default.
PYTEST = OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile
OLDEST = .venv/oldest
# Quick tests that use every library between them.
OLDEST_TESTS = tests/test_stored_formats.py tests/test_neighbours.py tests/test_jobs.py \
	tests/test_patterns.py tests/test_given_trees.py tests/test_stimuli.py \
	tests/test_text_stays_text.py tests/with_transformers/test_weights.py \
	tests/test_analyses.py::test_the_words_of_a_tree_stay_text_in_a_page

.PHONY: demo test test-slow test-transformers test-wheel test-bounds lint docs install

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

# The oldest release of each library that setup.cfg admits. On Linux, that torch takes several GB.
test-bounds: $(OLDEST)/installed
	OMP_NUM_THREADS=1 $(OLDEST)/bin/python -m pytest -k "not killed" $(OLDEST_TESTS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy spacy_rnng scripts benchmarks setup.py

# The site, in site/. A broken link or a page outside the navigation fails the build.
docs: install
	$(BIN)/mkdocs build

install: .venv/installed

.venv/installed: requirements.txt setup.cfg setup.py $(wildcard spacy_rnng/native/*.[ch])
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet torch==2.13.0
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	touch $@

.venv/transformers/installed: requirements-transformers.txt .venv/installed
	$(BIN)/python -m pip install --quiet --upgrade --no-deps --target $(@D) -r $<
	touch $@

$(OLDEST)/installed: setup.cfg
	$(PYTHON) -m venv --clear $(OLDEST)
	sed -n 's/^  *\([a-z-]*\)>=\([0-9.]*\).*/\1==\2/p' setup.cfg > $(OLDEST)/bounds.txt
	grep -E '^(pytest|hypothesis)==' requirements.txt >> $(OLDEST)/bounds.txt
	$(OLDEST)/bin/python -m pip install --quiet --no-compile -r $(OLDEST)/bounds.txt -e .
	touch $@
