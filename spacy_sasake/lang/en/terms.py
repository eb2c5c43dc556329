"""Matches terms that the tokenizer splits, or that contain labels, numbers or function words.

Only words with a cue are visited, each by the rule for that cue.
"""

import re
from collections import Counter
from collections.abc import Callable

import numpy as np

from ...annotations.array_types import Array
from ...text import word_classes
from ...text.batch_words import ATTACHED, PARAGRAPH, BatchWords
from ...text.word_classes import CONTENT, FUNCTION, HYPHEN, LINK, NUMBER, OTHER, SUFFIX
from . import term_cues, word_lists
from .term_cues import count_open_brackets, is_metal

# The values of `pos_overrides`: a word's role in a noun phrase, regardless of its tag.
AS_TAGGED, AS_NOUN, AS_LABEL, AS_LATIN = range(4)

_MAX_BRACKETED_TOKENS, _MAX_BRACKETED_SPACES = 11, 3
_MAX_QUOTED_TOKENS = 12
_IN_BRACKETS = re.compile(r"[\w()\[\],.+/'’′–-]+")
_OXIDATION_STATE = re.compile(r"(?:I{1,3}|I?V|VI{1,3}|0)(?:\)\S*)?")
_INITIAL = re.compile(r"[A-Z]\.")
_LOCANT = re.compile(r"(?:[A-Za-z]|\d\d?)['’′]?|alpha|beta|[αβω]")
_CLAUSE_ENDS = ("", ",", ".", ";", ":", ")", "(", "and", "or", "is")
_NON_NAME_WORDS = word_lists.NUMBER_PRECEDING_WORDS | word_lists.UNITS
_MODIFIER = re.compile(r"(?:ed|ing|al|ic|ar|ive|ent)$")


