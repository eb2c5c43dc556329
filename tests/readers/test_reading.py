"""Encodings, compression, directories, and regression tests for dropped text."""

import bz2
import gzip
import json
import lzma
import os
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_sasake.readers.papers import Paper
from spacy_sasake.readers.reading import list_input_files, read_inputs, read_phrase_list
from spacy_sasake.readers.source import HEAD_BYTES
from tests.conftest import run_extract
from tests.readers.test_formats import (
    CLEAN_RECORDS,
    JSON_LINES,
    ROWS,
    read_content,
    read_single_item,
    write_file,
)

RUSSIAN = "Нейронные сети решают задачи. Heat pumps."


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("offset", [-1, 0, 4 * HEAD_BYTES])
def test_decodes_non_ascii_after_first_block(tmp_path, encoding, offset):
    start = "title,notes\nA,"
    text = start + "x" * (HEAD_BYTES + offset - len(start) - len("\nSchr")) + "\nSchrödinger,\n"
    assert read_content(tmp_path, "a.csv", text.encode(encoding))[0][1].title == "Schrödinger"


@given(title=st.text(st.characters(categories=["L"]), min_size=5, max_size=20))
def test_decodes_any_valid_utf8(tmp_path, title):
    escaped = read_single_item(tmp_path, "a.jsonl", json.dumps({"title": title}))
    assert read_single_item(tmp_path, "a.csv", f"id,title\n1,{title}\n").title == escaped.title


@pytest.mark.parametrize(
    "text", ["A question–answer system", "Mothers’ and teens’ use", "At 5 µm ± 2 Å² in El Niño"]
)
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-8-sig"])
def test_detects_supported_encodings(tmp_path, text, encoding):
    assert read_single_item(tmp_path, "a.txt", text.encode(encoding)).abstract == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (RUSSIAN, "cp1251"),
        ("熱ポンプの研究です。 Heat pumps.", "shift_jis"),
        ("The “café” isn’t Schrödinger’s.", "mac-roman"),
        ("Łatwe i użyteczne sieci", "cp1250"),
        ("Heat pumps", "utf-32"),
    ],
)
def test_other_encodings_require_encoding_option(tmp_path, text, encoding):
    (item,), notices = read_content(tmp_path, "a.txt", text.encode(encoding))
    message = notices[0] if isinstance(item, Paper) else item.message
    assert "--encoding" in message
    assert "1252" in message
    assert next(read_inputs([tmp_path / "a.txt"], encoding=encoding)).abstract == text
    assert read_phrase_list(tmp_path / "a.txt", encoding) == [text]


@pytest.mark.parametrize(
    ("declared", "actual", "title"),
    [
        ("ISO-8859-2", "ISO-8859-2", "Air quality in Łódź"),
        ("windows-1251", "windows-1251", RUSSIAN),
        ("Cp1252", "cp1252", "Schrödinger"),
        ("ISO-2022-JP", "ISO-2022-JP", "熱ポンプ"),
        ("ISO-8859-1", "cp1252", "Teens’ use"),
        ("ISO-8859-2", "utf-8", "Air quality in Łódź"),
        ("UTF-16", "utf-8", "Air quality in Łódź"),
        ("UTF-8", "utf-16", "Air quality in Łódź"),
    ],
)
@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.bib", "% Encoding: {}\n\n@Article{{a, title = {{{}}}, abstract = {{A}}}}"),
        (
            "a.bib",
            "% JabRef 2.10.\r\n% Encoding: {}\r\n@Book{{a, title = {{{}}}, abstract = {{A}}}}",
        ),
        (
            "a.xml",
            "<?xml version='1.0' encoding='{}'?><record><ref-type>6</ref-type>"
            "<titles><title>{}</title></titles><abstract>A</abstract></record>",
        ),
    ],
    ids=["jabref", "jabref-2", "xml"],
)
def test_uses_declared_encoding(tmp_path, name, template, declared, actual, title):
    (paper,), notices = read_content(
        tmp_path, name, template.format(declared, title).encode(actual)
    )
    assert (paper.title, notices) == (title, [])


def test_assumed_encoding_is_reported_only_if_the_text_depends_on_it(tmp_path):
    content = "Authors,Title,Abstract\nMüller,Heat pumps,They fail.\n"
    assert read_content(tmp_path, "a.csv", content.encode("cp1252"))[1] == []
    content += "Doe,Values as mean±sem,A\nRoe,Café culture,B\n"
    papers, (notice,) = read_content(tmp_path, "a.csv", content.encode("cp1252"))
    assert papers[1].title == "Values as mean±sem"
    assert "Windows-1252 is assumed; if 'mean±sem' is wrong" in notice
    with pytest.warns(UnicodeWarning, match="--encoding"):
        read_phrase_list(tmp_path / "a.csv")


