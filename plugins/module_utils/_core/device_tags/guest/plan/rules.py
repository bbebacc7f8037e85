"""The udev rules. Tags reach them only as the names of names.py, and serials only as udev itself has shown them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ..marks import LASTING_FOLDER, lasting_mark, unplugged_mark
from ..model import RENAME
from ..system import RUN_FOLDER
from .matching import DiskRole, NicRole, Roles
from .names import LINK_FOLDER, digest, link_name, udev_tag
from .nic_names import names_by_tag

# After 60-persistent-storage, which finds the serials, and before 80-net-setup-link, which names what has no name.
RULES_FILE = "/etc/udev/rules.d/70-guest-device-roles.rules"
ROLES_PROPERTY = "DEVICE_ROLES"
HEADER = "# Written by guest-device-roles, which overwrites any change."
_LONGEST_PROPERTY = 500  # udev refuses a longer one


def nic_mark(mac: str, index: str) -> str:
    """A rule cannot read the address that a NIC came with. This file vouches for it until the next boot."""
    return f"{RUN_FOLDER}/nic-{mac}-{index}"


def roles_property(tags: Sequence[str]) -> str:
    """It differs whenever the tags do, so it shows whether udev is up to date."""
    names = " ".join(map(link_name, tags))
    if len(names) <= _LONGEST_PROPERTY:
        return names
    rest = f" +{digest(names)}"
    return names[: _LONGEST_PROPERTY - len(rest)].rpartition(" ")[0] + rest


def rules_text(roles: Roles, nic_names: str, ip_program: str | None, *, from_nova: bool) -> str:
    names = names_by_tag(roles.nics, nic_names)
    blocks = [_disk_rules(role, f"disk_{number}", from_nova) for number, role in enumerate(roles.disks)]
    blocks += [
        _nic_rules(role, f"nic_{number}", names, nic_names == RENAME, ip_program, from_nova)
        for number, role in enumerate(roles.nics)
    ]
    return "\n\n".join([HEADER, *map("\n".join, blocks)]) + "\n"


def _disk_rules(role: DiskRole, label: str, from_nova: bool) -> Iterator[str]:
    """The serial says which disk it is. The place keeps out a second one that comes later and shows the same."""
    seen, skip = role.sighting, f'GOTO="{label}_end"'
    yield f'SUBSYSTEM!="block", {skip}'
    yield f'ENV{{{seen.serial_key}}}!="{seen.serial}", {skip}'
    place = seen.place if seen.place_key == "ID_PATH" else f"{seen.place}|{seen.place}/*"
    yield f'ENV{{{seen.place_key}}}!="{place}", {skip}'
    if from_nova or not role.is_whole:
        yield from _until_unplugged('ENV{DEVTYPE}=="disk"', seen.serial, skip, lasting=from_nova)
    yield f'ACTION=="remove", {skip}'
    for tag in role.tags:
        yield f'ENV{{DEVTYPE}}=="disk", SYMLINK+="{LINK_FOLDER}/{link_name(tag)}"'
        yield f'ENV{{DEVTYPE}}=="partition", SYMLINK+="{LINK_FOLDER}/{link_name(tag)}-part%n"'
    yield from _marking(role.tags, label)


def _nic_rules(
    role: NicRole, label: str, names: Mapping[str, str], renames: bool, ip_program: str | None, from_nova: bool
) -> Iterator[str]:
    """Bonds, bridges and VLANs have no driver, and a member of a bond has a borrowed address."""
    skip = f'GOTO="{label}_end"'
    # The hardware is watched, since the link also goes when it changes its driver or its namespace.
    if from_nova and role.nic and role.nic.pci_address:
        yield from _until_unplugged(f'SUBSYSTEM=="pci", KERNEL=="{role.nic.pci_address}"', role.mac, skip, lasting=True)
    yield f'SUBSYSTEM!="net", {skip}'
    yield f'ACTION=="remove", {skip}'
    yield f'TEST=="{nic_mark(role.mac, "$env{IFINDEX}")}", GOTO="{label}"'
    yield f'DRIVERS=="?*", ATTR{{addr_assign_type}}=="0", ATTR{{address}}=="{role.mac}", GOTO="{label}"'
    yield skip
    yield f'LABEL="{label}"'
    for position, name in enumerate(names[tag] for tag in role.tags if tag in names):
        if renames and position == 0:
            yield f'ACTION=="add", NAME="{name}"'
        elif ip_program:
            # A later rule may rename the link. udev's $name is the old name, and the environment has the new one.
            command = f"{ip_program} link property add dev $$INTERFACE altname {name}"
            yield f"""ACTION=="add", RUN+="/bin/sh -fc '{command}'\""""
    yield from _marking(role.tags, label)


def _until_unplugged(device: str, serial_or_mac: str, skip: str, *, lasting: bool) -> Iterator[str]:
    mark = unplugged_mark(serial_or_mac)
    yield f'ACTION=="remove", {device}, RUN+="/bin/mkdir -p {RUN_FOLDER}", RUN+="/bin/touch {mark}"'
    if lasting:
        kept = lasting_mark(serial_or_mac)
        yield f'ACTION=="remove", {device}, RUN+="/bin/touch {kept}", RUN+="/bin/sync {kept} {LASTING_FOLDER}"'
        yield f'TEST=="{kept}", {skip}'
    yield f'TEST=="{mark}", {skip}'


def _marking(tags: Sequence[str], label: str) -> Iterator[str]:
    yield from (f'TAG+="{udev_tag(tag)}"' for tag in tags)
    properties = f'ENV{{DEVICE_ROLE}}="{link_name(tags[0])}", ENV{{{ROLES_PROPERTY}}}="{roles_property(tags)}"'
    yield f'TAG+="device-role", {properties}'
    yield f'LABEL="{label}_end"'
