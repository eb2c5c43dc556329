"""`doc._.key_sentences`, computed on access from the Doc's words and stored keyphrases.

A sentence's score sums word weights (from frequency and keyphrase scores), adjusted for length and
position. Selection is greedy, and decays the weights of the words already covered.
"""

import heapq
import math
from collections import Counter
from collections.abc import Iterator, Sequence

from spacy.tokens import Doc, Span

from .keyphrases import get_keyphrases, read_keyphrases
from .sentences import find_sentence_bounds, has_final_punctuation

# No word list or stemmer is used, so that any language and any Vocab give the same result.
_MIN_LETTERS, _STEM_LETTERS = 4, 6
_PHRASE_BOOST = 1.0
# Multiplies a word's weight once a selected sentence contains it.
_REPEAT_DECAY = 0.7
# A score is divided by length ** exponent, with the length at least _MIN_LENGTH, and also by
# length / _MAX_LENGTH where that exceeds 1.
_LENGTH_EXPONENT, _MIN_LENGTH, _MAX_LENGTH = 0.5, 20, 50
# For a title, a heading or a row of a table.
_UNPUNCTUATED_FACTOR = 0.5
# The first sentence's bonus, and the sentence index at which it is halved.
_POSITION_BOOST, _POSITION_HALF_LIFE = 1.0, 30


def get_key_sentences(doc: Doc) -> list[Span] | None:
    """Returns every sentence that contains a word, best first; None if no extractor has run."""
    phrases = read_keyphrases(doc)
    if not phrases:
        return get_keyphrases(doc)  # None or empty
    tokens = [token.text for token in doc]
    stems = [token.lower()[:_STEM_LETTERS] for token in tokens]
    counts = Counter(stem for stem in stems if len(stem) >= _MIN_LETTERS and stem[0].isalpha())
    phrase_scores: dict[str, float] = {}
    max_score = max(phrase.score for _, phrase in phrases) or 1.0
    for span, phrase in phrases:
        for stem in stems[span.start : span.end]:
            if stem[0].isalnum() and (len(span) == 1 or len(stem) >= _MIN_LETTERS):
                phrase_scores[stem] = max(phrase_scores.get(stem, 0.0), phrase.score / max_score)
    weights = {
        stem: math.log1p(counts[stem] or 1) * (1 + _PHRASE_BOOST * phrase_scores.get(stem, 0.0))
        for stem in counts.keys() | phrase_scores.keys()
    }
    bounds = [
        (start, end)
        for start, end in find_sentence_bounds(doc, tokens)
        if any(stem[0].isalpha() for stem in stems[start:end])
    ]
    words = [[s for s in dict.fromkeys(stems[start:end]) if s in weights] for start, end in bounds]
    factors = [_compute_sentence_factor(i, tokens[slice(*pair)]) for i, pair in enumerate(bounds)]
    return [doc[slice(*bounds[index])] for index in _rank_sentences(words, factors, weights)]


def _compute_sentence_factor(index: int, sentence: Sequence[str]) -> float:
    length = len(sentence)
    position_factor = 1 + _POSITION_BOOST / (1 + index / _POSITION_HALF_LIFE)
    length_penalty = max(length, _MIN_LENGTH) ** _LENGTH_EXPONENT * max(length / _MAX_LENGTH, 1)
    punctuation_factor = 1 if has_final_punctuation(sentence) else _UNPUNCTUATED_FACTOR
    return position_factor / length_penalty * punctuation_factor


def _rank_sentences(
    words: Sequence[Sequence[str]], factors: Sequence[float], weights: dict[str, float]
) -> Iterator[int]:
    def build_entry(index: int) -> tuple[float, int]:
        return -factors[index] * sum(map(weights.__getitem__, words[index])), index

    heap = sorted(map(build_entry, range(len(words))))
    used: set[str] = set()
    while heap:
        # Scores only decrease, so a stale entry is updated when it reaches the top.
        updated = build_entry(heap[0][1])
        if updated != heap[0]:
            heapq.heapreplace(heap, updated)
            continue
        _, index = heapq.heappop(heap)
        yield index
        # Once for each word, which bounds how often a sentence goes stale.
        for word in set(words[index]) - used:
            weights[word] *= _REPEAT_DECAY
            used.add(word)
