"""Converts a stream of papers into results, in this process or in worker processes."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from itertools import chain
from typing import NamedTuple, TypeAlias

from ..readers.papers import InputFailure, InputItem, Notice, Paper, build_paper_text
from ..runtime.threads import use_one_thread
from ..writers.results import PaperResult
from .batch_extractor import BatchExtractor
from .language_router import format_fallback_counts
from .worker_pool import WorkerPool


class DeferredFile(NamedTuple):
    """A file that is slow to read, and is therefore read by the process that analyses it."""

    location: str
    digest: str | None
    read_items: Callable[[], Iterable[InputItem]]


Batch: TypeAlias = list[InputItem | DeferredFile]
BatchResults: TypeAlias = list[PaperResult | InputFailure]

_BATCH_CHARACTERS, _MAX_BATCH_RECORDS = 100_000, 256


def split_batches(items: Iterable[InputItem | DeferredFile]) -> Iterator[Batch]:
    """Batch boundaries depend only on `items`, since a score's last digit depends on its batch."""
    batch: Batch = []
    character_count = 0
    for item in items:
        batch.append(item)
        if isinstance(item, Paper):
            character_count += len(item.title) + len(item.abstract) + len(item.body)
        is_full = len(batch) == _MAX_BATCH_RECORDS or character_count > _BATCH_CHARACTERS
        if is_full or isinstance(item, DeferredFile):
            yield batch
            batch, character_count = [], 0
    if batch:
        yield batch


def process_batches(
    extractor: BatchExtractor,
    batches: Iterable[Batch],
    *,
    jobs: int,
    on_notice: Callable[[Notice], object],
    earlier_fallback_counts: Mapping[str, int] | None = None,
) -> Generator[BatchResults, None, None]:
    """Yields for each batch, in order, a result or failure per item, using `jobs` processes.

    A final notice counts the texts that went to a ranker, with those of a resumed run.
    """
    fallback_counts = Counter(earlier_fallback_counts)
    process_batch = partial(_process_batch, extractor)
    with ExitStack() as stack:
        if jobs > 1:
            pool = stack.enter_context(WorkerPool(jobs))
            retry_batch = partial(_retry_batch, process_batch, on_notice)
            processed = pool.map_items(process_batch, batches, on_worker_exit=retry_batch)
        else:
            stack.enter_context(use_one_thread())
            processed = map(process_batch, batches)
        for results in processed:
            for result in results:
                if isinstance(result, PaperResult) and result.skip_reason:
                    on_notice(Notice(result.paper.location, result.skip_reason))
            fallback_counts += count_fallback_languages(results)
            yield results
    if fallback_counts:
        on_notice(Notice("other languages", format_fallback_counts(fallback_counts)))


def count_fallback_languages(results: BatchResults) -> Counter[str]:
    return Counter(r.language for r in results if isinstance(r, PaperResult) and r.is_fallback)


def _process_batch(extractor: BatchExtractor, batch: Batch) -> BatchResults:
    items = [
        item
        for entry in batch
        for item in (entry.read_items() if isinstance(entry, DeferredFile) else [entry])
    ]
    texts = [build_paper_text(item) for item in items if isinstance(item, Paper)]
    extracted = zip(texts, extractor.extract_texts(texts), strict=False)

    def build_result(paper: Paper) -> PaperResult | InputFailure:
        text, result = next(extracted)
        if result.error and not result.is_skipped:
            return InputFailure(paper.location, result.error)
        phrases, reason, related, _, language, is_fallback = result
        return PaperResult(paper, text, phrases, related, reason, language, is_fallback)

    return [item if isinstance(item, InputFailure) else build_result(item) for item in items]


def _retry_batch(
    process_batch: Callable[[Batch], BatchResults],
    on_notice: Callable[[Notice], object],
    batch: Batch,
    cause: str,
) -> BatchResults:
    """Retries the whole batch, since the cause may be external, and then each record alone."""
    on_notice(Notice(batch[0].location, f"a worker {cause}; retrying its {len(batch)} records"))

    def build_failure(singleton: Batch, cause: str) -> BatchResults:
        return [InputFailure(singleton[0].location, f"the worker that analysed it {cause}")]

    def retry_records(batch: Batch, _: str) -> BatchResults:
        singletons = ([item] for item in batch)
        return [*chain(*pool.map_items(process_batch, singletons, on_worker_exit=build_failure))]

    with WorkerPool(1) as pool:
        return next(pool.map_items(process_batch, [batch], on_worker_exit=retry_records))
