"""Suggests absent keywords for a text, from the keywords of its nearest training papers."""

import zlib
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from math import log1p
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy

from ..annotations.array_types import Array
from ..phrases.normal_forms import build_scoring_key, get_stemmer_name, hash_phrases
from ..phrases.statistics import PhraseStatistics
from ..runtime.count_table import truncate_hashes
from ..runtime.sigmoid import compute_sigmoid
from ..text.array_ops import compute_offsets
from ..text.batch_words import CACHE_SIZE
from .corpus_statistics import CorpusStatistics
from .keyword_counts import ABSENT_COLUMN, PAPERS_COLUMN, PRESENT_COLUMN
from .paper_index import Votes

# Only keywords that this many training papers list are stored as text.
MIN_PAPERS = 5
_PREFIX_LETTERS = 5


class Shortlist(NamedTuple):
    """One paper's candidates, as indices into the suggester's `keywords`, and their features."""

    keyword_ids: Array
    columns: dict[str, Array]


class _TextStems(NamedTuple):
    """A text's Porter stems, in the forms that a keyword is compared with."""

    joined: str
    counts: Counter[str]
    title: set[str]
    prefixes: set[str]

    @classmethod
    def from_words(cls, words: Sequence[str], title_length: int) -> "_TextStems":
        stems = " ".join(map(_stem_text, words)).split()
        title = set(" ".join(map(_stem_text, words[:title_length])).split())
        prefixes = {stem[:_PREFIX_LETTERS] for stem in stems}
        return cls(f" {' '.join(stems)} ", Counter(stems), title, prefixes)

    def compute_match_features(self, keyword: str) -> dict[str, float]:
        stems = _stem_text(keyword).split() or [""]
        counts, n = [self.counts.get(stem, 0) for stem in stems], len(stems)
        return {
            "in text": f" {' '.join(stems)} " in self.joined,
            "words": log1p(n),
            "one word": n == 1,
            "words in text": sum(map(bool, counts)) / n,
            "words in title": sum(stem in self.title for stem in stems) / n,
            "prefixes in text": sum(stem[:_PREFIX_LETTERS] in self.prefixes for stem in stems) / n,
            "pair in text": any(f" {a} {b} " in self.joined for a, b in pairwise(stems)),
            "first word": log1p(counts[0]),
            "last word": log1p(counts[-1]),
            "rarest word": log1p(min(counts)),
            "commonest word": log1p(max(counts)),
            "capitals": keyword.isupper(),
        }


_stem_text = lru_cache(2 * CACHE_SIZE)(build_scoring_key)


