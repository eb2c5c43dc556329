"""Runs a survey from input files to a destination, for `sasake topics`."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path
from typing import IO, Any

from tqdm import tqdm

from ..jobs.input_files import InputReader
from ..readers.papers import InputFailure
from ..readers.reading import STDIN
from ..writers.destination import Destination
from ..writers.diagnostics import print_diagnostic, print_failure_count
from ..writers.results import PaperResult
from . import network, network_export, spreadsheets, tables
from .collection import Survey
from .figures import write_figure
from .options import SurveyOptions
from .report.page import write_report
from .saved_results import ResultFieldNames
from .sources import (
    build_survey,
    check_output_file,
    iter_results,
    list_skipped_files,
    list_warnings,
)
from .suggestions import suggest_thesaurus
from .thesaurus import write_thesaurus

_EXAMPLE_COUNT = 5
NETWORK_WRITERS = {
    "vosviewer": network_export.write_vosviewer,
    "graphml": network_export.write_graphml,
}


class _NoPapersError(Exception):
    """Every input failed, so no output is written."""


@dataclass
class TopicsJob:
    """Writes at most `max_topics` topics, each of at least `min_papers` papers.

    `format_name` is an image format if `figure_name` is set.
    """

    destination: Destination
    format_name: str
    component: str | None
    config: dict[str, Any]
    min_papers: int | None
    max_topics: int | None
    options: SurveyOptions
    figure_name: str | None
    duplicates_path: Path | None
    processed_count: int = 0
    failed_count: int = 0

    def write_topics(self, paths: Sequence[str], reader: InputReader, *, jobs: int) -> None:
        """Surveys the papers or saved results under `paths`, extracting in `jobs` processes."""
        reader = reader._replace(fields=ResultFieldNames(*reader.fields))
        items = reader.read_items(paths, self._find_skipped_files(paths).__contains__)
        arguments = (items, self.component, reader.model, self.config)
        results = iter_results(
            *arguments, jobs=jobs, on_failure=self._report_failure, on_notice=print_diagnostic
        )
        is_delimited = self.format_name in ("csv", "tsv")
        encoding = spreadsheets.DELIMITED_ENCODING if is_delimited else "utf-8"
        with suppress(_NoPapersError), self.destination.open_stream(encoding) as output:
            survey = self._write_survey(self._count_results(results), output)
            self._print_summary(survey)
            if self.duplicates_path:
                spreadsheets.write_duplicates(survey, self.duplicates_path)
            # An existing thesaurus may contain the user's edits.
            keep_backup = self.failed_count > 0 or self.format_name == "thesaurus"
            self.destination.commit_output(keep_backup=keep_backup)
        print_failure_count(self.failed_count, self.processed_count)

    def _find_skipped_files(self, paths: Sequence[str]) -> set[Path]:
        skipped = {file for path in paths for file in list_skipped_files(path)}
        check_output_file(self.destination, [STDIN, *paths])
        if self.duplicates_path:
            check_output_file(Destination(self.duplicates_path), [STDIN, *paths])
        for file in sorted(file for file in skipped if not self.destination.is_same_file(file)):
            print_diagnostic(f"{file}: skipped, since it is empty or the output of an earlier run")
        return skipped

    def _print_summary(self, survey: Survey) -> None:
        for message in list_warnings(survey, self.options):
            print_diagnostic(message)
        if words := survey.generic_words:
            examples = ", ".join(words[:_EXAMPLE_COUNT] + ["..."] * (len(words) > _EXAMPLE_COUNT))
            print_diagnostic(
                f"{tables.format_count(len(words), 'generic word')} omitted: {examples}"
            )
        if survey.n_duplicates:
            share = f"{survey.n_duplicates:,} of {self.processed_count:,} records"
            print_diagnostic(f"duplicates not counted: {share}")
        if self.duplicates_path or survey.n_papers + survey.n_duplicates < self.processed_count:
            counts = (f"{count:,} {label}" for label, count in survey.record_counts.items())
            print_diagnostic(f"PRISMA counts: {', '.join(counts)}")

    def _report_failure(self, failure: InputFailure) -> None:
        self.failed_count += 1
        print_diagnostic(failure)

    def _count_results(self, results: Iterable[PaperResult]) -> Iterator[PaperResult]:
        for result in tqdm(results, unit=" papers", leave=False, disable=None):
            self.processed_count += 1
            yield result
        if not self.processed_count:
            raise _NoPapersError

    def _write_survey(self, results: Iterable[PaperResult], output: IO[str]) -> Survey:
        if self.format_name == "html":
            return write_report(results, output, self.options)
        survey = build_survey(results, self.options)
        topics = takewhile(lambda topic: topic.papers >= (self.min_papers or 1), survey)
        if self.figure_name:
            limits = {"max_topics": self.max_topics, "min_papers": self.min_papers}
            binary_output = output.buffer  # type: ignore[attr-defined]
            write_figure(survey, self.figure_name, binary_output, self.format_name, **limits)
        elif self.format_name == "thesaurus":
            suggestions = suggest_thesaurus(topics, self.max_topics)
            write_thesaurus({**suggestions, **self.options.thesaurus}, output)
        elif write_network := NETWORK_WRITERS.get(self.format_name):
            topic_count = len([*islice(topics, self.max_topics or network.DEFAULT_TOPIC_COUNT)])
            write_network(survey.network(topic_count), output)
        elif self.format_name == "table":
            topic_count = self.max_topics or tables.DEFAULT_TOPIC_COUNT
            tables.write_text_table(survey, topics, topic_count, output)
        else:
            rows = islice(topics, self.max_topics)
            spreadsheets.write_topic_rows(survey, rows, self.format_name, output)
        return survey
