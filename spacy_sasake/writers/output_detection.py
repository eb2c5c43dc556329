"""Distinguishes our own output from a user's file, which must not be skipped or replaced."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from .formats import (
    BASIC_METADATA_COLUMNS,
    EXTENDED_METADATA_COLUMNS,
    METADATA_COLUMNS,
    PHRASE_COLUMNS,
    TABLE_EMPTY,
    TABLE_HEADING,
)
from .results import PhraseRecord

_RECORD_KEYS = {"id", *METADATA_COLUMNS, "keyphrases", "related_keyphrases", "text"}
_HEADER = re.compile(
    f"{','.join(PHRASE_COLUMNS)}(,text)?(,{','.join(BASIC_METADATA_COLUMNS)}(,related_keyphrases)?"
    f"(,{','.join(EXTENDED_METADATA_COLUMNS)}(,label)?)?)?\n"
)
# The start of a topic CSV or TSV, topic table, thesaurus, table of duplicates, VOSviewer file,
# GraphML file and report.
_SURVEY_HEADER = re.compile(
    r"keyphrase[,\t]key[,\t]papers[,\t]share[,\t]"
    r"|[\d,]+ papers?, [\d,]+ topics?\b(.*\n){2,5} +papers +share "
    r"|label\treplace by\n|removed_id,removed_title,"
    r'|\{"network": \{"items": \[\{"id": 1, "label": '
    r'|<\?xml version="1.0" encoding="utf-8"\?>\n<graphml '
    r"|<!DOCTYPE html>\n(?s:.*)\n<title>Keyphrases of "
)
_MAX_LINE_CHARACTERS = 20_000_000


def is_own_output(path: Path) -> bool:
    """Whether `extract` or `topics` wrote the file. A write-back copy is the user's own file."""
    return is_results_file(path) or is_survey_output(path)


def is_survey_output(path: Path) -> bool:
    """Whether the file is a report or any output of `topics`."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return bool(_SURVEY_HEADER.match(file.read(1000)))
    except OSError:  # reported when the file is read
        return False


def is_results_file(path: Path) -> bool:
    """Whether the file is an output of `extract` to which no field or column was added."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            lines = iter(lambda: file.readline(_MAX_LINE_CHARACTERS), "")
            head = list(islice(lines, 3))
            if "".join(head[:2]).removeprefix("[\n").startswith('{"id": '):
                return _contains_only_results(chain(head, lines))
            return any(_HEADER.fullmatch(line.replace("\t", ",")) for line in head[:1]) or any(
                line.rstrip("\n") in (TABLE_HEADING, TABLE_EMPTY) for line in head[1:]
            )
    except (OSError, ValueError, TypeError, AttributeError, KeyError, RecursionError):
        return False


def _contains_only_results(lines: Iterator[str]) -> bool:
    has_phrase = has_text = False
    for line in lines:
        if line in ("[\n", "]\n"):
            continue
        record = json.loads(line.rstrip(",\n"))
        phrases = record["keyphrases"]
        if record.keys() - _RECORD_KEYS or any(
            phrase.keys() - {"label"} != PhraseRecord.__required_keys__ for phrase in phrases
        ):
            return False
        has_phrase |= bool(phrases)
        has_text |= "title" in record or "text" in record
    # Titles with empty lists could be unlabelled papers.
    return has_phrase or not has_text
