"""A made-up host in a folder: enough for the guards and for command and verify steps. No driver answers in it."""

from pathlib import Path

DOMAIN = """<domain type='kvm'><name>{name}</name><devices>
  <hostdev mode='subsystem' type='pci' managed='yes'>
    <source><address domain='0x{0}' bus='0x{1}' slot='0x{2}' function='0x{3}'/></source>
    <address type='pci' domain='0x0000' bus='0x00' slot='0x05' function='0x0'/>
  </hostdev>
</devices></domain>"""


def add_device(root: Path, address: str, pci_id="8086:0a54", driver="vfio-pci"):
    """Returns the device's folder in sysfs."""
    bus = root / "sys/bus/pci"
    folder = bus / "devices" / address
    folder.mkdir(parents=True)
    vendor, product = pci_id.split(":")
    override = driver if driver == "vfio-pci" else "(null)"
    files = {"vendor": f"0x{vendor}", "device": f"0x{product}", "class": "0x010802", "driver_override": override}
    for name, text in (files | {"reset": ""}).items():
        (folder / name).write_text(f"{text}\n")
    group = root / "sys/kernel/iommu_groups" / str(len(list(folder.parent.iterdir())))
    group.mkdir(parents=True, exist_ok=True)
    (folder / "iommu_group").symlink_to(group)
    if driver:
        (bus / "drivers" / driver).mkdir(parents=True, exist_ok=True)
        (folder / "driver").symlink_to(bus / "drivers" / driver)
    if driver == "vfio-pci":
        (root / "dev/vfio").mkdir(parents=True, exist_ok=True)
        (root / "dev/vfio" / group.name).touch()
    return folder


def add_domain(root: Path, address: str, name="instance-00000001", folder="etc/libvirt/qemu"):
    """A libvirt domain that has the device. Returns its file."""
    path = root / folder / f"{name}.xml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(DOMAIN.format(*address.replace(".", ":").split(":"), name=name))
    return path
