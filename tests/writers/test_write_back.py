"""Write-back changes only the keywords of the input file."""

import csv
import gzip
import io
import re
import sys
import zipfile

import bibtexparser
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_sasake import BatchExtractor
from spacy_sasake.jobs.batch_extractor import TextResult
from spacy_sasake.phrases.normal_forms import normalize_phrase
from spacy_sasake.readers.fields import FieldNames
from spacy_sasake.readers.papers import build_paper_text
from spacy_sasake.readers.reading import read_inputs
from tests.conftest import SHARED, require_shared_data, run_extract, run_sasake

TITLE = "Anomaly detection in power grids"
COLUMN = "Extracted keyphrases"
EXPORTS = sorted(
    path
    for path in SHARED.glob("files/exports/*")
    if path.suffix in (".ris", ".nbib", ".bib", ".csv", ".tsv", ".xlsx")
)


def build_text_result(phrases):
    records = [
        {"text": text, "key": normalize_phrase(text, "en"), "score": 0.5, "mentions": []}
        for text in phrases
    ]
    return TextResult(records)


@pytest.fixture
def stub_phrases(monkeypatch):
    """Sets the phrases of every paper, so that a test can state a file's exact bytes."""

    def set_phrases(phrase_source):
        def extract_texts(_, texts):
            lists = [
                phrase_source(text) if callable(phrase_source) else phrase_source for text in texts
            ]
            return list(map(build_text_result, lists))

        monkeypatch.setattr(BatchExtractor, "extract_texts", extract_texts)

    set_phrases(["power grids", "fault"])
    return set_phrases


def run_write_back(path, *options, status=0):
    """Returns the write-back output for `path`, and asserts that a second run adds nothing."""
    suffix = path.suffixes[0]
    once, twice = (path.with_name(name + suffix) for name in ("once", "twice"))
    for source, output in ((path, once), (once, twice)):
        result = run_sasake("extract", source, "-o", output, *options)
        assert result[0] == status, result[2]
    assert twice.read_bytes() == once.read_bytes()
    return once.read_bytes()


def check_insertions(tmp_path, name, marked, *options, encoding="utf-8", status=0):
    """Asserts that write-back adds exactly the text between « and » in `marked`."""
    (path := tmp_path / name).write_bytes(re.sub("(?s)«.*?»", "", marked).encode(encoding))
    assert run_write_back(path, *options, status=status).decode(encoding) == re.sub(
        "[«»]", "", marked
    )


@pytest.mark.parametrize(
    "marked",
    [
        "% mine\n@comment{x}\n@article{a,\n\ttitle={T}«,\n\tkeywords={power grids, fault}»\n}\n",
        "@misc{a,\r\n  title = {T},«\r\n  keywords = {power grids, fault},»\r\n}",
        "@misc{a,\n  % keywords = {old},\n  Keywords = {Power-Grid; x«; fault» },\n  title = {T}}",
        '@misc{a, title = "T {"}", keywords = "x,y«, power grids, fault»", year = 2020}',
        "@misc{a, title = {keywords = {x}, T}, keywords = {«power grids, fault»}}",
        '@string{k = "x"}\n@misc{a, keywords = k« # {, power grids, fault}», title = "T" # k}',
        "@misc{a, title={T}, keywords={faults«, power grid»}} @misc{b, title={U}, keywords={Fault, power grid}}",  # noqa: E501
        "@misc{a, title={T}, keywords={x,}, keywords={power grid,« fault»}}\r@misc{a, title={U}«, keywords={power grid, fault}»}",  # noqa: E501
    ],
    ids=range(8),
)
def test_adds_bibtex_keywords(tmp_path, stub_phrases, marked):
    check_insertions(tmp_path, "in.bib", marked)


def test_keeps_invalid_entry_unchanged(tmp_path, stub_phrases):
    marked = "@misc{a, title = {T\n\n@misc{b, title = {U}«, keywords = {power grids, fault}»}\n"
    check_insertions(tmp_path, "in.bib", marked, status=1)


