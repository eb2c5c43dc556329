"""Validates the output options of `sasake extract`, and selects the output format."""

import argparse
import sys
from contextlib import ExitStack
from functools import partial

from ..writers import formats
from ..writers.diagnostics import print_diagnostic
from .options import build_input_reader

_FORMAT_BUILDERS = {
    "table": formats.build_table_format,
    "jsonl": formats.build_jsonl_format,
    "json": formats.build_json_format,
}
_WRITE_BACK_LABELS = {"bib": "BibTeX", "ris": "RIS or PubMed", "csv": "CSV or TSV", "xlsx": "Excel"}


def select_output_format(
    options: argparse.Namespace, paths: list[str], stack: ExitStack
) -> formats.OutputFormat:
    """Returns the format that `options` requests. `stack` closes a write-back input."""
    name = options.format
    if name is None and options.output:
        name = formats.detect_output_format(options.output)
    if options.add_column is not None or name in ("bib", "ris", "xlsx"):
        return _select_write_back_format(name, options, paths, stack)
    if options.min_papers or options.tag_prefix or options.thesaurus:
        raise ValueError(
            "--min-papers, --tag-prefix and --thesaurus apply only to write-back: give an output "
            "in the input's own .bib or .ris format, or --add-column."
        )
    if name == "html":
        from ..survey.report.page import write_report

        return formats.build_buffered_format(write_report)
    if name in ("csv", "tsv"):
        return formats.build_delimited_format(
            "," if name == "csv" else "\t",
            options.with_text,
            with_related=bool(options.related),
            # The bundled components have no labels.
            with_label=bool(options.model),
            is_file=options.output is not None,
        )
    is_terminal = not options.output and sys.stdout.isatty()
    return _FORMAT_BUILDERS[name or ("table" if is_terminal else "jsonl")](options.with_text)


def _select_write_back_format(
    name: str | None, options: argparse.Namespace, paths: list[str], stack: ExitStack
) -> formats.OutputFormat:
    from ..survey.tags import list_topic_names
    from ..survey.thesaurus import read_thesaurus
    from ..writers.write_back.input_file import WriteBackInput

    if options.add_column is None and name == "xlsx":
        raise ValueError(
            "Cannot write a new .xlsx file. Write a .csv file, which Excel opens, or give "
            "--add-column and a workbook to add to."
        )
    if len(paths) > 1:
        raise ValueError("Keywords are written back to one file at a time. Give only that file.")
    if options.with_text or options.related:
        raise ValueError("Only keyphrases are written back. Omit --with-text and --related.")
    source = WriteBackInput(
        paths[0],
        stack,
        build_input_reader(options).fields,
        input_format=options.input_format,
        encoding=options.encoding,
        on_notice=print_diagnostic,
    )
    if options.add_column is not None:
        if source.kind not in ("csv", "xlsx"):
            raise ValueError(f"--add-column needs a table, which {source.label} is not.")
        if source.kind == "xlsx" and not options.output and sys.stdout.isatty():
            raise ValueError("A workbook needs an output file: give --output.")
        # Web of Science names its tables .txt.
        name = {"tsv": "csv", "table": "csv", None: source.kind}.get(name, name)
    if name != source.kind:
        input_label = _WRITE_BACK_LABELS.get(source.kind or "", "another format")
        raise ValueError(
            "Keywords are written back in the input's own format, and nothing is converted. "
            f"{source.label} is in {input_label}, and the output would be {name}."
        )
    thesaurus = read_thesaurus(options.thesaurus, options.encoding) if options.thesaurus else {}
    select_tags = partial(list_topic_names, thesaurus=thesaurus, min_papers=options.min_papers or 1)
    return source.build_output_format(options.add_column or "", select_tags, options.tag_prefix)
