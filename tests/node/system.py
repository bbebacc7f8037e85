"""The files that make the node a compute host: its units, its programs and libvirt's settings."""

import sys
from pathlib import Path

from tests.environment import ROOT
from tests.lab import lab_python

from . import HOST, SERVICE, SERVICE6

AGENT_SETTINGS = "/etc/neutron/plugins/ml2/openvswitch_agent.ini"
_NEUTRON = "--config-file /etc/neutron/neutron.conf --config-file"
_JOURNAL_SOCKETS = {
    "systemd-journald": "ListenDatagram=/run/systemd/journal/socket\nListenStream=/run/systemd/journal/stdout",
    "systemd-journald-dev-log": "ListenDatagram=/run/systemd/journal/dev-log\nSymlinks=/dev/log",
}
_SERVICES = {
    "ovsdb-server": """
        ExecStartPre=sh -c 'test -e /etc/openvswitch/conf.db || ovsdb-tool create'
        ExecStart=ovsdb-server --pidfile -vsyslog:off \
            --remote=punix:/run/openvswitch/db.sock --remote=ptcp:6640:127.0.0.1
        ExecStartPost=ovs-vsctl --retry --no-wait init
    """,
    # The agent makes br-int, but ends if the bridge of its physical network is missing. That one leads nowhere.
    "ovs-vswitchd": """
        ExecStart=ovs-vswitchd --pidfile -vsyslog:off --disable-system --disable-system-route
        ExecStartPost=ovs-vsctl --retry --timeout=300 \
            --may-exist add-br br-phys -- set Bridge br-phys datapath_type=netdev
    """,
    "virtlogd": "ExecStart=virtlogd",
    # The other drivers would look after the machine's storage and networks.
    "libvirtd": """
        Type=notify
        Environment=LIBVIRT_DRIVER_DIR=/run/libvirt-drivers
        ExecStartPre=sh -c 'mkdir -p $$LIBVIRT_DRIVER_DIR; for name in qemu nodedev secret; do \
            ln -sf /usr/lib/*/libvirt/connection-driver/libvirt_driver_$$name.so $$LIBVIRT_DRIVER_DIR; done'
        ExecStart=libvirtd
        KillMode=process
    """,
    "nova-compute": "ExecStart=/usr/bin/nova-compute",
    # As in the distributions, the agent's haproxy outlives it.
    "neutron-openvswitch-agent": f"""
        ExecStart=/usr/bin/neutron-openvswitch-agent {_NEUTRON} {AGENT_SETTINGS} --config-dir /etc/neutron/conf.d
        KillMode=process
    """,
    "neutron-metadata-agent": f"ExecStart=/usr/bin/neutron-metadata-agent {_NEUTRON} /etc/neutron/metadata_agent.ini",
    "old-path@": """
        NetworkNamespacePath=/run/netns/old-%i
        ExecStart=haproxy -f /run/old-path-%i.cfg
    """,
}
_QEMU = """
user = "root"
group = "root"
security_driver = "none"
dynamic_ownership = 0
remember_owner = 0
cgroup_controllers = []
namespaces = []
max_core = 0
"""
# The kernel's switch lets go of a tap that is deleted. The userspace one would stay deaf to the next tap of that name,
# which libvirt makes at a soft reboot. A type that does not exist makes it close the old one.
_RELEASE_TAPS = """#!/bin/sh
test "$2" = prepare || exit 0
for tap in $(grep -o "'tap[0-9a-f-]*'" | tr -d "'"); do
    test "$(ovs-vsctl --if-exists get Interface "$tap" ofport)" -gt 0 2>/dev/null || continue
    for type in none '""'; do ovs-vsctl set Interface "$tap" type="$type"; done
done
"""


def files(folder):
    python = lab_python()
    cloud = f"Type=notify\nWorkingDirectory={ROOT}\nExecStart={sys.executable} -m tests.node.cloud {folder}"
    return {
        **_units(_SERVICES | {"cloud": cloud}),
        "/usr/bin/nova-compute": f"#!{python}\nimport node_compute\nnode_compute.main()\n",
        "/usr/bin/neutron-openvswitch-agent": _agent(python, "ovs_neutron_agent"),
        "/usr/bin/neutron-metadata-agent": _agent(python, "metadata"),
        "/usr/bin/privsep-helper": f'#!/bin/sh\nexec {python.with_name("privsep-helper")} "$@"\n',
        "/usr/bin/genisoimage": '#!/bin/sh\nexec xorriso -as mkisofs "$@"\n',
        "/etc/hostname": f"{HOST}\n",
        "/etc/hosts": f"127.0.0.1 localhost {HOST}\n",
        "/etc/resolv.conf": "",
        "/etc/fstab": "",
        "/etc/machine-id": f"{2:032x}\n",
        "/etc/iscsi/initiatorname.iscsi": f"InitiatorName=iqn.2000-01.test.lab:{HOST}\n",  # Cinder's driver wants one
        "/etc/libvirt/libvirtd.conf": 'auth_unix_rw = "none"\nauth_unix_ro = "none"\nlog_outputs = "3:stderr"\n',
        "/etc/libvirt/qemu.conf": _QEMU,
        "/etc/libvirt/hooks/qemu": _RELEASE_TAPS,
        # libvirt looks its account up before it reads qemu.conf.
        "/etc/passwd": Path("/etc/passwd").read_text() + "libvirt-qemu:x:64055:64055::/:/bin/false\n",
        "/etc/group": Path("/etc/group").read_text() + "libvirt-qemu:x:64055:\n",
        "/run/openvswitch/.keep": "",
        "/var/lib/operator/.keep": "",
        "/var/log/nova/nova-compute.log": "",
    }


def _agent(python, program):
    return f"#!{python}\nimport node_agent\nnode_agent.main({program!r}, {SERVICE!r}, {SERVICE6!r})\n"


def _units(services):
    early = "[Unit]\nDefaultDependencies=no\n"
    units = {f"{name}.service": f"[Service]\n{text}\n" for name, text in services.items()}
    units |= {f"{name}.target": "[Unit]\n" for name in ("basic", "network", "shutdown", "sockets", "multi-user")}
    units["sysinit.target"] = "[Unit]\nWants=systemd-journald.service\nAfter=systemd-journald.service\n"
    units["systemd-journald.service"] = (
        f"{early}[Service]\nType=notify\nExecStart=/lib/systemd/systemd-journald\nStandardOutput=null\n"
        f"FileDescriptorStoreMax=512\nSockets={' '.join(f'{name}.socket' for name in _JOURNAL_SOCKETS)}\n"
    )
    for name, listen in _JOURNAL_SOCKETS.items():
        units[f"{name}.socket"] = f"{early}[Socket]\n{listen}\nPassCredentials=yes\nService=systemd-journald.service\n"
    return {
        **{f"/usr/lib/systemd/system/{name}": text for name, text in units.items()},
        "/etc/systemd/system/.keep": "",
        # Neutron's agent leaves its loop at SIGTERM, but its process stays.
        "/etc/systemd/system.conf": (
            "[Manager]\nDefaultTimeoutStartSec=900\nDefaultTimeoutStopSec=3\nDefaultStartLimitIntervalSec=0\n"
            "DefaultTasksMax=infinity\n"
        ),
        "/etc/systemd/journald.conf": "[Journal]\nStorage=volatile\nRateLimitBurst=0\nReadKMsg=no\nAudit=\n",
    }
