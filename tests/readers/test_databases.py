"""Each database's export yields the same two papers, with year, DOI and author keywords."""

import io
import json
import re
import textwrap

import openpyxl
import pytest

from spacy_sasake.readers.fields import FieldNames
from spacy_sasake.readers.papers import InputFailure, Paper
from tests.conftest import ROOT, SHARED, require_shared_data
from tests.readers.test_formats import build_csv, read_content, read_single_item

PAPERS = [
    {
        "t": "Heat pumps in cold climates",
        "a": "Heat pumps lose capacity in frost. We test vapour injection in forty Åland homes.",
        "y": 2020,
        "d": "10.1000/x_1",
        "k": ["heat pump", "vapour injection"],
    },
    {
        "t": "Salt marshes store carbon",
        "a": "Salt marshes bury carbon in wet soil.",
        "y": 1999,
        "d": "10.1000/(x)2",
        "k": ["blue carbon", "salt marsh"],
    },
]


def format_papers(template, before="", after=""):
    """Formats `template` per paper. {k1} and {k2} are keywords, and {w} is the wrapped abstract."""
    return (
        before
        + "".join(
            template.format(
                **p, n=n, k1=p["k"][0], k2=p["k"][1], w="\n      ".join(textwrap.wrap(p["a"], 30))
            )
            for n, p in enumerate(PAPERS, 1)
        )
        + after
    )


def build_columns(columns):
    return [format_papers(cell + "\0").split("\0")[:2] for cell in columns.values()]


def format_table(columns, before="", **options):
    return before + build_csv(
        list(columns), list(zip(*build_columns(columns), strict=True)), **options
    )


def build_workbook(*sheets):
    book = openpyxl.Workbook()
    for content in sheets:
        worksheet = book.create_sheet()
        for row in content:
            worksheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def build_objects(build_object):
    return [build_object(**paper) for paper in PAPERS]


def build_inverted_index(text):
    words = text.split()
    return {word: [n for n, other in enumerate(words) if other == word] for word in sorted(words)}


