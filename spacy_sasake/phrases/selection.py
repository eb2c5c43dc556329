"""Selects each Doc's keyphrase list from scored candidate phrases."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..annotations.array_types import Array
from ..annotations.keyphrases import Keyphrase
from ..text.array_ops import match_sorted_values, scatter_max
from ..text.word_classes import CONTENT
from .acronyms import AcronymLinks, find_definitions
from .analysed_text import AnalysedText
from .candidates import MAX_WORDS, Phrases, count_span_words
from .controls import Controls
from .default_list import ListRatios, add_title_subject, choose_distinct_phrases
from .keys import build_span_key
from .normal_forms import build_phrase_key, hash_phrases, normalize_phrase
from .quality import find_enclosing_terms, find_vague_phrases
from .redundancy import RankedPhrase, filter_deep_nesting, filter_fragments, rerank_for_diversity
from .statistics import PhraseStatistics

# Scores differ in their last bits with the batch. Rounding lets position break such ties.
_SCORE_DIGITS = 5
_COMPARED_MENTIONS = 200
_MAX_TITLE_WORDS = 40
# A common word, such as "performance", needs this score: in the default list, and with `top_n`.
_MIN_COMMON_DEFAULT, _MIN_COMMON_TOP_N = 0.2, 0.05


class ScoredPhrases(NamedTuple):
    """Each Doc's phrases with their scores. Only `is_eligible` ones are listed by default.

    `acronyms` is the acronym table that scoring built for `phrases`; if None, selection builds
    it. The tagger also sets `is_trusted_term`, `is_common_word` and the `passages` that it scored.
    """

    text: AnalysedText
    phrases: Phrases
    scores: Array
    is_eligible: Array
    acronyms: AcronymLinks | None = None
    is_trusted_term: Array | None = None
    passages: PhraseStatistics | None = None
    is_common_word: Array | None = None
    word_states: Array | None = None  # (words, width), from a tagger that labels spans


class PhraseSelector:
    """Applies `controls` and, with `apply_quality_rules`, the rules on phrase quality.

    `get_default_length` maps a Doc's descending scores to its list length when `top_n` is unset.
    With `keep_heads`, the end of a higher-ranked phrase is not filtered as a fragment. With
    `list_ratios`, the default list is chosen as a set, by `default_list`.
    """

    def __init__(
        self,
        controls: Controls,
        *,
        language: str,
        apply_quality_rules: bool,
        keep_heads: bool,
        get_default_length: Callable[[Array], int],
        list_ratios: ListRatios | None = None,
    ) -> None:
        self.controls = controls
        self._language = language
        self._applies_rules = apply_quality_rules
        # Phrases of a user's vocabulary are never filtered as vague or redundant.
        self._filters_phrases = apply_quality_rules and controls.vocabulary is None
        self._is_default = controls.top_n is None and controls.min_score is None
        self._keep_heads = keep_heads
        self._get_default_length = get_default_length
        self._list_ratios = list_ratios if self._filters_phrases else None
        self._stop_hashes = np.unique(hash_phrases(controls.stop_phrases, language))
        self._vocabulary_hashes = np.unique(hash_phrases(controls.vocabulary or (), language))

    def select_keyphrases(self, scored: ScoredPhrases) -> list[list[Keyphrase]]:
        """Returns each Doc's keyphrases, best first, with mentions as token indices."""
        text, phrases = scored.text, scored.phrases
        scores, selected = self._find_eligible(scored)
        ranked = selected[np.lexsort((-scores[selected], phrases.group_ids[selected]))]
        if not self._applies_rules:
            acronyms = AcronymLinks(phrases, ())
        else:
            acronyms = scored.acronyms or AcronymLinks(phrases, find_definitions(text, phrases))
            if text.acronym_words:
                by_doc = [ranked[doc_slice] for doc_slice in _slice_by_doc(scored, ranked)]
                acronyms = acronyms.link_undefined_acronyms(text, by_doc)
        ranked = ranked[self._match_controls(scored, ranked, scores[ranked], acronyms.long_forms)]
        if acronyms.short_forms:
            # An acronym and its long form are listed once, as whichever scores higher.
            ranked = ranked[np.sort(np.unique(acronyms.long_forms[ranked], return_index=True)[1])]
        return [
            self._build_list(text, acronyms, ranked[doc_slice], scores[ranked[doc_slice]])
            for doc_slice in _slice_by_doc(scored, ranked)
        ]

    def _find_eligible(self, scored: ScoredPhrases) -> tuple[Array, Array]:
        """Returns the scores of all phrases and the indices of the eligible ones."""
        text, phrases = scored.text, scored.phrases
        scores = scored.scores.astype(float).round(_SCORE_DIGITS)
        is_eligible = scored.is_eligible.copy()
        if self.controls.vocabulary is not None:
            is_eligible |= self._match_hashes(scored, self._vocabulary_hashes)
        if not self._filters_phrases or not len(phrases):
            return scores, is_eligible.nonzero()[0]
        if scored.is_common_word is not None:
            minimum = _MIN_COMMON_DEFAULT if self._is_default else _MIN_COMMON_TOP_N
            is_eligible &= ~scored.is_common_word | (scores >= minimum)
        # An enclosing term replaces its fragments and inherits their highest score.
        fragments, terms = find_enclosing_terms(text, phrases)
        if len(fragments):
            np.maximum.at(scores, terms, scores[fragments] * is_eligible[fragments])
            is_eligible[terms[is_eligible[fragments]]] = True
            is_eligible[fragments] = False
        selected = is_eligible.nonzero()[0]
        is_vague = find_vague_phrases(text, phrases, selected, scored.is_trusted_term)
        return scores, selected[~is_vague]

    def _match_controls(
        self, scored: ScoredPhrases, ranked: Array, scores: Array, long_forms: Array
    ) -> Array:
        text, phrases, controls = scored.text, scored.phrases, self.controls
        is_allowed = scores >= (controls.min_score or 0.0)
        if not self._applies_rules or (controls.min_words, controls.max_words) != (1, MAX_WORDS):
            lengths = count_span_words(text, phrases.first_starts, phrases.first_ends)[ranked]
            is_allowed &= (controls.min_words <= lengths) & (lengths <= controls.max_words)
        if len(self._stop_hashes):
            is_banned = self._match_hashes(scored, self._stop_hashes)
            is_allowed &= scatter_max(long_forms, is_banned, len(phrases))[long_forms[ranked]] == 0
        if controls.vocabulary is not None:
            is_allowed &= self._match_hashes(scored, self._vocabulary_hashes)[ranked]
        return is_allowed

    def _match_hashes(self, scored: ScoredPhrases, sorted_hashes: Array) -> Array:
        text, phrases = scored.text, scored.phrases
        hashes = phrases.hashes
        if self._applies_rules and text.terms.full_stop_words:
            hashes = text.hash_normalized_spans(phrases.first_starts, phrases.first_ends)
        return match_sorted_values(hashes, sorted_hashes)

    def _iter_entries(
        self, text: AnalysedText, acronyms: AcronymLinks, ranked: Array, scores: Array
    ) -> Iterator[RankedPhrase]:
        keys: set[str] = set()
        for phrase, score in zip(ranked.tolist(), scores.tolist(), strict=True):
            long = acronyms.long_forms.item(phrase)
            mentions = _order_mentions(text, acronyms.get_mentions(phrase, long))
            key = surface_key = self._build_key(text, *mentions[0])
            if long in acronyms.short_forms:
                if phrase != long:
                    expanded = _order_mentions(text, acronyms.get_mentions(long, long))
                    key, mentions = self._build_key(text, *expanded[0]), mentions + expanded
                for short in acronyms.short_forms[long]:
                    mentions += acronyms.get_mentions(short, long) if short != phrase else []
            if key not in keys or not self._applies_rules:
                keys.add(key)
                yield RankedPhrase(key, score, mentions, tuple(surface_key.split()))

    def _build_key(self, text: AnalysedText, start: int, end: int) -> str:
        if self._language == "en":
            return build_span_key(text, start, end)
        form = normalize_phrase(text.get_span_text(start, end), self._language)
        return build_phrase_key(form, self._language)

    def _build_list(
        self, text: AnalysedText, acronyms: AcronymLinks, ranked: Array, scores: Array
    ) -> list[Keyphrase]:
        controls, entries = self.controls, self._iter_entries(text, acronyms, ranked, scores)
        length = (
            self._get_default_length(scores) if self._is_default else controls.top_n or len(scores)
        )
        if controls.diversity:
            entries = rerank_for_diversity(entries, controls.diversity)
        if self._filters_phrases:
            entries = filter_deep_nesting(filter_fragments(entries, self._keep_heads))
        if self._is_default and self._list_ratios is not None and len(ranked):
            starts = acronyms.phrases.first_starts[ranked]
            title = _find_title(text, starts.item(0))
            in_title = starts < title.stop
            ratios = self._list_ratios.relax_for_title() if in_title.all() else self._list_ratios
            selected = choose_distinct_phrases(entries, length, ratios)
            title_entries = self._iter_entries(text, acronyms, ranked[in_title], scores[in_title])
            title_words = (text.kinds[title] == CONTENT).nonzero()[0] + title.start
            selected = add_title_subject(selected, title_entries, set(title_words.tolist()))
        else:
            selected = list(islice(entries, min(length, len(scores))))
        selected.sort(key=lambda entry: -entry.score)
        get_token = text.words.token_indices.item
        return [
            Keyphrase(key, score, [(get_token(i), get_token(j - 1) + 1) for i, j in spans])
            for key, score, spans, _ in selected
        ]


