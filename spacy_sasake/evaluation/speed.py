"""Times our components and the peers on the same texts, each in a new single-thread process."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import spacy
import srsly

from ..jobs.batch_extractor import BatchExtractor
from ..pipeline.loading import load
from ..readers.papers import Paper, build_paper_text
from ..runtime.optional_dependencies import import_optional_module
from .systems import load_system

SYSTEMS = (
    "sasake_tagger",
    "semantic_rank",
    "textrank",
    "textrank-no-ner",
    "yake",
    "yake-rust",
    "keybert",
)
_THREAD_VARIABLES = [f"{library}_NUM_THREADS" for library in ("OMP", "MKL", "OPENBLAS", "RAYON")]
_WARM_UP_COUNT, _TRAINING_BATCH_SIZE, _INTERFACE_BATCH_SIZE = 20, 32, 256


def benchmark_systems(
    systems: Sequence[str], papers: Sequence[Paper], timed_count: int, paper_words: int
) -> Iterator[tuple[str, dict[str, float]]]:
    texts = list(map(build_paper_text, papers[:timed_count]))
    words = list(islice(cycle(" ".join(texts).split()), 10 * paper_words))
    for name in systems:
        figures = _run_in_subprocess(_time_system, name, papers, timed_count)
        # KeyBERT would take minutes for the longer text.
        lengths = [paper_words] if name == "keybert" else [paper_words, len(words)]
        for length in lengths:
            figures |= _run_in_subprocess(_time_long_text, name, " ".join(words[-length:]), length)
        yield name, figures


def benchmark_interfaces(
    component: str, papers: Sequence[Paper], timed_count: int
) -> dict[str, dict[str, float]]:
    """Returns each interface's throughput in abstracts per second, also relative to `load`."""
    timings = {
        interface: _run_in_subprocess(_time_interface, interface, component, papers, timed_count)
        for interface in ("load", "blank", "BatchExtractor")
    }
    for jobs in (1, 2):
        # Each process gets `timed_count` abstracts, since its caches fill as it runs.
        timings[f"--jobs {jobs}"] = _time_command_line(
            component, papers[: jobs * timed_count], jobs
        )
    for figures in timings.values():
        figures["x load"] = figures["batch /s"] / timings["load"]["batch /s"]
    timings["--jobs 2"]["x one job"] = timings["--jobs 2"]["x load"] / timings["--jobs 1"]["x load"]
    return timings