def test_reports_mixed_encodings(tmp_path):
    content = "title\nSchrödinger\n".encode() + "Plain\ncafé culture\n".encode("cp1252")
    assert "--encoding" in read_content(tmp_path, "a.csv", content)[1][0]
    *good, bad = read_inputs([tmp_path / "a.csv"], encoding="utf-8")
    assert [paper.title for paper in good] == ["Schrödinger", "Plain"]
    assert "a.csv:4: the byte 0xE9 is not valid utf-8" in str(bad)


@pytest.mark.parametrize("encoding", ["utf-9", "hex"])
def test_rejects_unknown_encoding(encoding):
    with pytest.raises(ValueError, match="not an encoding"):
        read_inputs([], encoding=encoding)


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("XZ", lzma), ("bz2", bz2)])
def test_reads_compressed_files(tmp_path, suffix, module):
    papers, _ = read_content(tmp_path, f"a.csv.{suffix}", module.compress(CLEAN_RECORDS.encode()))
    assert [(paper.title, paper.abstract) for paper in papers] == ROWS


@pytest.mark.parametrize(
    ("kind", "head", "record"),
    [
        ("jsonl", "", '{"title": "Paper %d"}\n'),
        ("json", "", '{"title": "Paper %d"}\n'),
        ("csv", "title\n", "Paper %d\n"),
        ("ris", "", "TY  - JOUR\nTI  - Paper %d\nER  - \n"),
        ("bib", "", "@book{k, title = {Paper %d}}\n"),
    ],
)
@pytest.mark.parametrize("record_count", [40, 3000])
def test_truncated_archive_yields_complete_records(tmp_path, kind, head, record, record_count):
    compressed = gzip.compress((head + "".join(record % n for n in range(record_count))).encode())[
        :-30
    ]
    text = zlib.decompressobj(31).decompress(compressed).decode().removeprefix(head)
    items, _ = read_content(tmp_path, f"a.{kind}.gz", compressed)
    complete_count = text.count("\n") // record.count("\n")
    titles = [item.title for item in items if isinstance(item, Paper)]
    assert complete_count <= len(titles) <= complete_count + 1
    assert titles == [f"Paper {n}" for n in range(len(titles))]
    assert "cut short" in items[-1].message


def test_reports_skipped_directory_files_in_one_line(tmp_path):
    others = {
        "README.md": "# My papers",
        "empty.csv": "",
        "figure.png": b"\x89PNG",
        "log.jsonl": '{"step": 1}\n' * 200,
        "part.tex": r"\section{One}",
        "pom.xml": "<project/>",
        "results.csv": "x,y\n1,2\n",
        "settings.json": "{theme: dark}",
        "ui.json": '{"a": [{"b": [{"title": "x"}]}]}',
        "~$open.docx": b"\0",
    }
    for name, content in (others | {"papers.jsonl": JSON_LINES}).items():
        write_file(tmp_path, name, content)
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "pipe.txt")
    status, records, errors = run_extract(tmp_path)
    assert (status, len(records), errors.count("\n")) == (0, 2, 1)
    assert "skipped" in errors
    assert "empty.csv" in errors
    assert tmp_path / "papers.jsonl" in list_input_files([tmp_path])
    assert run_extract(tmp_path / "results.csv")[0] == 1


def test_directory_search_reports_invalid_records(tmp_path):
    write_file(tmp_path, "a.json", '{"title": "Cut sh')
    write_file(tmp_path, "b.jsonl", '{"oops": 1}\n' + JSON_LINES)
    kinds = [type(item).__name__ for item in read_inputs([tmp_path])]
    assert kinds == ["InputFailure", "InputFailure", "Paper", "Paper"]


def test_rejects_directory_without_papers(tmp_path):
    write_file(tmp_path, "results.csv", "x,y\n1,2\n")
    (failure,) = read_inputs([tmp_path])
    assert "no file in the directory contains papers" in failure.message


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "a.bib",
            '@string{GNN = "Graph nets"}\n@article{a, title = gnn # " for C# " # {weather}}',
            ("Graph nets for C# weather", "", []),
        ),
        (
            "a.bib",
            "@article{a, title={T}, keywords={a, b}, Keywords={c}, keywords={a, b}}",
            ("T", "", ["a", "b", "c"]),
        ),
        (
            "a.ris",
            "TY  - JOUR\nTI  - T\nAB  - One.\nAB  - Two.\nN2  - One.\nKW  - a, b\nER  -",
            ("T", "One.\n\nTwo.", ["a", "b"]),
        ),
        ("a.md", "---\ntitle: Heat pumps: a review\n---", ("Heat pumps: a review", "", [])),
        ("a.json", '{"title": ["A"], "subtitle": ["b"], "abstract": NaN}', ("A: b", "", [])),
        ("a.tsv", 'title\tabstract\n"A" b\tc\n', ('"A" b', "c", [])),
        (
            "a.csv",
            "id,title,keywords\n1,T,\"['a', 'b c']\"\nTotal: 1 row\n",
            ("T", "", ["a", "b c"]),
        ),
    ],
)
def test_keeps_all_record_text(tmp_path, name, content, expected):
    paper = read_single_item(tmp_path, name, content)
    assert (paper.title, paper.abstract, paper.keywords) == expected
