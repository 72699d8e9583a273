# Every target sets up what it needs in .venv. RUN is put before commands that start Ray, such as a sandbox.
PYTHON ?= python3
RUN ?=
BIN := .venv/bin
UV := .uv/bin/uv
EXPERIMENT = $(RUN) $(BIN)/python -m experiments $@ $(if $(DATA),--data $(DATA)) $(ARGS)

.PHONY: setup demo test lint bench scale tuning-paper labels-paper quality search

setup: .venv/ready

# uv finds or fetches the Python that .python-version names: the newest that Ray is built for.
$(UV):
	$(PYTHON) -m venv .uv
	.uv/bin/pip install --quiet uv

.venv/ready: .python-version pyproject.toml uv.lock | $(UV)
	$(UV) sync --frozen --inexact
	touch $@

.venv/peers: .venv/ready
	$(UV) sync --frozen --inexact --group peers
	touch $@

demo: setup
	$(RUN) $(BIN)/ctc-ray tune examples/news.csv --tag-separator / --by paper --address local --out demo --overwrite

test: setup
	$(RUN) $(BIN)/python -m pytest $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

scale tuning-paper labels-paper search: setup
	$(EXPERIMENT)

bench quality: .venv/peers
	$(EXPERIMENT)
