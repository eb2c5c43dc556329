"""Converts the parts of model files of formats 1 and 2 to those of the current format.

Neither format has ONNX graphs: `Network.from_parts` looks them up by architecture.
"""

from typing import Any

import numpy as np
import safetensors.numpy
import srsly

from ..runtime.bit_packing import decode_deltas, unpack_arrays
from ..runtime.count_table import CountTable
from ..tagger.paper_index import IndexSettings, PaperIndex
from ..tagger.paper_terms import RaggedArray

_POSITIONS = ("alone", "starting", "ending")
_FEATURES = {
    "word": [
        *("repeats", "first position", "first in title", "is first", "position", "in title"),
        "starts sentence",
        *(
            f"{name} {position}"
            for position in _POSITIONS
            for name in ("keyness", "papers", "present keyword", "mentions", "in title")
        ),
        *(f"votes {position}" for position in _POSITIONS),
        *("stem repeats", "stem in title"),
    ],
    "mention": [
        *("noun phrase", "open left", "open right", "in title", "position", "capitalised"),
        "inner capitals",
    ],
    "phrase": [
        *("keyness", "papers", "present keyword", "absent keyword", "present share"),
        *("absent share", "title share", "unseen", "mentions", "once", "first position"),
        *("first place", "last place", "in title", "in first sentence", "passage length"),
        *("1 words", "2 words", "3 words", "4 words", "tokens", "noun phrase", "open left"),
        *("open right", "capitalised", "inner capitals", "whole mentions", "extended left"),
        *("extended right", "is acronym", "acronym mentions", "long form keyness"),
        *("acronym keyness", "acronym in title", "first word repeats", "last word repeats"),
        *("words in title", "familiar field", "best rival", "all rivals", "votes"),
        *("nearest vote", "close votes", "voters of 32", "voters", "nearest paper", "ninth paper"),
        *("family mentions", "family keyness", "stems in title", "stem repeats"),
    ],
}
_TAGGER_SETTINGS = {
    "calibration": {"slope": 0.85, "shift": -0.08, "min_ungrammatical": 0.12, "expected_misses": 1},
    "passages": {
        "max_abstract_words": 520,
        "passage_words": 220,
        "min_abstract_words": 520,
        "opening_weight": 0.8,
        "mean_weight": 1.0,
        "best_weight": 0.1,
        "merge_weights": None,
    },
}
_INDEX_SETTINGS = IndexSettings(
    term_bits=16,
    terms_a_paper=12,
    terms_a_query=32,
    max_postings=2**40,
    max_share=0.15,
    always_rare=50,
    n_neighbours=128,
    min_similarity=0.03,
)
_RENAMED_WEIGHTS = {
    "spans.crf.": "crf.",
    **{
        f"phrase_head.{part}": f"phrase_head.layers.0.{part}"
        for part in ("query_key_value", "overlap_bias", "rest")
    },
}
_EXPONENTS = {
    "pagerank": (0.40, 0.40),
    "mentions": (0.25, 0.38),
    "whole mentions": (0.55, 0.53),
    "first position": (-0.09, -0.13),
    "in title": (0.37, 0.51),
    "one word": (-0.01, -1.04),
    "three words": (-0.01, -0.11),
    "more words": (-0.39, -0.50),
    "cut on the left": (-0.45, -0.48),
    "generic modifier": (-1.00, -1.64),
    "never whole on the right": (-0.54, -0.39),
    "has an acronym": (1.04, 1.25),
    "papers, one word": (-0.15, 0.00),
    "papers, more words": (0.07, 0.00),
    "topicality": (0.54, 0.00),
    "first word's topicality": (0.26, 0.00),
    "first word's papers": (-0.04, 0.00),
    "last word's topicality": (0.28, 0.00),
}


