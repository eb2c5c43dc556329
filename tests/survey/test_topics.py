import csv
import gzip
import io
import json
import random

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import spacy_sasake
from tests.conftest import (
    PAPERS,
    SHARED,
    get_shared_pipeline,
    require_shared_data,
    run_extract,
    run_python,
    run_sasake,
)

RANKER = ("--component", "semantic_rank")


def build_result(*phrases, **details):
    """Returns a result of `sasake extract`. A phrase is its text, or its text and key."""
    pairs = [(p, p.lower().replace("-", " ")) if isinstance(p, str) else p for p in phrases]
    keyphrases = [
        {"text": text, "key": key, "score": 0.5, "mentions": [[0, len(text)]]}
        for text, key in pairs
    ]
    return {"id": "x", **details, "keyphrases": keyphrases}


def save_results(path, results):
    path.write_text("".join(json.dumps(line) + "\n" for line in results))
    return path


def count_topic_papers(results):
    return {topic.keyphrase: topic.papers for topic in spacy_sasake.topics(results)}


def read_topic_rows(*arguments):
    status, output, errors = run_sasake("topics", *arguments, "--format", "csv")
    assert status == 0, errors
    return list(csv.DictReader(io.StringIO(output)))


@pytest.mark.parametrize(
    "forms",
    [
        ("data set", "dataset", "data-set"),
        ("tumour growth", "tumor growth"),
        ("topic modelling", "topic modeling"),
        ("optimization", "Optimisation"),
        ("iron-deficiency anaemia", "iron deficiency anemia"),
        ("optical fibre", "optical fiber"),
        ("naive Bayes", "naïve Bayes"),
        ("TNF-α", "TNF alpha"),
        ("COVID-19", "Covid19"),
        ("input/output", "input-output"),
    ],
)
def test_merges_spellings_under_most_common_form(forms):
    (topic,) = spacy_sasake.topics([build_result(form) for form in (*forms[::-1], forms[0])])
    assert (topic.keyphrase, topic.papers) == (forms[0], len(forms) + 1)
    assert set(topic.variants) == set(forms[1:])


@pytest.mark.parametrize(
    "pair",
    [("scouring", "scoring"), ("C", "C++"), ("1-2 rule", "12 rule"), ("filling", "filing")],
)
def test_separates_different_terms(pair):
    assert count_topic_papers([build_result(form) for form in pair]) == dict.fromkeys(pair, 1)


def test_a_paper_counts_once_for_a_topic():
    assert count_topic_papers([build_result("dataset", "data set"), build_result("dataset")]) == {
        "dataset": 2
    }


def test_an_acronym_joins_the_long_form_that_another_paper_defines():
    svm = "support vector machine"
    assert count_topic_papers(
        [build_result(("SVM", svm)), build_result("SVM"), build_result(svm)]
    ) == {"SVM": 3}
    # Where the long form is the one listed, only a short mention indicates the definition.
    defining = build_result(svm)
    defining["keyphrases"][0]["mentions"].append([24, 27])
    assert count_topic_papers([defining, build_result(("SVMs", "svm")), build_result(svm)]) == {
        svm: 3
    }


def test_does_not_merge_on_initials_alone():
    assert (
        len(count_topic_papers([build_result("deep network architecture"), build_result("DNA")]))
        == 2
    )


@pytest.mark.parametrize(
    ("acronym", "long_form", "paper_count"),
    [("DNA", "deep network architecture", 1), ("SNP", "sparse neural process", 12)],
)
def test_an_acronym_that_needs_no_definition_keeps_its_meaning(acronym, long_form, paper_count):
    biology = [build_result(acronym, f"gene {n}", "sequencing") for n in range(paper_count)]
    counts = count_topic_papers([build_result((acronym, long_form), "image recognition"), *biology])
    assert (counts[acronym], counts[long_form]) == (paper_count, 1)


def test_resolves_ambiguous_acronym_only_with_context():
    learning = ("neural network", "training data", "image classifier")
    inference = ("phylogenetic tree", "substitution rate", "bootstrap support")
    counts = count_topic_papers(
        [build_result(("ML", "machine learning"), *learning)] * 3
        + [build_result(("ML", "maximum likelihood"), *inference)] * 2
        + [build_result("ML", *inference), build_result("ML", "ocean mixing")]
    )
    assert (counts["machine learning"], counts["maximum likelihood"], counts["ML"]) == (3, 3, 1)


def test_separates_word_from_acronym():
    counts = count_topic_papers(
        [build_result(("CAT", "computer adaptive testing")), build_result("cat")]
    )
    assert sorted(counts.values()) == [1, 1]


TITLE = "Graph networks for Schrödinger operators"


