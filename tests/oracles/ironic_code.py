"""{question: [cases]} in; out, what the code of Ironic and of its agent answers to each."""

import functools
import json
import logging
import sys
from importlib import metadata
from types import SimpleNamespace
from unittest import mock

from ironic import objects

objects.register_all()

from ironic.api.controllers.v1 import deploy_template, versions  # noqa: E402
from ironic.api.controllers.v1 import node as node_api  # noqa: E402
from ironic.common import args, context, exception, policy, raid  # noqa: E402
from ironic.conductor import steps, utils  # noqa: E402
from ironic.drivers import base  # noqa: E402
from ironic.drivers.modules.redfish import firmware_utils  # noqa: E402
from ironic_python_agent import hardware  # noqa: E402
from oslo_utils import strutils  # noqa: E402

KINDS = list(steps.DEPLOYING_INTERFACE_PRIORITY)


@functools.cache
def shipped(kind):
    classes = {entry.name: entry.load() for entry in metadata.entry_points(group=f"ironic.hardware.interfaces.{kind}")}
    return {name: own.__new__(own) for name, own in classes.items()}


def plan(case):
    """On made-up driver_steps, or on Ironic's own interfaces once the agent of the release has listed its steps."""

    def interface(kind):
        if "interfaces" in case:
            return shipped(kind)[case["interfaces"][kind]]
        own = [dict(one) for one in case["driver_steps"] if one["interface"] == kind]
        return SimpleNamespace(get_deploy_steps=lambda task: own)

    traits = SimpleNamespace(get_trait_names=lambda: case["node_traits"])
    listed = {kind: [one for one in agent(None) if one["interface"] == kind] for kind in KINDS}
    info = {"instance_info": {"traits": case["traits"]}, "driver_internal_info": {"agent_cached_deploy_steps": listed}}
    node = SimpleNamespace(uuid="n", traits=traits, **info)
    task = SimpleNamespace(node=node, context=None, driver=SimpleNamespace(**{kind: interface(kind) for kind in KINDS}))
    stored = [SimpleNamespace(**one) for one in case["templates"] if one["name"] in case["traits"]]
    utils.validate_instance_info_traits(node)
    with mock.patch.object(objects.DeployTemplate, "list_by_names", return_value=stored):
        found = steps._get_all_deployment_steps(task)
    return [[one["interface"], one["step"], one["priority"], one.get("args", {})] for one in found]


def interfaces(kind):
    return {name: own.deploy_steps for name, own in shipped(kind).items()}


def agent(_):
    return hardware.GenericHardwareManager.get_deploy_steps(None, None, None)


def allowed(case):
    """By the default policy, on a node that nobody owns."""
    asker = context.RequestContext(roles=["admin", "manager", "member", "reader"], **case["scope"])
    target = {"node.owner": None, "node.lessee": None, "config.service_project_name": "service"}
    return policy.check(case["rule"], target, asker.to_policy_values())


def masked(form):
    """The form with each secret word, before and after."""
    texts = (
        json.dumps(form).replace("<word>", word).replace("<WORD>", word.upper()) for word in strutils._SANITIZE_KEYS
    )
    return [(case, strutils.mask_dict_password(case, "******")) for case in map(json.loads, texts)]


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
    "masked": masked,
    "node_traits": accepted(lambda case: args.schema(node_api.TRAITS_SCHEMA)("traits", {"traits": case})),
    "allowed": allowed,
    "newest_version": lambda _: versions.MINOR_MAX_VERSION,
}


def answer(question, case):
    """None where Ironic refuses."""
    try:
        return QUESTIONS[question](case)
    except exception.Invalid:
        return None


logging.disable(logging.CRITICAL)
policy.CONF([], default_config_files=[], default_config_dirs=[])
json.dump({name: [answer(name, case) for case in cases] for name, cases in json.load(sys.stdin).items()}, sys.stdout)
