"""One request, put to flavor_fit_info and then to Nova."""

from typing import NamedTuple

from keystoneauth1.exceptions import BadRequest

from tests.lab.unlike_hosts import HOSTS
from tests.support import core
from tests.support.modules import call_module
from tests.support.servers import Project

from .seeded import PROJECTS

API, PLACEMENT = "the API", "Placement"
SERVICE_OF = {host.node: name for name, host in HOSTS.items()}
# What may have dropped a host in Nova that the verdict rules out at each step. Some of these come before Placement.
STEPS = {
    "enabled and up": {PLACEMENT, "ComputeFilter"},
    "in the zone": {PLACEMENT},
    "in the project's aggregates": {PLACEMENT},
    "not isolated by a trait": {PLACEMENT},
    "has the traits": {PLACEMENT},
    "has the resources free": {PLACEMENT},
    "has the capabilities": {"ComputeCapabilitiesFilter"},
    "can run the image": {"ImagePropertiesFilter"},
    "in a matching aggregate": {"AggregateInstanceExtraSpecsFilter"},
    "open to the image": {"AggregateImagePropertiesIsolation"},
    "open to the project": {"AggregateMultiTenancyIsolation"},
    "open to the flavor": {"AggregateTypeAffinityFilter"},
    "has the PCI devices": {PLACEMENT, "PciPassthroughFilter"},
    "has room in its NUMA cells": {"NUMATopologyFilter"},
}


class Boot(NamedTuple):
    """`cause` is what left no host: the API, Placement or a filter. `ruled_out` has the first that dropped each."""

    server: dict | None
    cause: str | None
    ruled_out: dict

    @property
    def hosts(self):
        return sorted(HOSTS.keys() - self.ruled_out.keys())


def scheduler_of(lab):
    """What the action plugin makes of the path of a nova.conf."""
    return core("scheduler.settings").from_file("nova.conf", (lab.etc / "nova.conf").read_bytes())


def verdict(cloud, **options):
    """The entry of the one flavor that is asked for, with all that an operator can give."""
    known = {"scheduler": scheduler_of(cloud.lab), "hosts": cloud.read_hosts(), "explain": True}
    (entry,) = call_module("flavor_fit_info", **known | options)["flavors"]
    return entry


class Trial:
    def __init__(self, cloud, request):
        self.cloud, self.request = cloud, request
        self.sizes = {"vcpus": request.vcpus, "ram": request.ram, "disk": request.disk}
        self.flavor = cloud.add_flavor(request.name, request.specs, **self.sizes)
        self.image = cloud.add_image(request.name, **request.image) if request.image else cloud.image

    def verdict(self):
        request = self.request
        return verdict(
            self.cloud,
            flavors=[{"name": request.name, "extra_specs": request.specs, **self.sizes}],
            image=self.image,
            availability_zone=request.zone,
            project=request.project,
            boot_from_volume=request.from_volume,
        )

    def boot(self, **fields):
        request, login = self.request, PROJECTS[self.request.project]
        fields |= {"availability_zone": request.zone} if request.zone else {}
        fields |= self._volume(login) if request.from_volume else {"imageRef": self.image}
        try:
            server = self.cloud.boot(request.name, self.flavor, login, **fields)
        except BadRequest:
            return Boot(None, API, dict.fromkeys(HOSTS, API))
        steps = self.cloud.filtering_of(server["id"])
        ruled_out = dict.fromkeys(HOSTS.keys() - set(steps[0]["given"] if steps else ()), PLACEMENT)
        ruled_out |= {host: step["filter"] for step in steps for host in step["given"] if host not in step["kept"]}
        if server["status"] == "ACTIVE":
            return Boot(server, None, ruled_out)
        assert server["fault"]["message"].startswith("No valid host"), (request, server["fault"])
        return Boot(server, steps[-1]["filter"] if steps else PLACEMENT, ruled_out)

    def compare(self):
        """The verdict and the boot, which must agree on every host and on what rules it out."""
        entry, boot = self.verdict(), self.boot()
        ours = entry["fits"], sorted(SERVICE_OF[name] for name in entry["hosts"]), entry["unchecked"]
        assert ours == (boot.cause is None, boot.hosts, []), (self.request, entry["causes"], boot.ruled_out)
        if entry["reason"] != "invalid" and boot.cause != API:
            causes = {
                (one["step"], boot.ruled_out[SERVICE_OF[host]]) for one in entry["causes"] for host in one["hosts"]
            }
            if "hw:cpu_policy" in self.request.specs or "hw_cpu_policy" in self.request.image:
                # Nova's second query, for VCPU, lets a host in again that has no PCPU left or the wrong threads.
                causes = {pair for pair in causes if pair[0] not in ("has the traits", "has the resources free")}
            assert [pair for pair in causes if pair[1] not in STEPS[pair[0]]] == [], (self.request, entry["causes"])
        return entry, boot

    def _volume(self, login):
        self.cloud.lab.start("cinder")
        name, properties = self.request.name, self.request.image
        disk = Project(self.cloud, login).boot_volume(name, properties.get("min_disk", 1), **properties)
        return {"imageRef": "", "block_device_mapping_v2": [disk]}
