import csv
import io
import json
import re
import signal
import subprocess
import sys
import time

import pytest
from spacy.training import Example

import spacy_sasake
from spacy_sasake.phrases.gold import mark_keywords
from tests.conftest import (
    ABSTRACT,
    PAPERS,
    ROOT,
    SHARED,
    TEXTS,
    build_pipeline,
    get_phrase_texts,
    require_package,
    require_shared_data,
    run_extract,
    run_sasake,
)

SAMPLE = ROOT / "assets/sample"
COMMAND = [sys.executable, "-m", "spacy_sasake", "extract"]


def test_extract_writes_json_lines_in_input_order_with_offsets(component):
    status, records, _ = run_extract(SAMPLE, "--with-text", "--component", component)
    assert status == 0
    assert [(r["id"], r["text"]) for r in records] == [
        (p["id"], t) for p, t in zip(PAPERS, TEXTS, strict=True)
    ]
    for record in records:
        assert record["keyphrases"]
        for phrase in record["keyphrases"]:
            assert list(phrase) == ["text", "key", "score", "mentions"]
            assert phrase["text"] in [
                record["text"][start:end] for start, end in phrase["mentions"]
            ]


def test_extract_reads_standard_input_with_several_jobs():
    lines = "".join(json.dumps(paper) + "\n" for paper in PAPERS * 15)
    output = subprocess.check_output([*COMMAND, "--jobs=2"], input=lines, text=True)

    def summarise_records(records):
        return [(record["id"], [p["text"] for p in record["keyphrases"]]) for record in records]

    assert (
        summarise_records(map(json.loads, output.splitlines()))
        == summarise_records(run_extract(SAMPLE)[1]) * 15
    )


def test_extract_applies_controls_to_a_saved_model(tmp_path):
    build_pipeline("semantic_rank", top_n=2, min_words=2).to_disk(tmp_path / "model")
    (tmp_path / "terms").write_text("power grid\r\nsensor\n\nfalse alarms\ntime series\n")
    arguments = [ROOT / "assets/abstract.txt", "--model", tmp_path / "model"]
    assert len(run_extract(*arguments)[1][0]["keyphrases"]) == 2
    controls = ["--top-n=9", "--vocabulary", tmp_path / "terms", "--stop-phrase=time series"]
    (record,) = run_extract(*arguments, *controls)[1]
    assert [phrase["key"] for phrase in record["keyphrases"]] == ["power grid", "false alarm"]


@pytest.mark.parametrize(
    ("option", "message"),
    [("--top-n=0", "at least 1"), ("--focus=x", "semantic_rank"), ("--model=nowhere", "nowhere")],
)
def test_rejects_invalid_option(option, message):
    status, records, errors = run_extract(SAMPLE, option)
    assert (status, records) == (2, [])
    assert message in errors


def test_output_formats_escape_user_text(tmp_path):
    record = {"id": "=cmd()", "title": "<script>x</script> \x1b[2J", "abstract": ABSTRACT}
    (path := tmp_path / "a.json").write_text(json.dumps(record))
    outputs = {
        format_name: run_sasake("extract", path, "--format", format_name)[1]
        for format_name in ("csv", "html", "table")
    }
    rows = list(csv.DictReader(io.StringIO(outputs["csv"])))
    assert {row["id"] for row in rows} == {"'=cmd()"}
    assert "anomaly detection" in {row["key"] for row in rows}
    assert "<script>x" not in outputs["html"]
    assert "anomaly detection" in outputs["html"]
    assert "\x1b" not in outputs["csv"]
    assert "\x1b" not in outputs["table"]
    assert "anomaly detection" in outputs["table"]


def test_failed_run_preserves_existing_output(tmp_path):
    (output := tmp_path / "out.jsonl").write_text("earlier")
    assert run_extract(tmp_path / "missing.txt", "-o", output)[0] == 1
    assert run_extract(output, "-o", output)[0] == 2
    assert ([output], "earlier") == (list(tmp_path.iterdir()), output.read_text())
    assert run_extract(tmp_path / "missing.txt", SAMPLE, "-o", output)[0] == 1
    assert (tmp_path / "out.jsonl.~1~").read_text() == "earlier"
    assert len(output.read_text().splitlines()) == len(PAPERS)


def test_interrupted_run_preserves_existing_output(tmp_path):
    (output := tmp_path / "out.jsonl").write_text("earlier")
    with subprocess.Popen([*COMMAND, "-o", output], stdin=subprocess.PIPE) as process:
        while len(list(tmp_path.iterdir())) == 1 and process.poll() is None:
            time.sleep(0.1)
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 130
    assert ([output], "earlier") == (list(tmp_path.iterdir()), output.read_text())


def test_extract_skips_its_output_in_an_input_directory(tmp_path):
    for name in ("b.txt", "a.md", ".hidden.txt", "picture.png"):
        (tmp_path / name).write_text(ABSTRACT)
    for _ in range(2):
        assert run_extract(tmp_path, "-o", tmp_path / "out.jsonl")[0] == 0
    lines = (tmp_path / "out.jsonl").read_text().splitlines()
    assert [json.loads(line)["id"] for line in lines] == [
        str(tmp_path / n) for n in ("a.md", "b.txt")
    ]


