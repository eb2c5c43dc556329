"""The input files of a run: their reading options, overwrite protection and digests."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from ..readers.fields import FieldNames
from ..readers.papers import InputFailure, InputItem, Paper
from ..readers.reading import STDIN, list_input_files, read_inputs
from ..writers.destination import Destination
from ..writers.diagnostics import print_diagnostic
from ..writers.output_detection import is_own_output


class InputReader(NamedTuple):
    """`read_inputs` with fixed options. It is picklable, and prints notices to standard error."""

    fields: FieldNames
    encoding: str | None = None
    input_format: str | None = None
    model: str | None = None
    abstract_only: bool = False

    def read_items(
        self, paths: Iterable[str], should_skip: Callable[[Path], bool] = lambda _: False
    ) -> Iterator[InputItem]:
        items = read_inputs(
            paths,
            self.fields,
            input_format=self.input_format,
            encoding=self.encoding,
            prefers_english=is_english_model(self.model),
            should_skip=should_skip,
            on_notice=print_diagnostic,
        )
        return map(_remove_body, items) if self.abstract_only else items


class InputFiles:
    """The files under `paths`, without our own outputs in directories. No path means stdin."""

    def __init__(self, paths: Sequence[str], destination: Destination) -> None:
        self.paths = list(paths) or [STDIN]
        self.files: list[Path] = []
        self.files_by_path: dict[str, list[Path]] = {}
        self.skipped_files: set[Path] = set()
        for path in self.paths:
            files = [Path(STDIN)] if path == STDIN else list_input_files([path])
            if path != STDIN and Path(path).is_dir():
                self.skipped_files |= {f for f in files if _is_previous_output(f, destination)}
                files = [file for file in files if file not in self.skipped_files]
            self.files += files
            self.files_by_path[path] = files
        destination.check_not_input(self.files)

    def compute_digests(self) -> dict[str, str | None]:
        """Maps each file name to its digest, or to None for a pipe, which is read only once."""
        digests = {str(f): None if str(f) == STDIN else _hash_files([f]) for f in self.files}
        order_digest = hashlib.sha256(repr([*digests]).encode()).hexdigest()
        return digests | {"the order of the inputs": order_digest}


def is_english_model(model: str | None) -> bool:
    """Whether the pipeline that `--model` names is English, without loading it."""
    if model and (meta := Path(model, "meta.json")).is_file():
        return json.loads(meta.read_bytes()).get("lang", "en") == "en"
    return not model or not re.match(r"(?!en_)[a-z]{2}_|blank:(?!en$)", model)


def list_model_files(model: str | None) -> list[Path]:
    """Lists the files of a saved or installed pipeline, without hidden or other top-level files."""
    if not model:
        return []
    root = Path(model)
    if not root.exists():
        from spacy.util import get_package_path, is_package

        root = get_package_path(model) if is_package(model) else root
    top_level_files = [root / name for name in ("config.cfg", "meta.json", "tokenizer")]
    return [
        file
        for file in [*top_level_files, *sorted(root.glob("*/**/*"))]
        if file.is_file()
        and not any(part.startswith((".", "__pycache__")) for part in file.relative_to(root).parts)
    ]


def compute_software_digests(model: str | None) -> dict[str, str | None]:
    """Returns digests or versions of the code, `model` and libraries that determine results."""
    return {
        "spacy-sasake": _hash_package(),
        "the model": _hash_files(list_model_files(model)),
        **{library: version(library) for library in ("spacy", "onnxruntime")},
    }


@cache
def _hash_package() -> str | None:
    """Code and weights can change without a new version number, as in a clone."""
    root = Path(__file__).parents[2]
    paths = sorted([*root.glob("spacy_sasake/**/*"), *root.glob("spacy_sasake_plugin/*")])
    return _hash_files(path for path in paths if "__pycache__" not in path.parts and path.is_file())


def _hash_files(files: Iterable[Path]) -> str | None:
    digest = hashlib.sha256()
    for path in files:
        try:
            if path.exists() and not path.is_file():
                return None
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        except OSError as error:  # reported when the file is read
            digest.update(str(error.errno).encode())
    return digest.hexdigest()


def _is_previous_output(file: Path, destination: Destination) -> bool:
    if destination.is_same_file(file):
        # The shell truncates the file that standard output is redirected to.
        return not file.stat().st_size or is_own_output(file)
    if is_output := file.is_file() and is_own_output(file):
        print_diagnostic(f"{file}: skipped, since it contains the results of an earlier run")
    return is_output


def _remove_body(item: InputItem) -> InputItem:
    if not isinstance(item, Paper) or not item.body:
        return item
    if not item.title and not item.abstract:
        return InputFailure(item.location, "no title or abstract was found; omit --abstract-only")
    if not item.abstract:
        print_diagnostic(f"{item.location}: no abstract was found, so only the title is analysed")
    return item._replace(body="")
