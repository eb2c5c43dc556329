"""Pipelines and Docs of earlier releases load with the same results. See released/build.py."""

import gc
import json
import tarfile

import pytest
import spacy
import srsly
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_sasake.pipeline.model_file import MODEL_FORMAT_VERSION
from spacy_sasake.text.batch_words import BatchWords
from tests.conftest import ROOT, WITHOUT_TORCH, run_python, run_sasake


@pytest.fixture(scope="module", params=["format-1", "format-2"])
def saved(request, tmp_path_factory):
    directory = tmp_path_factory.mktemp(request.param)
    with tarfile.open(ROOT / f"tests/released/{request.param}.tar.xz") as archive:
        archive.extractall(directory, filter="data")
    return directory


@pytest.fixture(scope="module")
def expected(saved):
    return json.loads((saved / "expected.json").read_text())


def get_roles(doc):
    return [
        [predicate.i, [[span.start, span.end, span.label_] for span in arguments]]
        for predicate, arguments in doc._.semantic_roles
    ]


def check_tagger(nlp, expected):
    tagger, docs = nlp.get_pipe("sasake_tagger"), list(nlp.pipe(expected["texts"]))
    word_probabilities = tagger.predict_word_probabilities(BatchWords(docs))
    assert word_probabilities == pytest.approx(expected["word_probabilities"], abs=1e-4)
    for doc, before in zip(docs, expected["tagger_docs"], strict=True):
        assert [[token.tag_, token.head.i, token.dep_] for token in doc] == before["syntax"]
        assert list(map(list, doc._.semantic_graph)) == before["graph"]
        assert get_roles(doc) == before["roles"]
        # Every candidate's probability, before the rules that select the list.
        text, annotation = tagger._analyse_batch(BatchWords([doc]))
        scored = tagger._score_phrases(text, annotation.analyses, tagger.selector.controls)
        mentions = zip(
            scored.phrases.starts, scored.phrases.ends, scored.phrases.phrase_ids, strict=True
        )
        scores = {doc[start:end].text: scored.scores[index] for start, end, index in mentions}
        # A phrase that pads to `top_n` has its score capped at its predecessor's, so of equal
        # scores only the first is the network's.
        first_phrases = {score: phrase for phrase, _, score, _ in reversed(before["phrases"])}
        assert len(first_phrases) >= 2
        for score, phrase in first_phrases.items():
            assert scores[phrase] == pytest.approx(score, abs=1e-4)


def test_saved_tagger_reproduces_probabilities(saved, expected):
    check_tagger(spacy.load(saved / "tagger"), expected)


def test_saved_tagger_keeps_its_passage_merging(saved):
    settings = spacy.load(saved / "tagger").get_pipe("sasake_tagger").passage_settings
    assert (settings.opening_weight, settings.merge_weights) == (0.8, None)


def test_conversion_writes_the_current_format_and_keeps_the_probabilities(
    saved, expected, tmp_path
):
    assert run_sasake("convert", saved / "tagger", "-o", tmp_path / "new")[0] == 0
    assert (
        srsly.read_msgpack(tmp_path / "new/sasake_tagger/model")["format"] == MODEL_FORMAT_VERSION
    )
    check_tagger(spacy.load(tmp_path / "new"), expected)
    assert "exists" in run_sasake("convert", saved / "tagger", "-o", tmp_path / "new")[2]


def test_a_saved_ranker_keeps_its_frequencies_and_its_analyser(saved, expected):
    nlp = spacy.load(saved / "ranker")
    table = nlp.get_pipe("semantic_rank").frequencies
    assert [table.keys.tolist(), table.counts.tolist()] == expected["frequencies"]
    for doc, before in zip(nlp.pipe(expected["texts"]), expected["ranker_docs"], strict=True):
        assert get_roles(doc) == before["roles"]


@pytest.mark.filterwarnings("error:doc._.semantic")
def test_deferred_layer_uses_analyser_of_deleted_pipeline(saved, expected):
    docs = list(spacy.load(saved / "ranker").pipe(expected["texts"]))
    gc.collect()
    graphs = [list(map(list, doc._.semantic_graph)) for doc in docs]
    assert graphs == [before["graph"] for before in expected["ranker_docs"]]


def test_warns_if_analyser_of_stored_doc_is_not_loaded(saved, expected):
    data = spacy.load(saved / "ranker")(expected["texts"][0]).to_bytes()
    gc.collect()
    gc.collect()  # the first frees the Doc, whose weak reference held the analyser
    with pytest.warns(UserWarning, match="analyser that is not loaded"):
        assert Doc(Vocab()).from_bytes(data)._.semantic_graph


def test_stored_docs_preserve_annotations(saved, expected):
    docs = DocBin().from_disk(saved / "docs.spacy").get_docs(Vocab())
    for doc, before in zip(docs, expected["stored_docs"], strict=True):
        assert before["phrases"] == [
            [
                span.text,
                span._.keyphrase_key,
                span._.keyphrase_score,
                [[mention.start_char, mention.end_char] for mention in span._.keyphrase_mentions],
            ]
            for span in doc._.keyphrases
        ]
        assert before["graph"] == list(map(list, doc._.semantic_graph))
        assert before["roles"] == get_roles(doc)


def test_stored_docs_can_be_retokenized_and_stored_again(saved, expected):
    docs = list(DocBin().from_disk(saved / "docs.spacy").get_docs(Vocab()))
    for doc in docs:
        with doc.retokenize() as retokenizer:
            retokenizer.merge(doc[: len(doc) // 3 + 1])
    copies = DocBin().from_bytes(DocBin(docs=docs).to_bytes()).get_docs(Vocab())
    for doc, before in zip(copies, expected["stored_docs"], strict=True):
        (name,) = {"sasake_tagger", "semantic_rank"} & set(doc.spans)
        kept = [key for _, key, _, mentions in before["phrases"] if mentions[-1][0] >= doc[1].idx]
        assert [span._.keyphrase_key for span in doc.spans[name]] == kept
        assert all(
            span.text == doc.text[span.start_char : span.end_char] for span in doc.spans[name]
        )
        assert bool(doc._.key_sentences) == bool(kept)


def test_a_saved_pipeline_opens_without_torch_or_the_bundled_weights(saved):
    code = WITHOUT_TORCH + (
        "import pathlib, spacy, spacy_sasake, sys\n"
        "bundled = str(pathlib.Path(spacy_sasake.__file__).parent / 'weights')\n"
        "opened = []\n"
        "sys.addaudithook(lambda event, args: event == 'open' and opened.append(str(args[0])))\n"
        "for name in sys.argv[1:]:\n"
        "    assert spacy.load(name)('Graph theory.')._.keyphrases is not None\n"
        "print(sorted({path for path in opened if path.startswith(bundled)}))"
    )
    assert run_python("-c", code, "tagger", "ranker", cwd=saved) == "[]"
