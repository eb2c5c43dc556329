import pickle
import shutil

import pytest

from spacy_sasake import BatchExtractor
from spacy_sasake.jobs import batch_extractor
from tests.conftest import (
    PAPERS,
    TEXTS,
    build_pipeline,
    get_phrase_texts,
    get_shared_pipeline,
    require_package,
)

COLUMN = [TEXTS[0], None, "", "word " * 300_000, TEXTS[1]]


def check_columns(keyphrases, errors, component="sasake_tagger"):
    nlp = get_shared_pipeline(component)
    expected = [get_phrase_texts(nlp(TEXTS[0])), [], [], [], get_phrase_texts(nlp(TEXTS[1]))]
    assert [[phrase["text"] for phrase in row] for row in keyphrases] == expected
    assert [bool(error) for error in errors] == [False, True, False, True, False]


def test_pickled_extractor_processes_a_dict_of_columns(component):
    pickled = pickle.dumps(BatchExtractor(component))
    assert len(pickled) < 1000
    result = pickle.loads(pickled)({"text": COLUMN, "n": range(5)})
    check_columns(result["keyphrases"], result["error"], component)
    assert result["n"] == range(5)


def test_joins_titles_and_rejects_invalid_settings():
    columns = {name: [PAPERS[0][name]] for name in ("title", "abstract")}
    result = BatchExtractor(text_column="abstract", title_column="title")(columns)
    assert result["keyphrases"] == BatchExtractor()({"text": TEXTS[:1]})["keyphrases"]
    with pytest.raises(ValueError, match="no column 'text'"):
        BatchExtractor()(columns)
    with pytest.raises(ValueError, match="top_n"):
        BatchExtractor(top_n=0)


@pytest.mark.parametrize(
    "library",
    ["builtins", *(pytest.param(n, marks=require_package(n)) for n in ("pandas", "pyarrow"))],
)
@pytest.mark.parametrize("name", ["keyphrases", "error"])
def test_does_not_overwrite_an_existing_column(library, name):
    constructor = {"builtins": "dict", "pandas": "DataFrame", "pyarrow": "table"}[library]
    rows = getattr(__import__(library), constructor)({"text": TEXTS[:1], name: ["mine"]})
    with pytest.raises(ValueError, match=f"{name}_column="):
        BatchExtractor()(rows)
    result = BatchExtractor(keyphrases_column="extracted", error_column="reason")(rows)
    assert (str(result[name][0]), str(result["reason"][0])) == ("mine", "")
    assert len(result["extracted"][0]) > 0


def test_unloadable_model_fails_the_job(tmp_path):
    for top_n in (1, 2):
        build_pipeline("semantic_rank", top_n=top_n).to_disk(tmp_path / "model")
        extractor = BatchExtractor(model=tmp_path / "model")
        assert len(extractor({"text": TEXTS[:1]})["keyphrases"][0]) == top_n
    # As on a node that lacks the directory.
    shutil.rmtree(tmp_path / "model")
    batch_extractor._load_cached_router.cache_clear()
    with pytest.raises(OSError, match="model"):
        extractor({"text": TEXTS[:2]})


def test_reloads_pipeline_above_the_vocabulary_limit(monkeypatch):
    monkeypatch.setattr(batch_extractor, "_MAX_LEXEMES", 0)
    extractor = BatchExtractor("semantic_rank")
    assert extractor.extract_texts(TEXTS[:1]) == extractor.extract_texts(TEXTS[:1])
    assert batch_extractor._load_cached_router.cache_info().currsize == 0


@require_package("pandas")
def test_adds_columns_to_a_pandas_frame():
    import pandas

    frame = BatchExtractor()(pandas.DataFrame({"text": COLUMN}, index=range(5, 0, -1)))
    check_columns(frame["keyphrases"], frame["error"])


@require_package("datasets")
def test_adds_columns_to_a_hugging_face_dataset():
    from datasets import Dataset

    # The first batch has no phrase to infer a type from.
    rows = Dataset.from_dict({"text": ["", "", *COLUMN]}).with_format("arrow")
    result = rows.map(BatchExtractor(), batched=True, batch_size=2).to_dict()
    check_columns(result["keyphrases"][2:], result["error"][2:])
