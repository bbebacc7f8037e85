---
namespace: rackwright
name: openstack
version: 0.2.0
readme: README.md
authors:
  - The rackwright.openstack developers
description: Check the hardware side of an OpenStack cloud before it is written, and apply whole lists in one task.
license:
  - Apache-2.0
tags:
  - cloud
  - infrastructure
  - openstack
# make build adds the repository.
dependencies: {}
build_ignore:
  - .ansible
  - .ansible-lint
  - .cache
  - .ci
  - .gitignore
  - .lab
  - .pre-commit-hooks.yaml
  - .venv
  - "*.tar.gz"
  - CONTRIBUTING.md
  - Makefile
  - ansible.cfg
  - pyproject.toml
  # Of the tests, only config.yml and sanity stay: ansible-test reads them.
  - tests/[!cs]*
  - tests/collections
  - tests/*.py
  - tests/schemas
  - tests/support
