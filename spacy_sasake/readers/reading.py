"""Reads files, directories and standard input as one stream of papers and failures."""

import sys
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from pathlib import Path

from . import directories
from .fields import FieldNames
from .formats import READERS, get_extension, select_reader
from .papers import InputFailure, InputItem, Notice, NotPapersError, Paper, format_error
from .source import Source, open_decompressed

STDIN = "-"
# Bounds memory use. Later ids are still compared with the stored ones.
MAX_TRACKED_IDS = 500_000
_BLANK_BYTES = b" \t\r\n\xef\xbb\xbf"
# An empty text is a paper without keyphrases, whereas an empty export is a failure.
_TEXT_EXTENSIONS = ("", "txt", "md", "markdown")


def read_inputs(
    paths: Iterable[str | Path],
    fields: FieldNames = FieldNames(),  # noqa: B008 (immutable)
    *,
    input_format: str | None = None,
    encoding: str | None = None,
    prefers_english: bool = True,
    should_skip: Callable[[Path], bool] = lambda _: False,
    on_notice: Callable[[Notice], object] = lambda _: None,
) -> Iterator[InputItem]:
    """Yields one paper or failure per record of `paths`, in order; a directory's files are sorted.

    `should_skip` excludes files of a directory. `on_notice` receives non-fatal diagnostics.
    With `prefers_english`, a bilingual record is read by its English part.
    """
    try:
        "a".encode(encoding or "utf-8")
    except LookupError as error:
        message = f"{encoding!r} is not an encoding. Try one such as utf-8 or cp1251."
        raise ValueError(message) from error
    create_source = partial(
        Source,
        fields=fields,
        encoding=encoding,
        on_notice=on_notice,
        prefers_english=prefers_english,
    )
    read = partial(_read_file, create_source, input_format and input_format.lower().lstrip("."))

    def iter_items() -> Iterator[InputItem]:
        for name in map(str, paths):
            if name != STDIN and Path(name).is_dir():
                yield from _read_directory(name, read, should_skip, on_notice)
            else:
                yield from read(name, is_found=False)

    return _report_duplicate_ids(iter_items(), on_notice)


def list_input_files(
    paths: Iterable[str | Path], *, should_skip: Callable[[Path], bool] = lambda _: False
) -> list[Path]:
    """Returns the files that `read_inputs` opens for `paths`, in order, without standard input."""
    files = []
    for path in (Path(path) for path in paths if str(path) != STDIN):
        if path.is_dir():
            files += directories.list_directory_files(path, should_skip)[0]
        elif get_extension(path) == "tex" and path.is_file():
            from .latex import list_included_files

            files += [path, *list_included_files(path)]
        else:
            files.append(path)
    return files


def read_phrase_list(path: Path, encoding: str | None = None) -> list[str]:
    """Reads one phrase per line of `path`. An assumed encoding emits a `UnicodeWarning`."""
    with path.open("rb") as file:
        source = Source(str(path), open_decompressed(file), encoding=encoding)
        source.on_notice = lambda notice: warnings.warn(str(notice), UnicodeWarning, stacklevel=1)
        try:
            phrases = [phrase for line in source.iter_lines() if (phrase := line.strip())]
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from error
    if message := source.find_decoding_error("\n".join(phrases)):
        raise ValueError(f"{path}: {message}")
    return phrases


def _read_directory(
    name: str,
    read: Callable[..., Generator[InputItem, None, bool]],
    should_skip: Callable[[Path], bool],
    on_notice: Callable[[Notice], object],
) -> Iterator[InputItem]:
    files, skipped = directories.list_directory_files(Path(name), should_skip)
    has_papers = False
    for path in files:
        if (yield from read(str(path), is_found=True)):
            has_papers = True
        else:
            skipped.append(path)
    if skipped:
        on_notice(Notice(name, directories.format_skipped_files(Path(name), skipped)))
    if files and not has_papers:
        message = "no file in the directory contains papers; pass one by name to see why"
        yield InputFailure(name, message)
    elif not files:
        extensions = ", ".join(READERS)
        yield InputFailure(name, f"the directory has no file of a known format ({extensions})")


def _read_file(
    create_source: Callable[..., Source], input_format: str | None, name: str, *, is_found: bool
) -> Generator[InputItem, None, bool]:
    """Returns False if a directory search found the file (`is_found`) and it has no papers."""
    path = None if name == STDIN else Path(name)
    label = name if path else "stdin"
    last = None
    has_papers = has_abstracts = False
    try:
        with open(path or sys.stdin.fileno(), "rb", closefd=path is not None) as file:
            stream = open_decompressed(file)
            source = create_source(label, stream, path=path, is_from_directory=is_found)
            extension = input_format or get_extension(Path(name))
            if not stream.peek(1).strip(_BLANK_BYTES):
                if extension not in _TEXT_EXTENSIONS:
                    raise NotPapersError("it is empty")
                source.on_notice(Notice(label, "it is empty"))
            for last in select_reader(source, extension)(source):
                if isinstance(last, Paper):
                    has_papers |= last.location != label
                    has_abstracts |= bool(last.abstract or last.body)
                yield last
        if last is None:
            yield InputFailure(label, "it has no records")
    # An exception from any library must not prevent reading the other files.
    except Exception as error:
        if isinstance(error, NotPapersError) and is_found and last is None:
            return False
        suffix = f" (nothing was read after {last.location})" if last else ""
        yield InputFailure(label, format_error(error) + suffix)
    if has_papers and not has_abstracts:
        advice = "if a field holds one, name it with --abstract-field"
        source.on_notice(Notice(label, f"no record has an abstract, so titles are used; {advice}"))
    return True


def _report_duplicate_ids(
    items: Iterable[InputItem], on_notice: Callable[[Notice], object]
) -> Iterator[InputItem]:
    seen: set[int] = set()
    first, duplicate_count = None, 0
    for item in items:
        if isinstance(item, Paper):
            if hash(item.id) in seen:
                first, duplicate_count = first or item, duplicate_count + 1
            elif len(seen) < MAX_TRACKED_IDS:
                seen.add(hash(item.id))
        yield item
    if first:
        later_count = duplicate_count - 1
        suffix = f", as do the ids of {later_count:,} later records" if later_count else ""
        on_notice(Notice(first.location, f"the id {first.id!r} repeats an earlier one{suffix}"))
