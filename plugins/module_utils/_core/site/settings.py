"""settings.yml: the variables of the playbooks and roles. No message shows a value, since any may hold a secret."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from ..codes import Code
from ..deployments import Deployment, deployment_named
from ..errors import FileError, InputError
from ..fields import Vocabulary, duplicates_in
from ..files.lines import Outline, outline_of
from ..findings import Finding, finding_of
from ..releases import Release, release_named
from ..role_variables import ROLES, near_misses
from ..spelling import closest, did_you_mean, squashed
from ..values import Unquoted, as_boolean, as_integer, as_text, names_in, shown, words_in
from .folder import SETTINGS, Folder
from .reading import SiteFiles
from .setting_rules import (
    FILE_NAMES,
    OF_ALL_ROLES,
    OF_ONE_HOST,
    OF_THE_FOLDER,
    RECORDS_DIR,
    REGION,
    RELEASE,
    SITE_REGIONS,
    Rule,
    connection_rules,
    is_off,
    is_opt_in,
    loss_allowed_by,
    rules,
)

_TEMPLATE = re.compile(r"\{\{.*\}\}|\{%.*%\}", re.DOTALL)
_BARE_VARIABLE = re.compile(r"\{\{\s*\w[\w.]*\s*(\||\}\})")  # a cleaning command may hold Go's {{.Field}}
# A wrong indent and a wrong colon make the secret's line a part of the value above it.
_SECRETS_LINE = re.compile(r"\s\w*(secret|password)[:=]|\smetadata_datapath_secret\s", re.IGNORECASE)
_BATCH = re.compile(r"\d{1,9}%?")
_OF_THE_RUN = re.compile(r"(ansible|awx|tower)_|(site|previewed_revision)$", re.IGNORECASE)
_FILE_KEYS = ("ca_cert", "cacert", "client_cert", "cert", "client_key", "key", "sdk_log_path")
_WANTED = {
    "bool": "true or false",
    "int": "a whole number",
    "dict": "a mapping",
    "list": "a list",
    "raw": "a list or a mapping",
    "file": "a mapping, or the name of a file",
    "login": "the name of an entry of clouds.yaml, or a mapping",
    "batch": "a number or a percentage",
}


class ExtraVars(NamedTuple):
    """What the run was given with -e."""

    values: Mapping[str, Any] = {}  # as written
    files: Collection[str] = ()


class Settings:
    """`values` has the sound ones. Every finding is an error: a key that is not taken may be a hold."""

    def __init__(self, folder: Folder, site_files: SiteFiles, extra: ExtraVars, common: Settings | None = None) -> None:
        """`common`: those of the whole site, if the folder is a region's."""
        self._common = common
        self.values: dict[str, Any] = {}
        self.findings: list[Finding] = []
        self.path = next(iter(folder.files[SETTINGS]), "")
        self._site_files, self._words = site_files, dict[str, str]()
        if not self.path:
            return
        try:
            self._parse(extra)
        except InputError as error:
            self.findings.append(finding_of(error, Code.UNREADABLE_FILE, self.path)._replace(file=self.path))
        if os.path.realpath(self.path) in map(os.path.realpath, extra.files):
            self.findings = []  # Ansible has read it by its own rules, and all of it is the run's doing

    def refusal(self, name: str, text: str, suggestion: str | None = None) -> Finding:
        if self._common and name in self._common.values and name not in self._words:
            return self._common.refusal(name, text, suggestion)
        line = self._outline.line_at((0, self._words.get(name, name)))
        return Finding(Code.INVALID_FIELD, _name_in(name), text, suggestion, self.path, file=self.path, line=line)

    @cached_property
    def _outline(self) -> Outline:
        return outline_of(self.path, self._site_files.contents[self.path])

    def _parse(self, extra: ExtraVars) -> None:
        root, *more = self._site_files.roots(self.path)
        if more or not isinstance(root.data, dict):
            raise FileError(self.path, "is not one mapping. Give one, with variables such as flavors_allow.")
        for repeat in duplicates_in(root.data):
            self.findings.append(self.refusal(repeat.key or "", repeat.text)._replace(code=repeat.code))
        vocabulary = Vocabulary(dict.fromkeys(rules(), ()))
        for word, value in root.data.items():
            if word.startswith("."):
                continue
            name = vocabulary.field(word)
            if name in self._words:
                findings = [self.refusal(word, f"{name} is given twice. Keep one.")]
            else:
                findings = self._take(name, word, value) if name else [self.refusal(word, *_unknown(word))]
            if word not in extra.values or not is_same(extra.values[word], value):
                self.findings += findings

    def _take(self, name: str, word: str, value: Any) -> list[Finding]:
        self._words[name] = word
        if mistake := _forbidden(name, value) or _slip_in(name, value):
            return [self.refusal(name, mistake)]
        if self._common and name in (REGION, SITE_REGIONS):
            return [self.refusal(name, f"{name} chooses the region's folder. Move it to the site's own settings.yml.")]
        if name in (*OF_ONE_HOST, *OF_THE_FOLDER, RECORDS_DIR):
            return []  # it is blank or the default, and must not take the place of the inventory's
        if name in OF_ALL_ROLES:
            return self._take_named(name, value)
        rule = rules()[name]
        if is_opt_in(name):
            self.values[name] = False if rule["type"] == "bool" else []
            return []
        typed = _converted(name, value, rule)
        if typed is None:
            return [self.refusal(name, *_wrong_type(name, value, rule))]
        findings = [self.refusal(name, *mistake) for mistake in _unsound_members(name, typed)]
        if not findings:
            self.values[name] = self._from_the_site(name, typed)
        return findings

    def _take_named(self, name: str, value: Any) -> list[Finding]:
        """A release is kept as its number, which is what Kolla-Ansible takes the same variable for."""
        is_release = name == RELEASE
        try:
            named = release_named(value) if is_release else deployment_named(as_text(value) or shown(value))
        except InputError:
            names = [one.number for one in Release] if is_release else [one.value for one in Deployment]
            words = [one.name.lower() for one in Release] if is_release else []
            fix = f"Give one of {', '.join(names)}{', or its name' if words else ''}."
            return [
                self.refusal(
                    name, f"{name} is not a supported one. {fix}", closest(as_text(value) or "", words or names)
                )
            ]
        if named:
            self.values[name] = named.number if isinstance(named, Release) else named.value
        return []

    def _from_the_site(self, name: str, value: Any) -> Any:
        """With each name of a controller's file taken from the site's folder."""
        if isinstance(value, list):
            return [self._from_the_site(name, item) for item in value]
        if isinstance(value, dict) and name.endswith("_connection"):
            return {key: self._absolute(item) if key in _FILE_KEYS else item for key, item in value.items()}
        if isinstance(value, dict) and name == "deploy_templates_list":
            return {
                key: self._absolute(item) if squashed(key) == "stepssrc" else self._from_the_site(name, item)
                for key, item in value.items()
            }
        return self._absolute(value) if name in FILE_NAMES else value

    def _absolute(self, name: Any) -> Any:
        if not name or not isinstance(name, str):
            return name
        return os.path.abspath(os.path.join(os.path.dirname(self.path), os.path.expanduser(name)))


