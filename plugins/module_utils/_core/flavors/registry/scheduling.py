"""Extra specs that choose a host: Placement requests, devices, aggregates and capabilities."""

from __future__ import annotations

from ...standard_names import span_of_trait, standard_resource_classes, standard_traits
from .definition import Definition, Parameter, Rule, integer, one_of

GROUP_PATTERN = r"[a-zA-Z0-9_-]{0,64}"
_GROUP = Parameter("group", GROUP_PATTERN, "Optional. All that has the same suffix must come from one provider.")
_CUSTOM = Parameter("name", r"[A-Z0-9_]+", "The site's own name, in capitals, digits and underscores.")
_TRAIT = Parameter(
    "trait", r"(?!CUSTOM_)[A-Z0-9_]+", "A trait that os-traits lists.", standard_traits, span_of=span_of_trait
)
_CLASS = Parameter(
    "resource_class", r"(?!CUSTOM_)[A-Z0-9_]+", "A class that os-resource-classes lists.", standard_resource_classes
)
_PATH = Parameter("path", r"(:\w+)*", "Optional. The way into the value, each step after a colon.")
_WANTED = one_of("required", "forbidden")

_HOST_FACTS = {
    "id": "database ID",
    "uuid": "UUID",
    "service_id": "compute service ID",
    "host": "name",
    "host_ip": "IP address",
    "cell_uuid": "cell",
    "aggregates": "aggregates",
    "mapped": "mark of being mapped to a cell",
    "updated": "time of last report",
    "hypervisor_type": "kind of hypervisor",
    "hypervisor_version": "hypervisor version",
    "hypervisor_hostname": "name as the hypervisor gives it",
    "vcpus": "CPU count",
    "vcpus_total": "CPU count as the scheduler holds it",
    "vcpus_used": "vCPUs in use",
    "memory_mb": "RAM in MiB",
    "memory_mb_used": "used RAM in MiB",
    "free_ram_mb": "free RAM in MiB",
    "total_usable_ram_mb": "usable RAM in MiB",
    "local_gb": "local disk in GiB",
    "local_gb_used": "used disk in GiB",
    "disk_mb_used": "used disk in MiB",
    "free_disk_gb": "free disk in GiB",
    "free_disk_mb": "free disk in MiB",
    "total_usable_disk_gb": "usable disk in GiB",
    "disk_available_least": "free disk if every image were full",
    "cpu_allocation_ratio": "CPU overcommit",
    "ram_allocation_ratio": "RAM overcommit",
    "disk_allocation_ratio": "disk overcommit",
    "current_workload": "number of running tasks",
    "running_vms": "number of running guests",
    "num_instances": "number of servers",
    "num_io_ops": "number of I/O-heavy operations",
    "failed_builds": "number of recent failed builds",
}
_NESTED_HOST_FACTS = {
    "cpu_info": "CPU description",
    "metrics": "monitor readings",
    "stats": "statistics",
    "numa_topology": "NUMA layout",
    "supported_hv_specs": "supported hypervisor settings",
    "supported_instances": "supported kinds of guest",
    "pci_device_pools": "PCI device pools",
    "pci_stats": "PCI device counts",
    "nodename": "node name",
    "limits": "overcommit limits",
    "instances": "servers",
}
# The Ironic driver reports a node's capabilities as host statistics, which Nova's validator does not foresee.
_NODE_FACTS = {
    "cpu_arch": "CPU architecture",
    "boot_mode": "firmware mode, bios or uefi",
    "boot_option": "way of booting, local or netboot",
    "secure_boot": "secure boot support",
    "trusted_boot": "trusted boot support",
    "iscsi_boot": "support for booting from iSCSI",
    "disk_label": "partition table type",
    "raid_level": "root RAID level",
    "profile": "role in the deployment",
    "node": "own label",
    "cpu_vt": "virtualisation support",
    "cpu_aes": "AES support",
    "cpu_txt": "TXT support",
    "cpu_hugepages": "support for 2 MiB pages",
    "cpu_hugepages_1g": "support for 1 GiB pages",
}
_FILTER = "ComputeCapabilitiesFilter keeps"

DEFINITIONS = (
    Definition("trait{group}:{trait}", "Demands or rules out a standard trait.", _WANTED, (_GROUP, _TRAIT)),
    Definition("trait{group}:CUSTOM_{name}", "Demands or rules out a site's own trait.", _WANTED, (_GROUP, _CUSTOM)),
    Definition(
        "resources{group}:{resource_class}",
        "Claims this much of a standard resource, in place of what the flavor's size implies. 0 claims none.",
        integer(),
        (_GROUP, _CLASS),
    ),
    Definition(
        "resources{group}:CUSTOM_{name}",
        "Claims this much of a site's own resource, such as one bare metal node.",
        integer(),
        (_GROUP, _CUSTOM),
    ),
    Definition(
        "group_policy",
        "Whether request groups with a suffix must use different providers. Two or more groups need it.",
        one_of("isolate", "none"),
    ),
    Definition(
        "pci_passthrough:alias",
        "Passes host PCI devices to the guest, by the aliases in nova.conf.",
        Rule(pattern=r"[^:]+:\d+(\s*,[^:]+:\d+)*", wording="ALIAS:COUNT pairs with commas between them, such as gpu:1"),
        drivers=("libvirt",),
    ),
    Definition("accel:device_profile", "Attaches the accelerators of this Cyborg profile.", drivers=("libvirt",)),
    Definition(
        "aggregate_instance_extra_specs:{key}",
        "AggregateInstanceExtraSpecsFilter keeps the hosts of aggregates whose metadata matches.",
        parameters=(Parameter("key", r".+", "A metadata key of the aggregate."),),
    ),
    *(Definition(f"capabilities:{name}", f"{_FILTER} hosts by their {fact}.") for name, fact in _HOST_FACTS.items()),
    *(
        Definition(f"capabilities:{name}{{path}}", f"{_FILTER} hosts by their {fact}.", parameters=(_PATH,))
        for name, fact in _NESTED_HOST_FACTS.items()
    ),
    *(
        Definition(
            f"capabilities:{name}", f"{_FILTER} nodes by their {fact}.", drivers=("ironic",), nova_validates=False
        )
        for name, fact in _NODE_FACTS.items()
    ),
)