@pytest.mark.parametrize(
    ("one", "other", "paper_count"),
    [
        ({"doi": "10.1000/AB"}, {"doi": "https://doi.org/10.1000/ab", "title": TITLE}, 1),
        ({"title": TITLE}, {"title": "GRAPH NETWORKS FOR SCHRODINGER  OPERATORS."}, 1),
        ({"title": TITLE, "doi": "10.48550/preprint"}, {"title": TITLE, "doi": "10.1000/1"}, 1),
        ({"title": "Deep learning"}, {"title": "Deep Learning", "year": 2015}, 1),
        ({"title": "Editorial", "doi": "10.1000/1"}, {"title": "Editorial", "doi": "10.1000/2"}, 2),
        ({"title": "Editorial", "year": 2020}, {"title": "Editorial", "year": 2021}, 2),
        ({"doi": "n/a"}, {"doi": "n/a"}, 2),
        ({}, {}, 2),
    ],
)
def test_a_paper_that_appears_twice_counts_once(one, other, paper_count):
    survey = spacy_sasake.topics([build_result("graph", **one), build_result("graph", **other)])
    assert (survey.n_papers, survey[0].papers) == (paper_count, paper_count)
    assert survey.n_duplicates == 2 - paper_count


def test_different_papers_may_share_a_long_title():
    title = "Reply to the letter to the editor"
    results = [
        build_result(topic, title=title, doi=f"10.1000/{topic}") for topic in ("gout", "asthma")
    ]
    assert spacy_sasake.topics(results).n_papers == 2


def test_duplicates_keep_record_with_most_mentions_and_any_year():
    survey = spacy_sasake.topics(
        [
            build_result("graph", title=TITLE, year=2020),
            build_result("graph", "spectrum", doi="10.1000/1", id="full"),
            build_result("graph", title=TITLE, doi="10.1000/1"),
        ]
    )
    assert [(t.keyphrase, t.paper_ids, t.by_year) for t in survey] == [
        ("graph", ("full",), {2020: 1}),
        ("spectrum", ("full",), {2020: 1}),
    ]


def build_growing_collection(seed, probabilities):
    """Ten years with 33% growth. `probabilities` maps a topic to a function of the year index."""
    draw = random.Random(seed).random
    return [
        build_result(
            *(name for name, probability in probabilities.items() if draw() < probability(n)),
            year=2010 + n,
        )
        for n in range(10)
        for _ in range(int(25 * 1.33**n))
    ]


def test_detects_trends_in_share_not_count():
    probabilities = {
        "up": lambda n: 0.02 * n,
        "down": lambda n: 0.3 - 0.03 * n,
        "level": lambda _: 0.3,
    }
    counts = {
        t.keyphrase: t for t in spacy_sasake.topics(build_growing_collection(0, probabilities))
    }
    assert [counts[name].trend for name in probabilities] == ["rising", "falling", ""]
    assert counts["level"].by_year[2019] > 5 * counts["level"].by_year[2010]


def test_limits_false_discoveries_among_many_topics():
    probabilities = {f"topic {n}": lambda _: 0.008 for n in range(300)}
    surveys = [
        spacy_sasake.topics(build_growing_collection(seed, probabilities)) for seed in range(10)
    ]
    assert all(sum(t.q_value is not None for t in survey) > 250 for survey in surveys)
    # Tested one by one at 5%, about 150 of these would be trends.
    assert sum(bool(topic.trend) for survey in surveys for topic in survey) <= 3


FORMS = ["data set", "Dataset", "SVM", ("SVM", "support vector machine"), "colour", "color", "net"]


@given(st.lists(st.lists(st.sampled_from(FORMS), unique=True), max_size=12), st.randoms())
def test_ignores_input_order_and_duplicates(papers, random):
    results = [
        build_result(*p, doi=f"10.1000/{n}", year=2000 + n % 3) for n, p in enumerate(papers)
    ]
    shuffled = random.sample(results * 2, 2 * len(results))
    survey = spacy_sasake.topics(shuffled)
    assert survey.n_papers == len(papers)
    assert list(survey) == list(spacy_sasake.topics(results))


@pytest.fixture(name="results_path")
def save_two_cluster_results(tmp_path):
    fields = [("gene", "protein", "cell"), ("graph", "vertex", "edge")]
    results = [build_result(*fields[n % 2], year=2020 + n % 2) for n in range(12)]
    return save_results(
        tmp_path / "results.jsonl", [*results, build_result("gene", "graph"), build_result("alone")]
    )


def test_writes_csv_columns_and_applies_limits(results_path, tmp_path):
    assert run_sasake("topics", results_path, "-o", tmp_path / "topics.csv")[0] == 0
    header, gene, *others = csv.reader((tmp_path / "topics.csv").open(encoding="utf-8-sig"))
    assert header[:3] == ["keyphrase", "key", "papers"]
    row = dict(zip(header, gene, strict=True))
    shown = [row[name] for name in ("keyphrase", "papers", "share", "trend", "2020", "2021")]
    assert shown == ["gene", "7", "0.5", "falling", "6", "0"]
    assert len(others) == 6
    assert len(read_topic_rows(results_path, "--min-papers", 2)) == 6
    assert len(read_topic_rows(results_path, "--max-topics", 2)) == 2


