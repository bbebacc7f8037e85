"""Ask the metadata service. http.client knows no proxy and follows no redirect."""

from __future__ import annotations

import http.client
import threading
from contextlib import closing
from urllib.parse import unquote, urlsplit

from ...errors import InputError


def download(url: str, seconds: int, most: int) -> bytes:
    """At most `most` bytes. A socket's timeout would bound neither a name lookup nor a server that drips."""
    outcome: list[bytes | str] = []
    worker = threading.Thread(target=lambda: outcome.append(_attempt(url, seconds + 1, most)), daemon=True)
    worker.start()
    worker.join(seconds)
    answer = outcome[0] if outcome else f"gave no whole answer within {seconds} s"
    if isinstance(answer, str):
        raise InputError(f"it {answer}. Check the guest's network and the service.")
    return answer


def _attempt(url: str, seconds: int, most: int) -> bytes | str:
    """The body, or what went wrong. That never quotes the answer, which holds secrets."""
    parts = urlsplit(url)
    kind = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
    try:
        with closing(kind(unquote(parts.hostname or ""), parts.port or kind.default_port, timeout=seconds)) as line:
            line.request("GET", parts.path)
            with line.getresponse() as answer:
                if answer.status == http.client.OK:
                    return answer.read(most)
                redirect = ", a redirect, which is not followed" if 300 <= answer.status < 400 else ""
                return f"answered with the status {answer.status}{redirect}"
    except (http.client.HTTPException, UnicodeError):
        return "gave no valid HTTP answer"
    except OSError as error:
        return f"cannot be reached ({error.strerror or type(error).__name__})"