def benchmark_stages(papers: Sequence[Paper]) -> Iterator[tuple[str, dict[str, float]]]:
    """Yields the abstracts per second of the stages whose optional packages are installed."""
    if find_spec("pytextrank"):
        yield "parts", _run_in_subprocess(_time_parts, papers[: len(papers) // 3 + 1])
    if find_spec("torch"):
        yield "training", _run_in_subprocess(_time_training, papers)


def measure_stream_memory(system: str, papers: Sequence[Paper]) -> dict[str, float]:
    """Returns the peak memory in megabytes after each tenth of a stream of `papers`."""
    return _run_in_subprocess(_measure_stream, system, list(map(build_paper_text, papers)))


def _run_in_subprocess(
    function: Callable[..., dict[str, float]], *arguments: Any
) -> dict[str, float]:
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _measure_seconds(function: Callable[..., object], *arguments: Any) -> float:
    start = time.perf_counter()
    result = function(*arguments)
    if isinstance(result, Iterator):
        for _ in result:
            pass
    return time.perf_counter() - start


def _get_peak_megabytes() -> float:
    import resource  # not on Windows

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def _time_system(name: str, papers: Sequence[Paper], timed_count: int) -> dict[str, float]:
    texts = [build_paper_text(paper) for paper in papers]
    system = load_system(name, top_n=10)
    list(system.extract_batch(texts[-_WARM_UP_COUNT:]))
    others = list(islice(cycle(papers), timed_count, timed_count + -(-timed_count // 3)))
    batch, titles = texts[:timed_count], [paper.title for paper in others]
    figures = {"batch /s": len(batch) / _measure_seconds(system.extract_batch, batch)}
    seconds = _measure_seconds(map, system.extract_text, map(build_paper_text, others))
    figures["one by one /s"] = len(others) / seconds
    figures["title ms"] = 1000 * _measure_seconds(map, system.extract_text, titles) / len(titles)
    return figures | {"peak MB": _get_peak_megabytes()}


def _time_long_text(name: str, text: str, word_count: int) -> dict[str, float]:
    system = load_system(name, top_n=10)
    system.extract_text("A short text creates the sessions.")
    seconds = _measure_seconds(system.extract_text, text)
    return {f"{word_count:,} words s": seconds, f"{word_count:,} words MB": _get_peak_megabytes()}


def _measure_stream(name: str, texts: list[str]) -> dict[str, float]:
    checkpoints = {len(texts) * tenth // 10 for tenth in range(1, 11)}
    results = enumerate(load_system(name).extract_batch(texts), 1)
    return {f"peak MB after {n:,}": _get_peak_megabytes() for n, _ in results if n in checkpoints}


def _time_parts(papers: Sequence[Paper]) -> dict[str, float]:
    import_optional_module("pytextrank", "peers")
    texts = [build_paper_text(paper) for paper in papers]
    ours, theirs = load("semantic_rank"), spacy.load("en_core_web_sm")
    list(ours.pipe(paper.title for paper in papers[:_WARM_UP_COUNT]))
    ranker = ours.remove_pipe("semantic_rank")[1]
    start = time.perf_counter()
    our_docs = list(ours.pipe(texts))
    seconds = {"analyser": time.perf_counter() - start}
    their_docs = list(theirs.pipe(texts))
    textrank = theirs.add_pipe("textrank")
    seconds["ranker on annotated Docs"] = _measure_seconds(ranker.pipe, our_docs)  # type: ignore[attr-defined]
    seconds["pytextrank on annotated Docs"] = _measure_seconds(map, textrank, their_docs)
    return {name: len(texts) / value for name, value in seconds.items()}


def _time_interface(
    interface: str, component: str, papers: Sequence[Paper], timed_count: int
) -> dict[str, float]:
    texts = [build_paper_text(paper) for paper in papers]
    extract_texts: Callable[[list[str]], Any]
    if interface == "BatchExtractor":
        extract_texts = BatchExtractor(component).extract_texts
    else:
        nlp = load(component) if interface == "load" else spacy.blank("en")
        if interface == "blank":
            nlp.add_pipe(component)

        def extract_texts(batch: list[str]) -> Any:
            return [doc._.keyphrases for doc in nlp.pipe(batch)]

    extract_texts(texts[-_WARM_UP_COUNT:])
    batches = spacy.util.minibatch(texts[:timed_count], _INTERFACE_BATCH_SIZE)
    seconds = _measure_seconds(map, extract_texts, batches)
    return {"batch /s": len(texts[:timed_count]) / seconds}


def _time_command_line(component: str, papers: Sequence[Paper], jobs: int) -> dict[str, float]:
    def time_command(batch: Sequence[Paper]) -> float:
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory, "papers.jsonl")
            srsly.write_jsonl(path, ({"text": build_paper_text(paper)} for paper in batch))
            command = [sys.executable, "-m", "spacy_sasake", "extract", str(path), f"--jobs={jobs}"]
            command.append(f"--component={component}")
            return _measure_seconds(
                lambda: subprocess.run(command, capture_output=True, check=True)
            )

    start_up = time_command(papers[:1])
    return {"batch /s": len(papers) / (time_command(papers) - start_up), "start-up s": start_up}


def _time_training(papers: Sequence[Paper]) -> dict[str, float]:
    from ..training.corpus_readers import build_example
    from ..training.keyphrase_corpus import annotate_papers
    from ..training.optimizer import Optimizer

    list(annotate_papers(list(papers[:1]), analyser=None, augment=True))
    start = time.perf_counter()
    shards = spacy.util.minibatch(papers, 64)
    docs = [doc for shard in shards for doc in annotate_papers(shard, analyser=None, augment=True)]
    preparation = time.perf_counter() - start
    nlp = spacy.blank("en")
    tagger: Any = nlp.add_pipe("sasake_tagger")
    tagger.ensure_loaded()
    examples = [build_example(doc, annotated=True) for doc in docs]
    batches = list(spacy.util.minibatch(examples, _TRAINING_BATCH_SIZE))
    optimizer, thinc_optimizer = Optimizer(tagger, learn_rate=0.001), nlp.resume_training()

    def train_examples(batch: list[Any]) -> None:
        optimizer.train_batch(tagger.build_training_batch(batch), 1.0)

    train_examples(batches[0])
    seconds = {
        "corpus preparation": preparation,
        "the project's loop": _measure_seconds(map, train_examples, batches),
        "nlp.update": _measure_seconds(map, lambda b: nlp.update(b, sgd=thinc_optimizer), batches),
    }
    return {name: len(docs) / value for name, value in seconds.items()}
