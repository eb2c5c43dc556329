"""Reads and writes prepared corpora: directories of small DocBin files, cached by content."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from spacy.tokens import Doc, DocBin
from spacy.util import minibatch
from spacy.vocab import Vocab
from tqdm import tqdm

from ..annotations.syntax import read_syntax
from ..jobs.worker_pool import WorkerPool
from ..phrases.analysed_text import AnalysedText
from ..phrases.statistics import PhraseStatistics
from ..text.batch_words import BatchWords

# The code that determines candidate phrases, for `compute_code_digest`.
PHRASE_PACKAGES = ("phrases", "lang", "lang/en", "text")
_ATTRS = ["ORTH", "TAG", "POS", "HEAD", "DEP", "SENT_START"]


def write_shards(
    workers: WorkerPool,
    directory: Path,
    rows: Iterable[Any],
    build_docs: Callable[[list[Any]], Iterable[Doc]],
    *,
    cache_key: str,
    rows_per_shard: int = 64,
) -> None:
    """Streams `rows` through `build_docs` into shards in `directory`, and deletes stale shards.

    A shard is named by the digest of its rows and `cache_key`, which covers all other inputs, so an
    interrupted or repeated run writes only the missing shards.
    """
    directory.mkdir(parents=True, exist_ok=True)
    stale = set(directory.glob("*.spacy"))

    def iter_missing_shards() -> Iterator[tuple[Path, list[Any]]]:
        for batch in minibatch(tqdm(rows, desc=directory.name, unit=" rows"), rows_per_shard):
            digest = hashlib.sha256(srsly.msgpack_dumps([cache_key, batch])).hexdigest()
            path = directory / f"{digest[:16]}.spacy"
            stale.discard(path)
            if not path.exists():
                yield path, batch

    for _ in workers.map_items(partial(_write_shard, build_docs), iter_missing_shards()):
        pass
    for path in stale:
        path.unlink()


def list_shard_paths(directory: str | Path) -> list[Path]:
    paths = sorted(Path(directory).rglob("*.spacy"))
    if not paths:
        raise ValueError(f"There are no .spacy files in {directory}. Prepare the corpus first.")
    return paths


def compute_code_digest(*parts: str) -> str:
    """Hashes the source of the packages and modules in `parts`, for use in a cache key."""
    package = Path(__file__).parents[1]
    files = [f for part in parts for f in sorted(package.glob(f"{part}/*.py")) or [package / part]]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def read_docs(paths: Iterable[Path], vocab: Vocab) -> Iterator[Doc]:
    for path in paths:
        yield from DocBin().from_disk(path).get_docs(vocab)


def compute_phrase_statistics(docs: list[Doc]) -> PhraseStatistics:
    """Returns the phrase statistics of `docs`, with one group for each Doc."""
    text = AnalysedText(words := BatchWords(docs), list(map(read_syntax, docs)), docs[0].lang_)
    return PhraseStatistics(text, np.diff(words.doc_word_offsets))


def _write_shard(build_docs: Callable[..., Iterable[Doc]], shard: tuple[Path, list[Any]]) -> None:
    path, rows = shard
    temporary_path = path.with_suffix(f".{os.getpid()}.part")
    DocBin(_ATTRS, docs=build_docs(rows)).to_disk(temporary_path)
    temporary_path.replace(path)
