"""The analyser, and the rule for using a Doc's own annotation."""

import networkx
import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, Span

import spacy_sasake
from spacy_sasake.pipeline import annotator, semantic_parser
from tests.conftest import (
    ABSTRACT,
    COMPONENTS,
    build_pipeline,
    get_phrase_keys,
    get_phrase_texts,
    get_shared_pipeline,
    require_package,
    snapshot_keyphrases,
)

SYNTAX = ["ORTH", "SPACY", "SENT_START", "TAG", "POS", "HEAD", "DEP"]


@pytest.fixture
def analyser():
    return get_shared_pipeline("semantic_parser", set_syntax=True)


@pytest.fixture
def analysed_docs(monkeypatch):
    """The Docs that the analyser's network has run on."""
    seen, analyse = [], annotator.analyse_batch
    for module in (annotator, semantic_parser):
        monkeypatch.setattr(
            module,
            "analyse_batch",
            lambda m, words, layers: seen.extend(words.docs) or analyse(m, words, layers),
        )
    return seen


@pytest.mark.parametrize(
    ("text", "verb", "agent"),
    [
        ("Folic Acid can improve anxiety", "improve", "Folic Acid"),
        # PropBank counts the preposition in the argument.
        ("Anxiety can be controlled by Folic Acid", "controlled", "by Folic Acid"),
    ],
)
def test_roles_match_figure_1_of_the_paper(analyser, text, verb, agent):
    (frame,) = [frame for frame in analyser(text)._.semantic_roles if frame.predicate.text == verb]
    roles = {span.label_: span.text for span in frame.arguments}
    assert (roles["ARG0"], roles["ARG1"].lower()) == (agent, "anxiety")


def test_semantic_graph_has_dm_edges(analyser):
    doc = analyser("The small parser reads long sentences.")
    assert sorted(doc._.semantic_graph) == [
        (0, 2, "BV"),
        (1, 2, "ARG1"),
        (3, 2, "ARG1"),
        (3, 5, "ARG2"),
        (4, 5, "ARG1"),
    ]
    graph = doc._.semantic_graph.to_networkx()
    assert (graph.nodes[3]["text"], graph.edges[3, 5]["label"]) == ("reads", "ARG2")


@given(words=st.lists(st.sampled_from([*ABSTRACT.split(), "\n", "\n\n", "."]), max_size=200))
def test_every_sentence_is_a_tree(analyser, words):
    doc = analyser(" ".join(words))
    forest = networkx.DiGraph((t.head.i, t.i) for t in doc if t.head != t)
    assert not forest or networkx.is_branching(forest)
    for sentence in doc.sents:
        assert all(token.head in sentence for token in sentence)
        assert sum(token.dep_ == "ROOT" for token in sentence) == bool(sentence.text.strip())


def test_extraction_preserves_tokens_and_syntax(nlp):
    doc = nlp.make_doc(ABSTRACT)
    before = doc.to_array(SYNTAX)
    assert np.array_equal(nlp(doc).to_array(SYNTAX), before)
    assert not doc.tensor.size


@pytest.mark.parametrize("word_count", [6, 300])
def test_existing_sentence_boundaries_are_kept(analyser, word_count):
    words = (["Parsers", "read", "long", "sentences", ".", "They"] * 100)[: 2 * word_count]
    starts = [i in (0, 2, word_count) for i in range(len(words))]
    doc = analyser(Doc(analyser.vocab, words, sent_starts=starts))
    assert [sentence.start for sentence in doc.sents] == [0, 2, word_count]
    assert all(doc[head].sent == doc[child].sent for head, child, _ in doc._.semantic_graph)


def test_a_sentence_may_start_on_white_space():
    nlp = build_pipeline("sentencizer")
    expected = [sentence.start for sentence in nlp("Graphs help.\n\nWe show it.\n").sents]
    nlp.add_pipe("semantic_parser", config={"set_syntax": True})
    assert [s.start for s in nlp("Graphs help.\n\nWe show it.\n").sents] == expected == [0, 3, 8]


