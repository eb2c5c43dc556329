"""Compact records of results, so that a large collection fits in memory."""

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..writers.results import PaperResult


class Phrase(NamedTuple):
    """A keyphrase of a record. `min_mention_length` indicates whether it was abbreviated."""

    text: str
    key: str
    min_mention_length: int
    is_title_only: bool


class Record(NamedTuple):
    """`keywords` are the authors'. `text` is the analysed text in UTF-8, empty if not saved."""

    id: str
    title: str
    year: int | None
    doi: str
    phrases: tuple[Phrase, ...]
    mention_count: int
    keywords: tuple[str, ...]
    authors: tuple[str, ...]
    venue: str
    document_type: str
    citation_count: int | None
    text: bytes
    location: str


def build_record(result: PaperResult) -> Record:
    paper, phrases = result.paper, []
    title = paper.title.lower()
    for phrase in result.keyphrases:
        text = _intern_text(" ".join(phrase["text"].split()))
        mentions = phrase["mentions"]
        min_length = min([end - start for start, end in mentions] or [len(text)])
        # The analysed text starts with the title and a full stop.
        is_title_only = text.lower() in title and all(end <= len(title) + 1 for _, end in mentions)
        phrases.append(Phrase(text, _intern_text(phrase["key"]), min_length, is_title_only))
    mention_count = sum(len(phrase["mentions"]) for phrase in result.keyphrases)
    # The text of a Doc need not start with the title of its context.
    has_title = not result.text or result.text.startswith(paper.title.strip())
    return Record(
        paper.id,
        paper.title,
        paper.year,
        paper.doi,
        tuple(phrases),
        mention_count,
        tuple(_intern_text(keyword) for keyword in paper.keywords if keyword.strip()),
        tuple(map(_intern_text, paper.authors)),
        _intern_text(paper.venue),
        _intern_text(paper.document_type),
        paper.citation_count,
        (result.text if has_title else f"{paper.title}. {result.text}").encode(errors="replace"),
        paper.location,
    )


def merge_records(copies: Sequence[Record]) -> Record:
    """Returns the first record, completed from `copies`, with their highest citation count."""
    if len(copies) == 1:
        return copies[0]
    values: dict[str, Any] = {
        name: next(filter(None, (getattr(copy, name) for copy in copies)), getattr(copies[0], name))
        for name in ("year", "keywords", "authors", "venue", "document_type", "text")
    }
    counts = [copy.citation_count for copy in copies if copy.citation_count is not None]
    return copies[0]._replace(**values, citation_count=max(counts, default=None))


def _intern_text(text: str) -> str:
    """Interns `text`, after replacing the lone surrogates that JSON allows and XML does not."""
    return sys.intern(text if text.isascii() else text.encode(errors="replace").decode())