@pytest.mark.parametrize("encoding", ["ascii", "utf-8", "cp1252"])
def test_escapes_phrases_for_tex(tmp_path, stub_phrases, encoding):
    stub_phrases(
        phrases := ["R&D", "Schrödinger", "α-helix", r"\input x", "a}b", "1,3-diene", "5% C#"]
    )
    title = "T" if encoding == "ascii" else "The café of the Poincaré sphere, déjà vu"
    (path := tmp_path / "in.bib").write_text(f"@misc{{a, title = {{{title}}}}}", encoding)
    text = run_write_back(path).decode(encoding)
    (entry,) = bibtexparser.parse_string(text).entries
    assert r"\input" not in entry["keywords"]
    (paper,) = read_inputs([tmp_path / "once.bib"])
    assert ",".join(paper.keywords) == ",".join(phrases).replace("}", "")


@pytest.mark.parametrize(
    "marked",
    [
        "1.\nTY  - JOUR\nTI  - T\n«KW  - power grids\nKW  - fault\n»ER  - \n\nnote\n",
        "TY  - JOUR\r\nKW  - x\r\n*Faults\r\nTI  - T\r\n«KW  - power grids\r\n»\r\nER  -",
        "TY  - JOUR\nKW  - fault\nTI  - T\n«KW  - power grids\n»ER  - \ufeffTY  - JOUR\n"
        "TI  - U\n«KW  - power grids\nKW  - fault\n»ER  - \n",
        "PMID- 1\nTI  - T\nOT  - fault\n«OT  - power grids\n»\nPMID- 2\nTI  - U\n      V"
        "«\nOT  - power grids\nOT  - fault»",
        "%0 Journal Article\n%T T\n%K fault\n«%K power grids\n»\n",
        "RT Journal Article\nT1 T\nK1 fault\n«K1 power grids\n»\n",
    ],
    ids=range(6),
)
def test_adds_tagged_keyword_lines(tmp_path, stub_phrases, marked):
    check_insertions(tmp_path, "in.ris", marked)


@pytest.mark.parametrize(
    ("encoding", "mark"),
    [
        ("utf-8", ""),
        ("cp1252", ""),
        *((name, "\ufeff") for name in ("utf-8", "utf-16-le", "utf-16-be")),
    ],
)
def test_preserves_encoding(tmp_path, stub_phrases, encoding, mark):
    stub_phrases(["café"])
    marked = f"{mark}TY  - JOUR\nTI  - The café of Poincaré, déjà vu\n«KW  - café\n»ER  - \n"
    check_insertions(tmp_path, "in.ris", marked, encoding=encoding)


def test_reports_unencodable_phrase(tmp_path, stub_phrases):
    stub_phrases(["α-helix", "жук"])
    check_insertions(
        tmp_path,
        "in.csv",
        "title«,k»\nЖук«,жук»\n",
        "--add-column=k",
        "--encoding=cp1251",
        encoding="cp1251",
    )
    arguments = [tmp_path / "in.csv", "--add-column", "--encoding=cp1251"]
    assert "α-helix" in run_sasake("extract", *arguments)[2]


@pytest.mark.parametrize(
    ("column", "marked"),
    [
        (
            "k",
            'My list\n\nid,title,n«,k»\n1,"T\r\nU, V",3«,power grids; fault»'
            "\n\n2,T«,,power grids; fault»",
        ),
        ("k", '"id";"title"«;"k"»\r\n"1";"T"«;"power grids; fault"»;;\r\n;«;»\r\n'),
        ("k", 'PT\tTI\tAB«\tk»\nJ\t"T" and\tU"«\tpower grids; fault»\n'),
        (
            "k",
            "id,title«,k»\n1,T«,power grids; fault»\ntitle,n,id«,k»\nU,7,2«,power grids; fault»\n",
        ),
        ("keywords", 'Keywords,title\n"x, Fault«, power grids»",T\n«power grids; Fault»,U\n'),
        ("k", 'title;k\nT;«"»fault«; power grids"»\nU«;"power grids; fault"»\n'),
        ("k", 'title«,k»\n"T, U"«,"power grids; fault"»\n«"»T, V«",power grids; fault»\n'),
    ],
    ids=range(7),
)
def test_adds_table_keywords(tmp_path, stub_phrases, column, marked):
    check_insertions(tmp_path, "in.csv", marked, f"--add-column={column}")


CELLS = st.text(st.sampled_from('ab,;"\n é'), max_size=6)


