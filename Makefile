PYTHON ?= python3.15
BIN := .venv/bin

.PHONY: run test check schemas bench frameworks

run: .venv/installed  ## Open the interview on a copy of the example, which the tests depend on
	@test -d .demo/evals || $(BIN)/evalwiz init --example --dir .demo/evals > /dev/null
	@$(BIN)/evalwiz add --dir .demo/evals

test: .venv/installed-dev  ## Run the tests
	$(BIN)/pytest -q -n auto

check: .venv/installed-dev  ## Style, types and layers; the example's lint and gate
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/evalwiz lint --strict --dir evals
	$(BIN)/evalwiz gate --strict --dir evals

schemas: .venv/installed  ## Write schemas/ from the models
	for name in case golden output; do $(BIN)/evalwiz schema $$name --dir schemas > schemas/$$name.schema.json; done

bench: .venv/installed-dev .venv-peer/installed .venv-mitmproxy/installed  ## Time evalwiz beside its peers
	$(BIN)/python -m compileall -q evalwiz
	$(BIN)/python tests/benchmarks/speed.py .venv-peer/bin/python $(SECTIONS)

frameworks: .venv/installed-dev .venv-frameworks/installed  ## Follow the README's loop on five frameworks
	$(BIN)/python -m tests.frameworks.loop .venv-frameworks/bin/python .venv-frameworks

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	$(BIN)/python -m compileall -q evalwiz
	touch $@

.venv/installed-dev: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e '.[dev]'
	$(BIN)/python -m compileall -q evalwiz
	touch $@ .venv/installed

.venv-peer/installed:
	$(PYTHON) -m venv .venv-peer
	.venv-peer/bin/pip install -q pydantic-evals
	touch $@

.venv-frameworks/installed:
	$(PYTHON) -m venv .venv-frameworks
	.venv-frameworks/bin/pip install -q 'pydantic-ai-slim[openai]' openai-agents 'langchain[openai]' anthropic
	npm install --silent --prefix .venv-frameworks ai @ai-sdk/openai zod
	touch $@

.venv-mitmproxy/installed:
	$(PYTHON) -m venv .venv-mitmproxy
	.venv-mitmproxy/bin/pip install -q mitmproxy
	touch $@
