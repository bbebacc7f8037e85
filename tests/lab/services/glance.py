import shutil

from .unit import Service


def settings(lab):
    stores = ("images", "os_glance_staging_store", "os_glance_tasks_store")
    return {
        "DEFAULT": {"enabled_backends": "images:file", "enabled_import_methods": "[]"},
        "database": lab.database("glance"),
        "glance_store": {"default_backend": "images"},
        "paste_deploy": {"flavor": "keystone", "config_file": lab.etc / "glance-api-paste.ini"},
        **{store: {"filesystem_store_datadir": lab.state / store} for store in stores},
    }


def prepare(lab):
    shutil.copy(lab.python.parents[1] / "etc/glance/glance-api-paste.ini", lab.etc)
    lab.fill(["glance"], ("glance", "glance-manage", "--config-file", lab.etc / "glance-api.conf", "db", "sync"))


SERVICE = Service("glance", "image", "", "glance.wsgi.api", "glance-api.conf", settings, prepare)
