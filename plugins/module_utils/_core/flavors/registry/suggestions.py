"""Which registered key was meant by one that is not registered?"""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...spelling import closest, squashed
from ...standard_names import CUSTOM, intended_name, normalised, standard_resource_classes, standard_traits
from .lookup import Registry

_PLACEHOLDER = re.compile(r"\{\w+\}")
_STANDARD_NAMES = {"trait": standard_traits, "resources": standard_resource_classes}
_HEAD = re.compile(r"(.*?)(\d*|_\w+)", re.DOTALL)


class Suggester:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        definitions = registry.definitions
        self._namespaces = sorted({one.namespace for one in definitions if one.parameters and one.namespace})
        self._every_namespace = {one.namespace for one in definitions}
        self._patterns = [one.name for one in definitions if one.parameters and one.namespace not in _STANDARD_NAMES]
        bare = [_PLACEHOLDER.sub("", name) for name in self._patterns]
        self._names = [one.name for one in definitions if not one.parameters] + [n for n in bare if registry.find(n)]
        self._by_squashed = {squashed(name): name for name in self._names}
        self._by_words = {_words(name): name for name in self._names}
        self._by_tail = {squashed(name.partition(":")[2]): name for name in reversed(self._names) if ":" in name}

    def knows_namespace(self, namespace: str) -> bool:
        return namespace.startswith(tuple(_STANDARD_NAMES)) or namespace in self._every_namespace

    def intended_key(self, key: str, value: str) -> str | None:
        for guess in self._guesses(key.strip(), value):
            definition = self._registry.find(guess) if guess and guess != key else None
            if definition:
                return definition.replacement or guess
        return None

    def _guesses(self, key: str, value: str) -> Iterator[str | None]:
        """From the surest to the boldest."""
        yield key
        yield self._by_squashed.get(squashed(key))
        yield self._by_words.get(_words(key))
        built = [*self._with_own_parameters(key), *self._with_mended_namespace(key)]
        built = [name for name in built if self._registry.find(name)]
        yield closest(key, built + self._names, 1)
        yield from (name for name in built if squashed(name) == squashed(key))
        yield closest(key, built + self._names)
        yield self._from_another_namespace(key, value)
        yield from (name for name in built if squashed(name.partition(":")[2]) == squashed(key))
        yield from (name for name in built if name.startswith(tuple(_STANDARD_NAMES)))
        yield from (name for name in built if name.partition(":")[2] == key.partition(":")[2])
        yield self._by_squashed.get(closest(squashed(key), self._by_squashed) or "")
        yield _as_custom(key)

    def _with_own_parameters(self, key: str) -> Iterator[str]:
        """Each name that ends in a parameter, filled with what the key ends in."""
        number = re.search(r"(\d+)\D?$", key)
        path = key.split(":", 2)[2:]
        for pattern in self._patterns:
            stem = pattern.partition("{")[0]
            if number:
                yield from (stem + number[1], stem + number[1][-1])
            elif closest(key, [stem], 2):
                yield stem + "0"
            if path:
                yield f"{stem}:{path[0]}"
            for cut in (len(stem), len(stem) - 1, len(stem) + 1):
                if closest(key[:cut], [stem], 1):
                    yield stem + key[cut:]

    def _with_mended_namespace(self, key: str) -> Iterator[str]:
        for head, tail in _splits(key):
            parts = _HEAD.fullmatch(head)
            word, group = parts.groups() if parts else (head, "")
            namespace = closest(head, self._namespaces) or closest(re.sub("y$", "ies", head), self._namespaces, 0)
            if namespace not in _STANDARD_NAMES and namespace:
                yield f"{namespace}:{tail}"
            namespace = closest(word, _STANDARD_NAMES, 2)
            name = intended_name(tail, _STANDARD_NAMES[namespace]()) if namespace else None
            if name:
                yield f"{namespace}{group}:{name}"

    def _from_another_namespace(self, key: str, value: str) -> str | None:
        namespace, _, tail = key.rpartition(":")
        known = self._by_tail.get(squashed(tail))
        # Words such as host and id are too common to claim from a site's own namespace.
        if known and not (namespace and known.startswith("capabilities:")):
            return known
        if not re.fullmatch(r"[A-Z][A-Z0-9_]+", tail):
            return None
        return f"{'trait' if value in ('required', 'forbidden') else 'resources'}:{tail}"


def _words(key: str) -> tuple[str, ...]:
    """In any order. Older validators of Nova take hw:max_cpu_cores, and Nova reads only hw:cpu_max_cores."""
    return tuple(sorted(re.split("[:_]", key)))


def _splits(key: str) -> Iterator[tuple[str, str]]:
    """Where the namespace may end, also when its colon was dropped, replaced or moved."""
    head, colon, tail = key.partition(":")
    if colon:
        yield head, tail.lstrip(":")
    joined = head + tail
    start = re.match(r"(trait|resources?)\d*", joined, re.IGNORECASE)
    if start:
        yield start[0], joined[start.end() :].lstrip("_-. ;")
        yield start[0], joined[start.end() + 1 :]


def _as_custom(key: str) -> str | None:
    head, _, tail = key.partition(":")
    return f"{head}:{CUSTOM}{normalised(tail)}" if head.startswith(tuple(_STANDARD_NAMES)) else None
