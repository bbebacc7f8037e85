"""What make demo-node shows."""

import re

from tests.node.story import Story, contents


def test_a_site_leads_to_named_disks_in_a_guest_and_a_hot_plugged_one_follows(node, tmp_path):
    story = Story(node, tmp_path)
    story.prepare()
    story.apply_site()
    guest = story.guest
    server = node.project.nova("GET", f"/servers/{guest.id}")["server"]
    assert (server["flavor"]["original_name"], server["config_drive"]) == ("db.small", "")
    assert guest.xml().find("devices/rng") is not None

    document = story.fetch_document()
    assert document["uuid"] == guest.id
    assert sorted(device["tags"][0] for device in document["devices"]) == ["data", "mgmt", "sync", "wal"]
    flows, proxy_log = story.trace_request()
    assert any(map(int, re.findall(r"cookie=0x726b7731.*n_packets=(\d+)", flows)))
    assert f"{guest.id} 200 " in proxy_log

    disks, nics = story.name_devices()
    assert contents(disks) == {"data": "db1-data", "wal": "db1-wal"}
    assert re.findall(r"role-(\w+) .* (10\.\d)\.", nics) == [("mgmt", "10.1"), ("sync", "10.2")]

    output, disks = story.hot_plug()
    assert contents(disks) == {"backup": "db1-backup", "data": "db1-data", "wal": "db1-wal"}
    assert dict(re.findall(r"(\w+) +: ok=\d+ +changed=(\d+)", output)) == {"compute1": "0", "localhost": "1"}

    # While a guest runs anyway: it could not reach a real metadata service, and nothing on the host leads there.
    rules = guest.sh("ip rule; ip -6 rule")
    assert re.findall(r"to (\S+) prohibit", rules) == ["169.254.169.254", "fe80::a9fe:a9fe"]
    on_host = node.sh("ovs-ofctl dump-flows br-int; ovs-ofctl dump-flows br-meta; ip address; ip route show table all")
    assert not re.search(r"169\.254\.|fe80::a9fe", on_host)
