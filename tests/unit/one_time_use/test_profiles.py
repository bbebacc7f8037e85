"""Cleaning profiles as people write them, and the choice of an erase method."""

import pytest

from tests.support import core

profiles = core("one_time_use.host.parse")


def read(*steps, **fields):
    return profiles.read_profiles([{"name": "p", "resource_class": "nvme", "steps": list(steps), **fields}])


def only_step(entry):
    (profile,), findings = read(entry, {"step": "verify", "argv": "true"})
    assert findings == []
    return profile.steps[0]


@pytest.mark.parametrize(
    ("resource_class", "pci_id", "expected"),
    [
        ("CUSTOM_NVME", "8086:0a54", "both"),
        ("CUSTOM_NVME", "144d:a808", "class"),
        ("CUSTOM_FAST_DISK", "8086:0a54", "class"),
        ("PGPU", "10de:20b5", "class"),
        ("CUSTOM_PGPU", "10de:20b5", "id"),
        ("CUSTOM_PGPU", "8086:0a54", None),
        ("CUSTOM_OTHER", "", None),
    ],
)
def test_the_first_profile_that_matches_counts(resource_class, pci_id, expected):
    selectors = {
        "both": {"resource_class": "custom_nvme", "PCI-ID": "0x8086:0x0A54"},
        "class": {"resource_classes": ["NVMe", "fast-disk", "pgpu"]},
        "id": {"pci_id": ["[10de:20b5]"]},
    }
    found, findings = profiles.read_profiles([{"name": n, "steps": ["nvme_erase"], **s} for n, s in selectors.items()])
    assert findings == []
    assert getattr(profiles.profile_for(found, resource_class, pci_id), "name", None) == expected


def test_names_are_read_in_any_spelling_and_numbers_as_text():
    erase = only_step({"Step": "NVMe-Erase", "minimum": "Crypto", "block size": 4096, "timeout": "90"})
    assert (erase.name, erase.minimum, erase.block_size, erase.timeout) == ("nvme_erase", "crypto", 4096, 90)
    health = only_step({"step": "nvme_health", "max_percent_used": "0%", "ignore_warnings": "Read-Only"})
    assert (health.max_percent_used, health.ignore_warnings) == (0, ("read_only",))
    assert only_step({"step": "command", "argv": ["wipe", 3, ""]}).argv == ("wipe", "3", "")


def test_no_profiles_and_a_lone_profile_are_taken():
    assert profiles.read_profiles(None) == profiles.read_profiles([]) == ([], [])
    (profile,), findings = profiles.read_profiles({"pci_id": "8086:0a54", "steps": ["nvme_erase"]})
    assert (profile.name, findings) == ("profile 1", [])


@pytest.mark.parametrize(
    ("fields", "code", "suggestion"),
    [
        ({"resource_class": None}, "invalid-field", None),
        ({"resource_class": []}, "invalid-field", None),
        ({"resource_class": ""}, "invalid-field", None),
        ({"resource_class": "{{ class }}"}, "invalid-field", None),
        ({"steps": [{"step": "nvme_erase", "single_port": "maybe"}]}, "invalid-field", None),
        ({"pci_id": "8086"}, "invalid-field", None),
        ({"pci_id": "0000:8a:00.0"}, "invalid-field", None),
        ({"vendor_id": "8086"}, "invalid-field", None),
        ({"pci_di": "8086:0a54"}, "mistyped-field", "pci_id"),
        ({7: "x"}, "invalid-field", None),
        ({"steps": []}, "invalid-field", None),
        ({"steps": "nvme_erase"}, "invalid-field", None),
        ({"steps": [None]}, "invalid-field", None),
        ({"steps": ["nvme_erace"]}, "invalid-field", "nvme_erase"),
        ({"steps": [{"step": "nvme_erase", "minimun": "sanitize"}]}, "mistyped-field", "minimum"),
        ({"steps": [{"step": "nvme_erase", "minimum": "sanitise"}]}, "invalid-field", "sanitize"),
        ({"steps": [{"step": "nvme_erase", "minimum": "crypto", "method": "zero"}]}, "invalid-field", None),
        ({"steps": [{"step": "nvme_erase", "timeout": 0}]}, "invalid-field", None),
        ({"steps": ["nvme_erase", {"step": "nvme_health", "ignore_warnings": "spar"}]}, "invalid-field", "spare"),
        ({"steps": ["verify"]}, "invalid-field", None),
        ({"steps": [{"step": "verify", "argv": ["check", {"address": None}]}]}, "invalid-field", None),
        ({"steps": [{"step": "verify", "argv": "check", "driver": "../x"}]}, "invalid-field", None),
        ({"steps": ["nvme_health", "pci_reset", {"step": "command", "argv": "wipe"}]}, "unverified-profile", None),
        ({"name": "fallback"}, "duplicate-name", None),
    ],
)
def test_one_mistake_gives_one_error_and_no_profile_to_fall_back_on(fields, code, suggestion):
    good = {"name": "fallback", "resource_class": "nvme", "steps": ["nvme_erase"]}
    found, (finding,) = profiles.read_profiles([good | {"name": "p"} | fields, good])
    assert (found, finding.severity, finding.code.label, finding.suggestion) == ([], "error", code, suggestion)
    assert finding.subject == fields.get("name", "p")


