"""Choices of server_devices that hang on the order of IDs or of answers, which a real cloud does not let a test set."""

from types import SimpleNamespace

import pytest

from tests.support import core
from tests.support.modules import Failure

model = core("device_tags.cloud.model")
ANY, WAN, GONE = {"network": "net"}, {"network": "net", "tag": "wan"}, {"network": "net", "state": "absent"}


def port(key):
    return {"id": key, "network_id": "n1", "project_id": "t1", "mac_address": "fa:16:3e:00:00:01", "fixed_ips": []}


def server_with(tags):
    ports = {key: model.Attachment(tag) for key, tag in tags.items()}
    return model.Server("s1", "db", "t1", attached={model.VOLUME: {}, model.PORT: ports})


@pytest.mark.parametrize(
    ("tags", "entries", "actions", "is_refused"),
    [
        ({"p1": None, "p2": "mgmt"}, [ANY, WAN], [], True),
        ({"p1": None, "p2": None}, [ANY, GONE], [], True),
        ({"p1": "wan", "p2": None}, [ANY, WAN], [], False),
        ({"p1": None, "p2": None}, [ANY, ANY, WAN], [("attach", "")], False),
        ({"p1": None}, [ANY, GONE], [], False),
        ({"p1": None, "p2": None}, [{"port": "p1"}, WAN], [("retag", "p2")], False),
    ],
)
def test_the_order_of_ids_never_chooses_the_port_to_unplug(tags, entries, actions, is_refused):
    roots = core("locations").roots_of([("it", {"name": "db", "ports": entries})])
    (wanted,), _, _ = core("device_tags.cloud.parse").parse_servers(roots)
    networks = model.Index([{"id": "n1", "name": "net", "shared": True}])
    read = SimpleNamespace(networks=networks, devices={(model.PORT, "t1"): model.Index(map(port, tags))})
    matcher = core("device_tags.cloud.plan.matching").Matcher(server_with(tags), read)
    assert [(step.action, step.id) for step in matcher.steps(wanted.devices) if step.action] == actions
    assert ["could be any of p1, p2" in found.text for found in matcher.findings] == [True] * is_refused


def test_a_port_that_nova_deletes_just_after_the_timeout_is_made_again(tmp_path):
    ports, made = [port("p1")], []
    nova = SimpleNamespace(
        detach_port=lambda *_: None,
        actions=lambda _: [],
        label=lambda *_: None,
        unlabel=lambda *_: None,
        ports=lambda _: [{"port_id": one["id"], "tag": None} for one in ports],
    )
    neutron = SimpleNamespace(
        floating_ips=lambda _: [],
        ports=lambda _: [ports.pop()] if ports else [],
        create_port=lambda _, fields: made.append(fields["mac_address"]) or port("p2"),
        label_port=lambda *_: None,
    )
    step = model.Step(model.PORT, "port p1", port("p1"), model.Attachment(None), None)
    change = model.ServerChange("detach", server_with({"p1": None}), (step,))
    journal = core("device_tags.cloud.journal").Journal(str(tmp_path))
    with pytest.raises(Failure, match="wait_timeout"):
        core("device_tags.cloud.apply.writer").Writer(
            change, SimpleNamespace(nova=nova, neutron=neutron), journal, 0
        ).write()
    assert (made, journal.pending("s1")) == ([port("p1")["mac_address"]], ())


