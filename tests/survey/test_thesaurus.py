"""The thesaurus: its file, its effect on topics and tags, and the suggestions."""

import pytest

import spacy_sasake
from spacy_sasake.survey.saved_results import parse_saved_result
from spacy_sasake.survey.tags import list_topic_names
from tests.conftest import run_sasake
from tests.survey.test_counts import IOT, count_papers
from tests.survey.test_topics import build_result, read_topic_rows, save_results

RESULTS = [
    build_result("smart farming", "design"),
    build_result("smart agriculture", "smart farming"),
    build_result(("Smart farms", "smart farm")),
]


@pytest.mark.parametrize(
    "content",
    [
        b"label\treplace by\nsmart farming\tAgritech\nsmart agriculture\tAgritech\ndesign\t\n",
        b"My list\n\nLabel;Replace By\r\nSmart-Farming;smart agriculture\r\n\r\n"
        b'"smart agriculture";Agritech\r\ndesigns\r\n',
        "replace by\tlabel\nAgritech\tsmart farming\n\tdesign\nAgritech\tsmart agriculture".encode(
            "utf-16"
        ),
    ],
)
def test_merges_and_drops_topics(tmp_path, content):
    (thesaurus := tmp_path / "thesaurus.txt").write_bytes(content)
    expected = {"Agritech": 2, "Smart farms": 1}
    assert count_papers(RESULTS, thesaurus=thesaurus) == expected
    path = save_results(tmp_path / "results.jsonl", RESULTS)
    rows = read_topic_rows(path, "--thesaurus", thesaurus)
    assert {row["keyphrase"]: int(row["papers"]) for row in rows} == expected
    assert rows[0]["variants"] == "smart farming | smart agriculture"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("design\tplan\n", "needs the header"),
        ("label\treplace by\ndesign\tplan\ndesign\t\n", "line 3: 'design' has two"),
        ("label\treplace by\n\tplan\n", "line 2"),
        ("label\treplace by\ndesign\tsmart farm\nsmart farm\tdesign\n", "cycle"),
    ],
)
def test_rejects_invalid_thesaurus(tmp_path, content, message):
    (path := tmp_path / "thesaurus.txt").write_text(content)
    with pytest.raises(ValueError, match=message):
        spacy_sasake.topics(RESULTS, thesaurus=path)


def test_warns_of_unused_label_and_counts_its_mentions():
    results = [build_result("UAV", text="A UAV."), build_result(text="Drones fly.")]
    with pytest.warns(UserWarning, match="1 thesaurus label: 'drone'"):
        assert count_papers(results, thesaurus={"drone": "UAV"}, count="mentions") == {"UAV": 2}


@pytest.mark.parametrize(
    "thesaurus",
    [{"iot": "Internet of Things"}, {"internet of things": "IoT"}, {"IoT": "Connected things"}],
)
def test_renames_topic_by_acronym_or_long_form(thesaurus):
    results = [build_result(IOT), build_result("IoT"), build_result(("internet of things", IOT[1]))]
    assert count_papers(results, thesaurus=thesaurus) == dict.fromkeys(thesaurus.values(), 3)


def test_suggests_synonyms_and_generic_topics_that_apply_when_passed_back(tmp_path):
    kept = [IOT, "blockchain", "energy efficiency", "MQTT", "cloud computing", "IoT security"]
    kept += ["=x technology", "energy", "animal", "deep learning"]
    distinct = ["energy system", "animation", "machine learning", "IoT device"]
    merges = {
        "blockchain technology": "blockchain",
        "energy efficient": "energy efficiency",
        "message queuing telemetry transport": "MQTT",
        "cloud": "cloud computing",
        "internet of thing security": "IoT security",
        "deep learning model": "deep learning",
        "'=x technologies": "'=x technology",
    }
    phrases = [*kept * 2, *distinct, *(text.lstrip("'") for text in merges), "performance"]
    path = save_results(tmp_path / "results.jsonl", map(build_result, phrases))
    (output := tmp_path / "thesaurus.txt").write_text("label\treplace by\nmy\tedit\n")
    assert run_sasake("topics", tmp_path, "--format", "thesaurus", "-o", output)[0] == 0
    entries = dict(line.split("\t") for line in output.read_text().splitlines())
    assert entries == {"label": "replace by", **merges, "performance": ""}
    assert len(count_papers(path, thesaurus=output)) == len(kept) + len(distinct)
    assert any("my\tedit" in file.read_text() for file in tmp_path.iterdir())
    assert run_sasake("topics", path, "--thesaurus", output, "-o", output)[0] == 2


def test_tags_use_one_wording_and_prefer_existing_tags():
    records = [
        build_result(IOT, "data set", "dataset", "rare"),
        build_result("IoT", "dataset", "design", author_keywords=["Internet-of-Things"]),
        build_result("corpus", "design"),
    ]
    results = [parse_saved_result(record, "1", "").result for record in records]
    assert list_topic_names(results, {"corpus": "dataset", "design": ""}, min_papers=2) == [
        ["Internet-of-Things", "dataset"],
        ["Internet-of-Things", "dataset"],
        ["dataset"],
    ]
