"""Extracts a PDF's title, abstract, keywords and body, in a worker process with resource limits.

The stages are glyphs, words, lines, blocks and paragraphs; `paper` then locates the paper's parts.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..papers import InputItem

if TYPE_CHECKING:
    from ..source import Source


def read_pdf(source: "Source") -> Iterator[InputItem]:
    """Yields the one paper in `source`. Raises ValueError if it is unreadable or over a limit."""
    # Deferred: the worker process imports this package and needs neither module.
    from ..source import MAX_FILE_SIZE, check_content_size
    from .process import parse_in_subprocess

    paper = parse_in_subprocess(check_content_size(source.binary_stream.read(MAX_FILE_SIZE + 1)))
    yield paper._replace(id=source.name, location=source.name)