def test_controls_filter_saved_results(tmp_path):
    line = build_result(("Case studies", "case study"), "graph", "vertex", "edge")
    line["keyphrases"][3]["score"] = 0.1
    path = save_results(tmp_path / "results.jsonl", [line])

    def list_keyphrases(*arguments):
        return [
            row["keyphrase"]
            for row in read_topic_rows(path, "--stop-phrase", "case study", *arguments)
        ]

    assert list_keyphrases() == ["graph", "vertex", "edge"]
    assert list_keyphrases("--min-score", 0.2) == ["graph", "vertex"]
    assert list_keyphrases("--top-n", 1) == ["graph"]


def test_table_lists_top_and_rising_topics(results_path):
    output = run_sasake("topics", results_path, "--format", "table", "--max-topics", 1)[1]
    assert output.startswith("14 papers, 7 topics, 2020–2021")
    top, rising = output.split("Rising")
    assert "gene" in top
    assert "graph" not in top
    assert "graph" in rising


def test_graphml_and_vosviewer_contain_same_graph(results_path, tmp_path):
    for name in ("map.json", "map.graphml"):
        assert run_sasake("topics", results_path, "-o", tmp_path / name)[0] == 0
    graph = nx.read_graphml(tmp_path / "map.graphml")
    assert (graph["gene"]["cell"]["weight"], graph["gene"]["graph"]["weight"]) == (6, 1)
    assert not graph.has_edge("cell", "edge")
    clusters = nx.utils.groups(dict(graph.nodes(data="cluster")))
    assert clusters == {
        1: {"gene", "protein", "cell"},
        2: {"graph", "vertex", "edge"},
        3: {"alone"},
    }
    assert nx.utils.graphs_equal(
        nx.Graph(graph.edges), nx.Graph(spacy_sasake.topics(results_path).network().edges)
    )

    network = json.loads((tmp_path / "map.json").read_text())["network"]
    items = {item["id"]: item for item in network["items"]}
    for item in items.values():
        node = graph.nodes[item["label"]]
        assert [item[name] for name in ("x", "y", "cluster")] == [
            node["x"],
            node["y"],
            node["cluster"],
        ]
        assert item["weights"] == {"Occurrences": node["papers"]}
        assert item["scores"] == {"Avg. pub. year": node.get("mean_year")}
    assert len({(item["x"], item["y"]) for item in items.values()}) == 7
    assert {
        (items[link["source_id"]]["label"], items[link["target_id"]]["label"], link["strength"])
        for link in network["links"]
    } == set(graph.edges(data="weight"))


def test_escapes_user_text_in_every_format(tmp_path):
    texts = ["=cmd()", "<img src=x>&", "\x1b[2Jred\x00", "lone \ud800"]
    path = save_results(tmp_path / "results.jsonl", [build_result(*texts), build_result("= cmd()")])
    outputs = {}
    for name in ("a.csv", "a.txt", "a.json", "a.graphml"):
        assert run_sasake("topics", path, "-o", tmp_path / name)[0] == 0
        outputs[name] = (tmp_path / name).read_text("utf-8-sig")
        assert "\x1b" not in outputs[name]
    cells = [cell for row in csv.reader(io.StringIO(outputs["a.csv"])) for cell in row]
    assert "'=cmd()" in cells
    assert not any(cell.startswith("=") for cell in cells)
    assert "<" not in outputs["a.json"]
    assert "<img src=x>&" in nx.read_graphml(tmp_path / "a.graphml")


def test_papers_results_and_docs_give_the_same_topics(tmp_path):
    papers = save_results(
        tmp_path / "papers.jsonl", [{**p, "year": 2000 + n % 4} for n, p in enumerate(PAPERS)]
    )
    lines = run_extract(papers, *RANKER, "--with-text")[1]
    results = save_results(tmp_path / "results.jsonl", lines)
    table = read_topic_rows(papers, *RANKER)
    assert len(table) > 100
    assert read_topic_rows(results) == table
    assert read_topic_rows(results, papers, *RANKER) == table

    survey = list(spacy_sasake.topics(papers, component="semantic_rank"))
    assert [(t.keyphrase, str(t.papers)) for t in survey] == [
        (r["keyphrase"], r["papers"]) for r in table
    ]
    assert list(spacy_sasake.topics(lines)) == survey
    texts = [
        (line["text"], {name: line[name] for name in ("id", "title", "year")}) for line in lines
    ]
    assert (
        list(spacy_sasake.topics(get_shared_pipeline("semantic_rank").pipe(texts, as_tuples=True)))
        == survey
    )


