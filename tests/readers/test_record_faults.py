"""Regression tests for records that can be misread without an error."""

import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_sasake.jobs.input_files import is_english_model
from spacy_sasake.readers.reading import read_inputs
from tests.conftest import ROOT
from tests.readers.test_formats import build_csv, read_single_item

FAULTS = ROOT / "tests/files/faults"
TITLE = "Drip irrigation and soil salinity in wheat fields"
ABSTRACT = (
    "Soil salinity limits wheat yield on irrigated plains. We measured root growth under drip "
    "irrigation in twelve plots. Drip irrigation lowered soil salinity and raised wheat yield."
)
SPANISH_TITLE = "Riego por goteo y salinidad del suelo en campos de trigo"
TRANSLATIONS = [
    "La salinidad del suelo limita el rendimiento del trigo. Medimos raíces en doce parcelas. "
    "El riego por goteo redujo la salinidad y aumentó la producción.",
    "Die Versalzung begrenzt den Ertrag von Weizen. Wir haben das Wachstum der Wurzeln auf zwölf "
    "Flächen gemessen. Die Bewässerung senkte den Salzgehalt.",
    "La salinité du sol limite le rendement du blé. Nous avons mesuré la croissance des racines.",
    "Засоление почвы снижает урожай пшеницы. Мы измерили рост корней на двенадцати участках.",
    "土壤盐分限制了灌溉平原的小麦产量。我们在十二个地块测量了滴灌下的根系生长。",
]
SPANISH = TRANSLATIONS[0]


def read_fault_file(name, **options):
    return list(read_inputs([FAULTS / name], **options))


def format_ris(*lines):
    return "\n".join(["TY  - JOUR", *(f"{line[:2]}  - {line[3:]}" for line in lines), "ER  - "])


@pytest.mark.parametrize(
    ("name", "attribute", "expected"),
    [
        ("notices.csv", "abstract", [ABSTRACT] * 10),
        ("jabref-encoding.bib", "title", ["Air quality in Łódź"]),
        ("jabref-encoding-1251.bib", "keywords", [["прочитать"]]),
        ("plus-minus-cp1252.csv", "abstract", [f"{ABSTRACT} Values are mean±sem of six plots."]),
        ("scopus-titles.csv", "title", [TITLE]),
        ("arxiv-oai.xml", "title", [TITLE, "Defrost cycles of air-source heat pumps"]),
        ("arxiv-oai.xml", "year", [2021, 2021]),
        ("arxiv-oai.xml", "doi", ["10.5555/ex.1", "10.5555/ex.2"]),
        ("pubmed-mesh.ris", "keywords", [[]]),
        ("embase-endnote.xml", "keywords", [[]]),
        ("ieee-index-terms.bib", "keywords", [[]]),
        ("medline-nasa.nbib", "keywords", [[]]),
        ("zotero-c1.ris", "keywords", [["heat pump", "demand defrost"]]),
        ("url-psyc.ris", "keywords", [["sleep", "working memory"]]),
        ("early-access.csv", "year", [2023]),
        ("early-access.bib", "year", [2023]),
        ("ris-y1-da.ris", "year", [2014]),
        ("doi-in-url.bib", "doi", ["10.5555/ex_1"] * 2),
        ("two-abstracts-jats.xml", "title", [TITLE]),
        ("two-abstracts-jats.xml", "abstract", [ABSTRACT]),
        ("two-languages.csv", "abstract", [ABSTRACT]),
        (
            "grobid-terms.xml",
            "keywords",
            [["soil salinity", "drip irrigation", "wheat", "root growth"]],
        ),
    ],
)
def test_fault_file_returns_expected_values(name, attribute, expected):
    assert [getattr(paper, attribute) for paper in read_fault_file(name)] == expected