@pytest.mark.parametrize(
    "names",
    [["semantic_parser", *COMPONENTS], ["sasake_tagger"] * 2, ["semantic_rank"] * 2],
    ids=str,
)
def test_analyser_runs_once_for_several_components(names, analysed_docs):
    nlp = spacy.blank("en")
    for index, name in enumerate(names):
        nlp.add_pipe(name, name=f"{name}_{index}")
    assert analysed_docs == [nlp(ABSTRACT)]


@pytest.mark.parametrize("build", [spacy_sasake.load, get_shared_pipeline], ids=["load", "blank"])
def test_deferred_layer_is_computed_on_first_access(build, component, analyser, analysed_docs):
    def get_layers(doc):
        frames = [(f.predicate.i, list(map(str, f.arguments))) for f in doc._.semantic_roles]
        return frames, list(doc._.semantic_graph)

    expected, doc = get_layers(analyser(ABSTRACT)), build(component)(ABSTRACT)
    stored = Doc(doc.vocab).from_bytes(doc.to_bytes())
    assert len(analysed_docs) == 2
    assert get_layers(doc) == get_layers(doc) == get_layers(stored) == expected
    assert len(analysed_docs) == 4


def test_cached_analysis_is_ignored_after_weights_change(analysed_docs):
    nlp = build_pipeline("semantic_parser")
    nlp.add_pipe("sasake_tagger")
    expected = snapshot_keyphrases(nlp(ABSTRACT))
    parser = nlp.get_pipe("semantic_parser").model.head
    parser.module.tag.weight.data.neg_()
    parser.mark_weights_changed()
    assert snapshot_keyphrases(nlp(ABSTRACT)) == expected
    assert len(analysed_docs) == 3


def test_uses_existing_parse_and_graph(analyser, analysed_docs):
    tagger = get_shared_pipeline("sasake_tagger", top_n=10)
    ordinary, flat, edgeless = (analyser(ABSTRACT).copy() for _ in range(3))
    for token in flat:
        token.dep_ = "ROOT" if token.head == token else "punct"
    edgeless._.semantic_graph = []
    results = [snapshot_keyphrases(tagger(doc)) for doc in (ordinary, flat, edgeless)]
    assert results[1] != results[0] != results[2]
    assert len(analysed_docs) == 3


def test_ignores_parse_with_unknown_labels(analyser):
    tagger = get_shared_pipeline("sasake_tagger")
    doc = analyser(ABSTRACT).copy()
    for token in doc:
        token.dep_ = {"dobj": "obj", "prep": "case", "pobj": "obl"}.get(token.dep_, token.dep_)
    assert snapshot_keyphrases(tagger(doc)) == snapshot_keyphrases(tagger(ABSTRACT))
    assert "obl" in {token.dep_ for token in doc}


@require_package("en_core_web_sm")
def test_preserves_annotations_of_en_core_web_sm(component):
    nlp = spacy.load("en_core_web_sm")
    unmodified = nlp(ABSTRACT)
    nlp.add_pipe("semantic_parser", config={"set_syntax": True})
    nlp.add_pipe(component)
    doc = nlp(ABSTRACT)
    assert "anomaly detection" in get_phrase_keys(doc)
    assert np.array_equal(doc.to_array(SYNTAX), unmodified.to_array(SYNTAX))
    assert np.array_equal(doc.tensor, unmodified.tensor)
    labels = nlp.get_pipe("semantic_parser").label_data
    assert set(nlp.pipe_labels["tagger"]) <= set(labels["tag"])
    assert set(nlp.pipe_labels["parser"]) <= set(labels["dep"])


def test_ranker_uses_assigned_roles():
    nlp = get_shared_pipeline("semantic_rank", variant="paper")
    for agent, expected in ((0, "Cats"), (2, "dogs")):
        doc = nlp.make_doc("Cats chase dogs.")
        doc._.semantic_roles = [(doc[1], [Span(doc, agent, agent + 1, "ARG0")])]
        assert get_phrase_texts(nlp(doc))[0] == expected
        assert [span.text for span in doc._.semantic_roles[0].arguments] == [expected]


