"""Interrupted runs and worker exits. The tests fork, since starting an interpreter is slow."""

import json
import multiprocessing
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from spacy_sasake import BatchExtractor
from spacy_sasake.jobs import extraction, journal
from spacy_sasake.jobs.worker_pool import WorkerPool
from tests.conftest import PAPERS, run_sasake
from tests.readers.pdf.typesetting import build_raw_pdf, typeset_column

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and /proc")
FORK = multiprocessing.get_context("fork" if sys.platform == "linux" else None)


@pytest.fixture(autouse=True)
def use_small_batches(monkeypatch):
    monkeypatch.setattr(extraction, "_MAX_BATCH_RECORDS", 3)
    monkeypatch.setattr(multiprocessing, "Process", FORK.Process)


@pytest.fixture
def papers(tmp_path):
    """Twelve short papers and a bad line."""
    lines = [json.dumps(paper | {"abstract": paper["abstract"][:150]}) for paper in PAPERS[:12]]
    (path := tmp_path / "papers.jsonl").write_text("\n".join([lines[0], "{", *lines[1:]]))
    return path


def run_in_child(function):
    child = FORK.Process(target=lambda: os._exit(function()))
    child.start()
    child.join(60)
    return child.exitcode


def run_until_signal(*arguments, signal_number=signal.SIGKILL, batch_count=2):
    """Returns the status of a run that receives `signal_number` after `batch_count` batches."""
    stdin = sys.stdin

    def run_extraction():
        sys.stdin = stdin
        append_batch, calls = journal.Journal.append_batch, iter(range(1, 100))

        def append_batch_and_signal(*batch):
            append_batch(*batch)
            if next(calls) == batch_count:
                os.kill(os.getpid(), signal_number)

        journal.Journal.append_batch = append_batch_and_signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        return run_sasake("extract", *arguments)[0]

    return run_in_child(run_extraction)


def run_uninterrupted(papers, name, *options):
    (directory := papers.parent / "reference").mkdir()
    assert run_sasake("extract", papers, "-o", directory / name, *options)[0] == 1
    return (directory / name).read_bytes()


@pytest.mark.parametrize("name", ["out.jsonl", "out.json", "out.csv", "out.txt", "out.html"])
def test_resumed_run_writes_the_same_file(papers, name):
    expected = run_uninterrupted(papers, name)
    arguments = [papers, "-o", papers.with_name(name), "--resume"]
    assert (
        run_until_signal(*arguments, signal_number=signal.SIGKILL, batch_count=1) == -signal.SIGKILL
    )
    assert run_until_signal(*arguments, signal_number=signal.SIGINT, batch_count=2) == 130
    assert not papers.with_name(name).exists()
    status, _, errors = run_sasake("extract", *arguments)
    assert (status, papers.with_name(name).read_bytes()) == (1, expected)
    assert "after the 9 records" in errors
    assert f"{papers}:2: " in errors
    assert {path.name for path in papers.parent.iterdir()} == {papers.name, name, "reference"}


def test_resumes_after_a_full_disk(papers):
    import resource

    expected = run_uninterrupted(papers, "out.jsonl")
    arguments = ["extract", papers, "-o", papers.with_name("out.jsonl"), "--resume"]

    def run_with_file_size_limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(expected) // 2,) * 2)
        status, _, errors = run_sasake(*arguments)
        return status if "--resume" in errors else 99

    assert run_in_child(run_with_file_size_limit) == 2
    assert "resuming" in run_sasake(*arguments, "--jobs=2")[2]
    assert papers.with_name("out.jsonl").read_bytes() == expected


