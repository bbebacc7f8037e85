"""The hw, hw_rng, hw_video and os namespaces: the virtual hardware of a guest."""

from __future__ import annotations

from typing import Any

from ...releases import Release, Span
from .definition import BOOLEAN, Definition, Parameter, Rule, integer, one_of

LIBVIRT = ("libvirt",)
_PINNED = "hw:cpu_policy=dedicated|mixed"
_NODE = (Parameter("id", r"\d+", "The guest NUMA node, counted from 0."),)
# These patterns take the same texts as Nova's, whose nested repeats can backtrack for hours.
_CPUS = Rule(pattern=r"\^?\d+(-\d+|,\^?\d+)*", wording="a list of vCPU numbers without spaces, such as 0-3,^1")
_LABELS = Rule(pattern=r"[a-zA-Z0-9_]+(,[a-zA-Z0-9_]+)*,?", wording="labels with commas between them")
_PAGE = Rule(
    pattern=r"large|small|any|\d+([kKMGT]i?)?(b|bit|B)?",
    wording="small, large, any, a number of KiB, or a size such as 2MB or 1GB",
)


def _hw(name: str, rule: Rule, description: str, *depends_on: str, twin: bool = True, **facts: Any) -> Definition:
    return Definition(
        f"hw:{name}",
        description,
        rule,
        parameters=_NODE if "{id}" in name else (),
        drivers=LIBVIRT,
        depends_on=depends_on,
        image_property=f"hw_{name}" if twin else None,
        **facts,
    )


_CPU = (
    _hw(
        "cpu_policy",
        one_of("dedicated", "shared", "mixed"),
        "Whether each vCPU owns a host CPU, floats over shared ones, or some do each.",
    ),
    _hw(
        "cpu_thread_policy",
        one_of("prefer", "isolate", "require"),
        "Whether pinned vCPUs favour, avoid or demand hosts with hardware threads.",
        _PINNED,
    ),
    _hw(
        "emulator_threads_policy",
        one_of("isolate", "share"),
        "Moves QEMU's own threads to one more dedicated CPU, or to the host's shared CPUs.",
        _PINNED,
        twin=False,
    ),
    _hw("cpu_dedicated_mask", _CPUS, "The vCPUs of a mixed guest that are pinned.", "hw:cpu_policy=mixed", twin=False),
    _hw("cpu_realtime", BOOLEAN, "Runs vCPUs under the host's realtime scheduler.", _PINNED, twin=False),
    _hw("cpu_realtime_mask", _CPUS, "The realtime vCPUs. A leading ^ starts from all of them.", "hw:cpu_realtime"),
    *(
        _hw(f"cpu_{part}", integer(1), f"How many {what} the guest should see.")
        for part, what in (("sockets", "sockets"), ("cores", "cores a socket"), ("threads", "threads a core"))
    ),
    *(
        _hw(
            f"cpu_max_{part}",
            integer(1),
            f"The most {part} that Nova or an image may choose for the guest.",
            # Nova 29, 30.0 and 31.0 validate hw:max_cpu_* instead, which nothing reads. No API shows a point release.
            validated_since=Release.FLAMINGO,
        )
        for part in ("sockets", "cores", "threads")
    ),
    _hw("pmu", BOOLEAN, "Gives the guest performance counters. Turning them off lowers latency."),
    _hw(
        "maxphysaddr_mode",
        one_of("passthrough", "emulate"),
        "Whether the guest gets the host's physical address width, or an emulated one.",
        nova_validates=False,
    ),
    _hw(
        "maxphysaddr_bits",
        integer(1),
        "The emulated physical address width, in bits.",
        "hw:maxphysaddr_mode",
        nova_validates=False,
    ),
)

_MEMORY = (
    _hw("numa_nodes", integer(1), "How many NUMA nodes the guest has. The split is even unless it is spelled out."),
    _hw("numa_cpus.{id}", _CPUS, "The guest's own vCPU numbers on one NUMA node.", "hw:numa_nodes", "hw:numa_mem.{id}"),
    _hw("numa_mem.{id}", integer(1), "The RAM of one NUMA node, in MiB.", "hw:numa_nodes", "hw:numa_cpus.{id}"),
    _hw("mem_page_size", _PAGE, "The size of the host pages behind the guest's RAM."),
    _hw("locked_memory", BOOLEAN, "Keeps the host from swapping the guest's RAM out.", "hw:mem_page_size"),
    _hw("mem_encryption", BOOLEAN, "Has the CPU encrypt the guest's RAM. The image must boot with UEFI on q35."),
    _hw(
        "mem_encryption_model",
        one_of("amd-sev", "amd-sev-es", ("amd-sev-snp", Span(Release.HIBISCUS)), ("intel-tdx", Span(Release.HIBISCUS))),
        "The technology that encrypts the RAM; amd-sev if unset.",
        "hw:mem_encryption",
        span=Span(Release.FLAMINGO),
    ),
    _hw("pmem", _LABELS, "One persistent memory device for each label, from the host's namespaces.", twin=False),
)

