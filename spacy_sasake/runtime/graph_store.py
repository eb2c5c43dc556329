"""Exported ONNX graphs, which refer to weights by name and so serve any of one architecture."""

import hashlib
import json
from pathlib import Path
from typing import Any, TypedDict

import srsly

# Increment this when an exported method changes its inputs, outputs or computation. Graphs in
# older model files then no longer match their key, and are ignored.
GRAPH_VERSION = 1
# One file for each architecture that a release has bundled, for model files without graphs.
BUNDLED_GRAPHS = Path(__file__).parent / "graphs"


class MethodGraph(TypedDict):
    """One method of a network."""

    model: bytes  # a zlib-compressed ONNX ModelProto, without the initializers in `weights`
    weights: list[str]


class NetworkGraphs(TypedDict):
    key: str
    methods: dict[str, MethodGraph]


def compute_graph_key(kind: str, architecture: dict[str, Any], from_data: dict[str, Any]) -> str:
    """Identifies all that a graph depends on, which excludes the counts of pieces and labels."""
    feature_counts = {name: len(names) for name, names in from_data.get("features", {}).items()}
    # Format 1 omits flags that were added later, and whose default is false.
    settings = {name: value for name, value in architecture.items() if value is not False}
    values = [GRAPH_VERSION, settings, from_data.get("input_width"), feature_counts]
    return f"{kind}-{hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]}"


def read_bundled_graphs(key: str) -> NetworkGraphs | None:
    path = BUNDLED_GRAPHS / key
    return srsly.msgpack_loads(path.read_bytes()) if path.is_file() else None


def write_bundled_graphs(graphs: NetworkGraphs) -> None:
    (BUNDLED_GRAPHS / graphs["key"]).write_bytes(srsly.msgpack_dumps(graphs))
