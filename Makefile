PYTHON ?= python3
PYTEST = -m pytest --numprocesses=4 --dist=loadgroup --no-loadscope-reorder --durations=10
CHOSEN = not long
ON_OLDEST = controller or (host_code and not long)
LINTERS = lint-ansible lint-package lint-python
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: help demo demo-node test test-oldest test-all quick lint $(LINTERS) build bench docs lab lab-down pins venv system environments

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 13

demo: venv ## Check a flawed site, then apply the example site and reclaim devices on a throw-away cloud
	@.venv/bin/python -m tests.demo

demo-node: venv ## As root: boot a guest on a sealed compute node, serve its metadata, and name its disks
	@.venv/bin/python -m tests.node.story

test: venv ## Run the linters, the unit and live tests with a sample of each sweep, and molecule
	@$(MAKE) --no-print-directory --jobs=3 --output-sync $(LINTERS) system environments
	.venv/bin/python $(PYTEST) -m "$(CHOSEN)"

test-oldest: venv system environments ## Run the roles and the unit tests on the oldest ansible-core, with hosts on Python 3.9
	@$(PYTHON) -m tests.environment host
	@$(PYTHON) -m tests.environment system oldest
	OLDEST_HOSTS=1 CONTROLLER=oldest .venv/bin/python $(PYTEST) -m "$(ON_OLDEST)" tests/integration
	.cache/venv-oldest/bin/python $(PYTEST) tests/unit

test-all: ## Run both of those with the full sweeps and the long scenarios, and the first and the newest ansible-core
	@FULL_SWEEPS=1 $(MAKE) --no-print-directory test test-oldest CHOSEN="long or not long" ON_OLDEST="controller or host_code or playbook"
	@$(PYTHON) -m tests.environment earliest newest
	CONTROLLER=earliest .venv/bin/python $(PYTEST) -m controller
	.cache/venv-newest/bin/python $(PYTEST) tests/unit

quick: venv ## Run only the tests that need no cloud
	.venv/bin/python -m pytest tests/unit

lint: venv ## Run ruff, mypy and ansible-lint, and galaxy-importer and validate-modules on a built package
	@$(MAKE) --no-print-directory --jobs=3 --output-sync --keep-going $(LINTERS)

lint-python: venv
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

lint-ansible: venv
	.venv/bin/antsibull-changelog lint-changelog-yaml --strict changelogs/changelog.yaml
	.venv/bin/ansible-lint --offline

lint-package: venv
	.venv/bin/python -m tests.package check

build: venv ## Build the package, with the Git remote or REPOSITORY=URL as its repository
	@.venv/bin/python -m tests.package build

bench: venv ## Measure speed and memory beside openstack.cloud and a bare SDK script
	@.venv/bin/python -m tests.benchmarks

docs: venv ## Regenerate docs/reference, schemas and CHANGELOG.md
	@.venv/bin/python -m tests.changelog
	@.venv/bin/python -m tests.reference
	@.venv/bin/python -m tests.schemas

lab: venv ## Start every lab service and leave it running
	@.venv/bin/python -m tests.lab up

lab-down: ## Stop the lab
	@$(PYTHON) -m tests.lab down

pins: ## Resolve tests/environment/*.in again
	@$(PYTHON) -m tests.environment pins

venv:
	@$(PYTHON) -m tests.environment dev

system:
	@$(PYTHON) -m tests.environment system

# Compiled once, also under PYTHONDONTWRITEBYTECODE, or every task and every emulated guest would do it again.
environments:
	@$(PYTHON) -m tests.environment lab
	@.venv/bin/python -m compileall -q plugins tests/guest tests/support
