# Needs only Python 3.11+, git and make: uv is installed into .uv on first use.
PYTHON ?= python3
UV := .uv/bin/uv
# Checking every file's bytecode takes seconds, so only an install does that.
RUN := $(UV) run --locked --no-compile-bytecode

.PHONY: serve test test-postgres walks lint install

serve: $(UV) .venv
	$(RUN) swarmweb serve $(ARGS)

test: $(UV) .venv
	$(RUN) pytest -n auto --dist worksteal $(ARGS)

test-postgres: $(UV) .venv
	$(RUN) python -m tests.on_postgres -n auto --dist worksteal $(ARGS)

walks: $(UV) .venv
	$(RUN) python -m tests.walks $(ARGS)

lint: $(UV) .venv
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

install .venv: | $(UV)
	$(UV) sync --locked

$(UV):
	$(PYTHON) -m venv .uv
	.uv/bin/python -m pip install --quiet uv
