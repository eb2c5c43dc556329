"""Reads a plain text file as one paper."""

import re
from collections.abc import Iterator

from .papers import InputItem, NotPapersError, Paper, check_text_length
from .source import Source
from .text_cleaning import clean_prose

# Signatures of display formats, whose fields have no delimiters.
_UNSUPPORTED_EXPORTS = {
    "Scopus's plain text; export it as CSV or RIS": r"\AScopus\s+EXPORT DATE:",
    "PubMed's abstracts or summaries; save them in the format PubMed or CSV": (
        r"(?s)\A\s*1[.:] .{1,20000}?\bPMID: \d.{0,5000}?\n\n2[.:] "
    ),
    "Ovid's or ProQuest's text; export it as RIS": (
        r"(?m)^<1>\s*\n(Accession Number|Unique Identifier|UI\b|VN\b)|^Document 1 of \d+\s*$"
    ),
}


def read_text(source: Source) -> Iterator[InputItem]:
    for description, signature in _UNSUPPORTED_EXPORTS.items():
        if re.search(signature, source.peek_text()[:30_000]):
            raise ValueError(f"it is a list of papers in {description}")
    text = ""
    for chunk in source.iter_chunks():
        check_text_length(text := text + chunk)
    if "\0" * 3 in text.rstrip("\0"):
        raise NotPapersError("it is not a text file")
    paper = Paper(source.name, abstract=clean_prose(text), location=source.name)
    yield source.validate_decoding(paper)
