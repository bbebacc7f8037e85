"""The deploy steps of Ironic's interfaces and of ironic-python-agent, each with the releases that have it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..releases import ALWAYS, Release, Span


@dataclass(frozen=True)
class DriverStep:
    interface: str
    step: str
    priority: int = 0
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    needs_agent: bool = False
    is_assumed: bool = False  # borrowed for an interface that we do not know, so its arguments may differ
    span: Span = ALWAYS

    @property
    def label(self) -> str:
        return f"{self.interface}.{self.step}"


class Interface(NamedTuple):
    steps: tuple[DriverStep, ...]
    span: Span
    asks_agent: bool  # Ironic takes the agent's steps after its own, and the site's ramdisk can add any


def _named(names: str, *steps: DriverStep, span: Span = ALWAYS, asks_agent: bool = False) -> dict[str, Interface]:
    """A step that states no releases has those of its interface."""
    own = tuple(replace(step, span=span) if step.span == ALWAYS else step for step in steps)
    return dict.fromkeys(names.split(), Interface(own, span, asks_agent))


_TO_CARACAL, _TO_GAZPACHO = Span(until=Release.CARACAL), Span(until=Release.GAZPACHO)
_FROM_EPOXY = Span(Release.EPOXY)

_CORE = DriverStep("deploy", "deploy", 100)
_WRITE_IMAGE = DriverStep("deploy", "write_image", 80, needs_agent=True)
_PREPARE_BOOT = DriverStep("deploy", "prepare_instance_boot", 60)
_HAND_OVER = (
    DriverStep("deploy", "tear_down_agent", 40),
    DriverStep("deploy", "switch_to_tenant_network", 30),
    DriverStep("deploy", "boot_instance", 20),
)
_BOOTC = (
    DriverStep("deploy", "execute_bootc_install", 80, needs_agent=True),
    DriverStep("deploy", "set_boot_to_disk", 60),
)
_SECURE_BOOT = (
    DriverStep("management", "clear_secure_boot_keys"),
    DriverStep("management", "reset_secure_boot_keys_to_default"),
)
_SPEED_SELECT = DriverStep(
    "management", "configure_intel_speedselect", 200, ("intel_speedselect_config",), ("socket_count",)
)
_IMPORT, _EXPORT = "import_configuration_location", "export_configuration_location"
_MOLDS = (
    DriverStep("management", "import_configuration", required=(_IMPORT,), span=_TO_GAZPACHO),
    DriverStep("management", "export_configuration", required=(_EXPORT,), span=_TO_GAZPACHO),
    DriverStep("management", "import_export_configuration", required=(_IMPORT, _EXPORT), span=_TO_GAZPACHO),
)
_ILO = (
    DriverStep("management", "flash_firmware_sum", required=("url", "checksum"), optional=("components",)),
    DriverStep("management", "reset_bios_to_default"),
    DriverStep("management", "reset_ilo"),
    DriverStep("management", "reset_ilo_credential", required=("ilo_password",)),
    DriverStep("management", "update_firmware", required=("firmware_update_mode", "firmware_images")),
)
_BIOS = (DriverStep("bios", "apply_configuration", required=("settings",)), DriverStep("bios", "factory_reset"))
_VOLUMES = ("create_root_volume", "create_nonroot_volumes")
_MAKE_RAID = DriverStep("raid", "apply_configuration", 0, ("raid_config",), (*_VOLUMES, "delete_existing"))
_DELETE_RAID = DriverStep("raid", "delete_configuration")

AGENT_STEPS = (
    DriverStep("deploy", "erase_devices_metadata", needs_agent=True),
    DriverStep(
        "deploy", "clean_uefi_nvram", 0, (), ("match_patterns",), needs_agent=True, span=Span(Release.DALMATIAN)
    ),
    DriverStep("deploy", "write_image", needs_agent=True),
    DriverStep("deploy", "inject_files", optional=("files", "verify_ca"), needs_agent=True),
    DriverStep("deploy", "execute_bootc_install", needs_agent=True, span=_FROM_EPOXY),
    replace(_MAKE_RAID, optional=("delete_existing",), needs_agent=True),
)
SHIPPED: Mapping[str, Mapping[str, Interface]] = {
    "vendor": {
        **_named("fake no-vendor redfish idrac-redfish"),
        **_named("ipmitool", DriverStep("vendor", "send_raw", required=("raw_bytes",))),
        **_named("ilo irmc", span=_TO_GAZPACHO),
        **_named("ibmc idrac idrac-wsman", span=_TO_CARACAL),
    },
    "power": {
        **_named("fake agent ipmitool redfish idrac-redfish"),
        **_named("ilo irmc snmp", span=_TO_GAZPACHO),
        **_named("ibmc idrac idrac-wsman xclarity", span=_TO_CARACAL),
    },
    "management": {
        **_named("fake noop ipmitool"),
        **_named("redfish", *_SECURE_BOOT),
        **_named("idrac-redfish", *_SECURE_BOOT, *_MOLDS),
        **_named("intel-ipmitool", _SPEED_SELECT),
        **_named("ilo ilo5", *_SECURE_BOOT, *_ILO, span=_TO_GAZPACHO),
        **_named("irmc", *_SECURE_BOOT, span=_TO_GAZPACHO),
        **_named("ibmc idrac idrac-wsman xclarity", span=_TO_CARACAL),
    },
    "firmware": {
        **_named("fake no-firmware"),
        **_named("redfish", DriverStep("firmware", "update", required=("settings",))),
    },
    "deploy": {
        **_named("fake ramdisk anaconda", _CORE),
        **_named("noop", _CORE, span=Span(Release.GAZPACHO)),
        **_named("direct", _CORE, _WRITE_IMAGE, _PREPARE_BOOT, *_HAND_OVER, asks_agent=True),
        **_named("custom-agent", _CORE, _PREPARE_BOOT, *_HAND_OVER, asks_agent=True),
        **_named("bootc", _CORE, _PREPARE_BOOT, *_BOOTC, *_HAND_OVER, span=_FROM_EPOXY, asks_agent=True),
        **_named("ansible", _CORE, _WRITE_IMAGE, *_HAND_OVER),
    },
    "bios": {
        **_named("fake no-bios"),
        **_named("redfish idrac-redfish", *_BIOS),
        **_named("ilo", *_BIOS, span=_TO_GAZPACHO),
        **_named("irmc", span=_TO_GAZPACHO),
        **_named("idrac-wsman", *_BIOS, span=_TO_CARACAL),
    },
    "raid": {
        **_named("fake no-raid"),
        **_named("agent", asks_agent=True),
        **_named("redfish idrac-redfish", _MAKE_RAID, _DELETE_RAID),
        **_named("ilo5", replace(_MAKE_RAID, optional=_VOLUMES), _DELETE_RAID, span=_TO_GAZPACHO),
        **_named("irmc", span=_TO_GAZPACHO),
        **_named("ibmc idrac idrac-wsman", _MAKE_RAID, _DELETE_RAID, span=_TO_CARACAL),
    },
}
OWN_STEPS = tuple(step for kind in SHIPPED.values() for interface in kind.values() for step in interface.steps)


def span_of_step(label: str) -> Span | None:
    """The releases in which some interface of Ironic has the step."""
    spans = [step.span for step in OWN_STEPS if step.label == label]
    return Span(min(one.since for one in spans), max(one.until for one in spans)) if spans else None
