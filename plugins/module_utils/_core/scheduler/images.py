"""An image, with its properties under the names and in the spelling that Nova gives them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..errors import InputError
from ..releases import ALWAYS, Release, Span
from ..values import as_boolean, as_integer, as_text

_GIB = 2**30
_OLD_NAMES = {
    "architecture": "hw_architecture",
    "auto_disk_config": "hw_auto_disk_config",
    "bdm_v2": "img_bdm_v2",
    "bittorrent": "img_bittorrent",
    "cache_in_nova": "img_cache_in_nova",
    "hypervisor_type": "img_hv_type",
    "hypervisor_version_requires": "img_hv_requested_version",
    "ipxe_boot": "hw_ipxe_boot",
    "owner_id": "img_owner_id",
    "root_device_name": "img_root_device_name",
    "vm_mode": "hw_vm_mode",
    "vmware_disktype": "hw_disk_type",
    "vmware_image_version": "img_version",
    "vmware_linked_clone": "img_linked_clone",
    "vmware_ostype": "os_distro",
}


def _names(**by_prefix: str) -> frozenset[str]:
    return frozenset(f"{prefix}_{name}" for prefix, names in by_prefix.items() for name in names.split())


_SWITCHES = _names(
    hw="boot_menu ephemeral_encryption firmware_stateless ipxe_boot locked_memory mem_encryption pmu qemu_guest_agent "
    "time_hpet vif_multiqueue_enabled virtio_packed_ring",
    img="bdm_v2 bittorrent cache_in_nova hide_hypervisor_id linked_clone use_agent",
    os="require_quiesce skip_agent_inject_files_at_boot skip_agent_inject_ssh",
)
_NUMBERS = _names(
    hw="cpu_cores cpu_max_cores cpu_max_sockets cpu_max_threads cpu_sockets cpu_threads device_id maxphysaddr_bits "
    "numa_nodes redirected_usb_ports serial_port_count video_ram",
    img="compression_level version",
)
_TEXTS = _names(
    hw="architecture auto_disk_config cdrom_bus cpu_policy cpu_realtime_mask cpu_thread_policy disk_bus disk_type "
    "emulation_architecture ephemeral_encryption_format ephemeral_encryption_secret_uuid firmware_type floppy_bus "
    "input_bus machine_type maxphysaddr_mode mem_encryption_model mem_page_size pci_numa_affinity_policy pointer_model "
    "rescue_bus rescue_device rng_model scsi_model sound_model tpm_model tpm_version usb_model video_model vif_model "
    "viommu_model vm_mode watchdog_action",
    img="config_drive hv_requested_version hv_type owner_id root_device_name signature signature_certificate_uuid "
    "signature_hash_method signature_key_type",
    os="admin_user command_line distro secure_boot type",
)
KNOWN_PROPERTIES = _SWITCHES | _NUMBERS | _TEXTS
_SPANS = {
    "hw_firmware_stateless": Span(Release.DALMATIAN),
    **dict.fromkeys(
        _names(hw="mem_encryption_model redirected_usb_ports sound_model usb_model"), Span(Release.FLAMINGO)
    ),
}
_ARCHITECTURES = {"amd64": "x86_64", **dict.fromkeys(("i386", "i486", "i586", "x86_32", "x86_32p"), "i686")}
# These are taken in any letter case.
_SYNONYMS: dict[str, Mapping[str, str]] = {
    "hw_architecture": _ARCHITECTURES,
    "hw_emulation_architecture": _ARCHITECTURES,
    "hw_scsi_model": {"lsilogicsas": "lsisas1068", "paravirtual": "vmpvscsi"},
    "hw_vif_model": {f"virtual{name}": name for name in ("e1000", "e1000e", "pcnet32", "vmxnet", "vmxnet3")}
    | {"virtualpcnet32": "pcnet", "virtualsriovethernetcard": "sriov"},
    "hw_vm_mode": {"pv": "xen", "hv": "hvm", "baremetal": "hvm"},
    "img_hv_type": {"xapi": "xen"},
    "os_type": {},
}


class BootImage(NamedTuple):
    """One that is only a set of properties has no ID."""

    properties: Mapping[str, Any]
    name: str = "image_properties"
    id: str | None = None
    disk_format: str | None = None
    size_gb: int = 0  # rounded up

    def value(self, name: str, release: Release) -> str | None:
        """As Nova's filters compare it. None if it is unset, off or 0, or if the release has no such property."""
        text = as_text(self.properties.get(name))
        if not text or name not in KNOWN_PROPERTIES or release not in _SPANS.get(name, ALWAYS):
            return None
        if name in _SWITCHES:
            return "True" if as_boolean(text) else None
        return str(as_integer(text) or "") or None if name in _NUMBERS else text

    def on_a_volume(self) -> BootImage:
        """Its sizes then bear on the volume, and not on the flavor's disk."""
        rest = {name: value for name, value in self.properties.items() if name != "min_disk"}
        return self._replace(properties=rest, size_gb=0)


def fault_of(error: InputError) -> str:
    """The checker words it for the option image_properties."""
    return str(error).removeprefix("image_properties: ")


def canonical(name: str, text: str) -> str:
    return _SYNONYMS[name].get(text.lower(), text.lower()) if name in _SYNONYMS else text


def with_properties(given: Mapping[str, Any]) -> BootImage:
    properties = {new: given[old] for old, new in _OLD_NAMES.items() if given.get(old) is not None}
    if adapter := given.get("vmware_adaptertype"):
        properties |= {"hw_disk_bus": "ide"} if adapter == "ide" else {"hw_disk_bus": "scsi", "hw_scsi_model": adapter}
    properties |= {name: value for name, value in given.items() if value is not None}
    return BootImage({name: canonical(name, one) if isinstance(one, str) else one for name, one in properties.items()})


def from_glance(body: Mapping[str, Any], overrides: Mapping[str, Any] | None = None) -> BootImage:
    return with_properties({**body, **(overrides or {})})._replace(
        name=body.get("name") or body["id"],
        id=body["id"],
        disk_format=body.get("disk_format"),
        size_gb=-(-(as_integer(body.get("size")) or 0) // _GIB),
    )
