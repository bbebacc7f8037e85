"""Seeded clouds and boots as plain data, and our verdict on them with no service behind it."""

import uuid
from collections import Counter

from . import core, hardware

PROJECTS = ("p-one", "p-two", "p-three")
IMAGES = [str(uuid.UUID(int=number)) for number in (1, 2, 3)]
ALWAYS = ("ServerGroupAntiAffinityFilter", "ServerGroupAffinityFilter", "PciPassthroughFilter", "NUMATopologyFilter")
USUAL = ("ComputeFilter", "ComputeCapabilitiesFilter", "ImagePropertiesFilter", "AggregateInstanceExtraSpecsFilter")
USUAL += ("AggregateImagePropertiesIsolation", "AggregateMultiTenancyIsolation", "AggregateTypeAffinityFilter")
RARE = ("IsolatedHostsFilter", "SameHostFilter", "DifferentHostFilter", "SimpleCIDRAffinityFilter", "AllHostsFilter")
RARE += ("NumInstancesFilter", "AggregateNumInstancesFilter", "IoOpsFilter", "AggregateIoOpsFilter", "MetricsFilter")
_SWITCHES = (
    "limit_tenants_to_placement_aggregate",
    "enable_isolated_aggregate_filtering",
    "query_placement_for_image_type_support",
    "image_metadata_prefilter",
    "restrict_isolated_hosts_to_isolated_images",
    "disable_fallback_pcpu_query",
)
_METADATA = {
    "ssd": ["true", "True", "false", "true, false", ""],
    "tier": ["1", "2", "2.0", "3", "10", "1,3", " 2 ", "1e1", "2", "3", "gold", "2,gold"],
    "kind": ["gpu", "gpu a100", "fpga,gpu", "<or>", "aes mmx sse"],
    "group_policy": ["isolate"],
    "filter_tenant_id": [*PROJECTS, "p-one,p-two", "p-one, p-three"],
    "filter_tenant_id_2": PROJECTS,
    "owner": PROJECTS,
    "instance_type": ["f0", "f1, f2", "f0,f1,f3"],
    "trait:CUSTOM_A": ["required", "required", "forbidden"],
    "trait:HW_CPU_HYPERTHREADING": ["required"],
    "os_distro": ["ubuntu", "windows", "ubuntu, debian"],
    "os_type": ["linux", "Windows", "windows"],
    "hw_qemu_guest_agent": ["yes", "True"],
    "hw_architecture": ["x86_64", "amd64"],
    "hw_video_ram": ["8", "08"],
    "hw_sound_model": ["ac97"],
    "my_property": ["x"],
    "max_instances_per_host": ["1", "4", "many"],
    "max_io_ops_per_host": ["0", "3", "many"],
}
_NUMERIC = ["= 2", "== 2", "!= 2", ">= 3", "<= 2", ">=2", ">= 2 9", "2", "<or> 1 <or> 3", "s< 2", "s>= 2", ">="]
_SPECS = {
    "aggregate_instance_extra_specs:ssd": ["true", "s== true", "s!= true", "<in> ru", "", " true", "<or> true x false"],
    "aggregate_instance_extra_specs:tier": [*_NUMERIC, "s<= 2", "s> 2", "<or> 2 <or>", "<or>", "== x"],
    "aggregate_instance_extra_specs:kind": ["gpu", "gpu a100", "<in> gpu", "<all-in> aes sse", "<all-in>", "<or> <or>"],
    "aggregate_instance_extra_specs:tpye": ["x"],
    "aggregate_instance_extra_specs:trait:CUSTOM_A": ["required"],
    "ssd": ["true"],
    "hypervisor_type": ["QEMU", "<or> fake <or> ironic"],
    "other:ssd": ["false"],
    "capabilities:hypervisor_type": ["QEMU", "qemu", "s!= QEMU", ">= 1"],
    "capabilities:hypervisor_version": [">= 8000000", "== 6002000", "<= 7000000"],
    "capabilities:hypervisor_hostname": ["<in> 1"],
    "capabilities:cpu_info": ["<in> Intel", '<in> "avx2",'],
    "capabilities:cpu_info:arch": ["x86_64", "aarch64"],
    "capabilities:cpu_info:arch:more": ["x"],
    "capabilities:cpu_info:features": ["<in> avx2", "<all-in> aes avx2", "aes"],
    "capabilities:cpu_info:topology:cores": _NUMERIC,
    "capabilities:vcpus_total": [">= 32"],
    "capabilities:total_usable_ram_mb": [">= 100000"],
    "capabilities:free_disk_mb": [">= 200000"],
    "capabilities:num_instances": ["<= 1"],
    "capabilities:vcpus": [">= 1"],
    "capabilities:boot_mode": ["uefi"],
    "capabilities:failed_builds": ["0"],
    "hw:maxphysaddr_bits": ["40", "48"],
    "trait:CUSTOM_A": ["required", "required", "forbidden"],
}
_PROPERTIES = {
    "hw_architecture": ["x86_64", "amd64", "aarch64", "i386", "X86_64"],
    "architecture": ["x86_64", "aarch64"],
    "img_hv_type": ["qemu", "kvm", "KVM", "vmware", "baremetal"],
    "hypervisor_type": ["qemu", "fake"],
    "hw_vm_mode": ["hvm", "hv", "exe"],
    "img_hv_requested_version": [">=7.0", ">=6.2, <8.2", "==6.2", "!=8.2.1"],
    "hw_maxphysaddr_bits": ["42"],
    "os_distro": ["ubuntu", "windows", "debian"],
    "vmware_ostype": ["windows"],
    "os_type": ["linux", "Windows"],
    "hw_qemu_guest_agent": ["yes", "no", "True"],
    "hw_video_ram": ["0"],
    "hw_sound_model": ["ich6"],
    "hw_disk_bus": ["scsi", "virtio"],
    "hw_vif_model": ["virtio", "VirtualE1000", "ne2k_pci"],
    "hw_viommu_model": ["intel"],
    "my_property": ["y"],
    "trait:CUSTOM_A": ["required"],
}


