"""From options to a catalog, a checker and findings. Kept apart from jobs.py, whose imports a check never needs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..errors import InputError
from ..files.transfer import Files, documents_of
from ..findings import Finding, as_dicts, codes_named, fail_on_error, silence
from ..locations import located
from .catalog import Catalog, parse_catalog
from .check import Checker
from .registry.custom import parse_definitions
from .registry.lookup import Registry

Options = Mapping[str, Any]


def registry_of(options: Options, files: Files) -> Registry:
    return Registry(parse_definitions(documents_of(options, "definitions", files, "definitions_src")))


def checker_of(options: Options, files: Files) -> Checker:
    registry = registry_of(options, files)
    return Checker(registry, options["validation"], options.get("allow") or (), options.get("image_properties"))


def catalog_of(options: Options, files: Files) -> Catalog:
    if options["flavors"] is None and "src" not in files:
        raise InputError("There is no catalog. Give flavors, or src with the name of a file.")
    return parse_catalog(documents_of(options, "flavors", files, "src"), options["profiles"])


def findings_of(options: Options, files: Files) -> tuple[Catalog, list[Finding]]:
    checker, ignored = checker_of(options, files), codes_named(options["ignore"])
    catalog = catalog_of(options, files)
    findings = silence([*catalog.findings, *checker.check_all(catalog.flavors)], ignored)
    return catalog, located(findings, catalog.origins, files.get("src", ())) if findings else []


def check_flavors(options: Options, files: Files) -> dict[str, Any]:
    catalog, findings = findings_of(options, files)
    if options["fail_on_error"]:
        fail_on_error(findings)
    return {"changed": False, "checked": len(catalog.flavors), "findings": as_dicts(findings)}
