"""Connect to a cloud, and make raw calls to its services. openstacksdk's own calls cap the microversion."""

from __future__ import annotations

import os
import re
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

from .answers import has_next, http_date, nonsense, refusal, silence
from .errors import CloudError, InputError, MissingLibraryError
from .login import Login, reading_settings
from .options import BareMetalConnection, Connection
from .retries import Attempts
from .services.shapes import flaw_of, shape_of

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
_PAUSES = (0.5, 2.0)


class Cloud:
    def __init__(self, options: Connection) -> None:
        try:
            import openstack
        except ImportError:
            raise MissingLibraryError("openstacksdk", sys.executable) from None
        if options.sdk_log_path:
            _start_log(options.sdk_log_path, debug=options.sdk_log_level == "DEBUG")
        cloud = options.cloud
        if not isinstance(cloud, (str, dict, type(None))):
            raise InputError("cloud is neither a name nor a mapping. Give the name of an entry of clouds.yaml.")
        settings: dict[str, Any] = dict(cloud) if isinstance(cloud, dict) else {"cloud": cloud or None}
        if "auth" in settings and "cloud" not in settings:
            # Otherwise the SDK mixes in the credentials of whatever cloud OS_CLOUD or clouds.yaml names.
            settings.update(load_envvars=False, load_yaml_config=False)
        settings.update(
            {theirs: value for ours, theirs in _SETTINGS.items() if (value := getattr(options, ours)) is not None}
        )
        with reading_settings():
            self._config = openstack.connect(**settings).config
            self.session: Any = self._config.get_session()
            self.session.timeout = self.session.timeout or options.timeout
            self._login = Login(self.session, _PAUSES, options._token_dir)
            self._login.token_headers()
            auth: Any = self.session.auth
            self._access = auth.get_access(self.session) if hasattr(auth, "get_access") else None
        self._chosen_region = options.region_name
        if not settings.get("region_name") and "load_envvars" not in settings:
            self._refuse_passed_over(os.environ.get("OS_REGION_NAME"), settings)

    def _refuse_passed_over(self, region: str | None, settings: Mapping[str, Any]) -> None:
        """The client would take the variable for an entry of clouds.yaml that allows it. openstacksdk never does."""
        from openstack import config, exceptions

        if region and self.region not in (None, region) and region in self._regions_of("compute", "baremetal"):
            with suppress(exceptions.ConfigException):
                config.get_cloud_region(**{**settings, "region_name": region})
                raise InputError(
                    f"OS_REGION_NAME is {region}, but it does not count for an entry of clouds.yaml, so this run would "
                    f"go to {self.region}. Give region_name, or unset the variable."
                )

    def _regions_of(self, *service_types: str, url: str | None = None) -> set[str]:
        """Those in which the catalog lists such a service, or this very one."""
        catalog = self._access.service_catalog if self._access else None
        listings = (catalog.get_endpoints_data(kind, None).values() for kind in service_types if catalog)
        endpoints = (one for listing in listings for same in listing for one in same if one.region_name)
        return {one.region_name for one in endpoints if url is None or root_of(one.catalog_url) == root_of(url)}

    @property
    def name(self) -> str | None:
        """That of its entry in clouds.yaml, or else the host of its Keystone."""
        if self._config.name not in (None, "", "defaults", "envvars"):
            return str(self._config.name)
        return urlsplit(str(getattr(self.session.auth, "auth_url", ""))).hostname

    @property
    def region(self) -> str | None:
        """With none stated, that of Nova's or Ironic's endpoint."""
        catalog = self._access.service_catalog if self._access else None
        endpoints = catalog.get_endpoints_data(None, self._config.get_interface() or "public") if catalog else {}
        regions = (one.region_name for kind in ("compute", "baremetal") for one in endpoints.get(kind, ()))
        return self._config.get_region_name() or next(regions, None)

    @property
    def is_admin(self) -> bool:
        return self._access is not None and "admin" in [role.lower() for role in self._access.role_names]

    @property
    def is_system_scoped(self) -> bool:
        return self._access is not None and bool(self._access.system_scoped)

    @property
    def may_be_project_scoped(self) -> bool:
        """Nothing is known of a token that was given ready-made with an endpoint."""
        from keystoneauth1.token_endpoint import Token

        return self.is_project_scoped or isinstance(self.session.auth, Token)

    @property
    def is_project_scoped(self) -> bool:
        return self._access is not None and bool(self._access.project_scoped)

    @property
    def project_id(self) -> str | None:
        return None if self._access is None else self._access.project_id

    def offers(self, service_type: str) -> bool:
        """A region that has neither Nova nor Ironic is a wrong region_name, and then any other counts."""
        stated = self._config.get_endpoint(service_type)
        if self._access is None:
            # A login without Keystone has one endpoint, which openstacksdk gives for every service or for none.
            if self._only_endpoint and stated in (None, self._only_endpoint):
                return self._is_ironic if service_type == "baremetal" else bool(stated) and not self._is_ironic
            return bool(stated)
        if stated:
            return True
        catalog = self._access.service_catalog
        # To a token without a project, Keystone names a service but no endpoint whose URL has a project in it.
        is_named = not self.is_project_scoped and any(one["type"] == service_type for one in catalog.catalog or ())
        if not any(catalog.get_endpoints(service_type, None).values()):
            return is_named
        region = self._config.get_region_name(service_type)
        here = {kind for kind in (service_type, "compute", "baremetal") if catalog.get_urls(kind, None, region)}
        return service_type in here or not here

    @property
    def _only_endpoint(self) -> str | None:
        return getattr(self.session.auth, "endpoint", None)

    @cached_property
    def _is_ironic(self) -> bool:
        """Ironic's root has a default version, and its /v1 has nodes."""
        api = Service(self._login, "unknown", "the service", self._only_endpoint or "", None)
        with tolerating(300, 401, 403, 404):
            answer = api.call("find out which service auth.endpoint is", "GET")
            return isinstance(answer, dict) and ("default_version" in answer or "nodes" in answer)
        return False

    def service(self, service_type: str, title: str, major: int) -> Service:
        from keystoneauth1 import adapter

        region = self._config.get_region_name(service_type)
        if (
            service_type == "identity"
            and self._access
            and not self._access.service_catalog.get_urls(service_type, None, region)
        ):
            region = None  # regions share one Keystone, which many catalogs list only in the first
        located = adapter.Adapter(
            self.session,
            service_type=service_type,
            interface=self._config.get_interface(service_type),
            region_name=region,
            endpoint_override=self._config.get_endpoint(service_type),
            min_version=str(major),
            max_version=f"{major}.latest",
        )
        found = self._login.discover(located, title)
        if found is None or not found.url:
            raise CloudError(f"Could not find {title}: the cloud has no {service_type} endpoint. Check region_name.")
        if self._chosen_region and service_type != "identity":
            self._refuse_detour(service_type, title, found.url)
        return Service(self._login, service_type, title, found.url, found.max_microversion)

    def _refuse_detour(self, service_type: str, title: str, url: str) -> None:
        """A setting for one service outranks region_name. A region may borrow a service that it lacks, but for Nova."""
        chosen, reached = self._chosen_region, self._regions_of(service_type, url=url)
        may_borrow = service_type != "compute" and chosen not in self._regions_of(service_type)
        if reached and chosen not in reached and not may_borrow:
            prefix = service_type.replace("-", "_")
            raise InputError(
                f"region_name is {chosen}, but the login leads to {title} of {min(reached)}. In clouds.yaml, move "
                f"{prefix}_endpoint_override or {prefix}_region_name into that region's values, under regions."
            )


