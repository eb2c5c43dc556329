"""Splits and parses XML. DTDs are rejected, so no entity is expanded and nothing is fetched."""

import re
from collections.abc import Iterable, Iterator
from html.entities import html5
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from .source import is_oversized_record

MAX_TAGS = 2_000_000
_NAMED_ENTITY = re.compile(r"&(?!amp;|lt;|gt;|quot;|apos;)([a-zA-Z][\w.-]{0,40};)")
# XML forbids them, but EndNote and others write them.
_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f]")
_MAX_TAG_LENGTH = 60


def parse_xml(xml: str) -> Element:
    """Returns the root of `xml` without namespace prefixes. Only HTML's entities are accepted."""
    if xml.count("<") > MAX_TAGS:
        raise ValueError(f"it is over the limit of {MAX_TAGS:,} XML tags")
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.StartDoctypeDeclHandler = _reject_doctype
    try:
        parser.Parse(_NAMED_ENTITY.sub(_replace_named_entity, _CONTROL.sub(" ", xml)), True)
    except expat.ExpatError as error:
        raise ValueError(f"not valid XML: {expat.ErrorString(error.code)}") from error
    root = builder.close()
    for element in root.iter():
        if ":" in element.tag:
            element.tag = element.tag.rpartition(":")[2]
        # ElementPath cannot select an attribute with a prefix.
        if language := element.get("xml:lang"):
            element.set("lang", language)
    return root


def _reject_doctype(*_: object) -> None:
    raise ValueError("it declares a DTD or entities, which are not read")


def _replace_named_entity(entity: re.Match[str]) -> str:
    return "".join(f"&#{ord(character)};" for character in html5.get(entity[1], "")) or entity[0]


def split_elements(pieces: Iterable[str], names: str) -> Iterator[tuple[int, str]]:
    """Yields the line number and XML of each non-nesting element whose tag matches `names`.
    Separate parsing isolates malformed records and supports concatenated files."""
    boundary = re.compile(rf"<(?:{names})(?=[\s>])|</(?:{names})\s*>")
    # `chunks` holds the scanned start of the open element, and `text` the rest of the input.
    chunks: list[str] = []
    text, line, first_line, size, is_open = "", 1, 1, 0, False
    for piece in pieces:
        text += piece
        start = 0
        for tag in boundary.finditer(text):
            is_closing = tag[0][1] == "/"
            end = tag.end() if is_closing else tag.start()
            if is_open:
                yield first_line, "".join([*chunks, text[start:end]])
            first_line = line = line + text.count("\n", start, end)
            chunks, size = ([] if is_closing else [tag[0]]), 0
            start, is_open = tag.end(), not is_closing
        # A tag may straddle two pieces.
        end = max(start, len(text) - _MAX_TAG_LENGTH)
        if is_open:
            chunks.append(text[start:end])
            is_oversized_record(size := size + end - start)
        line += text.count("\n", start, end)
        text = text[end:]
    if is_open:
        yield first_line, "".join([*chunks, text])
