"""Converts model files of any format into the weights that the package bundles."""

from pathlib import Path
from typing import Any

import spacy

from ..runtime.graph_store import write_bundled_graphs
from .model_file import BUNDLED_WEIGHTS_DIRECTORY


def install_weights(path: Path) -> None:
    """Replaces the bundled file of the component named `path.name`, and bundles its graphs.

    The graphs of earlier architectures stay, since users' files of formats 1 and 2 need them.
    """
    component: Any = spacy.blank("en").add_pipe(path.name)
    component.from_bytes(path.read_bytes())
    (BUNDLED_WEIGHTS_DIRECTORY / path.name).write_bytes(component.to_bytes(exclude=["analyser"]))
    for network in component.model.networks if hasattr(component, "model") else ():
        write_bundled_graphs(network.graphs)
