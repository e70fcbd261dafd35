PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test test-browsers conformance lint lint-js lint-cs bench docs

demo: .venv/installed
	$(BIN)/fieldcraft compare tactician rusher

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadgroup -m "not browser"

# Needs Chromium, and Firefox with geckodriver.
test-browsers: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadgroup -m browser

# make test has 150 of these random programs.
conformance: .venv/installed-dev
	FIELDCRAFT_PROGRAMS=2000 $(BIN)/pytest tests/runtimes/test_conformance.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

lint-js: node_modules/installed editors/vscode/node_modules/installed
	npx tsc
	npx tsc --project tsconfig.runtimes.json
	npx tsc --project editors/vscode
	npx prettier --check --log-level warn "{src,runtimes,editors,examples,benchmarks,tests/runtimes}/**/*.{js,ts}"

# Between them, the two projects build all the C#. The configuration Lint runs the analyzers.
lint-cs:
	for project in runtimes/conformance/csharp examples/16_coin_raid; do \
	    dotnet build $$project --configuration Lint --disable-build-servers --verbosity quiet || exit; \
	done
	dotnet format whitespace runtimes --folder --verify-no-changes
	dotnet format whitespace examples/16_coin_raid --folder --verify-no-changes

bench: .venv/installed-bench node_modules/installed
	$(BIN)/python benchmarks/everything.py $(addprefix --map=,$(MAPS))

docs: .venv/installed-rl
	for game in ctf space; do \
	    page=docs/$$game-reference.md; introduction=$$(sed '/^## /,$$d' $$page); \
	    { printf '%s\n\n' "$$introduction"; $(BIN)/fieldcraft list words settings --markdown --game $$game; } > $$page; \
	done
	$(BIN)/python docs/api.py > docs/api.md
	$(BIN)/fieldcraft list --textmate > editors/vscode/bot.tmLanguage.json

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -c "import sys; sys.version_info >= (3, 11) or sys.exit('Fieldcraft needs Python 3.11+: make PYTHON=python3.11')"
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	touch $@

node_modules/installed: package.json
	npm install --no-package-lock --no-audit --no-fund --silent
	touch $@

editors/vscode/node_modules/installed: editors/vscode/package.json
	cd editors/vscode && npm install --no-audit --no-fund --silent
	touch $@

.venv/installed-%: .venv/installed
	$(INSTALL) --editable ".[$*]"
	touch $@
