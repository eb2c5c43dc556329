"""Statistics of candidate phrases that are computed from their own Doc or passage."""

from functools import cached_property

import numpy as np

from ..annotations.array_types import Array
from ..text.array_ops import scatter_max
from .acronyms import AcronymLinks, find_definitions
from .analysed_text import AnalysedText
from .candidates import Phrases, count_span_words, find_candidate_spans
from .noun_phrases import match_noun_phrases


class PhraseStatistics:
    """The candidates of consecutive groups of `lengths` words, each a Doc or a passage."""

    def __init__(self, text: AnalysedText, lengths: Array) -> None:
        self.text = text
        self.group_lengths = lengths
        self.word_group_ids = np.arange(len(lengths)).repeat(lengths)
        first_words = (lengths.cumsum() - lengths)[self.word_group_ids]
        self.word_positions = np.arange(len(text)) - first_words
        self.sentence_indices = text.sentence_ids - text.sentence_ids[first_words]
        starts, ends = find_candidate_spans(text)
        hashes, span_ids = text.hash_spans(starts, ends), text.compute_span_ids(starts, ends)
        self.phrases = Phrases(starts, ends, hashes, self.word_group_ids, span_ids)
        self.noun_phrases = match_noun_phrases(text, starts, ends)
        self.first_starts, self.first_ends = self.phrases.first_starts, self.phrases.first_ends
        self.is_noun_phrase = self.phrases.reduce_mention_sum(self.noun_phrases.is_match) > 0
        self.acronyms = AcronymLinks(self.phrases, find_definitions(text, self.phrases))
        self.long_forms = self.acronyms.long_forms

    @cached_property
    def word_counts(self) -> Array:
        return count_span_words(self.text, self.first_starts, self.first_ends)

    @cached_property
    def in_title(self) -> Array:
        """Whether each phrase occurs in its group's first sentence, usually the title."""
        return self.sentence_indices[self.first_starts] == 0

    @cached_property
    def has_acronym(self) -> Array:
        has_acronym = np.zeros(len(self.phrases), bool)
        has_acronym[list(self.acronyms.short_forms)] = True
        return has_acronym

    @cached_property
    def unigrams(self) -> Phrases:
        """Every word as a one-word phrase, including those inside hyphen chains."""
        starts = np.arange(len(self.text))
        return Phrases(starts, starts + 1, self.text.word_hashes, self.word_group_ids)

    def count_extended_mentions(self, leftwards: bool) -> Array:
        """Returns the mention count of each phrase's most frequent extension on one side."""
        phrases = self.phrases
        shared = phrases.ends if leftwards else phrases.starts
        order = np.lexsort((phrases.ends - phrases.starts, shared))
        is_extended = shared[order[1:]] == shared[order[:-1]]
        shorter, longer = (phrases.phrase_ids[m[is_extended]] for m in (order[:-1], order[1:]))
        return scatter_max(shorter, phrases.mention_counts[longer], len(phrases))
