PYTHON ?= python3
TREEBANK ?= sample
BIN := .venv/bin

# A UD treebank's files are named like en_ewt-ud-train.conllu.
split = $(or $(firstword $(wildcard $(TREEBANK)/*-ud-$(1).conllu)),$(error $(TREEBANK) has no *-ud-$(1).conllu))

.PHONY: demo test lint

demo: .venv/installed
	$(BIN)/spacy-hmm-perceptron train $(TREEBANK) --attrs all --output demo/model $(if $(LANGUAGE_CODE),--lang $(LANGUAGE_CODE))
	$(BIN)/spacy-hmm-perceptron evaluate demo/model $(TREEBANK) --report demo/report.html > demo/scores.txt
	$(BIN)/spacy-hmm-perceptron tag demo/model $(call split,test) --output demo/tagged.conllu
	head -n 12 demo/tagged.conllu

test: .venv/installed-dev
	$(BIN)/python -m pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: setup.cfg setup.py pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --no-compile --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