def is_same(one: Any, other: Any) -> bool:
    """Whichever reader has typed them: -e a=true gives text, and Ansible reads an unquoted `no` as false."""
    if isinstance(one, Mapping) and isinstance(other, Mapping):
        ours, theirs = ({str(key): item for key, item in it.items()} for it in (one, other))
        return ours.keys() == theirs.keys() and all(is_same(item, theirs[key]) for key, item in ours.items())
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(is_same, one, other))
    return not _spellings(one).isdisjoint(_spellings(other))


def _spellings(value: Any) -> set[str]:
    return {as_text(one) or str(one) for one in (value if isinstance(value, Unquoted) else [value])}


def _name_in(word: str) -> str:
    """With no colon, or no space after it, a key has swallowed its value."""
    return re.split(r"[^\w.-]", word)[0][:60]


def _unknown(word: str) -> tuple[str, str | None]:
    name, known = _name_in(word), rules()
    if _OF_THE_RUN.match(name):
        return f"a file cannot set {name}. Give it in the inventory, or pass it to the run with -e.", None
    if name != word and name in known:
        return f"a key that starts with {name} is not a variable. End its name with a colon and a space.", name
    guesses = [closest(name, known), *(meant for role in ROLES for _, meant in near_misses(role, [name]))]
    guesses += [one for one in known if one.endswith(f"_{name.lower()}")]
    meant = next(filter(None, guesses), None)
    fix = did_you_mean(meant, "Remove it, or see docs/sites.md for the variables.")
    return f"{name!r} is not a variable of a playbook or role. {fix}", meant


