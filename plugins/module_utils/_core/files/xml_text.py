"""Read XML that someone else wrote."""

from __future__ import annotations

from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ..errors import InputError

# libvirt's own protocol carries no longer string.
MAX_XML_BYTES = 4 * 1024 * 1024
# A disk's backing chain nests one level a snapshot, and libvirt allows 200 of them.
MAX_XML_DEPTH = 256


def read_xml(source: str, text: str) -> Element:
    """Names in a namespace are spelled as ElementTree spells them: {uri}name."""
    content = text[: MAX_XML_BYTES + 1].encode(errors="surrogatepass")
    if len(content) > MAX_XML_BYTES:
        raise InputError(f"{source} is larger than the limit of {MAX_XML_BYTES // 2**20} MiB for XML. Shorten it.")
    builder, depth = TreeBuilder(), 0

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > MAX_XML_DEPTH:
            raise InputError(f"{source} is nested deeper than the limit of {MAX_XML_DEPTH} levels. Flatten it.")
        builder.start(_qualified(name), {_qualified(key): value for key, value in attributes.items()})

    def end(name: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(_qualified(name))

    def refuse_doctype(*_: object) -> NoReturn:
        raise InputError(f"{source} has a DOCTYPE, where entities could be declared. Remove it.")

    # Not ElementTree's parser, which reads on to the end after a handler has raised.
    parser = expat.ParserCreate("utf-8", "}")
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = builder.data, refuse_doctype
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        place = f"{source}, line {error.lineno}, column {error.offset + 1}"
        raise InputError(f"{place}: not valid XML ({expat.ErrorString(error.code)}). Correct it there.") from None
    return builder.close()


def _qualified(name: str) -> str:
    return "{" + name if "}" in name else name
