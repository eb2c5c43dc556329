"""The extractors' input: a batch's words with their features, sentences and terms."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from spacy.parts_of_speech import AUX, PROPN, VERB

from ..annotations.array_types import Array
from ..annotations.syntax import POS, SENT_START
from ..lang.en.term_cues import COMMA_CUE
from ..lang.en.terms import TermMatcher
from ..lang.en.word_lists import TITLE_CASE_PARTICIPLES
from ..text.array_ops import get_next_flags, get_previous_flags, hash_with_groups, sum_over_spans
from ..text.batch_words import ATTACHED, BatchWords
from ..text.casing import find_acronyms, find_name_words, mark_homonyms
from ..text.entities import EntityWords, find_entity_words
from ..text.lines import find_hard_line_breaks
from ..text.sentences import find_sentence_starts
from ..text.titles import find_heading_ends, find_title_ends
from ..text.word_classes import CONTENT, FUNCTION, HYPHEN, OTHER, SUFFIX
from . import normal_forms
from .word_features import compute_word_features, compute_word_kinds

_GAPS = "", " ", "\n", "\n"


class AnalysedText:
    """A batch's words with their syntax, sentences and phrase boundaries.

    Attributes:
        word_texts: each word's string.
        syntax, word_features: a row and a `WORD_FEATURE_DTYPE` for each word.
        kinds: from `CONTENT` to `OTHER`.
        is_chained: true where a word must stay with the one before it, as in "end-to-end" or "C#".
        acronym_words: the indices of the acronyms.
        is_phrase_boundary: true where no phrase may contain both a word and its predecessor.
    """

    def __init__(self, words: BatchWords, syntax: Sequence[Array], language: str) -> None:
        self.words = words
        self.language = language
        self.word_texts: list[str] = np.array(words.types, object)[words.type_ids].tolist()
        self._gaps = words.gaps.astype(np.uint8).tobytes()
        rows = np.concatenate(syntax)
        self.syntax = rows.take(words.token_rows, 0)
        self.pos = self.syntax[:, POS].copy()
        self.word_features = features = compute_word_features(words, language)
        self.word_hashes = features["polynomial"][:, 0]
        self.hash_spans = normal_forms.build_hasher_from_polynomials(features["polynomial"])

        self.sentence_starts = find_sentence_starts(words, rows[:, SENT_START])
        self.sentence_ids = self.sentence_starts.cumsum() - 1

        self.kinds = kinds = compute_word_kinds(features, self.pos, language)
        self.acronym_words = find_acronyms(words, self.word_texts, features, self.sentence_ids)
        kinds[self.acronym_words] = CONTENT
        is_attached = words.gaps == ATTACHED
        is_joiner = (kinds == HYPHEN) & is_attached & get_next_flags(is_attached)
        # The tokenizer splits "5G" and "C#". Scripts without spaces must not chain like that.
        is_plain = (kinds <= FUNCTION) & features["is_plain"]
        is_split_word = is_attached & get_previous_flags(is_plain) & (is_plain | (kinds == SUFFIX))
        self.is_chained = is_joiner | get_previous_flags(is_joiner) | is_split_word
        texts, starts, is_proper = self.word_texts, self.sentence_starts, self.pos == PROPN
        self.terms = TermMatcher(words, texts, features, kinds, self.is_chained, starts, is_proper)

        is_boundary = np.zeros(len(kinds) + 1, bool)
        is_boundary[[index + 1 for index in self.terms.full_stop_words]] = True
        if language == "en":
            is_boundary[find_title_ends(words, texts, features, kinds)] = True
            is_boundary[find_heading_ends(words, texts, features, starts)] = True
        is_inside_term = self.is_chained | self.terms.is_term_continuation
        self.is_phrase_boundary = is_boundary[:-1] & ~is_inside_term | starts
        hard_breaks = find_hard_line_breaks(words, features)
        self.is_phrase_boundary[hard_breaks] |= ~self.is_chained[hard_breaks]

    def __len__(self) -> int:
        return len(self.word_texts)

    @cached_property
    def hash_stems(self) -> normal_forms.SpanHasher:
        stemmer_name = normal_forms.get_stemmer_name(self.language)
        return normal_forms.build_span_hasher(self.words, stemmer_name)

    @cached_property
    def hash_normalized_spans(self) -> normal_forms.SpanHasher:
        """As `hash_spans`, without the full stop that the tokenizer leaves on "vitamin A."."""
        if not self.terms.full_stop_words:
            return self.hash_spans
        polynomials = self.word_features["polynomial"].copy()
        for index in self.terms.full_stop_words:
            text = self.word_texts[index][:-1]
            polynomials[index] = normal_forms.compute_polynomial_hash(self.language, text)
        return normal_forms.build_hasher_from_polynomials(polynomials)

    @cached_property
    def homonym_marks(self) -> Array:
        """Positive at each acronym whose normal form equals that of another word of its Doc."""
        marks = np.zeros(len(self), np.int64)
        if self.acronym_words:
            hashes = hash_with_groups(self.word_hashes, self.words.doc_ids)
            cases = self.word_features["case"]
            homonyms = mark_homonyms(self.word_texts, self.acronym_words, hashes, cases)
            marks[list(homonyms)] = list(homonyms.values())
        return marks

    def compute_span_ids(self, starts: Array, ends: Array) -> Array:
        """Returns ids that are equal for mentions of one phrase; stored tables use `hash_spans`."""
        hashes = self.hash_normalized_spans(starts, ends)
        if self.homonym_marks.any():
            hashes += sum_over_spans(self.homonym_marks, starts, ends).view(np.uint64)
        return hashes

    @cached_property
    def acronym_set(self) -> set[int]:
        return set(self.acronym_words)

    @cached_property
    def entities(self) -> EntityWords:
        return find_entity_words(self.words, self.kinds)

    @cached_property
    def is_name(self) -> Array:
        features, kinds = self.word_features, self.kinds
        is_verb = (self.pos == AUX) | (self.pos == VERB) & ~self.is_chained
        is_verb &= ~self.words.map_types(TITLE_CASE_PARTICIPLES.__contains__, bool)
        sentences = self.sentence_starts, self.sentence_ids
        is_name = find_name_words(features["case"], kinds, *sentences, is_verb)
        # A capital after a colon or a quotation mark does not indicate a name.
        is_parenthetical = (features["cue"] == COMMA_CUE) | (features["bracket"] == 1)
        return is_name & get_previous_flags((kinds != OTHER) | is_parenthetical)

    @cached_property
    def is_name_continuation(self) -> Array:
        """True where a word continues a proper name: Gulf of Mexico, South Wales."""
        is_name = self.is_name
        after_name = get_previous_flags(is_name)
        links = after_name & self.word_features["is_of"] & get_next_flags(is_name)
        return (after_name & is_name | links | get_previous_flags(links)) & ~self.is_phrase_boundary

    def get_span_text(self, start: int, end: int) -> str:
        """Returns the text of words [start, end), with each gap as one space or line break."""
        texts, gaps = self.word_texts, self._gaps
        text = texts[start]
        for index in range(start + 1, end):
            text += _GAPS[gaps[index]] + texts[index]
        return text