def _forbidden(name: str, value: Any) -> str | None:
    if loss := loss_allowed_by(name, value):
        return f"a file cannot {loss}, because that allows a loss. Pass the variable {name} to the run with -e."
    if name in OF_ONE_HOST and not is_off(value):
        return f"{name} would give every host the same name. Set it for each host in the inventory."
    if name == RECORDS_DIR and value != rules()[name]["default"]:
        return f"{name} would hide the holds that the hosts remember. Move their records, and set it in the inventory."
    if name in OF_THE_FOLDER and not is_off(value):
        return f"{name} is not used, because a site has its own file. Put the entries into {OF_THE_FOLDER[name]}."
    return None


def _slip_in(name: str, value: Any) -> str | None:
    template = _BARE_VARIABLE if name == "one_time_use_profiles" else _TEMPLATE
    for part in _parts(value):
        if isinstance(part, str) and template.search(part):
            return f"{name} holds {{{{ }}}}, and files are not templated. Write the value, or set it in the inventory."
        if isinstance(part, dict) and duplicates_in(part):
            return f"{name} has a key twice, and one value would be lost. Keep one."
    if isinstance(value, str) and not name.endswith(("_secret", "_command")) and _SECRETS_LINE.search(value):
        return f"{name} runs on into the line of a secret. Correct that line's indent, and write NAME: VALUE."
    return None


def _parts(value: Any) -> Iterator[Any]:
    yield value
    for item in [*value, *value.values()] if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _parts(item)


def _converted(name: str, value: Any, rule: Rule) -> Any:
    """None for what does not have the variable's type."""
    kind, text = rule["type"], as_text(value)
    if value == rule.get("default") == "":
        return value
    if kind in ("bool", "int"):
        return as_boolean(value) if kind == "bool" else as_integer(value)
    if kind == "batch":
        sizes = names_in(value)
        return list(sizes) if sizes and all(map(_BATCH.fullmatch, sizes)) else text if text == "" else None
    if kind == "list" and rule.get("elements") == "str":
        if isinstance(value, str):  # a command is split by the task that runs it
            return value if name.endswith("_command") else list(names_in(value))
        texts = list(map(as_text, value)) if isinstance(value, list) else [None]
        return None if None in texts else texts
    if kind == "list":
        fits = isinstance(value, list) and (rule.get("elements") != "dict" or all(isinstance(x, dict) for x in value))
        return _as_written(value) if fits else None
    if kind == "file":
        return _as_written(value) if isinstance(value, (dict, str)) and value != "" else None
    if kind in ("dict", "raw"):
        return _as_written(value) if isinstance(value, dict if kind == "dict" else (dict, list)) else None
    if "choices" in rule:
        word = "off" if value is False else (text or "").strip().lower()
        return word if word in rule["choices"] else None
    return None if isinstance(value, bool) else text


def _as_written(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_written(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_as_written, value))
    if isinstance(value, Unquoted):
        return value.value if value.text.lower() == as_text(value.value) else value.text
    return value


def _wrong_type(name: str, value: Any, rule: Rule) -> tuple[str, str | None]:
    if value is None:
        return f"{name} is empty. Fill it, or leave it out.", None
    choices = rule.get("choices", ())
    wanted = f"one of {', '.join(choices)}" if choices else _WANTED.get(rule["type"], "one text, in quotes")
    wanted += {"dict": " of mappings", "str": " of texts"}.get(rule.get("elements", ""), "")
    return f"{name} cannot take this value. Give {wanted}.", closest(as_text(value) or "", choices)


def _unsound_members(name: str, value: Any) -> Iterator[tuple[str, str | None]]:
    if name.endswith("_ignore"):
        labels = [code.label for code in Code]
        for meant in (closest(label, labels) for label in words_in(value) if label not in labels):
            fix = did_you_mean(meant, "The codes are listed in docs/reference/findings.md.")
            yield f"{name} holds a word that is not a finding code. {fix}", meant
    # A module takes these as the defaults of all its options, so any other could be an opt-in.
    if name.endswith("_connection"):
        options = connection_rules()
        for key, item in value.items():
            if key not in options:
                meant = closest(_name_in(key), options)
                fix = did_you_mean(meant, "Remove it.")
                yield f"{_name_in(key)!r} in {name} is not an option of a connection. {fix}", meant
            elif item is not None and not _is_taken_by_a_module(item, options[key]):
                yield _wrong_type(f"{key} in {name}", item, options[key])


def _is_taken_by_a_module(value: Any, rule: Rule) -> bool:
    """It gets the value as it is written: a choice only in its own letter case, but a mapping also as text."""
    if "choices" in rule:
        return value in rule["choices"]
    if rule["type"] == "dict" and isinstance(value, str):
        return value.startswith("{") or "=" in value
    return isinstance(value, (dict, str)) if rule["type"] == "login" else _converted("", value, rule) is not None
