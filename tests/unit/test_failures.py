"""What every module that writes returns when it fails, and what can be silenced."""

import pytest

from tests.support import core
from tests.support.jobs import Failure, codes, failure_of

Code, Finding = core("codes").Code, core("findings").Finding
CloudError = core("errors").CloudError
NO_CLOUD = {"cloud": ["neither a name nor a mapping"]}  # refused before any connection
DISK = {"type": "disk", "bus": "pci", "tags": ["db"]}


@pytest.mark.parametrize(
    ("name", "options", "code"),
    [
        ("flavors", NO_CLOUD | {"flavors": [{"name": "a", "colour": "red"}]}, "unknown-field"),
        ("deploy_templates", NO_CLOUD | {"templates": [{"name": "CUSTOM_A", "colour": "red"}]}, "unknown-field"),
        (
            "placement_reserved",
            NO_CLOUD | {"inventories": [{"provider": "p", "class": "VGPU", "reserved": 1, "colour": "red"}]},
            "unknown-field",
        ),
        ("config_drive", {"path": "/", "devices": [DISK]}, "unmatchable-device"),
    ],
)
def test_a_later_failure_keeps_the_warnings(name, options, code):
    assert codes(failure_of(name, **options)[1]["findings"]) == [code]
    assert failure_of(name, **options, ignore=[code])[1]["findings"] == []


def test_a_blocker_can_be_silenced_only_where_it_is_a_warning():
    notes = core("findings").Notes(frozenset([Code.NOVA_DOMAIN]))
    notes.vet([Finding(Code.NOVA_DOMAIN, None, "forced", lenient=True)])
    assert notes.findings == []
    with pytest.raises(Failure, match="nothing was written"):
        notes.vet([Finding(Code.NOVA_DOMAIN, None, "not forced")])


@pytest.mark.parametrize(("status", "changed"), [(403, False), (500, True), (None, True)])
def test_a_write_that_may_have_acted_counts_as_a_change(status, changed):
    def write(change):
        raise CloudError("Could not write.", status)

    with pytest.raises(Failure) as caught:
        core("plan").Run().carry_out([[core("plan").PartChange("a", {}, {"b": 1})]], write, [])
    assert caught.value.result["changed"] is changed
