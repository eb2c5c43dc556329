"""The tagger's counts and index of its training papers."""

from collections import Counter
from math import log, sqrt

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_sasake.annotations.syntax import read_syntax
from spacy_sasake.phrases.analysed_text import AnalysedText
from spacy_sasake.phrases.normal_forms import hash_phrases
from spacy_sasake.phrases.statistics import PhraseStatistics
from spacy_sasake.runtime.bit_packing import (
    decode_deltas,
    encode_deltas,
    pack_arrays,
    unpack_arrays,
)
from spacy_sasake.runtime.count_table import truncate_hashes
from spacy_sasake.tagger.corpus_statistics import CorpusStatistics, CorpusUpdate
from spacy_sasake.tagger.keyword_counts import MIN_PAPERS
from spacy_sasake.tagger.paper_index import IndexSettings
from spacy_sasake.text.batch_words import BatchWords

SETTINGS = IndexSettings()
TOKENIZER = spacy.blank("en")
WORDS = ["graph", "kernel", "robot", "grasp", "cach", "protein", "fold", "speech"]
bags = st.lists(st.sampled_from(WORDS), min_size=1, max_size=6)


def compute_statistics(text):
    words = BatchWords([doc := TOKENIZER(text)])
    return PhraseStatistics(AnalysedText(words, [read_syntax(doc)], "en"), np.array([len(words)]))


def build_corpus(papers):
    updates = [
        CorpusUpdate.from_papers(compute_statistics(t), [keywords], SETTINGS.term_bits)
        for t, keywords in papers
    ]
    # In two steps, with a save between them, as when a saved tagger is fine-tuned.
    corpus = CorpusStatistics.from_parts(
        CorpusStatistics.create_empty().add_papers(updates[:1]).to_parts()
    )
    return CorpusStatistics.from_parts(corpus.add_papers(updates[1:]).to_parts())


def lookup_features(corpus, query, *gold_keywords):
    if not gold_keywords:
        return corpus.lookup_features(compute_statistics(query))
    return corpus.lookup_training_features(
        compute_statistics(query), gold_keywords, np.random.default_rng(0)
    )


def lookup_votes(corpus, query, *gold_keywords):
    votes = lookup_features(corpus, query, *gold_keywords).votes
    return dict(zip(votes.keywords.tolist(), votes.similarities.tolist(), strict=True))


def hash_keyword(keyword):
    return truncate_hashes(hash_phrases([keyword], "porter")).item()


@given(papers=st.lists(bags, min_size=1, max_size=5), query=bags)
def test_similarity_is_the_cosine_of_tf_idf(papers, query):
    labels = [f"label{index}" for index in range(len(papers))]
    corpus = build_corpus(
        (" ".join(bag), [label]) for bag, label in zip(papers, labels, strict=True)
    )

    def compute_idf(word):
        return log((1 + len(papers)) / (1 + sum(word in bag for bag in papers))) + 1

    def normalize_vector(vector):
        return {w: x / sqrt(sum(x**2 for x in vector.values())) for w, x in vector.items()}

    # The query is all title, which counts twice.
    query_vector = normalize_vector(
        {word: (1 + log(2 * n)) * compute_idf(word) for word, n in Counter(query).items()}
    )
    expected = {}
    for bag, label in zip(papers, labels, strict=True):
        stored = normalize_vector({word: compute_idf(word) for word in [*bag, label]})
        if (
            cosine := sum(x * stored.get(word, 0) for word, x in query_vector.items())
        ) > SETTINGS.min_similarity:
            expected[hash_keyword(label)] = cosine
    # A search accumulates its dot products in uint16.
    assert lookup_votes(corpus, " ".join(query)) == pytest.approx(expected, abs=1e-4)


def test_training_votes_exclude_the_source_paper():
    papers = [("Robots grasp cups", ["robotics", "cups"]), ("Robots fold shirts", ["laundry"])]
    corpus = build_corpus(papers)
    assert list(lookup_votes(corpus, papers[0][0]))[-1] == hash_keyword("laundry")
    assert len(lookup_votes(corpus, papers[0][0])) == 3
    assert list(lookup_votes(corpus, *papers[0])) == [hash_keyword("laundry")]


def test_training_counts_exclude_only_an_indexed_paper():
    corpus = build_corpus([("Robots", ["robots", f"topic {n}"]) for n in range(MIN_PAPERS)])
    expected = [[MIN_PAPERS] * 3 + [0]]
    assert lookup_features(corpus, "Robots").counts.tolist() == expected
    assert lookup_features(corpus, "Robots", ["robots", "new topic"]).counts.tolist() == expected
    assert lookup_features(corpus, "Robots", ["robots", "topic 1"]).counts[0, 2] == MIN_PAPERS - 1


def test_contains_papers_requires_equal_keywords_and_similar_text():
    corpus = build_corpus([("Robots grasp cups", ["robotics"]), ("Proteins fold", ["biology"])])
    queries = [
        ("Robots grasp cups", "robotics"),
        ("Drones fly", "robotics"),
        ("Proteins fold", "x"),
    ]
    is_indexed = [
        corpus.contains_papers(compute_statistics(text), [[keyword]]).item()
        for text, keyword in queries
    ]
    assert is_indexed == [True, False, False]


@given(values=st.lists(st.integers(0, 2**32 - 1), max_size=30))
def test_bit_packing_round_trips(values):
    wide = np.array(values, np.uint32)
    arrays = unpack_arrays(
        pack_arrays({"steps": encode_deltas(wide), "narrow": wide.astype(np.uint16)})
    )
    assert decode_deltas(arrays["steps"]).tolist() == values
    assert arrays["narrow"].tolist() == [value % 2**16 for value in values]
