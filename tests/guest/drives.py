"""Emulated NVMe drives. Each namespace is an image file, which a test fills and judges from outside the guest."""

SECRET = b"a tenant's secret".ljust(64, b".")


class Drive:
    """`slots` has one entry a controller. With `managed`, namespaces can be detached and the guest uses multipath."""

    def __init__(self, directory, serial, slots, namespaces=2, managed=False, size=32 * 1024):
        self.serial, self.slots, self.managed, self.size = serial, slots, managed, size
        self.addresses = [f"0000:00:{slot:02x}.0" for slot in slots]
        self.address, self.qom_path = self.addresses[0], f"/machine/peripheral/{serial}-{slots[0]}"
        self.images = {nsid: directory / f"{serial}-{nsid}.img" for nsid in range(1, namespaces + 1)}
        for image in self.images.values():
            image.write_bytes(bytes(size))

    def arguments(self):
        words = ["-device", f"nvme-subsys,id={self.serial},nqn={self.serial}"] if self.managed else []
        for slot in self.slots:
            subsystem = f",subsys={self.serial}" if self.managed else ""
            words += ["-device", f"nvme,id={self.serial}-{slot},serial={self.serial},addr={slot:#x}{subsystem}"]
        for nsid, image in self.images.items():
            words += ["-drive", f"id={image.stem},file={image},format=raw,if=none,cache=unsafe"]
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
