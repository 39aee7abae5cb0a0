PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
OLDEST = .venv-oldest

.PHONY: demo test test-oldest lint check-install bench accuracy

demo: $(VENV)/with-
	$(BIN)/rejodds demo

test: $(VENV)/with-test
	$(BIN)/pytest -q -n auto

test-oldest: $(OLDEST)/ready
	$(OLDEST)/bin/pytest -q -n auto

lint: $(VENV)/with-test $(VENV)/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

check-install:
	PYTHON=$(PYTHON) bash .ci/check-install

accuracy: $(VENV)/with-bench
	$(BIN)/python -m benchmarks.accuracy

bench: $(VENV)/with-bench
	$(BIN)/python -m benchmarks $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# with-NAME stands for the package with its extra NAME, and with- for the package alone.
$(addprefix $(VENV)/with-,test lint bench) $(VENV)/with-: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e ".$(patsubst %,[%],$(@:$(VENV)/with-%=%))"
	touch $@

$(OLDEST)/ready: pyproject.toml
	$(PYTHON) -m venv $(OLDEST)
	$(OLDEST)/bin/pip install -q -e ".[test]" "pandas==2.2.3" "scipy==1.16.*"
	touch $@
