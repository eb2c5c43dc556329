"""Detects duplicate records by DOI, title, year and keyphrase overlap."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote

from networkx.utils import UnionFind

from .records import Record
from .spelling import get_content_words, normalize_spelling

_DOI = re.compile(r"10\.\d+(?:\.\d+)*/\S+")
_TAG = re.compile(r"</?[a-z]+>")
# With the signs of C++, C# and CD4+.
_TITLE_WORD = re.compile(r"[^\W_]+[+#]*|&")
# Databases append a translation or a note: "Title; [Título]", "Title. [Review] [23 refs]".
_BRACKETED_SUFFIX = re.compile(r"(?<=[\s;.])\[")
_SUBTITLE = re.compile(r"[:?.] | [-–—] ")
# Different papers share titles such as "Editorial" and "Letter to the editor".
_SHORT_TITLE_LETTERS, _GENERIC_TITLE_WORDS = 16, 3
# Chapters may carry their book's title, which is seldom as long as this.
_SPECIFIC_TITLE_WORDS = 7
# The maximum difference in years between a preprint and its article.
_MAX_YEAR_GAP = 2
_MIN_TITLE_SIMILARITY = 0.8
# Keeps the cost linear when thousands of papers share a title or DOI.
_MAX_CANDIDATES = 8

_normalize_word = lru_cache(2**16)(normalize_spelling)


@dataclass(slots=True)
class _Identity:
    """A record with its normalized DOI and titles. `short_title` omits a bracketed suffix."""

    index: int
    record: Record
    doi: str
    year: int | None
    title: str
    short_title: str


def group_duplicate_records(records: Sequence[Record]) -> list[list[int]]:
    """Returns each paper's indices in `records`, most mentions first. Papers keep input order."""
    papers: UnionFind[int] = UnionFind()
    buckets: dict[int, list[_Identity]] = defaultdict(list)
    # Most mentions first: a title-only record would otherwise connect all papers with its title.
    order = sorted(range(len(records)), key=lambda index: -records[index].mention_count)
    for index in order:
        identity, bucket_keys = _identify_record(index, records[index])
        for bucket in (buckets[key] for key in bucket_keys):
            candidates = bucket[-_MAX_CANDIDATES:]
            if any(papers[other.index] == papers[index] for other in candidates):
                continue
            match = next((other for other in candidates if _is_same_paper(other, identity)), None)
            if match is None:
                bucket.append(identity)
            else:
                papers.union(index, match.index)
                match.doi, match.year = match.doi or identity.doi, match.year or identity.year
    groups: dict[int, list[int]] = {papers[index]: [] for index in range(len(records))}
    for index in order:
        groups[papers[index]].append(index)
    return list(groups.values())


def parse_bare_doi(text: str) -> str:
    """Returns the DOI in `text` without a prefix such as a resolver URL, or "" if it has none."""
    match = _DOI.search(unquote(text))
    return match[0].rstrip(".,;") if match else ""


def _identify_record(index: int, record: Record) -> tuple[_Identity, list[int]]:
    """Returns the identity and its bucket keys. Only records that share a bucket are compared."""
    doi, title = parse_bare_doi(record.doi).lower(), _normalize_title(record.title)
    text = _BRACKETED_SUFFIX.split(record.title, 1)[0] if "]" in record.title[-3:] else record.title
    short_title = title if text == record.title else _normalize_title(text)
    main_text = _SUBTITLE.split(text, 1)[0]
    main_title = short_title if main_text == text else _normalize_title(main_text)
    names = [name for name in dict.fromkeys([doi, short_title, main_title]) if name]
    # Exact copies share a small bucket even when their title's bucket exceeds `_MAX_CANDIDATES`.
    exact = [hash((title or doi, *(phrase.key for phrase in record.phrases)))] if names else []
    identity = _Identity(index, record, doi, record.year, title, short_title)
    return identity, [*exact, *map(hash, names)]


def _normalize_title(title: str) -> str:
    text = _TAG.sub("", unicodedata.normalize("NFKC", title).lower())
    return "".join(map(_normalize_word, _TITLE_WORD.findall(text)))


def _is_same_paper(one: _Identity, other: _Identity) -> bool:
    """The weaker the match of DOI, title and year, the more keyphrase words must agree.

    Of different papers on one subject, 23% have a containment of 0.5 and 4% of 0.7; 1% have a Dice
    coefficient of 0.6 and none of 0.8. A truncated abstract keeps a containment of 0.5 in 96%.
    """
    has_same_doi = bool(one.doi) and one.doi == other.doi
    has_two_dois = bool(one.doi and other.doi) and not has_same_doi
    year_gap = abs(one.year - other.year) if one.year and other.year and not has_same_doi else 0
    has_conflict = has_two_dois or year_gap > 0
    has_same_title = one.title in (other.title, other.short_title) or other.title == one.short_title
    if not (has_same_doi or has_same_title):
        # One database drops the subtitle that another keeps.
        is_prefix = one.title.startswith(other.title) or other.title.startswith(one.title)
        if has_conflict or not (is_prefix or one.short_title == other.short_title):
            return False
    if len(one.short_title) < _SHORT_TITLE_LETTERS and has_conflict:
        return False

    smaller, larger = sorted((_get_abstract_words(x.record) for x in (one, other)), key=len)
    containment = len(smaller & larger) / len(smaller) if smaller else 0
    dice = _compute_dice(smaller, larger)
    if not (has_same_doi or has_same_title):
        return dice >= 0.6
    # A book's chapters, or a supplement's abstracts, may all carry its DOI.
    if not (has_same_title or _is_similar_title(one.short_title, other.short_title)):
        return dice >= 0.8

    word_count = max(
        sum(len(word) > 1 for word in get_content_words(x.record.title)) for x in (one, other)
    )
    if word_count <= _GENERIC_TITLE_WORDS:
        if not smaller:
            return not has_conflict
        return containment >= 0.7 if has_same_doi else dice >= (0.8 if has_conflict else 0.6)
    if not smaller:
        return year_gap <= _MAX_YEAR_GAP
    is_certain = word_count >= _SPECIFIC_TITLE_WORDS and not has_two_dois
    return containment >= (0.2 if is_certain else 0.5)


def _get_abstract_words(record: Record) -> set[str]:
    """Returns the content words of the keyphrases that occur outside the title."""
    phrases = (phrase for phrase in record.phrases if not phrase.is_title_only)
    return get_content_words(" ".join(f"{phrase.key} {phrase.text}" for phrase in phrases))


def _is_similar_title(one: str, other: str) -> bool:
    """Whether one title contains the other, or their character trigrams nearly agree."""
    trigrams = ({text[i : i + 3] for i in range(len(text))} for text in (one, other))
    return one in other or other in one or _compute_dice(*trigrams) >= _MIN_TITLE_SIMILARITY


def _compute_dice(first: set[str], second: set[str]) -> float:
    return 2 * len(first & second) / (len(first) + len(second)) if first and second else 0