_DEVICES = (
    _hw(
        "pci_numa_affinity_policy",
        one_of("required", "preferred", "legacy", "socket"),
        "How near to the guest's NUMA nodes its PCI devices and SR-IOV ports must be.",
    ),
    _hw("boot_menu", BOOLEAN, "Has the firmware offer a menu of boot devices."),
    _hw("vif_multiqueue_enabled", BOOLEAN, "Gives each virtio NIC one queue a vCPU."),
    _hw("virtio_packed_ring", BOOLEAN, "Offers the packed queue layout on virtio NICs."),
    _hw(
        "serial_port_count", integer(0), "How many serial ports the guest has, and the most that an image may ask for."
    ),
    _hw("tpm_version", one_of("1.2", "2.0"), "Adds an emulated TPM of this version."),
    _hw("tpm_model", one_of("tpm-tis", "tpm-crb"), "The TPM's interface. tpm-crb needs version 2.0.", "hw:tpm_version"),
    _hw(
        "tpm_secret_security",
        one_of("user", "host", "deployment"),
        "Who can read the secret that protects the TPM's state, which decides how the server can be moved.",
        "hw:tpm_version",
        twin=False,
        span=Span(Release.GAZPACHO),
    ),
    _hw(
        "watchdog_action",
        one_of("none", "pause", "poweroff", "reset", "disabled"),
        "What happens when the guest stops feeding its watchdog. With disabled there is no device.",
    ),
    _hw("viommu_model", one_of("intel", "smmuv3", "virtio", "auto"), "Adds an IOMMU. On x86 it needs a q35 machine."),
    _hw(
        "sound_model",
        one_of("sb16", "es1370", "pcspk", "ac97", "ich6", "ich9", "usb", "virtio"),
        "Adds a sound card of this model.",
        span=Span(Release.FLAMINGO),
    ),
    _hw(
        "usb_model",
        one_of("none", "nec-xhci", "qemu-xhci"),
        "The model of the USB controller.",
        span=Span(Release.FLAMINGO),
    ),
    _hw(
        "redirected_usb_ports",
        integer(0, 15),
        "How many USB devices a SPICE client can hand to the guest.",
        span=Span(Release.FLAMINGO),
    ),
    _hw("ephemeral_encryption", BOOLEAN, "Encrypts the guest's local disks."),
    _hw(
        "ephemeral_encryption_format",
        one_of("plain", "luks", "luksv2"),
        "The format of the encrypted local disks.",
        "hw:ephemeral_encryption",
    ),
    Definition(
        "hw:hide_hypervisor_id",
        "Hides the hypervisor's signature, for guest drivers that refuse to run in a VM.",
        BOOLEAN,
        drivers=LIBVIRT,
        image_property="img_hide_hypervisor_id",
    ),
    Definition(
        "hide_hypervisor_id",
        "Hides the hypervisor's signature. Having no namespace, it can be taken for a host aggregate requirement.",
        BOOLEAN,
        status="deprecated",
        replacement="hw:hide_hypervisor_id",
        drivers=LIBVIRT,
        image_property="img_hide_hypervisor_id",
    ),
    Definition(
        "hw_rng:allowed", "Whether the guest gets a random number device; it does if unset.", BOOLEAN, drivers=LIBVIRT
    ),
    Definition(
        "hw_rng:rate_bytes", "How many random bytes the guest may read in a period.", integer(0), drivers=LIBVIRT
    ),
    Definition(
        "hw_rng:rate_period",
        "The length of that period, in milliseconds.",
        integer(0),
        drivers=LIBVIRT,
        depends_on=("hw_rng:rate_bytes",),
    ),
    Definition(
        "hw_video:ram_max_mb",
        "The most video RAM that an image may ask for, in MiB.",
        integer(0),
        drivers=("libvirt", "vmware"),
        image_property="hw_video_ram",
    ),
    Definition(
        "os:secure_boot",
        "Whether the guest's UEFI firmware boots only signed code.",
        one_of("disabled", "required"),
        drivers=LIBVIRT,
        image_property="os_secure_boot",
    ),
)

DEFINITIONS = (*_CPU, *_MEMORY, *_DEVICES)
