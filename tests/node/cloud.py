"""python -m tests.node.cloud FOLDER, inside the node: the lab's control plane, for a real nova-compute and agent."""

import configparser
import signal
import socket
import sys
from dataclasses import replace
from pathlib import Path

from tests.lab import Lab
from tests.lab.services import SERVICES
from tests.support.rabbitmq import RabbitMQ

from . import HOST
from .system import AGENT_SETTINGS

METADATA_SOCKET = "/run/neutron/metadata_proxy"
_PORTS = {"keystone": 5000, "placement": 8778, "glance": 9292, "neutron": 9696, "cinder": 8776}
_PORTS |= {"nova": 8774, "metadata": 8775}
_FILTERS = "ComputeFilter,ImagePropertiesFilter,NUMATopologyFilter,PciPassthroughFilter"
# Also on a machine so busy that a service is silent for minutes.
_PATIENT = {"rpc_response_timeout": 300, "service_down_time": 600, "agent_down_time": 600}
_PRIVILEGED = ("nova_sys_admin", "vif_plug_ovs_privileged", "privsep_osbrick")
_NO_HEARTBEAT = {"oslo_messaging_rabbit": {"heartbeat_timeout_threshold": 0}}


def _nova_settings(lab):
    settings = SERVICES["nova"].settings(lab)
    del settings["pci"], settings["filter_scheduler"], settings["DEFAULT"]["compute_driver"]
    del settings["DEFAULT"]["update_resources_interval"]
    return settings


def _prepare_nova(lab):
    SERVICES["nova"].prepare(lab)
    lab.execute("nova_api", "update cell_mappings set transport_url = ? where name = 'cell1'", lab.transport_url)
    mapping = "insert into host_mappings (cell_id, host) select id, ? from cell_mappings where name = 'cell1'"
    lab.execute("nova_api", mapping, HOST)


class NodeLab(Lab):
    """It has the usual ports, since the node has its own loopback. Outside, it only tells where things are."""

    services = SERVICES | {
        "nova": replace(SERVICES["nova"], settings=_nova_settings, prepare=_prepare_nova),
        "neutron": replace(SERVICES["neutron"], application="node_neutron"),
        "cinder": replace(SERVICES["cinder"], application="node_cinder"),
    }

    def __init__(self, folder, transport_url=None):
        self.transport_url = transport_url
        common = {"DEFAULT": {"transport_url": transport_url, **_PATIENT}, **_NO_HEARTBEAT}
        nova = {
            "filter_scheduler": {"enabled_filters": _FILTERS},
            "scheduler": {"max_attempts": 1},
        }
        neutron = {
            "DEFAULT": {
                **common["DEFAULT"],
                "service_plugins": "router,trunk,qos",
                "rpc_workers": 1,  # with none, ML2 would tell the agent of no change to a port
                "send_events_interval": 1,
            },
            "ml2": {
                "type_drivers": "vlan",
                "project_network_types": "vlan",
                "mechanism_drivers": "openvswitch",
                "extension_drivers": "port_security,dns,qos",
            },
            "ml2_type_vlan": {"network_vlan_ranges": "physnet1:100:299"},
        }
        super().__init__(folder / "lab", print, {"nova": common | nova, "neutron": common | neutron})

    def _choose_ports(self):
        return _PORTS


def _configure_compute(lab):
    own = {
        "DEFAULT": {
            "compute_driver": "libvirt.LibvirtDriver",
            "instances_path": lab.state / "instances",
            "log_file": "/var/log/nova/nova-compute.log",
            "force_raw_images": False,
            "initial_cpu_allocation_ratio": 32,
            "initial_ram_allocation_ratio": 4,
            "initial_disk_allocation_ratio": 8,
            "report_interval": 5,
        },
        "compute": {"consecutive_build_service_disable_threshold": 0},
        "libvirt": {
            "virt_type": "qemu",
            "cpu_mode": "none",
            "disk_cachemodes": "file=unsafe",
            "device_detach_attempts": 2,
            "device_detach_timeout": 20,
        },
        "os_vif_ovs": {"isolate_vif": True},
        **{section: {"helper_command": "privsep-helper"} for section in _PRIVILEGED},  # in the place of sudo
    }
    (lab.state / "instances").mkdir()
    settings = _parser()
    settings.read(lab.etc / "nova.conf")
    for section in ("database", "api_database", "wsgi", "filter_scheduler", "scheduler"):
        del settings[section]
    _write("/etc/nova/nova.conf", own, settings)


def _configure_agents(lab):
    common = {"host": HOST, "use_stderr": True, "state_path": "/var/lib/neutron", "transport_url": lab.transport_url}
    shared = {"DEFAULT": common | _PATIENT, "agent": {"root_helper": "env"}, **_NO_HEARTBEAT}
    _write("/etc/neutron/neutron.conf", shared | {"oslo_concurrency": {"lock_path": "/run/lock"}})
    switch = {"datapath_type": "netdev", "bridge_mappings": "physnet1:br-phys", "ovsdb_timeout": 120}
    agent = {"polling_interval": 1, "extensions": "qos"}
    _write(AGENT_SETTINGS, {"ovs": switch, "agent": agent, "securitygroup": {"firewall_driver": "openvswitch"}})
    metadata = {
        "nova_metadata_host": "127.0.0.1",
        "metadata_proxy_shared_secret": lab.metadata_secret,
        "metadata_proxy_socket": METADATA_SOCKET,
        "metadata_workers": 2,
    }
    _write("/etc/neutron/metadata_agent.ini", {"DEFAULT": metadata})
    for folder in ("/etc/neutron/conf.d", "/var/lib/neutron"):
        Path(folder).mkdir(exist_ok=True)


def _parser():
    return configparser.ConfigParser(interpolation=None, default_section="unused")


def _write(path, sections, settings=None):
    settings = settings or _parser()
    settings.read_dict(sections)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with open(path, "w") as file:
        settings.write(file)


def _main(folder):
    (folder / "broker").mkdir()
    with RabbitMQ(folder / "broker") as broker, NodeLab(folder, broker.transport_url) as lab:
        lab.start("nova", "neutron", "glance", "cinder")
        _configure_compute(lab)
        _configure_agents(lab)
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
            systemd.sendto(b"READY=1", "/run/systemd/notify")
        signal.pause()


if __name__ == "__main__":
    _main(Path(sys.argv[1]))
