"""Clouds and boots in; out, the queries that Nova's request filters make, and the hosts that its host filters pass.

Aggregates live in Nova's own database tables. Placement is taken to have room everywhere, within a query's aggregates.
"""

import json
import logging
import sys
import time
from urllib.parse import parse_qsl

import nova_hardware
from nova import context, exception, objects
from nova.db.api import api as database
from nova.db.api import models
from nova.objects import aggregate as aggregates_table
from nova.scheduler import filters, request_filter, utils
from nova.scheduler.host_manager import HostState
from oslo_utils import timeutils, versionutils

CONF, UUID = nova_hardware.CONF, nova_hardware.UUID
GROUPS = ("filter_scheduler", "scheduler", "workarounds")
HANDLER = filters.HostFilterHandler()
CLASSES = {one.__name__: one for one in HANDLER.get_matching_classes(["nova.scheduler.filters.all_filters"])}


def configure(settings):
    CONF.reset()
    CONF([], default_config_files=[], default_config_dirs=[], use_env=False)
    CONF.set_override("service_down_time", 10**6)
    nova_hardware.set_aliases(settings.get("alias", []), False)
    for name, value in settings.items():
        if name != "alias":
            CONF.set_override(name, value, next(group for group in GROUPS if name in CONF[group]))


def store(admin, given):
    with database.get_engine().begin() as connection:
        for table in (models.AggregateHost, models.AggregateMetadata, models.Aggregate):
            connection.execute(table.__table__.delete())
    for one in given:
        row = aggregates_table._aggregate_create_in_db(admin, {"name": one["name"], "uuid": one["uuid"]})
        aggregates_table._metadata_add_to_db(admin, row.id, one["metadata"])
    members = {one["name"]: set(one["hosts"]) for one in given}
    return [(one, members[one.name]) for one in objects.AggregateList.get_all(admin)]


def state_of(host, aggregates):
    body, service = host["hypervisor"], host["service"]
    shown = ("vcpus", "memory_mb", "local_gb", "vcpus_used", "local_gb_used", "free_ram_mb", "free_disk_gb", "host_ip")
    shown += ("disk_available_least", "hypervisor_type", "hypervisor_version", "hypervisor_hostname")
    node = objects.ComputeNode(
        uuid=body["id"],
        cpu_info=json.dumps(body["cpu_info"]) if body["cpu_info"] else "",
        supported_hv_specs=[objects.HVSpec.from_list(kind) for kind in host["supported_instances"]],
        stats={"num_instances": body["running_vms"], "io_workload": body["current_workload"], **host["stats"]},
        metrics="[]",
        **dict.fromkeys(("updated_at", "numa_topology", "pci_device_pools")),
        **dict.fromkeys(("cpu_allocation_ratio", "ram_allocation_ratio", "disk_allocation_ratio"), 1.0),
        **{name: body[name] for name in shown},
    )
    seen = timeutils.utcnow().replace(year=2000) if service["state"] == "down" else timeutils.utcnow()
    record = {"disabled": service["status"] == "disabled", "forced_down": service["forced_down"], "last_seen_up": seen}
    state = HostState(service["host"], body["hypervisor_hostname"], UUID)
    state._update_from_compute_node(node)
    state.service, state.instances = record | {"host": service["host"], "id": 1}, dict.fromkeys(host["servers"])
    state.aggregates = [one for one, members in aggregates if service["host"] in members]
    return nova_hardware.Host(host["hardware"]).give_to(state) if host["hardware"] else state


def spec_of(boot, states):
    spec = nova_hardware.request_spec(boot["flavor"], boot["image"]["properties"])
    spec.image.disk_format = boot["image"]["disk_format"]
    if not boot["from_volume"]:
        spec.image.id = boot["image"]["id"]
    spec.project_id, spec.availability_zone, spec.is_bfv = boot["project"], boot["zone"], boot["from_volume"]
    spec.scheduler_hints, spec.instance_group, spec.requested_networks = (
        boot["hints"],
        None,
        objects.NetworkRequestList(),
    )
    spec.requested_destination = spec.force_hosts = spec.force_nodes = None
    if group := boot["group"]:
        spec.instance_group = objects.InstanceGroup(
            policy=group["policy"],
            policies=[group["policy"]],
            members=group["members"],
            hosts=[state.host for state in states if set(group["members"]) & set(state.instances)],
            _rules={name: str(value) for name, value in group["rules"].items()},
        )
    return spec


def parameters(request):
    found = {}
    for name, value in parse_qsl(request.to_querystring()):
        found.setdefault(name, []).append(value)
    return {name: values for name, values in found.items() if name != "limit"}


def is_offered(state, query):
    own = {one.uuid for one in state.aggregates}
    lists = (term.partition("in:") for term in query.get("member_of", ()))
    return all(own.isdisjoint(uuids.split(",")) == bool(sign) for sign, _, uuids in lists)


def schedule(admin, boot, states, enabled):
    try:
        spec = spec_of(boot, states)
        for one in request_filter.ALL_REQUEST_FILTERS:
            if one.__name__ != "owner_nova_filter":  # it asks every cell's database
                one(admin, spec)
    except exception.NovaException as error:
        return {"refused": repr(error), "hosts": [], "seconds": 0}
    request = utils.resources_from_request_spec(admin, spec, None)
    queries = [parameters(request)]
    if request.cpu_pinning_requested and not CONF.workarounds.disable_fallback_pcpu_query:
        queries.append(parameters(utils.resources_from_request_spec(admin, spec, None, False)))
    offered = [state for state in states if is_offered(state, queries[0])]
    for state in offered:
        state.allocation_candidates = [{"mappings": {"": [UUID]}}]
    start = time.process_time()
    try:
        passed = HANDLER.get_filtered_objects(enabled, offered, spec)
    except (ValueError, IndexError, AttributeError) as error:
        return {"crashed": type(error).__name__, "queries": queries, "hosts": [], "seconds": 0}
    seconds = time.process_time() - start
    return {"queries": queries, "hosts": sorted(state.nodename for state in passed), "seconds": seconds}


def answer(admin, cloud):
    configure(cloud["settings"])
    aggregates = store(admin, cloud["aggregates"])
    states = [state_of(host, aggregates) for host in cloud["hosts"]]
    enabled = [CLASSES[name]() for name in CONF.filter_scheduler.enabled_filters]
    return [schedule(admin, boot, states, enabled) for boot in cloud["boots"]]


if __name__ == "__main__":
    logging.disable()
    configure({})
    # 2024.1 runs with its own oslo.utils, and a newer library's check of the field wants this. The filter has its own.
    vars(versionutils).setdefault("VersionPredicate", str)
    database.context_manager.configure(connection="sqlite://")
    models.BASE.metadata.create_all(database.get_engine())
    properties = {name: type(field).__name__ for name, field in objects.ImageMetaProps.fields.items()}
    found = {"filters": sorted(CLASSES), "defaults": CONF.filter_scheduler.enabled_filters, "properties": properties}
    clouds = [answer(context.get_admin_context(), cloud) for cloud in json.load(sys.stdin)]
    json.dump({**found, "clouds": clouds}, sys.stdout)
