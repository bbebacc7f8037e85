"""Read XML that someone else wrote."""

from __future__ import annotations

from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ..errors import FileError

# libvirt's own protocol carries no longer string.
MAX_XML_BYTES = 4 * 1024 * 1024
# A disk's backing chain nests one level a snapshot, and libvirt allows 200 of them.
MAX_XML_DEPTH = 256


def read_xml(source: str, text: str) -> Element:
    """Names in a namespace are spelled as ElementTree spells them: {uri}name."""
    content = text[: MAX_XML_BYTES + 1].encode(errors="surrogatepass")
    if len(content) > MAX_XML_BYTES:
        raise FileError(source, f"is larger than the limit of {MAX_XML_BYTES // 2**20} MiB for XML. Shorten it.")
    builder, depth = TreeBuilder(), 0

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > MAX_XML_DEPTH:
            raise FileError(source, f"is nested deeper than the limit of {MAX_XML_DEPTH} levels. Flatten it.")
        builder.start(_qualified(name), {_qualified(key): value for key, value in attributes.items()})

    def end(name: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(_qualified(name))

    def refuse_doctype(*_: object) -> NoReturn:
        raise FileError(source, "has a DOCTYPE, where entities could be declared. Remove it.")

    # Not ElementTree's parser, which reads on to the end after a handler has raised.
    parser = expat.ParserCreate("utf-8", "}")
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = builder.data, refuse_doctype
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        text = f"not valid XML ({expat.ErrorString(error.code)}). Correct it there."
        raise FileError(source, text, error.lineno, error.offset + 1) from None
    return builder.close()


def _qualified(name: str) -> str:
    return "{" + name if "}" in name else name
