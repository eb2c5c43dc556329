"""Extracts a paper's year and DOI from its headers, first-page notes and metadata."""

import re
from collections import Counter
from collections.abc import Sequence

# Some fonts map the slash to a control code.
_DOI = re.compile(r"(?<![\d.])(10\.\d{4,9})[/\x01-\x08] ?([!#-~]*[A-Za-z\d)])")
# Archives of data and code, and the register of funders.
_NOT_A_PAPER = ("10.5061/", "10.5281/", "10.6084/", "10.17605/", "10.17632/", "10.13039/")
_YEAR = r"(?<![\w./–-])(1[89]\d\d|20\d\d)(?![\w/–-]|\.\d)"
_MONTH = r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_NOT_PUBLICATION = re.compile(
    r"(?:download|access(?:ed| provided)|available in pmc|uploaded|retrieved|permission from).*",
    re.I,
)
_HISTORY = re.compile(rf"(?:receiv|revis|accept|submit)\w+.{{0,40}}?{_YEAR}", re.IGNORECASE)
# By priority: the year is the one that is cited, and may be after the first publication.
_YEAR_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\d \({_YEAR}\),? ?[\dex]|[a-z.] \({_YEAR}\),? \d|[a-z.,] {_YEAR}[,;.] ?(?:vol\W*)?\d"
        rf"|\bvol(?:\.|ume)? ?\d.{{0,40}}?{_YEAR}|{_YEAR}\W{{1,4}}vol"
        rf"|{_YEAR} {_MONTH}[ \d]*; ?\d|\b[a-z]\.? \({_YEAR}\)\.? [a-z]",
        rf"(?:publi(?:shed|cation)|posted|available online).{{0,40}}?{_YEAR}",
        rf"(?:©|ⓒ|copyright|\(c\)).{{0,30}}?{_YEAR}",
        rf"{_MONTH}(?: \d\d?\w{{0,2}},?)?,? {_YEAR}|\({_YEAR}\)|^{_YEAR}|{_YEAR}$",
    )
]


def find_doi(texts: Sequence[str]) -> str:
    """Returns the most frequent DOI in `texts`, which exclude prose and references, or ""."""
    dois: Counter[str] = Counter()
    original_case: dict[str, str] = {}
    for text in texts:
        for parts in _DOI.findall(re.sub(r"(?<=[/._-])\n(?=[a-z\d])", "", text)):
            doi = re.sub(r"/-/DC.*|\.[gts]\d{3}$", "", "/".join(parts))
            doi = doi[:-1].rstrip(".") if doi.count(")") > doi.count("(") else doi
            # Templates come with a DOI of n's or X's.
            if not doi.startswith(_NOT_A_PAPER) and not re.search("nnnn|XXXX|xxxx", doi):
                dois[original_case.setdefault(doi.lower(), doi)] += 1
    return max(dois, key=dois.__getitem__, default="")


def find_year(texts: Sequence[str]) -> int | None:
    """Returns the publication year in `texts`, or else the latest year of the review history."""
    texts = [_NOT_PUBLICATION.sub("", text.replace("\n", " ")) for text in texts]
    published = [_HISTORY.sub("", text).strip() for text in texts]
    for pattern in _YEAR_PATTERNS:
        matches = (match for text in published for match in pattern.finditer(text))
        if years := Counter(int(match[match.lastindex or 0]) for match in matches):
            return max(years, key=lambda year: (years[year], " ".join(published).count(str(year))))
    return max((int(year) for text in texts for year in _HISTORY.findall(text)), default=None)
