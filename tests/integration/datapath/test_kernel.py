"""The kernel's datapath, and the role's unit under real systemd, in a QEMU guest that has no NIC."""

import os
import sys

import jinja2
import pytest

from tests.environment import ROOT, system
from tests.guest import datapath
from tests.guest.domain import Domain
from tests.support import plugin
from tests.support.libvirtd import Libvirtd
from tests.support.modules import call_module

PROGRAM, UNIT = "/usr/local/sbin/metadata-reconciler", "rackwright-metadata.service"
OWN_IDENTITIES = [vm.instance_id for vm in (datapath.FIRST, datapath.TWIN) for _ in (4, 6)]


@pytest.mark.long
def test_the_unit_brings_the_datapath_up_on_the_kernel_and_haproxy_outlives_it(tmp_path):
    system.require(*system.DATAPATH)
    with Libvirtd() as libvirtd:
        guest = Domain(libvirtd, tmp_path, "pc", [], {}, modules=["openvswitch", "veth"])
        (guest.etc / "alternatives").mkdir()
        (guest.etc / "alternatives/ovs-vswitchd").symlink_to(os.path.realpath("/usr/sbin/ovs-vswitchd"))
        packed = {"program": [("", plugin("plugin_utils._program").build("metadata-reconciler"))]}
        dest = f"{guest.root}{PROGRAM}"
        call_module("host_program", name="metadata-reconciler", dest=dest, python=sys.executable, files=packed)
        guest.start()

        folder = guest.call(datapath.set_up)
        template = jinja2.Template((ROOT / "roles/metadata_datapath/templates/reconciler.service.j2").read_text())
        unit = template.render(metadata_datapath_program=PROGRAM, metadata_datapath_state_dir=folder)
        (guest.etc / "systemd/system").mkdir(parents=True, exist_ok=True)
        (guest.etc / "systemd/system" / UNIT).write_text(f"{unit}\n[Service]\nStandardOutput=append:{datapath.LOG}\n")
        guest.sh(f"systemctl daemon-reload; systemctl start {UNIT}")
        assert (guest.call(datapath.identities, 1), guest.call(datapath.datapaths)) == (
            OWN_IDENTITIES,
            "system@ovs-system",
        )

        guest.call(datapath.restart_switch)
        assert guest.call(datapath.identities, 2) == OWN_IDENTITIES
        assert guest.sh(f"systemctl stop {UNIT}; systemctl show --value --property=Result {UNIT}") == "success"
        assert guest.call(datapath.identities, 2) == OWN_IDENTITIES
        assert guest.call(datapath.learns_the_old_paths_mac) == OWN_IDENTITIES[:2]