@pytest.mark.parametrize("name", ["tex-arxiv.xml", "tex.csv", "tex.ris"])
def test_tex_is_read_as_from_bibtex(tmp_path, name):
    _, *rows = csv.reader((FAULTS / "tex.csv").read_text().splitlines())
    papers = read_fault_file(name)
    assert papers[0].title == "Sparse ℓ1 recovery for the Schrödinger equation with α-stable noise"
    for paper, (title, abstract) in zip(papers, rows, strict=True):
        entry = f"@article{{a, title = {{{title}}}, abstract = {{{abstract}}}}}"
        assert paper[1:3] == read_single_item(tmp_path, "a.bib", entry)[1:3]


def test_fused_labels_are_separated():
    (paper,) = read_fault_file("run-in-labels.csv")
    for text in ("Background: Soil", ". Methods: We", ". Results: Drip", ". Conclusions: Wheat"):
        assert text in paper.abstract


def test_removes_only_notices():
    lines = (FAULTS / "prose.jsonl").read_text(encoding="utf-8").splitlines()
    expected = [
        json.loads(line)["abstract"]
        .replace("© 2020 Elsevier Ltd. ", "")
        .replace("© 2019 IEEE. ", "")
        for line in lines
    ]
    assert [paper.abstract for paper in read_fault_file("prose.jsonl")] == expected


def test_undeclared_latin2_names_the_assumed_encoding():
    notices = []
    read_fault_file("latin2.csv", on_notice=notices.append)
    assert "Windows-1252 is assumed" in notices[0].message
    assert "--encoding" in notices[0].message
    assert read_fault_file("latin2.csv", encoding="cp1250")[0].title == "The Dvořák technique"


def test_oai_dublin_core_skips_deleted_records(tmp_path):
    xml = (
        '<OAI-PMH><record><header status="deleted"><identifier>oai:x:1</identifier></header>'
        "</record><record><header><identifier>oai:x:2</identifier></header><metadata><oai_dc:dc>"
        f"<dc:title>{SPANISH_TITLE}</dc:title><dc:title>{TITLE}</dc:title><dc:description "
        f'xml:lang="es">{SPANISH}</dc:description><dc:description xml:lang="en">{ABSTRACT}'
        "</dc:description><dc:date>2021-03-01</dc:date><dc:identifier>doi:10.5555/ex.1"
        "</dc:identifier></oai_dc:dc></metadata></record></OAI-PMH>"
    )
    paper = read_single_item(tmp_path, "a.xml", xml)
    assert (*paper[:3], paper.year, paper.doi) == ("oai:x:2", TITLE, ABSTRACT, 2021, "10.5555/ex.1")


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("http://dx.doi.org/10.5555%2Fex/1?via=x", "10.5555/ex/1"),
        ("https://example.org/doi/abs/10.5555/ex.1?journalCode=x", "10.5555/ex.1"),
        ("https://example.org/doi/10.5555/ex.1/full", "10.5555/ex.1"),
        ("https://example.org/record.uri?eid=1&doi=10.5555%2fex.1&md5=2", "10.5555/ex.1"),
        ("https://example.org/doi/10.5555/ex/1/99999", ""),
        ("https://example.org/files/10.2020/report", ""),
    ],
)
def test_extracts_doi_from_url(tmp_path, url, expected):
    assert read_single_item(tmp_path, "a.ris", format_ris("TI T", f"UR {url}")).doi == expected


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "a.ris",
            format_ris("TI T", "KW sleep", "UR https://example.org/~eric/medline"),
            ["sleep"],
        ),
        (
            "a.ris",
            format_ris("TI T", "KW sleep", "UR https://pubmed.ncbi.nlm.nih.gov/1"),
            ["sleep"],
        ),
        ("a.ris", format_ris("TI T", "KW Humans", "UR https://pubmed.ncbi.nlm.nih.gov/1"), []),
        ("a.ris", format_ris("TI T", "KW Sensors", "VO 1", "DO 10.1109/x"), []),
        ("a.enw", "%0 Book\n%T T\n%K Asthma\n%W NLM\n", []),
        ("a.bib", "@book{a, title={T}, pmid={1}, keywords={Asthma/drug therapy, Lung}}", []),
        ("a.bib", "@book{a, title={T}, pmid={1}, keywords={to read}}", ["to read"]),
        ("a.bib", "@article{a, title={T}, journal={IEEE Access}, keywords={mine}}", ["mine"]),
        ("a.nbib", "PMID- 1\nOWN - NASA\nTI  - T\nOTO - NOTNLM\nOT  - bone\n", ["bone"]),
        ("a.nbib", "OWN - ERIC\nTI  - T\nOT  - Reading Skills\n", []),
        ("a.csv", "Title,Keywords,Database\nT,sleep,Scopus\n", ["sleep"]),
    ],
    ids=range(11),
)
def test_filters_index_terms_by_provenance(tmp_path, name, content, expected):
    assert read_single_item(tmp_path, name, content).keywords == expected


