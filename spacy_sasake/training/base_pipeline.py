"""Annotates training data with the pipeline that will run before the tagger."""

from collections.abc import Sequence
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from ..pipeline.loading import COMPONENTS, load_analyser_pipeline
from .corpus_readers import copy_missing_annotations, copy_tokens

# The annotations that the tagger reads, or that a listener in the base pipeline does.
_READ_ATTRIBUTES = frozenset(
    [
        *("token.tag", "token.pos", "token.dep", "token.is_sent_start", "doc._.semantic_graph"),
        *("doc.tensor", "doc._.trf_data"),
    ]
)
_BATCH_SIZE = 64


def load_base_pipeline(base: str | None, analyser: Path | None) -> Language:
    """Loads `base` without its extractors, or else an English pipeline of `analyser`."""
    if not base:
        pretrained = str(analyser) if analyser else True
        return load_analyser_pipeline("semantic_roles", pretrained=pretrained)
    nlp = spacy.load(base)
    for name in list_extractors(nlp):
        nlp.remove_pipe(name)
    return nlp


def list_extractors(nlp: Language) -> list[str]:
    return [name for name in nlp.component_names if nlp.get_pipe_meta(name).factory in COMPONENTS]


def annotate_texts(nlp: Language, texts: Sequence[str]) -> list[Doc]:
    """Runs the components of `nlp` that the tagger depends on."""
    return list(nlp.pipe(texts, batch_size=_BATCH_SIZE, disable=_list_unread_components(nlp)))


def complete_docs(nlp: Language, docs: Sequence[Doc]) -> None:
    """Adds the layers that `docs` lack from `nlp`, and keeps their tokens, sentences and parse."""
    retokenizers = [name for name in nlp.pipe_names if nlp.get_pipe_meta(name).retokenizes]
    disabled = [*_list_unread_components(nlp), *retokenizers]
    copies = nlp.pipe(map(copy_tokens, docs), batch_size=_BATCH_SIZE, disable=disabled)
    for doc, annotated in zip(docs, copies, strict=True):
        copy_missing_annotations(annotated, doc)


def _list_unread_components(nlp: Language) -> list[str]:
    """A component that declares no `assigns` may set anything, so it counts as read."""
    required, unread = set(_READ_ATTRIBUTES), []
    for name in reversed(nlp.pipe_names):
        meta = nlp.get_pipe_meta(name)
        if meta.assigns and required.isdisjoint(meta.assigns) and not meta.retokenizes:
            unread.append(name)
        else:
            required.update(meta.requires)
    return unread
