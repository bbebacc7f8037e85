"""Deploy plans as text for a terminal."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..errors import InputError
from ..findings import listed


def plans_report(flavors: Any) -> str:
    try:
        return "\n".join(line for flavor in flavors for line in _flavor(flavor)) or "There is no bare metal flavor."
    except (KeyError, TypeError, ValueError):
        raise InputError("The input is not a list of plans. Give the flavors that deploy_plan_info returned.") from None


def _flavor(flavor: Any) -> Iterator[str]:
    yield f"{flavor['name']} ({flavor['resource_class']})"
    if not flavor["plans"]:
        yield "  no node matches"
    for plan in flavor["plans"]:
        yield f"  on {listed(plan['nodes'])} ({plan['available']} available)"
        if not plan["deployable"]:
            yield "    cannot be deployed: see the findings"
        for step in plan["steps"]:
            yield f"    {step['priority']:>4}  {step['interface'] + '.' + step['step']:<34}  {step['source']}"
