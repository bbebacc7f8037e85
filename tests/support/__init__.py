"""Helpers that tests, the demo and the benchmarks share."""

import importlib
import sys

from tests.environment import ROOT

if str(ROOT / "tests/collections") not in sys.path:
    sys.path.insert(0, str(ROOT / "tests/collections"))

PLUGINS = "ansible_collections.rackwright.openstack.plugins"


def core(name):
    """A module of module_utils/_core, without the long way to it in every test."""
    return importlib.import_module(f"{PLUGINS}.module_utils._core.{name}")


def plugin(name):
    return importlib.import_module(f"{PLUGINS}.{name}")
