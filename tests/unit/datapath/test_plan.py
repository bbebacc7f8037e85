"""A pass is planned from values alone."""

from pathlib import Path

from tests.support import core
from tests.support.proxy_host import PROVIDER, SECRET, options_with

planning, ovsdb = core("datapath.plan.datapath"), core("datapath.ovsdb")
PORT = {"id": "p1", "instance_id": "i1", "project_id": "t", "mac": "fa:16:3e:00:00:01", "ip": "10.0.0.5"}


def test_planning_reads_nothing(monkeypatch):
    options = core("datapath.options").DatapathOptions(**options_with(ports=[PORT]))
    settings = core("datapath.store").settings_of(options, Path("/nonexistent"))
    port = {"name": "tap1", "tag": 5, "external_ids": {}, "other_config": {}}
    plug = ovsdb.SwitchPort(port, {"ofport": 7, "ofport_request": None, "external_ids": {"iface-id": "p1"}})
    bridge = ovsdb.Bridge({"name": "br-int", "external_ids": {}, "datapath_type": ""}, {"tap1": plug})
    signer = core("datapath.proxy.identities").Signer(SECRET, PROVIDER)
    proxy = core("datapath.proxy.service").FoundProxy(signer, {}, None, {}, None, {})
    found = planning.Found({"br-int": bridge}, {}, core("datapath.tap").Tap(), {}, proxy, now=0)
    with monkeypatch.context() as without:
        for name in (
            "subprocess.Popen",
            "socket.socket",
            "time.time",
            "builtins.open",
            "io.open",
            "os.open",
            "os.stat",
        ):
            without.delattr(name)
        wanted = planning.wanted_for(settings, settings.listed_claims, found)
        plan = planning.plan_pass(settings, wanted, {name: {} for name in wanted.flows}, found)
    assert [(one.id, one.vlan, one.ofport, one.meta_ip) for one in plan.served] == [("p1", 5, 7, "100.100.0.2")]
    assert {"bridge br-meta", "meta IP 100.100.0.2", "haproxy identities"} <= {one.name for one in plan.changes}
