PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint test-install

demo: .venv/base
	$(BIN)/askroute demo

# One thread a worker: threads that wait for a core spin, and would double the time.
test: .venv/everything
	OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --dist loadfile $(ARGS)

lint: .venv/everything
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The base package as a user gets it. No extra holds its dependencies back, or supplies one that it forgot.
test-install:
	folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && $(PYTHON) -m venv "$$folder" && cd "$$folder" \
	&& bin/pip install --quiet --no-compile "$(CURDIR)" && bin/askroute demo && bin/askroute demo --language ko

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -e .
	touch $@

# torch goes first, at the version that the tests are known to pass with.
.venv/everything: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet torch==2.13.0
	$(BIN)/pip install --quiet -e '.[train,report,serve,cluster,dev]'
	touch $@ .venv/base
