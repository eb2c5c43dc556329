"""Training on annotated Docs, on other languages, and with spaCy's own tools."""

import json
import random
import shutil

import pytest
import spacy
from spacy.cli.debug_data import debug_data
from spacy.cli.evaluate import evaluate
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.util import load_config

from spacy_sasake.training import loop, related_keywords
from spacy_sasake.training.base_pipeline import annotate_texts, complete_docs, load_base_pipeline
from tests.conftest import (
    ROOT,
    WITHOUT_TORCH,
    build_pipeline,
    get_shared_pipeline,
    run_extract,
    run_python,
    run_sasake,
    snapshot_keyphrases,
)
from tests.training.test_training import SPACY_ENCODER, train_pipeline

ENGLISH = (
    "We apply the {} to the problem of {} in this study.",
    ["neural network", "decision tree", "random forest", "genetic algorithm", "linear model"],
    ["speech recognition", "fraud detection", "image retrieval", "crop monitoring", "text mining"],
)
SPANISH = (
    "En este estudio aplicamos una {} para el problema de la {} con los datos de una encuesta.",
    ["red neuronal", "regresión lineal", "cadena de Markov", "búsqueda local", "prueba exacta"],
    ["traducción automática", "detección de fraude", "salud mental", "pesca costera", "sequía"],
)
TEXT = ENGLISH[0].format("decision tree", "text mining")
EXPECTED = {"decision tree": "METHOD", "text mining": "TASK"}


def build_docs(language, template, methods, tasks, labels=("METHOD", "TASK")):
    nlp, docs = spacy.blank(language), []
    for phrases in [(method, task) for method in methods for task in tasks]:
        doc = nlp(text := template.format(*phrases))
        doc.spans["sc"] = [
            doc.char_span(start := text.index(phrase), start + len(phrase), label)
            for phrase, label in zip(phrases, labels, strict=True)
        ]
        docs.append(doc)
    random.Random(0).shuffle(docs)
    return docs


def write_corpus(directory, docs):
    DocBin(docs=docs[:16]).to_disk(directory / "train.spacy")
    DocBin(docs=docs[16:]).to_disk(directory / "dev.spacy")
    return directory


def run_finetune(directory, *options):
    data = directory / "train.spacy", "--dev", directory / "dev.spacy"
    return run_sasake("finetune", *data, "-o", directory / "model", *options)


