"""What a release changes in the checks and pages. Which release has what is held against Nova in tests/integration."""

import pytest
from ansible.errors import AnsibleFilterError

from tests.support import core, plugin
from tests.support.modules import Failure, codes, findings

MODEL = "hw:mem_encryption_model"
BACKPORT = [{"name": MODEL, "value": {"enum": ["amd-sev", "amd-sev-es"]}}]
metadefs = plugin("filter.extra_spec_metadefs").extra_spec_metadefs
docs = plugin("filter.extra_spec_docs").extra_spec_docs


def check(specs, release, **options):
    return findings([{"name": "f", "vcpus": 2, "ram": 512, "extra_specs": specs}], release=release, **options)


def offered(definitions=(), **options):
    return {key: rule for one in metadefs(list(definitions), **options) for key, rule in one["properties"].items()}


@pytest.mark.parametrize("options", [{}, {"validation": "permissive"}, {"allow": ["*"]}])
@pytest.mark.parametrize(
    ("key", "value", "release", "first"),
    [
        (MODEL, "amd-sev-es", 2025.1, "2025.2"),
        (MODEL, "intel-tdx", "gazpacho", "2026.2"),
        (MODEL, "intel-tdx", "2024.1", "2026.2"),
        ("hw:sound_model", "no such card", "2025.1", "2025.2"),
        ("trait:HW_PCI_ONE_TIME_USE", "forbidden", "2025.1", "2025.2"),
        ("trait_nic:HW_PCI_LIVE_MIGRATABLE", "required", "2024.2", "2025.1"),
    ],
)
def test_what_the_release_lacks_is_one_error_that_names_the_first_to_have_it(key, value, release, first, options):
    (error,) = check({key: value}, release, **options)
    assert (error["severity"], error["code"], error["key"]) == ("error", "not-in-release", key)
    assert (f"needs OpenStack {first} or later" in error["message"], "allow" in error["message"]) == (True, False)
    assert "not-in-release" not in codes(check({key: value}, first, **options))


def test_with_validation_off_what_the_release_lacks_passes_with_a_warning():
    specs = {MODEL: "amd-sev-es", "hw:pmu": "maybe", "no:such": "key"}
    (found,) = check(specs, 2025.1, validation="off")
    assert (found["severity"], found["code"], found["key"]) == ("warning", "not-in-release", MODEL)
    assert "nothing else about them was checked" in found["message"]
    assert check(specs, 2025.2, validation="off") == []
    assert check(specs, 2025.1, validation="off", ignore=["not-in-release"]) == []


@pytest.mark.parametrize(
    ("specs", "meant"),
    [
        ({"hw:sound_modle": "virtio"}, "hw:sound_model"),
        ({"trait:HW_PCI_ONE_TIME_US": "required"}, "trait:HW_PCI_ONE_TIME_USE"),
    ],
)
def test_no_advice_leads_to_a_key_that_the_release_lacks(specs, meant):
    (old,), (new,) = check(specs, "2025.1"), check(specs, "2025.2")
    assert (old["suggestion"], new["suggestion"]) == (None, meant)
    assert old["message"].endswith(f"It is close to {meant}, which needs OpenStack 2025.2 or later. Remove it.")


def test_no_advice_leads_to_a_value_that_the_release_lacks():
    (error,) = check({MODEL: "intel-txd"}, "2026.1")
    assert (error["code"], error["suggestion"]) == ("invalid-value", None)
    assert "It takes one of amd-sev, amd-sev-es. It is close to intel-tdx, which needs" in error["message"]


def test_a_backport_takes_a_definition_of_that_very_key():
    specs = {"hw:mem_encryption": "true", MODEL: "amd-sev-es"}
    assert codes(check(specs, "2025.1", definitions=BACKPORT)) == ["image-needed"]
    assert "not-in-release" in codes(check(specs | {MODEL: "intel-tdx"}, "2025.1", definitions=BACKPORT))
    any_key = [{"name": "hw:{any}", "parameters": {"any": ".+"}}]
    assert "not-in-release" in codes(check(specs, "2025.1", definitions=any_key))
    assert offered(BACKPORT, release="2025.1")[MODEL]["enum"] == ["amd-sev", "amd-sev-es"]


def test_between_two_releases_only_what_differs_is_a_warning():
    releases = core("releases")
    target = releases.Target((releases.Release.EPOXY, releases.Release.FLAMINGO), "detected")
    specs = {"hw:usb_model": "none", "hw:tpm_secret_security": "host", "hw:tpm_model": "tpm-tis"}
    checker = core("flavors.api").FlavorRules().checker({}, target)
    found = checker.check(core("flavors.api").Flavor("f", extra_specs=specs))
    assert {one.key: (one.severity, "set openstack_release" in one.text) for one in found} == {
        "hw:usb_model": ("warning", True),
        "hw:tpm_secret_security": ("error", False),
        "hw:tpm_model": ("warning", False),
    }


def test_flavor_check_names_its_release_also_when_it_fails():
    api = core("flavors.api")
    flavors = [{"name": "f", "extra_specs": {"hw:usb_model": "none"}}]
    result = api.check_flavors(api.CheckOptions(flavors=flavors), {})
    assert (result["release"], result["release_source"]) == ("2026.2", "assumed")
    with pytest.raises(Failure) as caught:
        api.check_flavors(api.CheckOptions(flavors=flavors, release="Epoxy"), {})
    assert (caught.value.result["release"], caught.value.result["release_source"]) == ("2025.1", "stated")


@pytest.mark.parametrize("render", [findings, metadefs, docs])
def test_an_unsupported_release_is_one_error_that_lists_the_others(render):
    with pytest.raises(AnsibleFilterError, match=r"2024\.1 \(caracal\).*2026\.2 \(hibiscus\)"):
        render([], release="2023.2")


def test_metadefs_and_pages_hold_only_what_the_release_has():
    late = {MODEL, "hw:tpm_secret_security", "trait:HW_PCI_ONE_TIME_USE"}
    assert late <= offered().keys()
    assert late & offered(release="2025.2").keys() == late - {"hw:tpm_secret_security"}
    assert late & offered(release="2025.1").keys() == set()
    assert offered(release="2026.1")[MODEL]["enum"] == ["amd-sev", "amd-sev-es"]
    newest, older = docs([], "markdown"), docs([], "markdown", release="2025.1")
    assert "- Since: 2025.2\n- Since 2026.2: `amd-sev-snp`, `intel-tdx`\n" in newest
    assert ("For OpenStack 2025.1." in older, MODEL in older, "2025.2:" in older) == (True, False, False)
