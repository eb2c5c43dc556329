"""Parses and evaluates the Boolean queries of `--query`."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NoReturn, TypeAlias

from .spelling import remove_accents
from .words import TOKEN_PATTERN, normalize_token

_QUERY_TOKEN = re.compile(r'"[^"]*"|[()"]|[^\s()"]+')
_MAX_NESTING = 50

# Takes a paper's tokens, joined by spaces: as written, and normalized.
_Predicate: TypeAlias = Callable[[tuple[str, str]], bool]
_normalize_token = lru_cache(2**17)(normalize_token)


class Query:
    """Words and "phrases" with AND (the default), OR, NOT, parentheses and the wildcard `*`."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = _QUERY_TOKEN.findall(re.sub("[“”„]", '"', text))[::-1]
        if '"' in self._tokens:
            self._raise_syntax_error("a quotation mark is not closed")
        self._predicate = self._parse_disjunction(0)
        if self._tokens:
            self._raise_syntax_error("a parenthesis is not opened")

    def matches_text(self, text: str) -> bool:
        return self._predicate(_build_search_texts(text))

    def _raise_syntax_error(self, reason: str) -> NoReturn:
        raise ValueError(f"Invalid query {self._text!r:.200}: {reason}.")

    def _peek_token(self) -> str:
        """Returns the next token in upper case, since databases accept `or` too, or ""."""
        return self._tokens[-1].upper() if self._tokens else ""

    def _accept_token(self, expected: str) -> bool:
        return self._peek_token() == expected and bool(self._tokens.pop())

    def _parse_disjunction(self, depth: int) -> _Predicate:
        operands = [self._parse_conjunction(depth)]
        while self._accept_token("OR"):
            operands.append(self._parse_conjunction(depth))
        return lambda texts: any(operand(texts) for operand in operands)

    def _parse_conjunction(self, depth: int) -> _Predicate:
        operands = [self._parse_operand(depth)]
        while self._accept_token("AND") or self._peek_token() not in ("OR", ")", ""):
            operands.append(self._parse_operand(depth))
        return lambda texts: all(operand(texts) for operand in operands)

    def _parse_operand(self, depth: int) -> _Predicate:
        if depth > _MAX_NESTING:
            self._raise_syntax_error(f"it is nested over {_MAX_NESTING} levels deep")
        if self._accept_token("NOT"):
            operand = self._parse_operand(depth + 1)
            return lambda texts: not operand(texts)
        if self._accept_token("("):
            group = self._parse_disjunction(depth + 1)
            if not self._accept_token(")"):
                self._raise_syntax_error("a parenthesis is not closed")
            return group
        if (token := self._peek_token()) in ("AND", "OR") or not re.search(r"\w", token):
            self._raise_syntax_error(f"expected a word or phrase, not {token or 'the end'}")
        return _compile_phrase(self._tokens.pop().strip('"'))


def _compile_phrase(phrase: str) -> _Predicate:
    # A word character replaces the wildcard, so that tokenization keeps it in its word.
    written, normalized = _build_search_texts(re.sub(r"\*+", "__", phrase))
    if "*" not in phrase:
        return lambda texts: normalized in texts[1]
    # Normalization changes word endings, so a wildcard is matched against the written tokens.
    pattern = re.compile(re.escape(written).replace("__", r"\S*"))
    return lambda texts: bool(pattern.search(texts[0]))


def _build_search_texts(text: str) -> tuple[str, str]:
    tokens = TOKEN_PATTERN.findall(remove_accents(text))
    return f" {' '.join(tokens).casefold()} ", f" {' '.join(map(_normalize_token, tokens))} "
