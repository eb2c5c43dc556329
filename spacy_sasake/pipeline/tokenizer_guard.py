"""Keeps tokenization linear in pipelines that contain one of our components.

A run without white space that would take quadratic time becomes one token.
"""

import re
from typing import Any

from spacy.attrs import IDX, NORM
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

_FACTORIES = ("sasake_tagger", "semantic_rank", "semantic_parser")
_MIN_RUN_LENGTH = 200
_LONG_RUN = re.compile(rf"(?<!\S)\S{{{_MIN_RUN_LENGTH},}}")
# No URL or name has this many affixes at one end.
_MAX_AFFIXES = 20
_AFFIX_WINDOW = 40
# Above this, the patterns for URLs and ellipses are slow even without affixes.
_MAX_RUN_LENGTH = 4000


def tokenize_slow_text(nlp: Language, text: str) -> Doc | None:
    """Returns a Doc with one token for each slow run, or None if `text` has no such run."""
    if not (runs := _find_slow_runs(nlp, text)):
        return None
    # A one-letter placeholder for each run leaves the surrounding tokens unchanged.
    pieces, words_by_offset, position, removed_count = [], {}, 0, 0
    for run in runs:
        pieces.append(text[position : run.start()])
        words_by_offset[run.start() - removed_count] = run[0]
        position, removed_count = run.end(), removed_count + len(run[0]) - 1
    return _replace_words(nlp.tokenizer("x".join([*pieces, text[position:]])), words_by_offset)


def _find_slow_runs(nlp: Language, text: str) -> list[re.Match[str]]:
    tokenizer = nlp.tokenizer
    if (
        not isinstance(tokenizer, Tokenizer)
        or not isinstance(text, str)
        or len(text) > nlp.max_length
        or _has_frequent_spaces(text)
        or not any(nlp.get_pipe_meta(name).factory in _FACTORIES for name in nlp.component_names)
    ):
        return []
    return [run for run in _LONG_RUN.finditer(text) if _is_slow_run(tokenizer, run[0])]


def _has_frequent_spaces(text: str) -> bool:
    """A fast prefilter for `_LONG_RUN`: a long run would fill one of these windows."""
    step = _MIN_RUN_LENGTH // 2
    return all(" " in text[end - step : end] for end in range(step, len(text) + 1, step))


def _is_slow_run(tokenizer: Tokenizer, run: str) -> bool:
    if len(run) > _MAX_RUN_LENGTH:
        return True
    for _ in range(_MAX_AFFIXES):
        prefix = tokenizer.find_prefix(run)
        suffix = tokenizer.find_suffix(run[prefix:][-_AFFIX_WINDOW:])
        if not prefix and not suffix:
            return False
        run = run[prefix : len(run) - suffix]
    return True


def _replace_words(doc: Doc, words_by_offset: dict[int, str]) -> Doc:
    """Returns a copy of `doc` with new texts for the tokens at the given character offsets."""
    words = [words_by_offset.get(token.idx, token.text) for token in doc]
    copy = Doc(doc.vocab, words=words, spaces=[bool(token.whitespace_) for token in doc])
    norms: Any = doc.to_array(NORM)
    norms[doc.to_array(IDX).searchsorted(list(words_by_offset))] = 0
    return copy.from_array([NORM], norms)
