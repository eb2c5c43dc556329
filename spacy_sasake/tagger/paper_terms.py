"""Papers and passages as bags of terms, each a stem's hash truncated to a few bits."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..annotations.array_types import Array
from ..phrases.normal_forms import SCORING_WORD_PATTERN, get_stemmer_name, hash_phrases
from ..phrases.statistics import PhraseStatistics
from ..runtime.count_table import truncate_hashes
from ..text.array_ops import compute_run_positions
from ..text.word_classes import FUNCTION


class RaggedArray(NamedTuple):
    """Rows of different lengths: their concatenated `values`, and their `sizes`."""

    values: Array
    sizes: Array

    @classmethod
    def concatenate_rows(cls, parts: Iterable["RaggedArray"]) -> "RaggedArray":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @classmethod
    def from_unique_pairs(
        cls, values: Array, row_ids: Array, row_count: int
    ) -> tuple["RaggedArray", Array]:
        """Returns each row's distinct `values`, sorted, and the count of each."""
        pairs, counts = np.unique(row_ids.astype(np.int64) << 32 | values, return_counts=True)
        return cls(pairs.astype(np.uint32), np.bincount(pairs >> 32, minlength=row_count)), counts

    @property
    def row_ids(self) -> Array:
        return np.arange(len(self.sizes)).repeat(self.sizes)

    def select_top_entries(self, weights: Array, n: int) -> Array:
        """The entries with each row's `n` highest weights above zero, row by row, best first."""
        order = np.lexsort((-weights, self.row_ids))
        return order[(compute_run_positions(self.sizes) < n) & (weights[order] > 0)]


class PaperTerms(NamedTuple):
    """Papers before they are indexed: all their terms with weights, and their keywords."""

    terms: RaggedArray
    weights: Array
    keyword_terms: RaggedArray
    keywords: RaggedArray

    @classmethod
    def from_papers(
        cls, papers: PhraseStatistics, keywords: Sequence[Sequence[str]], bits: int
    ) -> "PaperTerms":
        language = papers.text.language
        words = [SCORING_WORD_PATTERN.findall(" ".join(group)) for group in keywords]
        hashes = hash_phrases(
            (word for group in words for word in group), get_stemmer_name(language)
        )
        keyword_terms = RaggedArray(_keep_high_bits(hashes, bits), np.array(list(map(len, words))))
        terms, weights = compute_term_weights(papers, bits)
        return cls(terms, weights, keyword_terms, hash_keywords(keywords, language))


def compute_term_weights(passages: PhraseStatistics, bits: int) -> tuple[RaggedArray, Array]:
    """Each passage's terms with their log frequencies. The title counts twice."""
    words = np.flatnonzero(passages.text.kinds <= FUNCTION)
    words = np.concatenate([words, words[passages.sentence_indices[words] == 0]])
    terms = _keep_high_bits(passages.text.hash_stems(words, words + 1), bits)
    rows, counts = RaggedArray.from_unique_pairs(
        terms, passages.word_group_ids[words], len(passages.group_lengths)
    )
    return rows, 1 + np.log(counts, dtype=np.float32)


def hash_keywords(keywords: Sequence[Sequence[str]], language: str) -> RaggedArray:
    """Returns the distinct stem hashes of each paper's `keywords`."""
    flattened = (keyword for group in keywords for keyword in group)
    keys = truncate_hashes(hash_phrases(flattened, get_stemmer_name(language)))
    row_ids = np.arange(len(keywords)).repeat(list(map(len, keywords)))
    return RaggedArray.from_unique_pairs(keys, row_ids, len(keywords))[0]


def _keep_high_bits(hashes: Array, bits: int) -> Array:
    return (hashes >> np.uint64(64 - bits)).astype(np.uint32)
