"""Finds a paper's reference lists, which are excluded from the analysed text."""

import re
from collections.abc import Sequence
from enum import Enum, auto

_NUMBER = r"\W{0,3}(?:(?:\d{1,2}|[IVX]{1,5}|[A-Z])[.):]?\s)?\W{0,3}"
_HEADING = re.compile(
    rf"{_NUMBER}(?:(?:supplement\w+|additional|selected|cited|methods(?:-only)?|notes and) )?"
    r"(?:r ?e ?f ?e ?r ?e ?n ?c ?e(?: ?s)?(?: (?:and|&) \w+(?: reading)?| cited| list)?"
    r"|bibliogra(?:phy|phie|f[ií]a)|(?:works|literature) cited|literatur(?:e|verzeichnis)?"
    r"|r[eé]f[eé]r[eê]n(?:ces|cias|zen)|further reading)\W{0,3}",
    re.IGNORECASE,
)
_LATER_SECTION = re.compile(
    rf"{_NUMBER}(?:appendi(?:x|ces)|annex|supplement(?:ary|al)|supporting information|figure "
    r"(?:legends|captions)|(?:online |materials and )?methods\W*$)",
    re.IGNORECASE,
)
_ENTRY_NUMBER = re.compile(r"[\[(]\w{1,8}[\])]|\d{1,3}\.? [A-Z]")
_YEAR = re.compile(r"(?:19|20)\d\d(?<!\d{5})(?!\d)")
# "A. Smith", "Smith, A." and "Smith AB,".
_AUTHOR = re.compile(r"[A-Z](?:(?<!\w\w)\.[ -]?(?=[A-Z,;&(\d]|and )|(?<=[a-z] [A-Z])[A-Z]?[,.(])")
_SOURCE = re.compile(
    r"\d(?: ?[:,;] ?e?\d+ ?[-–—−] ?\d| ?\(\d{1,2}\)|[;:] ?e?\d|\) \d|, \d+ \("
    r"|(?<=\d{4})[a-z]?\)?\. [A-Z“\"])"
    r"|\b(?:pp?\. ?\d|pages \d|[Vv]ol\.|In:|In Proc|In [A-Z]{3}|Proceedings|Conference|Journal"
    r"|(?<=[a-z], )\d{4}\.|Press\b|arXiv|doi\b|[Ee]ds?\.|PubMed|CrossRef)"
)
_BYLINE = re.compile(r"(?:\W?\d{1,3}\W{0,2} )?[A-Z][^\s,]{1,30},? [A-Z](?:\.|[A-Z]?,|[a-z]+[.,] )")
_VERBS = {"is", "are", "was", "were", "be", "been", "has", "have", "had", "can", "may", "will"}
_VERBS |= {"would", "should", "used", "shows"}
# Pronouns and adverbs that imply a verb.
_VERBS |= {"we", "our", "this", "these", "that", "which", "it", "they", "there", "also"}
_VERBS |= {"We", "Our", "This", "These", "It", "They", "There"}
_MIN_ENTRIES = 3
# The maximum number of paragraphs, from figures or another column, inside a list.
_MAX_INTERRUPTION = 15


class _Kind(Enum):
    HEADING = auto()
    ENTRY = auto()
    SENTENCE = auto()  # short; between entries it is part of an entry or an annotation
    PROSE = auto()
    OTHER = auto()


def is_references_heading(text: str) -> bool:
    return len(text) < 60 and bool(_HEADING.fullmatch(text.strip()))


def has_verb(text: str) -> bool:
    """Whether `text` has a function word typical of sentences, but not of titles or addresses."""
    return not _VERBS.isdisjoint(text.split())


