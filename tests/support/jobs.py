"""Call what a module would, in this process: the same options and results, without Ansible's start-up time."""

import pytest
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from . import core, plugin
from .api import Requests

Failure = core("errors").RackwrightError


def findings(flavors, **options):
    return plugin("filter.flavor_findings").flavor_findings(flavors, **options)


def check_file(name, content, **options):
    """The catalog and the findings of one file."""
    given = plugin("plugin_utils._arguments").validated(options, plugin("action.flavor_check").SPEC)
    data = content if isinstance(content, bytes) else content.encode()
    catalog, found = core("flavors.offline").findings_of(given, {"src": [(name, data)]})
    return [flavor.as_entry() for flavor in catalog.flavors], core("findings").as_dicts(found)


def run_job(name, /, *, check_mode=False, files=None, **options):
    module, shared = plugin(f"modules.{name}"), plugin("module_utils._options")
    connection = shared.CONNECTION if hasattr(module, "run_module") else {}
    result = ArgumentSpecValidator(connection | shared.FINDINGS | module.SPEC).validate(options)
    assert not result.error_messages
    (job,) = (value for value in vars(module).values() if getattr(value, "__module__", "").endswith("jobs"))
    given = result.validated_parameters
    return job(given, files or {}, core("plan").Run(check_mode, True, given.get("concurrency", 1)))


def converge(lab, name, **options):
    """Check mode writes nothing and predicts the real run, after which there is nothing left to do."""
    with Requests(lab) as dry:
        predicted = run_job(name, check_mode=True, **options)
    result = run_job(name, **options)
    with Requests(lab) as second:
        again = run_job(name, **options)
    assert predicted == result
    assert (again["changed"], dry.writes, second.writes) == (False, [], [])
    return result


def failure_of(name, /, **options):
    with pytest.raises(Failure) as caught:
        run_job(name, **options)
    return str(caught.value), caught.value.result


def codes(found):
    return sorted(finding["code"] for finding in found)


def errors(found):
    return [finding for finding in found if finding["severity"] == "error"]