class Logins:
    """Nova needs a project's token and Ironic a system one. Each login waits until it is needed."""

    def __init__(self, options: BareMetalConnection) -> None:
        self._options = options

    @cached_property
    def main(self) -> Cloud:
        return Cloud(self._options)

    @cached_property
    def baremetal(self) -> Cloud:
        other = self._options.baremetal_cloud
        return Cloud(replace(self._options, cloud=other, auth=None, auth_type=None)) if other else self.main


class Answer(NamedTuple):
    body: Any
    follows_doubt: bool  # an earlier attempt at this write got no clear answer, so a copy may still arrive


class Service:
    def __init__(self, login: Login, service_type: str, title: str, url: str, newest: Version | None) -> None:
        self._login = login
        self._type = service_type
        self._title = title
        self.url = url.rstrip("/")
        self.newest = newest  # None: the service did not say
        self._clock: tuple[datetime, float] | None = None

    def now(self) -> datetime | None:
        """By the service's clock, and up to a second behind it. None until an answer has had a date."""
        clock = self._clock
        return None if clock is None else clock[0] + timedelta(seconds=time.monotonic() - clock[1])

    def require(self, version: Version) -> None:
        if self.newest is not None and self.newest < version:
            offered, needed = ("{}.{}".format(*one) for one in (self.newest, version))
            raise CloudError(f"{self._title} offers API version {offered}, and {needed} is needed. Upgrade it.")

    def call(self, doing: str, method: str, *path: str, **options: Any) -> Any:
        """The body alone of what `send` gives."""
        return self.send(doing, method, *path, **options).body

    def send(
        self,
        doing: str,
        method: str,
        *path: str,
        version: Version | None = None,
        query: Any = None,
        body: Any = None,
        repeatable: bool = False,
        busy: tuple[int, ...] = (),
    ) -> Answer:
        """`doing` completes "Could not ...". Reads, and writes that are safe to repeat, outlast a passing fault."""
        if any(part in (".", "..") for part in path):
            raise CloudError(
                f"Could not {doing}: a name of only dots cannot be put in a URL. Change it by other means."
            )
        url = "/".join([self.url, *(quote(part, safe=":") for part in path)])

        def attempt() -> Any:
            response = self._request(doing, method, url, version, query, body)
            try:
                content = response.json() if response.content else None
            except (ValueError, RecursionError):
                raise nonsense(doing, "the answer is not JSON", self.url) from None
            flaw = flaw_of(content, shape_of(self._type, method, path, response.status_code), query)
            if flaw:
                raise nonsense(doing, flaw, self.url)
            return content

        attempts = Attempts(_PAUSES, writes=method != "GET", repeatable=repeatable or method == "GET", busy=busy)
        return Answer(attempts.make(attempt), attempts.follows_doubt)

    def listing(
        self, doing: str, *path: str, items: str, marker: str, version: Version | None, query: Mapping[str, Any]
    ) -> list[dict[str, Any]]:
        """Every page, or an error. Paged by marker, because a service's own next link can be unusable."""
        found: dict[str, dict[str, Any]] = {}
        while True:
            page = self.call(doing, "GET", *path, version=version, query=query)
            flaw = flaw_of(page, {items: [{marker: str}], f"{items}_links?": [{"rel": str}]})
            if flaw:
                raise nonsense(doing, flaw, self.url)
            known = len(found)
            found.update({item[marker]: item for item in page[items]})
            if not has_next(page, items):
                return list(found.values())
            if len(found) == known:
                raise CloudError(f"Could not {doing}: the pages repeat, so the list is incomplete. Check any proxy.")
            query = {**query, "marker": page[items][-1][marker]}

    def _request(self, doing: str, method: str, url: str, version: Version | None, query: Any, body: Any) -> Any:
        from keystoneauth1 import exceptions

        try:
            response = self._login.request(
                url,
                method,
                params=query,
                json=body,
                headers={"Accept": "application/json"},
                microversion=version,
                microversion_service_type=self._type,
                log=self._type != "baremetal",  # deploy steps can hold passwords
            )
        except (exceptions.ClientException, OSError) as error:
            raise silence(doing, f"{self._title} at {urlsplit(self.url).netloc}", error) from None
        date = http_date(response.headers.get("Date"))
        if date:
            self._clock = date, time.monotonic()
        if response.status_code >= 300:
            raise refusal(doing, self._title, response)
        return response


def root_of(url: str) -> str:
    """A URL may end with a version and the project's ID, which do not make it another service."""
    parts = urlsplit(url.rstrip("/"))
    return parts.netloc + re.sub(r"/v2(\.[01])?(/.*)?$|/v1$|/v3(/[^/]*)?$", "", parts.path)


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
