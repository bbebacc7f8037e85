"""What the playbooks hand to their plays and modules, from the variables of a run."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ..codes import Code
from ..errors import InputError
from ..findings import NOTHING_WRITTEN, as_dicts, fail_on_error
from ..values import as_boolean, as_text, names_in, words_in
from .awx_guard import guard
from .folder import (
    AGGREGATES,
    DATAPATH,
    DOMAINS,
    FLAVORS,
    HOST_TRAITS,
    KINDS,
    NODE_TRAITS,
    ONE_TIME_USE,
    SERVERS,
    TEMPLATES,
)
from .run_variables import FILE_OF_ROLE, RunVariables
from .setting_rules import DEFAULT_GROUPS
from .targets import IRONIC, NOVA

Arguments = dict[str, Any]  # of a task

_NO_HOST = "!all"
_IN_THE_REPORT = frozenset({Code.MISTYPED_FILE})
_ROLE_OF_FILE = {
    **{kind: kind for kind in (FLAVORS, TEMPLATES, ONE_TIME_USE, DATAPATH, SERVERS, AGGREGATES)},
    HOST_TRAITS: AGGREGATES,
    NODE_TRAITS: TEMPLATES,
    DOMAINS: "device_tags",
}


def hosts(run: RunVariables, role: str) -> str:
    _read_ahead(run, role)
    if _pattern(run, role) == _NO_HOST:
        run.refuse_mistakes()  # the group may stand in a file that was missed
    return _group(run, role) or DEFAULT_GROUPS[role]


def audited_hosts(run: RunVariables, role: str) -> str:
    _read_ahead(run, role)
    return _pattern(run, role)


def site_hosts(run: RunVariables, role: str) -> str:
    return audited_hosts(run, role) if files(run)[FILE_OF_ROLE[role]] else _NO_HOST


def _read_ahead(run: RunVariables, role: str) -> None:
    """A mistake may be in the name of the group, and then no host would be there to fail at it."""
    if run.path:
        fail_on_error(run.site.findings(run.region), NOTHING_WRITTEN)
        if role in FILE_OF_ROLE:
            run.site.read_ahead(FILE_OF_ROLE[role])


def _group(run: RunVariables, role: str) -> str:
    group = run.get(f"{role}_group") or ""
    return ",".join(map(str, group)) if isinstance(group, list) else str(group)


def _pattern(run: RunVariables, role: str) -> str:
    """Ansible would warn of a default group that is missing."""
    return _group(run, role) or (DEFAULT_GROUPS[role] if DEFAULT_GROUPS[role] in run.get("groups") else _NO_HOST)


def files(run: RunVariables) -> dict[str, list[str]]:
    return run.site.files if run.path else {kind: [] for kind in KINDS}


def site_check(run: RunVariables) -> Arguments:
    return {**_check_in_region(run), **_stated(other_regions=list(map(_check_in_region, run.other_regions())))}


def _check_in_region(run: RunVariables) -> Arguments:
    ignore_in = {kind: run.get(f"{role}_ignore") or [] for kind, role in _ROLE_OF_FILE.items()}
    return {
        "path": run.path,
        "ignore_in": ignore_in,
        **_stated(ignore=run.get("site_ignore"), region_name=run.region),
        **_of(run, "flavors", "validation", "allow", "profiles"),
        **_definitions(run),
        **({} if run.chosen("scheduler") is None else {"scheduler": run.chosen("scheduler")}),
    }


def nova_release(run: RunVariables) -> Arguments:
    return {**_login(run, FLAVORS), **_release_info(run, FLAVORS), "service": NOVA}


def devices_release(run: RunVariables) -> Arguments:
    """With the role's login, as far as the controller's variables tell it."""
    login = {**run.connection(ONE_TIME_USE), **_stated(cloud=run.login(ONE_TIME_USE) or run.get("one_time_use_cloud"))}
    return {**login, **_release_info(run, ONE_TIME_USE), "service": NOVA}


def site_preview(run: RunVariables) -> Arguments:
    """Only what the tags of the run will apply."""
    found, role = files(run), FLAVORS if files(run)[FLAVORS] else run.login_role(AGGREGATES)
    arguments = {
        **_login(run, role),
        **_release_info(run, role),
        **_of(run, FLAVORS, "profiles", "definitions", "definitions_src", "image_properties"),
        "ignore_in": {kind: run.get(f"{kind}_ignore") or [] for kind in (FLAVORS, AGGREGATES)},
        "scheduler": scheduler(run),
    }
    if found[FLAVORS] and _is_tagged(run, FLAVORS):
        lists = _stated(flavors=run.get("flavors_catalog"), prune_flavors=_pruned(run, FLAVORS))
        arguments |= {"flavors_src": found[FLAVORS], **lists, **_stated(exact_flavors=run.get("flavors_exact"))}
    if _is_tagged(run, AGGREGATES) and (lists := aggregate_lists(run)):
        if _login(run, run.login_role(AGGREGATES)) != _login(run, role):
            return {**arguments, "other_login": True}  # it may be to another cloud
        arguments |= {**lists, **_of(run, AGGREGATES, "end_holds")}
        with suppress(InputError):  # the check reports a file that cannot be read
            arguments |= _stated(hold_aggregates=run.held_aggregates())
    return arguments


def aggregate_lists(run: RunVariables) -> Arguments:
    """`site` runs the role, and so applies the lists in its variables, only if the folder has a file for it."""
    found = files(run)
    lists = _stated(
        aggregates_src=found[AGGREGATES],
        host_traits_src=found[HOST_TRAITS],
        aggregates=run.get("aggregates_list"),
        host_traits=run.get("aggregates_host_traits"),
        prune_aggregates=_pruned(run, AGGREGATES),
        prune_host_traits=_pruned(run, "aggregates_host_traits"),
        keep_traits=run.get("aggregates_host_traits_keep"),
    )
    return lists if found[AGGREGATES] or found[HOST_TRAITS] else {}


def _is_tagged(run: RunVariables, tag: str) -> bool:
    chosen, skipped = (words_in(run.get(f"ansible_{kind}_tags")) for kind in ("run", "skip"))
    return tag not in skipped and not {tag, "all", "tagged"}.isdisjoint(chosen or ["all"])


def ironic_release(run: RunVariables) -> Arguments:
    return {**_login(run, TEMPLATES), **_release_info(run, TEMPLATES), "service": IRONIC}


def _release_info(run: RunVariables, role: str) -> Arguments:
    ignore = [*words_in(run.get(f"{role}_ignore")), *words_in(run.get("site_ignore"))]
    return {**_of(run, "openstack", "release"), **_stated(ignore=ignore)}


def report(run: RunVariables) -> Arguments:
    paths = {kind: run.file_name(f"report_{kind}") for kind in ("html", "json", "junit", "prometheus")}
    return {**_stated(**paths), **_of(run, "report", "limit")}


def deploy_plan_info(run: RunVariables) -> Arguments:
    run.refuse_mistakes()
    if run.path:
        run.site.folder.refuse_empty()
    return {**_login(run, TEMPLATES), **_of(run, TEMPLATES, "site_steps", "ignore"), **_of(run, "openstack", "release")}


def server_devices(run: RunVariables) -> Arguments:
    run.refuse_mistakes()
    return {
        **_login(run, SERVERS),
        **_stated(src=files(run)[SERVERS]),
        **_of(run, SERVERS, "detach", "recreate_ports", "wait_timeout", "backup_dir", "ignore"),
    }


def site_export(run: RunVariables) -> Arguments:
    if not run.path:
        raise InputError("Name the folder to write with -e site=DIR.")
    if os.path.isdir(run.path):
        run.refuse_mistakes()
    # The module starts in the playbook's folder, so a relative name is resolved here.
    return {**_of_the_cloud(run), "dest": os.path.realpath(run.path), **_of(run, "export", "overwrite", "ids")}


def audit_info(run: RunVariables) -> Arguments:
    run.refuse_mistakes(_IN_THE_REPORT)
    found, holds = files(run), _audited(run, "one_time_use")
    # `site` runs a role, and so applies the lists in its variables, only if the folder has a file for it.
    has_bare_metal = found[TEMPLATES] or found[NODE_TRAITS]
    lists = _stated(
        flavors=found[FLAVORS] and run.get("flavors_catalog"),
        templates=has_bare_metal and run.get("deploy_templates_list"),
        node_traits=has_bare_metal and run.get("deploy_templates_node_traits"),
    )
    return {
        **_of_the_cloud(run),
        **_of(run, "flavors", "validation", "allow", "profiles"),
        **_stated(hold=holds("hold"), hold_aggregates=holds("hold_aggregates")),
        "scheduler": scheduler(run),
        **aggregate_lists(run),
        **lists,
        **_stated(exact_flavors=run.get("flavors_exact"), fail_on_drift=run.get("audit_fail_on_drift")),
        "drift": bool(run.path),
        "not_compared": [name for kind in (ONE_TIME_USE, DATAPATH, DOMAINS, SERVERS) for name in found[kind]],
        "flavors_src": found[FLAVORS],
        "templates_src": found[TEMPLATES],
        "node_traits_src": found[NODE_TRAITS],
        "one_time_use_src": found[ONE_TIME_USE],
        "prune_flavors": _pruned(run, FLAVORS),
        "prune_templates": _pruned(run, TEMPLATES),
    }


def audit_ignore(run: RunVariables) -> list[str]:
    lists = (run.get(f"{prefix}_ignore") for prefix in (FLAVORS, AGGREGATES, TEMPLATES, ONE_TIME_USE, DATAPATH, "site"))
    return [word for codes in lists for word in words_in(codes)]


def metadata_datapath_info(run: RunVariables) -> Arguments:
    value = _audited(run, "metadata_datapath")
    return _stated(state_dir=value("state_dir"), ignore=["no-reconciler"] if _is_false(value("start")) else [])


def one_time_host(run: RunVariables) -> Arguments:
    value = _audited(run, "one_time_use")
    given = {name: value(name) for name in ("host", "nova_conf", "config_files", "records_dir", "root")}
    return {"device_spec": value("device_spec") or [], **_stated(**given), **_of(run, "openstack", "deployment")}


def compute_host_info(run: RunVariables) -> Arguments:
    value = _audited(run, "one_time_use")
    given = {name: value(name) for name in ("nova_conf", "config_files", "root")}
    return {**_stated(**given), **_of(run, "openstack", "deployment"), **_of(run, "scheduler", "uri")}


def scheduler(run: RunVariables) -> Any:
    """Not from the inventory, where so common a word may mean something else."""
    chosen = run.chosen("scheduler")
    return (run.site.folder.nova_conf if run.path else None) if chosen in (None, "") else chosen


def explain(run: RunVariables) -> Arguments:
    run.refuse_mistakes()
    flavor, server = (as_text(run.get(name) or "") for name in ("flavor", "server"))
    if bool(flavor) == bool(server):
        raise InputError("explain takes one flavor or one server. Give either -e flavor=NAME or -e server=NAME.")
    boot = {name: run.get(name) for name in ("image", "availability_zone", "project", "boot_from_volume")}
    return {
        **_login(run, FLAVORS),
        **_of(run, FLAVORS, "definitions", "definitions_src", "ignore"),
        **_of(run, "openstack", "release"),
        **_stated(names=flavor and [flavor], server=server, **boot),
        "scheduler": scheduler(run),
        "explain": True,
    }


def flavor_restore(run: RunVariables) -> Arguments:
    """An inventory's `flavor` or `backup` means something else, and must not turn a listing into a write."""
    run.refuse_mistakes()
    # The module starts in the playbook's folder, so a file's relative name is resolved here.
    backups = [os.path.abspath(one) if os.path.isfile(one) else one for one in names_in(run.chosen("backup"))]
    return {
        **_login(run, FLAVORS),
        **_release_info(run, FLAVORS),
        **_of(run, FLAVORS, "replace", "backup_dir"),
        **_of(run, "restore", "force"),
        **_stated(names=list(names_in(run.chosen("flavor"))), backups=backups),
    }


