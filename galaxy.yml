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
dependencies: {}
build_ignore:
  - .ansible
  - .ansible-lint
  - .cache
  - .ci
  - .gitignore
  - .lab
  - .venv
  - "*.tar.gz"
  - Makefile
  - ansible.cfg
  - pyproject.toml
  - tests
