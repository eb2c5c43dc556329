"""Converts papers, saved results and Docs to one stream of results, and surveys it."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, groupby
from numbers import Integral
from pathlib import Path
from typing import Any, NoReturn

from ..jobs.input_files import is_english_model
from ..readers.papers import InputFailure, Notice, Paper
from ..readers.reading import STDIN, list_input_files, read_inputs
from ..writers.destination import Destination
from ..writers.output_detection import is_results_file, is_survey_output
from ..writers.results import PaperResult, build_phrase_records
from . import saved_results
from .collection import Survey
from .options import SurveyOptions
from .records import build_record
from .screening import PaperFilter
from .spreadsheets import write_duplicates
from .tables import format_count
from .thesaurus import read_thesaurus


def topics(
    papers: Any,
    *,
    component: str | None = None,
    model: str | None = None,
    jobs: int = 1,
    count: str = "keyphrases",
    thesaurus: str | os.PathLike[str] | Mapping[str, str] | None = None,
    years: str | int | Sequence[int | None] | None = None,
    query: str | None = None,
    document_type: str | Iterable[str] | None = None,
    duplicates: str | os.PathLike[str] | None = None,
    **config: Any,
) -> Survey:
    """Returns the topics of a collection, as `sasake topics` computes them.

    `papers` is a path, or an iterable of paths, of dicts that are papers or results, of Docs with
    keyphrases, or of (Doc, dict) pairs whose dict has `id`, `title`, `year` or `doi`. `config`
    goes to the component. `thesaurus` is a path, or maps labels to replacements. `duplicates` is a
    path to write the removed records to. An invalid record raises a ValueError.
    """
    is_single = isinstance(papers, str | os.PathLike | Mapping) or hasattr(papers, "vocab")
    config = {name: value for name, value in config.items() if value is not None}
    papers = [papers] if is_single else papers
    if duplicates is not None:
        papers = list(papers)
        paths = [os.fspath(p) for p in [*papers, thesaurus] if isinstance(p, str | os.PathLike)]
        check_output_file(Destination(Path(duplicates)), paths)
    if isinstance(thesaurus, str | os.PathLike):
        thesaurus = read_thesaurus(thesaurus)
    options = build_options(config, count, thesaurus, PaperFilter(years, query, document_type))
    items = _read_items(papers, model)
    survey = build_survey(iter_results(items, component, model, config, jobs=jobs), options)
    for message in list_warnings(survey, options):
        warnings.warn(message, stacklevel=2)
    if duplicates is not None:
        write_duplicates(survey, Path(duplicates))
    return survey


def build_options(
    config: Mapping[str, Any],
    count: str,
    thesaurus: Mapping[str, str] | None,
    paper_filter: PaperFilter,
) -> SurveyOptions:
    """Returns a survey's options, with the `stop_phrases` and `top_n` of a component's `config`."""
    stop_phrases, top_n = config.get("stop_phrases", ()), config.get("top_n")
    return SurveyOptions(stop_phrases, top_n, count, thesaurus or {}, paper_filter)


def build_survey(results: Iterable[PaperResult], options: SurveyOptions) -> Survey:
    return Survey(list(map(build_record, results)), options)


def list_warnings(survey: Survey, options: SurveyOptions) -> list[str]:
    """Returns a message for each option that could not apply in full."""
    messages = []
    if survey.missing_text_count and options.paper_filter and options.paper_filter.query:
        messages.append(
            f"{format_count(survey.missing_text_count, 'result')} had no text, so the query "
            "searched only titles, keyphrases and author keywords; extract with --with-text"
        )
    if labels := survey.unused_labels:
        examples = ", ".join(f"{label!r:.60}" for label in labels[:3])
        messages.append(
            f"no topic matches {format_count(len(labels), 'thesaurus label')}: {examples}"
        )
    return messages


def _raise_failure(failure: InputFailure) -> NoReturn:
    raise ValueError(str(failure))


def _emit_warning(notice: Notice) -> None:
    warnings.warn(str(notice), stacklevel=2)


def iter_results(
    items: Iterable[Any],
    component: str | None,
    model: str | None,
    config: dict[str, Any],
    *,
    jobs: int,
    on_failure: Callable[[InputFailure], object] = _raise_failure,
    on_notice: Callable[[Notice], object] = _emit_warning,
) -> Iterator[PaperResult]:
    """Yields a result for each saved result or paper in `items`. Only papers load a model.

    `Survey` applies `stop_phrases` and `top_n`, because a stop phrase may define an acronym.
    """
    config = dict(config)
    stop_phrases, top_n = config.pop("stop_phrases", ()), config.get("top_n")
    is_list = isinstance(stop_phrases, list | tuple)
    if not is_list or not all(isinstance(phrase, str) for phrase in stop_phrases):
        raise ValueError(f"stop_phrases must be a list of strings, not {stop_phrases!r:.80}.")
    if top_n is not None and (not isinstance(top_n, Integral) or top_n < 1):
        raise ValueError(f"top_n must be a whole number of at least 1, not {top_n!r}.")
    # Extra phrases replace the stop phrases. With `diversity` they would change the selection.
    if top_n and stop_phrases and not config.get("diversity"):
        config["top_n"] = top_n + len(stop_phrases)

    def filter_failures(results: Iterable[Any]) -> Iterator[Any]:
        for result in results:
            if isinstance(result, InputFailure):
                on_failure(result)
            else:
                yield result

    get_result_filter = cache(lambda: saved_results.build_result_filter(config))
    items = saved_results.resolve_unlabelled_records(filter_failures(items))
    for are_papers, group in groupby(items, lambda item: isinstance(item, Paper)):
        if not are_papers:
            yield from (get_result_filter()(saved.result) for saved in group)
            continue
        from ..jobs.batch_extractor import BatchExtractor
        from ..jobs.extraction import process_batches, split_batches

        extractor = BatchExtractor(component, model=model, **config)
        batches = process_batches(extractor, split_batches(group), jobs=jobs, on_notice=on_notice)
        yield from filter_failures(chain.from_iterable(batches))


def list_skipped_files(path: str) -> list[Path]:
    """Lists our own outputs in the directory `path`. JSON results are read if it has no papers."""
    if path == STDIN:
        return []
    files = [file for file in list_input_files([path]) if file.is_file()]
    results = [file for file in files if is_results_file(file)]
    # Read as papers, CSV results would give only the topics of their titles.
    tables = [file for file in results if "json" not in file.suffix.lower()]
    if not Path(path).is_dir():
        if tables:
            raise ValueError(f"{path} is a table of results. Give them as .jsonl, or the papers.")
        return []
    outputs = [file for file in files if _is_survey_file(file)]
    return outputs + (tables if len(outputs) + len(results) == len(files) else results)


def check_output_file(destination: Destination, paths: Sequence[str]) -> None:
    """Rejects an output that is an input. In an input directory it may replace an old survey."""
    for path in paths:
        files = [Path(STDIN)] if path == STDIN else list_input_files([path])
        if Path(path).is_dir():
            files = [f for f in filter(destination.is_same_file, files) if not _is_survey_file(f)]
        destination.check_not_input(files)


def _is_survey_file(path: Path) -> bool:
    """Whether `path` is an output of `topics`, or empty, as after a shell redirection."""
    try:
        return not path.stat().st_size or is_survey_output(path)
    except OSError:  # reported when it is read
        return False


def _read_items(papers: Iterable[Any], model: str | None) -> Iterator[Any]:
    """Yields a `Paper`, `SavedResult` or `InputFailure` for each record of `papers`."""
    fields = saved_results.ResultFieldNames()
    for index, paper in enumerate(papers, 1):
        location = f"paper {index}"
        if isinstance(paper, str | os.PathLike):
            is_skipped = set(list_skipped_files(path := os.fspath(paper))).__contains__
            yield from read_inputs(
                [path],
                fields,
                prefers_english=is_english_model(model),
                should_skip=is_skipped,
                on_notice=_emit_warning,
            )
        elif isinstance(paper, Mapping):
            yield fields.build_paper(paper, str(index), location)
        else:
            doc, metadata = paper if isinstance(paper, tuple) and len(paper) == 2 else (paper, {})
            keyphrases = getattr(getattr(doc, "_", None), "keyphrases", None)
            if not isinstance(metadata, Mapping) or keyphrases is None:
                expected = "a path, a dict, a Doc with keyphrases, or such a Doc and a dict"
                yield InputFailure(location, f"expected {expected}, not {paper!r:.40}")
            else:
                record = {**metadata, "text": doc.text, "keyphrases": build_phrase_records(doc)}
                yield saved_results.parse_saved_result(record, str(index), location)