def become(run: RunVariables, role: str) -> bool:
    own = run.get(f"{role}_become")
    return not _is_false(run.get("metadata_datapath_become") if own is None else own)


def _audited(run: RunVariables, role: str) -> Callable[[str], Any]:
    has_file = files(run)[FILE_OF_ROLE[role]]
    stated = run.of_host(role, _IN_THE_REPORT) if has_file else {}
    return lambda name: stated[f"{role}_{name}"] if f"{role}_{name}" in stated else run.get(f"{role}_{name}")


def _pruned(run: RunVariables, role: str) -> Any:
    if not as_boolean(run.get(f"{role}_prune")):
        return []
    patterns = run.get(f"{role}_prune_pattern")
    return ["*"] if patterns is None else patterns


def _of_the_cloud(run: RunVariables) -> Arguments:
    ironic = run.login(TEMPLATES, "baremetal_cloud") or run.connection(TEMPLATES).get("baremetal_cloud")
    return {**_login(run, FLAVORS), **_stated(baremetal_cloud=ironic, ignore=audit_ignore(run)), **_definitions(run)}


def _definitions(run: RunVariables) -> Arguments:
    of_flavors = _of(run, FLAVORS, "definitions", "definitions_src", "image_properties")
    return {**of_flavors, **_of(run, TEMPLATES, "site_steps"), **_of(run, "openstack", "release")}


