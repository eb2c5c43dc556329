"""Stores annotations in the attrs of span groups, which a default DocBin preserves."""

import zlib
from collections.abc import Iterator, Sequence
from typing import Any

from spacy.attrs import ORTH, SPACY
from spacy.tokens import Doc, Span, SpanGroup

DOC_FORMAT_VERSION = 1
FORMAT_KEY = "sasake_format"


def write_group(doc: Doc, name: str, attrs: dict[str, Any], spans: Sequence[Span] = ()) -> None:
    attrs = {FORMAT_KEY: DOC_FORMAT_VERSION, **attrs, "tokens": _compute_token_checksum(doc)}
    doc.spans[name] = SpanGroup(doc, name=name, attrs=attrs, spans=spans)


def read_group_attrs(doc: Doc, name: str) -> dict[str, Any] | None:
    """Returns the attrs that `write_group` stored under `name`, or None."""
    group = doc.spans.data.get(name)  # not `doc.spans[name]`, which reads every token
    if group is None or FORMAT_KEY not in (attrs := group.attrs):
        return None
    if attrs[FORMAT_KEY] > DOC_FORMAT_VERSION:
        raise ValueError(
            f"doc.spans[{name!r}] has format {attrs[FORMAT_KEY]}, but this spacy-sasake reads up "
            f"to {DOC_FORMAT_VERSION}. Install a newer release."
        )
    return attrs


def iter_group_attrs(doc: Doc, key: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields the name and attrs of each of our groups whose attrs contain `key`."""
    for name in doc.spans.data:
        if (attrs := read_group_attrs(doc, name)) and key in attrs:
            yield name, attrs


def has_same_tokens(doc: Doc, attrs: dict[str, Any]) -> bool:
    """Whether the token indices that were stored with `attrs` are still valid."""
    return attrs.get("tokens") == _compute_token_checksum(doc)


def _compute_token_checksum(doc: Doc) -> int:
    """A checksum that changes when stored token indices stop being valid."""
    return zlib.crc32(doc.to_array([ORTH, SPACY]).astype("<u8", copy=False).tobytes())


def get_doc_cache(doc: Doc) -> dict[Any, Any]:
    """Returns a dict that has the lifetime of `doc`, and is neither serialized nor copied."""
    # A Doc takes no new attributes, and its `user_data` is serialized.
    return vars(doc.spans).setdefault("_sasake_cache", {})
