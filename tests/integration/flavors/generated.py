"""Seeded flavors and images, made of keys that Nova registers, and close enough to right that many boot."""

import random

MODEL = "hw:mem_encryption_model"
SWITCH = ("true", "True", "yes", "false", "0")
MASKS = ("^0", "^0-1", "0", "1", "0-1", "1-3", "0-3", "0-7,^0", "2-1", "0,^0", "9", "1-2-3", "^9", "0-9,^2-9", "^0,1")
COUNTS = ("1", "2", "2", "3", "4", "8")
SETTINGS = {
    "cpu": {
        "hw:cpu_policy": ("dedicated", "dedicated", "mixed", "shared"),
        "hw:cpu_thread_policy": ("prefer", "isolate", "require"),
        "hw:emulator_threads_policy": ("isolate", "share"),
        "hw:cpu_realtime": SWITCH,
        "hw:cpu_realtime_mask": MASKS,
        "hw:cpu_dedicated_mask": MASKS,
    },
    "requests": {
        "resources:PCPU": ("0", "2", "3", "4", "5", "-1"),
        "resources:VCPU": ("0", "0", "2", "4", "-2"),
        "resources1:PCPU": ("1", "2"),
        "trait:HW_CPU_HYPERTHREADING": ("required", "forbidden"),
        "hw:emulator_threads_policy": ("isolate",),
    },
    "memory": {
        "hw:numa_nodes": ("1", "2", "2", "3", "4", "02", "+2", "0"),
        "hw:mem_page_size": (
            "large",
            "small",
            "any",
            "2MB",
            "1GB",
            "2048",
            "1G",
            "2M",
            "4kB",
            "2MiB",
            "2Mb",
            "0",
            "3000",
            "2mb",
        ),
        "hw:locked_memory": SWITCH,
        "hw:mem_encryption": SWITCH,
        MODEL: ("amd-sev", "amd-sev-es", "amd-sev-snp", "intel-tdx"),
        "hw:pmem": ("4GB", "a,b,a", "a,", "a b"),
    },
    "topology": {f"hw:cpu_{kind}{part}": COUNTS for kind in ("", "max_") for part in ("sockets", "cores", "threads")},
    "devices": {
        "hw:tpm_version": ("1.2", "2.0", "2"),
        "hw:tpm_model": ("tpm-tis", "tpm-crb"),
        "hw:tpm_secret_security": ("user", "host"),
        "hw:pci_numa_affinity_policy": ("socket", "required"),
        "os:secure_boot": ("required", "disabled"),
        "pci_passthrough:alias": ("gpu:1", "gpu:1, nic:2", "gpu,nic:1", "gpu:0", "gpu"),
        "accel:device_profile": ("fpga",),
    },
    "features": {
        "hw:pmu": SWITCH,
        "hw:vif_multiqueue_enabled": SWITCH,
        "hw:virtio_packed_ring": SWITCH,
        "hw:ephemeral_encryption": SWITCH,
        "hw:ephemeral_encryption_format": ("luks", "plain"),
        "hw:serial_port_count": ("0", "1", "4"),
        "hw:sound_model": ("virtio", "ac97"),
        "hw:usb_model": ("none", "qemu-xhci"),
        "hw:redirected_usb_ports": ("0", "2"),
        "hw_video:ram_max_mb": ("0", "64"),
        "hw:maxphysaddr_mode": ("emulate", "passthrough"),
    },
    "groups": {
        "resources1:VGPU": ("1", "1", "0"),
        "resources_nic:CUSTOM_A": ("1", "1", "-1"),
        "resources_cpu:VCPU": ("2",),
        "trait1:CUSTOM_A": ("required", "forbidden"),
        "trait:COMPUTE_SECURITY_TPM_2_0": ("required", "forbidden"),
        "trait:COMPUTE_SECURITY_TPM_TIS": ("required", "forbidden"),
        "group_policy": ("none", "isolate"),
    },
    "metal": {
        **{f"resources:{name}": ("0",) for name in ("VCPU", "MEMORY_MB", "DISK_GB")},
        "resources:CUSTOM_A": ("1", "0"),
        "trait:CUSTOM_A": ("required",),
    },
}
IMAGE_ONLY = {
    "hw_firmware_type": ("uefi", "uefi", "bios"),
    "hw_machine_type": ("q35", "pc-q35-8.0", "pc"),
    "hw_firmware_stateless": SWITCH,
    "hw_video_model": ("none", "virtio"),
}
IMAGE_NEEDS = {
    "min_ram": ("4096",),
    "min_disk": ("20",),
    "hw_video_ram": ("32",),
    "trait:HW_CPU_HYPERTHREADING": ("required",),
    "trait:HW_CPU_X86_AMXTILE": ("required",),
    "hw_vif_model": ("igb", "virtio"),
}
ENCRYPTABLE_IMAGE = {"hw_firmware_type": "uefi", "hw_firmware_stateless": "true", "hw_video_model": "none"}

