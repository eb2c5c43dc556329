"""Statistics of the tagger's training papers: phrase counts and a nearest-neighbour index."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from numpy.random import Generator

from ..annotations.array_types import Array
from ..phrases.statistics import PhraseStatistics
from ..runtime.count_table import CountTable
from . import keyword_counts
from .paper_index import IndexSettings, PaperIndex, Votes
from .paper_terms import PaperTerms

# In training, some passages get statistics of a corpus subsample, to simulate a new field.
_SUBSAMPLE_PROBABILITY, _SUBSAMPLE_SHARE = 0.1, 0.1
# A paper is indexed under few of its terms, so its cosine with itself is well below one.
_MIN_DUPLICATE_SIMILARITY = 0.35

_loaded_parts: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()


class CorpusFeatures(NamedTuple):
    """The corpus counts of a batch's phrases, and the keyword votes of its neighbours."""

    counts: Array
    votes: Votes


class CorpusUpdate(NamedTuple):
    """The contribution of a batch of papers to `CorpusStatistics`."""

    occurrences: list[Array]
    terms: PaperTerms

    @classmethod
    def from_papers(
        cls, papers: PhraseStatistics, keywords: Sequence[Sequence[str]], term_bits: int
    ) -> "CorpusUpdate":
        occurrences = keyword_counts.collect_occurrences(papers, keywords)
        return cls(occurrences, PaperTerms.from_papers(papers, keywords, term_bits))


class CorpusStatistics(NamedTuple):
    counts: CountTable
    paper_index: PaperIndex

    @classmethod
    def create_empty(cls) -> "CorpusStatistics":
        return cls(CountTable.create_empty(4), PaperIndex.create_empty(IndexSettings()))

    def add_papers(self, updates: Iterable[CorpusUpdate]) -> "CorpusStatistics":
        if not (batches := list(updates)):
            return self
        return CorpusStatistics(
            keyword_counts.merge_occurrences(self.counts, [batch.occurrences for batch in batches]),
            self.paper_index.add_papers([batch.terms for batch in batches]),
        )

    def contains_papers(self, papers: PhraseStatistics, keywords: Sequence[Sequence[str]]) -> Array:
        """Returns, for each paper, whether the index has one of equal keywords and similar text."""
        signatures = self.paper_index.compute_signatures(keywords, papers.text.language)
        neighbours, similarities = self.paper_index.find_neighbours(papers)
        is_same = self.paper_index.signatures[neighbours.values] == signatures[neighbours.row_ids]
        return (
            np.bincount(
                neighbours.row_ids,
                is_same & (similarities > _MIN_DUPLICATE_SIMILARITY),
                len(keywords),
            )
            > 0
        )

    def lookup_features(self, passages: PhraseStatistics) -> CorpusFeatures:
        votes = self.paper_index.collect_votes(self.paper_index.find_neighbours(passages))
        return CorpusFeatures(self.counts.lookup_counts(passages.phrases.hashes), votes)

    def lookup_training_features(
        self, passages: PhraseStatistics, keywords: Sequence[Sequence[str]], rng: Generator
    ) -> CorpusFeatures:
        """As `lookup_features`, excluding each passage's source paper, found by `keywords`."""
        index, group_ids = self.paper_index, passages.phrases.group_ids
        signatures = index.compute_signatures(keywords, passages.text.language)
        source_counts = keyword_counts.compute_paper_counts(passages, keywords)
        source_counts *= index.contains_signatures(signatures)[group_ids, None]
        counts = self.counts.lookup_counts(passages.phrases.hashes)
        counts = keyword_counts.subtract_paper_counts(counts, source_counts)
        is_subsampled = rng.random(len(keywords)) < _SUBSAMPLE_PROBABILITY
        rows = is_subsampled[group_ids]
        counts[rows] = keyword_counts.subsample_counts(counts[rows], _SUBSAMPLE_SHARE, rng)

        def mask_papers(passage: int, papers: Array, similarities: Array) -> Array:
            is_kept = index.mask_source_paper(papers, similarities, signatures[passage])
            if is_subsampled[passage]:
                is_kept &= rng.random(len(papers)) < _SUBSAMPLE_SHARE
            return is_kept

        votes = index.collect_votes(index.find_neighbours(passages, mask_papers))
        return CorpusFeatures(counts, votes)

    def to_parts(self) -> dict[str, Any]:
        return {"counts": self.counts.to_bytes(), "papers": self.paper_index.to_parts()}

    @classmethod
    def from_parts(cls, parts: dict[str, Any]) -> "CorpusStatistics":
        counts, papers = parts["counts"], parts["papers"]
        index_key = papers["arrays"], *papers["postings"], *papers["keywords"]
        index_key += tuple(papers["settings"].items())
        return cls(
            _load_shared_part(counts, lambda: CountTable.from_bytes(counts)),
            _load_shared_part(index_key, lambda: PaperIndex.from_parts(papers)),
        )


def _load_shared_part(key: Hashable, load: Callable[[], Any]) -> Any:
    """Both parts are immutable, so pipelines with the same weights share one copy."""
    if (part := _loaded_parts.get(key)) is None:
        part = _loaded_parts[key] = load()
    return part
