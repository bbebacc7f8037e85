"""The examples in the modules' documentation."""

import yaml

from . import plugin


def examples_of(name):
    """The options of each task that calls the module."""
    key = f"rackwright.openstack.{name}"
    return [task[key] or {} for task in yaml.safe_load(plugin(f"modules.{name}").EXAMPLES) if key in task]
