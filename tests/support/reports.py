"""Example input for reports, and the module in this process."""

from dataclasses import replace

from . import core, plugin


def finding(subject="m1.a", text="it is wrong.", severity="error", code="unknown-key", **more):
    fields = {"severity": severity, "code": code, "subject": subject, "key": None, "message": f"{subject}: {text}"}
    return fields | {"suggestion": None} | more


def report(findings=(), sections=None, diff=False, **options):
    given = plugin("plugin_utils._arguments").options_of(plugin("action.report").ActionModule.spec, options)
    return core("reports.api").report(
        replace(given, findings=list(findings), sections=sections), core("plan").Run(diff=diff)
    )


def fit(name, hosts=(), reason=None, blockers=(), truncated=False):
    demands = [{"kind": kind, "name": what, "amount": amount, "group": None} for kind, what, amount in blockers]
    verdict = {"fits": not reason, "hosts": list(hosts), "truncated": truncated, "reason": reason}
    return {"name": name, **verdict, "blockers": demands}


def verdict(name, room, causes=(), unchecked=()):
    """With all that the scheduler's filters add. `causes` has the hosts and the cause of each step."""
    left = len(room) + sum(len(hosts) for hosts, _ in causes)
    funnel, found = [{"step": "compute hosts", "left": left}], []
    for number, (hosts, cause) in enumerate(causes, 1):
        left -= len(hosts)
        funnel.append({"step": f"step {number}", "left": left})
        found.append({"step": f"step {number}", "cause": cause, "hosts": hosts[:5], "count": len(hosts)})
    more = {"capacity": sum(room.values()), "host_capacity": room, "unchecked": list(unchecked)}
    return fit(name, room, None if room else "filtered") | more | {"funnel": funnel, "causes": found}


def bare_metal(name, nodes=("metal1", "metal2"), template="CUSTOM_RAID_MIRROR", deployable=True):
    """With the steps that the conductor's model gives."""
    raid = {"raid_config": {"logical_disks": [{"size_gb": "MAX", "raid_level": "1"}]}}
    step = {"interface": "raid", "step": "apply_configuration", "priority": 90, "args": raid}
    templates = [{"name": "CUSTOM_X", "steps": [step]}]
    steps = plugin("filter.deploy_plan").deploy_plan(["CUSTOM_X"], templates=templates)["steps"]
    steps = [one | {"source": one["source"].replace("CUSTOM_X", template)} for one in steps]
    plan = {"nodes": list(nodes), "available": 1, "deployable": deployable, "steps": steps if deployable else []}
    return {"name": name, "resource_class": "CUSTOM_GOLD", "plans": [plan] if nodes else []}


def device(provider, state, held=False, resource_class="CUSTOM_NVME", surveyed_at=""):
    made = core("one_time_use.model.devices").Device(
        provider, "", "cmp1", None, resource_class, 1, state, held, surveyed_at
    )
    return made.as_dict()


def datapath(*findings, haproxy=True):
    running = {"haproxy": haproxy, "reconciler": True, "lease": 30, "ports": [{}, {}], "drift": []}
    return {"configured": True, "healthy": not findings, **running, "findings": list(findings)}


def everything():
    """Findings and sections in which each state of each section occurs."""
    findings = [
        finding("m1.windows", "the guest gets 4 sockets.", "warning", "topology-ignored"),
        finding("m1.pinned", "Did you mean hw:cpu_policy?", file="site/flavors.yml", line=12),
        finding("m1.small", "the cloud lacks this flavor.", "warning", "drift", key="flavors"),
    ]
    sections = {
        "title": "Region one",
        "drift": [
            {"area": "flavors", "name": "m1.small", "action": "create"},
            {"area": "deploy_templates", "name": "CUSTOM_OLD", "action": "unmanaged"},
        ],
        "fit": [
            fit("a.fits", [f"cmp{number}" for number in range(6)], truncated=True),
            fit("b.huge", reason="combination", blockers=[("resource", "VCPU", 64), ("trait", "CUSTOM_FAST", None)]),
            fit("c.typo", reason="undefined", blockers=[("resource", "CUSTOM_GLOD", 1)]),
            fit("d.plain", reason="unavailable", blockers=[("forbidden_trait", "CUSTOM_FAST", None)]),
            fit("e.broken", reason="invalid"),
            verdict("f.pinned", {}, [(["cmp1"], "cmp1 is disabled: disk swap"), (["cmp2"], "cell 0 has 3 free CPUs")]),
            verdict("g.roomy", {"cmp2": 4, "cmp3": 1}, [(["cmp1"], "cmp1 is down")]),
            verdict("h.unsure", {"cmp2": 4}, unchecked=["The filter AcmeFilter is not Nova's."]),
        ],
        "plans": [bare_metal("bm.a"), bare_metal("bm.b", nodes=()), bare_metal("bm.c", deployable=False)],
        "devices": [
            *(device(f"cmp1_{state}", state) for state in core("one_time_use.model.devices").STATES),
            device("cmp2_held", "free", held=True, resource_class="CUSTOM_GPU"),
        ],
        "datapath": {
            "cmp1": datapath(),
            "cmp2": datapath(finding("datapath", "haproxy is gone.", code="datapath-drift"), haproxy=False),
            "cmp3": {"changed": False, "configured": False, "healthy": False, "ports": [], "findings": []},
            "cmp4": {"unreachable": True, "msg": "No route\r\nto host"},
        },
    }
    return findings, sections


def site_page(folder):
    """The page of a run of site that has something in each of its sections."""
    journal, site_run = core("reports.journal").Journal(folder / "journal", check_mode=False), core("reports.site_run")
    opening = {"files": {"flavors": ["a"], "server_devices": ["b"]}, "report": {"html": str(folder / "page.html")}}
    site_run.site_progress(site_run.ProgressOptions("open", **opening), "localhost", journal)
    sides = {"m1.new": ({}, {"ram": 1}), "<i>m1.old": ({"ram": 2}, {}), "m1.more": ({"ram": 1}, {"ram": 2})}
    result = (
        core("plan").Run(diff=True).result([core("plan").PartChange(name, *two) for name, two in sides.items()], [])
    )
    unmanaged = [{"name": "m1.kept", "message": "the site does not state hw:x."}]
    journal.note_result("flavors", None, result | {"unmanaged": unmanaged}, is_hidden=False)
    journal.note_failure(core("reports.account").Failure("localhost", "Apply", "Nova is <b>down."))
    site_run.conclusion(journal, {"localhost"})
    return folder / "page.html"
