import importlib.util
import io
import json
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path

import pytest
import spacy
import torch
from hypothesis import HealthCheck, settings

from spacy_sasake import cli

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
COMPONENTS = ["sasake_tagger", "semantic_rank"]
ABSTRACT = (ROOT / "assets/abstract.txt").read_text()
PAPERS = [
    json.loads(line)
    for path in sorted((ROOT / "assets/sample").iterdir())
    for line in path.read_text().splitlines()
]
TEXTS = [f"{paper['title']}. {paper['abstract']}" for paper in PAPERS]
# The start of a script that behaves as in an installation without the `train` extra.
WITHOUT_TORCH = """
import sys
from importlib import metadata

sys.modules.update(torch=None, onnx=None, onnxscript=None)
installed = metadata.entry_points()
points = [point for group in installed.groups for point in installed.select(group=group)]
# spaCy imports every installed plugin, and spacy-transformers imports torch.
points = metadata.EntryPoints(point for point in points if "transformers" not in point.value)
metadata.entry_points = points.select
"""

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
torch.set_num_threads(1)

require_shared_data = pytest.mark.skipif(
    not SHARED.exists(), reason="the corpora are not in ../shared"
)


def require_package(package):
    is_missing = importlib.util.find_spec(package) is None
    return pytest.mark.skipif(is_missing, reason=f"{package} is not installed")


def build_pipeline(component, language="en", **config):
    nlp = spacy.blank(language)
    nlp.add_pipe(component, config=config)
    return nlp


get_shared_pipeline = cache(build_pipeline)


def get_phrase_texts(doc):
    return [span.text for span in doc._.keyphrases]


def get_phrase_keys(doc):
    return [span._.keyphrase_key for span in doc._.keyphrases]


class Score(float):
    """A float that compares equal within the rounding error that batching can cause."""

    __hash__ = None

    def __eq__(self, other):
        return abs(self - other) < 1e-4


def snapshot_keyphrases(doc):
    """Returns the text, key, score and mention offsets of each listed phrase."""
    return [
        (
            span.text,
            span._.keyphrase_key,
            Score(span._.keyphrase_score),
            [(mention.start_char, mention.end_char) for mention in span._.keyphrase_mentions],
        )
        for span in doc._.keyphrases
    ]


@pytest.fixture(params=COMPONENTS)
def component(request):
    return request.param


@pytest.fixture
def nlp(component):
    """Shared between tests: do not change it."""
    return get_shared_pipeline(component)


@pytest.fixture
def exhaustive(component):
    """A shared pipeline that lists every eligible phrase."""
    return get_shared_pipeline(component, top_n=10_000)


def run_python(*arguments, **options):
    """Returns the standard output of a new Python process."""
    return subprocess.check_output([sys.executable, *arguments], text=True, **options).strip()


def run_sasake(*arguments):
    """Runs the command in this process, and returns its exit status, stdout and stderr."""
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()) as errors:
        status = cli.run_cli(list(map(str, arguments)))
    return status, output.getvalue(), errors.getvalue()


def run_extract(*arguments):
    status, output, errors = run_sasake("extract", *arguments)
    return status, [json.loads(line) for line in output.splitlines()], errors
