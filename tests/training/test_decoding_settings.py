"""`sasake project calibrate` refits a model file's decoding settings."""

import srsly

import spacy_sasake
from spacy_sasake.pipeline.model_file import BUNDLED_WEIGHTS_DIRECTORY
from tests.conftest import ABSTRACT, PAPERS, TEXTS, get_phrase_keys, get_shared_pipeline, run_sasake


def test_calibrate_writes_a_model_file_with_new_settings(tmp_path):
    long_papers = [paper | {"body": " ".join(TEXTS[:12])} for paper in PAPERS[:4]]
    for name, papers in {"keyphrases/fields": PAPERS, "general/pmc-full": long_papers}.items():
        (tmp_path / name).parent.mkdir()
        srsly.write_jsonl(tmp_path / f"{name}.dev.jsonl", papers)
    source, output = BUNDLED_WEIGHTS_DIRECTORY / "sasake_tagger", tmp_path / "new/sasake_tagger"
    assert run_sasake("project", "calibrate", source, tmp_path, output)[0] == 0

    nlp = spacy_sasake.load(pretrained=str(output))
    before = get_shared_pipeline("sasake_tagger").get_pipe("sasake_tagger")
    before.ensure_loaded()
    after = nlp.get_pipe("sasake_tagger")
    assert after.calibration.slope != before.calibration.slope
    assert after.calibration.min_fill_ratio != before.calibration.min_fill_ratio
    assert after.passage_settings.merge_weights != before.passage_settings.merge_weights
    assert "anomaly detection" in get_phrase_keys(nlp(ABSTRACT * 6))
