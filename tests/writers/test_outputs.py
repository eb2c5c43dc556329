"""Output formats and overwrite protection of `sasake extract`."""

import csv
import io
import json
import os
import subprocess
import sys
import unicodedata
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import spacy_sasake
from spacy_sasake.readers.papers import Paper
from spacy_sasake.writers import formats
from spacy_sasake.writers.output_detection import is_results_file
from spacy_sasake.writers.results import PaperResult
from tests.conftest import ABSTRACT, PAPERS, get_shared_pipeline, run_extract, run_sasake

TITLE = "Anomaly detection in power grids"
RECORD = {"id": "a", "title": TITLE, "abstract": ABSTRACT}


def write_records(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_results_include_input_metadata(tmp_path):
    metadata = {"year": "2021", "doi": "https://doi.org/10.1000/182", "keywords": "grids; faults"}
    metadata |= {"author": "=Okafor, A.; Li, N.", "journal": "Energy", "type": "JOUR", "citedby": 0}
    path = write_records(tmp_path / "a.jsonl", RECORD | metadata, {"text": ABSTRACT})
    full, bare = run_extract(path)[1]
    assert full | {"keyphrases": []} == {
        "id": "a",
        "title": TITLE,
        "year": 2021,
        "doi": "10.1000/182",
        "author_keywords": ["grids", "faults"],
        "authors": ["=Okafor, A.", "Li, N."],
        "venue": "Energy",
        "document_type": "article",
        "citation_count": 0,
        "language": "en",
        "keyphrases": [],
    }
    assert list(bare) == ["id", "language", "keyphrases"]
    row = next(csv.DictReader(io.StringIO(run_sasake("extract", path, "--format=csv")[1])))
    assert list(row.values())[6:10] == [TITLE, "2021", "10.1000/182", "grids; faults"]
    assert list(row.values())[10:] == ["'=Okafor, A.; Li, N.", "Energy", "article", "0", "en"]


@pytest.mark.parametrize("separator", ["\n", "\u00a0", "  "])
def test_phrase_text_has_normalized_white_space(separator):
    text = ABSTRACT.replace("omaly d", f"omaly{separator}d").replace(
        "omaly D", f"omaly{separator}D"
    )
    (phrases,) = spacy_sasake.BatchExtractor(top_n=20)({"text": [text]})["keyphrases"]
    assert "anomaly detection" in [phrase["text"].lower() for phrase in phrases]


def test_extension_selects_the_format_or_is_rejected(tmp_path):
    path = write_records(tmp_path / "in.jsonl", RECORD, RECORD | {"id": "b"})
    for name in ("out.JSON", "out.tsv", "out"):
        assert run_sasake("extract", path, "-o", tmp_path / name)[0] == 0
    records = run_extract(path)[1]
    assert json.loads((tmp_path / "out.JSON").read_text()) == records
    assert list(map(json.loads, (tmp_path / "out").read_text().splitlines())) == records
    assert (tmp_path / "out.tsv").read_text("utf-8-sig").startswith("id\trank\t")
    for name in ("x.xlsx", "x.parquet", "x.jsonl.gz", "x.bib"):
        assert run_sasake("extract", path, "-o", tmp_path / name)[0] == 2
        assert not (tmp_path / name).exists()
    assert json.loads(run_sasake("extract", tmp_path / "missing.txt", "--format=json")[1]) == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("papers.csv", f"id,title\n1,{TITLE}\n"),
        ("papers.csv", "id,rank,keyphrase,key,score,mentions,my notes\n"),
        ("papers.txt", ABSTRACT),
        ("papers.json", json.dumps([RECORD])),
        ("papers.jsonl", json.dumps(PAPERS[0])),
        ("papers.jsonl", json.dumps({"id": "a", "title": TITLE, "keyphrases": ["grids"]})),
        ("papers.jsonl", json.dumps({"id": "a", "title": TITLE, "keyphrases": []})),
    ],
    ids=range(7),
)
def test_does_not_replace_a_user_file_in_an_input_directory(tmp_path, name, content):
    (tmp_path / "other.txt").write_text(ABSTRACT)
    (path := tmp_path / name).write_text(content)
    status, _, errors = run_sasake("extract", tmp_path, "-o", path)
    assert (status, "an input too" in errors, path.read_text()) == (2, True, content)


def test_does_not_replace_any_other_input_file(tmp_path, monkeypatch):
    (path := tmp_path / "p.csv").write_text(f"title\n{TITLE}\n")
    (terms := tmp_path / "terms.txt").write_text("power grid\n")
    (tmp_path / "soft.csv").symlink_to(path)
    os.link(path, tmp_path / "hard.csv")
    (meta := tmp_path / "model/meta.json").parent.mkdir()
    meta.write_text("{}")
    with path.open() as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        for arguments in (
            ["--input-format=csv", "-o", path],
            [path, "--vocabulary", terms, "-o", terms],
            [path, "--stop-phrases", terms, "-o", terms],
            [path, "-o", tmp_path / "soft.csv"],
            [tmp_path / "soft.csv", "-o", tmp_path / "hard.csv"],
            [path, "--model", meta.parent, "-o", meta],
        ):
            status, _, errors = run_sasake("extract", *arguments)
            assert (status, "an input too" in errors) == (2, True), arguments
    assert (path.read_text(), terms.read_text()) == (f"title\n{TITLE}\n", "power grid\n")


