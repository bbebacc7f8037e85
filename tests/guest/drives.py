"""Emulated NVMe drives. Each namespace is an image file, which a test fills and judges from outside the guest."""

SECRET = b"a tenant's secret".ljust(64, b".")


def unreadable(sector, heals):
    """Faults for a drive: the sector cannot be read, until an erase if it `heals`."""
    rule = '[inject-error]\nevent = "read_aio"\niotype = "read"\nerrno = "5"\nstate = "{}"\nsector = "{}"\n'
    erase = '[set-state]\nevent = "pwritev_zero"\nstate = "1"\nnew_state = "2"\n'
    # A rule stays in force until another fires, so the healed drive gets one for a sector that it does not have.
    return rule.format(1, sector) + (erase + rule.format(2, 2**40) if heals else "")


class Drive:
    """`slots` has one entry a controller. With `managed`, namespaces can be detached and the guest uses multipath.

    `faults` is a configuration of QEMU's blkdebug, which then stands between the drive and its images.
    """

    def __init__(self, directory, serial, slots, namespaces=2, managed=False, size=32 * 1024, faults=None):
        self.serial, self.slots, self.managed, self.size = serial, slots, managed, size
        self.addresses = [f"0000:00:{slot:02x}.0" for slot in slots]
        self.address, self.qom_path = self.addresses[0], f"/machine/peripheral/{serial}-{slots[0]}"
        self.images = {nsid: directory / f"{serial}-{nsid}.img" for nsid in range(1, namespaces + 1)}
        for image in self.images.values():
            image.write_bytes(bytes(size))
        self._protocol = ""
        if faults:
            (directory / f"{serial}.conf").write_text(faults)
            self._protocol = f"blkdebug:{directory}/{serial}.conf:"

    def arguments(self):
        words = ["-device", f"nvme-subsys,id={self.serial},nqn={self.serial}"] if self.managed else []
        for slot in self.slots:
            subsystem = f",subsys={self.serial}" if self.managed else ""
            words += ["-device", f"nvme,id={self.serial}-{slot},serial={self.serial},addr={slot:#x}{subsystem}"]
        for nsid, image in self.images.items():
            words += ["-drive", f"id={image.stem},file={self._protocol}{image},format=raw,if=none,cache=unsafe"]
            words += ["-device", f"nvme-ns,drive={image.stem},bus={self.serial}-{self.slots[0]},nsid={nsid}"]
        return words

    def fill(self):
        for image in self.images.values():
            with open(image, "r+b") as file:
                file.write(SECRET * (self.size // len(SECRET)))

    def with_secrets(self):
        """The namespaces that hold the secret anywhere."""
        return [nsid for nsid, image in self.images.items() if SECRET in image.read_bytes()]

    def is_untouched(self):
        return all(image.read_bytes() == SECRET * (self.size // len(SECRET)) for image in self.images.values())