def test_missing_extra_reports_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "yake", None)
    assert 'pip install ".[peers]"' in run_sasake("evaluate", SAMPLE, "--system=yake")[2]


@require_package("yake")
def test_evaluate_reports_paired_test_against_a_peer():
    metrics = json.loads(
        run_sasake("evaluate", SAMPLE, "--against=yake", "--top-n=10", "--format=json")[1]
    )
    assert metrics["present F1@5 low"] < metrics["present F1@5"] < metrics["present F1@5 high"]
    assert metrics["present F1@5 lead"] > 10
    assert metrics["present F1@5 p"] < 0.01


def test_token_scores_count_the_words_of_every_mention(tmp_path):
    # The baseline marks "Graph kernels" twice and "big trees" once; the gold has 2 + 2 + 1 words.
    paper = {"title": "Graph kernels", "abstract": "Graph kernels compare big trees."}
    paper["keyphrases"] = ["graph kernel", "tree", "absent topic"]
    (path := tmp_path / "gold.jsonl").write_text(json.dumps(paper))
    metrics = json.loads(
        run_sasake("evaluate", path, "--system=first-noun-phrases", "--format=json")[1]
    )
    assert [metrics[f"token {name}"] for name in ("P", "R", "F1")] == [83.3, 100.0, 90.9]
    assert (metrics["all MRR"], metrics["all MAP"]) == (100.0, 33.3)


def test_spacy_evaluate_returns_the_same_metrics():
    nlp = spacy_sasake.load()
    examples = [Example(nlp.make_doc(text), nlp.make_doc(text)) for text in TEXTS]
    for example, paper in zip(examples, PAPERS, strict=True):
        mark_keywords([example.reference], [paper["keyphrases"]])
    scores = nlp.evaluate(examples)
    metrics = json.loads(run_sasake("evaluate", SAMPLE, "--format=json")[1])
    for name, metric in {"present_f_at_m": "present F1@M", "keyphrase_token_f": "token F1"}.items():
        assert round(100 * scores[name], 1) == metrics[metric] > 0


@pytest.mark.parametrize(
    "peer",
    [
        pytest.param(name, marks=[*map(require_package, packages)])
        for name, packages in {
            "positionrank": ["pytextrank", "en_core_web_sm"],
            "topicrank": ["pytextrank", "en_core_web_sm"],
            "yake-rust": ["yake_rust"],
            "keybert": ["keybert"],
        }.items()
    ],
)
def test_each_peer_finds_some_keywords(peer):
    gold = SAMPLE / "sample.dev.jsonl"
    metrics = json.loads(run_sasake("evaluate", gold, "--system", peer, "--format=json")[1])
    assert 5 < metrics["present R@10"] < 100


@require_package("pytextrank")
@require_package("en_core_web_sm")
def test_a_peer_does_not_print_into_the_json():
    command = [*COMMAND[:-1], "evaluate", SAMPLE, "--system=textrank", "--format=json"]
    assert json.loads(subprocess.check_output(command))["present F1@5"] > 10


@require_shared_data
def test_evaluate_agrees_with_the_reference_scorer(tmp_path):
    gold = SHARED / "data/keyphrases/acm.dev.jsonl.gz"
    run_extract(gold, "-o", tmp_path / "predicted.jsonl")
    command = [sys.executable, SHARED / "tools/score.py", gold, tmp_path / "predicted.jsonl"]
    reference = json.loads(subprocess.check_output(command))
    assert reference.items() <= json.loads(run_sasake("evaluate", gold, "--format=json")[1]).items()
    assert reference["present F1@M"] > 42


@require_package("yake")
def test_benchmark_prints_ratios():
    arguments = ["--systems", "semantic_rank", "yake", "--abstracts=4", "--paper-words=100"]
    status, output, _ = run_sasake("benchmark", SAMPLE, *arguments, "--peers-only")
    header, _, ranker_row, peer_row = [line.split() for line in output.strip().splitlines()]
    assert (status, header[-2:], ranker_row[0], peer_row[-1]) == (
        0,
        ["x", "yake"],
        "semantic_rank",
        "1",
    )


def test_benchmark_reports_memory_along_a_stream():
    lines = run_sasake("benchmark", SAMPLE, "--stream", "--systems=semantic_rank")[1].splitlines()
    assert len(lines) == 10
    assert lines[-1].startswith(f"semantic_rank: peak MB after {len(PAPERS)}: ")


def test_plain_text_is_analysed_as_it_is(nlp, component):
    (record,) = run_extract(ROOT / "assets/abstract.txt", "--component", component)[1]
    assert [phrase["text"] for phrase in record["keyphrases"]] == get_phrase_texts(nlp(ABSTRACT))


def test_help_lists_the_documented_commands_without_importing_spacy():
    command = [sys.executable, "-X", "importtime", "-m", "spacy_sasake", "--help"]
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    page = (ROOT / "docs/command-line.md").read_text()
    commands = re.findall(r"^    ([a-z-]+)", process.stdout, re.MULTILINE)
    assert set(commands) == set(re.findall(r"\| \[?`sasake ([a-z-]+)", page)) > {"extract"}
    assert not re.search(r"\| +(spacy|torch)$", process.stderr, re.MULTILINE)