class KeywordSuggester:
    """The neighbours vote for a shortlist, and a small perceptron gives each a probability.

    `keywords` are in the order of their `keys` in the index. `settings` has the names of the
    features, the length of the shortlist, and how the index is searched.
    """

    def __init__(
        self, keywords: bytes, weights: dict[str, Array], settings: dict[str, Any]
    ) -> None:
        self._keywords, self.weights, self.settings = keywords, weights, settings

    @classmethod
    def from_keywords(cls, keywords: Sequence[str], language: str) -> "KeywordSuggester":
        keys = truncate_hashes(hash_phrases(keywords, get_stemmer_name(language)))
        keys, firsts = np.unique(keys, return_index=True)
        text = "\n".join(keywords[first] for first in firsts)
        weights = {"keys": keys, "hashes": hash_phrases(keywords, language)[firsts]}
        search = {"terms_a_query": 48, "max_postings": 400_000, "n_neighbours": 256}
        settings = {"search": {**search, "min_similarity": 0.05}, "shortlist": 150}
        return cls(zlib.compress(text.encode(), 9), weights, settings)

    @cached_property
    def keywords(self) -> list[str]:
        return zlib.decompress(self._keywords).decode().split("\n")

    def suggest_keywords(
        self, passages: PhraseStatistics, corpus: CorpusStatistics, n: int
    ) -> list[list[tuple[str, float]]]:
        """Returns up to `n` (keyword, probability) pairs for each Doc, most probable first."""
        suggestions = []
        for keyword_ids, columns in self.build_shortlists(passages, corpus):
            probabilities = (
                self._compute_probabilities(columns) if len(keyword_ids) else np.zeros(0)
            )
            best = (-probabilities).argsort(kind="stable")[:n].tolist()
            suggestions.append(
                [(self.keywords[keyword_ids[i]], probabilities.item(i)) for i in best]
            )
        return suggestions

    def _compute_probabilities(self, columns: dict[str, Array]) -> Array:
        weights = self.weights
        table = np.stack([columns[name] for name in self.settings["features"]], 1)
        hidden = np.maximum(table @ weights["hidden"].T + weights["hidden bias"], 0)
        logits = hidden @ weights["output"][0] + weights["output bias"]
        return compute_sigmoid(logits).round(5)

    def build_shortlists(
        self,
        passages: PhraseStatistics,
        corpus: CorpusStatistics,
        gold_keywords: Sequence[Sequence[str]] = (),
    ) -> list[Shortlist]:
        """Shortlists for each Doc's first passage. `gold_keywords` excludes its source paper."""
        text, index = passages.text, corpus.paper_index.replace_settings(**self.settings["search"])
        offsets = text.words.doc_word_offsets
        passage_offsets = compute_offsets(passages.group_lengths)
        openings = passage_offsets.searchsorted(offsets[:-1])
        mask_papers = None
        if gold_keywords:
            signatures = corpus.paper_index.compute_signatures(gold_keywords, text.language)

            def mask_papers(passage: int, papers: Array, similarities: Array) -> Array:
                signature = signatures[text.words.doc_ids[passage_offsets[passage]]]
                return corpus.paper_index.mask_source_paper(papers, similarities, signature)

        votes = index.collect_votes(index.find_neighbours(passages, mask_papers))
        vote_offsets = votes.passage_ids.searchsorted(np.arange(len(passages.group_lengths) + 2))
        in_text = truncate_hashes(text.hash_stems(passages.first_starts, passages.first_ends))
        shortlists = []
        for doc, doc_phrases in enumerate(text.words.split_by_doc(passages.first_starts)):
            words = slice(*offsets[doc : doc + 2])
            opening = (
                slice(*vote_offsets[openings[doc] :][:2]) if words.stop > words.start else slice(0)
            )
            title_length = (np.append(passages.sentence_indices[words], 1) > 0).argmax()
            doc_votes = Votes(*(column[opening] for column in votes))
            shortlist = self._select_candidates(doc_votes, in_text[doc_phrases])
            gold = gold_keywords[doc] if gold_keywords else ()
            gold_keys = truncate_hashes(hash_phrases(gold, get_stemmer_name(text.language)))
            text_stems = _TextStems.from_words(text.word_texts[words], int(title_length))
            shortlists.append(self._add_features(shortlist, text_stems, corpus, gold_keys))
        return shortlists

    def _select_candidates(self, votes: Votes, in_text: Array) -> Shortlist:
        keys, ids = np.unique(votes.keywords, return_inverse=True)
        keyword_ids = self.weights["keys"].searchsorted(keys) % len(self.weights["keys"])
        squares = votes.similarities.astype(float) ** 2
        totals = {power: np.bincount(ids, squares**power, len(keys)) for power in (0, 1, 2)}
        kept = np.flatnonzero((self.weights["keys"][keyword_ids] == keys) & ~np.isin(keys, in_text))
        kept = kept[(-totals[1][kept]).argsort(kind="stable")[: self.settings["shortlist"]]]
        nearest = np.full(len(keys), len(ids))
        np.minimum.at(nearest, ids, np.arange(len(ids)))
        columns = {
            "voters": np.log(totals[0][kept]),
            "votes": np.log(totals[1][kept]) + 3,
            "close votes": np.log(totals[2][kept]) / 2 + 3,
            "share of votes": np.log(totals[1][kept] / squares.sum()) + 6,
            "nearest voter": votes.similarities[nearest[kept]] * 5.0,
            "rank of nearest voter": np.log1p(votes.ranks[nearest[kept]]) / 2,
        }
        return Shortlist(keyword_ids[kept], columns)

    def _add_features(
        self,
        shortlist: Shortlist,
        text_stems: _TextStems,
        corpus: CorpusStatistics,
        gold_keys: Array,
    ) -> Shortlist:
        """Adds corpus and text features, and removes the keywords that occur in the text."""
        if not len(shortlist.keyword_ids):
            return shortlist
        counts = corpus.counts.lookup_counts(self.weights["hashes"][shortlist.keyword_ids])
        is_gold = np.isin(self.weights["keys"][shortlist.keyword_ids], gold_keys)
        present = counts[:, PRESENT_COLUMN]
        absent = np.maximum(counts[:, ABSENT_COLUMN] - is_gold, 0)
        keywords = (self.keywords[index] for index in shortlist.keyword_ids.tolist())
        matches = list(map(text_stems.compute_match_features, keywords))
        table = np.array([list(row.values()) for row in matches], float)
        columns = shortlist.columns | dict(zip(matches[0], table.T, strict=True))
        columns |= {
            "papers": np.log1p(counts[:, PAPERS_COLUMN]) / 3,
            "present keyword": np.log1p(present) / 2,
            "absent keyword": np.log1p(absent) / 2,
            "absent share": (absent + 1) / (absent + present + 2) * 2,
        }
        # Without this training paper, a rare keyword would not be in the vocabulary.
        kept = (columns.pop("in text") == 0) & ~(is_gold & (present + absent < MIN_PAPERS))
        return Shortlist(
            shortlist.keyword_ids[kept], {name: c[kept] for name, c in columns.items()}
        )

    def to_parts(self) -> dict[str, Any]:
        weights = safetensors.numpy.save(self.weights)
        return {"keywords": self._keywords, "weights": weights, "settings": self.settings}

    @classmethod
    def from_parts(cls, parts: dict[str, Any]) -> "KeywordSuggester":
        return cls(parts["keywords"], safetensors.numpy.load(parts["weights"]), parts["settings"])
