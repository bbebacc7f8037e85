"""Compare the wanted templates with the live ones. Nothing here reads or writes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...codes import Code
from ...findings import Finding
from ...plan import Pruning
from ..check.templates import incomplete
from ..masking import MASK, has_mask, is_same
from ..model import Template


@dataclass(frozen=True)
class TemplateChange:
    before: Template | None
    after: Template | None
    fields: tuple[str, ...] = ()  # what an update writes

    @property
    def name(self) -> str:
        return (self.after or self.before or Template("")).title

    @property
    def action(self) -> str:
        if not (self.before and self.after):
            return "create" if self.after else "delete"
        return "rename" if "name" in self.fields else "update"

    @property
    def retired_name(self) -> str | None:
        """The trait that will no longer bring any steps."""
        return self.before.name if self.before and self.action in ("delete", "rename") else None

    def summary(self) -> dict[str, Any]:
        summary: dict[str, Any] = {"name": self.name, "action": self.action}
        if self.fields:
            summary["fields"] = list(self.fields)
        return {**summary, "renamed_from": self.retired_name} if self.action == "rename" else summary

    def sides(self) -> tuple[Mapping[str, Any], Mapping[str, Any]]:
        return self.before.as_entry() if self.before else {}, self.after.as_entry() if self.after else {}


def plan_changes(
    wanted: Sequence[Template], live: Sequence[Template], pruning: Pruning, *, update_secrets: bool
) -> tuple[list[TemplateChange], list[Finding]]:
    by_name, by_uuid = {one.name: one for one in live}, {one.uuid: one for one in live}
    stated_names = {template.name for template in wanted}
    claimed: dict[str | None, Template] = {}
    changes, findings = [], []
    for template in wanted:
        namesake = by_name.get(template.name)
        # The old name may belong to another template by now, which state: absent must not take along.
        is_past = template.absent or (template.renamed_from in stated_names and namesake)
        former = None if is_past else by_name.get(template.renamed_from)
        found = by_uuid.get(template.uuid) or former or namesake
        conflict = _conflict(template, found, namesake, claimed.get(found.uuid) if found else None)
        if found:
            claimed[found.uuid] = template
        change = None if conflict else _change(template, found, update_secrets)
        findings += [conflict.about(template.title)] if conflict else []
        changes += [change] if change else []
    changes += [TemplateChange(one, None) for one in live if one.uuid not in claimed and pruning.takes(one.title)]
    return changes, [*findings, *(finding for change in changes for finding in _obstacles(change))]


def _conflict(
    stated: Template, found: Template | None, namesake: Template | None, rival: Template | None
) -> Finding | None:
    if not found:
        return None
    if rival:
        text = (
            f"this entry and {rival.title} both mean the live {found.name}. Keep one, and add the other in a later run."
        )
        return Finding(Code.DUPLICATE_NAME, "name", text)
    if stated.uuid and stated.uuid != found.uuid:
        text = f"the live {found.name} has the UUID {found.uuid}, which cannot change. Correct uuid, or leave it out."
        return Finding(Code.NAME_TAKEN, "uuid", text, found.uuid)
    if namesake and namesake is not found:
        text = f"{found.name} cannot take this name, which another template has. Delete or rename that one first."
        return Finding(Code.NAME_TAKEN, "name", text)
    if stated.absent and stated.uuid and stated.name not in (None, found.name):
        return Finding(Code.NAME_TAKEN, "uuid", f"the UUID is that of {found.name}. Give only the name, or the UUID.")
    return None


def _change(stated: Template, found: Template | None, update_secrets: bool) -> TemplateChange | None:
    if stated.absent or not found:
        return TemplateChange(found, None) if found else None if stated.absent else TemplateChange(None, stated)
    steps = found.steps if stated.steps is None else stated.steps
    after = Template(
        stated.name or found.name, found.uuid, steps, found.extra if stated.extra is None else stated.extra
    )
    is_forced = update_secrets and stated.steps is not None and has_mask(_by_label(found))
    differs = {
        "name": after.name != found.name,
        "steps": is_forced or not is_same(_by_label(after), _by_label(found)),
        "extra": not is_same(after.extra, found.extra),
    }
    fields = tuple(field for field, is_different in differs.items() if is_different)
    return TemplateChange(found, after, fields) if fields else None


def _by_label(template: Template) -> dict[str, Any]:
    """Ironic does not keep the order of steps."""
    return {step.label: [step.priority, step.args] for step in template.steps or ()}


def _obstacles(change: TemplateChange) -> Iterator[Finding]:
    after = change.after
    if after and (after.name is None or after.steps is None):
        yield incomplete(after)
    for field, content in (("steps", _by_label(after)), ("extra", after.extra)) if after else ():
        if (not change.before or field in change.fields) and has_mask(content):
            text = f"{field} has to be written, and holds {MASK} in place of a secret. Put the real value there."
            yield Finding(Code.MASKED_SECRET, field, text, subject=change.name)
