"""Sentence boundaries for `key_sentences`. text/sentences.py segments the models' input."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from spacy.attrs import SENT_START
from spacy.tokens import Doc

_TERMINATOR = re.compile(r"[.?!…]+|[。？！؟।]")
_CLOSING_MARKS = frozenset([")", "]", "”", "’", "»"])
_QUOTES = frozenset("\"'")
# The tokenizer splits the full stop from these, though it seldom ends a sentence there.
_ABBREVIATION = re.compile(r"al|approx|cf|eqs?|figs?|no|pp|refs?|sect?|tab|vol", re.IGNORECASE)


def find_sentence_bounds(doc: Doc, tokens: Sequence[str]) -> list[tuple[int, int]]:
    """Returns token ranges without outer white space; `tokens` are the token texts."""
    annotated = doc.to_array(SENT_START).view("int64")
    starts = {0, len(doc), *(annotated == 1).nonzero()[0].tolist()}
    starts.update(i for i, token in enumerate(tokens) if token.count("\n") > 1)
    if not annotated.all():
        starts.update(i for i in _predict_starts(doc, tokens) if annotated[i] == 0)
    bounds = []
    for start, end in pairwise(sorted(starts)):
        if words := [i for i in range(start, end) if not tokens[i].isspace()]:
            bounds.append((words[0], words[-1] + 1))
    return bounds


def has_final_punctuation(sentence: Sequence[str]) -> bool:
    """Whether `sentence` ends with a terminator, optionally before a bracket or quote."""
    return any(_TERMINATOR.fullmatch(token[-1]) for token in sentence[-2:])


def _predict_starts(doc: Doc, tokens: Sequence[str]) -> Iterator[int]:
    has_ended, in_first_line = False, True
    for i, token in enumerate(tokens):
        if _TERMINATOR.fullmatch(token):
            has_ended = not _ABBREVIATION.fullmatch(tokens[i - 1])
            in_first_line = False
        elif token.isspace():
            # A title may end with a line break alone.
            if in_first_line and i and "\n" in token:
                has_ended, in_first_line = True, False
        elif has_ended and not _is_closing_mark(doc, i, token):
            has_ended = False
            # A mixed-case name such as "mRNA" may start a sentence; a lower-case word may not.
            if not token.islower() and token not in ",;:":
                yield i


def _is_closing_mark(doc: Doc, i: int, token: str) -> bool:
    is_attached = not (doc[i - 1].whitespace_ or doc[i - 1].text.isspace())
    return token in _CLOSING_MARKS or (token in _QUOTES and is_attached)
