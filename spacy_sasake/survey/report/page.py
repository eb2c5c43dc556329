"""Writes results as one self-contained, interactive HTML page."""

import base64
import hashlib
import pickle
import tempfile
from collections.abc import Iterable
from importlib.resources import files
from typing import IO, Any

import jinja2

from ...writers.escaping import replace_control_characters
from ...writers.results import PaperResult
from ..collection import Survey
from ..duplicates import parse_bare_doi
from ..options import COUNT_DESCRIPTIONS, SurveyOptions
from ..records import Record, build_record
from ..tables import build_summary, format_count
from .mentions import render_title_and_text
from .page_data import build_page_data, get_count_labels
from .paths import shorten_paths

# In dependency order: they are concatenated into one script.
_SCRIPTS = """dom collection search trends state charts viewport map topic_list detail paper_list
    export page"""
_MERGED_FIELDS = ("year", "keywords", "authors", "venue", "document_type", "citation_count")


def write_report(
    results: Iterable[PaperResult], output: IO[str], options: SurveyOptions | None = None
) -> Survey:
    """Writes the report of `results` to `output` and returns its survey."""
    environment = jinja2.Environment(autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "sort_keys": True}
    environment.globals.update(format_count=format_count, count_descriptions=COUNT_DESCRIPTIONS)
    page: Any = environment.from_string(_read_asset("page.html")).module
    script = "".join(_read_asset(f"{name}.js") for name in _SCRIPTS.split())
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    records = []
    # The header needs the whole survey, so results are spooled to disk until it is built.
    with tempfile.TemporaryFile() as spool:
        for result in results:
            records.append(build_record(result))
            pickle.dump(result, spool)
        survey = Survey(records, options)
        summary, labels = build_summary(survey), get_count_labels(survey)
        header = page.render_header(survey, summary, labels, _read_asset("page.css"), digest)
        output.write(replace_control_characters(header))
        relative_paths = shorten_paths(record.id for record in records)
        rows = {index: row for row, copies in enumerate(survey.record_indices) for index in copies}
        spool.seek(0)
        for index, record in enumerate(records):
            result = pickle.load(spool)
            if index in rows:  # otherwise a filter excluded it
                result = _apply_survey(result, record, index, survey, rows[index])
                paper = result.paper._replace(id=relative_paths.get(record.id, record.id))
                output.write(_render_article(page, result._replace(paper=paper)))
    article_indices = {index: article_index for article_index, index in enumerate(sorted(rows))}
    output.write(page.render_footer(build_page_data(survey, article_indices), script))
    return survey


def _apply_survey(
    result: PaperResult, record: Record, index: int, survey: Survey, row: int
) -> PaperResult:
    """Returns record `index` with the phrases, and if counted the metadata, of paper `row`."""
    paper, indices = survey.papers[row], survey.phrase_indices.get(row)
    if index == survey.record_indices[row][0]:
        metadata = {name: getattr(paper, name) for name in _MERGED_FIELDS}
        result = result._replace(paper=result.paper._replace(**metadata))
    elif indices is not None:
        keys = {phrase.key for phrase in paper.phrases}
        indices = [i for i, phrase in enumerate(record.phrases) if phrase.key in keys]
    if indices is None:
        return result
    return result._replace(keyphrases=[result.keyphrases[i] for i in indices])


def _render_article(page: Any, result: PaperResult) -> str:
    doi = parse_bare_doi(result.paper.doi)
    article = page.render_article(result, doi, *render_title_and_text(result))
    return replace_control_characters(article).encode(errors="replace").decode()


def _read_asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")
