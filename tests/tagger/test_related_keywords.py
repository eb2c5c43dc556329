"""`doc._.related_keyphrases`."""

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_sasake.phrases.normal_forms import build_scoring_key
from tests.conftest import ABSTRACT, TEXTS, build_pipeline, get_shared_pipeline, snapshot_keyphrases
from tests.pipeline.test_extraction import DEGENERATE_TEXTS

INSULIN = (
    "Metformin lowers blood glucose in obese adults. We gave metformin or a placebo to adults with "
    "insulin resistance, and measured HbA1c and fasting glucose for a year."
)


@pytest.fixture
def related_pipeline():
    return get_shared_pipeline("sasake_tagger", related=10)


def test_suggests_an_absent_topic(related_pipeline):
    related = related_pipeline(INSULIN)._.related_keyphrases
    assert len(related) == 10
    assert any("diabetes" in keyword.lower() for keyword, _ in related[:3])


@settings(max_examples=15)
@given(texts=st.lists(st.sampled_from([*TEXTS, *DEGENERATE_TEXTS, " ".join(TEXTS)]), max_size=4))
def test_suggestions_are_absent_and_ordered_in_any_batch(related_pipeline, texts):
    for doc in related_pipeline.pipe(texts):
        related = doc._.related_keyphrases or []
        probabilities = [probability for _, probability in related]
        assert probabilities == sorted(probabilities, reverse=True)
        assert all(0 <= probability < 1 for probability in probabilities)
        text_key = f" {build_scoring_key(doc.text)} "
        assert not [k for k, _ in related if f" {build_scoring_key(k)} " in text_key]
        alone = related_pipeline(doc.text)._.related_keyphrases or []
        assert dict(related) == pytest.approx(dict(alone), abs=1e-4)


def test_suggester_leaves_keyphrases_unchanged_and_round_trips(related_pipeline, tmp_path):
    doc, plain = related_pipeline(ABSTRACT), get_shared_pipeline("sasake_tagger")(ABSTRACT)
    assert snapshot_keyphrases(doc) == snapshot_keyphrases(plain)
    assert not plain._.related_keyphrases
    related_pipeline.to_disk(tmp_path)
    assert spacy.load(tmp_path)(ABSTRACT)._.related_keyphrases == doc._.related_keyphrases


def test_related_raises_without_a_suggester():
    nlp = build_pipeline("sasake_tagger", related=3)
    nlp.get_pipe("sasake_tagger").ensure_loaded()
    nlp.get_pipe("sasake_tagger").suggester = None
    with pytest.raises(ValueError, match="cannot suggest"):
        nlp(ABSTRACT)