def get_labels(doc):
    return {span.text: span.label_ for span in doc._.keyphrases}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Has `model`, the bundled tagger fine-tuned on the two labels of its Docs."""
    directory = write_corpus(tmp_path_factory.mktemp("labels"), build_docs("en", *ENGLISH))
    status, output, errors = run_finetune(directory, "--spans-key=sc", "--epochs=15")
    assert status == 0, errors
    assert "32 gold spans under" in output
    return directory


@pytest.fixture(scope="module")
def labelled(corpus):
    return spacy.load(corpus / "model")


def test_a_saved_pipeline_returns_both_labels(corpus, labelled, tmp_path):
    assert labelled.pipe_labels["sasake_tagger"] == ["METHOD", "TASK"]
    assert get_labels(labelled(TEXT)) == EXPECTED
    assert [get_labels(doc) for doc in labelled.pipe(["", TEXT, "."])] == [{}, EXPECTED, {}]
    (tmp_path / "text.txt").write_text(TEXT)
    (result,) = run_extract(tmp_path / "text.txt", "--model", corpus / "model")[1]
    assert {phrase["text"]: phrase["label"] for phrase in result["keyphrases"]} == EXPECTED


def test_a_saved_pipeline_does_not_read_its_pretrained_path(corpus):
    config = {"components.sasake_tagger.pretrained": "deleted"}
    assert get_labels(spacy.load(corpus / "model", config=config)(TEXT)) == EXPECTED


def test_labels_survive_the_doc_lifecycle(labelled):
    doc = labelled(f"{TEXT} {TEXT}")
    expected = snapshot_keyphrases(doc)
    (doc,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.blank("en").vocab)
    assert {record["text"]: record["label"] for record in doc._.keyphrase_records} == EXPECTED
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    spans = doc._.keyphrases
    assert list(doc.spans["sasake_tagger"]) == spans
    # The spans still resolve to the tagger's result after another extractor has run.
    get_shared_pipeline("semantic_rank").get_pipe("semantic_rank")(doc)
    doc._.keyphrases = spans
    assert (snapshot_keyphrases(doc), get_labels(doc)) == (expected, EXPECTED)
    assert {mention.label_ for mention in spans[0]._.keyphrase_mentions} == {spans[0].label_}


def test_one_label_gives_the_component_name(corpus, tmp_path):
    write_corpus(tmp_path, build_docs("en", *ENGLISH, labels=("TERM", "TERM")))
    assert (
        run_finetune(tmp_path, "--spans-key=sc", "--epochs=1", "--model", corpus / "model")[0] == 0
    )
    assert set(get_labels(spacy.load(tmp_path / "model")(TEXT)).values()) == {"sasake_tagger"}


def test_spacy_evaluate_prints_our_scores(corpus, capsys):
    scores = evaluate(str(corpus / "model"), corpus / "dev.spacy", silent=False)
    assert scores["spans_sc_f"] > 0.9
    assert scores["spans_sc_per_type"]["label TASK"]["f"] > 0.9
    assert "present @5" in capsys.readouterr().out


def test_scores_do_not_overwrite_those_of_spacy(labelled):
    gold = labelled.make_doc(TEXT)
    gold.spans["sc"] = [gold[:2]]
    scores = labelled.evaluate([Example(labelled.make_doc(TEXT), gold)])
    assert (scores["token_f"], scores["keyphrase_token_f"]) == (1, 0)
    # As after a spancat component.
    scores = labelled.evaluate([Example(gold.copy(), gold)])
    assert ("spans_sc_f" in scores, scores["spans_sasake_tagger_f"]) == (False, 0)


def test_debug_data_reports_gold_spans_and_old_score_weights_are_migrated(corpus, tmp_path, capsys):
    nlp = build_pipeline("sasake_tagger", pretrained=False, spans_key="sc")
    for index in range(7):  # `debug data` objects to fewer than 100 Docs
        shutil.copy(corpus / "train.spacy", tmp_path / f"{index}.spacy")
    nlp.config["paths"].update(train=str(tmp_path), dev=str(corpus / "dev.spacy"))
    nlp.config.to_disk(tmp_path / "config.cfg")
    debug_data(tmp_path / "config.cfg", silent=False)
    assert "32 gold spans under 'sc' (METHOD 16, TASK 16) in 16 Docs" in capsys.readouterr().out

    nlp.config["training"]["score_weights"] = {
        "token_f": 1,
        "present_f_at_5": 0,
        "present_f_at_m": 0,
    }
    with pytest.warns(UserWarning, match="keyphrase_token_f"):
        nlp.initialize(lambda: [Example(doc, doc) for doc in build_docs("en", *ENGLISH)])
    weights = nlp.config["training"]["score_weights"]
    assert (weights["keyphrase_token_f"], "token_f" in weights) == (1, False)


def test_missing_gold_lists_the_keys_found(corpus, tmp_path):
    errors = run_sasake("finetune", corpus / "train.spacy", "--spans-key=x", "-o", tmp_path)[2]
    assert "doc.spans['x']. Keys found: 'sc'. Set --spans-key" in errors
    assert "'sc'. Set --vars.spans_key" in run_sasake("project", "corpus", corpus, tmp_path)[2]
    nlp = build_pipeline("sasake_tagger", pretrained=False)
    with pytest.raises(ValueError, match=r"'sc'. Set components.sasake_tagger.spans_key"):
        nlp.initialize(lambda: [Example(doc, doc) for doc in build_docs("en", *ENGLISH)])


def test_completion_keeps_tokens_sentences_and_parse():
    nlp = load_base_pipeline(None, None)
    words = ["Deep nets", "learn", "features", "they", "generalize", "well"]
    starts = [True, False, True, False, False, False]
    heads, deps = [0, 0, 1, 2, 3, 4], ["ROOT", *["next"] * 5]
    segmented = Doc(nlp.vocab, words, sent_starts=starts)
    parsed = Doc(nlp.vocab, words, heads=heads, deps=deps)
    complete_docs(nlp, [segmented, parsed])
    assert [(t.text, t.is_sent_start) for t in segmented] == list(zip(words, starts, strict=True))
    assert [(t.head.i, t.dep_) for t in parsed] == list(zip(heads, deps, strict=True))
    assert segmented.has_annotation("DEP")
    assert parsed.has_annotation("TAG")


def test_annotation_skips_components_that_the_tagger_does_not_read():
    nlp = build_pipeline("sentencizer")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "X", "pattern": "decision tree"}])
    (doc,) = annotate_texts(nlp, [TEXT])
    assert (doc.has_annotation("SENT_START"), doc.ents) == (True, ())
    nlp.add_pipe("merge_entities")
    assert "decision tree" in [token.text for token in annotate_texts(nlp, [TEXT])[0]]


def test_finetune_trains_another_language_only_with_its_pipeline(tmp_path):
    rows = [
        json.dumps({"abstract": doc.text, "keyphrases": [span.text for span in doc.spans["sc"]]})
        for doc in build_docs("es", *SPANISH)
    ]
    for split in ("train", "dev"):
        (papers := tmp_path / f"es.{split}.jsonl").write_text("\n".join(rows))
    assert "--vars.base" in run_sasake("project", "corpus", tmp_path, tmp_path / "corpus")[2]
    command = "finetune", papers, "--epochs=10", "-o", tmp_path / "model"
    assert "--model" in run_sasake(*command)[2]
    assert run_sasake(*command, "--model=blank:es")[0] == 0
    doc = spacy.load(tmp_path / "model")(SPANISH[0].format("cadena de Markov", "salud mental"))
    best = {(span.text, span.label_) for span in doc._.keyphrases[:2]}
    assert best == {("cadena de Markov", "sasake_tagger"), ("salud mental", "sasake_tagger")}


def test_project_trains_on_parsed_docs_of_another_language(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_MIN_STEPS", 25)
    monkeypatch.setattr(related_keywords, "_STEP_COUNT", 10)
    base = build_pipeline("attribute_ruler", "es")
    base.get_pipe("attribute_ruler").add([[{}]], {"POS": "NOUN"})
    base.to_disk(tmp_path / "base")
    write_corpus(tmp_path, build_docs("es", *SPANISH))
    options = "--base", tmp_path / "base", "--spans-key=sc"
    prepared, config, trained = (tmp_path / name for name in ("corpus", "es.cfg", "training"))
    for step in [
        ("corpus", tmp_path, prepared, *options),
        ("config", ROOT / "configs", "tagger", config, "--corpus", prepared),
        ("train", config, trained, "--set", f"paths.corpus={prepared}", "run.workers=0"),
        ("assemble", trained / "model-last", tmp_path, tmp_path / "pipeline", *options),
    ]:
        status, _, errors = run_sasake("project", *step)
        assert status == 0, errors
    assert (
        load_config(tmp_path / "pipeline/config.cfg")["components"]["sasake_tagger"]["spans_key"]
        == "sc"
    )
    code = """
