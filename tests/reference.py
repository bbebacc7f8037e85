"""python -m tests.reference: write docs/reference from the plugins, the roles, the codes and the registry."""

import functools
import json
import subprocess

import yaml
from antsibull_docs_parser import dom
from antsibull_docs_parser.parser import Context, parse

from tests import support
from tests.environment import ROOT
from tests.support import core
from tests.support.playbooks import BIN, environment

FOLDER = ROOT / "docs/reference"
COLLECTION = "rackwright.openstack"
NOTICE = "<!-- Written by make docs. Edit the source instead. -->"


@functools.cache
def documented(kind):
    """Through ansible-doc, which merges the doc fragments."""
    names = sorted(path.stem for path in (ROOT / "plugins" / {"module": "modules"}.get(kind, kind)).glob("*.py"))
    command = [BIN / "ansible-doc", "--json", "--type", kind, *(f"{COLLECTION}.{name}" for name in names)]
    done = subprocess.run(command, env=environment(), stdin=subprocess.DEVNULL, capture_output=True, check=True)
    return {name: json.loads(done.stdout)[f"{COLLECTION}.{name}"] for name in names}


def pages():
    connection = yaml.safe_load(support.plugin("doc_fragments.connection").ModuleDocFragment.DOCUMENTATION)["options"]
    made = {
        "connection.md": [
            "# Connection options",
            "Every module that talks to a cloud takes these.",
            _options(connection),
        ]
    }
    index = []
    for kind in ("module", "filter", "lookup"):
        for name, plugin in documented(kind).items():
            made[f"{name}.md"] = _plugin_page(kind, name, plugin, connection)
            index.append([f"[{name}]({name}.md)", kind, plugin["doc"]["short_description"]])
    for path in sorted(ROOT.glob("roles/*/meta/argument_specs.yml")):
        name, main = path.parts[-3], yaml.safe_load(path.read_text())["argument_specs"]["main"]
        made[f"role-{name}.md"] = [
            f"# Role `{COLLECTION}.{name}`",
            _text(main["description"]),
            _options(main["options"]),
        ]
        index.append([f"[{name}](role-{name}.md)", "role", main["short_description"]])
    made["findings.md"] = _findings_page()
    registry, newest = core("flavors.registry.lookup").BUILT_IN, core("releases").NEWEST
    made["extra-specs.md"] = [core("flavors.registry.pages").render_page(registry, "markdown", newest).strip()]
    others = "Also: [connection options](connection.md), [finding codes](findings.md), [extra specs](extra-specs.md)."
    made["README.md"] = ["# Reference", _table(["Name", "Kind", "Purpose"], index), others]
    return {name: "\n\n".join([NOTICE, *filter(None, blocks)]) + "\n" for name, blocks in made.items()}


def _plugin_page(kind, name, plugin, connection):
    options = plugin["doc"].get("options", {})
    connects = connection.keys() <= options.keys()
    own = {option: rule for option, rule in options.items() if not (connects and option in connection)}
    return [
        f"# {kind.title()} `{COLLECTION}.{name}`",
        _text(plugin["doc"]["description"]),
        "## Options",
        _options(own),
        "It also takes the [connection options](connection.md)." if connects else None,
        "## Examples",
        f"```yaml\n{plugin['examples'].strip()}\n```",
        "## Returns",
        _table(["Name", "Type", "Meaning"], _returned(plugin["return"])),
    ]


def _findings_page():
    rows = [
        [f"`{code.label}`", code.severity + (" (blocks)" if code.blocks_writes else ""), code.meaning]
        for code in core("codes").Code
    ]
    return [
        "# Finding codes",
        "An error means that the cloud would refuse the thing or could not use it, or that strict mode forbids it. "
        "A warning means that it works, but is probably not what was meant.",
        "`ignore: [CODE]` silences a code. One that blocks leaves nothing sensible to write, "
        "so a module that writes still reports it.",
        _table(["Code", "Severity", "Meaning"], rows),
    ]


def _options(options):
    rows = []
    for name, rule in sorted(options.items()):
        if name in ("_files", "_token_dir"):
            continue
        choices = f" One of {', '.join(f'`{one}`' for one in rule['choices'])}." if "choices" in rule else ""
        aliases = f" Also called `{'`, `'.join(rule['aliases'])}`." if "aliases" in rule else ""
        default = (
            "required" if rule.get("required") else f"`{json.dumps(rule['default'])}`" if "default" in rule else ""
        )
        rows.append([f"`{name}`", rule["type"], default, _text(rule["description"]) + choices + aliases])
    return _table(["Name", "Type", "Default", "Meaning"], rows)


def _returned(values, prefix=""):
    for name, value in sorted(values.items()):
        yield [f"`{prefix}{name}`", value["type"], _text(value["description"])]
        yield from _returned(value.get("contains", {}), f"{prefix}{name}{'[]' * (value['type'] == 'list')}.")


def _text(description):
    (parts,) = parse(description if isinstance(description, str) else " ".join(description), Context())
    return "".join(part.text if part.type is dom.PartType.TEXT else f"`{_literal(part)}`" for part in parts)


def _literal(part):
    part = part.plugin if part.type is dom.PartType.PLUGIN else part
    word = next(getattr(part, field) for field in ("text", "name", "fqcn", "value") if hasattr(part, field))
    return f"{word}={part.value}" if hasattr(part, "name") and getattr(part, "value", None) else word


def _table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


if __name__ == "__main__":
    wanted = pages()
    FOLDER.mkdir(exist_ok=True)
    for stale in FOLDER.iterdir():
        stale.unlink()
    for file_name, text in wanted.items():
        (FOLDER / file_name).write_text(text)
