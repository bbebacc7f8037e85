"""What keystoneauth asks by itself: tokens and API versions. It hides some faults, and blames others on the user."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from .answers import nonsense, refusal, sentence, silence
from .errors import CloudError, InputError, UnsentError
from .files.durable import write_bytes
from .retries import Attempts

_MISREAD = (TypeError, ValueError, AttributeError, LookupError)  # keystoneauth trusts an answer's shape


class Login:
    """One keystoneauth session. Its own requests are watched, so that they can be repeated like any read."""

    def __init__(self, session: Any, pauses: Sequence[float], token_dir: str | None) -> None:
        self._session, self._pauses = session, pauses
        self._send, session.request = session.request, self._watched
        self._thread = threading.local()
        self._shared = _SharedToken(session.auth, token_dir)

    def token_headers(self) -> dict[str, str]:
        """Logs in, unless the token is still good."""
        try:
            return Attempts(self._pauses).make(self._log_in)
        except CloudError as error:  # without its status, or Keystone's 404 would pass for that of the thing asked for
            raise UnsentError(str(error)) from None

    def request(self, url: str, method: str, headers: dict[str, str], **options: Any) -> Any:
        """The response, whatever its status. A token that has expired is replaced once."""

        def send() -> Any:
            signed = {**headers, **self.token_headers()}
            return self._send(url, method, headers=signed, authenticated=False, raise_exc=False, **options)

        response = send()
        if response.status_code == 401 and hasattr(self._session.auth, "get_access"):
            self._session.invalidate()
            return send()
        return response

    def discover(self, adapter: Any, title: str) -> Any:
        """The endpoint's data. That has no versions only if the service has no version document."""
        self.token_headers()
        return Attempts(self._pauses).make(lambda: self._discover(adapter, title))

    def _log_in(self) -> dict[str, str]:
        from keystoneauth1 import exceptions

        seen = self._watch()
        with reading_settings():
            try:
                headers = dict(self._session.get_auth_headers())
            except (exceptions.ClientException, *_MISREAD) as error:
                if not seen:
                    raise
                url, outcome = seen[-1]
                fault = _fault("log in", "Keystone", url, outcome)
                if not fault and isinstance(error, (exceptions.InvalidResponse, *_MISREAD)):
                    fault = nonsense("log in", "the answer holds no token", url)
                raise fault or error from None
        if seen:
            self._shared.save()
        return headers

    def _discover(self, adapter: Any, title: str) -> Any:
        from keystoneauth1 import exceptions

        doing, found = f"find {title}", None
        failure: CloudError | None = None
        seen = self._watch()
        try:
            found = adapter.get_endpoint_data()
        except (exceptions.ClientException, OSError) as error:
            failure = UnsentError(f"Could not {doing}: {sentence(error)} Check region_name and interface.")
        except _MISREAD:
            failure = nonsense(doing, "the answer is no list of versions", seen[-1][0] if seen else "of the catalog")
        if found is None or found.status is None:  # it tries several URLs, and then goes on without versions
            faults = [fault for fault in (_fault(doing, title, *one) for one in seen) if fault]
            failure = max(faults, key=lambda fault: fault.retry_after or 0, default=failure)
        if failure:
            raise failure
        return found

    def _watch(self) -> list[tuple[str, Any]]:
        """Gets each URL that keystoneauth asks from now on in this thread, with its response or its error."""
        seen: list[tuple[str, Any]] = []
        self._thread.seen = seen
        return seen

    def _watched(self, url: str, method: str, **options: Any) -> Any:
        from keystoneauth1 import exceptions

        seen = getattr(self._thread, "seen", [])
        try:
            response = self._send(url, method, **options)
        except (exceptions.HttpError, exceptions.ConnectionError) as error:
            seen.append((url, error.response if isinstance(error, exceptions.HttpError) else error))
            raise
        seen.append((url, response))
        return response


class _SharedToken:
    """Hands a token from one task of a run to the next. Without it, each only logs in again."""

    def __init__(self, auth: Any, folder: str | None) -> None:
        self._auth = auth
        identity = auth.get_cache_id() if folder and auth else None  # a hash of all the credentials
        self._path = Path(folder, f"token-{identity.encode().hex()}") if folder and identity else None
        with suppress(OSError, ValueError, LookupError):
            if self._path:
                auth.set_auth_state(self._path.read_text())

    def save(self) -> None:
        with suppress(OSError):
            if self._path and (state := self._auth.get_auth_state()):
                write_bytes(self._path, state.encode())


@contextmanager
def reading_settings() -> Iterator[None]:
    import yaml
    from keystoneauth1 import exceptions
    from openstack.exceptions import SDKException

    try:
        yield
    except yaml.YAMLError as error:  # its own text quotes the line, which may hold a password
        mark = getattr(error, "problem_mark", None)
        place = f"{mark.name}, line {mark.line + 1}" if mark else "clouds.yaml"
        raise InputError(f"Could not log in: {place} is not valid YAML. Correct it.") from None
    except (exceptions.ClientException, SDKException, OSError, *_MISREAD) as error:
        fix = "Check cloud and auth, or the clouds.yaml or OS_* variables of the host that runs the task."
        if "not a valid region name" in str(error):
            fix = "Correct region_name, or list it under regions in clouds.yaml. With an openrc, set OS_REGION_NAME."
        raise UnsentError(f"Could not log in: {sentence(error)} {fix}") from None


def _fault(doing: str, title: str, url: str, outcome: Any) -> CloudError | None:
    """What went wrong on the way or in the service, and so is not the user's doing."""
    if isinstance(outcome, Exception):
        return silence(doing, f"{title} at {urlsplit(url).netloc}", outcome)
    if outcome.status_code == 429 or outcome.status_code >= 500:
        return refusal(doing, title, outcome)
    if outcome.status_code < 300 and not outcome.content:
        return nonsense(doing, "the answer is empty", url)
    return None
