"""Tags and the dependency parse as one (tokens, 5) int64 array for each Doc."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any

import numpy as np
from spacy import attrs
from spacy.strings import get_string_id
from spacy.tokens import Doc

from .array_types import Array

# The columns of a syntax array, which has a row for each token. Labels are spaCy's string
# ids, heads are relative, and both are viewed as int64.
TAG, POS, HEAD, DEP, SENT_START = range(5)
_ATTRS = [attrs.TAG, attrs.POS, attrs.HEAD, attrs.DEP, attrs.SENT_START]


def read_syntax(doc: Doc) -> Array:
    return doc.to_array(_ATTRS).view(np.int64)


def write_missing_syntax(doc: Doc, syntax: Array) -> None:
    """Copies the tags, parts of speech and parse from `syntax`, each unless `doc` has any."""
    layers = {"TAG": [TAG], "POS": [POS], "DEP": [HEAD, DEP]}
    columns = [c for name in layers if not doc.has_annotation(name) for c in layers[name]]
    if columns:
        values: Any = syntax[:, columns].view(np.uint64)
        doc.from_array([_ATTRS[c] for c in columns], values)


def get_label_ids(labels: Collection[str]) -> Array:
    """Returns spaCy's string IDs of `labels` as int64, the dtype of a syntax array."""
    return _build_label_table(tuple(labels))[0]


def get_label_indices(ids: Array, labels: Collection[str]) -> Array:
    """Returns the index in `labels` of each of `ids`, or -1."""
    if not labels:
        return np.full(len(ids), -1)
    known, order, ascending = _build_label_table(tuple(labels))
    indices = order.take(ascending.searchsorted(ids), mode="clip")
    return np.where(known[indices] == ids, indices, -1)


@lru_cache(64)
def _build_label_table(labels: tuple[str, ...]) -> tuple[Array, Array, Array]:
    ids = np.array([get_string_id(label) for label in labels], dtype=np.uint64).view(np.int64)
    return ids, ids.argsort(), np.sort(ids)