def test_a_swap_whose_second_detach_times_out_stays_on_record_whatever_the_next_list_holds(tmp_path):
    tags, history = {"p1": "a", "p2": "b"}, []

    def begin(action, key):
        history.insert(0, {"action": action, "request_id": f"{action} {key}", "message": None})

    nova = SimpleNamespace(
        detach_port=lambda _title, _server, key: begin("detach_interface", key) or key == "p2" or tags.pop(key),
        attach_port=lambda _title, _server, key, tag: begin("attach_interface", key) or tags.update({key: tag}),
        has_ended=lambda _, request_id: request_id != "detach_interface p2",
        actions=lambda _: [*history, *actions("create")],
        label=lambda *_: None,
        unlabel=lambda *_: None,
        server=lambda _: {"name": "db", "tenant_id": "t1", "os-extended-volumes:volumes_attached": []},
        volumes=lambda _: [],
        ports=lambda _: [{"port_id": key, "tag": tag} for key, tag in tags.items()],
    )
    neutron = SimpleNamespace(
        floating_ips=lambda _: [], ports=lambda query: [port(query["id"])], label_port=lambda *_: None
    )
    journal = core("device_tags.cloud.journal").Journal(str(tmp_path))
    inventory = object.__new__(core("device_tags.cloud.inventory").Inventory)
    vars(inventory).update(nova=nova, neutron=neutron, _journal=journal)
    a, b = map(model.Attachment, "ab")
    swap = model.Step(model.PORT, "port p1", port("p1"), a, b), model.Step(model.PORT, "port p2", port("p2"), b, a)
    change = model.ServerChange("update", inventory.server("s1"), swap)
    with pytest.raises(Failure, match=r"p1 is attached again .* Nova may still detach port p2"):
        core("device_tags.cloud.apply.writer").Writer(change, inventory, journal, 0).write()
    read = SimpleNamespace(devices={(model.PORT, "t1"): model.Index(map(port, tags))})
    (step,) = core("device_tags.cloud.plan.matching").Matcher(inventory.server("s1"), read).steps([])
    assert (step.id, step.half_detached, step.after) == ("p2", True, b)


def actions(*words):
    """Newest first. Each is its own request ID, and one that ends in ! has failed."""
    return [
        {"action": word.rstrip("!"), "request_id": word, "message": "Error" if "!" in word else None} for word in words
    ]


@pytest.mark.parametrize(
    ("history", "last_action", "is_half"),
    [
        (actions("detach_interface!", "create"), "create", True),
        (actions("detach_interface", "create"), "create", True),  # it has not ended
        (actions("reboot", "attach_interface", "detach_interface!", "create"), "create", True),
        (actions("start!", "detach_interface!", "create"), "create", True),
        (actions("start", "detach_interface!", "create"), "create", False),
        (actions("attach_interface", "detach_interface", "create"), "create", False),
        (actions("detach_volume!", "lock", "detach_interface!"), "lock", False),
        (actions("detach_interface!", "create"), None, True),  # a record of release 0.1.0
        (actions("attach_interface", "detach_interface!"), None, False),
        (None, None, True),
    ],
)
def test_the_actions_since_the_record_tell_whether_a_listed_port_is_whole(history, last_action, is_half):
    saved = model.Saved(model.PORT, "p1", model.Attachment(None), True, last_action=last_action)
    server = model.Server("s1", "db", "t1", actions=history)
    assert core("device_tags.cloud.history").is_half_detached(server, saved) == is_half


@pytest.mark.parametrize(
    ("history", "needs_consent"),
    [
        ("detach_interface!", False),
        ("attach_interface detach_interface! reboot detach_interface!", False),
        ("reboot detach_interface!", True),
        ("resume suspend detach_interface!", True),
        ("detach_interface attach_interface detach_interface", True),  # it is back, and another port has left since
        ("detach_interface! attach_interface detach_interface", True),
        ("attach_interface detach_interface detach_interface!", True),  # someone has mended it
    ],
)
def test_only_a_port_that_is_surely_cut_off_is_unplugged_without_consent(history, needs_consent):
    saved, tag = model.Saved(model.PORT, "p1", model.Attachment("a"), True, last_action="create"), model.Attachment("a")
    server = model.Server(
        "s1", "db", "t1", {"OS-EXT-STS:vm_state": "active"}, actions=actions(*history.split(), "create")
    )
    step, check = (
        model.Step(model.PORT, "port a", port("p1"), tag, tag, saved, half_detached=True),
        core("device_tags.cloud.check"),
    )
    found = check.obstacles(server, [step], SimpleNamespace(bound_to=None), check.Consent(False, False), ())
    assert [one.code.label for one in found] == ["needs-detach"] * needs_consent + ["half-detached"]


def test_a_half_detached_device_leaves_before_any_other():
    tag, server = model.Attachment("a"), model.Server("s1", "db", "t1", {"OS-EXT-STS:vm_state": "active"})
    saved = model.Saved(model.PORT, "p2", tag, False)
    steps = [
        model.Step(model.PORT, "whole", port("p1"), tag, None),
        model.Step(model.PORT, "half", port("p2"), tag, None, saved, half_detached=True),
    ]
    matches = [(model.WantedServer("db", (), None), server, steps)]
    consent = core("device_tags.cloud.check").Consent(True, True)
    plan = core("device_tags.cloud.plan.servers").plan_servers(matches, SimpleNamespace(bound_to=None), consent)
    assert [step.title for stage in plan.stages for change in stage for step in change.steps] == ["half", "whole"]