def find_references(paragraphs: Sequence[str]) -> set[int]:
    """Returns the indices of the `paragraphs` in reference lists, with or without a heading."""
    kinds = [_classify_paragraph(paragraph) for paragraph in paragraphs]
    is_under_heading = False
    for index, kind in enumerate(kinds):
        if kind is _Kind.SENTENCE:
            before, after = kinds[max(index - 2, 0) : index], kinds[index + 1 : index + 3]
            is_inside = _Kind.ENTRY in before and _Kind.ENTRY in after
            is_dated = is_under_heading and _YEAR.search(paragraphs[index])
            kinds[index] = _Kind.OTHER if is_inside or is_dated else _Kind.PROSE
        # An early heading is an entry in the table of contents.
        is_heading = kind is _Kind.HEADING and index > len(kinds) / 5
        is_under_heading = (is_under_heading or is_heading) and kinds[index] is not _Kind.PROSE
    excluded: set[int] = set()
    start = resume_limit = 0
    for end, kind in enumerate([*kinds, _Kind.PROSE]):
        if kind is _Kind.PROSE:
            indices = _find_list(range(start, end), paragraphs, kinds, start < resume_limit)
            if any(kinds[index] is _Kind.ENTRY for index in indices):
                resume_limit = end + _MAX_INTERRUPTION
            excluded.update(indices)
            start = end + 1
    return excluded


def _find_list(span: range, texts: Sequence[str], kinds: list[_Kind], is_resumed: bool) -> range:
    """Returns the list within the prose-free `span`. `is_resumed` marks a continued list."""
    heading = next((index for index in span if kinds[index] is _Kind.HEADING), None)
    entries = [index for index in span if kinds[index] is _Kind.ENTRY]
    # One paragraph may hold several entries.
    is_merged = any(len(_YEAR.findall(texts[index])) > _MIN_ENTRIES for index in entries)
    starts = entries[:1] if is_resumed or is_merged or len(entries) >= _MIN_ENTRIES else []
    if heading is not None:
        starts.append(heading)
    if not starts:
        return range(0)
    start = min(starts)
    fragments = {index for index in span if _is_possible_entry(texts[index])}.union(entries)
    end = max(fragments, default=start) + 1
    if end <= start + 1 and start == heading:
        # A heading without recognized entries starts a list only at the end of the document.
        return range(start, span.stop) if span.stop == len(texts) else range(0)
    while start != heading and start - 1 in fragments:
        start -= 1
    while end < span.stop and texts[end].rstrip().endswith("."):
        end += 1
    return range(start, end)


def _is_possible_entry(text: str) -> bool:
    is_numbered = _ENTRY_NUMBER.match(text) and "," in text
    return bool(is_numbered or _YEAR.search(text) or _SOURCE.search(text) or "http" in text)


def _classify_paragraph(text: str) -> _Kind:
    if is_references_heading(text):
        return _Kind.HEADING
    words = text.split()
    if len(words) < 15 and _LATER_SECTION.match(text) and not _YEAR.search(text):
        return _Kind.PROSE
    verb_count = sum(map(_VERBS.__contains__, words))
    if len(words) > 60 and verb_count * 14 > len(words):
        return _Kind.PROSE
    author_count, source_count = len(_AUTHOR.findall(text)), len(_SOURCE.findall(text))
    year_count = len(_YEAR.findall(text))
    cue_count = author_count + source_count + bool(_ENTRY_NUMBER.match(text))
    is_dense = cue_count >= max(2, len(words) / 15) and verb_count <= 1 + len(words) / 20
    has_entry_start = _BYLINE.match(text) and source_count and verb_count < 5
    if year_count and (is_dense or has_entry_start):
        return _Kind.ENTRY
    if (cue_count + year_count) * 15 > len(words) and verb_count < 3:
        return _Kind.OTHER
    if len(words) > 60 and (verb_count * 20 > len(words) or not (year_count and source_count)):
        return _Kind.PROSE
    if len(words) > 20 and verb_count * 10 > len(words) and year_count and not cue_count:
        return _Kind.PROSE
    is_sentence = len(words) > 3 and text.rstrip()[-1] in ".?!:" and not year_count
    if len(words) >= 30 or verb_count > 1 or (is_sentence and verb_count):
        return _Kind.SENTENCE
    return _Kind.OTHER
