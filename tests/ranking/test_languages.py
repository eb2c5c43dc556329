import json
from functools import cache

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc

import spacy_sasake
from spacy_sasake.readers.papers import Paper
from spacy_sasake.training.ranker_exponents import fit_other_exponents
from tests.conftest import get_phrase_texts, require_package, run_sasake, snapshot_keyphrases

FRENCH = (
    "Un réseau de neurones pour l'analyse d'impact. Nous entraînons un réseau de neurones sur "
    "des mesures de l'effet de serre. L’analyse d’impact montre que les réseaux de neurones "
    "prédisent la qualité de la vie."
)
SPANISH = (
    "La calidad de vida y la salud mental. Este trabajo estudia la calidad de vida de los "
    "estudiantes. Los resultados muestran que la salud mental depende del apoyo social."
)
CHINESE = "中文分词的神经网络方法。本文用神经网络进行中文分词,并且评估了神经网络的效果。"


@cache
def load_ranker(language):
    return spacy_sasake.load("semantic_rank", lang=language)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("fr", FRENCH, {"réseau de neurones", "analyse d'impact", "effet de serre"}),
        ("es", SPANISH, {"calidad de vida", "salud mental", "apoyo social"}),
        ("it", "Il ciclo dell'acqua. Studiamo il ciclo dell'acqua.", {"ciclo dell'acqua"}),
        ("de", "Die digitale Edition. Wir planen eine digitale Edition.", {"digitale Edition"}),
        ("fi", "Neuroverkot ja koneoppiminen. Koneoppiminen on vaikeaa.", {"koneoppiminen"}),
        (
            "ru",
            "Нейронные сети и перевод. Это о том, как и где нейронные сети.",
            {"нейронные сети"},
        ),
        pytest.param("zh", CHINESE, {"神经网络", "中文分词"}, marks=require_package("jieba")),
        pytest.param(
            "ja",
            "自然言語処理の研究。本論文では自然言語処理を扱う。",
            {"自然言語処理"},
            marks=require_package("sudachipy"),
        ),
    ],
)
def test_blank_pipeline_ranks_terms_first(language, text, expected):
    assert expected <= set(get_phrase_texts(load_ranker(language)(text))[:5])


def test_controls_match_elided_phrases_with_either_apostrophe():
    nlp = load_ranker("fr")
    for phrase in ("analyse d'impact", "Analyses d’impact"):
        doc = nlp(FRENCH, component_cfg={"semantic_rank": {"vocabulary": [phrase]}})
        assert [len(span._.keyphrase_mentions) for span in doc._.keyphrases] == [2]
        doc = nlp(FRENCH, component_cfg={"semantic_rank": {"stop_phrases": [phrase]}})
        assert "analyse d'impact" not in get_phrase_texts(doc)


def test_noun_tag_overrides_the_stop_words():
    nlp, text = load_ranker("es"), "El modo mayor y el modo mayor"
    doc = nlp.make_doc(text)
    for token, pos in zip(doc, ["DET", "NOUN", "ADJ", "CCONJ", "DET", "NOUN", "ADJ"], strict=True):
        token.pos_ = pos
    assert get_phrase_texts(nlp(doc))[0] == "modo mayor"
    assert "modo mayor" not in get_phrase_texts(nlp(text))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.sampled_from(SPANISH.split())).map(" ".join), max_size=4))
def test_phrases_have_no_outer_stop_word_and_do_not_depend_on_the_batch(texts):
    nlp = load_ranker("es")
    for text, doc in zip(texts, nlp.pipe(texts), strict=True):
        assert snapshot_keyphrases(doc) == snapshot_keyphrases(nlp(text))
        assert not any(span[0].is_stop or span[-1].is_stop for span in doc._.keyphrases)


def test_saved_pipeline_keeps_its_exponents(tmp_path):
    nlp = spacy.blank("es")
    ranker = nlp.add_pipe("semantic_rank")
    ranker.ensure_loaded()
    ranker.cfg["powers"] = {"one content word": [0.0, 5.0]}
    nlp.to_disk(tmp_path)
    assert " " not in "".join(get_phrase_texts(spacy.load(tmp_path)(SPANISH))[:5])


def test_chinese_character_tokenizer_error_names_the_segmenter():
    nlp = spacy.blank("zh")
    nlp.add_pipe("semantic_rank")
    with pytest.raises(ValueError, match="pip install jieba"):
        nlp(CHINESE)
    doc = Doc(nlp.vocab, words=["神经", "网络", "。"], spaces=[False] * 3)
    assert get_phrase_texts(nlp(doc))[0] == "神经网络"


@pytest.mark.parametrize("language", ["xx", "French", "", None])
def test_load_rejects_a_language_without_stop_words(language):
    with pytest.raises(ValueError, match="lang must be the code"):
        spacy_sasake.load("semantic_rank", lang=language)


def test_load_rejects_the_tagger_for_another_language():
    with pytest.raises(ValueError, match="use semantic_rank"):
        spacy_sasake.load(lang="fr")


def test_fit_for_other_languages_preserves_english_exponents():
    previous = {"mentions": (0.5, 0.0), "topicality": (0.25, 1.0)}
    short, long = (
        fit_other_exponents([Paper("", "", FRENCH, keywords=[keyword])] * 5, previous)
        for keyword in ("mesures", "effet de serre")
    )
    assert short["function words"][1] < long["function words"][1]
    assert (short["mentions"][0], short["topicality"]) == (0.5, [0.25, 0.0])


@require_package("yake")
@pytest.mark.parametrize("options", [[], ["--lang=es"]])
def test_evaluate_uses_the_language_of_the_gold_file(tmp_path, options):
    paper = {"abstract": SPANISH * 2, "keyphrases": ["calidad de vida", "salud mental"]}
    (path := tmp_path / "gold.jsonl").write_text(json.dumps(paper))
    for system in ([], ["--system=yake"]):
        metrics = json.loads(run_sasake("evaluate", path, *options, *system, "--format=json")[1])
        assert metrics["present R@10"] == 100
    assert "only for English" in run_sasake("evaluate", path, *options, "--system=keybert")[2]