def migrate_format_2(parts: dict[str, Any]) -> dict[str, Any]:
    """Repacks a tagger's paper index, which format 2 compressed as a single block.

    Its passages stay merged by their three stored weights alone.
    """
    if "memory" in parts:
        parts["settings"]["passages"]["merge_weights"] = None
        papers = parts["memory"]["papers"]
        arrays = unpack_arrays(papers["arrays"])
        keywords = decode_deltas(arrays["keys"]).take(arrays["keywords"])
        parts["memory"]["papers"] = PaperIndex(
            IndexSettings(**papers["settings"]),
            arrays["frequencies"].astype(np.int64),
            RaggedArray(decode_deltas(arrays["postings"]), arrays["n_postings"].astype(np.int64)),
            RaggedArray(keywords, arrays["n_keywords"].astype(np.int64)),
        ).to_parts()
    return parts


def migrate_format_1(kind: str, stored: dict[str, Any]) -> dict[str, Any]:
    """Adds the settings that format 1 kept in its release's code."""
    parts: dict[str, Any] = {"kind": kind, "normal_form": 1}
    if kind != "semantic_parser":
        parts["analyser"] = stored["analyser"] and _migrate_model(stored["analyser"]["model"])
    if kind == "semantic_rank":
        frequencies = stored["frequencies"] and _migrate_counts(stored["frequencies"])
        return parts | {"settings": {"powers": _EXPONENTS}, "frequencies": frequencies}
    parts["model"] = _migrate_model(stored["model"])
    if kind == "semantic_parser":
        return parts
    if head := parts["model"]["head"]:
        _migrate_tagger_head(head)
    memory = {
        "counts": _migrate_counts(stored["counts"]),
        "papers": _migrate_index(stored["papers"]),
    }
    return parts | {"settings": _TAGGER_SETTINGS, "memory": memory, "suggester": None}


def _migrate_model(data: bytes) -> dict[str, Any]:
    """Splits thinc's serialized model, which lists the head and then the `tok2vec` layers."""
    tree = srsly.msgpack_loads(data)
    head = _load_network(tree["shims"][0][0])
    if tree["nodes"][1]["name"] == "sasake_encoder":
        return {"head": head, "encoder": _load_network(tree["shims"][1][0])}
    layers = {name: per_node[1:] for name, per_node in tree.items()}
    for node in layers["nodes"]:
        node["index"] -= 1
        node["refs"] = {name: index and index - 1 for name, index in node["refs"].items()}
    return {"head": head, "tok2vec": {"config": None, "weights": srsly.msgpack_dumps(layers)}}


def _load_network(data: bytes) -> dict[str, Any] | None:
    return srsly.msgpack_loads(data) if data else None


def _migrate_tagger_head(head: dict[str, Any]) -> None:
    head["architecture"] |= {"phrase_depth": 1, "phrase_skip": False}
    head["from_data"] = {**head["from_data"], "features": _FEATURES}
    del head["from_data"]["n_features"]
    weights = safetensors.numpy.load(head["weights"])
    for old, new in _RENAMED_WEIGHTS.items():
        weights = {name.replace(old, new): array for name, array in weights.items()}
    head["weights"] = safetensors.numpy.save(weights)


def _migrate_counts(data: bytes) -> bytes:
    return CountTable(**safetensors.numpy.load(data)).to_bytes()


def _migrate_index(data: bytes) -> dict[str, Any]:
    """Inverts the stored paper-to-terms lists into term-to-papers postings."""
    stored, term_count = safetensors.numpy.load(data), 2**_INDEX_SETTINGS.term_bits
    papers = RaggedArray(stored["terms"], stored["n_terms"]).row_ids
    postings, _ = RaggedArray.from_unique_pairs(papers, stored["terms"], term_count)
    frequencies = np.pad(stored["frequencies"], (0, term_count - len(stored["frequencies"])))
    keywords = RaggedArray(stored["keywords"], stored["n_keywords"])
    return PaperIndex(_INDEX_SETTINGS, frequencies, postings, keywords).to_parts()