WOS_TAGS = {"PT": "J", "TI": "{t}", "DE": "{k1}; {k2}", "ID": "PLUS", "AB": "{a}", "PY": "{y}"}
WOS_TAGS |= {"DI": "{d}", "UT": "WOS:{n}"}
WOS_WORDS = {"Article Title": "{t}", "Author Keywords": "{k1}; {k2}", "Keywords Plus": "PLUS"}
WOS_WORDS |= {"Abstract": "{a}", "Publication Date": "MAR 1", "Publication Year": "{y}"}
WOS_WORDS |= {"DOI": "{d}", "UT (Unique WOS ID)": "WOS:{n}"}
WOS_TEXT = format_papers(
    "PT J\nAU Doe, A\n   Roe, B\nTI {t}\nDE {k1};\n   {k2}\nID PLUS\nAB {w}\nPY {y}\nDI {d}\n"
    "UT WOS:{n}\nER\n\n",
    "\ufeffFN Clarivate Analytics Web of Science\nVR 1.0\n",
    "EF",
)
MEDLINE = format_papers(
    "PMID- {n}\nOWN - NLM\nDP  - {y} Feb\nTI  - {t}\nLID - S01 [pii]\nLID - {d} [doi]\nAB  - {w}\n"
    "CI  - © Example\nMH  - Humans\nOT  - *{k1}\nOT  - {k2}\n\n"
)
RIS = format_papers(
    "TY  - JOUR\nTI  - {t}\nAB  - {w}\nKW  - {k1}\n{k2}\nPY  - {y}///\nDO  - {d}\nER  - \n"
)
BIBTEX = format_papers(
    "@ARTICLE{{k{n},\n % checked\n TITLE={{{t}}}, abstract={{{w} © {y} Elsevier Ltd}}, year={y},\n"
    " doi={{{d}}}, author_keywords={{{k1}; {k2}}}, keywords={{Humans}}, source={{Scopus}}}}\n"
).replace("x_1", r"x\_1")
PUBMED_XML = format_papers(
    "<PubmedArticle><MedlineCitation><PMID>{n}</PMID><DateRevised><Year>2025</Year></DateRevised>"
    "<Article><Journal><JournalIssue><PubDate><MedlineDate>{y} Dec-Jan</MedlineDate></PubDate>"
    "</JournalIssue><Title>J</Title></Journal><ArticleTitle><i>{t}</i></ArticleTitle><Abstract>"
    "<AbstractText>{w}</AbstractText><CopyrightInformation>Ours</CopyrightInformation></Abstract>"
    '</Article><KeywordList Owner="NOTNLM"><Keyword>{k1}</Keyword><Keyword>{k2}</Keyword>'
    '</KeywordList><KeywordList Owner="NASA"><Keyword>Space</Keyword></KeywordList>'
    '</MedlineCitation><PubmedData><ArticleIdList><ArticleId IdType="doi">{d}</ArticleId>'
    "</ArticleIdList></PubmedData></PubmedArticle>\n",
    '<?xml version="1.0"?>\n<PubmedArticleSet>\n',
    "</PubmedArticleSet>",
)
EXPORTS = {
    "wos.txt": WOS_TEXT,
    "wos.ciw": WOS_TEXT.replace("\n", "\r\n"),
    "wos-tabs.txt": format_table(WOS_TAGS, separator="\t").encode("utf-16"),
    "bibliometrix.csv": format_table(WOS_TAGS, separator=";"),
    "wos-text.xls": format_table(WOS_WORDS, separator="\t"),
    "wos.xlsx": build_workbook(
        [["Notes"]], [[], list(WOS_WORDS), *zip(*build_columns(WOS_WORDS), strict=True)]
    ),
    "savedrecs.xls": (ROOT / "tests/files/savedrecs.xls").read_bytes(),
    "wos.ris": RIS.replace("PY  -", "KW  - KEYWORDS PLUS\nAN  - WOS:1\nPY  -"),
    "pubmed.nbib": MEDLINE,
    "pubmed.txt": MEDLINE.encode("cp1252"),
    "pubmed.ris": MEDLINE,
    "eric.nbib": re.sub("PMID.*\n", "", MEDLINE),
    "pubmed.xml": PUBMED_XML,
    "pubmed-xml.txt": PUBMED_XML.replace("Å", "&Aring;"),
    "latin-9.xml": PUBMED_XML.replace("?>", ' encoding="ISO-8859-15"?>').encode("iso8859-15"),
    "ris.txt": RIS,
    "run-on.ris": RIS.replace("ER  - \nTY", "ER  - \ufeffTY"),
    "retyped.ris": RIS.replace("AB  - ", "AB\xa0\xa0–\xa0"),
    "scopus.bib": BIBTEX,
    "bibtex.txt": BIBTEX,
    "endnote.enw": format_papers(
        "%0 Journal Article\n%T {t}\n%X {w}\n%K {k1}\n{k2}\n%D {y}\n%R {d}\n\n"
    ),
    "refworks.txt": format_papers(
        "RT Journal Article\nT1 {t}\nAB {a}\nK1 {k1}\nK1 {k2}\nYR {y}\nDO {d}\n\n"
    ),
    "endnote.xml": format_papers(
        '<record><ref-type name="Book">6</ref-type><titles><title><style face="normal">{t}</style>'
        "</title></titles><keywords><keyword>{k1}</keyword><keyword>{k2}</keyword></keywords>"
        "<dates><year>{y}</year></dates><abstract>{a}</abstract>"
        "<electronic-resource-num>{d}</electronic-resource-num></record>",
        "<xml><records>",
        "</records></xml>",
    ),
    "ieee.csv": format_table(
        {"Document Title": "{t}", "Publication Title": "J", "Date Added To Xplore": "1 Jan 2024"}
        | {"Publication Year": "{y}", "Abstract": "{a}", "DOI": "{d}"}
        | {"Author Keywords": "{k1};{k2}", "IEEE Terms": "Heating"}
    ),
    "scopus-api.json": json.dumps(
        {
            "search-results": {
                "link": [{"@ref": "self"}],
                "entry": build_objects(
                    lambda t, a, y, d, k: (
                        {"dc:title": t, "dc:description": f"© {y} Elsevier Ltd{a}", "prism:doi": d}
                        | {"prism:coverDate": f"{y}-01-01", "authkeywords": " | ".join(k)}
                    )
                ),
            }
        }
    ),
    "embase-by-row.csv": format_papers(
        '"TITLE","{t}"\n"AUTHOR NAMES","Doe A.","Roe B."\n"PUBLICATION YEAR","{y}"\n'
        '"ABSTRACT","{a}"\n"AUTHOR KEYWORDS","{k1}","{k2}"\n"DOI","{d}"\n\n'
    ),
    "ovid.csv": format_table(
        {"UI": "{n}", "TI": "{t}", "SO": "J", "AB": "{a}", "KW": "{k1}\n{k2}", "YR": "{y}"}
        | {"DO": "https://dx.doi.org/{d}"}
    ),
    "csv.txt": format_table(WOS_WORDS),
    "europe-pmc.json": json.dumps(
        {
            "request": {"query": "x"},
            "resultList": {
                "result": build_objects(
                    lambda t, a, y, d, k: (
                        {"title": t, "abstractText": a, "pubYear": str(y), "doi": d}
                        | {"keywordList": {"keyword": k}}
                    )
                )
            },
        }
    ),
    "csl.json": json.dumps(
        build_objects(
            lambda t, a, y, d, k: (
                {"title": t, "abstract": a, "DOI": d, "keyword": ", ".join(k)}
                | {"issued": {"date-parts": [[str(y), 2]]}}
            )
        ),
        indent="\t",
    ),
    "pandas.json": json.dumps(
        {
            name: {str(n): paper[name[0]] for n, paper in enumerate(PAPERS)}
            for name in ("title", "abstract", "year", "doi", "keywords")
        }
    ),
}
CROSSREF = build_objects(
    lambda t, a, y, d, k: (
        {"DOI": d, "title": [t], "abstract": f"<jats:p>{a}</jats:p>", "subject": ["Energy"]}
        | {"created": {"date-parts": [[2024]]}, "issued": {"date-parts": [[y, 1]]}}
    )
)
OPENALEX = build_objects(
    lambda t, a, y, d, k: (
        {
            "display_name": t,
            "abstract_inverted_index": build_inverted_index(a),
            "publication_year": y,
        }
        | {"doi": f"https://doi.org/{d}", "keywords": [{"display_name": "Physics"}]}
    )
)
WITHOUT_KEYWORDS = {
    "crossref.json": json.dumps({"status": "ok", "message": {"facets": {}, "items": CROSSREF}}),
    "crossref.jsonl": "\n".join(json.dumps({"message": work}) for work in CROSSREF),
    "jq.json": "\n".join(json.dumps(work, indent=2) for work in CROSSREF),
    "array.jsonl": json.dumps(CROSSREF),
    "collection.json": json.dumps({"title": "My library", "summary": {"n": 2}, "items": CROSSREF}),
    "keyed.json": json.dumps(dict(zip("ab", CROSSREF, strict=True))),
    "openalex.json": json.dumps({"meta": {"count": 2}, "results": OPENALEX, "group_by": []}),
    "openalex.txt": "\n".join(map(json.dumps, OPENALEX)),
    "semantic-scholar.json": json.dumps(
        {
            "data": build_objects(
                lambda t, a, y, d, k: (
                    {"title": t, "abstract": a, "year": y}
                    | {"externalIds": {"ArXiv": "2010.1", "DOI": d}}
                )
            )
        }
    ),
    "dimensions.csv": format_table(
        {"Publication ID": "pub.{n}", "DOI": "{d}", "Title": "{t}", "Abstract": "{a}"}
        | {"MeSH terms": "Humans", "PubYear": "{y}"},
        before='"About the data: Exported on Jan 1, 2027. Criteria: title and abstract."\n',
    ),
    "embase.ris": RIS.replace("PY  -", "DB  - Embase\nPY  -"),
    "arxiv.xml": format_papers(
        "<entry><id>http://arxiv.org/abs/{n}</id><published>{y}-01-01T00:00:00Z</published>"
        "<title>{t}</title><summary> {w}\n</summary><arxiv:doi>{d}</arxiv:doi></entry>",
        "<feed><title>Query</title>",
        "</feed>",
    ),
}


