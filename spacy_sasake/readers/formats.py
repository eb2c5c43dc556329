"""Selects and lazily imports a file's reader, by extension or else by content."""

from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path

from .detection import OLE_SIGNATURE, detect_format
from .papers import InputItem
from .source import Source

# Maps an extension to "module.function". The module is imported on first use.
READERS = {
    extension: reader
    for extensions, reader in {
        "txt": "plain_text.read_text",
        "md markdown": "markdown.read_markdown",
        "pdf": "pdf.read_pdf",
        "docx": "docx.read_word",
        "tex": "latex.read_latex",
        "json": "json_records.read_json",
        "jsonl ndjson": "json_records.read_json_lines",
        "bib bibtex": "bibtex.read_bibtex",
        "ris nbib ciw enw": "tagged.read_tagged",
        "xml nxml": "xml_records.read_xml",
        "csv tsv": "tables.read_table",
        "xlsx xls": "spreadsheets.read_workbook",
    }.items()
    for extension in extensions.split()
}
_COMPRESSION_SUFFIXES = (".gz", ".xz", ".bz2")


def get_extension(path: Path) -> str:
    """Returns the lower-case extension without the dot, ignoring a compression suffix."""
    inner_path = path.with_suffix("") if path.suffix.lower() in _COMPRESSION_SUFFIXES else path
    return inner_path.suffix.lower().removeprefix(".")


def select_reader(source: Source, extension: str) -> Callable[[Source], Iterator[InputItem]]:
    # Some databases give a text table the extension of a workbook.
    """Returns the reader for `extension`, or for the content if `extension` is ambiguous."""
    if extension == "xls" and not source.binary_stream.peek(4).startswith((OLE_SIGNATURE, b"PK")):
        extension = "csv"
    elif extension in ("", "txt"):
        extension = detect_format(source)
    if extension not in READERS:
        raise ValueError(f"the format is unknown; use --input-format {'|'.join(READERS)}")
    module, function = READERS[extension].split(".")
    return getattr(import_module(f".{module}", __package__), function)
