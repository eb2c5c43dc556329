import numpy as np
import pytest
import spacy
import srsly
import torch
from spacy.util import load_config

from spacy_sasake.training import distillation
from spacy_sasake.training.config_variants import write_config
from spacy_sasake.training.keyphrase_corpus import prepare_keyphrase_corpus
from spacy_sasake.training.loop import train_component
from tests.conftest import ABSTRACT, ROOT, get_phrase_texts, require_package

pytestmark = require_package("transformers")
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def test_packed_layers_match_the_hugging_face_model():
    from transformers import AutoModel

    from spacy_sasake.nn.teacher import TeacherInputs, TeacherNetwork

    encoder = AutoModel.from_pretrained(ENCODER, num_hidden_layers=2).eval()
    network = TeacherNetwork(encoder, 1, 1)
    passages = [torch.tensor([101, 3684, 10216, 102]), torch.tensor([101, 10097, 102])]
    positions, offsets = torch.tensor([0, 1, 2, 3, 0, 1, 2]), torch.tensor([0, 4, 7])
    states = network.encode_pieces(
        TeacherInputs(torch.cat(passages), positions, offsets, *[None] * 6)
    )
    expected = torch.cat([encoder(passage[None]).last_hidden_state[0] for passage in passages])
    torch.testing.assert_close(states, expected, atol=1e-4, rtol=1e-4)


def test_distillation_trains_on_stored_teacher_labels(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("spacy_sasake.training.loop._MIN_STEPS", 2)
    prepare_keyphrase_corpus(ROOT / "assets/sample", tmp_path / "corpus/keyphrases", None)
    write_config(ROOT / "configs", "tagger+distil", tmp_path / "distil.cfg")

    def train_student(weight, **overrides):
        overrides |= {"components.sasake_tagger.pretrained": True, "run.teacher.weight": weight}
        overrides |= {"run.teacher.encoder": ENCODER, "run.teacher.depth": 1}
        config = load_config(tmp_path / "distil.cfg", overrides)
        train_component(config, tmp_path / str(weight), gpu_id=-1, log_progress=print)
        return spacy.load(tmp_path / str(weight) / "model-last")

    blended = train_student(0.5)
    assert "anomaly detection" in [text.lower() for text in get_phrase_texts(blended(ABSTRACT))]
    (path,) = tmp_path.glob("corpus/batches/*.teacher-*")
    labels = np.concatenate(srsly.read_msgpack(path))
    assert 0 < labels.min() < labels.max() < 1

    # The second run must reuse the labels, and weight them differently.
    monkeypatch.setattr(distillation, "Teacher", None)
    scores = [
        nlp(ABSTRACT)._.keyphrases[0]._.keyphrase_score for nlp in (blended, train_student(0.0))
    ]
    assert scores[0] != scores[1]
    with pytest.raises(ValueError, match=r"paths\.cache"):
        train_student(0.5, **{"paths.cache": None})
