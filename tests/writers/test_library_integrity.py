"""Reference libraries are read whole, and write-back preserves every existing tag."""

import csv
import os
import re
import signal
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_sasake import BatchExtractor
from spacy_sasake.jobs import journal
from spacy_sasake.readers import source
from spacy_sasake.readers.detection import DIALECTS
from spacy_sasake.readers.papers import InputFailure, Paper
from spacy_sasake.readers.reading import read_inputs
from spacy_sasake.writers.write_back.additions import KeywordAddition, build_cell_suffix
from spacy_sasake.writers.write_back.bibtex import patch_bibtex
from spacy_sasake.writers.write_back.tagged import KEYWORD_TAGS, patch_tagged
from tests.conftest import ROOT, run_extract, run_sasake
from tests.writers.test_write_back import build_text_result

FAULTS = ROOT / "tests/files" / "faults"
PHRASES = ["heat pumps", "1,3-diene"]


@pytest.fixture
def stub_phrases(monkeypatch):
    result = build_text_result(PHRASES)
    monkeypatch.setattr(BatchExtractor, "extract_texts", lambda _, texts: [result for _ in texts])


@pytest.fixture(scope="module")
def read_text(tmp_path_factory):
    directory = tmp_path_factory.mktemp("library")

    def read_records(text, extension="bib"):
        (path := directory / f"input.{extension}").write_bytes(text.encode())
        return list(read_inputs([path]))

    return read_records


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("comments-in-entries.bib", [[]] * 5),
        ("unusual-keys.bib", [[]] * 4),
        ("commented.bib", [[]]),
        ("backslash-line-end.bib", [[], []]),
        ("backslash-in-keywords.bib", [["to read", "buildings"]]),
        ("keyword-field.bib", [["to read", "chapter two"]]),
        ("comma-kw.ris", [["to read", "chapter two", "buildings"]]),
        ("comma-k.enw", [["to read", "chapter two", "buildings"]]),
        ("repeated-keywords.bib", [["to read", "chapter two", "buildings"]]),
        ("comma-in-tag.bib", [["1,3-butadiene"], ["Pumps, Heat", "to read"]]),
        ("bar-in-tag.bib", [["to read", "Ni|YSZ anode", "buildings"]]),
        ("escaped-separator.bib", [["1,3-butadiene", "energy > buildings"]]),
    ],
)
def test_write_back_preserves_existing_tags(tmp_path, stub_phrases, name, expected):
    papers = list(read_inputs([FAULTS / name]))
    assert [paper.keywords for paper in papers] == expected
    assert all(paper.title and paper.abstract for paper in papers)
    assert run_sasake("extract", FAULTS / name, "-o", tmp_path / name)[0] == 0
    assert [paper.keywords for paper in read_inputs([tmp_path / name])] == [
        tags + PHRASES for tags in expected
    ]
    if name == "commented.bib":
        comments = (FAULTS / name).read_text().partition("@article{a,")[0]
        assert (tmp_path / name).read_text().startswith(comments)


def test_reads_unusual_keys_as_ids():
    ids = [paper.id for paper in read_inputs([FAULTS / "unusual-keys.bib"])]
    assert ids[0].endswith("#1")
    assert ids[1:] == ["doe,roe2021", r"M{\"u}ller2021", "doe=2021"]


@pytest.mark.parametrize(
    "text",
    [
        "@article(a, title = {T}, year = 2021)",
        "@article{, title = {T}, year = 2021 % checked, {twice\n}",
        '@article{a, % "b" = c\n title = % d\n {T}\n year = 2021,,}',
        "@article{a, file = {C:\\papers\\},\n title = {T}, year = {2021}}",
        "@article{a, funding text 1={x}, month = Jan 5, title = {T}, year = 2021}",
        "Mail me@example.org (work)\n@Comment unclosed {\n@article{a, title={T}, year=2021}",
        '@preamble{"@misc{b, title={U}}"}\n@comment{ {\n@article{a, title={T}, year=2021}',
        "@article{a,\n // b, c\n title = {T},\n # d = e\n year = 2021}",
        '@article{a, note = "a "b" c", url = http://example.org/a%20b#c, title = "T", year = 2021}',
        "@xdata{x, date={2021-05}}\n@article{a, title={T}, year={}, xdata={y, X}}",
    ],
)
def test_reads_bibtex_syntax_variants(read_text, text):
    assert [(paper.title, paper.year) for paper in read_text(text)] == [("T", 2021)]


