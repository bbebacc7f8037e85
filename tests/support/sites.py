"""Write a site into a folder, and check it in this process."""

import json
import textwrap
from pathlib import Path

from . import core, plugin


def write_site(folder, files):
    """Text is written as it is, less its indent, and other data as JSON, which is YAML too."""
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        if not isinstance(content, bytes):
            text = textwrap.dedent(content).lstrip("\n") if isinstance(content, str) else json.dumps(content, indent=1)
            content = text.encode()
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def check_site(folder, files=None, **options):
    action = plugin("action.site_check")
    arguments = {"path": str(write_site(folder, files or {})), "fail_on_error": False, **options}
    given = plugin("plugin_utils._arguments").options_of(action.ActionModule.spec, arguments)
    return core("site.check").check_site(given, {}, _read, core("site.settings").ExtraVars())


def site_findings(folder, files=None, **options):
    return check_site(folder, files, **options)["findings"]


def site_variables(folder, file, host, *groups, **inherited):
    options = {"path": str(folder), "file": file, "host": host, "groups": groups, "inherited": inherited, "ignore": []}
    variables = core("site.variables")
    given = plugin("plugin_utils._arguments").options_of(variables.SiteVariablesOptions, options)
    return variables.variables_of(given, _read, core("site.settings").ExtraVars())


def run_variables(variables, extra=None, files=()):
    """`variables` are the inventory's. `extra` are those of -e, and `files` those that it names."""
    known = {"inventory_hostname": "localhost", "groups": {}, **variables, **(extra or {})}
    given = core("site.settings").ExtraVars(extra or {}, files)

    def open_site(path):
        return core("site.variables").Site(core("site.folder").Folder(path), _read, given)

    return core("site.run_variables").RunVariables(known, known.get, given, open_site)


def playbook_options(term, variables, extra=None, **options):
    return core("site.playbook_options").TERMS[term](run_variables(variables, extra), **options)


def spots(findings):
    return [(one["code"], Path(one["file"]).name, one.get("line")) for one in findings]


def verdicts(findings):
    return [(one["severity"], one["code"], one["suggestion"]) for one in findings]


def _read(path, name):
    return Path(path).read_bytes()
