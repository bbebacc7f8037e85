from .unit import Service


def settings(lab):
    return {"placement_database": lab.database("placement") | {"sync_on_startup": True}}


SERVICE = Service("placement", "placement", "", "placement.wsgi.api", "placement.conf", settings, lambda lab: None)
