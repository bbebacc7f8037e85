"""Near misses of the variables that guard against a loss."""

import re
from contextlib import nullcontext

import pytest

from tests.environment import ROOT
from tests.support import core
from tests.support.modules import Failure
from tests.support.playbooks import run_tasks

variables = core("role_variables")


@pytest.mark.parametrize(
    ("role", "typed", "meant"),
    [
        *(
            ("one_time_use", name, "hold")
            for name in ("one_time_use_holds", "one_time_use_held", "one_time_hold", "onetimeuse_hold", "otu_holds")
        ),
        ("one_time_use", "ONE_TIME_USE_HOLD", "hold"),
        ("one_time_use", "one_tme_use_hold", "hold"),
        ("one_time_use", "one_time_use_hold_aggregate", "hold_aggregates"),
        ("one_time_use", "one_time_use_keep_hold", "keep_holds"),
        ("one_time_use", "one_time_use_record_dir", "records_dir"),
        ("flavors", "flavors_prune_patterns", "prune_pattern"),
        ("flavors", "flavor_prune_pattern", "prune_pattern"),
        ("flavors", "flavors_catalogue", "catalog"),
        ("deploy_templates", "deploy_template_prune_glob", "prune_pattern"),
        ("aggregates", "host_aggregates_prune_pattern", "prune_pattern"),
        ("aggregates", "aggregate_prune_patterns", "prune_pattern"),
        ("aggregates", "aggregates_host_traits_prune_patterns", "host_traits_prune_pattern"),
        ("aggregates", "host_traits_prune_pattern", "host_traits_prune_pattern"),
        ("aggregates", "aggregates_keep_traits", "host_traits_keep"),
        ("device_tags", "device_tags_domain", "domains"),
        ("guest_device_roles", "guest_device_roles_require", "required"),
        ("metadata_datapath", "metadata_datapath_port", "ports"),
    ],
)
def test_a_near_miss_gets_the_variable_that_was_meant(role, typed, meant):
    assert list(variables.near_misses(role, [typed])) == [(typed, f"{role}_{meant}")]


@pytest.mark.parametrize("role", variables.ROLES)
def test_every_guard_is_a_variable_and_nothing_that_the_collection_sets_is_a_near_miss(role):
    files = [path for folder in ("roles", "playbooks", "docs/examples") for path in (ROOT / folder).rglob("*.yml")]
    names = {
        name for path in files for name in re.findall(r"(\w+):|register: (\w+)", path.read_text()) for name in name
    }
    assert {f"{role}_{guard}" for guard in variables.ROLES[role].guards} <= names
    assert list(variables.near_misses(role, [*names, "one_time_use_hosts", "flavors_gpu", "hold"])) == []


def test_every_role_refuses_before_it_does_anything_unless_the_value_gets_through(tmp_path):
    slips = {f"{role}_{next(iter(rules.guards))}z": ["x"] for role, rules in variables.ROLES.items()}
    check = {"rackwright.openstack.role_check": {"role": "one_time_use"}}
    rescued = [{"set_fact": {"said": "{{ said | default([]) + [ansible_failed_result.msg] }}"}}]
    roles = [{"import_role": {"name": f"rackwright.openstack.{role}"}} for role in variables.ROLES]
    tasks = [
        {"debug": {"msg": "{{ said }}"}},
        check | {"vars": {"one_time_use_hold": "{{ one_time_use_holdz + ['y'] }}"}},
        check | {"vars": {"one_time_use_holdz": {"changed": False}}},
        {"rackwright.openstack.role_check": {"role": "one_time_use", "ignore": "mistyped-variable"}},
        check | {"vars": {"one_time_use_holdz": "{{ undefined_name }}"}},
    ]
    first = [{"block": [role], "rescue": rescued} for role in roles]
    (said, *results), _ = run_tasks(tmp_path, tasks, vars=slips, pre_tasks=first)
    assert [f"Did you mean {name[:-1]}?" in text for name, text in zip(slips, said["msg"], strict=True)] == [True] * 7
    assert [bool(result.get("failed")) for result in results] == [False, False, False, True]


@pytest.mark.parametrize(
    ("role", "values", "words"),
    [
        ("metadata_datapath", {"state_dir": "/a", "program": "/b"}, None),
        *(("metadata_datapath", {"program": path}, "systemd unit") for path in ("b", "/a b", "/a\n", "/%h")),
        ("device_tags", {"drives": {"101": "/a"}, "listed": [{"name": 101}]}, None),
        ("device_tags", {"drives": {"b": "/a"}, "listed": [{"name": "a"}]}, "path of its own"),
        (
            "device_tags",
            {"drives": {"a": "/a", "b": "/a"}, "listed": [{"name": "a"}, {"name": "b"}]},
            "path of its own",
        ),
        ("device_tags", {"drives": ["/a"], "listed": []}, "path of its own"),
    ],
)
def test_a_value_that_the_role_would_misuse_is_refused(role, values, words):
    given = {f"{role}_{name}": value for name, value in values.items()}
    with pytest.raises(Failure, match=words) if words else nullcontext():
        variables.check_role(variables.RoleCheckOptions(role=role), given, given.get)
