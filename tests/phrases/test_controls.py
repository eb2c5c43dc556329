from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.annotations.test_doc_lifecycle import roundtrip_docbin
from tests.conftest import (
    ABSTRACT,
    TEXTS,
    build_pipeline,
    get_phrase_keys,
    get_phrase_texts,
    get_shared_pipeline,
    snapshot_keyphrases,
)

MODELS = "A language model predicts words. The model is large. We compress the language model."


@pytest.mark.parametrize("top_n", [1, 5, 15])
def test_top_n_returns_highest_ranked_phrases(component, exhaustive, top_n):
    phrases = get_phrase_texts(build_pipeline(component, top_n=top_n)(ABSTRACT))
    assert len(phrases) == top_n
    assert phrases == get_phrase_texts(exhaustive(ABSTRACT))[:top_n]


def test_min_score_returns_all_phrases_at_or_above_threshold(component, exhaustive):
    all_spans = exhaustive(ABSTRACT)._.keyphrases
    threshold = all_spans[11]._.keyphrase_score
    expected = [span.text for span in all_spans if span._.keyphrase_score >= threshold]
    assert get_phrase_texts(build_pipeline(component, min_score=threshold)(ABSTRACT)) == expected


def test_word_limits_restrict_phrase_length(component):
    phrases = get_phrase_texts(
        build_pipeline(component, top_n=5, min_words=3, max_words=3)(ABSTRACT)
    )
    assert [len(phrase.split()) for phrase in phrases] == [3] * 5


def test_stop_phrases_exclude_variants_but_not_longer_phrases(component):
    nlp = build_pipeline(component, top_n=50, stop_phrases=["Grids", "GNN", "model"])
    phrases = get_phrase_keys(nlp(ABSTRACT))
    assert "power grid" in phrases
    assert not {"grid", "gnn", "graph neural network"} & set(phrases)
    assert "language model" in get_phrase_keys(nlp(MODELS))


def test_vocabulary_restricts_candidates(component):
    vocabulary = ["Power-Grids", "false alarm", "end to end", "GNN", "protein folding"]
    phrases = get_phrase_keys(build_pipeline(component, top_n=10, vocabulary=vocabulary)(ABSTRACT))
    assert sorted(phrases) == ["end to end", "false alarm", "graph neural network", "power grid"]


def test_diversity_avoids_repeated_words(component):
    def count_repeated_words(diversity):
        words = " ".join(
            get_phrase_keys(build_pipeline(component, top_n=10, diversity=diversity)(ABSTRACT))
        ).split()
        return len(words) - len(set(words))

    assert count_repeated_words(1.0) < count_repeated_words(0.0)


@pytest.mark.parametrize("variant", ["default", "paper"])
def test_focus_terms_raise_rank_of_matching_phrases(variant):
    def extract_phrases(terms):
        return get_phrase_texts(
            build_pipeline("semantic_rank", variant=variant, focus_terms=terms)(ABSTRACT)
        )

    assert "false alarms" in " ".join(extract_phrases(["false alarms"])[:3])
    assert "false alarms" not in " ".join(extract_phrases([])[:3])
    assert extract_phrases(["protein"]) == extract_phrases([])


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"top_n": 0}, "top_n must be a whole number of at least 1, not 0"),
        ({"top_n": "5"}, "top_n must be a whole number"),
        ({"top_n": True}, "top_n must be a whole number"),
        ({"min_score": 1.5}, "from 0 to 1"),
        ({"diversity": -0.1}, "from 0 to 1"),
        ({"min_words": 3, "max_words": 2}, "max_words must be a whole number from 3 to 6"),
        ({"stop_phrases": "model"}, "list of strings"),
        ({"vocabulary": []}, "vocabulary is empty"),
    ],
)
def test_rejects_invalid_control_value(nlp, component, config, message):
    with pytest.raises(ValueError, match=message):
        build_pipeline(component, **config)
    with pytest.raises(ValueError, match=message):
        nlp(MODELS, component_cfg={component: config})
    with pytest.raises(ValueError, match=message):
        list(nlp.pipe([MODELS], component_cfg={component: dict(config)}))


