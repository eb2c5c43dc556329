"""Runs extraction from input files to a destination, with checkpoints and progress reports."""

import io
import time
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from ..readers.papers import InputFailure
from ..writers.destination import Destination
from ..writers.diagnostics import print_diagnostic, print_failure_count
from ..writers.formats import OutputFormat
from ..writers.results import PaperResult
from .input_files import InputFiles, InputReader, compute_software_digests
from .journal import Journal, RecordCounts

if TYPE_CHECKING:
    from .extraction import Batch

_LOG_INTERVAL_SECONDS = 30


@dataclass
class ExtractionJob:
    """One run of `sasake extract`. `config` goes to `component`; `jobs` is the process count."""

    inputs: InputFiles
    reader: InputReader
    destination: Destination
    output_format: OutputFormat
    component: str | None
    config: dict[str, Any]
    jobs: int
    processed_count: int = 0
    skipped_count: int = 0
    failed_count: int = 0
    fallback_counts: Counter[str] = field(default_factory=Counter)

    @property
    def has_failed(self) -> bool:
        """Skipped texts, whose language no pipeline reads, fail the job only if all are."""
        return self.failed_count > 0 or self.skipped_count == self.processed_count

    def write_results(self, settings: dict[str, Any], *, resume: bool) -> None:
        """Runs the job. `settings` identifies it in the journal; `resume` rejects any change."""
        if path := self.destination.file_path:
            digests = self.inputs.compute_digests()
            settings = settings | compute_software_digests(self.reader.model)
            with Journal(path, settings, digests, strict=resume) as journal:
                journal.check_resumable()
                self._write_file(self._prepare_batches(digests), journal)
        else:
            self._write_stream(self._prepare_batches({}))
        print_failure_count(self.failed_count, self.processed_count)

    def _prepare_batches(self, digests: Mapping[str, str | None]) -> Iterator["Batch"]:
        # Imported late, so that invalid arguments are rejected before spaCy loads.
        from .batch_extractor import BatchExtractor
        from .extraction import split_batches
        from .paper_stream import iter_input_items

        self._extractor = BatchExtractor(self.component, model=self.reader.model, **self.config)
        return split_batches(iter_input_items(self.inputs, self.reader, digests))

    def _write_stream(self, batches: Iterable["Batch"]) -> None:
        assemble_file = self.output_format.assemble_file
        chunks = self._iter_chunks(batches)
        with self.destination.open_stream("utf-8") as output, closing(chunks):
            if assemble_file is None:
                for text, _ in chunks:
                    with tqdm.external_write_mode():
                        output.write(text)
                        output.flush()
                header = "" if self.processed_count else self.output_format.header
                output.write(header + self.output_format.footer)
                return
            lines = (line for text, _ in chunks for line in text.splitlines())
            if hasattr(output, "buffer"):
                assemble_file(lines, output.buffer)
            else:  # a notebook's standard output accepts only text
                assemble_file(lines, buffer := io.BytesIO())
                output.write(buffer.getvalue().decode(errors="replace"))

    def _write_file(self, batches: Iterable["Batch"], journal: Journal) -> None:
        try:
            saved_counts, remaining_batches = journal.start_run(batches)
            for counts in saved_counts:
                self._add_counts(counts)
            if saved_counts:
                record_count = self.processed_count + self.failed_count
                print_diagnostic(f"resuming after the {record_count} records of an earlier run")
            with closing(self._iter_chunks(remaining_batches)) as chunks:
                for text, counts in chunks:
                    journal.append_batch(text, counts)
            if self.processed_count:
                journal.close_text(self.output_format.footer)
                self._replace_output(journal)
        except (KeyboardInterrupt, OSError):
            if journal.has_saved_batches():
                print_diagnostic("stopped; finished records are saved, and --resume continues")
            raise

    def _replace_output(self, journal: Journal) -> None:
        path = journal.text_path
        if self.output_format.assemble_file:
            path = path.with_suffix(".whole")
            with journal.text_path.open(encoding="utf-8") as lines, path.open("wb") as output:
                self.output_format.assemble_file(lines, output)
        self.destination.replace_file(path, keep_backup=self.has_failed)
        journal.mark_finished()

    def _iter_chunks(
        self, batches: Iterable["Batch"]
    ) -> Generator[tuple[str, RecordCounts], None, None]:
        """Yields the output text and counts of each batch, and reports progress."""
        from .extraction import count_fallback_languages, process_batches

        processed = process_batches(
            self._extractor,
            batches,
            jobs=self.jobs,
            on_notice=print_diagnostic,
            earlier_fallback_counts=self.fallback_counts,
        )
        # The progress bar is disabled unless standard error is a terminal.
        bar = tqdm(unit=" papers", initial=self.processed_count, leave=False, disable=None)
        last_log_time = time.monotonic()
        with bar, closing(processed):
            for items in processed:
                results = [item for item in items if isinstance(item, PaperResult)]
                errors = [str(item) for item in items if isinstance(item, InputFailure)]
                text = self.output_format.format_batch(results, is_first=not self.processed_count)
                skipped_count = sum(bool(result.skip_reason) for result in results)
                fallback_counts = count_fallback_languages(items)
                counts = RecordCounts(len(results), skipped_count, errors, fallback_counts)
                self._add_counts(counts)
                bar.update(len(results))
                if bar.disable and time.monotonic() - last_log_time > _LOG_INTERVAL_SECONDS:
                    last_log_time = time.monotonic()
                    print_diagnostic(f"{self.processed_count} papers processed")
                yield text, counts

    def _add_counts(self, counts: RecordCounts) -> None:
        self.processed_count += counts.result_count
        self.skipped_count += counts.skipped_count
        self.failed_count += len(counts.errors)
        self.fallback_counts.update(counts.fallback_counts)
        for error in counts.errors:
            print_diagnostic(error)
