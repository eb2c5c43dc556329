"""The settings that control keyphrase selection, for a component or for one call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any

from .candidates import MAX_WORDS

_COMPONENTS = {"focus_terms": "semantic_rank", "related": "sasake_tagger"}


@dataclass(frozen=True)
class Controls:
    """Validated here, because spaCy's config validation accepts some invalid values."""

    top_n: int | None = None
    min_score: float | None = None
    min_words: int = 1
    max_words: int = MAX_WORDS
    stop_phrases: Sequence[str] = ()
    vocabulary: Sequence[str] | None = None
    diversity: float = 0.0
    focus_terms: Sequence[str] = ()
    related: int = 0

    def __post_init__(self) -> None:
        if self.top_n is not None:
            _check_number("top_n", self.top_n, Integral, 1, None)
        if self.min_score is not None:
            _check_number("min_score", self.min_score, Real, 0, 1)
        _check_number("min_words", self.min_words, Integral, 1, MAX_WORDS)
        _check_number("max_words", self.max_words, Integral, self.min_words, MAX_WORDS)
        _check_number("diversity", self.diversity, Real, 0, 1)
        _check_number("related", self.related, Integral, 0, None)
        for name in ("stop_phrases", "focus_terms", "vocabulary"):
            phrases = getattr(self, name)
            if phrases is not None or name != "vocabulary":
                check_phrases(name, phrases)
                # A copy, since the caller may mutate the list later.
                object.__setattr__(self, name, tuple(phrases))
        if self.vocabulary == ():
            raise ValueError("vocabulary is empty. Give at least one phrase, or leave it out.")

    def apply_overrides(self, overrides: Mapping[str, Any], specific: Sequence[str]) -> "Controls":
        """Returns a copy with `overrides`, which may set the common and `specific` controls."""
        allowed = [field.name for field in fields(self) if field.name not in _COMPONENTS]
        allowed += specific
        for name in overrides:
            if name not in allowed:
                hint = f" It is for {_COMPONENTS[name]}." if name in _COMPONENTS else ""
                raise ValueError(
                    f"{name!r} cannot be set for a call of this component.{hint} "
                    f"These can: {', '.join(allowed)}."
                )
        return replace(self, **overrides)


def check_phrases(name: str, value: Any) -> None:
    if not isinstance(value, list | tuple) or not all(isinstance(item, str) for item in value):
        raise ValueError(f"{name} must be a list of strings, not {value!r:.80}.")


def check_choice(name: str, value: Any, choices: Sequence[Any]) -> None:
    if not any(value == choice and type(value) is type(choice) for choice in choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def _check_number(name: str, value: Any, kind: type, low: int, high: int | None) -> None:
    number: Any = value if isinstance(value, kind) and not isinstance(value, bool) else None
    if number is None or not low <= number <= (number if high is None else high):
        noun = "a whole number" if kind is Integral else "a number"
        allowed = f"of at least {low}" if high is None else f"from {low} to {high}"
        raise ValueError(f"{name} must be {noun} {allowed}, not {value!r}.")
