"""Authors, venue, document type and citation count, from each database's format."""

import json

import pytest

from spacy_sasake.readers.document_types import NON_PAPER_TYPES, parse_document_type
from spacy_sasake.readers.reading import read_inputs

AUTHORS = ("Okafor, Ada", "de Wit, Jan")
FILES = {
    "scopus.csv": "Authors,Title,Source title,Cited by,Document Type,Source,Abstract\n"
    '"Okafor, Ada; de Wit, Jan",Heat pumps,Energy,7,Review,Scopus,Text\n',
    "scopus.ris": "TY  - JOUR\nAU  - Okafor, Ada\nAU  - de Wit, Jan\nTI  - Heat pumps\n"
    "T2  - Energy\nM3  - Review\nN1  - Export Date: 5 May 2024; Cited By: 7\nER  -\n",
    "scopus.bib": "@ARTICLE{a, author={Okafor, Ada and\n de Wit, Jan}, title={Heat pumps},"
    " journal={Energy}, type={Review}, note={Cited by: 7}}",
    "wos.ciw": "PT J\nAU Okafor, Ada\n   de Wit, Jan\nTI Heat pumps\nSO Energy\n"
    "DT Review; Early Access\nTC 7\nUT WOS:1\nER\n",
    "crossref.json": json.dumps(
        {
            "title": ["Heat pumps"],
            "author": [{"given": "Ada", "family": "Okafor"}, {"given": "Jan", "family": "de Wit"}],
            "container-title": ["Energy"],
            "type": "review",
            "is-referenced-by-count": 7,
        }
    ),
    "openalex.json": json.dumps(
        {
            "title": "Heat pumps",
            "authorships": [{"author": {"display_name": name}} for name in AUTHORS],
            "primary_location": {"source": {"display_name": "Energy"}},
            "type": "review",
            "cited_by_count": 7,
        }
    ),
    "endnote.xml": '<xml><records><record><ref-type name="Journal Article">17</ref-type>'
    "<contributors><authors><author>Okafor, Ada</author><author><style>de Wit, Jan</style></author>"
    "</authors></contributors><titles><title>Heat pumps</title><secondary-title>Energy"
    "</secondary-title></titles><work-type>Review</work-type><notes>Times Cited: 7</notes>"
    "</record></records></xml>",
}


def read_paper(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    [paper] = read_inputs([tmp_path / name])
    return paper


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_the_same_metadata(tmp_path, name):
    paper = read_paper(tmp_path, name, FILES[name])
    metadata = (paper.authors, paper.venue, paper.document_type, paper.citation_count)
    assert metadata == (AUTHORS, "Energy", "review", 7)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("Yang Z., Xu J.", ["Yang Z.", "Xu J."]),
        ("Yang, Z., Xu, J.-P., King, Jr., M.L.", ["Yang, Z.", "Xu, J.-P.", "King, Jr., M.L."]),
        ("Peris D, de la Fuente RA.", ["Peris D", "de la Fuente RA"]),
        ("Ada Okafor, Jan de Wit and Li Na", ["Ada Okafor", "Jan de Wit", "Li Na"]),
        ("Okafor, Ada and Dos Santos, Ana B.", ["Okafor, Ada", "Dos Santos, Ana B."]),
        ("Curry Rogers, Kristina", ["Curry Rogers, Kristina"]),
        ("Ada Okafor|Jan de Wit", ["Ada Okafor", "Jan de Wit"]),
        ("Okafor, Ada (5652522); Li, Na (544172); ", ["Okafor, Ada", "Li, Na"]),
        (["Food and Drug Administration"], ["Food and Drug Administration"]),
        ("[No author name available]", []),
        ({"unknown": {"shape": 1}}, []),
    ],
)
def test_author_lists_are_split_into_names(tmp_path, value, expected):
    paper = read_paper(tmp_path, "a.json", json.dumps({"title": "Heat pumps", "authors": value}))
    assert list(paper.authors) == expected


def test_malformed_metadata_does_not_fail_a_record(tmp_path):
    entry = r"@book{a, title={Heat}, journal=undefined, author={{Barnes and Noble} and M\"uller}}"
    paper = read_paper(tmp_path, "a.bib", entry)
    assert (paper.authors, paper.document_type) == (("Barnes and Noble", "Müller"), "book")
    paper = read_paper(tmp_path, "a.csv", "title,cited by,type,source\nHeat,many,train,Scopus\n")
    assert (paper.citation_count, paper.document_type, paper.venue) == (None, "", "")


def test_document_types_have_one_name_across_databases():
    articles = ["Article", "JOUR", "journalArticle", "journal-article", "Article; Early Access"]
    assert set(map(parse_document_type, articles)) == {"article"}
    papers = ["Conference paper", "Proceedings Paper", "CONF", "inproceedings"]
    assert set(map(parse_document_type, papers)) == {"conference-paper"}
    assert set(map(parse_document_type, ["Conference review", "proceedings"])) == NON_PAPER_TYPES
    assert parse_document_type("Film Review") == "film-review"
