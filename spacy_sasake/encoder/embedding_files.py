"""The directory that an encoder's `embeddings` setting names: a vocabulary and initial vectors."""

from pathlib import Path

import numpy as np
import safetensors.numpy
import srsly

from ..annotations.array_types import Array


def write_embeddings(directory: Path, pieces: list[str], vectors: Array | None) -> None:
    """`vectors` has one row for each of `pieces`, and is stored as float16."""
    directory.mkdir(parents=True, exist_ok=True)
    srsly.write_json(directory / "pieces.json", pieces)
    arrays = {} if vectors is None else {"vectors": np.ascontiguousarray(vectors, np.float16)}
    safetensors.numpy.save_file(arrays, directory / "vectors.safetensors")


def read_embeddings(directory: Path) -> tuple[list[str], Array | None]:
    vectors = safetensors.numpy.load_file(directory / "vectors.safetensors").get("vectors")
    return srsly.read_json(directory / "pieces.json"), vectors
