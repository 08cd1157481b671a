PYTHON ?= python3
BIN := .venv/bin
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock
# The demo, the tests and the benchmarks start `remit` many times, and each start would compile it anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-hosts lint bench lock

demo: .venv/runtime
	@$(BIN)/remit demo

test: .venv/dev
	$(BIN)/pytest --numprocesses auto --dist worksteal

# The real agent programs, against a scripted model. Linux only; needs npm, unshare, ip, bubblewrap and socat.
HOSTS_DIR ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/remit/hosts
HOSTS ?= @anthropic-ai/claude-code-linux-$(shell node --print process.arch) @openai/codex @google/gemini-cli

test-hosts: .venv/dev
	npm install --prefix "$(HOSTS_DIR)" --no-audit --no-fund --loglevel error $(HOSTS)
	HOSTS_DIR="$(abspath $(HOSTS_DIR))" $(BIN)/pytest tests/hosts

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=.links $(BIN)/lint-imports

# Remit is installed as users have it. An editable install slows the import floor, and so flatters each ratio to it.
bench: BIN := .venv/bench/bin
bench: | $(BIN)/python
	$(PYTHON) -m venv .venv/bench
	$(INSTALL) '.[dev]'
	$(BIN)/python -m benchmarks $(BENCH)

# Needs uv, which nothing else here does.
lock:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --no-header --no-annotate \
		--output-file requirements.lock

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit("Remit needs Python 3.11 or later: make PYTHON=..." if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/runtime: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

# pip would compile on one core, and the packages' own tests too.
.venv/dev: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) --no-compile --editable '.[postgres,dev]'
	-@$(BIN)/python -m compileall -qq -j 0 -x '/tests/' .venv/lib adapters domain projections scheduler service
	@touch $@ .venv/runtime
