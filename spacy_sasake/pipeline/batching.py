"""Feeds a stream of Docs to a component in batches of bounded size."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from spacy.tokens import Doc

from ..spacy_patches import patch_make_doc
from .tokenizer_guard import tokenize_slow_text

# Every component imports this module, whether it is built, sourced or unpickled.
patch_make_doc(tokenize_slow_text)

# Large enough for efficient matrix products, and small enough for the CPU cache.
_MAX_BATCH_TOKENS = 12_000


def annotate_stream(
    component: Any, stream: Iterable[Doc], batch_size: int, predict: Callable[[list[Doc]], Any]
) -> Iterator[Doc]:
    """Yields the Docs in order, after `component` has stored the output of `predict` on them."""
    for docs in _iter_batches(stream, batch_size):
        # Neighbouring Docs of similar length need less padding.
        sorted_docs = sorted(docs, key=len)
        try:
            component.set_annotations(sorted_docs, predict(sorted_docs))
        except Exception as error:
            component.get_error_handler()(component.name, component, docs, error)
        else:
            yield from docs


def _iter_batches(stream: Iterable[Doc], max_docs: int) -> Iterator[list[Doc]]:
    batch: list[Doc] = []
    token_count = 0
    for doc in stream:
        batch.append(doc)
        token_count += len(doc)
        if len(batch) >= max_docs or token_count >= _MAX_BATCH_TOKENS:
            yield batch
            batch, token_count = [], 0
    if batch:
        yield batch
