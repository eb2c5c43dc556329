"""Assigns terms to keyphrases and author keywords, with stop phrases and a thesaurus applied."""

import re
from collections.abc import Mapping, Sequence
from functools import cache

from ..lang.en.initials import is_subsequence
from .acronyms import normalize_acronym
from .options import SurveyOptions
from .records import Phrase, Record
from .spelling import build_key, normalize_spelling
from .terms import TermIndex

_DEFINITION = re.compile(r"([^()]+?) ?\(([^()]+)\)")
_POSSESSIVE = re.compile(r"['’]s\b")


class TopicTerms:
    """The terms of `papers`. Author keywords take part only if `with_keywords` is true.

    Attributes:
        keyphrases: for each paper, the term of each remaining phrase, by the phrase's index.
        keywords: the same for its author keywords, whose phrases `parse_keyword` returns.
        keys: each term's readable key.
        labels: the thesaurus's labels and replacements for each term, the term's name first.
        unused_labels: the thesaurus's labels that match no term.
    """

    def __init__(
        self, papers: Sequence[Record], options: SurveyOptions, *, with_keywords: bool
    ) -> None:
        self.parse_keyword = cache(_parse_keyword)
        extended = [
            paper._replace(phrases=(*paper.phrases, *map(self.parse_keyword, paper.keywords)))
            if with_keywords
            else paper
            for paper in papers
        ]
        index = TermIndex(extended)
        self.keys = index.keys
        self.labels: dict[str, list[str]] = {}
        self.unused_labels: list[str] = []
        replacements = self._resolve_thesaurus(index, options.thesaurus)
        stop_terms = index.find_terms(options.stop_phrases)
        self.keyphrases: list[dict[int, str]] = []
        self.keywords: list[dict[int, str]] = []
        for paper, terms in zip(papers, index.by_paper, strict=True):
            if replacements or stop_terms:
                terms = ["" if t in stop_terms else replacements.get(t, t) for t in terms]
            kept = [(i, term) for i, term in enumerate(terms) if term and term not in stop_terms]
            end = len(paper.phrases)
            self.keyphrases.append(
                dict([entry for entry in kept if entry[0] < end][: options.top_n])
            )
            self.keywords.append({i - end: term for i, term in kept if i >= end})

    def _resolve_thesaurus(self, index: TermIndex, thesaurus: Mapping[str, str]) -> dict[str, str]:
        """Maps each replaced term to its final term, or to "" if it is dropped."""
        matches = index.match_phrases({*thesaurus, *thesaurus.values()} - {""})
        replacements: dict[str, str] = {}
        names: dict[str, str] = {}
        labelled: list[tuple[str, str]] = []
        for label, replacement in thesaurus.items():
            target = ""
            if replacement:
                key = build_key(replacement)
                terms = matches[replacement] or [normalize_spelling(key)]
                target = index.get_meaning(terms[0])
                self.keys.setdefault(target, key)
                names.setdefault(target, replacement)
                replacements |= {term: target for term in terms[:1] if term != target}
                labelled.append((label, target))
            if not matches[label]:
                self.unused_labels.append(label)
            for term in matches[label]:
                # An acronym that is replaced by one of its long forms leaves the others alone.
                meaning = term if target in index.get_long_forms(term) else index.get_meaning(term)
                replacements |= dict.fromkeys({term, meaning} - {target}, target)
        resolved = {term: _follow_replacements(term, replacements) for term in replacements}
        for text, term in [
            *((name, t) for t, name in names.items() if t not in resolved),
            *labelled,
        ]:
            self.labels.setdefault(resolved.get(term, term), []).append(text)
        self.labels.pop("", None)
        return resolved


def _follow_replacements(term: str, replacements: Mapping[str, str]) -> str:
    visited = set()
    while term in replacements:
        if term in visited:
            raise ValueError(f"The thesaurus has a cycle of replacements that includes {term!r}.")
        visited.add(term)
        term = replacements[term]
    return term


def _parse_keyword(keyword: str) -> Phrase:
    """Converts an author keyword. "Internet of Things (IoT)" defines its acronym."""
    text = " ".join(keyword.split())
    if match := _DEFINITION.fullmatch(text):
        for long_form, acronym in (match.groups(), match.groups()[::-1]):
            letters = normalize_acronym(acronym)
            if (
                letters
                and len(long_form) > len(acronym)
                and is_subsequence(letters, long_form.lower())
            ):
                return Phrase(long_form, build_key(long_form), len(acronym), is_title_only=False)
    return Phrase(text, build_key(_POSSESSIVE.sub("", text)), len(text), is_title_only=False)
