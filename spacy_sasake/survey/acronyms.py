"""Resolves acronyms across a collection, from the papers that define them."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from networkx.utils import UnionFind

from ..lang.en.inflection import singularize_word
from ..lang.en.initials import WORD_PATTERN, compute_initials, is_subsequence
from ..lang.en.names import WELL_KNOWN_ACRONYMS
from ..lang.en.word_lists import parse_word_set
from .records import Phrase, Record
from .spelling import get_content_words

_ACRONYM = re.compile(r"[\w&-]{2,12}")
# If undefined, these keep their primary meaning: each maps to a substring of that long form's term.
_FIXED_MEANINGS = {
    acronym.lower(): singularize_word(WELL_KNOWN_ACRONYMS[acronym].split("|")[0])
    for acronym in parse_word_set("AIDS ATP CPU DNA GDP GPS GPU HIV MRI PCR RNA USA")
}

# An acronym of this many characters is unlikely to fit a long form by chance.
_DISTINCTIVE_LENGTH = 5
# Bounds the comparisons for one acronym or long form, so that the cost stays linear.
_MAX_CANDIDATES = 50
# Dirichlet prior, in words, that smooths a long form's word counts with the collection's.
_SMOOTHING_WORDS = 1500
_MIN_ODDS = 4
# The paper count, and the ratio of within-group to cross-group similarity, that indicate a
# meaning that no paper defines.
_MIN_OTHER_MEANING_PAPERS, _MIN_SIMILARITY_RATIO = 4, 10

# From an acronym's term to the number of papers that define it as each long form's term.
Definitions = Mapping[str, Counter[str]]


def normalize_acronym(text: str) -> str:
    """Returns the lower-cased letters of `text` if it is an acronym (SVMs, mRNA), or else ""."""
    if text.islower() or not _ACRONYM.fullmatch(text):
        return ""
    singular = text.removesuffix("s")
    capital_count = sum(map(str.isupper, singular))
    is_acronym = capital_count > 1 and 2 * capital_count >= sum(map(str.isalpha, singular))
    return "".join(WORD_PATTERN.findall(singular.lower())) if is_acronym else ""


def is_ordinary_word(text: str) -> bool:
    """Whether `text` is one word of letters, without the inner capitals of an acronym or name."""
    return text.isalpha() and text[1:].islower()


def is_expanded_acronym(acronym: str, key: str) -> bool:
    """Whether `key` is the long form of `acronym`, as it is when the paper defines it."""
    return len(key) > len(acronym) + 2 and bool(_ACRONYM.fullmatch(acronym))


def find_definitions(phrase_counts: Mapping[Phrase, int]) -> Iterator[tuple[str, Phrase]]:
    """Yields (acronym, phrase) for each phrase whose paper uses the acronym for its key.

    A phrase listed by its long form needs a mention of the acronym's length, not only its initials.
    """
    distinctive: dict[tuple[str, int], Counter[str]] = defaultdict(Counter)
    for phrase, count in phrase_counts.items():
        if len(normalize_acronym(phrase.text)) >= _DISTINCTIVE_LENGTH:
            distinctive[phrase.text[0].lower(), len(phrase.text)][phrase.text] += count
    candidates = {shape: _get_most_common(counts) for shape, counts in distinctive.items()}
    for phrase in phrase_counts:
        if is_expanded_acronym(phrase.text, phrase.key):
            yield phrase.text, phrase
        elif 2 * phrase.min_mention_length <= len(phrase.text):
            same_shape = candidates.get((phrase.key[:1], phrase.min_mention_length), ())
            matches = (a for a in same_shape if is_subsequence(normalize_acronym(a), phrase.key))
            for acronym in _find_used_initials(phrase) or list(matches)[:1]:
                yield acronym, phrase


def _find_used_initials(phrase: Phrase) -> list[str]:
    """Returns the initials whose length is that of the shortest mention, less any plural s."""
    initials = sorted(map(str.upper, compute_initials(phrase.text) | compute_initials(phrase.key)))
    exact = [text for text in initials if len(text) == phrase.min_mention_length]
    return exact or [text for text in initials if len(text) == phrase.min_mention_length - 1]


def _get_most_common(counts: Mapping[str, int]) -> list[str]:
    return sorted(counts, key=lambda text: (-counts[text], text))[:_MAX_CANDIDATES]


def merge_long_forms(definitions: Definitions, keys: Mapping[str, str]) -> dict[str, str]:
    """Maps each long form in `definitions` to its most common variant. `keys` maps term to key."""
    groups: UnionFind[str] = UnionFind()
    totals: Counter[str] = Counter()
    for acronym, long_forms in definitions.items():
        totals.update(long_forms)
        distinct: list[str] = []
        for term in _get_most_common(long_forms):
            matches = (t for t in distinct if _is_variant_pair(keys[t], keys[term], acronym))
            if match := next(matches, None):
                groups.union(match, term)
            else:
                distinct.append(term)
    replacements: dict[str, str] = {}
    for group in groups.to_sets():
        replacements |= dict.fromkeys(group, _get_most_common({t: totals[t] for t in group})[0])
    return replacements


def _is_variant_pair(first: str, second: str, acronym: str) -> bool:
    """Whether two long forms of `acronym` differ only in word endings, or in an added word."""
    if len(acronym) >= _DISTINCTIVE_LENGTH and not acronym.isalpha():
        return True  # A name such as COVID-19 has one meaning, whatever its long form.
    shorter, longer = sorted((get_content_words(first), get_content_words(second)), key=len)
    if len(shorter) < len(longer) and (len(shorter) < 2 or len(acronym) < 3):
        return False
    pairs = [(shorter, longer)] + [(longer, shorter)] * (len(shorter) == len(longer))
    return all(
        any(word[: max(5, len(word) - 3)] in candidate for candidate in candidates)
        for words, candidates in pairs
        for word in words
    )


def expand_acronyms(
    papers: Sequence[Record], terms: list[list[str]], definitions: Definitions
) -> None:
    """Replaces undefined acronyms in `terms` (one per phrase of each paper) by their long forms.

    An acronym takes the collection's meaning unless there is evidence of another. Between several
    meanings, naive Bayes picks the one whose papers have this paper's words, or none.
    """
    undefined: dict[str, list[int]] = defaultdict(list)
    for row, paper_terms in enumerate(terms):
        for acronym in definitions.keys() & paper_terms:
            undefined[acronym].append(row)
    if not undefined:
        return
    model = _ContextModel(papers, terms, {t for name in undefined for t in definitions[name]})
    for acronym, rows in sorted(undefined.items()):
        letters = acronym.lower()
        required = _FIXED_MEANINGS.get(letters, "")
        meanings = {term: count for term, count in definitions[acronym].items() if required in term}
        meanings = {term: meanings[term] for term in _get_most_common(meanings)}
        contexts_by_meaning: dict[str, dict[int, set[str]]] = defaultdict(dict)
        for row in rows if meanings else ():
            words = _get_context(papers[row]) - {letters, f"{letters}s"}
            if listed := [term for term in terms[row] if term in meanings]:
                terms[row] = [listed[0] if term == acronym else term for term in terms[row]]
            elif not _has_other_long_form(papers[row], letters):
                contexts_by_meaning[model.choose_meaning(words, meanings)][row] = words
        contexts_by_meaning.pop("", None)
        for meaning, row_contexts in contexts_by_meaning.items():
            is_short = len(letters) < _DISTINCTIVE_LENGTH
            if is_short and model.is_other_meaning(list(row_contexts.values()), meaning):
                continue
            for row, words in row_contexts.items():
                # Two letters have so many meanings that an unrelated paper is evidence enough.
                if len(letters) > 2 or model.has_shared_word(words, meaning):
                    terms[row] = [meaning if term == acronym else term for term in terms[row]]


def _has_other_long_form(paper: Record, letters: str) -> bool:
    """Whether a keyphrase has these initials, which two letters too often match by chance."""
    initials = ("".join(word[0] for word in phrase.key.split()) for phrase in paper.phrases)
    return 2 < len(letters) < _DISTINCTIVE_LENGTH and letters in initials


def _get_context(paper: Record) -> set[str]:
    return get_content_words(" ".join([paper.title, *(phrase.key for phrase in paper.phrases)]))


class _ContextModel:
    """Word counts of the papers that have each long form, and of all papers."""

    def __init__(
        self, papers: Sequence[Record], terms: Sequence[list[str]], long_forms: set[str]
    ) -> None:
        self._word_counts: Counter[str] = Counter()
        self._term_words: dict[str, Counter[str]] = defaultdict(Counter)
        self._paper_counts: Counter[str] = Counter()
        for paper, paper_terms in zip(papers, terms, strict=True):
            words = _get_context(paper)
            self._word_counts.update(words)
            for term in long_forms.intersection(paper_terms):
                self._term_words[term].update(words)
                self._paper_counts[term] += 1
        self._paper_count = len(papers)
        self._token_count = self._word_counts.total()
        self._term_sizes = {term: words.total() for term, words in self._term_words.items()}

    def choose_meaning(self, words: set[str], meanings: Mapping[str, int]) -> str:
        """Returns the long form whose odds given `words` are `_MIN_ODDS` times the rest, or ""."""
        if len(meanings) == 1:
            return next(iter(meanings))
        odds = {term: count * self._compute_odds(words, term) for term, count in meanings.items()}
        best = max(odds, key=odds.__getitem__)
        return best if odds.pop(best) >= _MIN_ODDS * sum(odds.values()) else ""

    def has_shared_word(self, words: Iterable[str], term: str) -> bool:
        return not self._term_words[term].keys().isdisjoint(words)

    def is_other_meaning(self, contexts: Sequence[set[str]], term: str) -> bool:
        """Whether these papers share far more words with each other than with those of `term`."""
        if len(contexts) < _MIN_OTHER_MEANING_PAPERS:
            return False
        counts = Counter(word for words in contexts for word in words)
        within = across = 0.0
        for word, count in sorted(counts.items()):
            weight = count * math.log(1 + self._paper_count / self._word_counts[word])
            within += weight * (count - 1) / (len(contexts) - 1)
            across += weight * self._term_words[term][word] / self._paper_counts[term]
        return within > _MIN_SIMILARITY_RATIO * across

    def _compute_odds(self, words: set[str], term: str) -> float:
        """Likelihood ratio of `words` in the papers of `term` to all papers, at least 1."""
        smoothing = min(_SMOOTHING_WORDS, self._token_count / 4 + 1)
        counts, size = self._term_words[term], self._term_sizes[term] + smoothing
        evidence = math.fsum(
            math.log((counts[word] * self._token_count / frequency + smoothing) / size)
            for word in words
            if (frequency := self._word_counts[word]) > 1
        )
        return math.exp(min(max(evidence, 0), 100))