import spacy
nlp = spacy.load("pipeline")
print(nlp.pipe_names, sorted(f"{s.label_} {s.text}" for s in nlp(sys.argv[1])._.keyphrases[:2]))
"""
    text = SPANISH[0].format("red neuronal", "salud mental")
    assert run_python("-c", WITHOUT_TORCH + code, text, cwd=tmp_path) == (
        "['attribute_ruler', 'sasake_tagger'] ['METHOD red neuronal', 'TASK salud mental']"
    )


def test_a_listening_tagger_raises_without_its_upstream_component():
    nlp = build_pipeline("tok2vec", model=SPACY_ENCODER)
    model = {
        "tok2vec": {"@architectures": "spacy.Tok2VecListener.v1", "width": 64, "upstream": "*"}
    }
    nlp.add_pipe("sasake_tagger", config={"pretrained": False, "spans_key": "sc", "model": model})
    docs = build_docs("en", *ENGLISH)[:4]
    train_pipeline(nlp, [Example(nlp.make_doc(doc.text), doc) for doc in docs], 2)
    assert [bool(doc._.keyphrases) for doc in nlp.pipe([TEXT, ""])] == [True, False]
    with pytest.raises(ValueError, match="listens to a 'tok2vec' component"):
        nlp(TEXT, disable=["tok2vec"])
