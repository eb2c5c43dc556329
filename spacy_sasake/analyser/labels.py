"""Collects the label inventories of annotated Docs."""

from collections.abc import Iterable

import numpy as np
from spacy.tokens import Doc

from ..annotations.semantics import read_graph_columns, read_role_columns

# A span group of the tokens that a corpus never considered as predicates.
UNKNOWN_PREDICATES = "unknown_predicates"


def collect_labels(docs: Iterable[Doc]) -> dict[str, list[str]]:
    labels: dict[str, set[str]] = {kind: set() for kind in ("tag", "pos", "dep", "graph", "role")}
    for doc in docs:
        for kind in ("tag", "pos", "dep"):
            ids = np.unique(doc.to_array(kind.upper())).tolist()
            labels[kind].update(doc.vocab.strings[label] for label in ids if label)
        for kind, columns in (("graph", read_graph_columns(doc)), ("role", read_role_columns(doc))):
            labels[kind].update(columns.labels if columns else ())
    return {kind: sorted(values) for kind, values in labels.items()}
