PYTHON ?= python3
BIN = .venv/bin
PEERS = .venv-peers/bin
TABLES ?=

.PHONY: run test lint pictures bench bench-quick simulations

run: .venv/ready
	$(BIN)/python binary_classification.py

test: .venv/ready-to-test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

lint: .venv/ready-to-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

pictures: run
	$(BIN)/python docs/draw_pictures.py

bench: .venv/ready-to-test .venv-peers/ready
	$(BIN)/python -m benchmarks.training $(PEERS)/python
	$(BIN)/python -m benchmarks.commands $(PEERS)/python
	$(BIN)/python -m benchmarks.functions
	$(PEERS)/python -m benchmarks.quality $(BIN)/python
	for folder in $(TABLES); do $(PEERS)/python -m benchmarks.quality $(BIN)/python $$folder; done

simulations: .venv/ready
	$(BIN)/python -m benchmarks.simulations

bench-quick: .venv/ready .venv-peers/ready
	$(BIN)/python -m benchmarks.training $(PEERS)/python quick
	$(BIN)/python -m benchmarks.commands $(PEERS)/python quick

.venv-peers/ready: benchmarks/requirements.txt
	$(PYTHON) -m venv .venv-peers
	$(PEERS)/pip install --quiet -r benchmarks/requirements.txt
	touch $@

# Only what the two commands need, at the tested versions. A failed attempt is cleared away.
.venv/ready: requirements.txt pyproject.toml
	@$(PYTHON) .ci/check_python.py
	$(PYTHON) -m venv $(if $(wildcard $@),,--clear) .venv
	$(BIN)/pip install --quiet --constraint requirements.txt -e .
	touch $@

.venv/ready-to-test: .venv/ready
	$(BIN)/pip install --quiet -r requirements.txt
	touch $@
