"""What a survey counts as one paper and as one topic, and what its report discloses."""

import json
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import spacy_sasake
from tests.conftest import ROOT, run_sasake
from tests.survey.test_topics import build_result, count_topic_papers, read_topic_rows, save_results

FAULTS = ROOT / "tests/files/faults"
IOT = ("IoT", "internet of thing")
TITLE = "Drip irrigation and soil salinity in wheat fields"
SOIL, PUMPS = ("root growth", "sodium uptake"), ("heat pump", "defrost cycle")


@pytest.mark.parametrize(
    ("name", "paper_count", "duplicate_count"),
    [
        ("chapters-one-doi.bib", 3, 0),
        ("chapters-one-title.bib", 3, 0),
        ("doi-in-url.bib", 1, 1),
        ("bracketed-title.csv", 1, 1),
        ("same-title.jsonl", 6, 0),
        ("same-doi.jsonl", 4, 0),
    ],
)
def test_counts_duplicates_in_files(component, name, paper_count, duplicate_count):
    survey = spacy_sasake.topics(FAULTS / name, component=component)
    assert (survey.n_papers, survey.n_duplicates) == (paper_count, duplicate_count)


def test_separates_letters_with_generic_title():
    subjects = ["vaccine uptake", "nurse burnout", "school closure"]
    records = [
        build_result("COVID-19", subject, title="Letter to the Editor") for subject in subjects
    ]
    assert spacy_sasake.topics(records).n_papers == 3


def build_titled_result(title, phrases=(), **details):
    return build_result(*phrases, title=title, **details)


DOI, OTHER_DOI = {"doi": "10.1000/1"}, {"doi": "10.1000/2"}


@pytest.mark.parametrize(
    ("one", "other", "paper_count"),
    [
        (build_titled_result(TITLE), build_titled_result(f"{TITLE}. [Review] [23 refs]"), 1),
        (build_titled_result(TITLE), build_titled_result(f"[{TITLE}]."), 1),
        (
            build_titled_result("β-blockers & tumour growth"),
            build_titled_result("Beta blockers and tumor growth"),
            1,
        ),
        (build_titled_result(TITLE, SOIL), build_titled_result(f"{TITLE}: a field trial", SOIL), 1),
        (build_titled_result(TITLE, **DOI), build_titled_result(f"{TITLE[:30]}…", **DOI), 1),
        (
            build_titled_result(TITLE, **DOI),
            build_titled_result(TITLE.replace("ini", "ni"), **DOI),
            1,
        ),
        (
            build_titled_result(TITLE, SOIL, **DOI),
            build_titled_result("Microsoft Word - draft", SOIL, **DOI),
            1,
        ),
        (build_titled_result(TITLE, SOIL, year=2019), build_titled_result(TITLE, year=2020), 1),
        (build_titled_result(TITLE, SOIL), build_titled_result(f"{TITLE}: a reply"), 2),
        (build_titled_result(f"{TITLE} [Part 1]"), build_titled_result(f"{TITLE} [Part 2]"), 2),
        (
            build_titled_result(f"{TITLE}: part 1", SOIL),
            build_titled_result(f"{TITLE}: part 2", SOIL),
            2,
        ),
        (build_titled_result(TITLE, SOIL, **DOI), build_titled_result(TITLE, PUMPS, **DOI), 2),
        (build_titled_result(TITLE, **DOI), build_titled_result("Defrosting heat pumps", **DOI), 2),
        (
            build_titled_result("Reply to the editor's letter", **DOI),
            build_titled_result("Reply to the editor's letter", **OTHER_DOI),
            2,
        ),
        (
            build_titled_result("Letter to the Editor", year=2001),
            build_titled_result("Letter to the Editor", year=2002),
            2,
        ),
        (
            build_titled_result("Teaching programming in C"),
            build_titled_result("Teaching programming in C++"),
            2,
        ),
    ],
)
def test_matches_record_pairs_in_either_order(one, other, paper_count):
    assert spacy_sasake.topics([one, other]).n_papers == paper_count
    assert spacy_sasake.topics([other, one]).n_papers == paper_count


@given(st.integers(2, 30), st.sampled_from(["title", "doi", "both"]), st.integers())
def test_chapters_that_are_exported_twice_count_once(chapter_count, shared_field, seed):
    chapters = [
        build_titled_result(
            f"On {chr(0x4E00 + n) * 9}" if shared_field == "doi" else "Handbook of examples",
            (f"subject{n}", f"method{n}"),
            doi="" if shared_field == "title" else "10.1000/book",
        )
        for n in range(chapter_count)
    ]
    # The book's own record matches every chapter, and must not connect them.
    records = [
        *chapters,
        *chapters,
        build_titled_result(chapters[0]["title"], doi=chapters[0]["doi"]),
    ]
    random.Random(seed).shuffle(records)
    assert spacy_sasake.topics(records).n_papers == chapter_count