def _slice_by_doc(scored: ScoredPhrases, ranked: Array) -> list[slice]:
    words = scored.text.words
    return words.split_by_doc(words.doc_word_offsets[scored.phrases.group_ids[ranked]])


def _find_title(text: AnalysedText, word: int) -> slice:
    """Returns the words of the first sentence of the Doc of `word`; none if it is too long."""
    start = text.words.doc_word_offsets.item(text.words.doc_ids.item(word))
    end = int(text.sentence_ids.searchsorted(text.sentence_ids[start], "right"))
    return slice(start, end if end - start <= _MAX_TITLE_WORDS else start)


def _order_mentions(text: AnalysedText, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Moves to the front the well-formed mention with the most common text and fewest capitals."""
    if len(spans) == 1:
        return spans
    texts = [text.get_span_text(start, end) for start, end in spans[:_COMPARED_MENTIONS]]
    if texts.count(texts[0]) == len(texts):
        return spans
    exact_counts: dict[str, int] = {}
    lower_counts: dict[str, int] = {}
    for surface in texts:
        exact_counts[surface] = exact_counts.get(surface, 0) + 1
        lower_counts[surface.lower()] = lower_counts.get(surface.lower(), 0) + 1

    def compute_sort_key(surface: str) -> tuple[bool, int, int, int]:
        is_malformed = not surface.isprintable() or surface[-1] == "."
        capital_count = 0 if surface.islower() else sum(map(str.isupper, surface))
        return is_malformed, -lower_counts[surface.lower()], -exact_counts[surface], capital_count

    spans.insert(0, spans.pop(texts.index(min(exact_counts, key=compute_sort_key))))
    return spans
