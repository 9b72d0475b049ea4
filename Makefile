# Needs only Python 3.11+, git and make: uv is installed into .uv on first use.
PYTHON ?= python3
UV := .uv/bin/uv
RUN := $(UV) run --locked

.PHONY: serve test test-postgres walks lint install

serve: $(UV)
	$(RUN) swarmweb serve $(ARGS)

test: $(UV)
	$(RUN) pytest -n auto --dist worksteal $(ARGS)

test-postgres: $(UV)
	$(RUN) python -m tests.on_postgres -n auto --dist worksteal $(ARGS)

walks: $(UV)
	$(RUN) python -m tests.walks $(ARGS)

lint: $(UV)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

install: $(UV)
	$(UV) sync --locked

$(UV):
	$(PYTHON) -m venv .uv
	.uv/bin/python -m pip install --quiet uv