def test_rejects_unknown_variant():
    with pytest.raises(ValueError, match="one of 'default', 'paper'"):
        build_pipeline("semantic_rank", variant="Paper")


@pytest.mark.parametrize(
    "config",
    [
        {"top_n": 3, "min_words": 2, "stop_phrases": ["anomaly detection"], "diversity": 0.5},
        {"min_score": 0.0, "vocabulary": ["false alarm", "GNN"], "max_words": 2},
    ],
)
def test_call_overrides_match_config_and_do_not_persist(nlp, component, config):
    before = snapshot_keyphrases(nlp(ABSTRACT))
    expected = snapshot_keyphrases(build_pipeline(component, **config)(ABSTRACT))
    settings = {component: dict(config)}
    assert (
        snapshot_keyphrases(next(nlp.pipe([ABSTRACT], component_cfg=settings)))
        == expected
        != before
    )
    assert snapshot_keyphrases(nlp(ABSTRACT, component_cfg=settings)) == expected
    assert snapshot_keyphrases(nlp(ABSTRACT)) == before


def test_call_overrides_keep_other_controls_and_accept_none():
    nlp = build_pipeline("semantic_rank", top_n=2, min_words=2, focus_terms=["false alarms"])
    expected = build_pipeline("semantic_rank", min_words=2, focus_terms=["attacks"])(ABSTRACT)
    overrides = {"top_n": None, "focus_terms": ["attacks"]}
    doc = nlp(ABSTRACT, component_cfg={"semantic_rank": overrides})
    assert snapshot_keyphrases(doc) == snapshot_keyphrases(expected)
    overrides["focus_terms"][0] = "false alarms"
    assert get_phrase_texts(
        nlp(ABSTRACT, component_cfg={"semantic_rank": overrides})
    ) != get_phrase_texts(doc)


def test_threads_and_streams_keep_their_own_controls(exhaustive, component):
    def count_keyphrases(top_n):
        return len(
            get_phrase_texts(exhaustive(ABSTRACT, component_cfg={component: {"top_n": top_n}}))
        )

    expected = [*range(1, 9)] * 3
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(count_keyphrases, expected)) == expected
    streams = [
        exhaustive.pipe(TEXTS[:3], batch_size=1, component_cfg={component: {"top_n": top_n}})
        for top_n in (1, 2)
    ]
    assert [
        (len(get_phrase_texts(a)), len(get_phrase_texts(b))) for a, b in zip(*streams, strict=True)
    ] == [(1, 2)] * 3


@pytest.mark.parametrize(
    ("name", "config", "message"),
    [
        ("sasake_tagger", {"focus_terms": ["grid"]}, "It is for semantic_rank"),
        ("semantic_rank", {"related": 5}, "It is for sasake_tagger"),
        ("semantic_rank", {"topn": 5}, "'topn' cannot be set.*These can: top_n, "),
        ("semantic_rank", {"focus_terms": "grid"}, "list of strings"),
        ("sasake_tagger", {"related": -1}, "related must be a whole number of at least 0"),
    ],
)
def test_rejects_unsupported_call_overrides(name, config, message):
    with pytest.raises(ValueError, match=message):
        get_shared_pipeline(name)(MODELS, component_cfg={name: config})


def test_stores_related_keyphrases_when_requested(monkeypatch):
    nlp = get_shared_pipeline("sasake_tagger")
    known = [("smart grid", 0.25), ("deep learning", 0.125), ("security", 0.0625)]
    tagger = type(nlp.get_pipe("sasake_tagger"))
    monkeypatch.setattr(
        tagger, "_suggest_keywords", lambda _, scored, controls: [known[: controls.related]]
    )
    assert nlp.make_doc(ABSTRACT)._.related_keyphrases is None
    assert nlp(ABSTRACT)._.related_keyphrases == []
    doc = nlp(ABSTRACT, component_cfg={"sasake_tagger": {"related": 2}})
    doc = get_shared_pipeline("semantic_rank")(doc)
    assert roundtrip_docbin(doc)._.related_keyphrases == known[:2]
