import shutil
import subprocess
import sys
import time

import pytest
import spacy
from spacy.cli.debug_config import debug_config
from spacy.cli.debug_data import debug_data
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example
from spacy.training.initialize import init_nlp
from spacy.util import dict_to_dot, fix_random_seed, load_config
from thinc.api import Adam
from torch.nn.utils import parameters_to_vector

from spacy_sasake.training import keyphrase_corpus
from spacy_sasake.training.datasets import read_papers
from spacy_sasake_plugin.defaults import ANALYSER_MODEL, TAGGER_MODEL
from tests.conftest import (
    ABSTRACT,
    PAPERS,
    ROOT,
    TEXTS,
    build_pipeline,
    get_phrase_texts,
    get_shared_pipeline,
    require_package,
    run_python,
    run_sasake,
    snapshot_keyphrases,
)
from tests.pipeline.test_extraction import DEGENERATE_TEXTS

GOLD = "keyphrases_gold"
SMALL = {"tok2vec": {"embed_width": 32, "width": 32}, "lstm_width": 32, "dropout": 0.0}
SPACY_ENCODER = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "width": 64,
    "depth": 2,
    "embed_size": 1000,
    "window_size": 1,
    "maxout_pieces": 2,
    "subword_features": True,
    "pretrained_vectors": None,
}


def build_keyword_examples(nlp, paper_count):
    examples = []
    for paper, text in zip(PAPERS[:paper_count], TEXTS, strict=False):
        gold = nlp.make_doc(text)
        gold.spans[GOLD] = [
            span
            for n in (1, 2, 3, 4)
            for i in range(len(gold) - n)
            if (span := gold[i : i + n]).text.lower() in paper["keyphrases"]
        ]
        examples.append(Example(nlp.make_doc(text), gold))
    return examples


