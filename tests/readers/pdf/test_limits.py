"""A PDF over a resource limit fails alone. Each test runs in a new, memory-limited process."""

import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.conftest import ROOT, run_python
from tests.readers.pdf.typesetting import build_raw_pdf, typeset_line

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="requires Linux resource limits")

FILES = ROOT / "tests/files/pdf"
VALID_PDF, TITLE = FILES / "masthead.pdf", "Hedgerow trimming lowers moth abundance"
PREAMBLE = """
import os, psutil, resource, sys
from spacy_sasake.readers.pdf import process
from spacy_sasake.readers.reading import read_inputs

resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
def read_titles(*paths):
    return [getattr(item, "title", item) for item in read_inputs(paths or sys.argv[1:])]
def list_worker_pids():
    return [child.pid for child in psutil.Process().children()]
"""


def run_script(code, *paths):
    return run_python("-c", PREAMBLE + code, *map(str, paths)).splitlines()


def write_pdf(directory, pdf):
    (directory / "a.pdf").write_bytes(pdf)
    return directory / "a.pdf"


@pytest.mark.parametrize("cap", [2**31, 2**28], ids=["monitored", "aborted"])
def test_rejects_pdf_over_memory_limit(cap):
    code = f"resource.setrlimit(resource.RLIMIT_DATA, ({cap}, {cap}))\n"
    code += "print(*read_titles(), sep='\\n')"
    before, failure, after = run_script(code, VALID_PDF, FILES / "expands.pdf", VALID_PDF)
    assert "the limit of 600 MB of memory" in failure
    assert before == after
    assert TITLE in after


def test_rejects_pdf_over_cpu_timeout(tmp_path):
    pages = build_raw_pdf(b"q Q " * 500_000).replace(
        b"[4 0 R]/Count 1", b"[%s]/Count 9000" % (b"4 0 R " * 9000)
    )
    code = "process.CPU_TIMEOUT_SECONDS = 2\nprint(*read_titles(), sep='\\n')"
    failure, after = run_script(code, write_pdf(tmp_path, pages), VALID_PDF)
    assert "of processor time" in failure
    assert TITLE in after


def test_rejects_page_over_character_limit_and_reads_dense_plot(tmp_path):
    oversized = b"".join(
        typeset_line(72, n / 30, f"Text classification {n}") for n in range(20_000)
    )
    assert (
        "a page is over the limit"
        in run_script("print(*read_titles())", write_pdf(tmp_path, build_raw_pdf(oversized)))[0]
    )
    plot = b"".join(typeset_line(n % 150 * 4, 300 + n // 150 * 4, "x", 3) for n in range(9000))
    plot += typeset_line(72, 100, "A scatter plot of all farms", 12)
    assert (
        "A scatter plot"
        in run_script(
            "print(*read_inputs(sys.argv[1:]))", write_pdf(tmp_path, build_raw_pdf(plot))
        )[0]
    )


def test_reuses_one_worker_without_torch_or_spacy():
    code = """
read_titles(); first = list_worker_pids(); read_titles()
print(first == list_worker_pids(), len(first))
loaded = [part.path for part in psutil.Process(first[0]).memory_maps()]
print(any("/torch/" in path or "/spacy/" in path for path in loaded))
"""
    assert run_script(code, VALID_PDF) == ["True 1", "False"]


def test_concurrent_callers_receive_their_own_papers():
    code = """
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
expected = [[title] for title in read_titles()] * 4
for pool in (ProcessPoolExecutor(2), ThreadPoolExecutor(2)):
    with pool:
        print(list(pool.map(read_titles, sys.argv[1:] * 4)) == expected)
"""
    assert run_script(code, VALID_PDF, FILES / "tex-accents.pdf") == ["True", "True"]


def test_worker_exits_when_caller_is_killed():
    # Another process holds the reader's input open, as a forked worker would.
    code = "read_titles(); print(*list_worker_pids(), flush=True); sys.stdin.read()"
    with subprocess.Popen(
        [sys.executable, "-c", PREAMBLE + code, VALID_PDF],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as caller:
        reader = psutil.Process(int(caller.stdout.readline()))
        with Path(f"/proc/{reader.pid}/fd/0").open("wb"):
            caller.kill()
            for _ in range(200):
                if not reader.is_running() or reader.status() == psutil.STATUS_ZOMBIE:
                    return
                psutil.wait_procs([reader], timeout=0.1)
    pytest.fail("the reader is still running")
