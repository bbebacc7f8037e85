"""metadefs on real Glance."""

from tests.support.api import Requests
from tests.support.jobs import run_job

NAMESPACES = "/v2/metadefs/namespaces"
TIER = {"name": "site:tier", "description": "The service level.", "value": {"enum": ["gold", "silver"]}}


def test_publish_change_and_prune(lab, api):
    lab.start("glance")

    def published(name):
        return api("glance", "GET", f"{NAMESPACES}/Rackwright::Flavor::{name}")

    def converge(**options):
        with Requests(lab) as dry:
            predicted = run_job("metadefs", check_mode=True, **options)
        assert (run_job("metadefs", **options), dry.writes) == (predicted, [])
        assert run_job("metadefs", **options)["changed"] is False
        return [(one["name"].rpartition(":")[2], one["action"]) for one in predicted["changes"]]

    api("glance", "POST", NAMESPACES, {"namespace": "Someone::Else"})
    assert ("site", "create") in converge(definitions=[TIER])
    assert set(published("hw")["properties"]["hw:cpu_policy"]["enum"]) == {"dedicated", "shared", "mixed"}
    assert published("hw")["resource_type_associations"][0]["name"] == "OS::Nova::Flavor"

    changed = [TIER | {"value": {"enum": ["gold"]}}, {"name": "site:rack", "value": {"min": 0, "max": 9}}]
    assert converge(definitions=changed) == [("site", "update")]
    assert published("site")["properties"]["site:tier"]["enum"] == ["gold"]
    assert converge() == []
    assert converge(definitions=changed[1:], prune=True) == [("site", "update")]
    assert list(published("site")["properties"]) == ["site:rack"]
    assert converge(prune=True) == [("site", "delete")]
    assert api("glance", "GET", f"{NAMESPACES}/Someone::Else")