@pytest.mark.parametrize(
    ("controller", "history", "retags", "is_refused"),
    [
        ("lsilogic", "detach_volume", 1, False),
        ("lsilogic", "detach_volume", 2, True),
        ("lsilogic", "detach_volume reboot detach_volume", 1, True),
        ("lsilogic", "start detach_volume detach_volume", 2, False),
        ("virtio-scsi", "detach_volume detach_volume", 2, False),
    ],
)
def test_each_retag_uses_up_a_place_on_the_default_scsi_controller(controller, history, retags, is_refused):
    names = {letter: f"/dev/sd{letter}" for letter in "abcde"}
    known = {"actions": actions(*history.split()), "image_bus": "scsi", "scsi_model": controller}
    server = model.Server("s1", "db", "t1", device_names=names, **known)
    steps = [model.Step(model.VOLUME, key, {"id": key}, model.Attachment(None), model.Attachment(key)) for key in "bc"]
    found = core("device_tags.cloud.buses").lack_of_room(server, steps[:retags])
    assert [one.code.label for one in found] == ["scsi-full"] * is_refused


@pytest.mark.parametrize(
    ("device", "image_bus", "history", "running", "stopped"),
    [
        ("vdb", "virtio", "create", None, None),
        ("vdb", None, "create", "unknown-bus", "bus-changes"),
        ("vdb", None, "attach_volume", None, None),
        ("vdb", "ide", "create", "would-be-lost", "would-be-lost"),
        ("sdb", "virtio", "create", "would-be-lost", "bus-changes"),
        ("sdb", "scsi", "create", "unknown-bus", None),
        ("sdb", "scsi", "attach_volume", None, None),
        ("sdb", "scsi", "live-migration attach_volume", "unknown-bus", None),
        ("sdb", "sata", "create", "not-attachable", "bus-changes"),
        ("sdb", "sata", "attach_volume", None, None),
        ("sdb", "usb", "create", "would-be-lost", "bus-changes"),
        ("hdb", "ide", "attach_volume", "not-attachable", None),
        ("xvdb", "virtio", "attach_volume", "unknown-bus", "bus-changes"),
    ],
)
def test_the_verdict_on_a_retag_by_bus(device, image_bus, history, running, stopped):
    volume = {"id": "v1", "attachments": [{"server_id": "s1", "attached_at": "2026-01-01T00:00:09.000000"}]}
    step = model.Step(model.VOLUME, "volume data", volume, model.Attachment("old"), model.Attachment("new"))
    known = [one | {"start_time": "2026-01-01T00:00:09.500000"} for one in actions(*history.split())]
    for state, code in (("active", running), ("stopped", stopped)):
        body, names = {"OS-EXT-STS:vm_state": state}, {"v1": f"/dev/{device}"}
        server = model.Server("s1", "db", "t1", body, device_names=names, actions=known, image_bus=image_bus)
        found = core("device_tags.cloud.buses").bus_obstacles(server, step)
        assert [one.code.label for one in found] == [code] * bool(code)


def test_a_folder_of_records_that_cannot_be_read_is_not_taken_for_an_empty_one(tmp_path):
    (tmp_path / "s1").symlink_to("s1")  # closed to root too
    with pytest.raises(Failure, match="or looked up"):
        core("device_tags.cloud.journal").Journal(str(tmp_path)).pending("s1")


@pytest.mark.parametrize("deleted", [True, False])
def test_the_advice_after_a_failed_boot_names_the_volumes_that_it_would_cost(deleted):
    body = {"status": "ERROR", "fault": {"message": "No valid host"}}
    inventory = SimpleNamespace(
        nova=SimpleNamespace(server=lambda _: body), server=lambda _: SimpleNamespace(body=body)
    )
    step = model.Step(model.VOLUME, "volume data", {"id": "v1"}, None, model.Attachment("db", deleted))
    with pytest.raises(Failure, match="delete the server") as caught:
        core("device_tags.cloud.apply.booting").await_boot(inventory, "db", "s1", [(step, "v1")], 0)
    assert ("Nova deletes volume data" in str(caught.value)) == deleted