def train_pipeline(nlp, examples, steps, rate=0.01):
    fix_random_seed(0)
    nlp.initialize(lambda: examples)
    optimizer = Adam(rate, use_averages=False)
    return [sum(nlp.update(examples, sgd=optimizer).values()) for _ in range(steps)]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A copy of the project, after `spacy project run train`."""
    directory = tmp_path_factory.mktemp("project")
    shutil.copy(ROOT / "project.yml", directory)
    for name in ("configs", "assets/sample"):
        shutil.copytree(ROOT / name, directory / name)
    run_project(directory, "train")
    return directory


def run_project(directory, command):
    return run_python("-m", "spacy", "project", "run", command, cwd=directory)


def test_project_trains_a_loadable_pipeline(project):
    trained = spacy.load(project / "training/pipeline")
    assert "graph neural networks" in [
        phrase.lower() for phrase in get_phrase_texts(trained(TEXTS[4]))
    ]
    assert snapshot_keyphrases(trained(ABSTRACT)) != snapshot_keyphrases(
        get_shared_pipeline("sasake_tagger")(ABSTRACT)
    )
    assert "present F1@5" in run_project(project, "evaluate")
    assert trained.get_pipe("sasake_tagger").cfg["calibration"]["slope"] != 1
    assert not list(project.glob("training/*/checkpoint"))


def test_bundling_writes_files_that_agree_with_the_pipeline(project, tmp_path):
    directories = ("training/pipeline", "assets/sample", "corpus/keyphrases")
    assert (
        run_sasake("project", "bundle", *(project / name for name in directories), tmp_path)[0] == 0
    )
    bundled = build_pipeline("sasake_tagger", pretrained=str(tmp_path / "sasake_tagger"))
    trained = spacy.load(project / "training/pipeline")
    assert set(get_phrase_texts(bundled(TEXTS[4]))) == set(get_phrase_texts(trained(TEXTS[4])))
    ranker = build_pipeline("semantic_rank")
    ranker.get_pipe("semantic_rank").from_bytes((tmp_path / "semantic_rank").read_bytes())
    assert get_phrase_texts(ranker(ABSTRACT))


def test_tags_score_higher_on_training_papers(project):
    def compute_average_precision(name):
        gold = project / f"assets/sample/sample.{name}.jsonl"
        _, output, _ = run_sasake("project", "score-tags", project / "training/pipeline", gold)
        return float(output.split()[2])

    assert 50 < compute_average_precision("dev") < compute_average_precision("train") <= 100


def test_preparation_is_cached(project):
    def get_modification_times():
        return {
            path: path.stat().st_mtime_ns for path in project.glob("corpus/**/*") if path.is_file()
        }

    before = get_modification_times()
    assert before
    assert (
        run_sasake("project", "corpus", project / "assets/sample", project / "corpus/keyphrases")[0]
        == 0
    )
    assert get_modification_times() == before


def test_changed_labelling_code_makes_new_shards(project, tmp_path, monkeypatch):
    shutil.copytree(project / "corpus/keyphrases", tmp_path, dirs_exist_ok=True)
    before = set(tmp_path.rglob("*.spacy"))
    monkeypatch.setattr(keyphrase_corpus, "_LABELLING_CODE", ("phrases/gold.py",))
    assert run_sasake("project", "corpus", project / "assets/sample", tmp_path)[0] == 0
    after = set(tmp_path.rglob("*.spacy"))
    assert len(after) == len(before) > 0
    assert not after & before


def test_killed_training_resumes_to_identical_results(project):
    command = [sys.executable, "-m", "spacy_sasake", "project", "train", "configs/tagger.cfg"]
    command += ["killed", "--set", "paths.embeddings=corpus/words", "paths.cache=batches"]
    command += ["run.checkpoint_seconds=1"]
    with subprocess.Popen(command, cwd=project, stdout=subprocess.DEVNULL) as process:
        while not (project / "killed/checkpoint").exists() and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    changed = subprocess.run(
        [*command, "run.epochs=9"], cwd=project, capture_output=True, text=True
    )
    assert "other settings or data" in changed.stderr
    log = subprocess.check_output(command, cwd=project, text=True)
    assert "from round 1 " not in log
    resumed, uninterrupted = (
        spacy.load(project / name / "model-last")(ABSTRACT)
        for name in ("killed", "training/tagger")
    )
    assert snapshot_keyphrases(resumed) == snapshot_keyphrases(uninterrupted)


@pytest.mark.parametrize("name", ["tagger+large-corpus", "paper+narrow"])
def test_spacy_debug_commands_accept_the_configs(project, name, monkeypatch, tmp_path):
    monkeypatch.chdir(project)
    assert run_sasake("project", "config", "configs", name, "checked.cfg")[0] == 0
    debug_config(project / "checked.cfg")
    # `debug data` objects to fewer than 100 papers.
    for index in range(7):
        shutil.copytree("corpus/keyphrases/train", tmp_path / str(index))
    debug_data(project / "checked.cfg", config_overrides={"corpora.train.path": str(tmp_path)})
    nlp = spacy.load("training/tagger/model-last")
    assert (
        nlp.update(build_keyword_examples(nlp, 2), sgd=nlp.resume_training())["sasake_tagger"] > 0
    )


def test_loaded_tagger_builds_leave_one_out_features():
    nlp = build_pipeline("sasake_tagger", pretrained=False)
    examples = build_keyword_examples(nlp, 6)
    train_pipeline(nlp, examples, 0)
    saved = build_pipeline("sasake_tagger", pretrained=False).from_bytes(nlp.to_bytes())
    tagger = saved.get_pipe("sasake_tagger")
    tagger.update_corpus_statistics(examples)
    assert len(tagger.corpus_statistics.paper_index) == 6
    batch = tagger.build_training_batch(examples[:1])
    names = tagger.model.head.cfg["features"]["phrase"]
    keyword_features = batch.inputs.candidates.features[batch.is_keyword]
    assert len(keyword_features)
    assert not keyword_features[:, names.index("present keyword")].all()
    assert not keyword_features[:, names.index("voters")].all()


def test_initialize_indexes_all_of_a_streamed_corpus(tmp_path):
    nlp, docs = spacy.blank("en"), DocBin()
    for index in range(130):
        doc = nlp(f"Topic{index} matters.")
        doc.spans[GOLD] = [doc[:1]]
        docs.add(doc)
    docs.to_disk(tmp_path / "papers.spacy")
    nlp.add_pipe("sasake_tagger", config={"pretrained": False, "model": SMALL})
    config = nlp.config
    config["paths"]["train"] = config["paths"]["dev"] = str(tmp_path)
    config["training"]["max_epochs"] = -1
    assert len(init_nlp(config).get_pipe("sasake_tagger").corpus_statistics.paper_index) == 130


@pytest.mark.parametrize(
    ("name", "component", "default"),
    [("tagger", "sasake_tagger", TAGGER_MODEL), ("analyser", "semantic_parser", ANALYSER_MODEL)],
)
def test_configs_match_the_default_models(name, component, default):
    model = load_config(ROOT / f"configs/{name}.cfg")["components"][component]["model"]
    del model["tok2vec"]["embeddings"]
    assert model == default


def test_a_trained_tagger_gives_the_same_phrases_in_a_new_process(tmp_path):
    nlp = build_pipeline("sasake_tagger", pretrained=False, model=SMALL)
    examples = build_keyword_examples(nlp, 4)
    train_pipeline(nlp, examples, 50, rate=0.003)
    assert nlp.evaluate(examples)["present_f_at_m"] > 0.7
    nlp.to_disk(tmp_path)
    code = "import spacy, sys; print([s.text for s in spacy.load('.')(sys.argv[1])._.keyphrases])"
    assert run_python("-c", code, TEXTS[0], cwd=tmp_path) == str(get_phrase_texts(nlp(TEXTS[0])))


def test_paper_config_builds_and_reduces_the_loss():
    model = load_config(ROOT / "configs/paper.cfg")["components"]["sasake_tagger"]["model"]
    model["tok2vec"]["embeddings"] = None
    assert (model["tok2vec"]["width"], model["tok2vec"]["depth"], model["semantic_depth"]) == (
        768,
        3,
        4,
    )
    nlp = build_pipeline("sasake_tagger", pretrained=False, model=model)
    losses = train_pipeline(nlp, build_keyword_examples(nlp, 1), 12, rate=0.0001)
    assert min(losses[-3:]) < 0.8 * losses[0]


@pytest.mark.parametrize(
    "ablation",
    [
        {},
        {"syntactic_depth": 0},
        {"semantic_depth": 0},
        {"syntactic_depth": 0, "semantic_depth": 0},
        {"lstm_width": 0},
        {"crf": False},
    ],
    ids=str,
)
def test_tagger_trains_with_each_layer_ablated(ablation):
    model = {**SMALL, "scheme": "KP/NKP", "document": False, "n_proposals": 0, **ablation}
    nlp = build_pipeline("sasake_tagger", pretrained=False, model=model)
    examples = build_keyword_examples(nlp, 2)
    train_pipeline(nlp, examples, 40)
    assert nlp.evaluate(examples)["keyphrase_token_f"] > 0.85


def test_training_rejects_examples_without_gold():
    nlp = build_pipeline("sasake_tagger", pretrained=False)
    examples = [Example(nlp.make_doc(text), nlp.make_doc(text)) for text in TEXTS[:2]]
    with pytest.raises(ValueError, match=GOLD):
        nlp.initialize(lambda: examples)
    with pytest.raises(ValueError, match=GOLD):
        build_pipeline("sasake_tagger").update(examples)
    with pytest.raises(ValueError, match="semantic_graph"):
        build_pipeline("semantic_parser", pretrained=False).initialize(lambda: examples)


def test_training_accepts_degenerate_text():
    nlp = build_pipeline("sasake_tagger", pretrained=False, model=SMALL)
    degenerate = [Example(nlp.make_doc(text), nlp.make_doc(text)) for text in DEGENERATE_TEXTS]
    for example in degenerate:
        example.reference.spans[GOLD] = [example.reference[:1]] if len(example) else []
    losses = train_pipeline(nlp, degenerate + build_keyword_examples(nlp, 2), 3)
    losses += [nlp.update([example], sgd=Adam())["sasake_tagger"] for example in degenerate]
    assert all(0 <= loss < 1e3 for loss in losses)
    assert get_phrase_texts(nlp(ABSTRACT))


def test_a_frozen_tagger_is_not_changed():
    nlp = build_pipeline("sasake_tagger")
    nlp.add_pipe("sasake_tagger", name="student", config={"pretrained": False})
    examples = build_keyword_examples(nlp, 2)
    nlp.initialize(lambda: examples)
    before = {name: pipe.to_bytes() for name, pipe in nlp.pipeline}
    nlp.update(examples, exclude=["sasake_tagger"], annotates=["sasake_tagger"])
    assert [pipe.to_bytes() == before[name] for name, pipe in nlp.pipeline] == [True, False]


def test_tagger_trains_on_another_language():
    nlp = build_pipeline(
        "sasake_tagger", "de", pretrained=False, model={**SMALL, "semantic_depth": 0}
    )

    def build_parsed_doc():
        words = ["Neuronale", "Netze", "erkennen", "Muster"]
        pos, deps = ["ADJ", "NOUN", "VERB", "NOUN"], ["nk", "sb", "ROOT", "oa"]
        return Doc(nlp.vocab, words, pos=pos, heads=[1, 2, 2, 2], deps=deps)

    gold = build_parsed_doc()
    gold.spans[GOLD] = [gold[:2]]
    train_pipeline(nlp, [Example(build_parsed_doc(), gold)], 40, rate=0.003)
    assert get_phrase_texts(nlp(build_parsed_doc())) == ["Neuronale Netze"]
    with pytest.raises(ValueError, match="Add a trained"):
        nlp("Neuronale Netze erkennen Muster")


@pytest.mark.parametrize("encoder", ["own", "listener"])
def test_semantic_parser_trains_with_any_encoder(encoder):
    nlp = spacy.blank("en")
    config = load_config(ROOT / "configs/analyser.cfg")["components"]["semantic_parser"]["model"]
    config["tok2vec"]["embeddings"] = None
    if encoder == "listener":
        nlp.add_pipe("tok2vec", config={"model": SPACY_ENCODER})
        config["tok2vec"] = {
            "@architectures": "spacy.Tok2VecListener.v1",
            "width": 64,
            "upstream": "*",
        }
    nlp.add_pipe("semantic_parser", config={"pretrained": False, "model": config})
    gold = nlp.make_doc("Big cats chase small mice")
    gold._.semantic_graph = [(0, 1, "ARG1"), (2, 1, "ARG1"), (2, 4, "ARG2"), (3, 4, "ARG1")]
    gold._.semantic_roles = [(2, [Span(gold, 0, 2, "ARG0"), Span(gold, 3, 5, "ARG1")])]
    for token in gold:
        token.is_sent_start = token.i == 0
    examples = [Example(nlp.make_doc(gold.text), gold)]
    train_pipeline(nlp, examples, 60, rate=0.003)
    scores = nlp.evaluate(examples)
    assert (scores["dm_f"], scores["srl_f"]) == (1, 1)


def build_narrowed_analyser(wider, *, edge_width, width):
    model = {"edge_width": edge_width, "tok2vec": {"width": width}}
    nlp = build_pipeline("semantic_parser", pretrained=False, set_syntax=True, model=model)
    nlp.get_pipe("semantic_parser").initialize(list, wider=str(wider))
    return nlp


def test_analyser_initializes_from_a_wider_model(tmp_path):
    wide = build_pipeline("semantic_parser", set_syntax=True)
    wide.to_disk(tmp_path)
    expected = wide(ABSTRACT)
    same = build_narrowed_analyser(tmp_path, edge_width=48, width=96)(ABSTRACT)
    assert [(t.tag_, t.head.i) for t in same] == [(t.tag_, t.head.i) for t in expected]
    # Before any training, three quarters of the units still predict most of the tags.
    narrow = build_narrowed_analyser(tmp_path, edge_width=36, width=72)(ABSTRACT)
    assert sum(a.tag == b.tag for a, b in zip(narrow, expected, strict=True)) > 0.75 * len(expected)
    with pytest.raises(ValueError, match="narrower"):
        build_narrowed_analyser(tmp_path, edge_width=48, width=128)


def test_read_papers_parses_both_kp20k_layouts(tmp_path):
    (path := tmp_path / "kp20k.train.jsonl").write_text(
        '{"title": "A", "abstract": "B", "keyword": "x y;z"}\n'
        '{"id": "7", "title": "A", "abstract": "B", "keyphrases": ["x y", "z"]}\n'
    )
    assert [(paper.id, paper.keywords) for paper in read_papers(path)] == [
        ("#1", ["x y", "z"]),
        ("7", ["x y", "z"]),
    ]


@require_package("spacy_transformers")
def test_a_hugging_face_encoder_trains_saves_and_loads(project):
    name = "tagger+briefest+transformer"
    assert run_sasake("project", "config", project / "configs", name, project / "hf.cfg")[0] == 0
    command = ["-m", "spacy", "train", "hf.cfg", "--output=hf"]
    command += ["--run.batch_size=2", "--training.max_steps=8", "--training.eval_frequency=8"]
    run_python(*command, cwd=project)
    nlp = spacy.load(project / "hf/model-last")
    long_text = " ".join(TEXTS[:5])  # several times the encoder's own limit of 512 pieces
    docs = list(nlp.pipe([ABSTRACT, "", long_text]))
    assert [bool(doc._.keyphrases) for doc in docs] == [True, False, True]
    assert snapshot_keyphrases(docs[0]) == snapshot_keyphrases(nlp(ABSTRACT))
    from_file = build_pipeline("sasake_tagger", pretrained=str(project / "hf/model-last"))
    assert snapshot_keyphrases(from_file(ABSTRACT)) == snapshot_keyphrases(docs[0])


def test_encoder_learn_share_scales_the_learning_rate():
    nlp = build_pipeline(
        "sasake_tagger", pretrained=False, model={**SMALL, "encoder_learn_share": 0.1}
    )
    examples = build_keyword_examples(nlp, 2)
    train_pipeline(nlp, examples, 0)
    networks = [network.module for network in nlp.get_pipe("sasake_tagger").model.networks]
    before = [parameters_to_vector(network.parameters()) for network in networks]
    nlp.update(examples, sgd=Adam(0.01, L2=0.0))
    after = [parameters_to_vector(network.parameters()) for network in networks]
    steps = [(new - old).abs().max().item() for old, new in zip(before, after, strict=True)]
    assert steps == pytest.approx([0.01, 0.001], rel=0.01)


@pytest.mark.parametrize(
    "variant", sorted((ROOT / "configs/variants").iterdir()), ids=lambda p: p.stem
)
def test_a_variant_changes_only_its_own_settings(variant, tmp_path):
    name = "analyser" if variant.stem == "wide" else "tagger"
    command = ["project", "config", ROOT / "configs", f"{name}+{variant.stem}", tmp_path / "a.cfg"]
    assert run_sasake(*command)[0] == 0
    base, overrides, merged = (
        dict_to_dot(load_config(path))
        for path in (ROOT / f"configs/{name}.cfg", variant, tmp_path / "a.cfg")
    )
    assert {name for name in merged if merged[name] != base.get(name, merged[name])} <= set(
        overrides
    )
    assert merged | overrides == merged != base
