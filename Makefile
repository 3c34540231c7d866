# Every target does its own set-up. Needs Python 3.11+, git and make; `inspect` also needs npm.

VENV ?= .venv
PYTHON ?= $(shell for python in python3 python python3.14 python3.13 python3.12 python3.11; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done)
PYTEST_ARGS ?= -n auto
CLONES ?= .tools/clones

ifeq ($(OS),Windows_NT)
BIN := $(VENV)/Scripts
INSTALLED := $(BIN)/mcp-memory.exe
else
BIN := $(VENV)/bin
INSTALLED := $(BIN)/mcp-memory
endif

INSPECTOR_VERSION := 2.12.0
INSPECTOR := .tools/inspector-$(INSPECTOR_VERSION)
# Holds claude_rig.py and agent_rig.py, which run the clients against a scripted model. They are not in this repository.
RIGS ?= ../shared/tools
PWSH ?= $(or $(shell command -v pwsh),$(abspath $(wildcard .tools/powershell/bin/pwsh)))

.PHONY: help test test-slow demo check inspect install-check bench e2e browser mutants fuzz reference

help: ## list these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "make %-14s %s\n", $$1, $$2 }' Makefile

# The tests start the product hundreds of times, which is slow where PYTHONDONTWRITEBYTECODE is set.
test: $(INSTALLED) ## run the tests
	@$(BIN)/python -m compileall -q mcp_memory
	$(BIN)/python -m pytest -m "not slow" $(PYTEST_ARGS)

test-slow: $(INSTALLED) ## run the tests that start many processes, which `test` leaves out
	@$(BIN)/python -m compileall -q mcp_memory
	$(BIN)/python -m pytest -m slow $(PYTEST_ARGS)

demo: $(INSTALLED) ## show rules, a note and a guard at work in a scratch monorepo
	@$(BIN)/python -m scripts.demo

check: $(INSTALLED) ## check style, types, layers and this project's own rules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/mcp-memory lint

inspect: $(INSTALLED) $(INSPECTOR)/installed ## call every tool from MCP Inspector, with the protocol's 2025 and 2026 revisions
	$(BIN)/python -m scripts.inspector $(INSPECTOR)/node_modules/.bin

install-check: $(INSTALLED) ## install from a wheel and from a git URL, and serve from each
	$(BIN)/python -m scripts.install_check

e2e: $(INSTALLED) ## run the hooks in five real clients, and in PowerShell
	PWSH="$(PWSH)" $(BIN)/python -m pytest $(PYTEST_ARGS) -rs e2e/test_powershell.py
ifeq ($(wildcard $(RIGS)/agent_rig.py),)
	@echo "Skipped the clients: no test rigs in $(RIGS). Name their folder with RIGS=path."
else
	@$(BIN)/python -m compileall -q mcp_memory
	$(BIN)/python -m e2e.clients.drivers
	RIGS=$(RIGS) $(BIN)/python -m pytest $(PYTEST_ARGS) -rs e2e/clients
endif

browser: $(INSTALLED) ## drive the review page in headless Chromium
	$(BIN)/python -m pytest $(PYTEST_ARGS) -rs e2e/page

mutants: $(INSTALLED) ## take out each scope and privacy check, and see the leak test fail
	$(BIN)/python -m scripts.mutants

fuzz: $(INSTALLED) ## fuzz the parsers; FUZZ_ARGS=--help lists the options
	$(BIN)/python -m scripts.fuzz $(FUZZ_ARGS)

reference: $(INSTALLED) ## rewrite the generated part of docs/reference.md
	$(BIN)/python -m scripts.reference

bench: $(INSTALLED) ## measure speed, memory and search; the question sets' repositories are cloned into CLONES
	$(BIN)/python -m bench $(BENCH_ARGS)
	$(BIN)/python -m bench.staleness
	$(BIN)/python -m bench.quality --clones $(CLONES)
	$(BIN)/python -m bench.screening

# An environment named with VENV= belongs to the caller: it is set up once, then left alone.
$(INSTALLED): $(if $(filter file,$(origin VENV)),pyproject.toml)
	$(or $(PYTHON),$(error No Python 3.11 or later found; name one with PYTHON=/path/to/python)) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e ".[dev]"
	@touch $@

$(INSPECTOR)/installed:
	npm install --prefix $(INSPECTOR) --no-package-lock --no-audit --no-fund --loglevel=error \
		@modelcontextprotocol/inspector@$(INSPECTOR_VERSION)
	@touch $@
