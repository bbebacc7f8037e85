"""A host, a flavor, an image and aliases in; out, what Nova's two hardware filters say, and how many servers it claims.

Other oracles import it for its hosts and requests. Only Placement's candidates for PCI devices are made up here.
"""

import itertools
import json
import logging
import sys
import uuid
from collections import Counter
from types import SimpleNamespace

import nova.conf
from nova import exception, objects

objects.register_all()

from nova.compute import claims  # noqa: E402
from nova.compute import utils as compute_utils  # noqa: E402
from nova.pci import request as pci_request  # noqa: E402
from nova.pci import stats  # noqa: E402
from nova.scheduler.filters.numa_topology_filter import NUMATopologyFilter  # noqa: E402
from nova.scheduler.filters.pci_passthrough_filter import PciPassthroughFilter  # noqa: E402
from nova.scheduler.host_manager import HostState  # noqa: E402
from nova.virt import hardware  # noqa: E402

CONF = nova.conf.CONF
UUID = "11111111-1111-4111-8111-111111111111"
FILTERS = {"numa": NUMATopologyFilter(), "pci": PciPassthroughFilter()}


class Host:
    """What nova-compute holds of a host, from what compute_host_info returns."""

    def __init__(self, data, free_in_placement=None):
        self.data = data
        self.topology = objects.NUMATopology(cells=[cell_of(one) for one in data["cells"]]) if data["cells"] else None
        self.providers, self.unbooked, tags, devices = {}, Counter(), {}, []
        for pool in data["pci_pools"]:
            for device in devices_of(pool):
                devices.append(device)
                tags[device.address] = pool["tags"]
                if pool.get("resource_class"):
                    device.extra_info["rp_uuid"] = pool["address"]
                    self.providers[pool["address"]] = pool
                    self.unbooked[pool["address"]] = (free_in_placement or {}).get(pool["address"], pool["free"])
        by_address = {device.address: device for device in devices}
        for device in devices:
            if device.parent_addr in by_address:
                device.parent_device = by_address[device.parent_addr]
                device.parent_device.child_devices.append(device)
        self.devices = stats.PciDeviceStats(self.topology, dev_filter=DeviceSpec(tags))
        for device in devices:
            self.devices.add_device(device)
        self.devices.populate_pools_metadata_from_assigned_devices()

    def give_to(self, state):
        """As the scheduler learns it from the compute node's record."""
        state.numa_topology = self.topology
        state.pci_stats = stats.PciDeviceStats(self.topology, stats=self.devices.to_device_pools_obj())
        state.cpu_allocation_ratio = self.data["cpu_allocation_ratio"] or CONF.initial_cpu_allocation_ratio
        state.ram_allocation_ratio = self.data["ram_allocation_ratio"] or CONF.initial_ram_allocation_ratio
        state.allocation_candidates = [{"mappings": {"": [UUID]}}]
        return state

    def candidates(self, spec):
        """Every way to give each request group a provider, with the first pools first."""
        order = [pool["rp_uuid"] for pool in self.devices.pools if "rp_uuid" in pool]
        groups, choices = spec.requested_resources or [], []
        for _, (first, *rest) in itertools.groupby(groups, lambda group: group.requester_id[:36]):
            able = [
                name
                for name in order
                if first.resources == {self.providers[name]["resource_class"]: 1}
                and first.required_traits <= set(self.providers[name]["traits"])
            ]
            choices.append(itertools.combinations_with_replacement(able, 1 + len(rest)))
        most = 1 if spec.flavor.extra_specs.get("group_policy") == "isolate" else len(groups)
        for choice in itertools.product(*choices):
            names = list(itertools.chain(*choice))
            if all(count <= min(self.unbooked[name], most) for name, count in Counter(names).items()):
                yield {"": [UUID], **{group.requester_id: [name] for group, name in zip(groups, names, strict=True)}}

    def claim(self, spec, mappings, limits):
        requests = spec.pci_requests.obj_clone()
        compute_utils.update_pci_request_with_placement_allocations(None, None, requests.requests, mappings)
        node = objects.ComputeNode(numa_topology=self.topology._to_json() if self.topology else None)
        tracker = SimpleNamespace(pci_tracker=SimpleNamespace(stats=self.devices))
        instance = objects.Instance(uuid=UUID, numa_topology=spec.numa_topology)
        claimed = claims.Claim(None, instance, "node", tracker, node, requests, limits=limits).claimed_numa_topology
        self.devices.consume_requests(requests.requests, claimed.cells if claimed else None)
        # An emptied pool stays until nova-compute restarts, which only matters to an alias that asks for 0 devices.
        self.devices.pools = [pool for pool in self.devices.pools if pool["count"]]
        self.topology = hardware.numa_usage_from_instance_numa(self.topology, claimed)
        self.unbooked.subtract(names[0] for group, names in mappings.items() if group)


class DeviceSpec:
    """In place of Nova's Whitelist, which reads the real /sys."""

    def __init__(self, tags):
        self.tags = tags

    def get_devspec(self, device):
        return SimpleNamespace(get_tags=self.tags[device.address].copy)