@pytest.mark.parametrize("name", EXPORTS | WITHOUT_KEYWORDS)
def test_reads_all_fields_of_export(tmp_path, name):
    papers, notices = read_content(tmp_path, name, (EXPORTS | WITHOUT_KEYWORDS)[name])
    assert [getattr(paper, "message", None) for paper in papers] == [None, None]
    assert [(p.title, p.abstract, p.year, p.doi, p.keywords) for p in papers] == [
        (p["t"], p["a"], p["y"], p["d"], p["k"] if name in EXPORTS else []) for p in PAPERS
    ]
    assert [notice for notice in notices if not re.search("sheets|1252", notice)] == []


@pytest.mark.parametrize(
    ("name", "ids", "lines"),
    [
        ("wos.txt", ["WOS:1", "WOS:2"], [3, 19]),
        ("wos-tabs.txt", ["WOS:1", "WOS:2"], [2, 3]),
        ("pubmed.nbib", ["1", "2"], [1, 16]),
        ("pubmed.xml", ["1", "2"], [3, 7]),
        ("scopus.bib", ["k1", "k2"], [1, 8]),
    ],
)
def test_returns_ids_and_line_numbers(tmp_path, name, ids, lines):
    papers, _ = read_content(tmp_path, name, EXPORTS[name])
    assert [paper.id for paper in papers] == ids
    assert [paper.location for paper in papers] == [f"{tmp_path / name}:{line}" for line in lines]


