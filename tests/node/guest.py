"""A server of the node, and the system that runs in it."""

import ipaddress
import json
import shlex
from typing import NamedTuple
from xml.etree import ElementTree

from tests.guest import GuestError
from tests.support import plugin
from tests.support.compute_host import until

from . import SERVICE, SERVICE6, NodeError, guest_agent
from .image import NETWORK_SCRIPT

SECONDS = 900
_NIC_OF = 'nic_of() { basename "$(dirname "$(grep -l "$1" /sys/class/net/*/address)")"; }\n'
_CURL_GOT_NOTHING = (7, 28, 52, 56)


class Answer(NamedTuple):
    status: int
    path: str  # "ours" or "old"
    document: object


class Guest:
    def __init__(self, node, server):
        self._node, self.id, self.name = node, server["id"], server["name"]

    @property
    def domain(self):
        return self._node.libvirt.lookupByUUIDString(self.id)

    def xml(self, inactive=False):
        return ElementTree.fromstring(self.domain.XMLDesc(2 if inactive else 0))

    def console(self):
        return (self._node.lab.state / "instances" / self.id / "console.log").read_text(errors="replace")

    def sh(self, script, input=b""):
        """The output of a shell script that has to succeed."""
        status, output, errors = guest_agent.execute(self.domain, f"set -e\n{script}", input)
        if status:
            raise GuestError(f"{script}\nexited with status {status}:\n{(output + errors).decode(errors='replace')}")
        return output.decode(errors="replace").strip()

    def put(self, path, data, mode=0o644):
        path, data = shlex.quote(str(path)), data.encode() if isinstance(data, str) else data
        self.sh(f'mkdir -p "$(dirname {path})"; cat > {path}; chmod {mode:o} {path}', data)

    def install_program(self):
        archive = plugin("plugin_utils._program").build("guest-device-roles")
        self.put("/usr/local/sbin/guest-device-roles", b"#!/usr/bin/python3 -I\n" + archive, 0o755)

    def ignore_unplugs(self, ignore=True):
        """On the machine type pc, whose PCI hot-plug is this ACPI event."""
        self.sh(f"echo {'disable' if ignore else 'enable'} > /sys/firmware/acpi/interrupts/gpe01")

    def reboot(self, hard=False):
        self._flush()
        self._act({"reboot": {"type": "HARD" if hard else "SOFT"}}, "ACTIVE")

    def stop(self):
        self._flush()
        self._act({"os-stop": None}, "SHUTOFF")

    def start(self):
        self._act({"os-start": None}, "ACTIVE")

    def delete(self):
        self._node.project.nova("DELETE", f"/servers/{self.id}")
        until(lambda: self.id not in [one["id"] for one in self._node.servers()], SECONDS, pause=0.5)

    def ports(self):
        """Neutron's, in the order of the domain's NICs."""
        found = self._node.project.neutron("GET", f"/ports?device_id={self.id}")["ports"]
        by_mac = {port["mac_address"]: port for port in found}
        macs = [mac.get("address") for mac in self.xml().findall("devices/interface/mac")]
        return [by_mac[mac] for mac in macs if mac in by_mac]

    def connect(self, route="on-link"):
        """What DHCP would do, now and at each boot. `route` is that to the metadata service: on-link or gateway."""
        lines = [_NIC_OF]
        for number, port in enumerate(self.ports()):
            # The userspace switch does not finish checksums.
            lines += [f"nic=$(nic_of {port['mac_address']})", "ethtool -K $nic tx off", "ip -4 address flush dev $nic"]
            lines += ["echo 0 > /proc/sys/net/ipv6/conf/$nic/accept_dad", "ip link set $nic up"]
            gateways = []
            for fixed in port["fixed_ips"]:
                subnet = self._node.project.neutron("GET", f"/subnets/{fixed['subnet_id']}")["subnet"]
                prefix = ipaddress.ip_network(subnet["cidr"]).prefixlen
                lines.append(f"ip address replace {fixed['ip_address']}/{prefix} dev $nic")
                gateways += [subnet["gateway_ip"]] if subnet["ip_version"] == 4 else []
            if number == 0 and gateways:
                via = {"on-link": "", "gateway": f"via {gateways[0]}"}[route]
                lines.append(f"ip route replace {SERVICE} {via} dev $nic")
        self.sh(f"cat > {NETWORK_SCRIPT}; . {NETWORK_SCRIPT}", "\n".join(lines).encode())

    def ask(self, family=4, source=None, timeout=10, path="/openstack/latest/meta_data.json", mac=None):
        """What the stand-in for the metadata address answers, or None. `mac` chooses the NIC for IPv6."""
        host = SERVICE if family == 4 else f"[{SERVICE6}%25$(nic_of {mac or self.ports()[0]['mac_address']})]"
        options = f"--max-time {timeout} {f'--interface {source}' if source else ''}"
        script = f'{_NIC_OF}curl --silent --show-error --include --globoff {options} "http://{host}"{shlex.quote(path)}'
        status, output, errors = guest_agent.execute(self.domain, script)
        if status in _CURL_GOT_NOTHING:
            return None
        if status:
            raise GuestError(errors.decode(errors="replace"))
        head, _, body = output.decode().partition("\r\n\r\n")
        document = json.loads(body) if body.startswith("{") else body
        return Answer(int(head.split()[1]), "old" if "x-path: old" in head.lower() else "ours", document)

    def _flush(self):
        """This also waits for the boot: before its end, the guest would not hear that it is to shut down."""
        if self.domain.isActive() and self.xml().find("os/kernel") is not None:
            self.sh("sync")

    def _act(self, action, status):
        self._node.project.nova("POST", f"/servers/{self.id}/action", action)
        server = self._node.settled(self.id)
        if server["status"] != status:
            raise NodeError(f"{self.name} is {server['status']} after {action}: {server.get('fault')}")
