"""Seeded compute hosts, and flavors, images and PCI aliases for them, all as plain data."""

import json

SMALL, LARGE, HUGE = 4, 2048, 1048576
# vendor, product, resource class, traits
GPU, OTHER_GPU = ("10de", "20b5", "CUSTOM_GPU", ["CUSTOM_FAST"]), ("10de", "2236", "CUSTOM_GPU", [])
DRIVE = ("8086", "0a54", "CUSTOM_PCI_8086_0A54", [])
NIC, NIC_VF = ("15b3", "101d", "CUSTOM_PCI_15B3_101D", []), ("15b3", "101e", "CUSTOM_PCI_15B3_101E", [])
POLICIES = ("required", "legacy", "preferred", "socket")


def host(random, *, in_placement=False, buses=(0, 2, 4, 6)):
    """As compute_host_info returns it. `buses` are the numbers of PCI devices to choose from."""
    count = random.choice([0, 1, 1, *[2] * 9, 3, 3, 3, 4, 4, 4, 4, 6])
    threads, style = random.choice([1, 2, 2, 2, 4]), random.choice(["split", "split", "split", "unset", "unset"])
    sizes = random.choice([[SMALL], [SMALL, LARGE], [SMALL, LARGE, HUGE], [SMALL, LARGE, HUGE], [64, 524288]])
    ids = sorted(random.sample(range(count + 2), count)) if random.random() < 0.15 else range(count)
    per_socket = random.choice([1, 2, 2, 2, None])
    cells = []
    for position, number in enumerate(ids):
        cell = {"id": number, "socket": per_socket and position // per_socket}
        own_sizes = random.sample(sizes, random.randint(1, len(sizes))) if random.random() < 0.05 else sizes
        cells.append(cell | _cpus(random, position * 100, threads, style) | _memory(random, own_sizes))
    return {
        "cells": cells,
        "pci_pools": _pools(random, random.choice(buses), list(ids), in_placement),
        "cpu_allocation_ratio": random.choice([None, None, 0.7, 1.0, 1.5, 16.0]),
        "ram_allocation_ratio": random.choice([None, None, None, 0.9, 1.5]),
        "packs_cells": random.random() < 0.3,
    }


def _cpus(random, first, threads, style):
    cores = [[first + core + 20 * thread for thread in range(threads)] for core in range(random.randint(2, 8))]
    offered = [cpu for core in cores for cpu in core if random.random() < 0.95]
    shared = dedicated = offered
    if style == "split":
        shared_cores = cores[: random.choice([0, 1, 1, 2, 2, 3, 4])]
        shared = [cpu for cpu in offered if any(cpu in core for core in shared_cores) or random.random() < 0.05]
        dedicated = [cpu for cpu in offered if cpu not in shared]
    load = random.choice([0, 0, 0.15, 0.3, 0.6])
    return {
        "shared_cpus": shared,
        "dedicated_cpus": dedicated,
        "pinned_cpus": [cpu for cpu in dedicated if random.random() < load],
        "used_vcpus": random.choice([0, 0, random.randint(0, 4 * len(shared))]),
        "siblings": [left for core in cores if (left := [cpu for cpu in core if cpu in offered])],
    }


def _memory(random, sizes):
    pages = []
    for size in sizes:
        amounts = [2, 4, 8, 16, 32] if size == min(sizes) else [0, 2, 4, 8, 16]
        total, used = (gibibytes * HUGE // size for gibibytes in (random.choice(amounts), random.choice([0, 0, 1, 3])))
        reserved = random.choice([0, 0, 0, 1, total // 4])
        pages.append({"size_kb": size, "total": total, "used": min(used, total), "reserved": min(reserved, total)})
    stated = sum(one["size_kb"] * one["total"] for one in pages) // 1024 - random.choice([0, 0, 0, 1, 300])
    return {"pages": pages, "memory_mb": stated}


def _pools(random, count, cells, in_placement):
    pools = []
    for bus in range(count):
        node, kind = random.choice([*cells, *cells, None]), random.choice([GPU, GPU, OTHER_GPU, DRIVE, NIC, NIC])
        tags = random.choice([{}, {}, {}, {"live_migratable": "true"}, {"live_migratable": "false", "label": "x"}])
        parts = [(kind, "type-PCI", 1, int(random.random() < 0.85))]
        if kind is NIC:
            tags = tags | random.choice([{}] * 5 + [{"physical_network": "net"}, {"remote_managed": "true"}])
            total = random.randint(1, 5)
            free = random.choice([total, total, random.randint(0, total)])
            parts = [
                (NIC, "type-PF", 1, int(free == total)),
                (NIC_VF, random.choice(["type-VF"] * 7 + ["vdpa"]), total, free),
            ]
            if in_placement or random.random() < 0.3:  # Placement cannot track a device beside its own functions
                parts = [random.choice([*parts, parts[1]])]
        for (vendor, product, resource_class, traits), device_type, total, free in parts:
            is_reported = in_placement and "physical_network" not in tags
            pool = {"address": f"0000:{bus + 1:02x}:00.0", "vendor_id": vendor, "product_id": product, "tags": tags}
            pool |= {"device_type": device_type, "numa_node": node, "total": total, "free": free}
            pools.append(pool | ({"resource_class": resource_class, "traits": traits} if is_reported else {}))
    return pools


def aliases(random, *, in_placement=False, flawed=False):
    """As the JSON texts of nova.conf. They define gpu, any, drive, pf and vf."""

    def alias(name, kind, **more):
        return {"name": name, "vendor_id": kind[0], "product_id": kind[1], **more}

    def policy():
        return {"numa_policy": random.choice(POLICIES)} if random.random() < 0.6 else {}

    found = [
        alias("drive", DRIVE, **policy()) | random.choice([{}, {"product_id": "0A54"}]),
        alias("pf", NIC, device_type="type-PF", **policy()),
        alias("vf", NIC_VF, **random.choice([{}, {"device_type": "type-VF"}]), **policy()),
    ]
    if in_placement:
        gpu = random.choice([alias("gpu", GPU), {"name": "gpu", "traits": "fast"}])
        found += [gpu | {"resource_class": "gpu"} | policy(), {"name": "any", "resource_class": GPU[2], **policy()}]
    else:
        shared = {"device_type": "type-PCI", **policy()}
        found += [alias("gpu", GPU, **policy()), alias("any", GPU, **shared), alias("any", OTHER_GPU, **shared)]
    if flawed:  # on some releases, or on all
        random.choice(found).update(random.choice(_ODDITIES))
        found += random.choice([[], [], [], [], [alias("drive", GPU)], [{"name": "loose", "vendor_id": "10de"}]])
    return [json.dumps(one) for one in found]


_ODDITIES = (
    *[{"live_migratable": "yes"}, {"live_migratable": "false"}] * 3,
    *({"live_migratable": True}, {"capability_type": "pci"}, {"resource_class": "other"}, {"numa_policy": "socket"}),
    *({"device_type": "type-pf"}, {"device_type": "type-PCI"}, {"Vendor_ID": "10de"}, {"vendor_id": "10d"}, {}, {}),
)


def request(random, *, with_devices=False, most_nodes=4):
    """A flavor, and an image's properties. Few cannot boot."""
    nodes = random.choice([count for count in (1, 1, 1, 2, 2, 2, 3, 3, 4) if count <= most_nodes])
    vcpus, ram = (
        nodes * random.choice([1, 1, 2, 2, 3, 4, 6]),
        nodes * random.choice([512, 1024, 1024, 2048, 4096, 1001]),
    )
    specs, image = {}, {}

    def put(key, value):
        if random.random() < 0.2:
            image[key.replace(":", "_")] = str(value)
        else:
            specs[key] = str(value)

    if nodes > 1 or random.random() < 0.4:
        put("hw:numa_nodes", nodes)
    if nodes > 1 and vcpus > nodes and random.random() < 0.6:
        cpu_cuts = [0, *sorted(random.sample(range(1, vcpus), nodes - 1)), vcpus]
        ram_cuts = [0, *sorted(random.sample(range(256, ram, 256), nodes - 1)), ram]
        for node in range(nodes):
            specs[f"hw:numa_cpus.{node}"] = f"{cpu_cuts[node]}-{cpu_cuts[node + 1] - 1}"
            specs[f"hw:numa_mem.{node}"] = str(ram_cuts[node + 1] - ram_cuts[node])
    _pin(random, vcpus, specs, image, put)
    if random.random() < 0.4:
        specs["hw:mem_page_size"] = size = random.choice(["small", "large", "large", "any", "any", "2MB", "1GB", "4"])
        if size in ("large", "any") and random.random() < 0.15:
            image["hw_mem_page_size"] = random.choice(["small", "2048", "large"])
    if with_devices:
        names = random.choices(
            ["gpu", "any", "drive", "pf", "vf", "typo"], [9, 14, 4, 6, 14, 1], k=random.choice([1, 1, 2])
        )
        names = ["pf", "vf"] if random.random() < 0.1 else names
        specs["pci_passthrough:alias"] = ",".join(
            f"{name}:{random.choice([1] * 12 + [2] * 4 + [3, 0])}" for name in names
        )
        if random.random() < 0.3:
            put("hw:pci_numa_affinity_policy", random.choice(POLICIES))
        if random.random() < 0.15:
            specs["group_policy"] = "isolate"
    return {"name": "seeded", "vcpus": vcpus, "ram": ram, "disk": 1, "extra_specs": specs}, image


def _pin(random, vcpus, specs, image, put):
    policy = random.choice([None, None, None, "shared", "dedicated", "dedicated", "dedicated", "PCPU", "mixed"])
    if policy is None or (policy == "mixed" and vcpus == 1):
        return
    emulator = random.choice([None, None, "share", "isolate"]) if policy != "shared" else None
    specs.update({"hw:emulator_threads_policy": emulator} if emulator else {})
    if policy == "PCPU":
        specs["resources:PCPU"] = str(vcpus + (emulator == "isolate"))
    else:
        put("hw:cpu_policy", policy)
    mask = ",".join(map(str, random.sample(range(vcpus), random.randint(1, max(vcpus - 1, 1)))))
    if policy == "mixed" and random.random() < 0.6:
        specs["hw:cpu_dedicated_mask"] = mask
    elif policy == "mixed" or (policy == "dedicated" and vcpus > 1 and random.random() < 0.1):
        specs["hw:cpu_realtime"] = "yes"
        put("hw:cpu_realtime_mask", random.choice([mask, "^0"]))
    threads = (
        None if policy == "shared" else random.choice([None] * 5 + ["prefer", "trait"] + ["require", "isolate"] * 2)
    )
    if threads == "trait":
        specs["trait:HW_CPU_HYPERTHREADING"] = random.choice(["required", "forbidden"])
    elif threads == "prefer":
        specs["hw:cpu_thread_policy"], image["hw_cpu_thread_policy"] = "prefer", random.choice(["require", "isolate"])
    elif threads:
        put("hw:cpu_thread_policy", threads)


def case(random):
    """One question for tests/oracles/nova_hardware.py."""
    with_devices = random.random() < 0.5
    in_placement = with_devices and random.random() < 0.45
    hardware = host(random, in_placement=in_placement, buses=(0, 4, 6, 7, 8, 9, 10, 12) if with_devices else (0, 4))
    most_nodes = max(len(hardware["cells"]) + (random.random() < 0.1), 1)
    flavor, image = request(random, with_devices=with_devices, most_nodes=most_nodes)
    if with_devices and random.random() < 0.5:  # a guest so modest that the devices decide
        kept = ("hw:numa_nodes", "hw:pci_numa_affinity_policy", "pci_passthrough:alias", "group_policy")
        specs = {key: value for key, value in flavor["extra_specs"].items() if key in kept}
        nodes = int(specs.get("hw:numa_nodes", 1))
        specs |= random.choice([{}, {"hw:cpu_policy": "dedicated"}])
        flavor, image = flavor | {"vcpus": nodes, "ram": 256 * nodes, "extra_specs": specs}, {}
    reported = [pool for pool in hardware["pci_pools"] if "resource_class" in pool]
    reserved = {pool["address"]: pool["free"] - 1 for pool in reported if pool["free"] and random.random() < 0.15}
    return {
        "host": hardware,
        "free_in_placement": {pool["address"]: pool["free"] for pool in reported} | reserved,
        "flavor": flavor,
        "image": image,
        "aliases": aliases(random, in_placement=in_placement, flawed=random.random() < 0.15),
        "in_placement": in_placement,
        "numa_filter": in_placement or random.random() < 0.92,  # or else Placement's arbitrary order would decide
        "most": random.choice([2, 5, 12, 12, 30]),
    }
