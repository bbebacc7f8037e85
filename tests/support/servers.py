"""One project's servers, ports and volumes in the lab, made and read without any of the collection's code."""

import hashlib
import hmac
import http.client
import json
import time
import uuid
from contextlib import contextmanager
from functools import cached_property

_NEWEST = {"OpenStack-API-Version": "compute 2.79"}


def eventually(read, what):
    for _ in range(600):
        if answer := read():
            return answer
        time.sleep(0.1)
    raise TimeoutError(what)


@contextmanager
def cell_down(lab):
    """Every query of the cell's servers and services fails, as it does when its database is away."""
    tables = ("instances", "services")
    for table in tables:
        lab.execute("nova_cell1", f"alter table {table} rename to away_{table}")
    try:
        yield
    finally:
        for table in tables:
            lab.execute("nova_cell1", f"alter table away_{table} rename to {table}")


class Project:
    """`cloud` is lab for the admin's project, or lab-member for a plain tenant's."""

    def __init__(self, api, cloud="lab"):
        self.api, self.cloud = api, cloud

    @cached_property
    def id(self):
        return self.api.project(self.api.clouds[self.cloud]["auth"]["project_name"])

    @cached_property
    def flavor(self):
        return self.api.add_flavor(f"tiny-{uuid.uuid4().hex[:8]}", vcpus=1, ram=64)

    @cached_property
    def network(self):
        return self.add_network(f"net-{self.cloud}", "10.4.0.0/24")

    def nova(self, method, path, body=None):
        return self.api("nova", method, path, body, self.cloud, headers=_NEWEST)

    def neutron(self, method, path, body=None):
        return self.api("neutron", method, f"/v2.0{path}", body, self.cloud)

    def add_network(self, name, *cidrs, **fields):
        network = self.neutron("POST", "/networks", {"network": {"name": name, **fields}})["network"]["id"]
        for cidr in cidrs:
            subnet = {"network_id": network, "cidr": cidr, "ip_version": 6 if ":" in cidr else 4}
            self.neutron("POST", "/subnets", {"subnet": subnet})
        return network

    def add_port(self, name="", network=None, **fields):
        body = {"name": name, "network_id": network or self.network, **fields}
        return self.neutron("POST", "/ports", {"port": body})["port"]

    def port(self, port_id):
        """As the admin sees it, or None."""
        return next(iter(self.api("neutron", "GET", f"/v2.0/ports?id={port_id}")["ports"]), None)

    def add_floating_ip(self, port_id):
        """With the external network and the router that it needs."""
        outside = Project(self.api).add_network("outside", "198.51.100.0/24", **{"router:external": True})
        router = self.neutron("POST", "/routers", {"router": {"external_gateway_info": {"network_id": outside}}})
        subnet = next(one["subnet_id"] for one in self.port(port_id)["fixed_ips"] if "." in one["ip_address"])
        self.neutron("PUT", f"/routers/{router['router']['id']}/add_router_interface", {"subnet_id": subnet})
        body = {"floatingip": {"floating_network_id": outside, "port_id": port_id}}
        return self.neutron("POST", "/floatingips", body)["floatingip"]["id"]

    def add_volume(self, name, **fields):
        """Needs lab.start("cinder")."""
        body = {"volume": {"name": name, "size": 1, **fields}}
        volume_id = self.api("cinder", "POST", "/volumes", body, self.cloud)["volume"]["id"]
        eventually(lambda: self.volume(volume_id)["status"] != "creating", name)
        assert self.volume(volume_id)["status"] == "available"
        return volume_id

    def boot_volume(self, name, size=1, **properties):
        """The block device of a volume as Cinder makes one from an image: bootable, and with its properties."""
        volume_id = self.add_volume(name, size=size)
        metadata = {key: str(value) for key, value in properties.items()}
        for action in ({"os-set_bootable": {"bootable": True}}, {"os-set_image_metadata": {"metadata": metadata}}):
            self.api("cinder", "POST", f"/volumes/{volume_id}/action", action, self.cloud)
        return {"boot_index": 0, "source_type": "volume", "destination_type": "volume", "uuid": volume_id}

    def volume(self, volume_id):
        return self.api("cinder", "GET", f"/volumes/{volume_id}")["volume"]

    def boot(self, name, **fields):
        server = self.api.boot(name, self.flavor, self.cloud, **fields)
        assert server["status"] == "ACTIVE", server.get("fault")
        return server

    def boot_with_port(self, name, **port_fields):
        """The active server, and its port as Neutron shows it once it is bound to compute1."""
        port_id = self.add_port(f"{name}-port", **port_fields)["id"]
        return self.boot(name, networks=[{"port": port_id}]), self.port(port_id)

    def act(self, server_id, action, status):
        self.nova("POST", f"/servers/{server_id}/action", {action: None})

        def has_settled():
            server = self.nova("GET", f"/servers/{server_id}")["server"]
            return (server["status"], server["OS-EXT-STS:task_state"]) == (status, None)

        eventually(has_settled, action)

    def volume_attachments(self, server_id):
        found = self.nova("GET", f"/servers/{server_id}/os-volume_attachments")["volumeAttachments"]
        return {one["volumeId"]: one for one in found}

    def tags(self, server_id):
        """By the ID of each attached volume and port."""
        ports = self.nova("GET", f"/servers/{server_id}/os-interface")["interfaceAttachments"]
        volumes = self.volume_attachments(server_id)
        return {one["port_id"]: one["tag"] for one in ports} | {key: one["tag"] for key, one in volumes.items()}

    def clear(self):
        """Every project's servers and networks go, since a port may be on another project's network."""
        self.api.delete_servers()
        admin = Project(self.api)
        for kind in ("floatingips", "ports", "routers", "networks"):
            for one in admin.neutron("GET", f"/{kind}")[kind]:
                if one.get("device_owner") == "network:router_interface":
                    admin.neutron("PUT", f"/routers/{one['device_id']}/remove_router_interface", {"port_id": one["id"]})
                elif one.get("device_owner") != "network:router_gateway":
                    admin.neutron("DELETE", f"/{kind}/{one['id']}")


def meta_data(lab, instance_id, project_id):
    """The status and the meta_data.json with which Nova's metadata API answers a signed request."""
    signature = hmac.new(lab.metadata_secret.encode(), instance_id.encode(), hashlib.sha256).hexdigest()
    headers = {"X-Instance-ID": instance_id, "X-Tenant-ID": project_id, "X-Instance-ID-Signature": signature}
    connection = http.client.HTTPConnection("127.0.0.1", lab.metadata_port, timeout=60)
    try:
        connection.request("GET", "/openstack/latest/meta_data.json", headers=headers)
        response = connection.getresponse()
        return response.status, json.load(response) if response.status == 200 else None
    finally:
        connection.close()
