"""The methods that inference calls on each kind of network, with example inputs for the export.

Only shapes and dtypes matter. Each variable size exceeds 1, which `torch.export` would specialise.
"""

from typing import Any

import numpy as np

from ..runtime.inputs import (
    Edges,
    Frames,
    Mentions,
    Proposals,
    Segments,
    WordInputs,
    WordTypeInputs,
)
from ..runtime.sequence_packing import Floats, Indices, PackedSequences
from .phrase_head import N_MARGINAL_FEATURES

_WORDS, _ITEMS, _GROUPS = 13, 7, 3


def build_example_inputs(kind: str, module: Any, arguments: dict[str, Any]) -> dict[str, Any]:
    """Each method's inputs, by the method's name. `arguments` are those of `module`."""
    packing = PackedSequences(_make_indices(11, 2), _make_indices(11, 2), _make_indices(_WORDS))
    if kind == "encoder":
        pieces = _make_indices(_WORDS), _make_indices(_WORDS)
        type_inputs = WordTypeInputs(*pieces, _make_indices(_ITEMS), _make_indices(_ITEMS, 3))
        segments = Segments._make([*(_make_indices(_WORDS) for _ in range(3)), packing])
        types = _make_floats(_ITEMS, module.encoder.type_width)
        return {"encoder.embed_types": (type_inputs,), "encoder": (types, segments)}
    vectors = _make_floats(_WORDS, arguments["input_width"])
    if kind == "labeller":
        return {"forward": (vectors,)}
    if kind == "tagger":
        return _build_tagger_inputs(module, arguments, vectors, packing)
    frames = Frames(_make_indices(_GROUPS), _make_indices(_WORDS), _make_indices(_WORDS), packing)
    return {
        "score_sentence_starts": (vectors,),
        "score_syntax": (vectors, packing),
        "score_tree_labels": (vectors, _make_indices(_WORDS)),
        "graph": (vectors, packing),
        "graph.score_labels": (vectors, _make_indices(_ITEMS), _make_indices(_ITEMS)),
        "predict_arguments": (vectors, frames),
    }


def _build_tagger_inputs(
    module: Any, arguments: dict[str, Any], vectors: Floats, packing: PackedSequences
) -> dict[str, Any]:
    feature_counts = {name: len(names) for name, names in arguments["features"].items()}
    edges = Edges._make(_make_indices(_ITEMS) for _ in Edges._fields)
    features = _make_floats(_WORDS, feature_counts["word"])
    word_inputs = WordInputs(edges, edges, packing, _make_indices(_WORDS), features)
    inputs = {"forward": (vectors, word_inputs)}
    if not (proposal_count := arguments["n_proposals"]):
        return inputs
    mentions = Mentions(
        starts=_make_indices(_ITEMS),
        lengths=_make_indices(_ITEMS),
        slots=_make_indices(_ITEMS),
        features=_make_floats(_ITEMS, feature_counts["mention"] + 1),
        words=_make_indices(_WORDS),
        mention_ids=_make_indices(_WORDS),
    )
    shape = _GROUPS, proposal_count
    proposals = Proposals(
        features=_make_floats(*shape, feature_counts["phrase"] + N_MARGINAL_FEATURES + 1),
        mention_counts=_make_indices(_GROUPS * proposal_count),
        overlaps=_make_floats(*shape, proposal_count),
        padding_mask=_make_floats(*shape),
        mentions=mentions,
        word_passage_ids=_make_indices(_WORDS),
        passage_lengths=_make_indices(_GROUPS),
    )
    phrase_features = _make_floats(_ITEMS, feature_counts["phrase"])
    return inputs | {
        "screen_phrases": (phrase_features, _make_floats(_ITEMS, N_MARGINAL_FEATURES)),
        "phrase_head": (_make_floats(_WORDS, module.phrase_head.passage.in_features), proposals),
    }


def _make_indices(*shape: int) -> Indices:
    return np.zeros(shape, np.int64)


def _make_floats(*shape: int) -> Floats:
    return np.zeros(shape, np.float32)
