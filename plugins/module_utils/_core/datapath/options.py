"""The options of the module and its filters. They stand apart from api.py, since the reconciler reads them too."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..deployments import ForDeployment
from ..options import Entries, Ignoring, Words, option
from ..services.libvirt import SYSTEM_URI

DEFAULT_STATE_DIR = "/var/lib/rackwright/metadata"
SECRET = "metadata_proxy_shared_secret"


@dataclass(frozen=True)
class ProviderOptions:
    provider_cidr: str = "100.100.0.0/16"
    provider_vlan_id: int = 998
    provider_base_mac: str = "fa:16:ee:00:00:00"
    tap: str = "tap-meta"
    service_ip: str = "169.254.169.254"
    service_ip6: str = "fe80::a9fe:a9fe"
    ipv6: bool = True


@dataclass(frozen=True)
class FlowOptions(ProviderOptions):
    ports: Any = None
    lease: int = 0
    integration_patch_ofport: int = 65000
    metadata_patch_ofport: int = 1
    tap_ofport: int = 2


@dataclass(frozen=True)
class ProxyOptions(Ignoring, ProviderOptions):
    """The secret is not `required`, since a removal needs none."""

    ports: Any = None
    nova_metadata_host: str = "127.0.0.1"
    nova_metadata_port: int = 8775
    nova_metadata_protocol: str = option("http", choices=["http", "https"])
    metadata_proxy_shared_secret: str | None = option(no_log=True)
    auth_ca_cert: str | None = None
    nova_metadata_insecure: bool = False
    nova_certificate_name: str | None = None
    nova_client_cert: str | None = None
    nova_client_priv_key: str | None = option(no_log=False)  # a path
    haproxy_user: str = "haproxy"
    haproxy_group: str = "haproxy"
    log_target: str = "/dev/log"
    log_facility: str = "local0"
    log_level: str = option("info", choices=["err", "warning", "notice", "info", "debug"])
    maxconn: int = 4096
    nbthread: int = 1
    timeout_connect: str = "10s"
    timeout_client: str = "30s"
    timeout_server: str = "60s"
    timeout_http_request: str = "10s"
    guest_maxconn: int = 32
    guest_request_limit: int = 300


@dataclass(frozen=True)
class DatapathOptions(ForDeployment, ProxyOptions):
    """A host stores them. So the default of a new one has to mean what hosts did before it came."""

    lease: int = 0
    state_dir: str = option(DEFAULT_STATE_DIR, type="path")
    state: str = option("present", choices=["present", "absent"])
    libvirt_uri: str = SYSTEM_URI
    next_hops: Entries = ()
    reuse_after: int = 1200
    integration_bridge: str = "br-int"
    metadata_bridge: str = "br-meta"
    ovs_run_dir: str = option("/run/openvswitch", type="path")
    ovsdb: str | None = None
    ovs_ofctl_command: Words = ("ovs-ofctl",)
    ovs_appctl_command: Words = ("ovs-appctl",)
    ip_command: Words = ("ip",)
    haproxy_command: Words = ("haproxy",)
    metrics_file: str | None = option(type="path")


@dataclass(frozen=True)
class HealthOptions(Ignoring):
    state_dir: str = option(DEFAULT_STATE_DIR, type="path")
    port: str | None = None
