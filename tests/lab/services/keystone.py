import base64
import os

from .unit import Service


def settings(lab):
    keys = {"key_repository": lab.state / "fernet"}
    return {
        "database": lab.database("keystone"),
        "identity": {"password_hash_rounds": 4},
        "api": {"response_validation": "ignore"},
        "token": {"expiration": 86400},
        "cache": {"enabled": True, "backend": "dogpile.cache.memory"},
        "fernet_tokens": keys,
        "fernet_receipts": keys,
        "credential": keys,
    }


def prepare(lab):
    keys = lab.state / "fernet"
    keys.mkdir(mode=0o700)
    for index in "01":
        (keys / index).write_bytes(base64.urlsafe_b64encode(os.urandom(32)))
    login = lab.credentials()
    manage = ("keystone", "keystone-manage", "--config-file", lab.etc / "keystone.conf")
    bootstrap = (
        "bootstrap",
        f"--bootstrap-password={login['password']}",
        f"--bootstrap-region-id={login['region_name']}",
        f"--bootstrap-public-url={login['auth_url']}",
    )
    lab.fill(["keystone"], (*manage, "db_sync"), (*manage, *bootstrap))
    lab.execute("keystone", "update endpoint set url = ?", login["auth_url"])  # a copy has another lab's port


SERVICE = Service("keystone", "identity", "/v3", "keystone.wsgi.api", "keystone.conf", settings, prepare, needs=())
