"""What awx.configure has to know before it writes: which collection to use, and whether AWX would take its lists."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Protocol

from ..values import as_boolean, as_integer, as_text, shown

Variable = Callable[[str], Any]  # None if it is not set
Entry = Mapping[str, Any]

AWX, AAP = "awx", "aap"
_MODULES, _ROLES, _MODULES_OF_ROLES = "awx.awx", "infra.aap_configuration", "ansible.controller"
# AWX's lists, by the key of a job template that names one of their entries
_ENDPOINTS = {
    "organization": "organizations",
    "project": "projects",
    "inventory": "inventories",
    "execution_environment": "execution_environments",
    "credentials": "credentials",
}
_CREDENTIALS = [f"rackwright_{use}_credential" for use in ("openstack", "host", "guest", "ironic", "metadata")]


class Server(Protocol):
    def find(self, endpoint: str, name: str, within: Entry) -> Sequence[Entry]:
        """All that a module would take `name` for."""

    def playbooks(self, project: Entry) -> Sequence[str]: ...


def state_of(variable: Variable) -> str:
    return _text(variable("platform_state")) or "present"


def controller_of(variable: Variable, installed: Callable[[str], bool]) -> str:
    """Whoever has both collections for AAP was served by its roles before awx.awx was used."""
    has_roles = installed(_ROLES) and (installed(_MODULES_OF_ROLES) or not installed(_MODULES))
    return _text(variable("rackwright_controller")).lower() or (AAP if has_roles else AWX)


def mistaken_settings(variable: Variable, installed: Callable[[str], bool]) -> Iterator[str]:
    def mistake(name: str, fix: str) -> str:
        return f"{name} is {shown(variable(name))}. {fix}"

    controller = controller_of(variable, installed)
    if controller not in (AWX, AAP):
        yield mistake("rackwright_controller", f"Give {AWX} or {AAP}.")
    elif controller == AAP and not installed(_ROLES):
        yield f"The collection {_ROLES} is missing. Install it and {_MODULES_OF_ROLES}."
    elif controller == AWX and not installed(_MODULES):
        yield (
            f"The collection {_MODULES} is missing. Install it with ansible-galaxy from the requirements.yml of "
            f"rackwright.openstack. For AAP, install {_ROLES} and {_MODULES_OF_ROLES} instead."
        )
    if state_of(variable) not in ("present", "exists", "absent"):
        yield mistake("platform_state", "Give present, exists or absent.")
    # Given no name, a module takes the only one that AWX has.
    for name in ("rackwright_project", "rackwright_inventory"):
        if not _text(variable(name)):
            yield mistake(name, "Give the name that it has in AWX.")
    if (as_integer(variable("rackwright_reclaim_minutes")) or 0) < 1:
        yield mistake("rackwright_reclaim_minutes", "Give a whole number from 1 on.")
    erases = variable("rackwright_reclaim_erases")
    if erases not in ("", None) and as_boolean(erases) is None:
        yield mistake("rackwright_reclaim_erases", "Give true or false.")
    volume = variable("rackwright_volume")
    if volume and not _text(volume).startswith(("/", "~")):
        yield mistake("rackwright_volume", "Give a path from /, since any other is thrown away with the job.")


def refused_by(server: Server, variable: Variable) -> Iterator[str]:
    """The modules write one thing at a time, so each of these would leave AWX half configured."""
    templates = variable("controller_templates")
    names = _Names(server, variable)
    lacking: dict[str, list[str]] = {}
    for template in templates:
        organization = names.one("organization", template.get("organization"))
        within = {"organization": organization["id"]} if organization else {}
        project = names.one("project", template.get("project"), **within)
        for key in ("inventory", "execution_environment"):
            names.one(key, template.get(key))
        credentials = filter(None, (names.one("credentials", name) for name in template.get("credentials", ())))
        names.mistakes += _of_one_type(list(credentials))
        # AWX does not look if a job may choose another branch.
        is_looked_for = project and not (project["scm_type"] and project["allow_override"])
        if project and is_looked_for and template.get("playbook") not in server.playbooks(project):
            lacking.setdefault(project["name"], []).append(_text(template.get("playbook")))
    yield from dict.fromkeys(names.mistakes)
    for name, playbooks in lacking.items():
        yield (
            f"The project {shown(name)} lacks {', '.join(playbooks)}. Copy the collection's playbooks/awx/project/* "
            "to the top of its repository, and sync it."
        )


class _Names:
    def __init__(self, server: Server, variable: Variable) -> None:
        self._server, self._variable = server, variable
        self.mistakes: list[str] = []

    def one(self, key: str, name: object, **within: Any) -> Entry | None:
        text = as_text(name)
        found = self._server.find(_ENDPOINTS[key], text, within) if text else ()
        if len(found) == 1:
            return found[0]
        if text:
            self.mistakes.append(self._mistake(key, text, found, " in that organization" if within else ""))
        return None

    def _mistake(self, key: str, name: str, found: Sequence[Entry], where: str) -> str:
        settings = _CREDENTIALS if key == "credentials" else [f"rackwright_{key}"]
        setting = (
            " and ".join(one for one in settings if as_text(self._variable(one)) == name) or "controller_templates"
        )
        if found:
            numbers = " or ".join(str(one["id"]) for one in found)
            return f"AWX has {len(found)} {_ENDPOINTS[key]} named {shown(name)}. Set {setting} to the ID, {numbers}."
        thing = "credential" if key == "credentials" else key.replace("_", " ")
        is_of_our_type = "ironic" in setting or "metadata" in setting
        first = " If AWX lacks its type, run once with that blank." if is_of_our_type else ""
        return f"AWX shows this login no {thing} named {shown(name)}{where}. Create it, or correct {setting}.{first}"


def _of_one_type(credentials: Sequence[Entry]) -> Iterator[str]:
    seen: dict[int, Entry] = {}
    for credential in (one for one in credentials if one.get("kind") != "vault"):
        first = seen.setdefault(credential["credential_type"], credential)
        if first["id"] != credential["id"]:
            yield (
                f"The credentials {shown(first['name'])} and {shown(credential['name'])} have the same type, and a job "
                "takes only one of each. Name one of the right type."
            )


def _text(value: object) -> str:
    return (as_text(value) or "").strip()
