"""Call what a module would, in this process: the same options and results, without Ansible's start-up time."""

import functools
from collections.abc import Callable
from typing import NamedTuple
from unittest import mock

import pytest
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from . import core, plugin
from .api import Requests

Failure = core("errors").RackwrightError


def findings(flavors, **options):
    return plugin("filter.flavor_findings").flavor_findings(flavors, **options)


def check_file(name, content, **options):
    """The catalog and the findings of one file."""
    given = plugin("plugin_utils._arguments").options_of(core("flavors.api").CheckOptions, options)
    data = content if isinstance(content, bytes) else content.encode()
    catalog, found = core("flavors.api").findings_of(given, {"src": [(name, data)]})
    return [flavor.as_entry() for flavor in catalog.flavors], core("findings").as_dicts(found)


class Module(NamedTuple):
    entry: Callable
    kind: type
    spec: dict
    rules: dict

    def options(self, given):
        result = ArgumentSpecValidator(self.spec, **self.rules).validate(given)
        if result.error_messages:
            raise Failure(result.error_messages[0], {"changed": False, "findings": []})
        return core("options").options_from(self.kind, result.validated_parameters)


@functools.cache
def module_named(name):
    """What the module's main() hands to run_module."""
    module = plugin(f"modules.{name}")
    with mock.patch.object(module, "run_module") as run:
        module.main()
    entry, kind = run.call_args.args
    return Module(entry, kind, plugin("module_utils._options").spec_of(kind), run.call_args.kwargs)


def call_module(name, /, *, check_mode=False, files=None, **options):
    module = module_named(name)
    concurrency = int(options.get("concurrency", module.spec.get("concurrency", {}).get("default", 1)))
    return module.entry(module.options(options), files or {}, core("plan").Run(check_mode, True, concurrency))


def converge(lab, name, **options):
    """Check mode writes nothing and predicts the real run, after which there is nothing left to do."""
    with Requests(lab) as dry:
        predicted = call_module(name, check_mode=True, **options)
    result = call_module(name, **options)
    with Requests(lab) as second:
        again = call_module(name, **options)
    assert predicted == result
    assert (again["changed"], dry.writes, second.writes) == (False, [], [])
    return result


def failure_of(name, /, **options):
    with pytest.raises(Failure) as caught:
        call_module(name, **options)
    return str(caught.value), caught.value.result


def codes(found):
    return sorted(finding["code"] for finding in found)


def errors(found):
    return [finding for finding in found if finding["severity"] == "error"]
