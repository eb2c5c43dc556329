"""Keyphrases from research papers, as spaCy components."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import wrapt

import spacy_sasake_plugin  # noqa: F401 (records the process ID before any fork)

if TYPE_CHECKING:
    from .jobs.batch_extractor import BatchExtractor
    from .lang.english_check import NotEnglishWarning
    from .pipeline.loading import load
    from .survey.sources import topics
    from .writers.rendering import render

__all__ = ["BatchExtractor", "NotEnglishWarning", "load", "render", "topics"]
_MODULES = {
    "BatchExtractor": ".jobs.batch_extractor",
    "NotEnglishWarning": ".lang.english_check",
    "load": ".pipeline.loading",
    "render": ".writers.rendering",
    "topics": ".survey.sources",
}


def __getattr__(name: str) -> Any:
    # The public names load on first use, because importing spaCy takes seconds.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)


# Registers the `._` extensions now if spaCy is loaded, and otherwise when it is imported.
wrapt.register_post_import_hook(lambda _: import_module(".annotations", __name__), "spacy")
