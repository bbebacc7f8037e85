"""How a release and a deployment are named, and what two possible releases make of a check."""

import pytest

from tests.support import plugin

releases = plugin("module_utils._core.releases")
deployments = plugin("module_utils._core.deployments")
Finding = plugin("module_utils._core.findings").Finding
Code = plugin("module_utils._core.codes").Code
InputError = plugin("module_utils._core.errors").InputError
Unquoted = plugin("module_utils._core.values").Unquoted
Release = releases.Release

EPOXY = ("2025.1", 2025.1, Unquoted("2025.1", 2025.1), "epoxy", " Epoxy\r\n", "2025.1 (Epoxy)", "stable/2025.1")


@pytest.mark.parametrize("value", [*EPOXY, "31.0.1"])
def test_a_release_is_taken_by_number_or_name(value):
    assert releases.release_named(value) is Release.EPOXY


def test_the_numbers_are_openstacks():
    assert [one.number for one in Release] == ["2024.1", "2024.2", "2025.1", "2025.2", "2026.1", "2026.2"]


@pytest.mark.parametrize("value", ["2023.2", "zed", 2025, "2025.3", "2025.1 caracal", "28.0.0", True, ["2025.1"]])
def test_any_other_gets_the_list_of_supported_ones(value):
    with pytest.raises(InputError, match=r"no supported OpenStack release.* 2024\.1 \(caracal\), .*2026\.2 \(hib"):
        releases.release_named(value)


def test_a_slip_gets_a_suggestion():
    with pytest.raises(InputError, match=r"Did you mean epoxy\?"):
        releases.release_named("epoxi")
    with pytest.raises(InputError, match=r"Did you mean kolla\?.* packages, kolla-ansible, openstack-ansible, edpm"):
        deployments.deployment_named("kola")


@pytest.mark.parametrize("blank", [None, "", " "])
def test_a_blank_states_nothing(blank):
    assert releases.ForRelease(blank).offline_target.as_result() == {"release": "2026.2", "release_source": "assumed"}
    assert deployments.deployment_named(blank) is None


@pytest.mark.parametrize("empty", [[], {}])
def test_what_the_playbooks_drop_as_a_blank_is_one_to_the_roles_too(empty):
    assert releases.release_named(empty) is None


@pytest.mark.parametrize("name", ["kolla", "Kolla-Ansible", "kolla_ansible", "kayobe"])
def test_a_deployment_is_taken_by_its_usual_names(name):
    assert deployments.deployment_named(name) is deployments.Deployment.KOLLA


def test_an_upgrade_skips_only_the_second_release_of_a_year():
    assert Release.CARACAL.upgrades == [Release.DALMATIAN, Release.EPOXY]
    assert Release.DALMATIAN.upgrades == [Release.EPOXY]
    assert Release.HIBISCUS.upgrades == []


def test_of_two_releases_only_what_differs_becomes_a_warning():
    said = {
        Release.EPOXY: [(Code.CPU_MASK, "both"), (Code.NOT_IN_RELEASE, "older"), (Code.NOT_IN_RELEASE, "either way")],
        Release.FLAMINGO: [(Code.CPU_MASK, "both"), (Code.INVALID_VALUE, "either way")],
    }
    target = releases.Target(tuple(said), "detected")
    found = target.judge(lambda release: [Finding(code, key, "Wrong.") for code, key in said[release]])
    assert [(one.key, one.severity) for one in found] == [
        ("both", "error"),
        ("either way", "error"),
        ("older", "warning"),
    ]
    assert found[2].text == "Wrong. That holds on 2025.1, and the cloud is 2025.1 or 2025.2: set openstack_release."


def test_the_placeholder_of_openstack_ansible_states_no_release():
    assert releases.release_named("undefined") is None
