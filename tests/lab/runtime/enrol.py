"""python -m enrol NAME TYPE URL: put a service in Keystone's catalog, or give Keystone its first tenant."""

import json
import os
import sys

from keystoneauth1 import adapter, identity, session

name, catalog_type, url = sys.argv[1:]
with open(os.environ["OS_CLIENT_CONFIG_FILE"]) as file:
    clouds = json.load(file)["clouds"]
admin = clouds["lab"]
keystone = adapter.Adapter(
    session.Session(identity.v3.Password(**admin["auth"])), endpoint_override=admin["auth"]["auth_url"]
)


def create(kind, **fields):
    return keystone.post(f"/{kind}s", json={kind: fields}).json()[kind]["id"]


def grant(project, user, role):
    role_id = keystone.get("/roles", params={"name": role}).json()["roles"][0]["id"]
    keystone.put(f"/projects/{project}/users/{user}/roles/{role_id}")


if name == "keystone":
    member = clouds["lab-member"]["auth"]
    tenant = create("project", name=member["project_name"], domain_id="default")
    grant(tenant, create("user", name=member["username"], password=member["password"], domain_id="default"), "member")
    grant(keystone.get_project_id(), keystone.get_user_id(), "service")  # the services call each other as admin
else:
    service = create("service", type=catalog_type, name=name)
    create("endpoint", service_id=service, interface="public", region_id=admin["region_name"], url=url)
