"""Read a service's answer: its body, its clock, and what it says of a fault."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timezone
from email.utils import parsedate_to_datetime
from typing import Any

from .errors import CloudError

_ADVICE = {
    401: "Check the credentials.",
    403: "Use credentials whose roles allow this.",
    429: "Run again later, or lower concurrency.",
}


def silence(doing: str, place: str, cause: Exception) -> CloudError:
    fix = "Check the network and the service, then run again."
    return CloudError(f"Could not {doing}: no answer from {place}. {sentence(cause)} {fix}")


def refusal(doing: str, title: str, response: Any) -> CloudError:
    status = response.status_code
    advice = "Look at its log, then run again." if status >= 500 else _ADVICE.get(status, "")
    text = f"Could not {doing}: {title} answered {status}: {_reason(response)} {advice}"
    error = CloudError(text.strip(), status, _code(response))
    error.retry_after = _retry_after(response.headers)
    return error


def nonsense(doing: str, flaw: str, url: str) -> CloudError:
    """It has no status, as if no answer had come: whoever gave this one may not have been the service."""
    return CloudError(f"Could not {doing}: {flaw}. Check the endpoint {url}, and any proxy before it.")


def has_next(page: Mapping[str, Any], items: str) -> bool:
    """As Glance and Ironic say it, or Keystone, or the others."""
    keystones = isinstance(page.get("links"), dict) and page["links"].get("next")
    return bool(page.get("next") or keystones or any(link["rel"] == "next" for link in page.get(f"{items}_links", ())))


def http_date(text: str | None) -> datetime | None:
    try:
        date = parsedate_to_datetime(text or "")
    except (TypeError, ValueError, OverflowError):
        return None
    return date if date.tzinfo else date.replace(tzinfo=timezone.utc)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """A date counts from the answer's own, since the two clocks may differ."""
    text = headers.get("Retry-After", "")
    with suppress(ValueError):
        return float(text) if 0 <= float(text) < math.inf else None
    until, now = http_date(text), http_date(headers.get("Date")) or datetime.now(timezone.utc)
    return None if until is None else max(0.0, (until - now).total_seconds())


def _reason(response: Any) -> str:
    """Each service wraps its message differently."""
    try:
        reason = response.json()
    except ValueError:
        reason = response.reason if "<html" in response.text.lower() else response.text
    for _ in range(4):
        if isinstance(reason, str) and reason.startswith("{"):
            with suppress(ValueError):
                reason = json.loads(reason)
        if isinstance(reason, list) and reason:
            reason = reason[0]
        if isinstance(reason, dict) and reason:
            named = (reason[key] for key in ("message", "detail", "faultstring") if key in reason)
            reason = next(named, next(iter(reason.values())))
    return sentence(reason or response.reason)


def _code(response: Any) -> str | None:
    with suppress(ValueError, LookupError, TypeError):
        return str(response.json()["errors"][0]["code"])
    return None


def sentence(cause: object) -> str:
    return " ".join(str(cause).split())[:600].rstrip(".") + "."
