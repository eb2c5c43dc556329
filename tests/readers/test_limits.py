"""Oversized input is rejected. Tests run in a subprocess with memory and CPU time limits."""

import gzip
import io
import json
import sys
import zipfile

import pytest

import spacy_sasake
from spacy_sasake.readers.reading import read_inputs
from tests.conftest import ABSTRACT, run_python
from tests.readers.test_databases import build_workbook
from tests.readers.test_formats import read_single_item, write_file
from tests.readers.test_manuscripts import build_zip

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the resource limits require Linux")

READ_WITH_LIMITS = """
import resource, sys
from spacy_sasake.readers.reading import read_inputs

resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
print(*read_inputs(sys.argv[1:]))
"""
GOOD_ENTRY = b"\n@article{good, title = {Graph kernels}}"
ALIASES = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
ARTICLE = "<article><front><article-meta><abstract>"
ARTICLE_END = "</abstract></article-meta></front></article>"
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 9}">' for n in range(12))
ENTITIES = f'<!DOCTYPE a [<!ENTITY e0 "word">{ENTITIES}]>'
FAR_CELL = (
    '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>'
    '<row r="1"><c t="inlineStr"><is><t>title</t></is></c></row><row r="999999999999"/>'
    "</sheetData></worksheet>"
)
DOUBLING_MACROS = r"\def\a{" + r"\a" * 1000 + r"}\a"
DOUBLING_STRINGS = '@string{a = "word"}\n' + "@string{a = a # a}\n" * 60
OVERSIZED_INVERTED_INDEX = {"abstract_inverted_index": {"w" * 100_000: list(range(100_000))}}


def build_workbook_from_xml(sheet):
    with zipfile.ZipFile(io.BytesIO(build_workbook())) as book:
        members = {name: book.read(name) for name in book.namelist()}
    return build_zip(members | {"xl/worksheets/sheet1.xml": sheet})


def build_repeated_gzip(unit, megabytes, head=b"", tail=b""):
    """Returns gzip data of `megabytes` of repeated `unit`, between `head` and `tail`."""
    block = gzip.compress(unit * (10**6 // len(unit)))
    return gzip.compress(head) + block * megabytes + gzip.compress(tail)


def read_with_limits(directory, name, content):
    return run_python("-c", READ_WITH_LIMITS, write_file(directory, name, content))


@pytest.mark.parametrize(
    "kind", ["txt", "jsonl", "csv", "ris", "md", "json", "bib", "pdf", "tex", "docx"]
)
def test_rejects_three_gigabyte_line(tmp_path, kind):
    assert "over the limit" in read_with_limits(
        tmp_path, f"a.{kind}.gz", build_repeated_gzip(b"word ", 3000)
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt.gz", build_repeated_gzip(b"word word\n", 3000), "limit of 1,000,000"),
        ("a.md.gz", build_repeated_gzip(b"word *and* word\n\n", 50), "limit of 2,000,000"),
        (
            "a.ris.gz",
            build_repeated_gzip(b"word " * 99 + b"\n", 3000, b"TY  - JOUR\n"),
            "a record is over",
        ),
        (
            "a.csv.gz",
            build_repeated_gzip(b"word " * 99 + b"\n", 3000, b'title\n"'),
            "a record is over",
        ),
        (
            "a.xml.gz",
            build_repeated_gzip(b"<p>word</p>", 3000, ARTICLE.encode()),
            "a record is over",
        ),
        ("a.xml", ARTICLE + "<p/>" * 3_000_000, "limit of 2,000,000 XML tags"),
        ("a.xml", f"{ARTICLE}{'<p>' * 99_999}{'</p>' * 99_999}{ARTICLE_END}", "nested too deeply"),
        ("a.xml", f"{ENTITIES}{ARTICLE}&e12;{ARTICLE_END}", "undefined entity"),
        ("a.docx", build_zip({"word/document.xml": f"{ENTITIES}<a>&e12;</a>"}), "declares a DTD"),
        ("a.docx", build_zip({"word/document.xml": " " * 20_000_000}), "100 times its size"),
        (
            "a.xlsx",
            build_workbook_from_xml(f"{ENTITIES}<worksheet>&e12;</worksheet>"),
            "EntitiesForbidden",
        ),
        ("a.xlsx", build_workbook_from_xml(FAR_CELL), "limit of 20,000,000 cells"),
        ("a.tex", DOUBLING_MACROS, "limit of 2,000,000"),
        ("a.bib", DOUBLING_STRINGS, "limit of 10,000"),
        ("a.jsonl", json.dumps(OVERSIZED_INVERTED_INDEX), "limit of 1,000,000"),
        ("a.json", '[{"title": "A"},' + '\n{"title": },' * 100_000, "limit of 100 syntax errors"),
        ("a.md", ">" * 100_000 + " word", "nested too deeply"),
        ("a.md", f"---\na0: &a0 [x]\n{ALIASES}title: *a12\n---\n", "front matter is not text"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_rejects_long_or_nested_input(tmp_path, name, content, message):
    assert message in read_with_limits(tmp_path, name, content)


def test_rejects_only_the_oversized_bibtex_entry(tmp_path):
    title = b"{W}ord " * 200_000
    output = read_with_limits(
        tmp_path, "a.bib", b"@article{bad, title = {%s}}%s" % (title, GOOD_ENTRY)
    )
    assert "over the limit" in output
    assert "title='Graph kernels'" in output


@pytest.mark.parametrize(
    ("name", "header", "record", "separator"),
    [
        ("a.jsonl", "", '{"title": "%s"}\n', " "),
        ("a.csv", "id,title\n", "1,%s\n", " "),
        ("a.csv", "id,title\n", '1,"%s"\n', "\n"),
        ("a.tsv", "PT\tTI\n", "J\t%s\n", " "),
        (
            "a.xml",
            "",
            "<record><ref-type>6</ref-type><titles><title>%s</title></titles></record>",
            "\n",
        ),
    ],
)
def test_rejects_only_the_oversized_record(tmp_path, name, header, record, separator):
    titles = ["First", separator.join(["word " * 200] * 22_000), "Last"]
    path = write_file(tmp_path, name, header + "".join(record % title for title in titles))
    first, failure, last = read_inputs([path])
    assert (first.title, last.title) == ("First", "Last")
    assert "over the limit of 20,000,000" in failure.message


def test_rejects_external_xml_entity(tmp_path):
    secret = write_file(tmp_path, "secret.txt", "Secret")
    doctype = f'<!DOCTYPE article [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    failure = read_single_item(tmp_path, "a.xml", f"{doctype}{ARTICLE}&e;{ARTICLE_END}")
    assert failure.message == "not valid XML: undefined entity"


def test_pipeline_rejects_oversized_text(component):
    with pytest.raises(ValueError, match="exceeds maximum of 1000000"):
        spacy_sasake.load(component)(ABSTRACT * 2000)


def test_repeated_word_stays_within_memory_limit(component):
    code = (
        "import resource, sys, spacy_sasake\n"
        "resource.setrlimit(resource.RLIMIT_CPU, (150, 150))\n"
        "doc = spacy_sasake.load(sys.argv[1])('graph ' * 166666)\n"
        "print(len(doc), open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    token_count, kilobytes = map(int, run_python("-c", code, component).split())
    assert token_count == 166666
    assert kilobytes < 1_700_000