def test_rejects_appending_to_an_input_without_loading_a_model(tmp_path):
    path = write_records(tmp_path / "a.jsonl", RECORD)
    command = [sys.executable, "-X", "importtime", "-m", "spacy_sasake", "extract", path]
    with path.open("a") as output:
        run = subprocess.run(command, stdout=output, stderr=subprocess.PIPE, text=True)
    assert (run.returncode, json.loads(path.read_text())) == (2, RECORD)
    assert "torch" not in run.stderr


def test_skips_previous_results_in_an_input_directory(tmp_path):
    write_records(tmp_path / "papers.jsonl", RECORD)
    for name in ("out.jsonl", "out.json", "out.csv", "out.tsv", "out.txt"):
        written = []
        for _ in range(2):
            assert run_sasake("extract", tmp_path, "--with-text", "-o", tmp_path / name)[0] == 0
            written.append((tmp_path / name).read_bytes())
        assert written[0] == written[1]
    _, records, errors = run_extract(tmp_path)
    assert (len(records), errors.count("results of an earlier run")) == (1, 5)


def test_a_replaced_file_keeps_its_permissions(tmp_path):
    (output := tmp_path / "out.jsonl").touch(0o600)
    assert run_sasake("extract", write_records(tmp_path / "a.jsonl", RECORD), "-o", output)[0] == 0
    assert output.stat().st_mode & 0o777 == 0o600


def test_invalid_record_does_not_affect_other_records(tmp_path):
    path = write_records(
        tmp_path / "a.jsonl", RECORD, {"text": "word " * 300_000}, 7, RECORD | {"id": "b"}
    )
    status, records, errors = run_extract(path)
    assert (status, [record["id"] for record in records]) == (1, ["a", "b"])
    assert [line.split(": ")[1] for line in errors.splitlines()[:2]] == [f"{path}:2", f"{path}:3"]


def test_encoding_option_decodes_input_and_rejects_non_text_codecs(tmp_path):
    (path := tmp_path / "a.csv").write_text(f"id,title\nЖук,{TITLE}\n", "cp1251")
    assert run_extract(path, "--encoding=cp1251")[1][0]["id"] == "Жук"
    with pytest.raises(SystemExit):
        run_extract(path, "--encoding=base64")


def test_abstract_only_excludes_the_body(tmp_path):
    body = {"body": PAPERS[0]["abstract"]}
    path = write_records(tmp_path / "a.jsonl", RECORD | body, {"title": TITLE} | body, body)
    assert all(body["body"] in record["text"] for record in run_extract(path, "--with-text")[1])
    status, records, errors = run_extract(path, "--with-text", "--abstract-only")
    assert (status, len(records), records[1]["text"]) == (1, 2, f"{TITLE}.")
    assert records[0]["text"].endswith(ABSTRACT.strip()[-30:])
    assert "only the title" in errors
    assert "omit --abstract-only" in errors


@given(st.text(st.sampled_from('=+-@ \t\r\n\x00\x07\x1b\x7f\x9b\u202e",a')))
def test_cells_contain_no_formula_or_control_character(text):
    phrase = {"text": text, "key": text, "score": 0.5, "mentions": [[0, 1]]}
    result = PaperResult(Paper(text, text, keywords=[text], doi=text), text, [phrase], [phrase])
    written = formats.build_delimited_format(
        ",", True, with_related=True, is_file=False
    ).format_result(result)
    (cells,) = csv.reader(io.StringIO(written, newline=""))
    assert len(cells[6].removeprefix("'")) == len(text)
    for cell in cells:
        assert not cell.lstrip().startswith(("=", "+", "-", "@"))
        assert not {c for c in cell if unicodedata.category(c) in ("Cc", "Cf")} - {"\t", "\n"}


@pytest.mark.parametrize("style", ["syntax", "semantics"])
def test_control_characters_leave_svg_well_formed(tmp_path, style):
    doc = get_shared_pipeline("semantic_rank")(
        "Sensors \x01 detect <b> fa\x1bults & \ufffe errors."
    )
    spacy_sasake.render(doc, style, path=tmp_path / "a.svg")
    assert "fa ults" in "".join(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())


def test_outputs_related_keywords_when_requested(tmp_path):
    path = write_records(tmp_path / "a.jsonl", RECORD)
    (record,) = run_extract(path, "--related=3", "--with-text")[1]
    related = record["related_keyphrases"]
    doc = get_shared_pipeline("sasake_tagger", related=3)(record["text"])
    assert [(phrase["text"], phrase["score"]) for phrase in related] == doc._.related_keyphrases
    rows = spacy_sasake.BatchExtractor(related=3)({"text": [record["text"], None]})
    assert rows["related_keyphrases"] == [related, []]
    row = next(
        csv.DictReader(io.StringIO(run_sasake("extract", path, "--related=3", "--format=csv")[1]))
    )
    assert row["related_keyphrases"] == "; ".join(phrase["text"] for phrase in related)
    assert len(related) == 3


@pytest.mark.parametrize(
    ("output_format", "expected"),
    [
        (formats.build_jsonl_format(False), '"label": "TASK"'),
        (formats.build_table_format(False), "grids [TASK]"),
        (
            formats.build_delimited_format(
                ",", False, with_related=False, with_label=True, is_file=True
            ),
            ",en,TASK",
        ),
    ],
)
def test_labels_are_written_and_recognised_as_results(tmp_path, output_format, expected):
    phrase = {"text": "grids", "key": "grid", "score": 0.5, "mentions": [[0, 5]], "label": "TASK"}
    result = PaperResult(Paper("a", "Grids"), "Grids.", [phrase], language="en")
    text = output_format.format_batch([result], is_first=True)
    (path := tmp_path / "results").write_text(text, encoding="utf-8", newline="")
    assert expected in text
    assert is_results_file(path)
