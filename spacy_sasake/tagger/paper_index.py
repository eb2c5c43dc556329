"""An inverted index of the training papers, to find a passage's neighbours and their keywords."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..annotations.array_types import Array
from ..phrases.statistics import PhraseStatistics
from ..runtime.bit_packing import (
    BlockArray,
    decode_deltas,
    encode_deltas,
    pack_arrays,
    pack_blocks,
    unpack_arrays,
)
from ..text.array_ops import compute_offsets, compute_run_positions, expand_ranges
from .paper_terms import PaperTerms, RaggedArray, compute_term_weights, hash_keywords


class IndexSettings(NamedTuple):
    term_bits: int = 18
    terms_a_paper: int = 12
    terms_a_query: int = 32
    # A query uses a passage's top terms until their posting lists reach this total length.
    max_postings: int = 50_000
    # A term in more than `max_share` of the papers is ignored, unless in at most `always_rare`.
    max_share: float = 0.15
    always_rare: int = 50
    n_neighbours: int = 128
    min_similarity: float = 0.09


class Neighbours(NamedTuple):
    """Each passage's nearest papers, the nearest first, with their cosines."""

    papers: RaggedArray
    similarities: Array


class Votes(NamedTuple):
    """An entry for each keyword of each passage's neighbours, the nearest first."""

    passage_ids: Array
    keywords: Array
    ranks: Array
    similarities: Array