def test_recomputes_truncated_or_corrupt_batches(papers):
    expected = run_uninterrupted(papers, "out.jsonl")
    output, rng = papers.with_name("out.jsonl"), random.Random(0)
    run_until_signal(papers, "-o", output, batch_count=4)
    saved_files = {path: path.read_bytes() for path in output.parent.glob(".*/*.*")}
    assert len(saved_files) == 2
    for path, content in [*saved_files.items()] * 3:
        path.parent.mkdir(exist_ok=True)
        for other in saved_files:
            other.write_bytes(saved_files[other])
        offset = rng.randrange(len(content) // 2, len(content))
        path.write_bytes(content[:offset] + b"\0" * rng.choice([0, len(content) - offset]))
        assert run_sasake("extract", papers, "-o", output, "--resume")[0] == 1
        assert output.read_bytes() == expected


def test_resume_rejects_changes_and_keeps_saved_batches(papers):
    (terms := papers.with_name("terms")).write_text("power grid\n")
    arguments = [papers, "--stop-phrases", terms, "-o", papers.with_name("out.jsonl"), "--resume"]
    run_until_signal(*arguments)

    def run_rejected_command(*options):
        status, _, errors = run_sasake("extract", *arguments, *options)
        assert status == 2
        return errors

    assert "--top-n changed" in run_rejected_command("--top-n=2")
    for path, name in ((papers, papers), (terms, "--stop-phrases")):
        content = path.read_text()
        path.write_text(content[:-3] + "x" + content[-2:])
        assert f"{name} changed" in run_rejected_command()
        path.write_text(content)
    assert "after the 6 records" in run_sasake("extract", *arguments)[2]


def test_run_without_resume_reuses_unchanged_batches(papers):
    output = papers.with_name("out.jsonl")
    run_until_signal(papers, "-o", output, batch_count=3)
    run_until_signal(papers, "-o", output, "--top-n=1", batch_count=1)
    papers.write_text(papers.read_text().replace(PAPERS[6]["title"], "Graph kernels"))
    assert "after the 6 records" in run_sasake("extract", papers, "-o", output)[2]
    assert output.read_bytes() == run_uninterrupted(papers, "out.jsonl")


def test_standard_input_is_compared_as_it_is_read(papers, monkeypatch):
    arguments = ["-o", papers.with_name("out.jsonl"), "--resume"]

    def set_stdin(content):
        read_fd, write_fd = os.pipe()
        os.write(write_fd, content)
        os.close(write_fd)
        # A forked child closes and replaces its standard input; this one stays open.
        stdin = type(
            "Pipe",
            (),
            {"fileno": lambda _: read_fd, "isatty": lambda _: False, "close": lambda _: None},
        )
        monkeypatch.setattr(sys, "stdin", stdin())

    set_stdin(papers.read_bytes())
    run_until_signal(*arguments)
    set_stdin(papers.read_bytes().replace(b"sample-", b"paper-"))
    assert "Cannot resume" in run_sasake("extract", *arguments)[2]
    set_stdin(papers.read_bytes())
    assert "after the 6 records" in run_sasake("extract", *arguments)[2]


def test_rejects_a_second_run_on_the_same_output(papers, monkeypatch):
    monkeypatch.setattr(journal, "_LOCK_TIMEOUT_SECONDS", 0)
    with journal.Journal(output := papers.with_name("out.jsonl"), {}, {}, strict=False):
        assert "Another run" in run_sasake("extract", papers, "-o", output)[2]


def kill_worker_on_title(monkeypatch, title, *, marker_file=None):
    extract = BatchExtractor.extract_texts

    def extract_or_kill_process(extractor, texts):
        if any(text.startswith(title) for text in texts) and not (
            marker_file and marker_file.exists()
        ):
            if marker_file:
                marker_file.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return extract(extractor, texts)

    monkeypatch.setattr(BatchExtractor, "extract_texts", extract_or_kill_process)


def test_retries_the_batch_of_a_killed_worker(papers, monkeypatch):
    expected = run_sasake("extract", papers)[1]
    kill_worker_on_title(monkeypatch, PAPERS[4]["title"], marker_file=papers.with_name("killed"))
    _, output, errors = run_sasake("extract", papers, "--jobs=2")
    assert (output, "ended by signal 9" in errors) == (expected, True)


def test_reports_the_record_that_kills_its_worker(papers, monkeypatch):
    kill_worker_on_title(monkeypatch, PAPERS[4]["title"])
    _, output, errors = run_sasake("extract", papers, "--jobs=2")
    ids = [json.loads(line)["id"] for line in output.splitlines()]
    assert ids == [paper["id"] for paper in PAPERS[:4] + PAPERS[5:12]]
    assert f"{papers}:6: the worker that analysed it was ended by signal 9" in errors


def sleep_and_get_pid(seconds):
    time.sleep(seconds)
    return os.getpid()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


def test_busy_workers_exit_when_the_parent_is_killed(tmp_path):
    def start_workers_and_kill_parent():
        results = WorkerPool(2).map_items(sleep_and_get_pid, [0, 0, 100, 100])
        (tmp_path / "pids").write_text(json.dumps([next(results), next(results)]))
        os.kill(os.getpid(), signal.SIGKILL)

    assert run_in_child(start_workers_and_kill_parent) == -signal.SIGKILL
    pids, deadline = json.loads((tmp_path / "pids").read_text()), time.monotonic() + 30
    while any(map(is_running, pids)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert (len(set(pids)), any(map(is_running, pids))) == (2, False)


def test_pool_preserves_order_and_is_reusable_after_errors():
    with WorkerPool(3) as workers:
        with pytest.raises(ValueError, match="invalid literal"):
            list(workers.map_items(int, ["1", "x", "3", "4"]))
        with pytest.raises(ChildProcessError, match="status 3"):
            list(workers.map_items(os._exit, [3]))
        assert list(workers.map_items(len, ["x" * n**3 for n in range(99, -1, -1)])) == [
            n**3 for n in range(99, -1, -1)
        ]
    assert not multiprocessing.active_children()


def test_reports_a_missing_main_guard(tmp_path):
    # The pool of `topics(jobs=2)`, without a model, which each process would load.
    (script := tmp_path / "script.py").write_text(
        "import multiprocessing\n"
        "from spacy_sasake.jobs.worker_pool import WorkerPool\n"
        "multiprocessing.set_start_method('spawn', force=True)\n"
        "with WorkerPool(2) as workers:\n"
        "    print(list(workers.map_items(len, ['x' * 10**6], on_worker_exit=print)))\n"
    )
    process = subprocess.run([sys.executable, script], capture_output=True, text=True, check=False)
    assert (process.returncode, process.stdout) == (1, "")
    assert 'if __name__ == "__main__":' in process.stderr.splitlines()[-1]


def test_default_worker_count_follows_cpu_affinity():
    def count_workers_on_one_core():
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        with WorkerPool() as workers:
            return len(set(workers.map_items(sleep_and_get_pid, [0.05] * 4)))

    assert run_in_child(count_workers_on_one_core) == 1


def test_pdfs_keep_their_order_among_other_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for n, name in enumerate(["all/a.pdf", "all/c.pdf", "all/e.pdf", "only/f.pdf", "g.pdf"]):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(build_raw_pdf(typeset_column(72, 100, 450, PAPERS[n]["abstract"])))
    Path("all/b.txt").write_text(PAPERS[5]["abstract"])
    Path("all/d.pdf").write_text("damaged")
    Path("none").mkdir()
    arguments = ["all", "none", "only", "./g.pdf", "all/b.txt"]
    status, expected, errors = run_sasake("extract", *arguments)
    ids = ["all/a.pdf", "all/b.txt", "all/c.pdf", "all/e.pdf", "only/f.pdf", "./g.pdf", "all/b.txt"]
    assert (status, [json.loads(line)["id"] for line in expected.splitlines()]) == (1, ids)
    assert ("all/d.pdf: " in errors, "none: " in errors, "only: " in errors) == (True, True, False)
    run_until_signal(*arguments, "-o", "out.jsonl", batch_count=2)
    status, _, errors = run_sasake("extract", *arguments, "-o", "out.jsonl", "--resume", "--jobs=2")
    assert (Path("out.jsonl").read_text(), "after the 3 records" in errors) == (expected, True)
