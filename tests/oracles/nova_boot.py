"""Flavors and images in; out, what Nova's and Placement's own code make of each on the way to a boot."""

import json
import logging
import re
import sys
from unittest import mock
from urllib.parse import parse_qsl

import microversion_parse
import nova.conf
import webob
from nova import objects

objects.register_all()

from nova.api.validation.extra_specs import validators  # noqa: E402
from nova.compute.api import API  # noqa: E402
from nova.scheduler import request_filter  # noqa: E402
from nova.scheduler.utils import ResourceRequest  # noqa: E402
from nova.virt import hardware  # noqa: E402
from nova.virt.libvirt.driver import LibvirtDriver  # noqa: E402
from placement import lib, microversion  # noqa: E402

REQUEST_FILTERS = (
    "compute_status",
    "accelerators",
    "packed_virtqueue",
    "ephemeral_encryption",
    "virtio_sound",
    "tpm_secret_security",
)
ADMIN = mock.Mock()


def boot(entry, properties):
    specs = entry["extra_specs"]
    for key, value in specs.items():
        validators.validate(key, value)
    sizes = {"vcpus": entry["vcpus"], "memory_mb": entry["ram"], "root_gb": entry["disk"], "swap": entry["swap"]}
    flavor = objects.Flavor(name="f", ephemeral_gb=0, extra_specs=specs, **sizes)
    minimums = {name: int(properties.get(name, 0)) for name in ("min_ram", "min_disk")}
    image = {"name": "i", "properties": properties, **minimums}
    API._validate_flavor_image_nostatus(ADMIN, image, flavor, None, validate_pci=True)
    meta = objects.ImageMeta.from_dict(image)
    hardware.get_usb_model(flavor, meta)
    hardware.get_redirected_usb_ports(flavor, meta)
    LibvirtDriver._add_video_driver(ADMIN, ADMIN, meta, flavor)
    fit_pages(hardware.numa_get_constraints(flavor, meta))
    topology = hardware.get_best_cpu_topology(flavor, meta)
    return {"topology": [topology.sockets, topology.cores, topology.threads], "query": placement_query(flavor, meta)}


def fit_pages(numa):
    """On a host that has plenty of pages of just the size that is asked for."""
    for cell in numa.cells if numa else ():
        if cell.pagesize and cell.pagesize > 0:
            pages = objects.NUMAPagesTopology(size_kb=cell.pagesize, total=2**40, used=0, reserved=0)
            if not objects.NUMACell(mempages=[pages]).can_fit_pagesize(cell.pagesize, cell.memory * 1024):
                raise LookupError("the pages do not fit")


def placement_query(flavor, meta):
    spec = objects.RequestSpec(flavor=flavor, image=meta, is_bfv=False, instance_uuid="0" * 32)
    for name in REQUEST_FILTERS:
        getattr(request_filter, f"{name}_filter")(ADMIN, spec)
    resources = ResourceRequest.from_request_spec(spec)
    request = webob.Request.blank("/?" + resources.to_querystring())
    version = microversion_parse.Version(1, 36)
    version.min_version, version.max_version = microversion_parse.Version(1, 0), version
    request.environ[microversion.MICROVERSION_ENVIRON] = version
    groups = lib.RequestGroup.dict_from_request(request, lib.RequestWideParams.from_request(request))
    # Placement checks this inside its handler; test_fit.py shows it on the live service.
    if sum(group.use_same_provider for group in groups.values()) > 1 and not resources.group_policy:
        raise LookupError("group_policy is required")
    return {name: sorted(value.split(",")) for name, value in parse_qsl(request.query_string) if name != "limit"}


def verdict(case):
    try:
        return boot(case["flavor"], case["image"])
    except Exception as error:  # noqa: BLE001 - a crash inside Nova fails a boot as surely as a refusal
        return {"refused": f"{type(error).__name__}: {error}"}


re._MAXCACHE = 4096  # Nova has more patterns than Python keeps compiled
logging.disable(logging.CRITICAL)
nova.conf.CONF([], default_config_files=[])
aliases = [json.dumps({"name": name, "vendor_id": "8086", "product_id": "0001"}) for name in ("gpu", "nic")]
nova.conf.CONF.set_override("alias", aliases, "pci")
json.dump([verdict(case) for case in json.load(sys.stdin)], sys.stdout)
