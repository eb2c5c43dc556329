"""Sets, reads and aligns the gold keyphrase annotations of a Doc."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, compress

import numpy as np
from spacy.tokens import Doc, Span, SpanGroup

from ..annotations.array_types import Array
from ..annotations.keyphrases import GOLD_SPANS_KEY
from ..annotations.syntax import read_syntax
from ..text.array_ops import sum_over_spans
from ..text.batch_words import BatchWords
from .acronyms import score_acronym_match
from .analysed_text import AnalysedText
from .candidates import find_candidate_spans
from .normal_forms import hash_phrases

_BRACKETED = re.compile(r"(.*?[^\s(])(\s*)\(\s*([^()]*[^\s()])\s*\)s?((?:[\s-][^()]*)?)")
_ACRONYM = re.compile(r"(?![IVX]+$)(?=(?:[^A-Z]*[A-Z]){2})\S{2,12}")
_CAPITALS = re.compile(r"\b[A-Z]{2,}s?\b")
_MAX_KEYWORD_CHARACTERS = 200
_KEYWORD_LABEL = "KP"


def expand_keyword_forms(keywords: Iterable[str]) -> list[str]:
    """Returns the distinct `keywords`, splitting each "long form (ACRONYM)" into both forms."""
    return list(dict.fromkeys(chain.from_iterable(map(_split_keyword, keywords))))


def _split_keyword(keyword: str) -> list[str]:
    is_bracketed = "(" in keyword and len(keyword) <= _MAX_KEYWORD_CHARACTERS
    if not is_bracketed or not (match := _BRACKETED.fullmatch(keyword.strip())):
        return [keyword]
    outside, space, inside, rest = match.groups()
    # Without a space, the brackets are more often part of a name: Ca(OH)2, poly(NIPAM).
    if _ACRONYM.fullmatch(inside):
        is_pair = bool(space or score_acronym_match(inside, outside, "en"))
    else:
        is_pair = bool(_ACRONYM.fullmatch(outside)) and len(inside) > 2 * len(outside)
    # Some databases put keywords in lower case.
    if is_pair or score_acronym_match(inside.upper(), outside, "en") == 2:
        return [outside + rest, inside + rest]
    return [keyword]


def mark_keywords(docs: Sequence[Doc], keywords: Sequence[Sequence[str]]) -> int:
    """Sets each Doc's gold spans to all mentions of its `keywords`; returns how many occur.

    A keyword whose normal form does not occur is matched by its Porter stems, as scorers do.
    """
    words, language = BatchWords(docs), docs[0].lang_
    text = AnalysedText(words, list(map(read_syntax, docs)), language)
    starts, ends = find_candidate_spans(text)
    hashes, stems = text.hash_normalized_spans(starts, ends), text.hash_stems(starts, ends)
    is_acronym = sum_over_spans(text.homonym_marks, starts, ends) > 0
    firsts, lasts, match_count = words.token_indices[starts], words.token_indices[ends - 1], 0
    for doc, doc_keywords, rows in zip(docs, keywords, words.split_by_doc(starts), strict=True):
        by_keyword = list(map(_split_keyword, doc_keywords))
        forms = [form for variants in by_keyword for form in variants]
        matches = hashes[rows] == hash_phrases(forms, language)[:, None]
        if is_acronym[rows].any():
            has_capitals = np.array([bool(_CAPITALS.search(form)) for form in forms], bool)
            agrees = has_capitals[:, None] == is_acronym[rows]
            matches &= agrees | ~(matches & agrees).any(1, keepdims=True)
        if language == "en":
            stem_matches = stems[rows] == hash_phrases(forms, "porter")[:, None]
            matches |= stem_matches & ~matches.any(1, keepdims=True)
        is_gold = matches.any(0)
        tokens = zip(firsts[rows][is_gold].tolist(), lasts[rows][is_gold].tolist(), strict=True)
        spans = [Span(doc, first, last + 1, _KEYWORD_LABEL) for first, last in tokens]
        attrs = {"keywords": list(doc_keywords)}
        doc.spans[GOLD_SPANS_KEY] = SpanGroup(doc, name=GOLD_SPANS_KEY, attrs=attrs, spans=spans)
        keyword_ids = [index for index, variants in enumerate(by_keyword) for _ in variants]
        match_count += len(set(compress(keyword_ids, matches.any(1))))
    return match_count


def get_gold_keywords(doc: Doc, spans_key: str = GOLD_SPANS_KEY) -> list[str]:
    """Returns the stored keywords, including absent ones, or else the gold spans' texts."""
    gold = doc.spans[spans_key]
    return list(gold.attrs.get("keywords") or dict.fromkeys(span.text for span in gold))


def get_gold_label(span: Span, gold: SpanGroup) -> str:
    """Returns the label of `span` in `gold`, or "" if `mark_keywords` created it."""
    return "" if span.label_ == _KEYWORD_LABEL and "keywords" in gold.attrs else span.label_


def align_gold_spans(
    words: BatchWords, gold: Sequence[Iterable[Span]]
) -> tuple[Array, Array, Array]:
    """Returns the start and end word indices and the label IDs of `gold` spans.

    The spans may be tokenized differently from `words`.
    """
    rows = []
    for doc_id, (doc, spans) in enumerate(zip(words.docs, gold, strict=True)):
        for span in spans:
            aligned = doc.char_span(span.start_char, span.end_char, alignment_mode="expand")
            rows += [] if aligned is None else [(doc_id, aligned.start, aligned.end, span.label)]
    doc_ids, *tokens, label_ids = np.array(rows, np.uint64).view(np.int64).reshape(-1, 4).T
    starts, ends = (words.get_word_indices(doc_ids, column) for column in tokens)
    return starts[starts < ends], ends[starts < ends], label_ids[starts < ends]
