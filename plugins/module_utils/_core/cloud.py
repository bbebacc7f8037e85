"""Connect to a cloud, and make raw calls to its services. openstacksdk's own calls cap the microversion."""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any
from urllib.parse import quote, urlsplit

from .errors import CloudError, InputError, MissingLibraryError

Version = tuple[int, int]

# Our option -> openstacksdk's
_SETTINGS = {
    "auth_type": "auth_type",
    "auth": "auth",
    "region_name": "region_name",
    "validate_certs": "verify",
    "ca_cert": "cacert",
    "client_cert": "cert",
    "client_key": "key",
    "api_timeout": "api_timeout",
    "interface": "interface",
}
_PASSING_FAULTS = (None, 429, 502, 503, 504)
_PAUSES = (0.5, 2.0)
_ADVICE = {
    None: "Check the network and the service, then run again.",
    401: "Check the credentials.",
    403: "Use credentials whose roles allow this.",
}


class Cloud:
    def __init__(self, options: Mapping[str, Any]) -> None:
        try:
            import openstack
        except ImportError:
            raise MissingLibraryError("openstacksdk", sys.executable) from None
        if options.get("sdk_log_path"):
            _start_log(options["sdk_log_path"], debug=options.get("sdk_log_level") == "DEBUG")
        cloud = options.get("cloud")
        if not isinstance(cloud, (str, dict, type(None))):
            raise InputError("cloud is neither a name nor a mapping. Give the name of an entry of clouds.yaml.")
        settings: dict[str, Any] = dict(cloud) if isinstance(cloud, dict) else {"cloud": cloud or None}
        if "auth" in settings and "cloud" not in settings:
            # Otherwise the SDK mixes in the credentials of whatever cloud OS_CLOUD or clouds.yaml names.
            settings.update(load_envvars=False, load_yaml_config=False)
        settings.update({theirs: options[ours] for ours, theirs in _SETTINGS.items() if options.get(ours) is not None})
        with _logging_in():
            self._config = openstack.connect(**settings).config
            self.session: Any = self._config.get_session()
            self.session.timeout = self.session.timeout or options.get("timeout")
            self.session.get_auth_headers()
            auth: Any = self.session.auth
            self._access = auth.get_access(self.session) if hasattr(auth, "get_access") else None

    @property
    def is_admin(self) -> bool:
        return self._access is not None and "admin" in [role.lower() for role in self._access.role_names]

    @property
    def is_system_scoped(self) -> bool:
        return self._access is not None and bool(self._access.system_scoped)

    @property
    def is_project_scoped(self) -> bool:
        return self._access is not None and bool(self._access.project_scoped)

    @property
    def project_id(self) -> str | None:
        return None if self._access is None else self._access.project_id

    def offers(self, service_type: str) -> bool:
        """In any region, so that a wrong region_name is not taken for a cloud without the service."""
        in_catalog = self._access is not None and self._access.service_catalog.get_endpoints(service_type, None)
        return bool(self._config.get_endpoint(service_type) or (in_catalog and any(in_catalog.values())))

    def service(self, service_type: str, title: str, major: int) -> Service:
        from keystoneauth1 import adapter, exceptions

        located = adapter.Adapter(
            self.session,
            service_type=service_type,
            interface=self._config.get_interface(service_type),
            region_name=self._config.get_region_name(service_type),
            endpoint_override=self._config.get_endpoint(service_type),
            min_version=str(major),
            max_version=f"{major}.latest",
        )
        try:
            found: Any = located.get_endpoint_data()
        except (exceptions.ClientException, OSError) as error:
            raise CloudError(f"Could not find {title}: {_sentence(error)} Check region_name and interface.") from None
        if found is None or not found.url:
            raise CloudError(f"Could not find {title}: the cloud has no {service_type} endpoint. Check region_name.")
        return Service(self.session, service_type, title, found.url, found.max_microversion)


