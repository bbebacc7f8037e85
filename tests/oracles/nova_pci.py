"""A host's devices and sets of files in; out, the providers that nova-compute would make of each, or its refusal."""

import json
import logging
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import jsonschema
import os_resource_classes
import os_traits
from nova import objects
from nova.compute import pci_placement_translator, provider_tree
from nova.conf import pci
from nova.pci import devspec, utils, whitelist
from oslo_config import cfg
from placement.schemas import resource_class as class_schemas
from placement.schemas import trait as trait_schemas

CONF = cfg.ConfigOpts()  # Nova's own, with its thousand options, is much slower to load
NODE = "compute1"
UUID = "11111111-1111-4111-8111-111111111111"


def load(files):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.conf") for number in range(len(files))]
        for path, text in zip(paths, files, strict=True):
            path.write_bytes(text.encode())
        CONF([], default_config_files=list(map(str, paths)), default_config_dirs=[], use_env=False)


def providers():
    """Every device is allocated, so one that Nova burns shows as reserved."""
    allowed = whitelist.Whitelist(CONF.pci.device_spec)
    devices = [
        objects.PciDevice(**device, status="allocated", instance_uuid=UUID, extra_info={})
        for device in question["devices"]
        if allowed.device_assignable(device)
    ]
    pools = SimpleNamespace(populate_pools_metadata_from_assigned_devices=lambda: None)
    tree = provider_tree.ProviderTree()
    tree.new_root(NODE, UUID)
    tracker = SimpleNamespace(dev_filter=allowed, pci_devs=devices, stats=pools)
    pci_placement_translator.update_provider_tree_for_pci(tree, NODE, tracker, {}, [])
    made = [tree.data(uuid) for uuid in tree.get_provider_uuids() if uuid != UUID]
    return {
        "matched": [device.address for device in devices],
        "providers": {provider.name.removeprefix(f"{NODE}_").lower(): described(provider) for provider in made},
        "applied": [applied(allowed, device) for device in question["devices"]],
        "tags": [spec.get_tags() for spec in allowed.specs],
    }


def applied(allowed, device):
    """The tags that Nova copies to the device, where its libvirt driver looks for them."""
    spec, enhanced = allowed.device_assignable(device), dict(device)
    if hasattr(spec, "enhanced_pci_device_with_spec_tags"):
        spec.enhanced_pci_device_with_spec_tags(enhanced)
    return sorted(enhanced.keys() - device.keys())


def described(provider):
    ((name, inventory),) = provider.inventory.items()
    if name not in os_resource_classes.STANDARDS:
        CLASS_NAME.validate({"name": name})
    for trait in provider.traits - TRAITS:
        TRAIT_NAME.validate(trait)
    return {"resource_class": name, "burned": "reserved" in inventory, "traits": sorted(provider.traits)}


def answer(files):
    try:
        load(files)
        return providers() | {"others": [CONF.transport_url, CONF.pci.alias, CONF.libvirt.virt_type]}
    except (Exception, SystemExit) as error:  # noqa: BLE001  whatever is raised, the service does not start
        return {"refused": f"{type(error).__name__}: {error}"}


def is_physical_function(*parts):
    address = "{}:{}:{}.{}".format(*parts)
    return any(one["address"] == address and one["dev_type"] == "type-PF" for one in question["devices"])


TRAITS = set(os_traits.get_traits())
CLASS_NAME = jsonschema.Draft4Validator(class_schemas.POST_RC_SCHEMA_V1_2)
TRAIT_NAME = jsonschema.Draft4Validator(trait_schemas.CUSTOM_TRAIT)

pci.register_opts(CONF)
CONF.register_opt(cfg.StrOpt("transport_url"))
CONF.register_opt(cfg.StrOpt("virt_type"), "libvirt")
devspec.CONF = pci_placement_translator.CONF = CONF
logging.disable()
objects.register_all()
utils.is_physical_function = is_physical_function  # the one place where Nova would read the real /sys
question = json.load(sys.stdin)
json.dump([answer(files) for files in question["cases"]], sys.stdout)
