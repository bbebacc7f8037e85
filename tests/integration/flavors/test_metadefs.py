"""metadefs on real Glance."""

from tests.support.modules import converge

NAMESPACES = "/v2/metadefs/namespaces"
TIER = {"name": "site:tier", "description": "The service level.", "value": {"enum": ["gold", "silver"]}}


def test_publish_change_and_prune(lab, api):
    lab.start("glance", "nova")

    def published(name):
        return api("glance", "GET", f"{NAMESPACES}/Rackwright::Flavor::{name}")

    def publish(**options):
        return [
            (one["name"].rpartition(":")[2], one["action"]) for one in converge(lab, "metadefs", **options)["changes"]
        ]

    api("glance", "POST", NAMESPACES, {"namespace": "Someone::Else"})
    assert ("site", "create") in publish(definitions=[TIER])
    assert set(published("hw")["properties"]["hw:cpu_policy"]["enum"]) == {"dedicated", "shared", "mixed"}
    assert published("hw")["resource_type_associations"][0]["name"] == "OS::Nova::Flavor"

    changed = [TIER | {"value": {"enum": ["gold"]}}, {"name": "site:rack", "value": {"min": 0, "max": 9}}]
    assert publish(definitions=changed) == [("site", "update")]
    assert published("site")["properties"]["site:tier"]["enum"] == ["gold"]
    assert publish() == []
    assert publish(definitions=changed[1:], prune=True) == [("site", "update")]
    assert list(published("site")["properties"]) == ["site:rack"]
    assert publish(prune=True) == [("site", "delete")]
    assert api("glance", "GET", f"{NAMESPACES}/Someone::Else")
