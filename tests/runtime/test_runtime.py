"""Inference through stored ONNX graphs: without torch, and without effects on the host program."""

import json
import pickle
import threading
import warnings
import zlib

import numpy as np
import pytest
import spacy
import srsly
import torch
from hypothesis import given
from hypothesis import strategies as st
from thinc.api import Adam

import spacy_sasake
from spacy_sasake.encoder.network import Network
from spacy_sasake.jobs.input_files import compute_software_digests
from spacy_sasake.pipeline.model_file import deserialize_model, serialize_model
from spacy_sasake.runtime import optional_dependencies
from spacy_sasake.runtime.bit_packing import (
    BLOCK_SIZE,
    BlockArray,
    decode_deltas,
    encode_deltas,
    pack_blocks,
)
from spacy_sasake.runtime.graph_store import BUNDLED_GRAPHS
from spacy_sasake.tagger.paper_index import PaperIndex
from tests.conftest import (
    ABSTRACT,
    ROOT,
    TEXTS,
    WITHOUT_TORCH,
    build_pipeline,
    get_phrase_texts,
    get_shared_pipeline,
    run_python,
    run_sasake,
    snapshot_keyphrases,
)
from tests.pipeline.test_extraction import DEGENERATE_TEXTS
from tests.training.test_training import SMALL, build_keyword_examples, train_pipeline

INSTALL_COMMAND = r'pip install "\.\[train\]"'
PLAIN_SCRIPT = """
import pickle, spacy, spacy_sasake

text = sys.argv[1]
for nlp in spacy.load("saved"), pickle.load(open("pipeline.pickle", "rb")):
    nlp.to_disk("copy")
    doc = spacy.load("copy")(text)
    assert doc._.semantic_graph and doc._.semantic_roles
    print([span.text for span in doc._.keyphrases])
assert spacy_sasake.load(related=3)(text)._.related_keyphrases
assert spacy_sasake.BatchExtractor("semantic_rank")({"text": [text]})["keyphrases"][0]
assert "spacy_sasake.nn" not in sys.modules
"""


@pytest.fixture
def without_train_extra(monkeypatch):
    monkeypatch.setattr(optional_dependencies, "find_spec", lambda _: None)


@pytest.fixture(scope="module")
def new_architecture(tmp_path_factory):
    """A tagger of an architecture that is not bundled: its results in torch, and its directory."""
    directory = tmp_path_factory.mktemp("exported")
    nlp = build_pipeline("sasake_tagger", pretrained=False, model=SMALL, top_n=5)
    train_pipeline(nlp, build_keyword_examples(nlp, 4), 5, rate=0.003)
    with warnings.catch_warnings(action="ignore", category=spacy_sasake.NotEnglishWarning):
        in_torch = {
            text: snapshot_keyphrases(nlp(text)) for text in [ABSTRACT, "Graphs", *DEGENERATE_TEXTS]
        }
    with torch.autocast("cpu"):
        nlp.to_disk(directory / "saved")
    (directory / "pipeline.pickle").write_bytes(pickle.dumps(nlp))
    return in_torch, directory


@pytest.mark.filterwarnings("ignore::spacy_sasake.NotEnglishWarning")
def test_exported_architecture_matches_torch(new_architecture, without_train_extra):
    in_torch, directory = new_architecture
    nlp = spacy.load(directory / "saved")
    assert {text: snapshot_keyphrases(nlp(text)) for text in in_torch} == in_torch


def test_a_process_without_torch_loads_saves_and_extracts(new_architecture):
    in_torch, directory = new_architecture
    output = run_python("-c", WITHOUT_TORCH + PLAIN_SCRIPT, ABSTRACT, cwd=directory)
    assert output.splitlines() == [str([phrase[0] for phrase in in_torch[ABSTRACT]])] * 2


