"""What `--count` counts, against independent counts."""

import csv
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import spacy_sasake
from tests.conftest import SHARED, require_shared_data, run_sasake
from tests.survey.test_topics import build_result, read_topic_rows, save_results

LENS_EXPORT = SHARED / "files/exports/baseline.csv"
IOT = ("IoT", "internet of thing")


def count_papers(results, **options):
    return {topic.keyphrase: topic.papers for topic in spacy_sasake.topics(results, **options)}


def count_mentions(phrase, texts):
    """Returns how many of `texts` mention `phrase`, which is a keyphrase of one more paper."""
    results = [build_result(phrase, text="."), *(build_result(text=text) for text in texts)]
    (topic,) = spacy_sasake.topics(results, count="mentions")
    return topic.papers - 1


@pytest.mark.parametrize(
    ("phrase", "mentions", "others"),
    [
        ("IoT gateway", ["(IoT-Gateways)", "IOT\nGATEWAY"], ["IoT. Gateway", "IIoT gateway"]),
        (
            IOT,
            ["An Internet-of-Things hub", "IoT-based", "IOT", "Iot", "nets (IoT)", "IoT+AI"],
            ["riot", "Internet"],
        ),
        ("tumour", ["Tumors grow", "the tumour's size", "TUMOR"], ["antitumor"]),
        ("CAN", ["a CAN bus"], ["Can we", "it can"]),
        ("cat", ["Cats purr"], ["a CAT scan", "category"]),
        ("C++", ["in C++, Java"], ["in C", "C#"]),
        ("Co", ["Co and Ni"], ["co-design", "CO gas"]),
        ("naïve Bayes", ["naive\u00a0Bayes"], ["naive, Bayes"]),
        ("a\0b", ["a\0b"], ["a", "b"]),
    ],
)
def test_matches_whole_words_in_any_inflection(phrase, mentions, others):
    assert count_mentions(phrase, mentions) == len(mentions)
    assert count_mentions(phrase, others) == 0


def test_acronym_does_not_count_where_texts_define_it_differently():
    phrase = ("SD", "sleep deprivation")
    agreeing, other = "Sleep deprivation (SD) harms.", "The standard deviation (SD) is 2."
    assert count_mentions(phrase, [agreeing] * 4 + [other, "After SD."]) == 5
    assert count_mentions(phrase, [agreeing, other, other, "Mean and SD."]) == 1


def test_ambiguous_acronym_counts_for_neither_meaning():
    meanings = ("machine learning", "maximum likelihood")
    results = [build_result(("ML", meaning), text=".") for meaning in meanings]
    results += [build_result(text="We use ML."), build_result(text="By maximum likelihood.")]
    assert count_papers(results, count="mentions") == dict(zip(meanings, (1, 2), strict=True))


WORDS = st.lists(st.sampled_from(["edge", "node", "graph", "cut", "."]), min_size=1, max_size=8)


@given(st.lists(WORDS.map(" ".join), min_size=1, max_size=8))
def test_mentions_equal_substring_search(texts):
    phrases = ["edge", "edge cut", "graph edge cut", "node node", "cut graph"]
    results = [build_result(*phrases, text="."), *(build_result(text=text) for text in texts)]
    expected = {phrase: 1 + sum(phrase in text for text in texts) for phrase in phrases}
    assert count_papers(results, count="mentions") == expected


def test_count_selects_evidence_for_papers_years_and_network():
    results = [
        build_result("graph", text="A graph.", year=2020),
        build_result("vertex", text="A vertex of graphs. Results.", year=2021),
        build_result(text="Nothing.", year=2022, author_keywords=["Graphs", "ocean"]),
    ]
    assert count_papers(results) == {"graph": 1, "vertex": 1}
    assert count_papers(results, count="mentions") == {"graph": 2, "vertex": 1}
    assert count_papers(results, count="author-keywords") == {"Graphs": 1, "ocean": 1}
    survey = spacy_sasake.topics(results, count="all")
    assert [(t.papers, t.keyphrase_papers, t.mention_papers) for t in survey] == [
        (3, 1, 2),
        (1, 1, 1),
        (1, 0, 0),
    ]
    assert survey[0].by_year == {2020: 1, 2021: 1, 2022: 1}
    assert survey.network()["graph"]["vertex"]["weight"] == 1


