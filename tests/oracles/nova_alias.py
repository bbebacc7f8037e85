"""Pairs of a PCI alias and a device_spec entry in; out, whether Nova refuses the alias, or finds it the device.

Or lists of files in; out, whether Nova takes their aliases.
"""

import json
import logging
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import nova.conf
from nova import exception, objects
from nova.compute import pci_placement_translator, provider_tree
from nova.pci import request, stats, utils, whitelist

CONF = nova.conf.CONF
UUID = "11111111-1111-4111-8111-111111111111"
# Up to Nova 30 the reader was private, and had no cache.
read_aliases = getattr(request, "_get_alias_from_config", None) or request.get_alias_from_config.__wrapped__


def answer(alias, entry):
    CONF.set_override("report_in_placement", True, "pci")
    CONF.set_override("pci_in_placement", True, "filter_scheduler")
    CONF.set_override("alias", [json.dumps(alias)], "pci")
    try:
        ((_, (spec,)),) = read_aliases().values()
    except exception.PciInvalidAlias:
        return "refused"
    allowed = whitelist.Whitelist([json.dumps(entry)])
    device = objects.PciDevice(**question["device"], status="available", numa_node=0, extra_info={})
    pools = stats.PciDeviceStats(objects.NUMATopology(), dev_filter=allowed)
    pools.add_device(device)
    tree = provider_tree.ProviderTree()
    tree.new_root("host", UUID)
    tracker = SimpleNamespace(dev_filter=allowed, pci_devs=[device], stats=pools)
    pci_placement_translator.update_provider_tree_for_pci(tree, "host", tracker, {}, [])
    wanted, traits = objects.RequestSpec._rc_from_request(spec), objects.RequestSpec._traits_from_request(spec)
    in_placement = any(
        wanted in one.inventory and traits <= one.traits for one in map(tree.data, tree.get_provider_uuids())
    )
    in_a_pool = pools._filter_pools_for_spec(pools.pools, SimpleNamespace(spec=[spec]))
    return "offered" if in_placement and in_a_pool else "unmatched"


def takes(texts):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.conf") for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(text.encode())
        CONF([], default_config_files=list(map(str, paths)), default_config_dirs=[], use_env=False)
    try:
        read_aliases()
    except exception.PciInvalidAlias:
        return False
    return True


logging.disable()
objects.register_all()
CONF([], default_config_files=[], default_config_dirs=[], use_env=False)
utils.is_physical_function = lambda *address: False  # Nova would read the real /sys
question = json.load(sys.stdin)
if "files" in question:
    json.dump(list(map(takes, question["files"])), sys.stdout)
else:
    json.dump([answer(*case) for case in question["cases"]], sys.stdout)
