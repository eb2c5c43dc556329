"""A collection in several languages, through the command line, `topics` and `BatchExtractor`."""

import json
import sys
import warnings

import pytest
import spacy

import spacy_sasake
from spacy_sasake import BatchExtractor
from spacy_sasake.jobs import extraction, journal
from spacy_sasake.lang.identification import identify_best_language, identify_language
from tests.conftest import ABSTRACT, require_package, run_extract, run_sasake
from tests.lang.test_english_check import ENGLISH, TITLES

pytestmark = pytest.mark.filterwarnings("error::spacy_sasake.NotEnglishWarning")
GERMAN, SPANISH = (". ".join(TITLES[language]) for language in ("German", "Spanish"))
# Our own cues know neither language, and spaCy has no stop words for Swahili.
ESTONIAN = "Kliimamuutuste mõju järvede vee kvaliteedile on viimastel aastatel kasvanud. " * 3
SWAHILI = "Mabadiliko ya tabianchi yanaathiri ubora wa maji katika maziwa na mito yetu. " * 3
CHINESE = "基于深度学习的医学图像分割。深度学习提高了图像分割的精度。"


def write_texts(tmp_path, *texts):
    lines = [json.dumps({"text": text, "authors": ["Li, N."]}) for text in texts]
    (path := tmp_path / "papers.jsonl").write_text("\n".join(lines))
    return path


def test_each_text_is_extracted_in_its_language_and_counted_once(tmp_path):
    texts = [GERMAN, ABSTRACT, SPANISH, TITLES["German"][1], ESTONIAN]
    status, records, errors = run_extract(write_texts(tmp_path, *texts), "--top-n=3", "--related=2")
    assert (status, [r["language"] for r in records]) == (0, ["de", "en", "es", "de", "et"])
    assert errors.count("\n") == 1
    assert "4 texts went to semantic_rank (de: 2, es: 1, et: 1)" in errors
    expected = spacy_sasake.load("semantic_rank", lang="de", top_n=3)(GERMAN)._.keyphrases
    assert [phrase["text"] for phrase in records[0]["keyphrases"]] == [s.text for s in expected]
    assert records[0]["related_keyphrases"] == []
    assert records[1] | {"id": ""} == run_extract(
        write_texts(tmp_path, ABSTRACT), "--top-n=3", "--related=2"
    )[1][0] | {"id": ""}


def test_resumed_run_keeps_metadata_and_counts_all_texts(tmp_path, monkeypatch):
    monkeypatch.setattr(extraction, "_MAX_BATCH_RECORDS", 1)
    arguments = ["extract", write_texts(tmp_path, GERMAN, SPANISH), "-o", tmp_path / "out.json"]
    append_batch = journal.Journal.append_batch

    def append_and_interrupt(*batch):
        append_batch(*batch)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(journal.Journal, "append_batch", append_and_interrupt)
        assert run_sasake(*arguments)[0] != 0
    status, _, errors = run_sasake(*arguments, "--resume")
    assert status == 0
    assert "resuming after the 1 " in errors
    assert "2 texts went to semantic_rank (de: 1, es: 1)" in errors
    records = json.loads((tmp_path / "out.json").read_text())
    assert [(r["language"], *r["authors"]) for r in records] == [("de", "Li, N."), ("es", "Li, N.")]


def test_topics_include_other_languages(tmp_path):
    with pytest.warns(UserWarning, match=r"1 text went to semantic_rank \(de: 1\)"):
        survey = spacy_sasake.topics(write_texts(tmp_path, GERMAN, ABSTRACT))
    assert any("Klimawandel" in topic.keyphrase for topic in survey)


def test_batch_gains_a_language_column_unless_it_has_one():
    extractor = BatchExtractor()
    with pytest.warns(UserWarning, match="went to semantic_rank"):
        first = extractor({"text": [GERMAN, ABSTRACT, None]})
    with warnings.catch_warnings(action="error"):
        second = extractor({"text": [GERMAN], "language": ["German"]})
    assert (first["language"], second["language"]) == (["de", "en", ""], ["German"])
    assert first["keyphrases"][0] == second["keyphrases"][0] != []


def test_model_keeps_its_language_and_lends_its_controls_to_the_ranker(tmp_path):
    nlp = spacy.blank("de")
    nlp.add_pipe("semantic_rank", config={"top_n": 2})
    nlp.to_disk(tmp_path / "model")
    path = write_texts(tmp_path, GERMAN, "Digitalisierung", ABSTRACT)
    _, records, errors = run_extract(path, "--model", tmp_path / "model")
    counts = [(record["language"], len(record["keyphrases"])) for record in records]
    assert counts == [("de", 2), ("de", 1), ("en", 2)]
    assert "1 text went to semantic_rank (en: 1)" in errors


def test_language_without_tokenizer_or_stop_words_is_skipped(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "jieba", None)
    status, records, errors = run_extract(write_texts(tmp_path, CHINESE, SWAHILI), "--top-n=7")
    assert [(r["language"], r["keyphrases"]) for r in records] == [("zh", []), ("sw", [])]
    assert status == 1
    assert "jieba" in errors.splitlines()[0]
    assert "no stop words" in errors.splitlines()[1]


@require_package("jieba")
def test_chinese_is_ranked_with_its_tokenizer(tmp_path):
    [record] = run_extract(write_texts(tmp_path, CHINESE))[1]
    assert any("图像" in phrase["text"] for phrase in record["keyphrases"])


def test_identifies_titles():
    codes = ["de", "fr", "es", "pt", "it", "nl", "pl", "tr", "id"]
    expected = [code for code in codes for _ in range(4)]
    expected += ["ru", "zh", "zh", "ja", "ko", "ar", "el", "hi", "th", "he"]
    titles = [title for titles in TITLES.values() for title in titles]
    assert [identify_best_language(title, excluded="en") for title in titles] == expected


@pytest.mark.parametrize(
    "text",
    [
        "Escherichia coli; Staphylococcus aureus; Pseudomonas aeruginosa; Bacillus subtilis; " * 3,
        "deep learning, image segmentation, convolutional networks, transfer learning; " * 3,
        "MKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQAPILSRVGDGTQDNLSGAEKAVQVKVKALPDAQFEVV" * 3,
        "0.25 17 3.5 2019 44% 1e-3 " * 10,
        ABSTRACT.upper(),
        *ENGLISH[:3],
    ],
)
def test_english_without_function_words_stays_english(text):
    assert identify_language(text, "en") == "en"


def test_paper_variant_falls_back_to_the_default_variant(tmp_path):
    options = ["--component=semantic_rank", "--variant=paper"]
    status, [record], _ = run_extract(write_texts(tmp_path, GERMAN), *options)
    assert (status, record["language"], bool(record["keyphrases"])) == (0, "de", True)
