"""Filters, PRISMA counts, each topic's authors, venues and citations, and workbooks."""

import csv

import openpyxl
import pytest

import spacy_sasake
from tests.conftest import run_sasake
from tests.survey.test_topics import build_result, read_topic_rows, save_results

TITLE = "=Edge computing for smart irrigation"


def build_paper(paper_id, title, **details):
    return build_result("network", id=paper_id, title=title, text=f"{title}.", **details)


RESULTS = [
    build_paper("a", TITLE, year=2015, document_type="article", citation_count=3),
    build_paper("b", "Fog nodes and optimisation", year=2020, document_type="conference-paper"),
    build_paper("c", "Computing at the edge of AI", year=2024, document_type="review"),
    build_paper("d", "A foggy chain", author_keywords=["naïve Bayes"]),
    build_paper("copy", TITLE, citation_count=7, venue="Sensors"),
    build_paper("volume", "Smart Systems 2020", year=2020, document_type="proceedings"),
]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "abcd"),
        ({"years": "2015-2020"}, "ab"),
        ({"years": "2020 –"}, "bc"),
        ({"years": 2020}, "b"),
        ({"years": (None, 2019)}, "a"),
        ({"years": range(2015, 2024)}, "ab"),
        ({"years": "1990"}, ""),
        ({"query": '"edge computing" OR fog'}, "ab"),
        ({"query": "edge computing"}, "ac"),
        ({"query": "ai"}, "c"),
        ({"query": "fog* and not (node OR edge)"}, "d"),
        ({"query": "fog OR edge AND AI"}, "bc"),
        ({"query": "optimization optimis*"}, "b"),
        ({"query": "“naive bayes”"}, "d"),
        ({"document_type": "Journal Article"}, "a"),
        ({"document_type": ["review", "Proceedings Paper"]}, "bc"),
        ({"document_type": "Conference review"}, "volume"),
    ],
)
def test_filters_papers(options, expected):
    survey = spacy_sasake.topics(RESULTS, **options)
    assert "".join(paper_id for topic in survey for paper_id in topic.paper_ids) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(({"years": text}, "years must be") for text in ("2024-2015", "15-24", "-", "")),
        *(({"query": text}, "Invalid query") for text in ('"fog', "(fog", "fog)", "a OR", "*", "")),
        ({"query": "(" * 5000}, "nested"),
        ({"document_type": "artcle"}, "article, conference-paper"),
        ({"count": "words"}, "count must be"),
    ],
)
def test_rejects_invalid_options(options, message):
    with pytest.raises(ValueError, match=message):
        spacy_sasake.topics(RESULTS, **options)


def test_warns_if_query_lacks_text():
    with pytest.warns(UserWarning, match="1 result had no text"):
        assert spacy_sasake.topics([build_result("fog", title="Mist")], query="fog").n_papers == 1


@pytest.mark.parametrize(
    ("details", "paper_count"),
    [
        ({"title": "12th International Conference on Smart Cities, SC 2020"}, 0),
        ({"title": "Proceedings - 2019 IEEE Symposium on Security"}, 0),
        ({"title": "SC 2020", "text": "SC 2020. The proceedings contain 58 papers."}, 0),
        ({"title": "2019 consensus conference on sepsis", "authors": ["Li Y."]}, 1),
        ({"title": "Proceedings in family courts"}, 1),
    ],
)
def test_excludes_proceedings_volumes_without_document_type(details, paper_count):
    assert spacy_sasake.topics([build_result("network", **details)]).n_papers == paper_count


