"""Initial word-piece vectors: a pretrained encoder's input embeddings, reduced by PCA."""

import re
from pathlib import Path

import numpy as np
import safetensors.torch
import torch

from ..encoder.embedding_files import read_embeddings, write_embeddings
from ..encoder.word_pieces import UNKNOWN_PIECE, PieceVocabulary
from ..runtime.optional_dependencies import import_optional_module

_WIDTH = 128
_STANDARD_DEVIATION = 0.5
# Latin and Greek letters, punctuation and mathematical symbols.
_PIECE_PATTERN = re.compile(r"(##)?[!-~\u00a1-\u00ff\u0370-\u03ff\u2010-\u22ff]+")


def prepare_embeddings(encoder: str, output: Path) -> None:
    """Writes the vectors of `encoder`, an uncased WordPiece model on the Hugging Face Hub."""
    download = import_optional_module("huggingface_hub", "transformers").hf_hub_download
    pieces = Path(download(encoder, "vocab.txt")).read_text(encoding="utf-8").split("\n")
    weights = safetensors.torch.load_file(download(encoder, "model.safetensors"))
    table = next(w for name, w in weights.items() if name.endswith("word_embeddings.weight"))
    kept = [pieces.index(UNKNOWN_PIECE)] + [
        i for i, p in enumerate(pieces) if _PIECE_PATTERN.fullmatch(p) and not re.match(r"\[\w", p)
    ]
    centred = table[kept] - table[kept].mean(0)
    vectors = centred @ torch.linalg.svd(centred, full_matrices=False).Vh[:_WIDTH].T
    # Normalized, since function words, which carry the syntax, have the smallest norms.
    vectors = torch.nn.functional.normalize(vectors) * _WIDTH**0.5 * _STANDARD_DEVIATION
    write_embeddings(output, [pieces[i] for i in kept], vectors.numpy())


def add_word_embeddings(embeddings: Path, vocabulary: Path, output: Path, word_count: int) -> None:
    """Adds up to `word_count` words of `vocabulary`, each as the mean of its pieces' vectors."""
    (pieces, vectors), (frequent, _) = read_embeddings(embeddings), read_embeddings(vocabulary)
    if vectors is not None:
        known, split = set(pieces), PieceVocabulary(pieces, whole_words=False).split_word
        words = [word for word in frequent if word.isalpha() and word not in known][:word_count]
        vectors = np.vstack([vectors, *(vectors[split(word)].mean(0) for word in words)])
        pieces += words
    write_embeddings(output, pieces, vectors)