# Where the releases differ, and chance seldom leads.
RARE = (
    ({"hw:virtio_packed_ring": "true"}, {"hw_virtio_packed_ring": "true"}),
    ({}, {"hw_firmware_stateless": "true"}),
    ({"hw:sound_model": "virtio", "hw:tpm_version": "2.0", "hw:tpm_model": "tpm-crb"}, None),
    ({"hw:tpm_version": "2.0", "trait:COMPUTE_SECURITY_TPM_TIS": "forbidden"}, None),
    ({"hw:mem_encryption": "true", "trait:HW_CPU_X86_AMD_SEV": "forbidden"}, None),
    *(({"hw:mem_encryption": "true", MODEL: model}, None) for model in SETTINGS["memory"][MODEL]),
    *(
        ({"hw:mem_encryption": "true"}, ENCRYPTABLE_IMAGE | {"hw_mem_encryption_model": model})
        for model in SETTINGS["memory"][MODEL]
    ),
)


def cases(seed, count):
    """Each is a flavor, and image properties or None."""
    for specs, image in RARE:
        yield {"name": "f", "vcpus": 2, "ram": 2048, "disk": 1, "swap": 0, "extra_specs": dict(specs)}, image
    dice = random.Random(seed)
    for _ in range(count):
        flavor = {
            "name": "f",
            "vcpus": dice.choice((1, 2, 4, 4, 6, 8)),
            "ram": dice.choice((512, 2048, 3072, 4096, 4097)),
        }
        flavor |= {"disk": dice.choice((0, 10)), "swap": dice.choice((0, 0, 1025))}
        topics = dice.sample(sorted(SETTINGS), dice.choice((1, 1, 2, 3)))
        pool = {key: values for topic in topics for key, values in SETTINGS[topic].items()}
        specs = _some(dice, pool, dice.choice((0.2, 0.4, 0.7)))
        if dice.random() < 0.15:
            specs |= _numa_split(dice, flavor, "hw:")
        yield flavor | {"extra_specs": specs}, _image(dice, flavor, pool) if dice.random() < 0.4 else None


def _some(dice, pool, share):
    return {key: dice.choice(values) for key, values in pool.items() if dice.random() < share}


def _numa_split(dice, flavor, prefix):
    cut, share = dice.randrange(flavor["vcpus"]), dice.choice((256, 1024))
    split = {"nodes": "2", "cpus.0": f"0-{cut}", "cpus.1": f"{cut + 1}-{flavor['vcpus'] - 1}"}
    split |= {"mem.0": str(share), "mem.1": str(max(1, flavor["ram"] - share))}
    slip = dice.choice(sorted(split))
    if dice.random() < 0.25:
        del split[slip]
    elif dice.random() < 0.4:
        split[slip] = dice.choice(MASKS if "cpus" in slip else COUNTS)
    return {f"{prefix}numa_{key}": value for key, value in split.items()}


def _image(dice, flavor, pool):
    twins = {key.replace(":", "_"): values for key, values in pool.items() if key.startswith(("hw:", "os:"))}
    twins = {
        name: [value for value in values if (name, value) != ("hw_tpm_version", "2")] for name, values in twins.items()
    }
    image = _some(dice, twins, 0.25) | _some(dice, IMAGE_ONLY, 0.7) | _some(dice, IMAGE_NEEDS, 0.05)
    return image | (_numa_split(dice, flavor, "hw_") if dice.random() < 0.05 else {})
