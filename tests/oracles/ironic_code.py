"""{question: [cases]} in; out, what the code of Ironic and of its agent answers to each."""

import json
import logging
import sys
from importlib import metadata
from types import SimpleNamespace
from unittest import mock

from ironic import objects

objects.register_all()

from ironic.api.controllers.v1 import deploy_template  # noqa: E402
from ironic.common import exception, raid  # noqa: E402
from ironic.conductor import steps, utils  # noqa: E402
from ironic.drivers import base  # noqa: E402
from ironic.drivers.modules.redfish import firmware_utils  # noqa: E402
from oslo_utils import strutils  # noqa: E402

KINDS = list(steps.DEPLOYING_INTERFACE_PRIORITY)


def plan(case):
    def interface(kind):
        own = [dict(one) for one in case["driver_steps"] if one["interface"] == kind]
        return SimpleNamespace(get_deploy_steps=lambda task: own)

    traits = SimpleNamespace(get_trait_names=lambda: case["node_traits"])
    node = SimpleNamespace(uuid="n", instance_info={"traits": case["traits"]}, driver_internal_info={}, traits=traits)
    task = SimpleNamespace(node=node, context=None, driver=SimpleNamespace(**{kind: interface(kind) for kind in KINDS}))
    stored = [SimpleNamespace(**one) for one in case["templates"] if one["name"] in case["traits"]]
    utils.validate_instance_info_traits(node)
    with mock.patch.object(objects.DeployTemplate, "list_by_names", return_value=stored):
        found = steps._get_all_deployment_steps(task)
    return [[one["interface"], one["step"], one["priority"], one.get("args", {})] for one in found]


def interfaces(kind):
    classes = {entry.name: entry.load() for entry in metadata.entry_points(group=f"ironic.hardware.interfaces.{kind}")}
    return {name: own.__new__(own).deploy_steps for name, own in classes.items()}


def agent(_):
    from ironic_python_agent import hardware

    return hardware.GenericHardwareManager.get_deploy_steps(None, None, None)


def accepted(check):
    return lambda case: check(case) or True


with open(base.RAID_CONFIG_SCHEMA) as file:
    RAID_SCHEMA = json.load(file)
QUESTIONS = {
    "plan": plan,
    "interfaces": interfaces,
    "agent": agent,
    "template": accepted(lambda case: deploy_template.TEMPLATE_VALIDATOR("template", case)),
    "raid": accepted(lambda case: raid.validate_configuration(case, RAID_SCHEMA)),
    "firmware": accepted(firmware_utils.validate_firmware_interface_update_args),
    "masked": lambda case: strutils.mask_dict_password(case, "******"),
    "secret_words": lambda _: list(strutils._SANITIZE_KEYS),
}


def answer(question, case):
    """None where Ironic refuses."""
    try:
        return QUESTIONS[question](case)
    except exception.Invalid:
        return None


logging.disable(logging.CRITICAL)
json.dump({name: [answer(name, case) for case in cases] for name, cases in json.load(sys.stdin).items()}, sys.stdout)