@pytest.mark.parametrize("output_format", ["csv", "tsv", "table", "html", "vosviewer", "graphml"])
def test_every_format_reports_duplicates(tmp_path, output_format):
    records = [
        build_titled_result(TITLE, SOIL, id="a"),
        build_titled_result(TITLE, SOIL, id="b"),
        build_result(*PUMPS),
    ]
    status, _, errors = run_sasake(
        "topics", save_results(tmp_path / "in.jsonl", records), "--format", output_format
    )
    assert (status, errors) == (0, "sasake: duplicates not counted: 1 of 3 records\n")


def test_merges_acronym_with_long_forms_in_file(component):
    survey = spacy_sasake.topics(FAULTS / "acronym-split.jsonl", component=component)
    subjects = [t for t in survey if t.key in ("covid19", "coronavirus disease 2019")]
    assert [(topic.keyphrase, topic.papers) for topic in subjects] == [("COVID-19", 36)]


@pytest.mark.parametrize(
    ("acronym", "long_forms", "undefined"),
    [
        (
            "COVID-19",
            ["coronavirus disease 2019", "coronavirus pandemic 2019"],
            ["Covid-19", "covid 19"],
        ),
        ("CNN", ["convolutional neural network", "convolution neural network"], ["CNNs", "cnn"]),
        ("IoT", ["internet of thing"], ["IOT", "Iot", "iot"]),
        ("LiDAR", ["light detection and ranging"], ["lidar", "LIDAR"]),
    ],
)
def test_undefined_uses_join_the_only_meaning(acronym, long_forms, undefined):
    records = [build_result((acronym, long_form), "survey") for long_form in long_forms]
    spellings = [acronym] * 20 + undefined
    records += [
        build_result((text, text.lower().removesuffix("s")), f"subject{n}")
        for n, text in enumerate(spellings)
    ]
    assert count_topic_papers(records)[acronym] == len(records)


def test_a_short_mention_defines_an_acronym_that_is_not_the_initials():
    defining = build_result("coronavirus disease 2019")
    defining["keyphrases"][0]["mentions"].append([26, 34])
    assert count_topic_papers([defining, build_result("COVID-19"), build_result("COVID-19")]) == {
        "COVID-19": 3
    }


def test_separates_different_long_forms():
    long_forms = ["recurrent neural network", "recursive neural network"]
    assert count_topic_papers([build_result(("RNN", key)) for key in long_forms]) == dict.fromkeys(
        long_forms, 1
    )


def test_a_long_form_in_the_paper_is_evidence_of_another_meaning():
    records = [
        build_result(("PCA", "principal component analysis")),
        build_result("PCA", "patient controlled analgesia"),
    ]
    assert count_topic_papers(records)["principal component analysis"] == 1


def test_case_separates_topics_in_a_file():
    survey = spacy_sasake.topics(FAULTS / "case-merge.jsonl", top_n=10)
    assert all(topic.papers == 1 for topic in survey)
    assert {"TiN", "tin", "Io"} <= {topic.keyphrase for topic in survey}


@pytest.mark.parametrize(
    "wordings",
    [
        ("TiN", "tin", "TIN"),
        ("TiN", "Tin"),
        ("GaN", "GAN"),
        ("CO", "Co"),
        ("I/O", "Io"),
        ("STEM", "stem"),
        ("TiN coating", "tin coating"),
        ("CO oxidation", "Co oxidation"),
    ],
)
def test_separates_homonyms_by_case(wordings):
    survey = spacy_sasake.topics([build_result(text) for text in wordings])
    assert {topic.keyphrase for topic in survey} == set(wordings)
    assert len(survey.network()) == len(wordings)


@pytest.mark.parametrize(
    "wordings",
    [
        ("DNA", "dna", "Dna"),
        ("HIV", "hiv"),
        ("LASSO", "lasso", "Lasso"),
        ("NaCl", "Nacl"),
        ("TiO2", "Tio2", "TIO2"),
        ("Soil", "soil"),
        ("I/O", "IO"),
        ("In situ", "in situ", "IN SITU"),
        ("Co-design", "co-design", "codesign"),
        ("SARS-CoV-2", "SARS-COV-2", "Sars-Cov-2"),
        (("Systems", "systems"), ("systems", "system")),
    ],
)
def test_merges_case_variants(wordings):
    assert len(spacy_sasake.topics([build_result(text) for text in wordings])) == 1


def test_ignores_case_in_all_caps_title():
    assert count_topic_papers(
        [build_result("SOIL", title="SOIL AND WATER"), build_result("soil")]
    ) == {"soil": 2}


def test_separates_acronym_from_more_frequent_word():
    records = [
        build_result(("SHAPE", "sparse hashing for pose estimation")),
        *[build_result("shape")] * 5,
    ]
    assert count_topic_papers(records) == {"shape": 5, "SHAPE": 1}


