"""Registers the public `._` attributes."""

import warnings
from collections.abc import Callable
from typing import Any

from spacy.tokens import Doc, Span

from . import key_sentences, keyphrases, semantics

_EXTENSIONS: list[tuple[Any, str, Callable[..., Any], Callable[..., Any] | None]] = [
    (Doc, "keyphrases", keyphrases.get_keyphrases, keyphrases.set_keyphrases),
    (Doc, "keyphrase_records", keyphrases.get_keyphrase_records, None),
    (Doc, "related_keyphrases", keyphrases.get_related_keyphrases, None),
    (Doc, "key_sentences", key_sentences.get_key_sentences, None),
    (Doc, semantics.GRAPH_KEY, semantics.get_graph, semantics.set_graph),
    (Doc, semantics.ROLES_KEY, semantics.get_roles, semantics.set_roles),
    (Span, "keyphrase_key", keyphrases.get_keyphrase_key, None),
    (Span, "keyphrase_score", keyphrases.get_keyphrase_score, None),
    (Span, "keyphrase_mentions", keyphrases.get_keyphrase_mentions, None),
]


def register_extensions() -> list[str]:
    """Registers the free names, and returns those that the program has defined itself."""
    conflicts = []
    for target, name, getter, setter in _EXTENSIONS:
        if not target.has_extension(name):
            target.set_extension(name, getter=getter, setter=setter)
        elif getter not in target.get_extension(name):
            conflicts.append(f"{target.__name__.lower()}._.{name}")
    return conflicts


def warn_about_conflicts() -> None:
    if conflicts := " and ".join(register_extensions()):
        warnings.warn(
            f"This program has its own {conflicts}, which spacy-sasake does not replace. "
            "A component's keyphrases are also in doc.spans, under the component's name.",
            stacklevel=1,
        )
