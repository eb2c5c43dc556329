"""Reading real-world variants of each format through `sasake extract`."""

import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_sasake.readers.formats import READERS
from spacy_sasake.readers.papers import InputFailure, Paper
from spacy_sasake.readers.reading import read_inputs
from tests.conftest import (
    PAPERS,
    TEXTS,
    get_phrase_texts,
    get_shared_pipeline,
    run_extract,
    run_python,
)

ROWS = [
    (
        '"Naïve" Bayes; Spam Filters',
        "We filter spam, cheaply — with naïve Bayes and 5% of the data.",
    ),
    (PAPERS[0]["title"], PAPERS[0]["abstract"]),
]
EXPECTED = [f"{title}. {abstract}" for title, abstract in ROWS]


def build_csv(header, rows=ROWS, separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows([header, *rows])
    return text.getvalue()


CLEAN_RECORDS = build_csv(["title", "abstract"])
RECORDS = [{"title": title, "abstract": abstract} for title, abstract in ROWS]
JSON_LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
WEB_OF_SCIENCE = "PT\tAU\tTI\tAB\tUT\r\n" + "".join(
    f"J\t\t{t}\t{a}\tWOS:{len(t)}\t\r\n" for t, a in ROWS
)
FILES = {
    "clean.csv": CLEAN_RECORDS,
    "semicolons.csv": build_csv(["Title", "Abstract"], separator=";"),
    "tabs.tsv": build_csv([" TITLE ", "ABSTRACT"], separator="\t"),
    "excel.txt": build_csv(["Title", "Abstract"], separator="\t").encode("utf-16"),
    "windows.CSV": CLEAN_RECORDS.encode("cp1252"),
    "titled.csv": "Title\n\nsep=,\nMy export, 2027\n" + CLEAN_RECORDS.replace("\r\n", "\n\n,\n"),
    "old-mac.csv": CLEAN_RECORDS.replace("\r\n", "\r"),
    "scopus.csv": build_csv(
        ["Authors", "Title", "Source title", "Abstract", "EID"],
        [("", t, "Journal", a, f"2-s2.0-{len(t)}") for t, a in ROWS],
        quoting=csv.QUOTE_ALL,
    ).encode("utf-8-sig"),
    "ieee.csv": build_csv(
        ["Document Title", "Publication Title", "Abstract"], [(t, "J", a) for t, a in ROWS]
    ),
    "zotero.csv": build_csv(
        ["Key", "Title", "Abstract Note"], [(len(row[0]), *row) for row in ROWS]
    ),
    "savedrecs.txt": WEB_OF_SCIENCE.encode("utf-16"),
    "savedrecs-utf8.txt": WEB_OF_SCIENCE.encode("utf-8-sig"),
    "lines.jsonl": "\n" + JSON_LINES + "\n",
    "powershell.jsonl": JSON_LINES.encode("utf-16"),
    "packed.jsonl.gz": gzip.compress(JSON_LINES.encode()),
    "kp20k.json": JSON_LINES,
    "list.json": json.dumps(RECORDS, indent=1),
    "wrapped.json": json.dumps({"total": 2, "data": RECORDS}),
    "library.ris": "Provider: x\n\n"
    + "".join(f"TY  - JOUR\nT1  - {t}\nAB  - {a}\nER  - \n\n" for t, a in ROWS),
    "library.bib": "".join(
        f"@article{{k{len(t)},\n Title = {{{t}}},\n abstract = {{{a}}}\n}}\n" for t, a in ROWS
    )
    .replace("ï", r"{\"i}")
    .replace("Bayes", "{B}ayes"),
}


def write_file(directory, name, content):
    (directory / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return directory / name


def read_content(directory, name, content, *fields):
    """Writes `content` to a file and returns its input items and its notices as strings."""
    notices = []
    items = list(
        read_inputs([write_file(directory, name, content)], *fields, on_notice=notices.append)
    )
    return items, list(map(str, notices))


def read_single_item(directory, name, content):
    (item,), _ = read_content(directory, name, content)
    return item


@pytest.mark.parametrize("name", FILES)
def test_format_variants_return_identical_results(tmp_path, name):
    status, records, errors = run_extract(write_file(tmp_path, name, FILES[name]), "--with-text")
    assert status == 0
    assert "Windows-1252 is assumed" in errors if name == "windows.CSV" else not errors
    assert [record["text"] for record in records] == EXPECTED
    expected = [get_phrase_texts(get_shared_pipeline("sasake_tagger")(text)) for text in EXPECTED]
    assert [[phrase["text"] for phrase in r["keyphrases"]] for r in records] == expected


def test_options_select_fields(tmp_path):
    path = write_file(
        tmp_path, "a.csv", build_csv(["n", "Name", "Blurb"], [(7, *row) for row in ROWS])
    )
    status, _, errors = run_extract(path)
    assert status == 1
    assert "--title-field" in errors
    options = ["--title-field=name", "--abstract-field=blurb", "--id-field=n", "--with-text"]
    assert [(r["id"], r["text"]) for r in run_extract(path, *options)[1]] == [
        ("7", t) for t in EXPECTED
    ]
    assert "'other'" in run_extract(path, *options, "--abstract-field=other")[2]


def test_ignores_scopus_abstract_placeholder(tmp_path):
    path = write_file(
        tmp_path, "a.csv", "Title,Abstract\nGraph theory,[No abstract available]\n,\n"
    )
    assert [record["text"] for record in run_extract(path, "--with-text")[1]] == ["Graph theory."]


def test_reads_markdown_as_plain_text(tmp_path):
    text = (
        "---\ntitle: Graph Kernels\ndate: 2027\n---\n# Intro\n\nSee **graph\nkernels** "
        "[here](http://example.org/x).\n\n```\ncode()\n```\n\n"
        "## References\n\n- Protein folding\n"
    )
    (record,) = run_extract(write_file(tmp_path, "a.md", text), "--with-text")[1]
    assert record["text"] == "Graph Kernels.\n\nIntro\n\nSee graph kernels here."


@pytest.mark.parametrize(
    ("name", "content", "valid_count", "message"),
    [
        ("a.jsonl", JSON_LINES.replace("\n", "\n{oops\n", 1), 2, "a.jsonl:2: not valid JSON"),
        ("a.jsonl", '[1]\n{"title": 3}\n' + JSON_LINES, 2, "a.jsonl:2: the title must be text"),
        (
            "a.jsonl",
            "[" * 100_000 + "\n" + JSON_LINES,
            2,
            "a.jsonl:1: the JSON is nested too deeply",
        ),
        ("a.json", "[" * 100_000, 0, "nested too deeply"),
        ("a.json", '[\n{"title": }]', 0, "a.json:2: not valid JSON"),
        ("a.csv", CLEAN_RECORDS + "a,b,c\nd,e\n", 3, "a.csv:4: the row has 3 cells"),
        ("a.csv", CLEAN_RECORDS + 'a,"b\nc,d\n', 3, "a.csv:4: misplaced quotation mark"),
        ("a.csv", "title,title\na,b\n", 0, "two columns"),
        ("a.csv", "title,abstract\n", 0, "no records"),
        (
            "a.ris",
            FILES["library.ris"].replace("ER  - \n", "", 1),
            1,
            "a.ris:3: the RIS record has no",
        ),
        ("a.bib", "@article{x, title = {Oops\n" + FILES["library.bib"], 2, "a.bib:1: not a valid"),
        ("a.odt", "PK", 0, "the format is unknown"),
        ("a.docx", "PK", 0, "it is damaged"),
        ("a.txt", b"\x7fELF\x02\x01\x01" + bytes(90), 0, "a.txt: it is not"),
        ("a.txt", "word " * 300_000, 0, "over the limit of 1,000,000"),
        (
            "a.jsonl",
            json.dumps({"text": "a " * 600_000}) + "\n" + JSON_LINES,
            2,
            "a.jsonl:1: the text is over",
        ),
        (
            "a.jsonl.gz",
            gzip.compress(JSON_LINES.encode())[:-20],
            1,
            "a.jsonl.gz: the compressed file is cut",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_reports_invalid_input_and_continues(tmp_path, name, content, valid_count, message):
    good = write_file(tmp_path, "good.txt", TEXTS[0])
    status, records, errors = run_extract(write_file(tmp_path, name, content), good)
    assert (status, len(records), records[-1]["id"]) == (1, valid_count + 1, str(good))
    assert message in errors


@pytest.mark.parametrize("kind", ["txt", "md", "tex", "json", "jsonl", "bib", "ris", "csv"])
@given(data=st.data())
def test_corrupted_file_raises_no_exception(tmp_path, kind, data):
    seeds = [content for content in FILES.values() if isinstance(content, str)]
    text = data.draw(st.sampled_from([*seeds, "---\na: [\n---\n# b", "---\na: 1\n---\n"]))
    for _ in range(3):
        index = data.draw(st.integers(0, len(text)))
        noise = data.draw(st.text('"{}[]@\\$,;\t\n\r\0-: aé', max_size=4))
        text = text[:index] + noise + text[index + data.draw(st.integers(0, 9)) :]
    items = list(read_inputs([write_file(tmp_path, f"a.{kind}", text)]))
    assert items
    assert all(isinstance(item, Paper | InputFailure) for item in items)


def test_markdown_keeps_nested_lists_and_omits_embedded_images(tmp_path):
    items = "".join(f"{'  ' * depth}- level {depth}\n" for depth in range(15))
    image = f"![](data:image/png;base64,{'QUJD' * 2_000_000})"
    (paper,) = read_inputs([write_file(tmp_path, "a.md", f"{items}\n{image}")])
    assert paper.body.strip().split("\n\n") == [f"level {depth}" for depth in range(15)]


def test_keeps_rows_above_second_header(tmp_path):
    (path := tmp_path / "joined.csv").write_text(
        "id,title\n1,First paper\ntitle,year,id\nSecond paper,2020,2\n"
    )
    papers = [(paper.id, paper.title) for paper in read_inputs([path])]
    assert papers == [("1", "First paper"), ("2", "Second paper")]


@pytest.mark.parametrize(
    ("content", "expected"),
    [("Heat pumps lose capacity.", {"plain_text"}), (FILES["library.ris"], {"tagged"})],
    ids=["text", "ris"],
)
def test_imports_only_the_reader_of_the_detected_format(tmp_path, content, expected):
    code = (
        "import sys; from spacy_sasake.readers.reading import read_inputs; "
        "list(read_inputs(sys.argv[1:])); print(*sys.modules)"
    )
    modules = run_python("-c", code, write_file(tmp_path, "a.txt", content)).split()
    readers = {reader.split(".")[0] for reader in READERS.values()} | {"archives", "delimited"}
    assert {name for name in readers if f"spacy_sasake.readers.{name}" in modules} == expected
