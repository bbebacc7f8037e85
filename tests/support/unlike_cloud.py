"""The APIs of the lab with unlike hosts, and what a test of scheduling does there."""

from pathlib import Path
from unittest import mock

from tests.lab.unlike_hosts import HOSTS

from . import core
from .api import Api
from .modules import call_module
from .recorded import libvirt as recorded_libvirt


def host_options(root):
    """With which compute_host_info reads a made-up host."""
    return {"deployment": "packages", "root": str(root), "uri": str(root / "libvirt")}


def host_task(root):
    """The same, as an Ansible task."""
    variables = {"PYTHONPATH": str(Path(recorded_libvirt.__file__).parent)}
    return {"rackwright.openstack.compute_host_info": host_options(root), "environment": variables}


def read_host(root, /, **options):
    with mock.patch.object(core("services.libvirt"), "binding", return_value=recorded_libvirt):
        return call_module("compute_host_info", **host_options(root) | options)


class UnlikeCloud(Api):
    def read_hosts(self):
        """The option `hosts` of flavor_fit_info."""
        return {name: read_host(self.lab.root(name)) for name in HOSTS}

    def add_aggregate(self, name, hosts, **metadata):
        """`availability_zone` is metadata too."""
        number = self("nova", "POST", "/os-aggregates", {"aggregate": {"name": name}})["aggregate"]["id"]
        actions = [{"set_metadata": {"metadata": metadata}}, *({"add_host": {"host": host}} for host in hosts)]
        for action in actions:
            self("nova", "POST", f"/os-aggregates/{number}/action", action)

    def add_image(self, name, **properties):
        fields = {"name": name, "disk_format": "raw", "container_format": "bare", "visibility": "public"}
        image = self("glance", "POST", "/v2/images", fields | properties)["id"]
        headers = {"Content-Type": "application/octet-stream"}
        self("glance", "PUT", f"/v2/images/{image}/file", data=bytes(1024), headers=headers)
        return image

    def set_service(self, host, **fields):
        """With `status` and `disabled_reason`, or `forced_down`."""
        service = self("nova", "GET", f"/os-services?binary=nova-compute&host={host}")["services"][0]
        self("nova", "PUT", f"/os-services/{service['id']}", fields)

    def set_custom_traits(self, host, *traits):
        provider = self("placement", "GET", f"/resource_providers?name={HOSTS[host].node}")["resource_providers"][0]
        path = f"/resource_providers/{provider['uuid']}/traits"
        for trait in traits:
            self("placement", "PUT", f"/traits/{trait}")
        found = self("placement", "GET", path)
        wanted = [*traits, *(trait for trait in found["traits"] if not trait.startswith("CUSTOM_"))]
        if set(wanted) != set(found["traits"]):
            self("placement", "PUT", path, found | {"traits": wanted})

    def clear(self):
        self.delete_servers()
        self.delete_flavors()
        for aggregate in self("nova", "GET", "/os-aggregates")["aggregates"]:
            for host in aggregate["hosts"]:
                self("nova", "POST", f"/os-aggregates/{aggregate['id']}/action", {"remove_host": {"host": host}})
            self("nova", "DELETE", f"/os-aggregates/{aggregate['id']}")
        for service in self("nova", "GET", "/os-services?binary=nova-compute")["services"]:
            if service["forced_down"] or service["status"] != "enabled":
                self.set_service(service["host"], status="enabled", forced_down=False)
        for host in HOSTS:
            self.set_custom_traits(host)
