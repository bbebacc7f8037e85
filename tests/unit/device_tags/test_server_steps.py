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
        has_failed=lambda *_: False,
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
