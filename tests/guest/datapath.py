"""What the test of the kernel's datapath runs inside the guest. One host lasts from call to call."""

from dataclasses import replace
from pathlib import Path

from tests.support import core
from tests.support.compute_host import SECRET, SERVICE, SERVICE6, ComputeHost, Vm, until
from tests.support.metadata import MetadataServer

from . import require_guest

FIRST = Vm("first", 1, "fa:16:3e:00:00:01", "10.0.0.5")
TWIN = replace(FIRST, name="twin", vlan=2)
LOG = Path("/tmp/reconciler.log")
host = ComputeHost("system")


def set_up():
    """A host as after a reboot: it has stored settings, and nothing that they describe. Returns their folder."""
    require_guest()
    MetadataServer(host.__enter__().listener(), SECRET)
    for vm in (FIRST, TWIN):
        host.plug(vm)
    host.state_dir.mkdir()
    options = host.options(ports=[FIRST.entry, TWIN.entry], lease=600, haproxy_user="root", haproxy_group="root")
    core("datapath.store").save(host.state_dir, core("datapath.api").DatapathOptions(**options))
    return str(host.state_dir)


def identities(starts):
    """Once the switch has got its flows so many times: whom Nova takes each guest for, on each family."""
    until(lambda: LOG.exists() and LOG.read_text().count("Serving 2") >= starts, 200, LOG.read_text, pause=1)
    return [guest.identity(family, timeout=60) for guest in host.guests.values() for family in (4, 6)]


def learns_the_old_paths_mac():
    """Once the service's addresses have a real holder, on both families. The flows for that are unusual ones."""
    holder = host.plug(Vm("dhcp", FIRST.vlan, "fa:16:3e:00:00:02", "10.0.0.2"))
    holder.net.run("sh", "-ec", f"ip address add {SERVICE}/32 dev eth0; ip address add {SERVICE6}/64 dev eth0 nodad")
    guest = host.guests[FIRST.name]
    guest.net.run("ip", "neighbour", "flush", "dev", "eth0")
    answers = [guest.identity(family, timeout=60) for family in (4, 6)]
    for address in (SERVICE, SERVICE6):
        until(lambda address=address: holder.vm.mac in guest.net.run("ip", "neighbour", "show", address), 120)
    return answers


def datapaths():
    return host.appctl("dpctl/dump-dps")


def restart_switch():
    host.restart_switch()