def cell_of(data):
    return objects.NUMACell(
        id=data["id"],
        socket=data["socket"],
        cpuset=set(data["shared_cpus"]),
        pcpuset=set(data["dedicated_cpus"]),
        pinned_cpus=set(data["pinned_cpus"]),
        siblings=[set(core) for core in data["siblings"]],
        cpu_usage=data["used_vcpus"],
        memory=data["memory_mb"],
        memory_usage=sum(one["size_kb"] * one["used"] for one in data["pages"]) // 1024,
        mempages=[objects.NUMAPagesTopology(**one) for one in data["pages"]],
    )


def devices_of(pool):
    is_function = pool["device_type"] in ("type-VF", "vdpa")
    for number in range(pool["free"]):
        yield objects.PciDevice(
            uuid=str(uuid.uuid4()),
            address=f"{pool['address'][:8]}{number // 8 + 1:02x}.{number % 8}" if is_function else pool["address"],
            parent_addr=pool["address"] if is_function else None,
            dev_type=pool["device_type"],
            extra_info={},
            **{name: pool[name] for name in ("vendor_id", "product_id", "numa_node")},
        )


def set_aliases(aliases, in_placement):
    CONF.set_override("alias", aliases, "pci")
    CONF.set_override("pci_in_placement", in_placement, "filter_scheduler")
    if hasattr(pci_request, "get_alias_from_config"):
        pci_request.get_alias_from_config.cache_clear()


def request_spec(entry, properties):
    """As the API makes it."""
    sizes = {"vcpus": entry["vcpus"], "memory_mb": entry["ram"], "root_gb": entry["disk"], "ephemeral_gb": 0, "swap": 0}
    flavor = objects.Flavor(name=entry["name"], extra_specs=entry["extra_specs"], **sizes)
    image = objects.ImageMeta.from_dict({"properties": properties})
    policy = hardware.get_pci_numa_policy_constraint(flavor, image)
    spec = objects.RequestSpec(
        instance_uuid=UUID,
        flavor=flavor,
        image=image,
        numa_topology=hardware.numa_get_constraints(flavor, image),
        pci_requests=pci_request.get_pci_requests_from_flavor(flavor, affinity_policy=policy),
        requested_resources=[],
    )
    spec.generate_request_groups_from_pci_requests()
    return spec


def passes(host, spec, filters):
    state = host.give_to(HostState("host", "node", UUID))
    state.allocation_candidates = [{"mappings": mappings} for mappings in host.candidates(spec)]
    return bool(state.allocation_candidates) and all(FILTERS[name].host_passes(state, spec) for name in filters)


def schedule(host, spec, filters):
    """The first candidate that all filters pass, with the limits that they set. The rest are not tried."""
    state = host.give_to(HostState("host", "node", UUID))
    for mappings in host.candidates(spec):
        state.allocation_candidates = [{"mappings": mappings}]
        if all(FILTERS[name].host_passes(state, spec) for name in filters):
            return mappings, state.limits
    return None


def fill(host, spec, filters, most):
    for placed in range(most):
        choice = schedule(host, spec, filters)
        if not choice:
            return placed
        try:
            host.claim(spec, *choice)
        except (
            exception.ComputeResourcesUnavailable,
            exception.PciDeviceRequestFailed,
            exception.CPUPinningInvalid,
            exception.CPUPinningUnknown,
        ):
            return placed
    return most


def answer(case):
    set_aliases(case["aliases"], case["in_placement"])
    CONF.set_override("packing_host_numa_cells_allocation_strategy", case["host"]["packs_cells"], "compute")
    try:
        spec = request_spec(case["flavor"], case["image"])
    except (exception.NovaException, ValueError) as error:
        return {"refused": type(error).__name__}
    host, filters = Host(case["host"], case["free_in_placement"]), ["pci", "numa"] if case["numa_filter"] else ["pci"]
    return {
        "groups": [[*group.resources, sorted(group.required_traits)] for group in spec.requested_resources],
        "pci_passes": passes(host, spec, ["pci"]),
        "passes": passes(host, spec, filters),
        "capacity": fill(host, spec, filters, case["most"]),
    }


def passed_hosts(question):
    """The hosts that pass each request. No host packs."""
    set_aliases(question["aliases"], False)
    CONF.clear_override("packing_host_numa_cells_allocation_strategy", "compute")
    states = [Host(data).give_to(HostState("host", "node", UUID)) for data in question["hosts"]]
    specs = [request_spec(*one) for one in question["requests"]]
    passed = []
    for spec in specs:
        for state in states:
            state.allocation_candidates = [{"mappings": {"": [UUID]}}]
        passed.append([all(one.host_passes(state, spec) for one in FILTERS.values()) for state in states])
    return passed


if __name__ == "__main__":
    logging.disable()
    CONF([], default_config_files=[], default_config_dirs=[], use_env=False)
    asked = json.load(sys.stdin)
    json.dump({"cases": list(map(answer, asked["cases"])), "fleet": passed_hosts(asked["fleet"])}, sys.stdout)