@pytest.mark.parametrize(
    "name",
    ["wos.txt", "pubmed.nbib", "pubmed.xml", "ris.txt", "scopus.bib", "ieee.csv", "csl.json"],
)
def test_reads_concatenated_exports_and_reports_duplicate_ids(tmp_path, name):
    papers, (notice,) = read_content(tmp_path, name, f"\ufeff{EXPORTS[name]}" * 3)
    assert [paper.title for paper in papers] == [paper["t"] for paper in PAPERS] * 3
    assert "repeats an earlier one, as do the ids of 3 later records" in notice


def test_reads_concatenated_tables_with_different_columns(tmp_path):
    papers, _ = read_content(
        tmp_path, "a.csv", "Title,Abstract\nA,B\nYear,Abstract,Title\n2020,D,C\n"
    )
    assert [(paper.title, paper.abstract) for paper in papers] == [("A", "B"), ("C", "D")]


def test_keywords_option_keeps_index_terms(tmp_path):
    papers, _ = read_content(
        tmp_path, "a.ris", WITHOUT_KEYWORDS["embase.ris"], FieldNames(keywords="KW")
    )
    assert papers[0].keywords == PAPERS[0]["k"]


def test_reads_pubmed_book_with_structured_abstract(tmp_path):
    paper = read_single_item(
        tmp_path,
        "a.xml",
        "<PubmedBookArticle><BookDocument><PMID>7</PMID><Book><BookTitle>Reviews</BookTitle>"
        "<PubDate><Year>1993</Year></PubDate></Book><ArticleTitle>Gout</ArticleTitle><Abstract>"
        '<AbstractText Label="AIM">To cut CO<sub>2</sub>(-).</AbstractText>'
        '<AbstractText Label="RESULT">It fell, p&lt;0.05.</AbstractText></Abstract>'
        "</BookDocument></PubmedBookArticle>",
    )
    assert paper[:3] == ("7", "Gout", "AIM: To cut CO2(-).\n\nRESULT: It fell, p<0.05.")
    assert paper.year == 1993


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("pubmed.xml", "</i>", "", "pubmed.xml:3: not valid XML"),
        ("pubmed.xml", "</PubmedArticle>", "", "pubmed.xml:3: not valid XML"),
        ("csl.json", '"DOI":', '"DOI"', "csl.json:5: not valid JSON"),
        ("csl.json", '"DOI":', '"DOI":' + "[" * 9999, "csl.json:2: the JSON is nested too deeply"),
        ("ieee.csv", ",J,", ',"J,', "ieee.csv:2: misplaced quotation"),
        ("wos.txt", "ER\n", "", "wos.txt:3: the Web of Science record has no 'ER'"),
        ("scopus.bib", "climates}", "climates", "scopus.bib:1: not a valid"),
    ],
    ids=lambda value: value[:20],
)
def test_rejects_only_the_invalid_record(tmp_path, name, old, new, message):
    (bad, good), _ = read_content(tmp_path, name, EXPORTS[name].replace(old, new, 1))
    assert isinstance(bad, InputFailure)
    assert message in str(bad)
    assert good.title == PAPERS[1]["t"]


