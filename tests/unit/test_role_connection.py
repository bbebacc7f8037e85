"""A role's login, from its variables."""

from contextlib import nullcontext

import pytest

from tests.support import core
from tests.support.modules import Failure
from tests.support.playbooks import run_tasks

connection, variables = core("role_connection"), core("role_variables")
AUTH = {"auth_url": "https://one.example", "password": "s3cret"}


@pytest.mark.parametrize(
    ("given", "options"),
    [
        ({}, {}),
        ({"flavors_connection": "", "flavors_cloud": ""}, {}),
        ({"flavors_connection": "cloud: a\r\ntimeout: 5"}, {"cloud": "a", "timeout": 5}),
        (
            {"flavors_connection": {"cloud": "a", "region_name": "1"}, "flavors_cloud": "b", "rackwright_region": "2"},
            {"cloud": "b", "region_name": "2"},
        ),
    ],
)
def test_the_cloud_and_the_region_outrank_the_connection(given, options):
    assert connection.role_connection("flavors", given.get) == options


@pytest.mark.parametrize("text", ["password: s3cret: x", "[s3cret]", "s3cret"])
def test_a_connection_that_is_no_mapping_is_refused_and_not_quoted(text):
    with pytest.raises(Failure, match=r"^flavors_connection is not a mapping\. Give one, or its YAML text\.$"):
        connection.role_connection("flavors", {"flavors_connection": text}.get)


@pytest.mark.parametrize(
    ("own", "is_refused"),
    [
        ({"auth": AUTH | {"password": "another"}, "timeout": 5}, False),
        ({"auth": AUTH | {"auth_url": "https://two.example"}}, True),
        ({"auth": AUTH, "region_name": "RegionTwo"}, True),
        ({"auth": AUTH, "cloud": "two"}, True),
        ({}, True),
    ],
)
def test_a_host_of_another_cloud_than_the_runs_is_refused(own, is_refused):
    options = variables.RoleCheckOptions(role="one_time_use", cloud_of_run=connection.cloud_label({"auth": AUTH}))
    assert "s3cret" not in options.cloud_of_run
    with pytest.raises(Failure, match="A run serves one cloud") if is_refused else nullcontext():
        variables.check_role(options, (), {"one_time_use_connection": own}.get)


def test_the_lookup_works_out_templates_and_takes_omit_for_unset(tmp_path):
    shown = {"set_fact": {"shown": "{{ lookup('rackwright.openstack.role_connection', 'flavors') }}"}}
    cases = [
        {"flavors_connection": {"timeout": "{{ 'five' }}", "cloud": "a"}, "flavors_cloud": "{{ 'b' }}"},
        {"flavors_connection": {"cloud": "a", "timeout": "{{ omit }}"}, "flavors_cloud": "{{ omit }}"},
        {"flavors_cloud": "{{ misspelt }}"},
    ]
    (*results, failed), _ = run_tasks(tmp_path, [shown | {"vars": case} for case in cases])
    assert [one["ansible_facts"]["shown"] for one in results] == [{"timeout": "five", "cloud": "b"}, {"cloud": "a"}]
    assert (failed["failed"], "misspelt" in failed["msg"]) == (True, True)
