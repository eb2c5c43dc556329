"""Reads BibTeX and BibLaTeX."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial

from .bibtex_scanner import KEYWORD_FIELDS, Entry, Field, scan_entries
from .fields import FieldNames, Record
from .keywords import split_tex_keywords
from .metadata import locate_metadata
from .papers import InputItem
from .source import Source
from .tex import convert_tex_to_text

# BibLaTeX's containers for shared fields and for groups of entries.
_CONTAINER_TYPES = ("xdata", "set")
_PARENT_FIELDS = ("crossref", "xdata")
_DATE_FIELDS = ("year", "date")
_MAX_ANCESTORS = 8
# Braces protect the "and" in an organization's name.
_NAME_TOKEN = re.compile(r"\\.|[{}]|(?<=\s)and(?=\s)", re.IGNORECASE)


def read_bibtex(source: Source) -> Iterator[InputItem]:
    with source.read_whole_text() as text:
        entries = list(scan_entries(text))
        entries_by_key = {entry.key.lower(): entry for entry in reversed(entries) if entry.key}
        records = (entry for entry in entries if entry.entry_type not in _CONTAINER_TYPES)
        for record_number, entry in enumerate(records, 1):
            location = f"{source.name}:{entry.line_number}"
            build_record = partial(_build_record, entry, entries_by_key, source.fields)
            yield source.parse_record(build_record, record_number, location)


def _build_record(entry: Entry, entries_by_key: Mapping[str, Entry], fields: FieldNames) -> Record:
    if entry.error:
        raise ValueError(entry.error)
    fields_by_name: dict[str, list[Field]] = {}
    for field in [*entry.fields, *_find_inherited_dates(entry, entries_by_key)]:
        fields_by_name.setdefault(field.name, []).append(field)
    # Either spelling holds the entry's tags.
    tag_fields = [field for field in entry.fields if field.name in KEYWORD_FIELDS]
    fields_by_name |= {field.name: tag_fields for field in tag_fields}
    record: Record = dict.fromkeys(fields_by_name, "")
    for part, names in locate_metadata(fields_by_name).items():
        for name in names:
            with suppress(ValueError):  # such as a journal's macro that another file defines
                record[name] = _decode_fields(fields_by_name[name], part)
    for part, names in fields.locate_parts(fields_by_name).items():
        for name in names:
            record[name] = _decode_fields(fields_by_name[name], part)
    return record | {"id": entry.key, "entry_type": entry.entry_type}


def _find_inherited_dates(entry: Entry, entries_by_key: Mapping[str, Entry]) -> list[Field]:
    """Returns the date fields of the nearest ancestor with any, unless `entry` has its own."""
    ancestors = [entry]
    for ancestor in ancestors:
        dates = [f for f in ancestor.fields if f.name in _DATE_FIELDS and f.get_tex().strip()]
        if dates:
            return [] if ancestor is entry else dates
        references = ",".join(f.get_tex() for f in ancestor.fields if f.name in _PARENT_FIELDS)
        parents = (entries_by_key.get(key.strip().lower()) for key in references.split(","))
        ancestors += [parent for parent in parents if parent][: _MAX_ANCESTORS - len(ancestors)]
    return []


def _decode_fields(fields: Sequence[Field], part: str) -> str | Sequence[str]:
    """Converts the repetitions of one field, which holds the paper's `part`, to plain text."""
    values = [field.get_tex() for field in fields]
    if part == "keywords":
        return tuple(dict.fromkeys(tag for tex in values for tag in split_tex_keywords(tex)))
    if part == "authors":
        return [" ".join(convert_tex_to_text(name).split()) for name in _split_names(values[0])]
    if part in ("id", "doi"):
        texts = [re.sub(r"[\\{}]", "", tex.replace(r"\textunderscore", "_")) for tex in values]
    else:
        texts = [" ".join(convert_tex_to_text(tex).split()) for tex in values]
    texts = list(dict.fromkeys(texts))
    return texts[0] if len(texts) == 1 else texts


def _split_names(tex: str) -> Iterator[str]:
    start = depth = 0
    for match in _NAME_TOKEN.finditer(tex):
        depth += (match[0] == "{") - (match[0] == "}")
        if match[0].isalpha() and not depth:
            yield tex[start : match.start()]
            start = match.end()
    yield tex[start:]
