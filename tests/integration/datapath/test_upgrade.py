"""A host that runs the last release's datapath gets this one, in the order of the role."""

import json

import pytest

from tests.support import core
from tests.support.compute_host import until
from tests.support.datapath import VM1, VM2, Reconciler, apply, asking, domains_of, health, last_releases_reconciler
from tests.support.libvirtd import Libvirtd
from tests.support.modules import module_named


@pytest.mark.long
def test_guests_keep_their_meta_ips_and_their_identities(host, tmp_path):
    first, second = host.plug(VM1), host.plug(VM2)
    with Libvirtd() as libvirtd:
        options = {"libvirt_uri": libvirtd.test_uri, "lease": 600}
        host.state_dir.mkdir(0o700)
        core("datapath.store").save(host.state_dir, module_named("metadata_datapath").options(host.options(**options)))
        stored = json.loads((host.state_dir / "settings.json").read_text())
        del stored["options"]["metrics_file"]
        (host.state_dir / "settings.json").write_text(json.dumps(stored))

        def answers():
            return tuple(guest.identity(family, timeout=60) for guest in (first, second) for family in (4, 6))

        with Reconciler(host, last_releases_reconciler(tmp_path, host.state_dir)) as old:
            for count, domain in enumerate(domains_of(VM2, VM1), 1):  # not the order that a new ledger would have
                libvirtd.test.createXML(domain.xml)
                old.says(f"Serving {count}")
            with asking(answers) as seen:
                result = apply(host, **options, metrics_file=str(tmp_path / "metadata.prom"))
                old.until_quiet()
                old.process.terminate()
                old.process.wait(60)
                with Reconciler(host):
                    until((tmp_path / "metadata.prom").exists)
                    report = health(host)
        assert set(seen) == {(VM1.instance_id,) * 2 + (VM2.instance_id,) * 2}
        assert (report["healthy"], report["drift"], report["ports"]) == (True, [], result["ports"])
        assert {port["id"]: port["meta_ip"] for port in result["ports"]} == {
            VM2.id: "100.100.0.2",
            VM1.id: "100.100.0.3",
        }
