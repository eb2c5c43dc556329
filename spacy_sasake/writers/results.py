"""Converts keyphrases and paper metadata to JSON-serializable records."""

import re
from typing import TYPE_CHECKING, Any, NamedTuple, NotRequired, TypedDict

from ..readers.papers import Paper

if TYPE_CHECKING:
    from spacy.tokens import Doc

# A full stop that ends a sentence, unless it also ends a dotted abbreviation such as "U.S.".
_SENTENCE_STOP = re.compile(
    r"""(?<!\.\w)(?<!\.)\.(?=["'”’]*(?:\s*\Z|[^\S\n]*\n|\s+["'“‘]?[\w-]{0,9}[A-Z\d]))"""
)


class PhraseRecord(TypedDict):
    text: str
    key: str
    score: float
    mentions: list[list[int]]
    label: NotRequired[str]


class RelatedRecord(TypedDict):
    text: str
    score: float


class PaperResult(NamedTuple):
    """`related` is None unless requested. `skip_reason` says why a text was given no list."""

    paper: Paper
    text: str
    keyphrases: list[PhraseRecord]
    related: list[RelatedRecord] | None = None
    skip_reason: str = ""
    language: str = ""
    # The ranker for `language` replaced the requested pipeline.
    is_fallback: bool = False


def get_paper_metadata(paper: Paper) -> dict[str, Any]:
    """Returns the metadata that `paper` has, by its output keys. A count of 0 is a value."""
    metadata = {
        "title": paper.title,
        "year": paper.year,
        "doi": paper.doi,
        "author_keywords": list(paper.keywords),
        "authors": list(paper.authors),
        "venue": paper.venue,
        "document_type": paper.document_type,
        "citation_count": paper.citation_count,
    }
    return {name: value for name, value in metadata.items() if value or value == 0}


def build_phrase_records(doc: "Doc") -> list[PhraseRecord]:
    """Returns the keyphrases of `doc` in rank order, without sentence-final full stops."""
    from ..annotations.keyphrases import read_keyphrases  # saved results need no spaCy

    text = doc.text
    records: dict[str, PhraseRecord] = {}
    for span, (key, score, mentions, label) in read_keyphrases(doc):
        # The tokenizer keeps a full stop on a final letter, as in "hepatitis C.".
        end = _exclude_sentence_stop(text, span.end_char)
        key = key.removesuffix(".") if end < span.end_char else key
        record: PhraseRecord = {
            "text": " ".join(text[span.start_char : end].split()),
            "key": key,
            "score": score,
            "mentions": [[start, _exclude_sentence_stop(text, end)] for start, end in mentions],
        }
        if label:
            record["label"] = label
        if (existing := records.setdefault(f"{key}\n{record['text']}", record)) is not record:
            existing["mentions"] = sorted(existing["mentions"] + record["mentions"])
    return list(records.values())


def _exclude_sentence_stop(text: str, end: int) -> int:
    """Returns the mention offset `end`, minus 1 if the mention ends with a sentence stop."""
    return end - bool(_SENTENCE_STOP.match(text, end - 1))