def test_rejects_invalid_graph_and_roles():
    doc = spacy.blank("en")("Cats chase dogs.")
    with pytest.raises(ValueError, match="outside the Doc"):
        doc._.semantic_graph = [(1, 9, "ARG1")]
    with pytest.raises(ValueError, match="labelled with its role"):
        doc._.semantic_roles = [(doc[1], [doc[:1]])]


@require_package("de_core_news_sm")
def test_ranker_groups_german_inflections():
    nlp = spacy.load("de_core_news_sm")
    nlp.add_pipe("semantic_rank")
    doc = nlp(
        "Neuronale Netze erkennen Muster in der Sprache. Wir trainieren die neuronalen Netze für "
        "die maschinelle Übersetzung. Ein neuronales Netz braucht viele Daten."
    )
    mentions = [mention.text for mention in doc._.keyphrases[0]._.keyphrase_mentions]
    assert mentions == ["Neuronale Netze", "neuronalen Netze", "neuronales Netz"]
    assert "maschinelle Übersetzung" in get_phrase_texts(doc)


@pytest.mark.parametrize(
    ("language", "text", "pos", "expected"),
    [
        (
            "fr",
            "Un réseau de neurones apprend. Les réseaux de neurones aident l'industrie.",
            "DET NOUN ADP NOUN VERB PUNCT DET NOUN ADP NOUN VERB DET NOUN PUNCT",
            ["réseau de neurones", "réseaux de neurones"],
        ),
        (
            "es",
            "El aprendizaje automático usa datos. Estudiamos el aprendizaje automático.",
            "DET NOUN ADJ VERB NOUN PUNCT VERB DET NOUN ADJ PUNCT",
            ["aprendizaje automático"] * 2,
        ),
    ],
)
def test_ranker_extracts_complete_romance_phrases(language, text, pos, expected):
    nlp = build_pipeline("semantic_rank", language)
    doc = nlp.make_doc(text)
    for token, tag in zip(doc, pos.split(), strict=True):
        token.pos_ = tag
    assert [mention.text for mention in nlp(doc)._.keyphrases[0]._.keyphrase_mentions] == expected
    assert not any(
        phrase.lower().startswith(("l'", "de ", "el ")) for phrase in get_phrase_texts(doc)
    )


def test_rejects_other_languages_without_required_components():
    with pytest.raises(ValueError, match="language is 'de'"):
        build_pipeline("sasake_tagger", "de")
    with pytest.raises(ValueError, match="language is 'de'"):
        build_pipeline("semantic_parser", "de")
    with pytest.raises(ValueError, match="Add a trained 'morphologizer'"):
        build_pipeline("semantic_rank", "de", variant="paper")("Neuronale Netze lernen.")


@pytest.mark.parametrize(
    ("style", "expected"), [("keyphrases", "0."), ("syntax", "nsubj"), ("semantics", "ARG2")]
)
def test_render_escapes_text_and_limits_output_to_span(nlp, tmp_path, style, expected):
    doc = nlp("Neural networks learn <script> tags. A second sentence follows.")
    spacy_sasake.render(doc[:8], style, path=tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert expected in page
    assert "&lt;" in page
    assert "second" not in page
    assert "networks" in spacy_sasake.render(doc, style)


def test_omitting_roles_preserves_other_results(component):
    nlp = build_pipeline("semantic_parser", set_syntax=True, set_roles=False)
    doc, complete = nlp(ABSTRACT), spacy_sasake.load(component)(ABSTRACT)
    assert doc._.semantic_roles is None
    assert doc._.semantic_graph == complete._.semantic_graph
    assert snapshot_keyphrases(nlp.add_pipe(component)(doc)) == snapshot_keyphrases(complete)