def test_author_keyword_defines_its_acronym():
    keywords = ["Internet of Things (IoT)", "IoT", "internet‐of‐things", "IoT (Internet of Things)"]
    results = [build_result(author_keywords=[keyword], text=".") for keyword in keywords]
    assert count_papers(results, count="author-keywords") == {"Internet of Things": 4}


def test_omits_generic_words_unless_thesaurus_names_them(tmp_path):
    results = [build_result("data", "fog computing", text=".")]
    results += [build_result(text="Data in fog computing.")] * 40
    path = save_results(tmp_path / "results.jsonl", results)
    assert count_papers(path, count="mentions") == {"fog computing": 41}
    assert "1 generic word omitted: data" in run_sasake("topics", path, "--count", "mentions")[2]
    assert count_papers(path, count="mentions", thesaurus={"data": "data"})["data"] == 41


def test_results_without_text_get_no_mention_count(tmp_path):
    results = [build_result("graph", text="A graph."), build_result("graph", title="Graphs")]
    path = save_results(tmp_path / "results.jsonl", results)
    (row,) = read_topic_rows(path)
    assert (row["papers"], row["keyphrase_papers"], row["mention_papers"]) == ("2", "2", "")
    assert "mentioned: not counted" in run_sasake("topics", path, "--format", "table")[1]
    for count, message in [
        ("mentions", "1 of 2"),
        ("all", "--with-text"),
        ("author-keywords", "No "),
    ]:
        status, output, errors = run_sasake("topics", path, "--count", count)
        assert (status, output, message in errors) == (2, "", True)


@pytest.fixture(name="export", scope="module")
def read_lens_export(tmp_path_factory):
    """Returns the rows of a real export, and the path of its results."""
    path = tmp_path_factory.mktemp("export") / "results.jsonl"
    options = ("--component", "semantic_rank", "--with-text", "-o", path)
    assert run_sasake("extract", LENS_EXPORT, *options)[0] == 0
    with LENS_EXPORT.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file)), path


def compile_wordings(topic):
    """Returns a pattern of the topic's wordings and key, each word in singular or plural."""

    def build_word_pattern(word):
        forms = {word, f"{word}s", word.removesuffix("s")}
        for endings in [("y", "ies"), ("sis", "ses"), ("us", "uses"), ("child", "children")]:
            forms |= {re.sub(f"{a}$", b, word) for a, b in (endings, endings[::-1])}
        return f"(?:{'|'.join(map(re.escape, forms))})"

    word_lists = (re.split("[ ‐–-]", w) for w in (topic.keyphrase, topic.key, *topic.variants))
    patterns = (r"[\s‐–-]".join(map(build_word_pattern, words)) for words in word_lists)
    return re.compile(rf"(?<!\w)(?:{'|'.join(patterns)})(?!\w)", re.IGNORECASE)


@require_shared_data
def test_mention_counts_equal_regular_expressions_on_real_export(export):
    rows, path = export
    survey = spacy_sasake.topics(path, count="mentions")
    rows = [rows[index] for index, *_ in survey.record_indices]  # one row is a duplicate
    texts = [f"{row['Title']}. {row['Abstract']}" for row in rows]
    topics = [topic for topic in survey if topic.papers > 1]
    expected = {t.keyphrase: sum(map(bool, map(compile_wordings(t).search, texts))) for t in topics}
    assert len(expected) > 20
    assert {topic.keyphrase: topic.papers for topic in topics} == expected


@require_shared_data
def test_author_keyword_counts_equal_column_of_real_export(export):
    rows, path = export
    cells = (re.sub(r" \([A-Z]+\)", "", row["Keywords"]) for row in rows if row["Keywords"])
    keyword_lists = [" ".join(cell.split()).split("; ") for cell in cells]
    survey = spacy_sasake.topics(path, count="author-keywords")
    patterns = {topic.keyphrase: compile_wordings(topic) for topic in survey}
    assert {topic.keyphrase: topic.papers for topic in survey} == {
        name: sum(any(map(pattern.fullmatch, keywords)) for keywords in keyword_lists)
        for name, pattern in patterns.items()
    }
    keywords = {keyword for keywords in keyword_lists for keyword in keywords}
    assert len(keywords) > 300
    assert all(any(pattern.fullmatch(text) for pattern in patterns.values()) for text in keywords)