@pytest.mark.parametrize("entries", ["nvme", 7, {"disks": {"steps": []}}, ["nvme"], [None]])
def test_what_is_not_a_list_of_mappings_is_an_error(entries):
    found, (finding,) = profiles.read_profiles(entries)
    assert (found, finding.code.label) == ([], "invalid-field")


@pytest.mark.parametrize(
    "step",
    [
        "wipe --key hunter2",
        {"command": "wipe hunter2"},
        {"step": "verify", "argv": "wipe --key hunter2"},
        {"step": "verify", "argv": ["KEY=hunter2", "wipe"]},
    ],
)
def test_a_misplaced_command_line_is_not_echoed(step):
    _, (finding,) = read(step)
    assert "hunter2" not in finding.message


def controller(sanitize_bits=0, formats=True, new_key=False):
    return core("one_time_use.host.hardware.nvme").Controller("s", 0, False, True, 0, formats, new_key, sanitize_bits)


@pytest.mark.parametrize(
    ("offers", "minimum", "fixed", "expected"),
    [
        (controller(0b111, new_key=True), "zero", None, "sanitize_crypto"),
        (controller(0b110), "sanitize", None, "sanitize_block"),
        (controller(0b100), "crypto", None, "sanitize_overwrite"),
        (controller(new_key=True), "crypto", None, "format_crypto"),
        (controller(), "format", None, "format_user_data"),
        (controller(formats=False, new_key=True), "zero", None, "zero"),
        (controller(0b111), "zero", "format_user_data", "format_user_data"),
        (controller(new_key=True), "sanitize", None, None),
        (controller(formats=False), "format", None, None),
        (controller(0b001), "zero", "sanitize_block", None),
    ],
)
def test_the_strongest_advertised_method_is_chosen(offers, minimum, fixed, expected):
    choose = core("one_time_use.host.steps.nvme_methods").choose
    if expected:
        assert choose(offers, minimum, fixed).name == expected
    else:
        with pytest.raises(core("one_time_use.host.hardware.errors").DeviceError, match="offers only"):
            choose(offers, minimum, fixed)


@pytest.mark.parametrize(
    ("health", "expected"),
    [
        ((0b00010, 10, 80, 2), []),
        ((0b00011, 10, 80, 2), ["ignore_warnings"]),
        ((0, 9, 81, 3), ["max_percent_used", "min_available_spare", "max_media_errors"]),
    ],
)
def test_a_drive_is_fit_up_to_its_limits(health, expected):
    limits = {"max_percent_used": 80, "min_available_spare": 10, "max_media_errors": 2}
    step = only_step({"step": "nvme_health", "ignore_warnings": ["temperature"], **limits})
    assert [
        field for field, _ in step.faults(core("one_time_use.host.hardware.nvme").Health(*health, 0, 0))
    ] == expected