@pytest.mark.parametrize(
    "text",
    [
        "Scopus\nEXPORT DATE: 1 January 2027\n\nDoe A.\nHeat pumps\n(2020) J\n",
        "1. J Ex. 2020;1:2.\n\nHeat pumps.\n\nPMID: 1\n\n\n2. J Ex. 2021.\n\nSalt.\n\nPMID: 2\n",
    ],
)
def test_rejects_display_format_exports(tmp_path, text):
    assert "it is a list of papers in" in read_single_item(tmp_path, "a.txt", text).message


@pytest.mark.parametrize(
    "text",
    [
        "Title, abstract, keywords\nand more were screened, twice, by hand.",
        "PT is short for physical therapy.\nAB testing is not.",
        "@home computing {a, b} grows.",
        "{x | x > 0} is a set.",
        "<k> is the mean degree.",
    ],
)
def test_detects_prose_as_plain_text(tmp_path, text):
    assert read_single_item(tmp_path, "a.txt", text).abstract == text


def test_ignores_references_of_untitled_record(tmp_path):
    work = {"DOI": "10.1000/x", "reference": [{"article-title": "Salt marshes"}]}
    assert "no title" in read_single_item(tmp_path, "a.jsonl", json.dumps(work)).message


def test_reports_file_without_abstracts(tmp_path):
    papers, (notice,) = read_content(tmp_path, "a.csv", "Title,Blurb\nHeat pumps,They fail.\n")
    assert papers[0].title == "Heat pumps"
    assert "no record has an abstract" in notice


# Counts of records and of abstracts, by file name pattern.
REAL_COUNTS = {
    r"baseline\.|citavi|refworks\.tsv": (100, 98),
    r"cinahl\.ris|openalex": (9, 9),
    r"cinahl|_ovid|scopus": (10, 10),
    "cochrane": (3, 3),
    r"eppireviewer\.xlsx|scholar|pubmed\.csv": (10, 0),
    "mdpi": (11, 11),
    r"pubmed\.ris": (50, 49),
    "webofscience|nbib": (10, 7),
    "jats|docx": (1, 1),
    "efetch": (8, 8),
    "": (10, 8),
}


@require_shared_data
@pytest.mark.parametrize("path", sorted(SHARED.glob("files/exports/*")), ids=lambda path: path.name)
def test_reads_real_exports(tmp_path, path):
    papers, _ = read_content(tmp_path, path.name, path.read_bytes())
    assert all(isinstance(paper, Paper) and paper.title for paper in papers)
    counts = next(counts for name, counts in REAL_COUNTS.items() if re.search(name, path.name))
    assert (len(papers), sum(bool(paper.abstract) for paper in papers)) == counts
    for paper in papers:
        assert not re.search(r"(?i)©|copyright|rights reserved|</\w+>|&\w+;", paper.abstract)
        assert bool(paper.year) != bool(re.search("abstrackr|docx", path.name))