class Logins:
    """Nova needs a project's token and Ironic a system one. Each login waits until it is needed."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self._options = options

    @cached_property
    def main(self) -> Cloud:
        return Cloud(self._options)

    @cached_property
    def baremetal(self) -> Cloud:
        other = self._options["baremetal_cloud"]
        return Cloud({**self._options, "cloud": other, "auth": None, "auth_type": None}) if other else self.main


class Service:
    def __init__(self, session: Any, service_type: str, title: str, url: str, newest: Version | None) -> None:
        self._session = session
        self._type = service_type
        self._title = title
        self.url = url.rstrip("/")
        self.newest = newest  # None: the service did not say

    def require(self, version: Version) -> None:
        if self.newest is not None and self.newest < version:
            offered, needed = ("{}.{}".format(*one) for one in (self.newest, version))
            raise CloudError(f"{self._title} offers API version {offered}, and {needed} is needed. Upgrade it.")

    def call(
        self,
        doing: str,
        method: str,
        *path: str,
        version: Version | None = None,
        query: Any = None,
        body: Any = None,
        repeatable: bool = False,
        busy: tuple[int, ...] = (),
    ) -> Any:
        """`doing` completes "Could not ...". Reads, and writes that are safe to repeat, outlast a passing fault."""
        if any(part in (".", "..") for part in path):
            raise CloudError(
                f"Could not {doing}: a name of only dots cannot be put in a URL. Change it by other means."
            )
        url = "/".join([self.url, *(quote(part, safe=":") for part in path)])
        pauses, may_have_acted = list(_PAUSES) if repeatable or method == "GET" else [], False
        while True:
            try:
                return self._request(doing, method, url, version, query, body)
            except CloudError as error:
                error.follows_doubt = may_have_acted
                if not pauses or error.status not in (*_PASSING_FAULTS, *busy):
                    raise
                may_have_acted = method != "GET" and not error.was_refused
            time.sleep(pauses.pop(0))

    def listing(
        self, doing: str, *path: str, items: str, marker: str, version: Version | None, query: Mapping[str, Any]
    ) -> list[dict[str, Any]]:
        """Every page, or an error. Paged by marker, because a service's own next link can be unusable."""
        found: dict[str, dict[str, Any]] = {}
        while True:
            page = self.call(doing, "GET", *path, version=version, query=query)
            if not isinstance(page, dict) or not isinstance(page.get(items), list):
                raise CloudError(f"Could not {doing}: the answer holds no {items}. Check the endpoint {self.url}.")
            known = len(found)
            found.update({item[marker]: item for item in page[items]})
            if not _has_next(page, items):
                return list(found.values())
            if len(found) == known:
                raise CloudError(f"Could not {doing}: the pages repeat, so the list is incomplete. Check any proxy.")
            query = {**query, "marker": page[items][-1][marker]}

    def _request(self, doing: str, method: str, url: str, version: Version | None, query: Any, body: Any) -> Any:
        from keystoneauth1 import exceptions

        try:
            response = self._session.request(
                url,
                method,
                params=query,
                json=body,
                headers={"Accept": "application/json"},
                microversion=version,
                microversion_service_type=self._type,
                raise_exc=False,
                log=self._type != "baremetal",  # deploy steps can hold passwords
            )
        except (exceptions.ClientException, OSError) as error:
            place = f"{self._title} at {urlsplit(self.url).netloc}"
            raise CloudError(f"Could not {doing}: no answer from {place}. {_sentence(error)} {_ADVICE[None]}") from None
        status = response.status_code
        if status >= 300:
            advice = "Look at its log, then run again." if status >= 500 else _ADVICE.get(status, "")
            text = f"Could not {doing}: {self._title} answered {status}: {_reason(response)} {advice}"
            raise CloudError(text.strip(), status, _code(response))
        try:
            return response.json() if response.content else None
        except ValueError:
            raise CloudError(f"Could not {doing}: the answer is not JSON. Check the endpoint {self.url}.") from None


@contextmanager
def tolerating(*statuses: int) -> Iterator[None]:
    try:
        yield
    except CloudError as error:
        if error.status not in statuses:
            raise


def _start_log(path: str, *, debug: bool) -> None:
    import openstack

    try:
        openstack.enable_logging(debug=debug, http_debug=False, path=path)
    except OSError as error:
        raise InputError(f"sdk_log_path: {path} cannot be written ({error.strerror}). Choose another file.") from None


@contextmanager
def _logging_in() -> Iterator[None]:
    import yaml
    from keystoneauth1 import exceptions
    from openstack.exceptions import SDKException

    try:
        yield
    except yaml.YAMLError as error:  # its own text quotes the line, which may hold a password
        mark = getattr(error, "problem_mark", None)
        place = f"{mark.name}, line {mark.line + 1}" if mark else "clouds.yaml"
        raise InputError(f"Could not log in: {place} is not valid YAML. Correct it.") from None
    except (exceptions.ClientException, SDKException, OSError, TypeError, ValueError, AttributeError) as error:
        fix = "Check cloud and auth, or the clouds.yaml or OS_* variables of the host that runs the task."
        raise CloudError(f"Could not log in: {_sentence(error)} {fix}") from None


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
    return _sentence(reason or response.reason)


def _code(response: Any) -> str | None:
    with suppress(ValueError, LookupError, TypeError):
        return str(response.json()["errors"][0]["code"])
    return None


def _sentence(cause: object) -> str:
    return " ".join(str(cause).split())[:600].rstrip(".") + "."


def _has_next(page: Mapping[str, Any], items: str) -> bool:
    """As Glance and Ironic say it, or Keystone, or the others."""
    keystones = isinstance(page.get("links"), dict) and page["links"].get("next")
    return bool(page.get("next") or keystones or any(link["rel"] == "next" for link in page.get(f"{items}_links", ())))