@given(
    st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.booleans(),
)
def test_preserves_table_cells(tmp_path_factory, stub_phrases, rows, separator, quotes_all):
    stub_phrases(['=cmd("x")', "a,b"])
    table = [["note", "title", "more"], *([f"n{a}", TITLE, f"m{b}"] for a, b in rows)]
    path = tmp_path_factory.mktemp("table") / "in.csv"
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=separator, quoting=int(quotes_all)).writerows(table)
    text = run_write_back(path, "--add-column").decode("utf-8-sig")
    added = [COLUMN] + ["'" + '=cmd("x"); a,b'] * len(rows)
    assert list(csv.reader(io.StringIO(text, newline=""), delimiter=separator)) == [
        [*row, cell] for row, cell in zip(table, added, strict=True)
    ]


def read_sheets(path):
    book = openpyxl.load_workbook(path)
    return [
        {
            cell.coordinate: (cell.value, cell.data_type)
            for row in sheet
            for cell in row
            if cell.value is not None
        }
        for sheet in book
    ]


def find_changed_members(*paths):
    old, new = ({m: z.read(m) for m in z.namelist()} for z in map(zipfile.ZipFile, paths))
    return [name for name in old | new if old[name] != new[name]]


def test_preserves_other_workbook_content(tmp_path, stub_phrases):
    stub_phrases(["=1+1", "R&D"])
    book = openpyxl.Workbook()
    book.active["A1"] = "Notes"
    sheet = book.create_sheet("Papers, row 1")
    for row in (["A list"], ["title", "keywords"], [TITLE, "R&D; x", "=1+2"], [], [TITLE]):
        sheet.append(row)
    sheet.add_chart(openpyxl.chart.BarChart())
    book.save(path := tmp_path / "in.xlsx")
    notes, cells = read_sheets(path)
    for column, added in {
        COLUMN: {"D2": COLUMN, "D3": "=1+1; R&D", "D5": "=1+1; R&D"},
        "Keywords": {"B3": "R&D; x; =1+1", "B5": "=1+1; R&D"},
    }.items():
        run_write_back(path, "--add-column", column)
        assert read_sheets(tmp_path / "once.xlsx") == [
            notes,
            cells | {k: (v, "s") for k, v in added.items()},
        ]
        assert find_changed_members(path, tmp_path / "once.xlsx") == ["xl/worksheets/sheet2.xml"]


def test_writes_model_phrases_from_stdin_and_gzip(tmp_path, monkeypatch):
    entry = f"@misc{{a, title = {{{TITLE}}}}}"
    (path := tmp_path / "in.bib.gz").write_bytes(gzip.compress(entry.encode()))
    phrases = [phrase["text"] for phrase in run_extract(path)[1][0]["keyphrases"]]
    expected = f"{entry[:-1]}, keywords = {{{', '.join(phrases)}}}}}"
    assert run_write_back(path).decode() == expected
    with path.open() as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        assert run_sasake("extract", "--format=bib")[:2] == (0, expected)


