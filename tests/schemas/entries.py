"""The schema of one kind of entry, from its parser's Vocabulary and from how the parser reads each field."""

import contextlib
from collections import defaultdict
from pathlib import Path
from unittest import mock

import yaml

from tests.support import core
from tests.support.sites import site_findings

from . import shapes

SAMPLE = Path(__file__).with_name("sample")
_MEANINGS = Path(__file__).with_name("meanings.yml")
_READERS = {
    "text": lambda: shapes.TEXT,
    "integer": lambda least, most, unit="": shapes.integer(least, most),
    "boolean": lambda: shapes.BOOLEAN,
    "choice": shapes.choice,
    "names": lambda: shapes.NAMES,
}


class SchemaError(Exception):
    """A parser has something that the generator has to be told about."""


def watched_reading():
    """Check the sample site, and note for each vocabulary which reader of Fields is asked for each field."""
    fields, read = core("fields").Fields, defaultdict(dict)
    start = fields.__init__

    def noting_start(self, entry, vocabulary):
        self.read_as = read[vocabulary]
        start(self, entry, vocabulary)

    def noting(reader, shape):
        def call(self, field, *arguments):
            value = reader(self, field, *arguments)
            self.read_as[field] = shape(*arguments)  # afterwards, since one reader may use another
            return value

        return call

    with contextlib.ExitStack() as patches:
        patches.enter_context(mock.patch.object(fields, "__init__", noting_start))
        for name, shape in _READERS.items():
            patches.enter_context(mock.patch.object(fields, name, noting(getattr(fields, name), shape)))
        site_findings(SAMPLE)
    return dict(read)


class Entries:
    def __init__(self):
        self.definitions = dict(shapes.SHARED)
        self._read, self._meanings = watched_reading(), yaml.safe_load(_MEANINGS.read_text())
        self._vocabularies, self._described, self._faults = set(), set(), []

    def define(self, name, schema):
        self.definitions[name] = schema
        return shapes.ref(name)

    def meaning(self, entry, field):
        self._described.add((entry, field))
        if field not in self._meanings.get(entry, {}):
            self._faults.append(f"{entry}.{field} has no description. Add one to tests/schemas/meanings.yml.")
        return self._meanings.get(entry, {}).get(field, "")

    def setting(self, entry, field, known):
        if field not in known:
            self._faults.append(f"The type of {entry}.{field} is not known. Give it where tests/schemas makes {entry}.")
        shape = known.get(field, {})
        return shape if "description" in shape else {"description": self.meaning(entry, field), **shape}

    def as_read(self, vocabulary):
        self._vocabularies.add(vocabulary)
        return self._read.get(vocabulary, {})

    def entry(self, name, vocabulary, *, also=None, **own):
        """`own`: the shapes of the fields that the parser reads by itself. `also`: patterns of more keys."""
        known = self.as_read(vocabulary) | own
        properties = {field: self.setting(name, field, known) for field in vocabulary.names}
        return self.mapping(name, properties, vocabulary.spellings, also)

    def mapping(self, name, properties, spellings, also=None, prefix=""):
        """An editor offers each field under its own name, and takes it under any."""
        patterns = {
            f"^(?!{field}$){prefix}{shapes.spelled(*spellings[field])}$": shapes.ref(f"{name}/properties/{field}")
            for field in properties
        }
        return self.define(name, shapes.closed(properties, patterns | (also or {})))

    def require_all_described(self):
        for vocabulary in (one for one, read in self._read.items() if read and one not in self._vocabularies):
            self._faults.append(f"No schema has the entry with {', '.join(vocabulary.names)}. Add it in tests/schemas.")
        for entry, meanings in self._meanings.items():
            unused = (field for field in meanings if (entry, field) not in self._described)
            self._faults += [
                f"No parser has {entry}.{one}. Remove it from tests/schemas/meanings.yml." for one in unused
            ]
        if self._faults:
            raise SchemaError("\n".join(dict.fromkeys(self._faults)))
