"""The lab's APIs, called without any of the collection's code."""

import json
import re
import sqlite3
import subprocess
import time
from contextlib import closing
from functools import cached_property

from keystoneauth1 import exceptions, identity, session

from .playbooks import environment

_VERSIONS = {"nova": "compute 2.61", "placement": "placement 1.36", "ironic": "baremetal 1.65"}
_SERVICE_AS_CALLER = re.compile(
    r" (serve\.py|nova-compute|python-\w+client|(cinder|glance|ironic|neutron|nova|placement)/\S+)$"
)


class Api:
    def __init__(self, lab):
        self.lab = lab
        self.clouds = json.loads(lab.clouds_file.read_text())["clouds"]
        self._sessions = {
            name: session.Session(identity.v3.Password(**one["auth"])) for name, one in self.clouds.items()
        }

    def __call__(self, service, method, path, body=None, cloud=None, **options):
        headers = {"OpenStack-API-Version": _VERSIONS[service]} if service in _VERSIONS else {}
        login = self._sessions[cloud or ("lab-system" if service == "ironic" else "lab")]
        options |= {"headers": headers | options.get("headers", {})} | ({} if body is None else {"json": body})
        response = login.request(self.lab.url(service) + path, method, **options)
        return response.json() if response.content else None

    def flavors(self):
        found = {one["name"]: one for one in self("nova", "GET", "/flavors/detail?is_public=None")["flavors"]}
        for flavor in found.values():
            del flavor["links"]
            if not flavor["os-flavor-access:is_public"]:
                entries = self("nova", "GET", f"/flavors/{flavor['id']}/os-flavor-access")["flavor_access"]
                flavor["access"] = sorted(entry["tenant_id"] for entry in entries)
        return found

    def add_flavor(self, name, specs=None, access=None, **fields):
        body = {
            "name": name,
            "vcpus": 2,
            "ram": 2048,
            "disk": 1,
            "os-flavor-access:is_public": access is None,
            **fields,
        }
        flavor_id = self("nova", "POST", "/flavors", {"flavor": body})["flavor"]["id"]
        if specs:
            self("nova", "POST", f"/flavors/{flavor_id}/os-extra_specs", {"extra_specs": specs})
        for project in access or ():
            self("nova", "POST", f"/flavors/{flavor_id}/action", {"addTenantAccess": {"tenant": project}})
        return flavor_id

    def delete_flavors(self):
        while flavors := self("nova", "GET", "/flavors?is_public=None")["flavors"]:
            for flavor in flavors:
                self("nova", "DELETE", f"/flavors/{flavor['id']}")

    def delete_servers(self):
        for _ in range(300):
            servers = self("nova", "GET", "/servers?all_tenants=true")["servers"]
            if not servers:
                return
            for server in servers:
                self("nova", "DELETE", f"/servers/{server['id']}", raise_exc=False)
            time.sleep(0.2)
        raise TimeoutError("servers")

    def add_aggregate(self, name, hosts, **metadata):
        """`availability_zone` is metadata too."""
        number = self("nova", "POST", "/os-aggregates", {"aggregate": {"name": name}})["aggregate"]["id"]
        actions = [{"set_metadata": {"metadata": metadata}}, *({"add_host": {"host": host}} for host in hosts)]
        for action in actions:
            self("nova", "POST", f"/os-aggregates/{number}/action", action)

    def delete_aggregates(self, keep=()):
        for aggregate in self("nova", "GET", "/os-aggregates")["aggregates"]:
            if aggregate["name"] in keep:
                continue
            for host in aggregate["hosts"]:
                self("nova", "POST", f"/os-aggregates/{aggregate['id']}/action", {"remove_host": {"host": host}})
            self("nova", "DELETE", f"/os-aggregates/{aggregate['id']}")

    def aggregates(self):
        """The hosts and the metadata of each."""
        found = self("nova", "GET", "/os-aggregates")["aggregates"]
        return {one["name"]: (sorted(one["hosts"]), one["metadata"]) for one in found}

    def traits(self, node):
        provider = self("placement", "GET", f"/resource_providers?name={node}")["resource_providers"][0]
        return set(self("placement", "GET", f"/resource_providers/{provider['uuid']}/traits")["traits"])

    def set_custom_traits(self, node, *traits):
        provider = self("placement", "GET", f"/resource_providers?name={node}")["resource_providers"][0]
        path = f"/resource_providers/{provider['uuid']}/traits"
        for trait in traits:
            self("placement", "PUT", f"/traits/{trait}")
        found = self("placement", "GET", path)
        wanted = [*traits, *(trait for trait in found["traits"] if not trait.startswith("CUSTOM_"))]
        if set(wanted) != set(found["traits"]):
            self("placement", "PUT", path, found | {"traits": wanted})

    def templates(self):
        """With their real secrets, which only the database shows."""
        query = "select name, uuid, extra, interface, step, priority, args from deploy_templates t "
        query += "join deploy_template_steps s on s.deploy_template_id = t.id"
        found = {}
        with closing(sqlite3.connect(self.lab.state / "ironic.db", timeout=60)) as database:
            for name, uuid, extra, interface, step, priority, args in database.execute(query):
                template = found.setdefault(name, {"uuid": uuid, "extra": json.loads(extra), "steps": {}})
                template["steps"][f"{interface}.{step}"] = priority, json.loads(args)
        return found

    def add_template(self, name, *steps, **fields):
        return self("ironic", "POST", "/v1/deploy_templates", {"name": name, "steps": steps, **fields})["uuid"]

    def add_node(self, name, traits=(), **fields):
        interfaces = {"deploy_interface": "fake", "bios_interface": "redfish", "raid_interface": "redfish"}
        body = {"name": name, "driver": "fake-hardware", "resource_class": "COMPUTE_A", **interfaces, **fields}
        uuid = self("ironic", "POST", "/v1/nodes", body)["uuid"]
        if traits:
            self("ironic", "PUT", f"/v1/nodes/{uuid}/traits", {"traits": list(traits)})
        return uuid

    def move_node(self, uuid, target, state):
        """The node, once it has reached the provision state."""
        self(
            "ironic",
            "PUT",
            f"/v1/nodes/{uuid}/states/provision",
            {"target": target},
            status_code_retries=5,
            retriable_status_codes=[409],
        )
        for _ in range(300):
            node = self("ironic", "GET", f"/v1/nodes/{uuid}")
            if node["provision_state"] == state and not node["reservation"]:
                return node
            time.sleep(0.1)
        raise TimeoutError(node["last_error"])

    def node_traits(self):
        nodes = self("ironic", "GET", "/v1/nodes?fields=name,traits")["nodes"]
        return {node["name"]: sorted(node["traits"]) for node in nodes}

    def empty_ironic(self):
        for kind in ("nodes", "deploy_templates"):
            for one in self("ironic", "GET", f"/v1/{kind}")[kind]:
                if one.get("provision_state") == "active":
                    self("ironic", "PUT", f"/v1/nodes/{one['uuid']}/maintenance", {})
                self("ironic", "DELETE", f"/v1/{kind}/{one['uuid']}")

    def client(self, *arguments):
        """What the openstack command prints."""
        command = [self.lab.python.parent / "openstack", *arguments]
        return subprocess.run(command, env=environment(self.lab), capture_output=True, check=True).stdout

    def through(self, proxy, service_type, cloud="lab"):
        """A value for the cloud option that reaches one service by way of a proxy."""
        return self.clouds[cloud] | {f"{service_type}_endpoint_override": proxy.url}

    def project(self, name):
        return self("keystone", "GET", f"/projects?name={name}")["projects"][0]["id"]

    def boot(self, name, flavor_id, cloud=None, **fields):
        """The server, once it is active or has failed."""
        body = {"name": name, "flavorRef": flavor_id, "imageRef": self.image, "networks": "none", **fields}
        server_id = self("nova", "POST", "/servers", {"server": body}, cloud)["server"]["id"]
        for _ in range(300):
            server = self("nova", "GET", f"/servers/{server_id}")["server"]
            if server["status"] not in ("BUILD", "ERROR") or "fault" in server:  # Nova saves the fault last
                return server
            time.sleep(0.2)
        raise TimeoutError(name)

    def boots(self, flavor_id, **fields):
        """False also if Nova's API refuses the request."""
        try:
            return self.boot("trial", flavor_id, **fields)["status"] == "ACTIVE"
        except exceptions.BadRequest:
            return False

    def add_image(self, name, content=bytes(1024), /, **properties):
        fields = {"name": name, "disk_format": "raw", "container_format": "bare", "visibility": "public"}
        image = self("glance", "POST", "/v2/images", fields | properties)["id"]
        headers = {"Content-Type": "application/octet-stream"}
        self("glance", "PUT", f"/v2/images/{image}/file", data=content, headers=headers)
        return image

    def set_service(self, host, **fields):
        """With `status` and `disabled_reason`, or `forced_down`."""
        service = self("nova", "GET", f"/os-services?binary=nova-compute&host={host}")["services"][0]
        self("nova", "PUT", f"/os-services/{service['id']}", fields)

    @cached_property
    def image(self):
        return self.add_image("empty")


class Requests:
    """What the lab's access log gains inside a with block, less what the services ask each other."""

    def __init__(self, lab):
        self._log = lab.access_log

    def __enter__(self):
        self._start = self._log.stat().st_size
        return self

    def __exit__(self, *exception):
        gained = self._log.read_bytes()[self._start :].decode().splitlines()
        self.lines = [line for line in gained if not _SERVICE_AS_CALLER.search(line)]

    @property
    def writes(self):
        return [line for line in self.lines if line.split()[1] != "GET" and "/auth/tokens" not in line]

    def to(self, service, path):
        return [line for line in self.lines if line.startswith(f"{service} ") and path in line]
