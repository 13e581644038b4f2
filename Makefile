PYTHON ?= python3
BIN = .venv/bin
PEERS = .venv-peers/bin

.PHONY: run test lint pictures bench

run: .venv/ready
	$(BIN)/python binary_classification.py

test: .venv/ready
	$(BIN)/pytest

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

pictures: run
	$(BIN)/python docs/draw_pictures.py

bench: .venv/ready .venv-peers/ready
	$(BIN)/python -m benchmarks.training $(PEERS)/python
	$(BIN)/python -m benchmarks.commands
	$(BIN)/python -m benchmarks.functions
	$(PEERS)/python -m benchmarks.quality $(BIN)/bc-lab

.venv-peers/ready: benchmarks/requirements.txt
	$(PYTHON) -m venv .venv-peers
	$(PEERS)/pip install --quiet -r benchmarks/requirements.txt
	touch $@

.venv/ready: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt -e .
	touch $@