class PaperIndex:
    """Each paper's best terms by TF-IDF with its keywords' terms, and its keywords, all hashed.

    It does not change once it is made. A stored index decompresses only the blocks of `postings`
    and `keywords` that a search reads.

    Attributes:
        frequencies: for each term, the number of papers whose text has it.
        postings: for each term, the papers that are indexed under it.
        keywords: for each paper.
    """

    def __init__(
        self,
        settings: IndexSettings,
        frequencies: Array,
        postings: RaggedArray,
        keywords: RaggedArray,
    ) -> None:
        self.settings = settings
        self.frequencies = frequencies
        self._postings, self._posting_counts = BlockArray(postings.values), postings.sizes
        self._keywords, self._keyword_counts = BlockArray(keywords.values), keywords.sizes

    @property
    def postings(self) -> RaggedArray:
        return RaggedArray(self._postings.load_all_blocks(), self._posting_counts)

    @property
    def keywords(self) -> RaggedArray:
        return RaggedArray(self._keywords.load_all_blocks(), self._keyword_counts)

    def __len__(self) -> int:
        return len(self._keyword_counts)

    @classmethod
    def create_empty(cls, settings: IndexSettings) -> "PaperIndex":
        empty, by_term = np.zeros(0, np.uint32), np.zeros(2**settings.term_bits, np.int64)
        postings, keywords = RaggedArray(empty, by_term), RaggedArray(empty, by_term[:0])
        return cls(settings, by_term, postings, keywords)

    def add_papers(self, batches: Sequence[PaperTerms]) -> "PaperIndex":
        term_count = len(self.frequencies)
        all_terms = np.concatenate([batch.terms.values for batch in batches])
        frequencies = self.frequencies + np.bincount(all_terms, minlength=term_count)
        keywords = RaggedArray.concatenate_rows([self.keywords, *(b.keywords for b in batches)])
        idf = PaperIndex(self.settings, frequencies, self.postings, keywords).idf
        terms, papers, first = [self.postings.row_ids], [self.postings.values], len(self)
        for paper_terms, weights, keyword_terms, _ in batches:
            weights = weights * idf[paper_terms.values]
            best = paper_terms.select_top_entries(weights, self.settings.terms_a_paper)
            terms += [paper_terms.values[best], keyword_terms.values]
            papers += [first + paper_terms.row_ids[best], first + keyword_terms.row_ids]
            first += len(paper_terms.sizes)
        pairs = np.concatenate(papers), np.concatenate(terms)
        postings, _ = RaggedArray.from_unique_pairs(*pairs, term_count)
        return PaperIndex(self.settings, frequencies, postings, keywords)

    def replace_settings(self, **changes: Any) -> "PaperIndex":
        """Returns an index of the same papers with `changes` to its search settings."""
        _ = self._norms, self._posting_starts, self._keyword_starts  # cached before the copy
        index = copy(self)
        index.settings = self.settings._replace(**changes)
        vars(index).pop("_min_products", None)
        return index

    def find_neighbours(
        self,
        passages: PhraseStatistics,
        mask_papers: Callable[[int, Array, Array], Array] | None = None,
    ) -> Neighbours:
        """Returns each passage's nearest papers, among those for which `mask_papers` is true."""
        neighbours, cosines, n = [], [], self.settings.n_neighbours
        for passage, (papers, similarities) in enumerate(self._iter_similar_papers(passages)):
            if mask_papers is not None:
                is_kept = mask_papers(passage, papers, similarities)
                papers, similarities = papers[is_kept], similarities[is_kept]
            if len(papers) > n:
                indices = np.flatnonzero(similarities >= np.partition(similarities, -n)[-n])
                papers, similarities = papers[indices], similarities[indices]
            order = (-similarities).argsort(kind="stable")[:n]
            neighbours.append(papers[order])
            cosines.append(similarities[order])
        sizes = np.array(list(map(len, neighbours)))
        return Neighbours(RaggedArray(np.concatenate(neighbours), sizes), np.concatenate(cosines))

    def collect_votes(self, neighbours: Neighbours) -> Votes:
        papers = neighbours.papers
        starts, sizes = self._keyword_starts[papers.values], self._keyword_counts[papers.values]
        _, entries = expand_ranges(starts, starts + sizes)
        return Votes(
            papers.row_ids.repeat(sizes),
            self._keywords.load_ranges(starts, sizes)[entries],
            compute_run_positions(papers.sizes).repeat(sizes),
            neighbours.similarities.repeat(sizes),
        )

    def _iter_similar_papers(self, passages: PhraseStatistics) -> Iterator[tuple[Array, Array]]:
        """Yields each passage's papers above `min_similarity`, and their cosines."""
        settings, sizes = self.settings, self._posting_counts
        terms, weights = compute_term_weights(passages, settings.term_bits)
        weights = weights * self.idf[terms.values]
        best = terms.select_top_entries(weights, settings.terms_a_query)
        query, passage_ids, weights = terms.values[best], terms.row_ids[best], weights[best]
        weights *= self.idf[query] / np.bincount(passage_ids, weights**2)[passage_ids] ** 0.5
        weights, sizes = (weights / self._product_unit).round().astype(np.uint16), sizes[query]
        postings = self._postings.load_ranges(self._posting_starts[query], sizes)
        starts, offsets = self._posting_starts[query].tolist(), compute_offsets(sizes)
        lists = [
            postings[start : start + n] for start, n in zip(starts, sizes.tolist(), strict=True)
        ]
        products = np.empty(len(self), np.uint16)
        query_offsets = passage_ids.searchsorted(np.arange(len(terms.sizes) + 1))
        for first, end in pairwise(query_offsets.tolist()):
            end = min(end, offsets.searchsorted(offsets[first] + settings.max_postings))
            papers = np.concatenate([postings[:0], *lists[first:end]], dtype=np.intp)
            products.fill(0)
            np.add.at(products, papers, weights[first:end].repeat(sizes[first:end]))
            indices = (products > self._min_products).nonzero()[0]
            yield indices, products[indices] * self._product_unit / self._norms[indices]

    def compute_signatures(self, keywords: Sequence[Sequence[str]], language: str) -> Array:
        """Returns a hash of each paper's keyword set, which identifies it in the index."""
        return _sum_keyword_hashes(hash_keywords(keywords, language))

    def contains_signatures(self, signatures: Array) -> Array:
        stored = self._sorted_signatures
        return stored.searchsorted(signatures, "right") > stored.searchsorted(signatures)

    def mask_source_paper(self, papers: Array, similarities: Array, signature: float) -> Array:
        """True for all but the nearest of the papers that have this signature."""
        same = np.flatnonzero(self.signatures[papers] == signature)
        is_kept = np.ones(len(papers), bool)
        is_kept[same[(-similarities[same]).argsort()[:1]]] = False
        return is_kept

    @cached_property
    def idf(self) -> Array:
        """Each term's inverse document frequency, or zero for a term that is too frequent."""
        max_frequency = max(self.settings.max_share * len(self), self.settings.always_rare)
        return (np.log((1 + len(self)) / (1 + self.frequencies)) + 1) * (
            self.frequencies <= max_frequency
        )

    @cached_property
    def _norms(self) -> Array:
        squares = np.zeros(len(self), np.float32)
        term_squares = np.square(self.idf, dtype=np.float32)
        np.add.at(squares, self.postings.values, term_squares.repeat(self.postings.sizes))
        return np.maximum(squares, 1e-6) ** 0.5

    @cached_property
    def _product_unit(self) -> np.float32:
        """The quantization step of dot products, which are uint16 to fit the CPU cache."""
        return self._norms.max(initial=1) / np.float32(60_000)

    @cached_property
    def _min_products(self) -> Array:
        return (self._norms * self.settings.min_similarity / self._product_unit).astype(np.uint16)

    @cached_property
    def _posting_starts(self) -> Array:
        return compute_offsets(self._posting_counts)

    @cached_property
    def _keyword_starts(self) -> Array:
        return compute_offsets(self._keyword_counts)

    @cached_property
    def signatures(self) -> Array:
        return _sum_keyword_hashes(self.keywords)

    @cached_property
    def _sorted_signatures(self) -> Array:
        return np.sort(self.signatures)

    def to_parts(self) -> dict[str, Any]:
        return {"settings": self.settings._asdict(), **self._packed}

    @cached_property
    def _packed(self) -> dict[str, Any]:
        keywords = self.keywords.values
        keys, key_ids, counts = np.unique(keywords, return_inverse=True, return_counts=True)
        # Frequent keywords get small ids, and keys with the same count ascend.
        order = (-counts).argsort(kind="stable")
        arrays = {
            "frequencies": self.frequencies,
            "n_postings": self._posting_counts,
            "keys": encode_deltas(keys[order]),
            "n_keywords": self._keyword_counts,
            # Stored, since computing them reads every posting.
            "norms": self._norms.view(np.uint32),
        }
        return {
            "arrays": pack_arrays({name: a.astype(np.uint32) for name, a in arrays.items()}),
            "postings": pack_blocks(self.postings.values, encode_deltas),
            "keywords": pack_blocks(order.argsort()[key_ids]),
        }

    @classmethod
    def from_parts(cls, parts: dict[str, Any]) -> "PaperIndex":
        arrays = unpack_arrays(parts["arrays"])
        index = cls.create_empty(IndexSettings(**parts["settings"]))
        index.frequencies = arrays["frequencies"].astype(np.int64)
        index._posting_counts = arrays["n_postings"].astype(np.int64)
        index._keyword_counts = arrays["n_keywords"].astype(np.int64)
        index._postings = BlockArray.from_blocks(
            int(index._posting_counts.sum()), parts["postings"], decode_deltas
        )
        index._keywords = BlockArray.from_blocks(
            int(index._keyword_counts.sum()), parts["keywords"], decode_deltas(arrays["keys"]).take
        )
        index._norms = arrays["norms"].view(np.float32)
        index._packed = {name: parts[name] for name in ("arrays", "postings", "keywords")}
        return index


def _sum_keyword_hashes(keywords: RaggedArray) -> Array:
    return np.bincount(keywords.row_ids, keywords.values, len(keywords.sizes))
