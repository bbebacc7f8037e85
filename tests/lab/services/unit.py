from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Service:
    name: str
    catalog_type: str
    path: str
    application: str  # a module of the lab's environment that has a WSGI "application"
    settings_file: str
    settings: Callable  # lab -> {section: {option: value}}
    prepare: Callable  # lab -> None; runs while the services that it needs are still starting
    needs: tuple = ("keystone",)
    side_applications: tuple = ()  # more WSGI applications of that module, each with a port of its own
    on_request: bool = False  # started only when it is named