def _login(run: RunVariables, role: str) -> Arguments:
    names = ("cloud", "baremetal_cloud") if role == TEMPLATES else ("cloud",)
    return {**run.connection(role), **_stated(**{name: run.login(role, name) for name in names})}


def _of(run: RunVariables, prefix: str, *options: str) -> Arguments:
    return _stated(**{name: run.get(f"{prefix}_{name}") for name in options})


def _stated(**values: Any) -> Arguments:
    """A blank leaves the module its default."""
    return {name: value for name, value in values.items() if value not in (None, "", [], {})}


def _is_false(value: Any) -> bool:
    return value is not None and not as_boolean(value)


TERMS: dict[str, Callable[..., Any]] = {
    **{term.__name__: term for term in (hosts, audited_hosts, site_hosts, become, files, audit_ignore)},
    **{term.__name__: term for term in (site_check, report, deploy_plan_info, server_devices, site_export)},
    **{term.__name__: term for term in (audit_info, metadata_datapath_info, one_time_host, flavor_restore)},
    **{term.__name__: term for term in (site_preview, nova_release, ironic_release, compute_host_info, explain)},
    # After a mistake in settings.yml, the login might be to another cloud than was meant.
    "asks_nova": lambda run: any(map(files(run).get, (FLAVORS, AGGREGATES, HOST_TRAITS))) and not run.findings(),
    "asks_ironic": lambda run: bool(files(run)[TEMPLATES] or files(run)[NODE_TRAITS]) and not run.findings(),
    # Only Ironic's part is written before the role of the devices learns the release by itself.
    "asks_for_devices": lambda run: bool(files(run)[ONE_TIME_USE]) and TERMS["asks_ironic"](run),
    "devices_release": devices_release,
    "shows_sections": lambda run: not report(run).keys().isdisjoint(("html", "prometheus")),
    "awx_guard": guard,
    "serial": lambda run: run.get("batch_size") or "100%",
    "folder": lambda run: run.path,
    "patterns": lambda run: {kind: _pattern(run, role) for role, kind in FILE_OF_ROLE.items()},
    "findings": lambda run: as_dicts(run.findings()),
}
