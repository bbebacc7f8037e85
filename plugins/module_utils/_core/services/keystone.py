"""Keystone's project lookups."""

from __future__ import annotations

from collections import Counter
from functools import cached_property

from ..cloud import Cloud, Service, tolerating
from ..errors import CloudError


class Keystone:
    def __init__(self, cloud: Cloud) -> None:
        self._cloud = cloud

    def projects_called(self, name_or_id: str) -> list[str]:
        """The IDs of the projects that have this ID, or else this name."""
        doing, query = f"look up project {name_or_id}", {"name": name_or_id}
        try:
            with tolerating(404):
                if "/" not in name_or_id:
                    project = self._api.call(doing, "GET", "projects", name_or_id)["project"]
                    if not project.get("is_domain"):  # Keystone answers for a domain too, such as "default"
                        return [project["id"]]
            named = self._api.listing(doing, "projects", items="projects", marker="id", version=None, query=query)
        except CloudError as error:
            if error.status != 403:
                raise
            return [name_or_id]  # Nova too takes an ID on trust when Keystone will not say
        return [project["id"] for project in named]

    def name_of(self, project_id: str) -> str | None:
        with tolerating(403, 404):
            project = self._api.call(f"look up project {project_id}", "GET", "projects", project_id)["project"]
            return str(project["name"]) if "name" in project else None
        return None

    def project_names(self) -> dict[str, str]:
        """By ID, for each project that its name alone would find. Empty if Keystone will not say."""
        with tolerating(403):
            projects = self._api.listing(
                "list projects", "projects", items="projects", marker="id", version=None, query={}
            )
            # Keystone on MySQL compares names without regard to letter case.
            uses = Counter(str(word).lower() for one in projects for word in (one["id"], one.get("name")))
            return {one["id"]: one["name"] for one in projects if one.get("name") and uses[one["name"].lower()] == 1}
        return {}

    @cached_property
    def _api(self) -> Service:
        return self._cloud.service("identity", "Keystone", 3)
