"""Prometheus's text format, as node_exporter's textfile collector takes it: with no time stamps."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

Sample = tuple[str, Mapping[str, str], int]


def as_text(prefix: str, helps: Mapping[str, str], samples: Iterable[Sample]) -> str:
    """In the order of `helps`. A name that ends in _total is a counter. Of two equal series, the last counts."""
    series: dict[str, dict[str, int]] = {name: {} for name in helps}
    for name, labels, value in samples:
        series[name][_written(labels)] = value
    lines = []
    for name, values in series.items():
        if values:
            kind = "counter" if name.endswith("_total") else "gauge"
            lines += [f"# HELP {prefix}{name} {helps[name]}", f"# TYPE {prefix}{name} {kind}"]
            lines += [f"{prefix}{name}{{{labels}}} {value}" for labels, value in sorted(values.items())]
    return "\n".join([*lines, ""])


def _written(labels: Mapping[str, str]) -> str:
    escapes = {ord("\\"): "\\\\", ord('"'): '\\"', ord("\n"): "\\n"}
    return ",".join(f'{name}="{value.translate(escapes)}"' for name, value in labels.items())
