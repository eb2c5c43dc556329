"""The input stream of an extraction job, in which PDFs are deferred to the workers."""

from collections import deque
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from ..readers.formats import get_extension
from ..readers.papers import InputItem
from ..readers.reading import STDIN
from .extraction import DeferredFile
from .input_files import InputFiles, InputReader


def iter_input_items(
    inputs: InputFiles, reader: InputReader, digests: Mapping[str, str | None]
) -> Iterator[InputItem | DeferredFile]:
    """Yields the items of `inputs` in the order of `read_inputs`, each PDF as a `DeferredFile`."""
    pdfs = {
        file
        for file in inputs.files
        if (reader.input_format or get_extension(file)) == "pdf" and file.is_file()
    }
    pending_files: deque[tuple[int, Path, str]] = deque()
    path_index = 0

    def iter_other_paths() -> Iterator[str]:
        """The reader requests a path only after it has finished the previous one."""
        nonlocal path_index
        for path_index, path in enumerate(inputs.paths):
            # A file given as an argument keeps the spelling of that argument.
            names = {Path(path): "stdin" if path == STDIN else path}
            files = inputs.files_by_path[path]
            pending_files.extend((path_index, file, names.get(file, str(file))) for file in files)
            if Path(path) not in pdfs:
                yield path

    def iter_preceding_pdfs(location: str) -> Iterator[DeferredFile]:
        while pending_files:
            index, file, name = pending_files[0]
            if file in pdfs:
                yield DeferredFile(name, digests.get(str(file)), partial(reader.read_items, [name]))
            elif index == path_index and location.startswith(name):
                return
            pending_files.popleft()

    for item in reader.read_items(iter_other_paths(), (inputs.skipped_files | pdfs).__contains__):
        # Drop the "no papers" failure of a directory whose papers are all PDFs.
        if pdfs.isdisjoint(inputs.files_by_path.get(item.location, ())):
            yield from iter_preceding_pdfs(item.location)
            yield item
    yield from iter_preceding_pdfs("")