def test_file_without_graphs_requires_train_extra(new_architecture, monkeypatch):
    in_torch, directory = new_architecture
    parts = deserialize_model(
        "sasake_tagger", (directory / "saved/sasake_tagger/model").read_bytes()
    )
    for network in parts["model"].values():
        del network["graphs"]
    data = serialize_model("sasake_tagger", parts)
    nlp = build_pipeline("sasake_tagger", top_n=5)
    nlp.get_pipe("sasake_tagger").from_bytes(data)
    assert snapshot_keyphrases(nlp(ABSTRACT)) == in_torch[ABSTRACT]
    monkeypatch.setattr(optional_dependencies, "find_spec", lambda _: None)
    with pytest.raises(ModuleNotFoundError, match=f"sasake convert.*{INSTALL_COMMAND}"):
        nlp.get_pipe("sasake_tagger").from_bytes(data)


def test_graphs_contain_no_weights_and_no_paths(new_architecture):
    data = (new_architecture[1] / "saved/sasake_tagger/model").read_bytes()
    networks = [
        network["graphs"] for network in deserialize_model("sasake_tagger", data)["model"].values()
    ]
    networks += map(srsly.read_msgpack, BUNDLED_GRAPHS.iterdir())
    for graph in (graph for network in networks for graph in network["methods"].values()):
        model = zlib.decompress(graph["model"])
        assert len(model) < 100_000
        assert b".py" not in model
        assert b"stack_trace" not in model


def test_updated_weights_are_served_and_saved_without_an_export(monkeypatch):
    monkeypatch.setattr(Network, "export_graphs", None)
    nlp = build_pipeline("sasake_tagger", top_n=5)
    before = snapshot_keyphrases(nlp(ABSTRACT))
    nlp.update(build_keyword_examples(nlp, 2), sgd=Adam(0.003))
    after = snapshot_keyphrases(nlp(ABSTRACT))
    restored = build_pipeline("sasake_tagger", top_n=5).from_bytes(nlp.to_bytes())
    for network in nlp.get_pipe("sasake_tagger").model.networks:
        network.graphs = None
    assert (
        before
        != after
        == snapshot_keyphrases(restored(ABSTRACT))
        == snapshot_keyphrases(nlp(ABSTRACT))
    )


def test_training_without_the_extra_gives_the_install_command(without_train_extra, tmp_path):
    for command in (
        ["finetune", ROOT / "assets/sample", "-o", tmp_path / "model"],
        ["project", "corpus", ROOT / "assets/sample", tmp_path / "corpus"],
    ):
        status, _, errors = run_sasake(*command)
        assert (status, 'pip install ".[train]"' in errors) == (2, True)
    assert not list(tmp_path.iterdir())
    nlp = spacy_sasake.load()
    with pytest.raises(ModuleNotFoundError, match=INSTALL_COMMAND):
        nlp.update(build_keyword_examples(nlp, 1))
    with pytest.raises(ModuleNotFoundError, match=INSTALL_COMMAND):
        build_pipeline("sasake_tagger", pretrained=False).initialize(
            lambda: build_keyword_examples(nlp, 1)
        )
    with pytest.raises(ModuleNotFoundError, match=f"GPU.*{INSTALL_COMMAND}"):
        nlp.get_pipe("sasake_tagger").model.head.to_device("gpu", 0)


@pytest.mark.parametrize("backend", ["onnxruntime", "torch"])
def test_results_are_independent_of_autocast_and_default_dtype(backend):
    expected = snapshot_keyphrases(spacy_sasake.load()(ABSTRACT))
    torch.set_default_dtype(torch.float64)
    try:
        with torch.autocast("cpu"):
            nlp = spacy_sasake.load()
            for _, component in nlp.pipeline if backend == "torch" else ():
                for network in component.model.networks:
                    network.graphs = None
            assert snapshot_keyphrases(nlp(ABSTRACT)) == expected
    finally:
        torch.set_default_dtype(torch.float32)


