"""Assigns each phrase of a collection a term, which identifies its topic."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain

from . import acronyms
from .acronyms import is_expanded_acronym, normalize_acronym
from .letter_case import split_by_case
from .records import Phrase, Record
from .spelling import build_key, normalize_spelling

# A phrase's text, and the normalized spelling of its key.
Wording = tuple[str, str]


class TermIndex:
    """Groups phrases by spelling, splits groups by letter case, then joins acronyms to long forms.

    Attributes:
        by_paper: for each paper, the term of each of its phrases.
        keys: each term's readable key. No two terms share one.
    """

    def __init__(self, papers: Sequence[Record]) -> None:
        normalize = cache(normalize_spelling)
        phrase_counts = Counter(chain.from_iterable(map(_get_phrases, papers)))
        wordings = {
            p: (p.key if is_expanded_acronym(p.text, p.key) else p.text, normalize(p.key))
            for p in phrase_counts
        }
        wording_counts: Counter[Wording] = Counter()
        key_counts: Counter[str] = Counter()
        for phrase, count in phrase_counts.items():
            wording_counts[wordings[phrase]] += count
            key_counts[phrase.key] += count
        defined = [
            ((acronym, normalize(acronym.removesuffix("s"))), phrase)
            for acronym, phrase in acronyms.find_definitions(phrase_counts)
        ]
        for wording, phrase in defined:
            wording_counts[wording] += phrase_counts[phrase]
        self._terms = _group_wordings(wording_counts, {spelling for (_, spelling), _ in defined})

        by_frequency = sorted(sorted(key_counts, reverse=True), key=key_counts.__getitem__)
        self.keys = {term: term for term in self._terms.values()}
        self.keys.update((normalize(key), key) for key in by_frequency)
        # A term that was split off by its case is named in that case.
        cased = [w for w, t in self._terms.items() if t != t.lower() and not w[0].islower()]
        for wording in sorted(cased, key=lambda wording: (wording_counts[wording], wording)):
            self.keys[self._terms[wording]] = wording[0]

        definitions: dict[str, Counter[str]] = defaultdict(Counter)
        for wording, phrase in defined:
            long_form = self._terms[wordings[phrase]]
            definitions[self._terms[wording]][long_form] += phrase_counts[phrase]
        replacements = acronyms.merge_long_forms(definitions, self.keys)
        self._terms = {w: replacements.get(term, term) for w, term in self._terms.items()}
        self._definitions: dict[str, Counter[str]] = defaultdict(Counter)
        for acronym, long_forms in definitions.items():
            for long_form, count in long_forms.items():
                self._definitions[acronym][replacements.get(long_form, long_form)] += count

        terms = {phrase: self._terms[wording] for phrase, wording in wordings.items()}
        self.by_paper = [[terms[phrase] for phrase in _get_phrases(paper)] for paper in papers]
        acronyms.expand_acronyms(papers, self.by_paper, self._definitions)

    def find_terms(self, phrases: Iterable[str]) -> set[str]:
        """Returns the terms that match `phrases`. An acronym matches its long forms too."""
        terms = set(chain.from_iterable(self.match_phrases(phrases).values()))
        return terms.union(*map(self.get_long_forms, terms))

    def match_phrases(self, phrases: Iterable[str]) -> dict[str, list[str]]:
        """Maps each phrase to the terms that have it as a wording or key."""
        spellings = {phrase: _normalize_text(phrase) for phrase in phrases}
        matches: dict[str, list[Wording]] = {spelling: [] for spelling in spellings.values()}
        for wording in self._terms if matches else ():
            for spelling in matches.keys() & {wording[1], _normalize_text(wording[0])}:
                matches[spelling].append(wording)
        terms = {}
        for phrase, spelling in spellings.items():
            # "tin" does not match TiN if the collection has both.
            counts = dict.fromkeys([phrase, *(text for text, _ in matches[spelling])], 1)
            classes = split_by_case(spelling, counts, is_defined=False)
            same_case = [w for w in matches[spelling] if classes[w[0]] == classes[phrase]]
            terms[phrase] = sorted({self._terms[w] for w in same_case or matches[spelling]})
        return terms

    def get_long_forms(self, term: str) -> Counter[str]:
        """Returns the number of papers that define the acronym `term` as each long form."""
        return self._definitions.get(term, Counter())

    def get_meaning(self, term: str) -> str:
        """Returns the most common long form of `term`, or `term` if it is no defined acronym."""
        long_forms = self.get_long_forms(term)
        return max(sorted(long_forms), key=long_forms.__getitem__, default=term)


def _get_phrases(paper: Record) -> Sequence[Phrase]:
    """Returns the phrases, capitalized if an all-caps title makes upper case uninformative."""
    if " " not in paper.title or not paper.title.isupper():
        return paper.phrases
    return [
        p._replace(text=p.text.capitalize()) if len(p.text) > 2 and p.text.isupper() else p
        for p in paper.phrases
    ]


def _normalize_text(text: str) -> str:
    return normalize_spelling(build_key(text))


def _group_wordings(counts: Mapping[Wording, int], defined: set[str]) -> dict[Wording, str]:
    # One text can have two keys: a capitalized plural is keyed as a name. The most common wins.
    by_frequency = sorted(sorted(counts), key=counts.__getitem__)
    spellings = {
        text.lower(): spelling for text, spelling in by_frequency if not normalize_acronym(text)
    }
    groups: dict[str, list[Wording]] = defaultdict(list)
    for wording in by_frequency:
        text, spelling = wording
        groups[spelling if normalize_acronym(text) else spellings[text.lower()]].append(wording)
    terms = {}
    for term, wordings in groups.items():
        if len(wordings) == 1:
            terms[wordings[0]] = term
            continue
        text_counts = {wording[0]: counts[wording] for wording in wordings}
        split_terms = split_by_case(term, text_counts, is_defined=term in defined)
        terms |= {wording: split_terms[wording[0]] for wording in wordings}
    return terms
