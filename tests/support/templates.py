"""Deploy templates for tests."""

from . import core, plugin

template_findings = plugin("filter.deploy_template_findings").deploy_template_findings
deploy_plan = plugin("filter.deploy_plan").deploy_plan


def read_templates(inline=None, release=None, **files):
    """The catalog and its findings, as values."""
    api = core("deploy_templates.api")
    return api.findings_of(api.InlineTemplates(templates=inline, release=release), files)


def step(label, priority=90, **args):
    interface, _, name = label.partition(".")
    return {"interface": interface, "step": name, "priority": priority, "args": args}


def bios(priority=150, **settings):
    pairs = [{"name": name, "value": value} for name, value in (settings or {"LogicalProc": "Disabled"}).items()]
    return step("bios.apply_configuration", priority, settings=pairs)


def raid(priority=90, **disk):
    config = {"logical_disks": [{"size_gb": "MAX", "raid_level": "1", **disk}]}
    return step("raid.apply_configuration", priority, raid_config=config)


def template(*steps, name="CUSTOM_A", **fields):
    return {"name": name, "steps": list(steps), **fields}


def labels(steps):
    return [f"{one['interface']}.{one['step']}" for one in steps]
