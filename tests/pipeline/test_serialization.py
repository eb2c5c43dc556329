import os
import pickle
import shutil

import pytest
import spacy
import srsly
from spacy.util import load_config, load_model_from_config

import spacy_sasake
from spacy_sasake.pipeline import annotator
from tests.conftest import (
    ABSTRACT,
    ROOT,
    build_pipeline,
    get_phrase_texts,
    run_python,
    snapshot_keyphrases,
)

RELEASED = ROOT / "tests/released"


def test_results_survive_disk_bytes_pickle_and_sourcing(component, tmp_path):
    nlp = build_pipeline(component, top_n=7)
    expected = snapshot_keyphrases(nlp(ABSTRACT))
    nlp.to_disk(tmp_path)
    sourced = spacy.blank("en")
    sourced.add_pipe(component, name="renamed", source=spacy.load(tmp_path))
    for other in (
        spacy.load(tmp_path),
        build_pipeline(component, top_n=7).from_bytes(nlp.to_bytes()),
        pickle.loads(pickle.dumps(nlp)),
        sourced,
    ):
        assert snapshot_keyphrases(other(ABSTRACT)) == expected
    assert "renamed" in sourced(ABSTRACT).spans


def test_a_saved_pipeline_uses_its_own_analyser(nlp, tmp_path, monkeypatch):
    expected = snapshot_keyphrases(nlp(ABSTRACT))
    nlp.to_disk(tmp_path)
    monkeypatch.setattr(annotator, "_load_bundled_model", None)
    assert snapshot_keyphrases(spacy.load(tmp_path)(ABSTRACT)) == expected


def test_spacy_package_builds_working_pipeline(tmp_path):
    nlp = spacy_sasake.load()
    nlp.to_disk(tmp_path / "saved")
    run_python("-m", "spacy", "package", "saved", ".", "--name=kp", "--build=none", cwd=tmp_path)
    (package,) = tmp_path.glob("en_kp-*")
    assert "spacy-sasake" in (package / "meta.json").read_text().replace("_", "-")
    shutil.copy(package / "meta.json", package / "en_kp")  # as its setup.py does
    code = "import en_kp, sys; print([s.text for s in en_kp.load()(sys.argv[1])._.keyphrases])"
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(package), str(ROOT)])}
    assert run_python("-c", code, ABSTRACT, env=environment) == str(get_phrase_texts(nlp(ABSTRACT)))


def test_initialize_preserves_pretrained_weights(component, nlp):
    fresh = build_pipeline("semantic_parser")
    fresh.add_pipe(component)
    fresh.initialize()
    assert snapshot_keyphrases(fresh(ABSTRACT)) == snapshot_keyphrases(nlp(ABSTRACT))


@pytest.mark.parametrize("factory", ["sasake_tagger", "semantic_parser"])
def test_warns_if_config_differs_from_pretrained_architecture(factory):
    with pytest.warns(UserWarning, match="set pretrained = false"):
        doc = build_pipeline(factory, model={"tok2vec": {"depth": 5}})(ABSTRACT)
    assert doc.to_bytes() == build_pipeline(factory)(ABSTRACT).to_bytes()


@pytest.mark.parametrize("part", ["", "sasake_tagger", "sasake_tagger/model"])
def test_saved_pipeline_is_independent_of_pretrained_path(tmp_path, part):
    source = build_pipeline("sasake_tagger", top_n=5)
    before, tagger = snapshot_keyphrases(source(ABSTRACT)), source.get_pipe("sasake_tagger")
    tagger.configure_decoding(tagger.calibration._replace(shift=-2.0), tagger.passage_settings)
    source.to_disk(tmp_path / "source")
    nlp = build_pipeline("sasake_tagger", top_n=5, pretrained=str(tmp_path / "source" / part))
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(tmp_path / "source")
    expected = snapshot_keyphrases(source(ABSTRACT))
    assert snapshot_keyphrases(spacy.load(tmp_path / "saved")(ABSTRACT)) == expected != before


def test_rejects_invalid_pretrained_values(tmp_path):
    with pytest.raises(ValueError, match="true, false or a path"):
        build_pipeline("sasake_tagger", pretrained=3)
    with pytest.raises(FileNotFoundError, match="nowhere"):
        spacy_sasake.load(pretrained=str(tmp_path / "nowhere"))
    with pytest.raises(ValueError, match="those of a semantic_rank"):
        spacy_sasake.load(pretrained=str(ROOT / "spacy_sasake/weights/semantic_rank"))


def test_untrained_component_raises_error():
    with pytest.raises(ValueError, match="has no weights"):
        build_pipeline("sasake_tagger", pretrained=False)(ABSTRACT)


@pytest.mark.parametrize(
    ("corrupt_bytes", "message"),
    [
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: b"", "damaged"),
        (lambda data: data[:-99] + bytes([data[-99] ^ 1]) + data[-98:], "checksum"),
        (lambda data: srsly.msgpack_dumps({**srsly.msgpack_loads(data), "format": 4}), "format 4"),
    ],
)
def test_rejects_corrupt_or_newer_weights(nlp, component, tmp_path, corrupt_bytes, message):
    nlp.to_disk(tmp_path)
    weights = tmp_path / component / "model"
    weights.write_bytes(corrupt_bytes(weights.read_bytes()))
    with pytest.raises(ValueError, match=f"weights of '{component}'.*{message}"):
        spacy.load(tmp_path)


def test_loading_and_running_unpickle_nothing_and_open_no_socket(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    code = (
        "import spacy, sys, spacy_sasake.pipeline.sasake_tagger\n"
        "events = []\n"
        "kinds = ('pickle', 'socket')\n"
        "sys.addaudithook(lambda event, _: event.startswith(kinds) and events.append(event))\n"
        "print(bool(spacy.load('.')('Graph theory is fun.')._.keyphrases), events)"
    )
    assert run_python("-c", code, cwd=tmp_path) == "True []"


def test_onnx_runtime_starts_without_telemetry():
    code = (
        "import os, sys, spacy_sasake\n"
        "def record_import(event, args):\n"
        "    if event == 'import' and args[0] == 'onnxruntime':\n"
        "        print(os.environ.get('ORT_DISABLE_TELEMETRY'))\n"
        "sys.addaudithook(record_import)\n"
        "spacy_sasake.load('semantic_rank')('Graph theory is fun.')"
    )
    environment = {k: v for k, v in os.environ.items() if k != "ORT_DISABLE_TELEMETRY"}
    assert run_python("-c", code, env=environment) == "1"


def test_the_default_pipeline_of_format_1_still_builds():
    # Its config says `pretrained`, which must still be accepted before its own weights load.
    nlp = load_model_from_config(load_config(RELEASED / "format-1.cfg"))
    with pytest.warns(UserWarning, match="architecture of its pretrained weights"):
        assert get_phrase_texts(nlp(ABSTRACT))
