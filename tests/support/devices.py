"""One-time-use devices for tests: providers in real Placement, and a simulated device on a made-up host."""

import json
import sys
import uuid

from . import sysfs

TRAIT, CLASS = "HW_PCI_ONE_TIME_USE", "CUSTOM_NVME"
LAB_HOST, LAB_ADDRESSES = "compute1", [f"0000:8{bus}:00.0" for bus in "abcd"]


class Providers:
    """Does to Placement what Nova would, without any of the collection's code."""

    def __init__(self, api):
        self._api, self._made, self._consumers = api, [], set()
        self.call("PUT", f"/resource_classes/{CLASS}")

    def call(self, method, path, body=None, **options):
        return self._api("placement", method, path, body, **options)

    def add(self, name, *, parent=None, traits=(TRAIT,), inventories=None, **fields):
        provider = self.call("POST", "/resource_providers", {"name": name, "parent_provider_uuid": parent})["uuid"]
        self._made.append(provider)
        inventories = {CLASS: {"total": 1, "max_unit": 1, **fields}} if inventories is None else inventories
        self.put(provider, "inventories", inventories, 0)
        self.put(provider, "traits", list(traits))
        return provider

    def remove(self, provider):
        self.call("DELETE", f"/resource_providers/{provider}")
        self._made.remove(provider)

    def clear(self):
        for consumer in list(self._consumers):
            self.deallocate(consumer)
        for provider in reversed(self._made):
            self.call("DELETE", f"/resource_providers/{provider}")
        self._made.clear()

    def put(self, provider, part, content, generation=None):
        generation = self.generation(provider) if generation is None else generation
        body = {"resource_provider_generation": generation, part: content}
        self.call("PUT", f"/resource_providers/{provider}/{part}", body)

    def generation(self, provider):
        return self.call("GET", f"/resource_providers/{provider}")["generation"]

    def inventories(self, provider):
        return self.call("GET", f"/resource_providers/{provider}/inventories")["inventories"]

    def reserved(self, provider):
        return self.inventories(provider)[CLASS]["reserved"]

    def reserve(self, provider, count=1):
        self.put(provider, "inventories", {CLASS: {"total": 1, "max_unit": 1, "reserved": count}})

    def allocate(self, provider):
        """The new consumer, or None if Placement has no room."""
        consumer = str(uuid.uuid4())
        if "errors" in (self.call("PUT", f"/allocations/{consumer}", _claim(provider), raise_exc=False) or ()):
            return None
        self._consumers.add(consumer)
        return consumer

    def swap(self, consumer, provider):
        """Hand an allocation to another consumer in one call, as a move does. None if Placement refuses."""
        generation = self.call("GET", f"/allocations/{consumer}")["consumer_generation"]
        heir = str(uuid.uuid4())
        body = {consumer: _claim(provider) | {"allocations": {}, "consumer_generation": generation}}
        if "errors" in (self.call("POST", "/allocations", body | {heir: _claim(provider)}, raise_exc=False) or ()):
            return None
        self._consumers = self._consumers - {consumer} | {heir}
        return heir

    def deallocate(self, consumer):
        self.call("DELETE", f"/allocations/{consumer}")
        self._consumers.remove(consumer)

    def of_the_lab(self):
        """The UUIDs of the providers that the lab's Nova made, by address."""
        found = {one["name"]: one["uuid"] for one in self.call("GET", "/resource_providers")["resource_providers"]}
        return {address: found[f"{LAB_HOST}_{address.upper()}"] for address in LAB_ADDRESSES}


class SimulatedHost:
    """A made-up sysfs, in which a device's content is a text file that an operator's command rewrites."""

    def __init__(self, root, addresses=LAB_ADDRESSES, name=LAB_HOST):
        self.root, self.name, self.records = root, name, root / "records"
        for address in addresses:
            sysfs.add_device(root, address)
            self.content(address).write_text("blank")

    def content(self, address):
        return self.root / f"{address}.txt"

    def erasures(self):
        log = self.root / "erasures"
        return log.read_text().split() if log.exists() else []

    def profiles(self, wipe='printf blank > "$1/$2.txt"'):
        def script(text):
            return ["sh", "-c", text, "simulated", str(self.root), "{address}"]

        steps = [
            {"step": "command", "argv": script(f'echo "$2" >> "$1/erasures"; {wipe}')},
            {"step": "verify", "argv": script('grep -qx blank "$1/$2.txt"')},
        ]
        return [{"name": "simulated-device", "resource_class": CLASS, "steps": steps}]

    def options(self, **more):
        """For device_clean."""
        places = {"host": self.name, "root": str(self.root), "records_dir": str(self.records)}
        return {"profiles": self.profiles(), "erase": True, **places, **more}

    def inventory(self, *others, python=sys.executable, **variables):
        """A file with this host, and any others, in the group compute."""

        def settings(host):
            given = {f"one_time_use_{name}": value for name, value in host.options(become=False, **variables).items()}
            return {"ansible_connection": "local", "ansible_python_interpreter": python, **given}

        path = self.root / "inventory.json"
        path.write_text(json.dumps({"compute": {"hosts": {one.name: settings(one) for one in (self, *others)}}}))
        return path


def _claim(provider):
    resources = {provider: {"resources": {CLASS: 1}}}
    return {"allocations": resources, "project_id": "tenant", "user_id": "tenant", "consumer_generation": None}
