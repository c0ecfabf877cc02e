PYTHON ?= python3
OLDEST_PYTHON ?= python3.11
CORES ?= all
export PATH := $(CURDIR)/.venv/bin:$(PATH)
BIN := .venv/bin
unexport PYTHONDONTWRITEBYTECODE  # or each of hundreds of jobs compiles the package again

.PHONY: run setup lint test test-quick test-long test-oldest test-cluster test-conda bench bench-quality bench-rules bench-components bench-replication reproduction keys pins

run: setup
	@$(BIN)/python -m tools.make --cores $(CORES) all example

setup: .venv/ready

.venv/ready: pyproject.toml envs/requirements.txt envs/requirements-dev.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r envs/requirements.txt -r envs/requirements-dev.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

test-quick: lint
	$(BIN)/pytest --numprocesses 2 -m "not workflow" --dist loadgroup

# The reproduction among the tests runs in an empty folder of its own, so results/ is untouched.
test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

test-long: setup
	SPARSENMF_DRAW_FIGURES=1 $(BIN)/pytest --numprocesses 2 -m long

OLDEST := .venv/oldest
$(OLDEST)/ready: pyproject.toml tests/deployment/oldest.txt envs/requirements-dev.txt
	$(OLDEST_PYTHON) -m venv --clear $(OLDEST)
	$(OLDEST)/bin/pip install --quiet -r tests/deployment/oldest.txt -c envs/requirements-dev.txt \
		editables hatchling hypothesis playwright pytest pytest-xdist websockets
	$(OLDEST)/bin/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

# scikit-learn 1.6 cannot even list its checks of an estimator unless SciPy is in a special mode.
test-oldest: $(OLDEST)/ready
	$(OLDEST)/bin/pytest --numprocesses 2 --dist loadgroup -m oldest --ignore tests/test_estimator.py

test-cluster: setup
	tests/deployment/slurm.sh

test-conda: setup
	tests/deployment/conda.sh

# The Python peers get an environment of their own. One that will not install is reported absent.
.venv/peers/ready: | setup
	$(PYTHON) -m venv .venv/peers
	-.venv/peers/bin/pip install --quiet scipy nmf-rs
	-.venv/peers/bin/pip install --quiet cnmf scanpy igraph harmonypy
	$(PYTHON) -m venv .venv/signatures
	-.venv/signatures/bin/pip install --quiet SigProfilerAssignment==1.1.5
	touch $@

bench: .venv/peers/ready
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.limits
	$(BIN)/python -m benchmarks.accelerated_kl
	$(BIN)/python -m benchmarks.scale
	$(BIN)/python -m benchmarks.job_memory
	$(BIN)/python -m benchmarks.whole_job
	$(BIN)/python -m benchmarks.interfaces

bench-quality: .venv/peers/ready
	$(BIN)/python -m benchmarks.quality --aside
	$(BIN)/python -m benchmarks.components --aside --cnmf

bench-rules: setup
	$(BIN)/python -m benchmarks.ablation
	$(BIN)/python -m benchmarks.evidence
	$(BIN)/python -m benchmarks.halves --aside
	$(BIN)/python -m benchmarks.cohorts --aside
	$(BIN)/python -m benchmarks.shards --aside

bench-components: .venv/peers/ready
	$(BIN)/python -m benchmarks.rank
	$(BIN)/python -m benchmarks.programs
	$(BIN)/python -m benchmarks.coherence
	$(BIN)/python -m benchmarks.signatures

bench-replication: setup
	for values in logged unlogged; do \
		$(BIN)/snakemake results/compare.tsv --cores $(CORES) --configfile benchmarks/replication/$$values.yaml && \
		cp results/compare.tsv docs/reproduction/replication_$$values.tsv || exit; \
	done

# Needs Graphviz, for the picture of the rules.
reproduction: setup
	@$(BIN)/python -m tools.make --cores $(CORES) papers
	$(BIN)/python -m tools.reproduction_page

keys: setup
	$(BIN)/python -m tools.typed_keys

# Needs uv. The files name no package index.
PIN := uv pip compile --quiet pyproject.toml --python-version 3.11 --no-header --no-annotate
pins:
	$(PIN) --universal --extra cluster --output-file envs/requirements.txt
	$(PIN) --universal --all-extras --constraint envs/requirements.txt | grep -vxFf envs/requirements.txt > envs/requirements-dev.txt
	$(PIN) --resolution lowest-direct > tests/deployment/oldest.txt