def _uuid(random):
    return str(uuid.UUID(int=random.getrandbits(128), version=4))


def _some(random, choices, counts):
    return {key: random.choice(choices[key]) for key in random.sample(sorted(choices), random.choice(counts))}


def host(random, number, *, kinds=("QEMU",) * 8 + ("fake", "ironic"), has_hardware=False):
    """Its hypervisor and service as Nova's API shows them, and what only the scheduler knows."""
    name, kind, arch = f"cmp{number:05}", random.choice(kinds), random.choice(["x86_64"] * 4 + ["aarch64"])
    features = random.sample(["aes", "avx2", "sse"], random.randint(1, 3))
    cpus = {"arch": arch, "vendor": random.choice(["Intel", "AMD"]), "features": features}
    cpus |= {"topology": {"cores": random.randint(1, 4)}} | random.choice([{}, {"maxphysaddr": {"bits": 46}}])
    guests = {"QEMU": [[arch, "qemu", "hvm"]], "fake": [[arch, "fake", "hvm"]], "ironic": [[arch, "baremetal", "hvm"]]}
    others = [[arch, "kvm", "hvm"], ["i686", "kvm", "hvm"], ["aarch64", "qemu", "hvm"]] if kind == "QEMU" else []
    servers = [_uuid(random) for _ in range(random.choice([0, 1, 2, 5]))]
    is_forced = random.random() < 0.03
    return {
        "hypervisor": {
            "id": _uuid(random),
            "hypervisor_hostname": f"{name}.test",
            "hypervisor_type": kind,
            "hypervisor_version": random.choice([6002000, 8002001, 9000000]),
            "host_ip": f"192.0.2.{number % 250 + 1}",
            "service": {"host": name},
            "cpu_info": {} if kind == "ironic" else cpus,
            "vcpus": random.choice([16, 64]),
            "memory_mb": random.choice([65536, 262144]),
            "local_gb": 500,
            **dict.fromkeys(("vcpus_used", "local_gb_used", "running_vms"), len(servers)),
            "free_ram_mb": 4096,
            "free_disk_gb": random.choice([100, 400]),
            "disk_available_least": random.choice([None, 150, 450]),
            "current_workload": random.choice([0] * 9 + [9]),
        },
        "service": {
            "host": name,
            "status": "disabled" if random.random() < 0.06 else "enabled",
            "disabled_reason": random.choice([None, "disk swap"]),
            "state": "down" if is_forced or random.random() < 0.04 else "up",
            "forced_down": is_forced,
        },
        "supported_instances": guests[kind] + [one for one in others if random.random() < 0.6],
        "stats": {"boot_mode": random.choice(["uefi", "bios"])} if kind == "ironic" else {},
        "servers": servers,
        "hardware": hardware.host(random) | {"packs_cells": False} if has_hardware and kind == "QEMU" else None,
        "is_read": kind == "QEMU" and (has_hardware or random.random() < 0.8),
    }