def test_threads_preserve_host_warning_filters():
    extractor = spacy_sasake.BatchExtractor()
    threads = [
        threading.Thread(target=spacy_sasake.load(), args=(ABSTRACT,)),
        threading.Thread(target=extractor, args=({"text": [*TEXTS, "Это не английский текст."]},)),
    ]
    with warnings.catch_warnings(record=True, action="always") as shown:
        filters, emitted_count = list(warnings.filters), 0
        for thread in threads:
            thread.start()
        while running := [thread for thread in threads if thread.is_alive()]:
            assert warnings.filters == filters
            warnings.warn("host warning", stacklevel=1)
            emitted_count += 1
            running[0].join(0.002)
        assert warnings.filters == filters
    (notice,) = [text for warning in shown if (text := str(warning.message)) != "host warning"]
    assert "1 text went to semantic_rank" in notice
    assert len(shown) == emitted_count + 1


def test_keyphrase_records_serialize_to_json(nlp):
    doc = nlp(ABSTRACT)
    stored = json.loads(json.dumps(doc.to_json(underscore=["keyphrase_records"])))
    records = stored["_"]["keyphrase_records"]
    assert [record["text"] for record in records] == get_phrase_texts(doc)
    rows = [(r["text"], r["key"], r["score"], list(map(tuple, r["mentions"]))) for r in records]
    assert snapshot_keyphrases(doc) == rows
    assert nlp.make_doc(ABSTRACT)._.keyphrase_records is None


def test_the_resume_digest_covers_onnx_runtime():
    assert {"onnxruntime", "torch"} & compute_software_digests(None).keys() == {"onnxruntime"}


@given(seed=st.integers(0, 10_000), length=st.sampled_from([0, 1, BLOCK_SIZE, 5 * BLOCK_SIZE + 1]))
def test_block_array_decodes_any_range(seed, length):
    rng = np.random.default_rng(seed)
    values = rng.integers(0, 2**32, length, np.uint32)
    array = BlockArray.from_blocks(length, pack_blocks(values, encode_deltas), decode_deltas)
    starts, ends = np.sort(rng.integers(0, length + 1, (2, 2)), 0)
    loaded = array.load_ranges(starts, ends - starts)
    for start, end in zip(starts, ends, strict=True):
        assert np.array_equal(loaded[start:end], values[start:end])
    assert np.array_equal(pickle.loads(pickle.dumps(array)).load_all_blocks(), values)


def test_one_text_decompresses_a_small_part_of_the_index():
    tagger = build_pipeline("sasake_tagger").get_pipe("sasake_tagger")
    tagger.ensure_loaded()
    index = PaperIndex.from_parts(tagger.corpus_statistics.paper_index.to_parts())
    tagger.corpus_statistics = tagger.corpus_statistics._replace(paper_index=index)
    nlp = get_shared_pipeline("sasake_tagger")
    assert snapshot_keyphrases(tagger(nlp.make_doc(ABSTRACT))) == snapshot_keyphrases(nlp(ABSTRACT))
    assert len(index._postings._pending) > 0.9 * len(index.to_parts()["postings"])


def test_the_startup_benchmark_measures_whole_processes(tmp_path):
    interpreter = tmp_path / "bin/python"
    interpreter.parent.mkdir()
    interpreter.write_text("#!/bin/sh\nsleep 0.05\n")
    interpreter.chmod(0o755)
    (tmp_path / "data").write_bytes(np.random.default_rng(0).bytes(3 * 2**20))
    command = ["benchmark-startup", ROOT / "assets/abstract.txt", "--runs=1", "--sasake", tmp_path]
    status, output, _ = run_sasake(*command, "--yake", tmp_path)
    rows = {row[0]: row[1:] for row in map(str.split, output.strip().splitlines()[2:])}
    assert (status, list(rows)) == (0, ["spacy.blank", "sasake_tagger", "semantic_rank", "yake"])
    assert float(rows["yake"][0]) == pytest.approx(3, abs=0.1)
    assert float(rows["yake"][1]) >= 0.05
    interpreter.write_text("#!/bin/sh\nexit 1\n")
    assert run_sasake(*command)[0] == 2