@pytest.mark.parametrize("stop_phrase", ["Internet of Things", "internet-of-things", "IoT", "iot"])
def test_a_stop_phrase_removes_the_whole_topic(tmp_path, stop_phrase):
    phrases = [IOT, "IoT", "IOT", ("Internet of Things", IOT[1])]
    records = [build_result(phrase, "sensor", "gateway", id=n) for n, phrase in enumerate(phrases)]
    records += [
        build_result("IoT", "sensor", title=TITLE),
        build_result("IoT", "sensor", title=TITLE),
    ]
    arguments = [save_results(tmp_path / "in.jsonl", records), "--stop-phrase", stop_phrase]
    assert [row["keyphrase"] for row in read_topic_rows(*arguments)] == ["sensor", "gateway"]
    assert [(r["keyphrase"], r["papers"]) for r in read_topic_rows(*arguments, "--top-n", 1)] == [
        ("sensor", "5")
    ]
    page = run_sasake("topics", *arguments, "--format", "html")[1]
    assert set(re.findall(r'<button data-phrase="(\d)">(\w+)', page)) == {
        ("0", "sensor"),
        ("1", "gateway"),
    }


def test_a_stop_phrase_removes_the_whole_topic_of_papers(component):
    options = {"component": component, "top_n": 2, "stop_phrases": ["coronavirus disease 2019"]}
    survey = spacy_sasake.topics(FAULTS / "acronym-split.jsonl", **options)
    assert not [topic for topic in survey if topic.keyphrase == "COVID-19"]
    assert sum(topic.papers for topic in survey) == 2 * 36


def test_a_stop_phrase_keeps_a_homonym():
    survey = spacy_sasake.topics([build_result("TiN"), build_result("tin")], stop_phrases=["tin"])
    assert [topic.keyphrase for topic in survey] == ["TiN"]


@pytest.mark.parametrize("fields", [("title", "text"), ("title",), ("text",)])
def test_papers_with_empty_labels_are_analysed(tmp_path, fields):
    papers = map(json.loads, (FAULTS / "unlabelled.jsonl").read_text().splitlines())
    papers = [{name: paper[name] for name in ("id", *fields, "keyphrases")} for paper in papers]
    inputs = [
        save_results(tmp_path / "results.jsonl", [build_result("graph")]),
        save_results(tmp_path / "in.jsonl", papers),
    ]
    assert {"graph", "knee arthroplasty"} <= {row["key"] for row in read_topic_rows(*inputs)}


def test_a_result_without_keyphrases_is_not_analysed_again():
    assert count_topic_papers(
        [build_titled_result(TITLE), build_result("graph"), build_titled_result("Heat pumps")]
    ) == {"graph": 1}


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        (["/home/secret/a.pdf"], ["a.pdf"]),
        (["/home/secret/x/a.pdf", "/home/secret/xy/b.csv#2"], ["x/a.pdf", "xy/b.csv#2"]),
        ([r"C:\Users\secret\a.pdf", r"C:\Users\secret\x\b.pdf"], ["a.pdf", "x/b.pdf"]),
        ([r"\\host\secret\a.pdf", "../../secret/b.pdf"], ["a.pdf", "b.pdf"]),
        (
            ["/secret/a.pdf", "x/b.pdf", "https://example.org/W1"],
            ["a.pdf", "x/b.pdf", "https://example.org/W1"],
        ),
    ],
)
def test_a_report_of_saved_results_shows_relative_paths(tmp_path, ids, expected):
    path = save_results(
        tmp_path / "in.jsonl", [build_result("graph", id=paper_id) for paper_id in ids]
    )
    page = run_sasake("topics", path, "--format", "html")[1]
    assert re.findall('<h3 class="untitled">(.*?)</h3>', page) == expected
    assert "secret" not in page


@pytest.mark.parametrize("command", ["extract", "topics"])
def test_a_report_of_papers_shows_no_absolute_path(tmp_path, command):
    (directory := tmp_path / "secret").mkdir()
    (directory / "a.txt").write_text("Heat pumps lose capacity in frost.")
    (directory / "b.jsonl").write_text(json.dumps({"title": TITLE}) + "\n{")
    report = tmp_path / "report.html"
    assert run_sasake(command, directory, "-o", report)[0] == 1
    page = report.read_text()
    assert (">a.txt<" in page, ">b.jsonl#1<" in page, "secret" in page) == (True, True, False)


@pytest.mark.parametrize(
    ("acronym", "long_form", "other_meaning"),
    [
        ("USA", "united state of america", "unstable angina"),
        ("PCR", "polymerase chain reaction", "principal component regression"),
        ("HIV", "human immunodeficiency virus", "high impact variant"),
    ],
)
def test_well_known_acronym_joins_only_its_primary_meaning(acronym, long_form, other_meaning):
    for key, topic_count in ((long_form, 1), (other_meaning, 2)):
        survey = spacy_sasake.topics([build_result((acronym, key)), build_result(acronym)])
        assert len(survey) == topic_count