def cloud(random, hosts, boots, *, has_hardware=False):
    made = [host(random, number, has_hardware=has_hardware) for number in range(hosts)]
    names = [one["service"]["host"] for one in made]
    aggregates = [
        {"hosts": random.sample(names, random.randint(0, hosts // 2)), "metadata": _some(random, _METADATA, [1, 2])}
        for _ in range(random.randint(3, 9))
    ]
    for key in ("ssd", "tier", "kind"):  # so that most hosts have something for an operator to compare
        values = random.sample(_METADATA[key], 3)
        aggregates += [{"hosts": random.sample(names, hosts // 3), "metadata": {key: value}} for value in values]
    aggregates += [
        {"hosts": names[start::4], "metadata": {"availability_zone": zone}}
        for start, zone in enumerate(["east", "east", "west"])
    ]
    enabled = [*ALWAYS, *(one for one in USUAL if random.random() < 0.7), *random.sample(RARE, random.randint(0, 4))]
    random.shuffle(enabled)
    settings = {name: random.random() < 0.3 for name in _SWITCHES} | {
        "enabled_filters": enabled,
        "placement_aggregate_required_for_tenants": random.random() < 0.1,
        "isolated_hosts": random.sample(names, 3),
        "isolated_images": IMAGES[: random.randint(0, 1)],
        "max_instances_per_host": random.choice([3, 50]),
        "alias": hardware.aliases(random),
    }
    settings |= random.choice([{}] * 5 + [{"image_properties_default_architecture": "x86_64"}])
    prefix = "aggregate_image_properties_isolation_"
    settings |= random.choice([{}] * 5 + [{f"{prefix}namespace": "os", f"{prefix}separator": one} for one in "._"])
    servers = [server for one in made for server in one["servers"]]
    return {
        "hosts": made,
        "aggregates": [{"name": f"agg{at}", "uuid": _uuid(random), **one} for at, one in enumerate(aggregates)],
        "settings": settings,
        "boots": [boot(random, servers, has_hardware=has_hardware) for _ in range(boots)],
    }


def boot(random, servers, *, has_hardware=False):
    flavor, properties = {"vcpus": 2, "ram": 1024, "disk": 1, "extra_specs": {}}, {}
    if has_hardware and random.random() < 0.7:
        flavor, properties = hardware.request(random, with_devices=random.random() < 0.3, most_nodes=2)
    specs = flavor["extra_specs"] | _some(random, _SPECS, [0] * (1 + 4 * has_hardware) + [1, 1, 1, 2])
    hints = {
        "same_host": random.sample(servers, 6),
        "different_host": random.sample(servers, 3),
        "build_near_host_ip": ["192.0.2.9"],
        "cidr": ["/28"],
    }
    group = {"policy": random.choice(["affinity", "anti-affinity"]), "members": random.sample(servers, 8)}
    group |= {"rules": random.choice([{}, {"max_server_per_host": 2}])}
    return {
        "flavor": flavor | {"name": f"f{random.randrange(4)}", "extra_specs": specs},
        "image": {
            "id": random.choice(IMAGES),
            "disk_format": random.choice(["raw", "qcow2", "ploop"]),
            "properties": properties | _some(random, _PROPERTIES, [0, 0, 1, 2, 3]),
        },
        "zone": random.choice([*[None] * 8, "east", "west", "nova"]),
        "project": random.choice(PROJECTS),
        "from_volume": random.random() < 0.2,
        "hints": {name: value for name, value in hints.items() if random.random() < 0.2},
        "group": random.choice([None] * 12 + [group, group, group | {"members": []}]),
    }


class RoomyPlacement:
    """Has room for so many servers on every host, within a query's aggregates. Real Placement is in the other tests."""

    def __init__(self, data, room):
        self._room = room
        self._ids = {one["service"]["host"]: one["hypervisor"]["id"] for one in data["hosts"]}
        self._members = {one["uuid"]: {self._ids[name] for name in one["hosts"]} for one in data["aggregates"]}
        self._names = {one["hypervisor"]["id"]: one["hypervisor"]["hypervisor_hostname"] for one in data["hosts"]}

    def traits(self):
        return {*core("standard_names").standard_traits(), "CUSTOM_A"}

    def resource_classes(self):
        return set(core("standard_names").standard_resource_classes())

    def providers(self, query):
        found = () if "MISC_SHARES" in query.get("required", "") else self._names.items()
        return [{"uuid": one, "name": name, "root_provider_uuid": one} for one, name in found]

    def candidates(self, query):
        left = set(self._names)
        for sign, _, uuids in (term.partition("in:") for term in query.get("member_of", ())):
            members = set().union(*(self._members[one] for one in uuids.split(",")))
            left = left - members if sign else left & members
        amounts = {name: int(amount) for name, amount in (term.split(":") for term in query["resources"].split(","))}
        stock = {name: {"capacity": self._room * amount, "used": 0} for name, amount in {"PCPU": 1, **amounts}.items()}
        return {
            "allocation_requests": [{"allocations": {one: {"resources": amounts}}} for one in left],
            "provider_summaries": {one: {"root_provider_uuid": one, "traits": [], "resources": stock} for one in left},
        }


class Offline:
    """One seeded cloud, taken in by the code that takes in the answers of a real one."""

    def __init__(self, data, release, room=20):
        inventory, self._data, self._release = (
            core("scheduler.inventory"),
            data,
            core("releases").release_named(release),
        )
        placement, hosts = RoomyPlacement(data, room), data["hosts"]
        results = {
            one["service"]["host"]: {"cells": [], "pci_pools": [], **(one["hardware"] or {})}
            | {"supported_instances": one["supported_instances"]}
            for one in hosts
            if one["is_read"]
        }
        listings = [placement.providers({}), *([one[part] for one in hosts] for part in ("service", "hypervisor"))]
        kind = core("services.nova_aggregates").Aggregate
        aggregates = [
            kind(one["name"], frozenset(one["hosts"]), one["metadata"], 1, one["uuid"]) for one in data["aggregates"]
        ]
        self.fleet = core("scheduler.model").Fleet(
            inventory.hosts_in(*listings, inventory.Readings(results)), aggregates
        )
        self.supply = core("scheduler.supply").Supply(placement, listings[0], self.fleet)
        self._settings = core("scheduler.settings").settings_from(data["settings"])
        target = core("releases").Target((self._release,), "stated")
        self._checker = core("flavors.api").BootImage().permissive_checker({}, target)
        self._places = {server: one["service"]["host"] for one in hosts for server in one["servers"]}

    def request(self, given):
        """The judge, and its request or the rejection."""
        model, image, hints, group = core("scheduler.model"), given["image"], given["hints"], given["group"]
        image = core("scheduler.images").from_glance({**image, **image["properties"]})
        same, other = (frozenset(map(self._places.get, hints.get(one, ()))) for one in ("same_host", "different_host"))
        network = "build_near_host_ip" in hints and hints["build_near_host_ip"][0] + hints.get("cidr", ["/24"])[0]
        if group:
            members = Counter(map(self._places.get, group["members"]))
            group = model.Group("g", group["policy"], group["rules"].get("max_server_per_host", 1), members)
        where = given["zone"], given["project"], given["from_volume"]
        wish = model.Boot(image, *where, True, group, model.Hints(same or None, other, network or None))
        judge = core("scheduler.verdict").Judge(self.fleet, self.supply, self._settings, wish)
        checker = self._checker.with_image(image.properties).by_release[self._release]
        flavor = core("flavors.model").Flavor(**given["flavor"])
        return judge, judge.request(flavor, checker, {core("codes").Code.NOT_IN_RELEASE})