class TermMatcher:
    """Matches the terms of a batch, and updates `kinds` and `chained` in place.

    Attributes:
        is_term_continuation: true where a word continues a term across a space.
        is_optional_break: true at a hyphen that a phrase may end before, as in "inflation-related".
        pos_overrides: for each word, from `AS_TAGGED` to `AS_LATIN`.
        full_stop_words: words that end with their sentence's full stop, as in "vitamin A.".
        words_after_initials: the lower-case words after a single initial, as in "E. coli".
    """

    def __init__(
        self,
        words: BatchWords,
        texts: list[str],
        features: Array,
        kinds: Array,
        chained: Array,
        sentence_starts: Array,
        is_proper: Array,
    ) -> None:
        self.is_term_continuation, self.is_optional_break = np.zeros((2, len(texts)), bool)
        self.pos_overrides = np.zeros(len(texts), np.int8)
        self.full_stop_words: set[int] = set()
        self.words_after_initials: list[int] = []
        self._texts, self._kinds, self._chained = texts, kinds, chained
        self._sentence_starts, self._cases = sentence_starts, features["case"]
        # Rules look a few words ahead, and stop at a paragraph.
        self._gaps = words.gaps.astype(np.uint8).tobytes() + bytes([PARAGRAPH] * 3)
        self._doc_ids, self._is_proper = words.doc_ids, is_proper
        self._label_candidates: list[int] = []
        cues = features["cue"]
        # Most commas have a space after them.
        has_cue = cues != 0
        has_cue[:-1] &= (cues[:-1] != term_cues.COMMA_CUE) | (words.gaps[1:] == ATTACHED)
        indices = has_cue.nonzero()[0]
        for index, cue in zip(indices.tolist(), cues[indices].tolist(), strict=True):
            _RULES[cue](self, index)
        if len(self._label_candidates) > 1:
            self._match_repeated_labels()

    def _get_text(self, index: int) -> str:
        """Returns the word's text, or "" if it starts a paragraph and so is no neighbour."""
        return "" if self._gaps[index] == PARAGRAPH else self._texts[index]

    def _get_previous_word(self, index: int) -> str:
        is_spaced = ATTACHED < self._gaps[index] < PARAGRAPH
        return self._texts[index - 1] if is_spaced and self._kinds[index - 1] == CONTENT else ""

    def _set_label(self, index: int, *, is_continuation: bool) -> None:
        self.pos_overrides[index], self.is_term_continuation[index] = AS_LABEL, is_continuation
        if self._kinds[index] != NUMBER:
            self._kinds[index] = CONTENT

    def _match_label(self, index: int) -> None:
        """Matches letters and Roman numerals: vitamin A, type I error, photosystem II."""
        text, after = self._texts[index], self._get_text(index + 1)
        before = self._get_previous_word(index)
        is_known = before.lower() in word_lists.LABELLED_NOUNS
        previous = "" if self._gaps[index] == PARAGRAPH else self._texts[index - 1]
        if _INITIAL.fullmatch(text) and after.islower() and not is_known:
            if not _INITIAL.fullmatch(previous):
                self.words_after_initials.append(index + 1)
        elif text in ("R.", "C.") and previous in ("in", "with", "using"):
            self._match_full_stop(index)
        if not before:
            return
        if text[-1] == ".":
            # Otherwise it is an initial: "pathogenic E. coli", "John F. Kennedy", "Zea mays L.)".
            if is_known and not after[:1].islower():
                self._set_label(index, is_continuation=True)
                self.full_stop_words.add(index)
            elif not after or before.islower():
                self._match_full_stop(index)
        elif after == "-" and self._chained[index + 1]:
            # In "protein X-ray", the letter belongs to what follows it.
            rest = self._get_text(index + 2)
            if is_known and (rest in word_lists.DETACHABLE_SUFFIXES or not rest.islower()):
                self._set_label(index, is_continuation=True)
        elif is_known:
            self._set_label(index, is_continuation=True)
        elif before not in word_lists.UNITS:
            is_numeral = self._cases[index] == word_classes.CAPITALS
            if is_numeral or (text in ("A", "I") and after in _CLAUSE_ENDS):
                self._set_label(index, is_continuation=False)
            elif text in ("A", "I") and not before.endswith("s"):
                self._label_candidates.append(index)

    def _match_full_stop(self, index: int) -> None:
        """Matches a word that includes its sentence's full stop: "LaFeAsO."."""
        after = self._get_text(index + 1)
        if not after or after[0].isupper():
            self.full_stop_words.add(index)

    def _match_number(self, index: int) -> None:
        """Matches numbers in terms: type 2 diabetes, Apollo 11, 2,4-dichlorophenol."""
        text, after = self._texts[index], self._get_text(index + 1)
        if "," in text:
            self._mark_chain_head(index)
            return
        before = self._get_previous_word(index)
        lower = before.lower()
        if not before or lower in _NON_NAME_WORDS or after.lower() in word_lists.UNITS:
            return
        is_chain_start = after and self._chained[index + 1]
        if is_chain_start and self._get_text(index + 2) not in word_lists.DETACHABLE_SUFFIXES:
            return
        if lower in word_lists.LABELLED_NOUNS and len(text) <= 2:
            self._set_label(index, is_continuation=True)
            return
        self._label_candidates.append(index)
        is_name = self._is_proper[index - 1] or not self._sentence_starts[index - 1]
        is_count = after.islower() and after[-1] == "s" and len(after) > 3
        is_name = is_name and self._cases[index - 1] != word_classes.LOWER
        if is_name and len(text) < 4 and not is_count:
            self._set_label(index, is_continuation=False)

    def _match_repeated_labels(self) -> None:
        """Accepts the candidates that follow the same word twice in a Doc, as counts seldom do."""
        texts, indices = self._texts, self._label_candidates
        pairs = [(self._doc_ids.item(i), texts[i - 1].lower(), texts[i]) for i in indices]
        counts = Counter(pairs)
        for index, pair in zip(indices, pairs, strict=True):
            if counts[pair] > 1 and (texts[index - 1][0].isupper() or len(pair[2]) < 3):
                self._set_label(index, is_continuation=False)

    def _match_latin_phrase(self, index: int) -> None:
        """Matches Latin phrases: in vivo, a priori."""
        first = index - 2 if self._gaps[index] == ATTACHED else index - 1
        if PARAGRAPH in self._gaps[first + 1 : index + 1] or first < 0:
            return
        lower = self._texts[index].lower()
        if self._texts[first].lower() not in word_lists.LATIN_PHRASES[lower]:
            return
        is_adverb = lower in word_lists.LATIN_ADVERBS
        self._kinds[first] = self._kinds[index] = FUNCTION if is_adverb else CONTENT
        if not is_adverb:
            self.is_term_continuation[index] = True
            self.pos_overrides[first : index + 1] = AS_LATIN

    def _match_brackets(self, index: int) -> None:
        """Matches brackets in chemical names: poly(lactic acid), Cr (VI), (R)-limonene."""
        text = self._texts[index]
        if count_open_brackets(text) < 0:
            if self._gaps[index] == ATTACHED and self._texts[index - 1] == "(":
                self._kinds[index - 1 : index + 1] = CONTENT
                self._chained[index] = True
                self._mark_chain_head(index)
        elif not text.isalpha():
            self._chain_brackets(index, index)
        elif self._get_text(index + 1) == "(":
            inner = self._get_text(index + 2)
            if _OXIDATION_STATE.fullmatch(inner) if is_metal(text) else inner[1:].islower():
                self._chain_brackets(index, index + 1)

    def _chain_brackets(self, first: int, opener: int) -> None:
        """Chains the words from `first` to the bracket that closes `opener`, if it is in range."""
        depth, space_count = count_open_brackets(self._texts[opener]), 0
        for last in range(opener + 1, first + _MAX_BRACKETED_TOKENS + 1):
            text = self._get_text(last)
            if not _IN_BRACKETS.fullmatch(text):
                return
            if self._gaps[last] != ATTACHED:
                space_count += 1
                is_prose = self._texts[last - 1] in ",." or self._kinds[last] in (LINK, FUNCTION)
                if is_prose or space_count > _MAX_BRACKETED_SPACES:
                    return
            depth += count_open_brackets(text)
            if depth <= 0:
                break
        if depth:
            return
        for index in range(first, last + 1):
            if self._kinds[index] == OTHER or index == first:
                self._kinds[index] = CONTENT if len(self._texts[index]) > 1 else SUFFIX
        self._chained[first + 1 : last + 1] = True
        self._mark_chain_head(last)

    def _match_locant_comma(self, index: int) -> None:
        """Matches a comma between locants: N,N-dimethylformamide."""
        if self._gaps[index] != ATTACHED or self._get_text(index + 2) not in ("-", ","):
            return
        if all(map(_LOCANT.fullmatch, (self._texts[index - 1], self._get_text(index + 1)))):
            self._kinds[index] = HYPHEN
            self._chained[index : index + 2] = True
            self._mark_chain_head(index)

    def _mark_chain_head(self, index: int) -> None:
        """Marks the last word of a chemical name as a noun, since taggers often mistag it."""
        last, limit = index, index + _MAX_BRACKETED_TOKENS
        while last < limit and self._gaps[last + 1] == ATTACHED and self._chained[last + 1]:
            last += 1
        if self._kinds[last] in (CONTENT, SUFFIX) and not _MODIFIER.search(self._texts[last]):
            self.pos_overrides[last] = AS_NOUN

    def _match_possessive(self, index: int) -> None:
        """Matches the apostrophe of "farmers' income", unless it closes a quotation."""
        if self._gaps[index] != ATTACHED or self._gaps[index + 1] in (ATTACHED, PARAGRAPH):
            return
        if self._texts[index - 1][-1] in "sS":
            for i in range(index - 1, index - _MAX_QUOTED_TOKENS, -1):
                if self._texts[i] in ("'", "‘", "`") and self._gaps[i + 1] == ATTACHED:
                    return
                if self._gaps[i] == PARAGRAPH:
                    break
            self._kinds[index] = word_classes.INFIX

    def _match_soft_hyphen(self, index: int) -> None:
        """Chains the parts of a word that is split by a soft hyphen and a line break."""
        if self._texts[index][0].isalpha() and self._get_text(index + 1)[:1].isalpha():
            self._kinds[index : index + 2] = CONTENT
            self._chained[index + 1] = True

    def _match_suffix(self, index: int) -> None:
        """Allows a phrase to end before a detachable suffix: inflation-related."""
        if self._chained[index] and self._kinds[index - 1] == HYPHEN and self._chained[index - 1]:
            is_label = self.pos_overrides[index - 2] == AS_LABEL
            is_word = is_label or self._kinds[index - 2] in (CONTENT, SUFFIX)
            is_prefix = self._texts[index - 2].lower() in word_lists.HYPHENATED_PREFIXES
            self.is_optional_break[index - 1] = is_word and not is_prefix


_RULES: dict[int, Callable[[TermMatcher, int], None]] = {
    term_cues.LABEL_CUE: TermMatcher._match_label,
    term_cues.NUMBER_CUE: TermMatcher._match_number,
    term_cues.LATIN_CUE: TermMatcher._match_latin_phrase,
    term_cues.BRACKET_CUE: TermMatcher._match_brackets,
    term_cues.COMMA_CUE: TermMatcher._match_locant_comma,
    term_cues.APOSTROPHE_CUE: TermMatcher._match_possessive,
    term_cues.SOFT_HYPHEN_CUE: TermMatcher._match_soft_hyphen,
    term_cues.SUFFIX_CUE: TermMatcher._match_suffix,
    term_cues.FULL_STOP_CUE: TermMatcher._match_full_stop,
}