def test_rejects_unsupported_write_back(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text(f"title,keywords\n{TITLE},\"['x']\"\n")
    (tmp_path / "a.bib").write_text("@misc{a, title = {T}}")
    for arguments, reason in {
        "a.bib -o a.bib": "an input too",
        "a.bib -o b.ris": "nothing is converted",
        "a.csv -o b.bib": "nothing is converted",
        "--add-column a.csv -o b.xlsx": "nothing is converted",
        "a.csv --add-column -o b.jsonl": "nothing is converted",
        "a.bib --add-column": "needs a table",
        "a.bib a.bib -o b.bib": "one file",
        ". --format bib": "one file",
        "a.csv --add-column Title": "part of the paper",
        "a.csv --add-column keywords -o b.csv": "a new name",
    }.items():
        status, _, errors = run_sasake("extract", *arguments.split())
        assert (status, reason in errors) == (2, True), (arguments, errors)
    assert not list(tmp_path.glob("b.*"))


def remove_padding(table):
    """Removes the trailing empty cells with which write-back pads short rows."""
    return re.sub(rb"[,;\t]+(?=\r?\n|\Z)", b"", table)


@require_shared_data
@pytest.mark.parametrize("export", EXPORTS, ids=lambda path: path.name)
def test_real_exports_differ_only_by_the_keywords(tmp_path, stub_phrases, export):
    def build_marker(text):
        return f"mark {len(text)}"

    stub_phrases(lambda text: [build_marker(text), "zzz"])
    (path := tmp_path / export.name).write_bytes(old := export.read_bytes())
    is_tagged = export.suffix in (".ris", ".nbib")
    new = run_write_back(path, *["--add-column"] * (not is_tagged))
    once = path.with_stem("once")

    marks = [build_marker(build_paper_text(paper)) for paper in read_inputs([path])]
    if export.suffix == ".xlsx":
        ((before,), (after,)) = read_sheets(path), read_sheets(once)
        assert before.items() <= after.items()
        added = [value for coordinate, (value, _) in after.items() if coordinate not in before]
        assert added == [COLUMN, *(f"{mark}; zzz" for mark in marks)]
        return
    assert re.findall(r"(mark \d+)(?:; |\s+\w\w  - )zzz", new.decode()) == marks
    if is_tagged:
        assert re.sub(rb"(KW|OT)  - (mark \d+|zzz)\r?\n", b"", new) == old
    else:
        added = rb'[,;\t]"?(mark \d+; zzz|Extracted keyphrases)"?'
        assert remove_padding(re.sub(added, b"", new)) == remove_padding(old)
        assert list(read_inputs([once], FieldNames(keywords=COLUMN)))[-1].keywords == [
            marks[-1],
            "zzz",
        ]


LIBRARY_PHRASES = {
    "One.": ["Heat Pumps", "smart grid", "frost"],
    "Two.": ["heat pump", "smart-grids", "results"],
    "Three.": ["heat pumps", "Smart grids", "icing", "results"],
}
# The KW lines of Scopus's RIS are index terms to the reader, and tags to the user.
LIBRARY_TEMPLATES = {
    "bib": ("", "@article{{{0},\n title = {{{0}}},\n keywords = {{{1}}},\n}}\n", "keywords"),
    "ris": ("", "TY  - JOUR\nTI  - {0}\nDB  - Scopus\nKW  - {1}\nER  - \n", "KW"),
    "csv": ("title,tags\n", "{0},{1}\n", "tags"),
}


@pytest.fixture(params=LIBRARY_TEMPLATES)
def tag_library(request, tmp_path, stub_phrases):
    """Returns a function that runs write-back with options, and returns each record's new tags."""
    header, template, field = LIBRARY_TEMPLATES[request.param]
    old_tags = {"One": "to read", "Two": "Smart Grid", "Three": "to read"}
    path = tmp_path / f"library.{request.param}"
    path.write_text(header + "".join(template.format(*item) for item in old_tags.items()))
    stub_phrases(LIBRARY_PHRASES.get)

    def add_tags(*options):
        run_write_back(path, *options, *["--add-column=tags"] * (request.param == "csv"))
        papers = list(read_inputs([path.with_stem("once")], FieldNames(keywords=field)))
        assert [paper.keywords[0] for paper in papers] == list(old_tags.values())
        return [paper.keywords[1:] for paper in papers]

    return add_tags


def test_topic_has_one_wording_which_is_an_existing_tag_if_any(tag_library):
    first, second, third = tag_library()
    assert first[0] == second[0] == third[0]
    assert first[1] == third[1] == "Smart Grid"
    assert second[1:] == ["results"]


def test_applies_thesaurus_min_papers_and_prefix(tag_library, tmp_path):
    thesaurus = tmp_path / "thesaurus.txt"
    thesaurus.write_text("label\treplace by\nheat pump\tHVAC\nresults\t\n")
    assert tag_library("--thesaurus", thesaurus, "--min-papers=2", "--tag-prefix=#auto:") == [
        ["#auto:HVAC", "#auto:Smart Grid"],
        ["#auto:HVAC"],
        ["#auto:HVAC", "#auto:Smart Grid"],
    ]


def test_separators_in_a_replacement_do_not_split_tags(tag_library, tmp_path):
    thesaurus = tmp_path / "thesaurus.txt"
    thesaurus.write_text("label\treplace by\nicing\tice; snow | hail\nfrost\ticing\n")
    first, _, third = tag_library("--thesaurus", thesaurus)
    assert (len(first), len(third), first[2]) == (3, 4, third[2])


def test_rejects_tag_options_without_write_back_and_separators_in_a_prefix(tmp_path):
    (path := tmp_path / "a.bib").write_text("@article{a, title = {Heat}}")
    status, _, errors = run_sasake("extract", path, "--min-papers=2")
    assert (status, "only to write-back" in errors) == (2, True)
    with pytest.raises(SystemExit):
        run_sasake("extract", path, "--format=bib", "--tag-prefix=a,b")
