import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_sasake.encoder import tok2vec
from spacy_sasake.encoder.network import Network
from spacy_sasake.nn.torch_backend import run_inference
from spacy_sasake.runtime import sequence_packing
from spacy_sasake.text.batch_words import BatchWords
from tests.conftest import (
    ABSTRACT,
    COMPONENTS,
    TEXTS,
    get_phrase_texts,
    get_shared_pipeline,
    run_python,
    snapshot_keyphrases,
)

IN_PROCESSES = """
import json, multiprocessing, sys
import spacy

if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[1])
    nlp = spacy.blank("en")
    names = ["sasake_tagger", "semantic_rank"]
    for name in names:
        nlp.add_pipe(name)
    texts = json.load(sys.stdin)
    nlp(texts[0])  # starts torch's threads before the fork
    docs = list(nlp.pipe(texts, n_process=2, batch_size=4))
    assert all(doc._.semantic_graph and doc._.keyphrases[0]._.keyphrase_score for doc in docs)
    print(json.dumps([[[span.text for span in doc.spans[name]] for doc in docs] for name in names]))
"""


@settings(max_examples=8)
@given(texts=st.lists(st.sampled_from(TEXTS), min_size=2, max_size=8), batch_size=st.integers(1, 8))
def test_results_are_independent_of_batch_size_and_order(nlp, texts, batch_size):
    batched = [snapshot_keyphrases(doc) for doc in nlp.pipe(texts, batch_size=batch_size)]
    assert batched == [snapshot_keyphrases(nlp(text)) for text in texts]


@pytest.mark.parametrize(("method", "hash_seed"), [("fork", "1"), ("spawn", "2")])
def test_results_are_independent_of_process_and_hash_seed(tmp_path, method, hash_seed):
    (tmp_path / "job.py").write_text(IN_PROCESSES)
    output = run_python(
        tmp_path / "job.py",
        method,
        input=json.dumps(TEXTS),
        env={**os.environ, "PYTHONHASHSEED": hash_seed, "OMP_NUM_THREADS": "2"},
        timeout=200,
    )
    expected = [
        [get_phrase_texts(doc) for doc in get_shared_pipeline(name).pipe(TEXTS)]
        for name in COMPONENTS
    ]
    assert json.loads(output) == expected


@pytest.mark.parametrize("row_count", [50, 700])
def test_results_are_independent_of_chunk_size(nlp, monkeypatch, row_count):
    texts = [" ".join(TEXTS), ABSTRACT.replace(".", "") * 6]
    expected = list(map(snapshot_keyphrases, nlp.pipe(texts)))
    monkeypatch.setattr(sequence_packing, "_MAX_CHUNK_ROWS", row_count)
    assert list(map(snapshot_keyphrases, nlp.pipe(texts))) == expected


def test_type_vectors_are_independent_of_the_cache_which_is_bounded(monkeypatch):
    nlp = get_shared_pipeline("sasake_tagger")
    model, words = nlp.get_pipe("sasake_tagger").model, BatchWords([nlp.make_doc(ABSTRACT)])
    model.encode_words(BatchWords(list(map(nlp.make_doc, [ABSTRACT, *TEXTS]))))
    expected = model.encode_words(words)
    monkeypatch.setattr(tok2vec, "_MAX_CACHED_TYPES", 0)
    for batch_size in (1, 7):
        monkeypatch.setattr(tok2vec, "_TYPE_BATCH_SIZE", batch_size)
        assert model.encode_words(words) == pytest.approx(expected, abs=1e-6)
        assert list(model.tok2vec.network.output_cache) == words.types


def test_torch_matches_exported_networks(nlp, monkeypatch):
    """Torch is what runs on a GPU."""
    exported = list(map(snapshot_keyphrases, nlp.pipe(TEXTS)))
    monkeypatch.setattr(tok2vec, "_MAX_CACHED_TYPES", 0)
    monkeypatch.setattr(
        Network, "run_inference", lambda network, *call: run_inference(network.module, *call)
    )
    assert list(map(snapshot_keyphrases, nlp.pipe(TEXTS))) == exported


def test_threads_can_share_a_pipeline(nlp):
    with ThreadPoolExecutor(4) as pool:
        assert list(map(snapshot_keyphrases, pool.map(nlp, TEXTS))) == [
            snapshot_keyphrases(nlp(t)) for t in TEXTS
        ]


def test_extraction_is_idempotent(nlp):
    doc = nlp(ABSTRACT)
    before = doc.to_bytes()
    assert nlp(doc).to_bytes() == before


def test_ties_break_by_position():
    nlp = get_shared_pipeline("semantic_rank", variant="paper", role_ranking="none")
    assert get_phrase_texts(nlp("We saw zebras, lions and antelopes.")) == [
        "zebras",
        "lions",
        "antelopes",
    ]


def test_shared_word_arrays_are_reused_once_and_only_for_the_same_tokens():
    docs = list(get_shared_pipeline("semantic_rank").tokenizer.pipe(TEXTS[:2]))
    shared = BatchWords(docs, share=True)
    assert BatchWords(docs).type_ids is shared.type_ids
    assert BatchWords(docs).type_ids is not shared.type_ids
    BatchWords(docs, share=True)
    with docs[1].retokenize() as retokenizer:
        retokenizer.merge(docs[1][:2])
    assert len(BatchWords(docs)) == len(shared) - 1
