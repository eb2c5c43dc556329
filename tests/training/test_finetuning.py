import csv
import shutil

import pytest
import torch

from spacy_sasake.pipeline.sasake_tagger import SasakeTagger
from spacy_sasake.writers.model_directory import ModelDirectory
from tests.conftest import PAPERS, ROOT, TEXTS, run_extract, run_sasake


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    """Its labels are unlike authors' keywords: always the abstract's last word."""
    path = tmp_path_factory.mktemp("finetune") / "papers.csv"
    rows = [
        (p["title"], p["abstract"], p["abstract"].split()[-1][:-1] + "; absent") for p in PAPERS
    ]
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("Title", "Abstract", "Author Keywords"), *rows * 3])
    return path


@pytest.fixture(scope="module")
def finetuned_model(papers):
    status, output, _ = run_sasake(
        "finetune", papers, "--epochs=8", "-o", papers.with_name("model")
    )
    assert status == 0
    return papers.with_name("model"), parse_report(output)


def parse_report(output):
    return dict(line.split(": ") for line in output.splitlines() if ": " in line)


def test_finetune_improves_dev_f1_and_saves_the_model(papers, finetuned_model):
    model, lines = finetuned_model
    assert "of 122 keywords found" in lines["Training set"]
    assert float(lines["After"].split()[-1]) > float(lines["Before"].split()[-1]) + 20
    records = run_extract(ROOT / "assets/sample", "--model", model, "--top-n=1")[1]
    last_words = [
        t.endswith(r["keyphrases"][0]["text"] + ".") for r, t in zip(records, TEXTS, strict=True)
    ]
    assert sum(last_words) > len(TEXTS) / 3
    assert "exists" in run_sasake("finetune", papers, "-o", model)[2]


def test_finetune_uses_one_thread_and_restores_the_thread_count(papers, tmp_path, monkeypatch):
    compute_loss, thread_counts = SasakeTagger.compute_loss, set()

    def record_thread_count(tagger, batch):
        thread_counts.add(torch.get_num_threads())
        return compute_loss(tagger, batch)

    monkeypatch.setattr(SasakeTagger, "compute_loss", record_thread_count)
    torch.set_num_threads(2)
    try:
        assert run_sasake("finetune", papers, "--epochs=1", "-o", tmp_path / "model")[0] == 0
        assert (thread_counts, torch.get_num_threads()) == ({1}, 2)
    finally:
        torch.set_num_threads(1)


def test_an_interrupted_run_keeps_its_best_epoch_and_allows_a_retry(papers, tmp_path, monkeypatch):
    save = ModelDirectory.save_pipeline

    def save_and_interrupt(directory, nlp):
        save(directory, nlp)
        raise KeyboardInterrupt

    model = tmp_path / "model"
    with monkeypatch.context() as patch:
        patch.setattr(ModelDirectory, "save_pipeline", save_and_interrupt)
        status, output, errors = run_sasake("finetune", papers, "--epochs=8", "-o", model)
    assert (status, "best epoch so far" in errors) == (130, True)
    first = parse_report(output)
    best = list(first.values())[-1]
    assert best != first["Before"]
    assert "an input too" in run_sasake("finetune", papers, "--model", model, "-o", model)[2]

    start = shutil.copytree(model, tmp_path / "start")
    status, output, errors = run_sasake(
        "finetune", papers, "--epochs=1", "--model", start, "-o", model
    )
    assert (status, parse_report(output)["Before"]) == (0, best)
    assert (tmp_path / "model.~1~/config.cfg").exists()
    assert "exists" in run_sasake("finetune", papers, "-o", model)[2]
