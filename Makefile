PYTHON ?= python3
BIN := .venv/bin
UV := $(shell command -v uv)
INSTALL := $(if $(UV),$(UV) pip install --quiet --python $(BIN)/python,$(BIN)/python -m pip install --quiet)
NPM := $(shell command -v npm)
CLIENTS := tests/clients
FORGE := tests/forge
SSO := tests/sso
RELAY := tests/relay
MARKED := not long
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder -rfEs -m "$(MARKED)"

# uv compiles nothing as it installs, so with this set each process that a test starts would compile all it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-long clients openapi provider relay console setup lint lint-python lint-console generate release upgrade lock

demo: setup
	$(BIN)/mycelium demo

ifneq ($(NPM),)
test: setup clients openapi provider relay
	$(PYTEST)
else
test: setup
	$(PYTEST) --ignore $(CLIENTS)
	@echo "Left out: $(CLIENTS), the tests that run the real Claude Code and Codex. They need npm, which comes with Node."
endif

test-long:
	$(MAKE) test MARKED=long

clients: $(CLIENTS)/node_modules/installed

openapi: $(FORGE)/node_modules/installed

provider: $(SSO)/node_modules/installed

relay: $(RELAY)/node_modules/installed

tests/%/node_modules/installed: tests/%/package.json
	@echo "Installing what $< lists, for the tests only."
	@npm install --prefix tests/$* --no-package-lock --ignore-scripts --no-audit --no-fund --loglevel error
	@touch $@

setup: .venv/installed
	@$(BIN)/python console/bundle.py

# As `setup` does it, but a failure is an error.
console:
	@$(PYTHON) console/bundle.py --required

.venv/installed: pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))' || \
		{ echo "Mycelium needs Python 3.11 to 3.13. Name one, as in: make PYTHON=python3.12"; exit 1; }
	@echo "Installing into .venv. The first time takes a few minutes."
	@test -x $(BIN)/python || $(if $(UV),$(UV) venv --quiet --seed --python $(PYTHON),$(PYTHON) -m venv) .venv
	@$(INSTALL) -r requirements.lock
	@$(INSTALL) --no-deps -e .
	@touch $@

lint: lint-python lint-console

lint-python: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --package tools.client_generator
	$(BIN)/lint-imports

lint-console: setup
ifneq ($(NPM),)
	npm run --silent --prefix console lint
endif

# Rewrites the committed files that are made from the code. Tests fail when they are stale.
# The client comes first, because the second command imports it.
generate: setup
	$(BIN)/python -m tools.client_generator
	$(BIN)/python -m tests.support.generated

# Records this version's interfaces and a sample of its data, which every later version is tested against.
release: generate
	$(BIN)/python -m tests.releases.freeze

# Installs each earlier release from its commit, and tests its data and its programs against this version.
upgrade: setup
	$(BIN)/pytest tests/releases/upgrade/check.py

# Needs uv.
lock:
	uv pip compile --quiet pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate -o requirements.lock