def test_merges_acronyms_extracted_from_texts(component):
    abstracts = [
        "A support vector machine (SVM) classifies the images. The support vector machine is fast.",
        "SVM for spam filtering. We train an SVM on e-mail, and the SVM finds most spam.",
    ]
    survey = spacy_sasake.topics([{"abstract": a} for a in abstracts], component=component, top_n=5)
    assert [topic.papers for topic in survey if topic.key == "support vector machine"] == [2]


@require_shared_data
def test_exports_of_one_library_count_once():
    exports = [SHARED / "files/exports" / f"baseline_zotero.{kind}" for kind in ("csv", "ris")]
    survey = spacy_sasake.topics(exports, component="semantic_rank")
    assert survey.n_papers == survey.n_duplicates == sum(survey.by_year.values()) > 5


def test_saved_results_import_no_model_library(results_path, tmp_path):
    # A paper that got no keyphrases is a result too, and loads no model.
    results_path.write_text(
        json.dumps(build_result(title="Über Graphen")) + "\n" + results_path.read_text()
    )
    (compressed_path := tmp_path / "results.jsonl.gz").write_bytes(
        gzip.compress(results_path.read_bytes())
    )
    code = f"""
import sys, spacy_sasake, spacy_sasake.cli
for name in ("a.csv", "a.html", "a.json", "a.txt", "a.graphml"):
    options = ["-o", name, "--stop-phrase", "cell", "--top-n", "3"]
    assert spacy_sasake.cli.run_cli(["topics", {str(compressed_path)!r}, *options]) == 0
print(len(spacy_sasake.topics("-")), sorted({{"spacy", "thinc", "torch"}} & sys.modules.keys()))
"""
    assert run_python("-c", code, cwd=tmp_path, input=results_path.read_text()) == "7 []"


def test_reports_invalid_records_and_counts_valid_ones(tmp_path):
    bad = [build_result("a") for _ in range(3)]
    bad[0]["keyphrases"][0]["key"] = 7
    bad[1]["keyphrases"][0]["mentions"] = [["a", "b"]]
    bad[2]["keyphrases"].append("text")
    path = save_results(
        tmp_path / "results.jsonl",
        [build_result("graph"), *bad, build_result(), build_result("graph")],
    )
    status, output, errors = run_sasake("topics", path, "--format", "csv")
    assert status == 1
    assert output.splitlines()[1].startswith("graph,graph,2,0.667")
    assert all(f"results.jsonl:{line}: " in errors for line in (2, 3, 4))
    with pytest.raises(ValueError, match=r"results\.jsonl:2"):
        spacy_sasake.topics(path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "results.jsonl", "--format", "csv"], "an input too"),
        (["-o", "topics.docx"], ".graphml"),
        (["-o", "map.json", "--max-topics", 5000], "1,000"),
        (["-o", "map.json", "--max-topics", 2], "three topics"),
        (["-o", "topics.csv", "--diversity", 1], "already"),
    ],
)
def test_rejects_invalid_arguments_without_writing(results_path, monkeypatch, arguments, message):
    monkeypatch.chdir(results_path.parent)
    before = results_path.read_text()
    status, _, errors = run_sasake("topics", results_path, *arguments)
    assert (status, message in errors) == (2, True), errors
    assert (list(results_path.parent.iterdir()), results_path.read_text()) == (
        [results_path],
        before,
    )


@pytest.mark.parametrize("name", ["topics.csv", "map.json", "topics.txt"])
def test_rerun_into_input_directory_gives_same_output(results_path, name):
    output = results_path.with_name(name)
    assert run_sasake("topics", results_path.parent, "-o", output)[0] == 0
    first = output.read_bytes()
    assert run_sasake("topics", results_path.parent, "-o", output)[0] == 0
    assert output.read_bytes() == first


def test_directory_input_preserves_and_skips_saved_results(tmp_path):
    (tmp_path / "paper.txt").write_text(PAPERS[0]["abstract"])
    results = tmp_path / "results.json"
    assert run_sasake("extract", tmp_path, *RANKER, "--with-text", "-o", results)[0] == 0
    before = results.read_text()
    assert read_topic_rows(tmp_path, *RANKER) == read_topic_rows(results)
    assert run_sasake("topics", tmp_path, *RANKER, "-o", results)[0] == 2
    assert run_sasake("topics", tmp_path / "missing.csv", "-o", results)[0] == 1
    assert results.read_text() == before
    assert run_sasake("extract", tmp_path, *RANKER, "-o", tmp_path / "results.csv")[0] == 0
    assert "table of results" in run_sasake("topics", tmp_path / "results.csv")[2]