def test_year_is_inherited_through_crossref(read_text):
    assert [paper.year for paper in read_inputs([FAULTS / "crossref-year.bib"])] == [2021, 2021]
    fields = ["crossref={1}", "crossref={2}", "year=2021", "crossref={2}, date={2019}"]
    fields += ["crossref={4}", "crossref={missing}"]
    text = "".join(f"@misc{{{i}, title={{T}}, {field}}}\n" for i, field in enumerate(fields))
    assert [paper.year for paper in read_text(text)] == [2021, 2021, 2021, 2019, None, None]


def test_rejects_only_entries_using_oversized_string():
    *failures, paper = read_inputs([FAULTS / "string10k.bib"])
    assert ["@string s is over the limit" in p.message for p in failures] == [True, True]
    assert paper.title == "Good paper"


@pytest.mark.parametrize("value", ["word " * 300, "word\n" * 300, "word\nKW  - x\n" * 300])
def test_rejects_only_the_oversized_tagged_record(read_text, monkeypatch, value):
    monkeypatch.setattr(source, "MAX_LINE_CHARACTERS", 1000)
    text = "".join(f"TY  - JOUR\nTI  - {title}\nER  - \n" for title in ("A", value, "B"))
    assert [type(item) for item in read_text(text, "ris")] == [Paper, InputFailure, Paper]


@pytest.mark.parametrize(("encoding", "word"), [("ISO-8859-2", "Łódź"), ("windows-1251", "Жук")])
def test_declared_encoding_is_written(tmp_path, monkeypatch, encoding, word):
    result = build_text_result([word, "α-helix"])
    monkeypatch.setattr(BatchExtractor, "extract_texts", lambda _, texts: [result for _ in texts])
    text = f"% Encoding: {encoding}\n\n@Article{{a, title = {{Air in {word}}}"
    (path := tmp_path / "in.bib").write_text(text + "}", encoding)
    assert run_sasake("extract", path, "-o", output := tmp_path / "out.bib")[0] == 0
    assert output.read_text(encoding).startswith(f"{text}, keywords = {{{word}, ")
    assert next(read_inputs([output])).keywords == [word, "α-helix"]


def split_zotero_tags(fields):
    """The last non-empty field of either name, at every comma and semicolon."""
    values = [value for _, value in fields if value.strip()]
    return strip_tags(re.split("[,;]", values[-1] if values else ""))


def split_jabref_tags(fields, separator):
    """Every `keywords` field, at the library's separator unless a backslash precedes it."""
    tags = []
    for value in (value for name, value in fields if name.lower() == "keywords"):
        tags.append("")
        characters = iter(value)
        for character in characters:
            if character == separator:
                tags.append("")
            else:
                tags[-1] += next(characters, "") if character == "\\" else character
    return strip_tags(tags)


def strip_tags(tags):
    return [tag.strip() for tag in tags if tag.strip()]


