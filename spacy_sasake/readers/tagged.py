"""Reads the tagged formats of RIS, PubMed, Web of Science, RefWorks and EndNote."""

from collections.abc import Iterable, Iterator
from itertools import dropwhile
from operator import not_

from .detection import Dialect, select_dialect
from .keywords import parse_keywords, split_keyword_line
from .papers import InputFailure, InputItem, NotPapersError
from .source import RECORD_SIZE_MESSAGE, Source, is_oversized_record
from .text_cleaning import remove_invisible_characters

# Web of Science's file-level tags.
_FILE_TAGS = ("FN", "VR", "EF")
# Under these, each line is a keyword. Elsewhere a line break only wraps the text.
_LIST_TAGS = ("KW", "K1", "%K")
# Under these, each line is a name.
_AUTHOR_TAGS = ("AU", "AF", "A1", "FAU", "%A")
# The lines of each occurrence of each tag.
Tags = dict[str, list[list[str]]]


def read_tagged(source: Source) -> Iterator[InputItem]:
    dialect, record_number = select_dialect(source), 0
    lines = map(remove_invisible_characters, source.iter_lines())
    for record_number, (line_number, size, tags) in enumerate(_split_records(lines, dialect), 1):
        location = f"{source.name}:{line_number}"
        if is_oversized_record(size):
            yield InputFailure(location, RECORD_SIZE_MESSAGE)
        elif dialect.last_tag and dialect.last_tag not in tags:
            yield InputFailure(location, f"the {dialect.name} record has no 'ER' line at its end")
        else:
            record = {tag: _parse_tag_value(tag, entries) for tag, entries in tags.items()}
            yield source.build_paper({dialect.first_tag: ""} | record, record_number, location)
    if not record_number:
        raise NotPapersError("it has no records with tags, such as RIS's 'TY  - JOUR'")


def _parse_tag_value(tag: str, entries: list[list[str]]) -> str | list[str]:
    if tag in _LIST_TAGS:
        return _collect_keyword_lines(entries)
    if tag in _AUTHOR_TAGS:
        return [line for lines in entries for line in lines if line]
    texts = [" ".join(filter(None, lines)) for lines in entries]
    return texts[0] if len(texts) == 1 and tag != "OT" else list(dict.fromkeys(texts))


def _collect_keyword_lines(entries: list[list[str]]) -> list[str]:
    """Each line is a keyword. The first is split as a list if it is the only line, or if an
    empty tag follows it, which write-back inserts for that purpose."""
    # An empty tag is an empty string, unless no keyword precedes it.
    lines = [line for entry in entries for line in list(filter(None, entry)) or [""]]
    lines = list(dropwhile(not_, lines))
    if lines and not any(lines[1:2]):
        lines[:1] = split_keyword_line(lines[0])
    return list(dict.fromkeys(parse_keywords(lines)))


def _split_records(lines: Iterable[str], dialect: Dialect) -> Iterator[tuple[int, int, Tags]]:
    """Yields each record's first line number, size and tags, which are truncated if oversized."""
    tags: Tags = {}
    entry: list[str] = []
    first_line = size = 0
    for line_number, line in enumerate(lines, 1):
        match = dialect.line_pattern.match(line)
        if match and match[1] == dialect.last_tag:
            if tags:
                yield first_line, size, tags | {match[1]: []}
            # In files concatenated without a line break, the next record starts on this line.
            tags, match = {}, dialect.line_pattern.match(match[2].strip())
        if match and (tags or match[1] not in _FILE_TAGS):
            tag = match[1]
            # ERIC writes PubMed's format without a PMID.
            if tag in tags and tag in (dialect.first_tag, "OWN"):
                yield first_line, size, tags
                tags = {}
            if not tags:
                first_line, size = line_number, 0
            entry = [match[2].strip()]
            tags.setdefault(tag, []).append(entry)
        elif tags and not line.startswith("```"):
            entry.append(line.strip())
        if tags and is_oversized_record(size := size + len(line)):
            entry.clear()
            tags.get(match[1] if match else "", []).clear()
    if tags:
        yield first_line, size, tags
