"""The types that readers yield, the text length limits, and the text analysed for a paper."""

from collections.abc import Sequence, Sized
from typing import NamedTuple, TypeAlias

# spaCy's own limit, about 150,000 words.
MAX_CHARACTERS = 1_000_000
# The limit before markup is removed.
MAX_MARKED_UP_CHARACTERS = 2 * MAX_CHARACTERS


class Paper(NamedTuple):
    """`keywords` are the authors' own. `doi` is bare, as in "10.1000/182"."""

    id: str
    title: str = ""
    abstract: str = ""
    body: str = ""
    keywords: Sequence[str] = ()
    location: str = ""
    year: int | None = None
    doi: str = ""
    authors: Sequence[str] = ()
    venue: str = ""
    document_type: str = ""
    citation_count: int | None = None


def build_paper_text(paper: Paper) -> str:
    """Joins the title as a sentence, the abstract, and the body as separate paragraphs."""
    title = paper.title.strip()
    if title and title[-1] not in ".?!":
        title += "."
    return f"{f'{title} {paper.abstract}'.strip()}\n\n{paper.body}".strip()


def check_text_length(text: Sized) -> None:
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"the text is over the limit of {MAX_CHARACTERS:,} characters; split it")


def check_markup_length(text: Sized) -> None:
    if len(text) > MAX_MARKED_UP_CHARACTERS:
        raise ValueError(
            f"the text is over the limit of {MAX_MARKED_UP_CHARACTERS:,} characters with its markup"
        )


class _Diagnostic(NamedTuple):
    location: str
    message: str

    def __str__(self) -> str:
        return f"{self.location}: {self.message}"


class InputFailure(_Diagnostic):
    """An unusable file or record. `location` is the file name, with the line if known."""


class Notice(_Diagnostic):
    """A diagnostic that is not a failure."""


class NotPapersError(ValueError):
    """The file contains no papers. This is a failure only if the user named the file."""


def format_error(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    if isinstance(error, EOFError):
        return "the compressed file is cut short"
    return getattr(error, "strerror", None) or str(error) or type(error).__name__


InputItem: TypeAlias = Paper | InputFailure
