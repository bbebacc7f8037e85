"""What Nova's database holds of each compute node, in the shape of compute_host_info's result."""

import json
import sqlite3
from contextlib import closing

COLUMNS = "host, hypervisor_hostname, hypervisor_type, hypervisor_version, numa_topology, pci_stats, cpu_info, "
COLUMNS += "supported_instances, running_vms, cpu_allocation_ratio, ram_allocation_ratio"


def differences(cloud, read):
    """Between the results of compute_host_info and Nova's records, as {(host, key): (ours, Nova's)}."""
    stored = _stored(cloud.lab)
    assert read.keys() == stored.keys()
    ours = {name: _comparable(result) for name, result in read.items()}
    pairs = {(name, key): (ours[name][key], value) for name, host in stored.items() for key, value in host.items()}
    return {place: pair for place, pair in pairs.items() if pair[0] != pair[1]}


def _comparable(result):
    """Nova drops a pool that has no free device."""
    pools = [
        {key: pool[key] for key in ("address", "vendor_id", "product_id", "device_type", "numa_node", "free", "tags")}
        for pool in result["pci_pools"]
        if pool["free"]
    ]
    return result | {"pci_pools": sorted(pools, key=str), "servers": len(result["servers"])}


def _stored(lab):
    with closing(sqlite3.connect(lab.state / "nova_cell1.db", timeout=60)) as database:
        rows = database.execute(f"select {COLUMNS} from compute_nodes").fetchall()
    found = {}
    for host, node, hypervisor, version, *texts, servers, cpu_ratio, ram_ratio in rows:
        numa, pci, cpu, kinds = (json.loads(text, object_hook=_unwrapped) for text in texts)
        found[host] = {
            "host": host,
            "node": node,
            "hypervisor_type": hypervisor,
            "hypervisor_version": version,
            "cells": list(map(_cell, numa["cells"])),
            "pci_pools": sorted((_pool(pool) for pool in pci["objects"] if pool["count"]), key=str),
            "cpu_info": cpu | {"features": sorted(cpu["features"])},
            "supported_instances": kinds,
            "servers": servers,
            "cpu_allocation_ratio": None if cpu_ratio == 4 else cpu_ratio,
            "ram_allocation_ratio": None if ram_ratio == 1 else ram_ratio,
            "unread": [],
        }
    return found


def _unwrapped(mapping):
    return mapping.get("nova_object.data", mapping)


def _cell(cell):
    assert cell["memory_usage"] == sum(pages["size_kb"] * pages["used"] for pages in cell["mempages"]) // 1024
    return {
        "id": cell["id"],
        "socket": cell["socket"],
        "shared_cpus": sorted(cell["cpuset"]),
        "dedicated_cpus": sorted(cell["pcpuset"]),
        "pinned_cpus": sorted(cell["pinned_cpus"]),
        "used_vcpus": cell["cpu_usage"],
        "siblings": sorted(map(sorted, cell["siblings"])),
        "memory_mb": cell["memory"],
        "pages": cell["mempages"],
    }


def _pool(pool):
    tags = {key: value for key, value in pool["tags"].items() if (key, value) != ("remote_managed", "false")}
    tags.pop("rp_uuid", None)
    return {
        "address": tags.pop("address"),
        "vendor_id": pool["vendor_id"],
        "product_id": pool["product_id"],
        "device_type": tags.pop("dev_type"),
        "numa_node": pool["numa_node"],
        "free": pool["count"],
        "tags": tags,
    }
