"""What every module that writes returns when it fails, and what can be silenced."""

from unittest.mock import Mock

import pytest

from tests.support import core
from tests.support.modules import Failure, codes, failure_of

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
    notes.add_or_stop([Finding(Code.NOVA_DOMAIN, None, "forced", lenient=True)])
    assert notes.findings == []
    with pytest.raises(Failure, match="nothing was written"):
        notes.add_or_stop([Finding(Code.NOVA_DOMAIN, None, "not forced")])


def test_a_stop_returns_the_errors_of_single_items_and_is_not_caused_by_them():
    notes = core("findings").Notes(frozenset())
    notes.add([Finding(Code.AMBIGUOUS_PORT, None, "one port")])
    notes.add_or_stop([])
    with pytest.raises(Failure, match="Found 1 error") as caught:
        notes.add_or_stop([Finding(Code.NOVA_REFUSES, None, "all ports")])
    assert codes(caught.value.result["findings"]) == ["ambiguous-port", "nova-refuses"]


@pytest.mark.parametrize("given", [["no-host", " drift", ""], ["no-host, drift"], ["no-host\ndrift\n"]])
def test_codes_may_come_as_the_text_of_a_survey(given):
    assert core("findings").codes_named(given) == {Code.NO_HOST, Code.DRIFT}


@pytest.mark.parametrize("accepted", [0, 1])
def test_a_half_written_namespace_counts_as_a_change(accepted, monkeypatch):
    header = dict.fromkeys(("namespace", "display_name", "description", "visibility", "protected"), "a")
    live = header | {"resource_type_associations": [], "properties": {}}
    glance = Mock(namespace_names=lambda: ["a"], namespace=lambda name: live)
    glance.put_property.side_effect = [None] * accepted + [CloudError("Could not write.", 403)]
    wanted = live | {"properties": {"x": {}, "y": {}}}
    metadefs, notes = core("flavors.apply.metadefs"), core("findings").Notes(frozenset())
    monkeypatch.setattr(metadefs, "render_metadefs", lambda definitions: [wanted])
    with pytest.raises(Failure) as caught:
        metadefs.publish(glance, Mock(), core("releases").ASSUMED, notes, core("plan").Run(), prune=False)
    assert caught.value.result["changed"] is bool(accepted)


@pytest.mark.parametrize(("status", "changed"), [(403, False), (500, True), (None, True)])
def test_a_write_that_may_have_acted_counts_as_a_change(status, changed):
    def write(change):
        raise CloudError("Could not write.", status)

    with pytest.raises(Failure) as caught:
        core("plan").Run().carry_out([[core("plan").PartChange("a", {}, {"b": 1})]], write, [])
    assert caught.value.result["changed"] is changed
