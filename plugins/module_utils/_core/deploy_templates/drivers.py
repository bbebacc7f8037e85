"""The deploy steps of Ironic 39's interfaces, and of ironic-python-agent 13."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from .model import INTERFACES


@dataclass(frozen=True)
class DriverStep:
    interface: str
    step: str
    priority: int = 0
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    needs_agent: bool = False
    is_assumed: bool = False  # borrowed for an interface that we do not know, so its arguments may differ

    @property
    def label(self) -> str:
        return f"{self.interface}.{self.step}"


@dataclass(frozen=True)
class Driver:
    steps: Mapping[str, DriverStep]
    open_interfaces: frozenset[str] = frozenset()  # those that may have more steps than we know
    names: Mapping[str, str] = field(default_factory=dict)  # such as bios: redfish, where a real node is meant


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
_REDFISH = {
    "management": (
        DriverStep("management", "clear_secure_boot_keys"),
        DriverStep("management", "reset_secure_boot_keys_to_default"),
    ),
    "bios": (DriverStep("bios", "apply_configuration", required=("settings",)), DriverStep("bios", "factory_reset")),
    "raid": (
        DriverStep(
            "raid",
            "apply_configuration",
            required=("raid_config",),
            optional=("create_root_volume", "create_nonroot_volumes", "delete_existing"),
        ),
        DriverStep("raid", "delete_configuration"),
    ),
}
_SPEED_SELECT = DriverStep(
    "management", "configure_intel_speedselect", 200, ("intel_speedselect_config",), ("socket_count",)
)

# Ironic takes the agent's steps for these, after its own. The site's ramdisk can add any others.
WITH_AGENT = {("deploy", "direct"), ("deploy", "custom-agent"), ("deploy", "bootc"), ("raid", "agent")}
AGENT_STEPS = (
    DriverStep("deploy", "erase_devices_metadata", needs_agent=True),
    DriverStep("deploy", "clean_uefi_nvram", optional=("match_patterns",), needs_agent=True),
    DriverStep("deploy", "write_image", needs_agent=True),
    DriverStep("deploy", "inject_files", optional=("files", "verify_ca"), needs_agent=True),
    DriverStep("deploy", "execute_bootc_install", needs_agent=True),
    DriverStep("raid", "apply_configuration", 0, ("raid_config",), ("delete_existing",), needs_agent=True),
)
OWN_STEPS: Mapping[str, Mapping[str, Sequence[DriverStep]]] = {
    "vendor": {
        **dict.fromkeys(("fake", "no-vendor", "redfish", "idrac-redfish"), ()),
        "ipmitool": (DriverStep("vendor", "send_raw", required=("raw_bytes",)),),
    },
    "power": dict.fromkeys(("fake", "agent", "ipmitool", "redfish", "idrac-redfish"), ()),
    "management": {
        **dict.fromkeys(("fake", "noop", "ipmitool"), ()),
        **dict.fromkeys(("redfish", "idrac-redfish"), _REDFISH["management"]),
        "intel-ipmitool": (_SPEED_SELECT,),
    },
    "firmware": {"fake": (), "no-firmware": (), "redfish": (DriverStep("firmware", "update", required=("settings",)),)},
    "deploy": {
        **dict.fromkeys(("fake", "noop", "ramdisk", "anaconda"), (_CORE,)),
        "direct": (_CORE, _WRITE_IMAGE, _PREPARE_BOOT, *_HAND_OVER),
        "custom-agent": (_CORE, _PREPARE_BOOT, *_HAND_OVER),
        "bootc": (_CORE, _PREPARE_BOOT, *_BOOTC, *_HAND_OVER),
        "ansible": (_CORE, _WRITE_IMAGE, *_HAND_OVER),
    },
    "bios": {"fake": (), "no-bios": (), **dict.fromkeys(("redfish", "idrac-redfish"), _REDFISH["bios"])},
    "raid": {"fake": (), "no-raid": (), "agent": (), **dict.fromkeys(("redfish", "idrac-redfish"), _REDFISH["raid"])},
}
_USUAL = {**dict.fromkeys(INTERFACES, "redfish"), "deploy": "direct"}


def driver_of(interfaces: Sequence[str | None], site_steps: Iterable[DriverStep]) -> Driver:
    """For a node. An interface that Ironic 39 does not ship, or that picks another later, is taken to be usual."""
    names = {kind: name or "unknown" for kind, name in zip(INTERFACES, interfaces)}
    steps: list[DriverStep] = []
    open_interfaces = set()
    for kind, name in names.items():
        is_known = name in OWN_STEPS[kind]
        found = _steps_of(kind, name if is_known else _USUAL[kind])
        steps += found if is_known else [replace(step, is_assumed=True) for step in found]
        if not is_known or (kind, name) in WITH_AGENT:
            open_interfaces.add(kind)
    steps += [step for step in site_steps if step.interface in open_interfaces]
    return Driver(_by_label(steps), frozenset(open_interfaces), names)


def usual_driver(site_steps: Iterable[DriverStep]) -> Driver:
    """For no node in particular: the agent and Redfish steps, and those of other interfaces if a template asks."""
    others = [replace(step, priority=0) for kind in OWN_STEPS.values() for steps in kind.values() for step in steps]
    usual = [step for kind, name in _USUAL.items() for step in _steps_of(kind, name)]
    return Driver(_by_label([*others, *usual, *site_steps]), frozenset(INTERFACES))


def stated_driver(steps: Iterable[DriverStep]) -> Driver:
    return Driver(_by_label(steps))


def _steps_of(kind: str, name: str) -> list[DriverStep]:
    own = OWN_STEPS[kind][name]
    shadowed = {step.label for step in own}
    from_agent = [step for step in AGENT_STEPS if step.interface == kind and step.label not in shadowed]
    return [*own, *from_agent] if (kind, name) in WITH_AGENT else list(own)


def _by_label(steps: Iterable[DriverStep]) -> dict[str, DriverStep]:
    return {step.label: step for step in steps}