# The TeX source of a tag, and its text.
TEX_TAGS = {
    "to read": "to read",
    "Ni|YSZ anode": "Ni|YSZ anode",
    "1{,}3-butadiene": "1,3-butadiene",
    r"2\,4-D": "2,4-D",
    "{Pumps, Heat}": "Pumps, Heat",
    r"salt\; pepper": "salt; pepper",
    "energy > buildings": "energy > buildings",
    r"M{\"u}ller": "Müller",
    r"Q\&A": "Q&A",
    r"S\&OP": "S&OP",
    "salt &amp; vinegar": "salt & vinegar",
    "$f(a,b)$": "f(a,b)",
    "50% done": "50% done",
    "line\n  wrap": "line wrap",
    "backslash\\\n": "backslash",
}
COMMENTS = ["", "% a, b\n", '% keywords = {x} "\n', "% }\n", "% @misc{z, title={Z}}\n"]
NEW_PHRASES = st.lists(
    st.sampled_from(["frost", "R&D", "1,3-diene", "Smith, Jones", "YSZ anode", "x > y", "café"]),
    min_size=1,
    unique=True,
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.data(), NEW_PHRASES, st.sampled_from(",;"), st.sampled_from(["\n", "\r\n", "\r"]))
def test_bibtex_write_back_preserves_tags(read_text, data, phrases, separator, line_end):
    def draw_choice(options):
        return data.draw(st.sampled_from(options))

    def parse_fields(text):
        pattern = r"(?ms)^ (keywords?|Keywords) = \{(.*?)\},\n(?=%|\}\n| \w+ =)"
        return re.findall(pattern, text.replace(line_end, "\n"))

    head = f"{draw_choice(COMMENTS)}@comment{{\n@misc{{y, title={{Y}}}}\n}}\n"
    text, expected = head + "@article{a,\n title = {T},\n", []
    field_count = data.draw(st.integers(0, 3))
    for _ in range(field_count):
        # A semicolon list shows its separator, since the default is a comma.
        sizes = {"min_size": 2 * (separator == ";"), "max_size": 4}
        tags = data.draw(st.lists(st.sampled_from(sorted(TEX_TAGS)), unique=True, **sizes))
        value = (separator + draw_choice(["", " ", "\n  "])).join(tags)
        value += draw_choice(["", " ", separator])
        name = draw_choice(["keywords", "Keywords", "keyword"])
        text += f"{draw_choice(COMMENTS)} {name} = {{{value}}},\n"
        expected += [TEX_TAGS[tag] for tag in tags]
    text = (text + " year = {2021},\n}\n").replace("\n", line_end)
    (paper,) = read_text(text)
    assert paper.keywords == list(dict.fromkeys(expected))

    additions = {
        int(paper.location.rpartition(":")[2]): [KeywordAddition("a", phrases, paper.keywords)]
    }
    copy = "".join(patch_bibtex("utf-8", [text], additions))
    assert copy.startswith(head.replace("\n", line_end))
    assert "".join(patch_bibtex("utf-8", [copy], additions)) == copy
    assert sorted(read_text(copy)[0].keywords) == sorted(paper.keywords + phrases)
    before, after = parse_fields(text), parse_fields(copy)
    old, new = split_zotero_tags(before), split_zotero_tags(after)
    assert (new[: len(old)], len(new)) == (old, len(old) + len(phrases))
    old, new = (split_jabref_tags(f, separator if field_count else ",") for f in (before, after))
    assert [tag for tag in new if tag in old] == old
    assert len(new) - len(old) in (0, len(phrases))
    if before and all(name != "keyword" for name, _ in before):
        assert len(new) == len(old) + len(phrases)


LISTS = st.builds(
    str.join,
    st.sampled_from([", ", ",", "; ", ";", " | ", " · "]),
    st.lists(st.sampled_from(["to read", "Ni|YSZ", "Pumps, Heat", "2,4-D", "a\\"]), max_size=3),
)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(LISTS, max_size=3), NEW_PHRASES, st.sampled_from(["RIS", "EndNote", "RefWorks"]))
def test_tagged_write_back_preserves_tags(read_text, values, phrases, name):
    def split_lines(text, pattern):
        lines = (line for line in text.splitlines() if line.startswith(tag))
        return strip_tags(part for line in lines for part in re.split(pattern, line[len(tag) :]))

    tag, dialect = KEYWORD_TAGS[name], next(d for d in DIALECTS if d.name == name)
    head = {"RIS": "TY  - JOUR\nTI  - T\n", "EndNote": "%0 Book\n%T T\n"}.get(name, "RT X\nT1 T\n")
    text = head + "".join(f"{tag}{value}\n" for value in values) + "ER  - \n" * (name == "RIS")
    (paper,) = read_text(text, "ris")
    additions = {1: [KeywordAddition("a", phrases, paper.keywords)]}
    copy = "".join(patch_tagged(dialect, text.splitlines(keepends=True), additions))
    if not paper.keywords and len(phrases) == 1:
        phrases = [phrases[0].replace(", ", " ")]
    assert read_text(copy, "ris")[0].keywords == paper.keywords + phrases
    # Zotero splits a line at semicolons, and JabRef at commas.
    assert split_lines(copy, ";") == split_lines(text, ";") + phrases
    assert split_lines(copy, ",") == split_lines(text, ",") + strip_tags(
        ",".join(phrases).split(",")
    )


