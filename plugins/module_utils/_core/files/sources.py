"""An operator's list comes in files, inline, or both."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .documents import Document, read_documents

NamedFiles = Sequence[tuple[str, bytes]]


def documents_in(files: NamedFiles, option: str, inline: Any) -> list[Document]:
    """What the files hold, then what the option holds inline."""
    documents = [one for name, content in files for one in read_documents(name, content)]
    if inline is None:
        return documents
    return [*documents, Document(option, list(inline) if isinstance(inline, tuple) else inline)]
