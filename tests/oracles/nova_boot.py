"""Flavors and images in; out, what Nova's and Placement's own code make of each on the way to a boot."""

import json
import logging
import re
import sys
from unittest import mock
from urllib.parse import parse_qsl

import microversion_parse
import nova.conf
import os_traits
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

# These need a cloud. Every other filter of the release runs, so that a new one is noticed.
SKIPPED_FILTERS = ("map_az_to_placement_aggregate", "remote_managed_ports_filter", "owner_nova_filter")
ADMIN = mock.Mock()
TRAITS = set(os_traits.get_traits())


def boot(entry, properties):
    specs = entry["extra_specs"]
    for key, value in specs.items():
        validate(key, value)
    sizes = {"vcpus": entry["vcpus"], "memory_mb": entry["ram"], "root_gb": entry["disk"], "swap": entry["swap"]}
    flavor = objects.Flavor(name="f", ephemeral_gb=0, extra_specs=specs, **sizes)
    minimums = {name: int(properties.get(name, 0)) for name in ("min_ram", "min_disk")}
    image = {"name": "i", "properties": properties, **minimums}
    API._validate_flavor_image_nostatus(ADMIN, image, flavor, None, validate_pci=True)
    meta = objects.ImageMeta.from_dict(image)
    for name in {"get_usb_model", "get_redirected_usb_ports"} & vars(hardware).keys():
        getattr(hardware, name)(flavor, meta)
    LibvirtDriver._add_video_driver(ADMIN, ADMIN, meta, flavor)
    fit_pages(hardware.numa_get_constraints(flavor, meta))
    topology = hardware.get_best_cpu_topology(flavor, meta)
    return {"topology": [topology.sockets, topology.cores, topology.threads], "query": placement_query(flavor, meta)}


def validate(key, value):
    """A key that Nova obeys and its validator refuses can be written at an older API version."""
    misspelled = key.replace("hw:cpu_max_", "hw:max_cpu_")
    if not key.startswith("hw:maxphysaddr_"):
        validators.validate(misspelled if misspelled in validators.VALIDATORS else key, value)


def fit_pages(numa):
    """On a host that has plenty of pages of just the size that is asked for."""
    for cell in numa.cells if numa else ():
        if cell.pagesize and cell.pagesize > 0:
            pages = objects.NUMAPagesTopology(size_kb=cell.pagesize, total=2**40, used=0, reserved=0)
            if not objects.NUMACell(mempages=[pages]).can_fit_pagesize(cell.pagesize, cell.memory * 1024):
                raise LookupError("the pages do not fit")


def placement_query(flavor, meta):
    spec = objects.RequestSpec(flavor=flavor, image=meta, is_bfv=False, instance_uuid="0" * 32)
    for one in request_filter.ALL_REQUEST_FILTERS:
        if one.__name__ not in SKIPPED_FILTERS:
            one(ADMIN, spec)
    resources = ResourceRequest.from_request_spec(spec)
    request = webob.Request.blank("/?" + resources.to_querystring())
    version = microversion_parse.Version(1, 36)
    version.min_version, version.max_version = microversion_parse.Version(1, 0), version
    request.environ[microversion.MICROVERSION_ENVIRON] = version
    groups = lib.RequestGroup.dict_from_request(request, lib.RequestWideParams.from_request(request))
    # Placement checks both inside its handler; test_fit.py shows it on the live service.
    asked = {name for group in resources._rg_by_id.values() for name in group.required_traits | group.forbidden_traits}
    if any(not os_traits.is_custom(name) and name not in TRAITS for name in asked | spec.root_required):
        raise LookupError("no such trait")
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