def test_writes_duplicates_and_prisma_counts(tmp_path):
    path, removed = save_results(tmp_path / "results.jsonl", RESULTS), tmp_path / "removed.csv"
    options = ("--years", "2015-", "--document-type", "article,review", "--query", "irrigation")
    for _ in range(2):  # the second run skips and replaces the file in its input directory
        status, _, errors = run_sasake("topics", tmp_path, *options, "--duplicates", removed)
        assert status == 0, errors
    assert (
        "6 records identified, 1 duplicates removed, 5 records screened, 1 excluded as proceedings "
        "volumes, 1 excluded by year, 1 excluded by document type, 1 excluded by query, "
        "1 papers included"
    ) in errors
    content = removed.read_text("utf-8-sig")
    (row,) = csv.DictReader(content.splitlines())
    assert (row["removed_id"], row["kept_id"], row["kept_title"]) == ("copy", "a", f"'{TITLE}")
    assert row["removed_location"] == f"{path}:5"
    spacy_sasake.topics(path, duplicates=removed.with_name("python.csv"))
    assert removed.with_name("python.csv").read_text("utf-8-sig") == content

    assert run_sasake("topics", path, "--duplicates", path)[0] == 2
    assert run_sasake("topics", path, "--duplicates", removed, "-o", removed)[0] == 2
    with pytest.raises(ValueError, match="an input too"):
        spacy_sasake.topics(path, duplicates=path)


def test_lists_leading_authors_venues_and_most_cited_papers(tmp_path):
    authors = [
        ["Wilson L.N.", "Wang, Yi"],
        ["Wilson, Lauren N.", "Wang, Yan"],
        ["Wilson L.N.", "de la Peña J.", "Zhu A.", "Zhu B."],
        ["Wilson, LN", "de la Pena, J"],
    ]
    venues = ["Computers & Security", "COMPUTERS AND SECURITY", "Computers & Security", "Sensors"]
    results = [
        build_result("network", id=str(n), authors=authors[n], venue=venues[n], citation_count=n)
        for n in range(4)
    ]
    network, other = spacy_sasake.topics([*results, build_result("other", authors="Li Y.; Xu J.")])
    assert network.authors[0] == ("Wilson L.N.", 4)
    assert [count for _, count in network.authors] == [4, 2, 1, 1, 1]
    assert network.venues == (("Computers & Security", 3), ("Sensors", 1))
    assert network.most_cited == (("3", "", 3), ("2", "", 2), ("1", "", 1))
    assert (other.authors, other.venues) == ((("Li Y.", 1), ("Xu J.", 1)), ())
    (row,) = read_topic_rows(save_results(tmp_path / "results.jsonl", RESULTS))
    assert (row["venues"], row["most_cited"]) == ("Sensors (1)", f"'{TITLE} (7)")


def test_workbook_keeps_text_as_text_and_numbers_as_numbers(tmp_path):
    texts = ["=cmd()", "#N/A", "007", "red\x1b\ud800"]
    path = save_results(tmp_path / "results.jsonl", [build_result(*texts, year=2020, text=".")])
    assert run_sasake("topics", path, "-o", tmp_path / "topics.xlsx")[0] == 0
    workbook = openpyxl.load_workbook(tmp_path / "topics.xlsx")
    header, *rows = workbook["Topics"].iter_rows()
    assert [cell.value for cell in header[:3]] == ["keyphrase", "key", "papers"]
    assert [(row[0].value, row[0].data_type) for row in rows] == [
        (text, "s") for text in [*texts[:3], "red ?"]
    ]
    assert [row[2].value for row in rows] == [row[-1].value for row in rows] == [1] * 4
    assert dict(workbook["Counts"].values)["papers included"] == 1


def test_figure_needs_name_and_image_file(tmp_path):
    pytest.importorskip("matplotlib")
    path, image = save_results(tmp_path / "results.jsonl", RESULTS), tmp_path / "figure.svg"
    assert "--figure" in run_sasake("topics", path, "-o", image)[2]
    assert ".svg" in run_sasake("topics", path, "--figure", "map")[2]
    options = ("--figure", "frequency", "--count", "mentions", "-o", image)
    assert run_sasake("topics", path, *options)[0] == 0
    assert b"<svg" in image.read_bytes()
