"""Write YAML that reads back as it was: `no`, `1.10` and `{{ x }}` are quoted, and every value takes one line."""

from __future__ import annotations

from typing import Any

import yaml

_NO_WRAPPING = 2**30


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)  # as yamllint wants lists

    def represent_text(self, text: str) -> yaml.ScalarNode:
        # In any other style, a reader turns each of Unicode's line breaks into a plain one.
        return self.represent_scalar("tag:yaml.org,2002:str", text, None if text.isprintable() else '"')


_Dumper.add_representer(str, _Dumper.represent_text)


def as_yaml(data: Any) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_NO_WRAPPING)