@given(
    translation=st.sampled_from(TRANSLATIONS),
    order=st.sampled_from([1, -1]),
    separator=st.sampled_from([" ", "\n\n"]),
    title_separator=st.sampled_from(["{}; [{}]", "{} [{}]", "{} / {}", "{} = {}"]),
)
def test_selects_english_part_of_bilingual_text(
    tmp_path, translation, order, separator, title_separator
):
    title = title_separator.format(*[TITLE, SPANISH_TITLE][::order])
    row = (title, separator.join([ABSTRACT, translation][::order]))
    assert read_single_item(tmp_path, "a.csv", build_csv(["Title", "Abstract"], [row]))[1:3] == (
        TITLE,
        ABSTRACT,
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.ris",
            format_ris(f"TI {SPANISH_TITLE}", f"TT {TITLE}", f"AB {SPANISH}", f"AB {ABSTRACT}"),
        ),
        (
            "a.ris",
            format_ris(f"TI {TITLE}", f"TT {SPANISH_TITLE}", f"AB {SPANISH}", f"N2 {ABSTRACT}"),
        ),
        ("a.nbib", f"PMID- 1\nDP  - 2020\nTI  - {TITLE}\nAB  - {SPANISH}\nOAB - {ABSTRACT}\n"),
        ("a.enw", f"%0 Book\n%T {SPANISH_TITLE}\n%Q {TITLE}\n%X {ABSTRACT}\n"),
        (
            "a.csv",
            build_csv(
                ["title", "title_en", "abstract", "abstract_en"],
                [(SPANISH_TITLE, TITLE, SPANISH, ABSTRACT)],
            ),
        ),
        (
            "a.json",
            json.dumps(
                {"title": [SPANISH_TITLE, TITLE], "abstract": {"es": SPANISH, "en": ABSTRACT}}
            ),
        ),
    ],
    ids=range(6),
)
def test_selects_english_translation_fields(tmp_path, name, content):
    assert read_single_item(tmp_path, name, content)[1:3] == (TITLE, ABSTRACT)


@pytest.mark.parametrize(
    "text",
    [
        SPANISH,
        f"{ABSTRACT} La salinidad es un problema. {ABSTRACT}",
        f"{SPANISH} {SPANISH} With thanks.",
    ],
)
def test_monolingual_text_is_unchanged(tmp_path, text):
    assert read_single_item(tmp_path, "a.json", json.dumps({"abstract": text})).abstract == text


@pytest.mark.parametrize("translation", ["Tröpfchenbewässerung im Weizenanbau", "小麦滴灌"])
def test_removes_scopus_title_translation(tmp_path, translation):
    assert (
        read_single_item(tmp_path, "a.csv", f"id,Title\n1,{TITLE}; [{translation}]").title == TITLE
    )


def test_keeps_original_text_for_non_english_model(tmp_path):
    (tmp_path / "meta.json").write_text('{"lang": "pt"}')
    for model in ("pt_core_news_md", str(tmp_path)):
        assert read_fault_file("two-abstracts-jats.xml", prefers_english=is_english_model(model))[
            0
        ].title.startswith("Irrigação")
    assert (
        read_fault_file(
            "two-abstracts-jats.xml", prefers_english=is_english_model("en_core_web_sm")
        )[0].title
        == TITLE
    )