@settings(max_examples=200, derandomize=True, deadline=None)
@given(LISTS, NEW_PHRASES)
def test_table_write_back_preserves_tags(read_text, cell, phrases):
    def read_cell(text):
        return read_text(f'title,keywords\nT,"{text}"\n', "csv")[0].keywords

    tags = read_cell(cell)
    actual = read_cell(cell + build_cell_suffix(cell, KeywordAddition("a", phrases, tags)))
    assert actual[: len(tags)] == tags
    if tags or len(phrases) > 1:
        assert [tag.replace(", ", " ") for tag in actual[len(tags) :]] == [
            phrase.replace(", ", " ") for phrase in phrases
        ]


@pytest.mark.parametrize("column", ["Year", " year", "DOI", "Abstract"])
def test_add_column_rejects_other_fields(tmp_path, column):
    (path := tmp_path / "in.csv").write_text("Title,Year\nSoil erosion,2020\n")
    status, _, errors = run_sasake(
        "extract", path, "--add-column", column, "-o", tmp_path / "out.csv"
    )
    assert (status, "part of the paper" in errors) == (2, True)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("component", ["sasake_tagger", "semantic_rank"])
def test_phrases_exclude_sentence_stops(tmp_path, component):
    abstracts = ["We treat hepatitis C. mRNA levels fall.", "We compare Python and R.", "U.S."]
    with (table := tmp_path / "in.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["title", "abstract"], *(["Plan B", a] for a in abstracts)])
    options = ["--component", component, "--with-text"]
    records = run_extract(FAULTS / "title-stop.bib", table, *options)[1]
    assert "hepatitis C" in " ".join(phrase["text"] for phrase in records[0]["keyphrases"])
    for record in records:
        for phrase in record["keyphrases"]:
            texts = [record["text"][start:end] for start, end in phrase["mentions"]]
            assert phrase["text"] in texts
            for text in (phrase["key"], *texts):
                assert not text.endswith(".") or text.lower().endswith("u.s.")


def test_own_outputs_are_not_read_as_papers(tmp_path):
    (tmp_path / "in.bib").write_bytes((FAULTS / "title-stop.bib").read_bytes())
    outputs = {
        "topics": ["t.txt", "t.csv", "t.tsv", "t.json", "t.html", "t.xml --format graphml"],
        "extract": ["e.txt", "e.csv", "e.tsv", "e.json", "e.jsonl", "e.md --format html"],
    }
    for command, arguments in outputs.items():
        for name, *options in map(str.split, arguments):
            assert run_sasake(command, tmp_path / "in.bib", "-o", tmp_path / name, *options)[0] == 0
    status, records, _ = run_extract(tmp_path)
    assert (status, [record["id"] for record in records]) == (0, list("abcd"))
    assert run_sasake("topics", tmp_path, "--format", "table")[1].startswith("4 papers")


@pytest.mark.skipif(os.name == "nt", reason="requires SIGKILL")
def test_sigkill_leaves_no_partial_file(tmp_path):
    code = (
        "import os, pathlib, signal, sys\n"
        "from spacy_sasake.writers.destination import Destination\n"
        "with Destination(pathlib.Path(sys.argv[1])).open_stream('utf-8') as file:\n"
        "    print('partial', file=file, flush=True)\n"
        "    os.kill(os.getpid(), signal.SIGKILL)"
    )
    process = subprocess.run([sys.executable, "-c", code, tmp_path / "t.txt"], check=False)
    assert (process.returncode, list(tmp_path.iterdir())) == (-signal.SIGKILL, [])
    (tmp_path / ".t.txt.123.part").write_text("killed during the final copy")
    assert run_sasake("topics", FAULTS / "title-stop.bib", "-o", tmp_path / "t.txt")[0] == 0
    assert [path.name for path in tmp_path.iterdir()] == ["t.txt"]


@pytest.mark.skipif(os.name == "nt", reason="reads POSIX modes")
@pytest.mark.parametrize(("os_name", "is_private"), [("posix", True), ("nt", False)])
def test_sets_work_directory_permissions(tmp_path, monkeypatch, os_name, is_private):
    monkeypatch.setattr(journal, "os", type("OperatingSystem", (), {"name": os_name}))
    (default_directory := tmp_path / "default").mkdir()
    expected = 0o700 if is_private else default_directory.stat().st_mode & 0o777
    with journal.Journal(tmp_path / "out.csv", {}, {}, strict=False) as opened:
        assert opened.directory.stat().st_mode & 0o777 == expected
