"""Assigns DocBin shards to training rounds, deterministically for a given epoch."""

import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from spacy.attrs import ORTH, SENT_START, SPACY
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ..annotations import semantics
from ..annotations.syntax import read_syntax, write_missing_syntax
from .shards import list_shard_paths, read_docs

# Each shard has one source. This many mix the sources and still need little memory.
_SHARDS_PER_ROUND = 16
_DOCS_PER_WEIGHTED_ROUND = 1024


class ShuffledCorpus:
    """Splits an epoch over `path` into rounds, each the shuffled Docs of a few shards.

    With `weights`, each round is a new sample of the subdirectories, in those proportions.
    """

    def __init__(self, path: Path, *, annotated: bool, weights: Mapping[str, float] | None) -> None:
        self.path, self.annotated, self.weights = path, annotated, weights
        self._epoch = 0

    def __call__(self, nlp: Language) -> Iterator[Example]:
        """Yields one epoch, as a spaCy corpus reader."""
        self._epoch += 1
        for shards, seed in self.plan_rounds(self._epoch):
            yield from self.read_examples(shards, seed, nlp.vocab)

    def plan_rounds(self, epoch: int) -> list[tuple[list[Path], str]]:
        """Returns the shards and the seed of each round of `epoch`."""
        # Shard names are digests, so sorted order mixes the sources.
        paths = list_shard_paths(self.path)
        round_count = -(-len(paths) // _SHARDS_PER_ROUND)
        if self.weights:
            return [([], f"{epoch} {index}") for index in range(round_count)]
        rounds = [(paths[index::round_count], paths[index].name) for index in range(round_count)]
        random.Random(epoch).shuffle(rounds)
        return rounds

    def read_examples(self, shards: list[Path], seed: str, vocab: Vocab) -> list[Example]:
        rng = random.Random(seed)
        docs = list(read_docs(shards, vocab))
        for name, share in (self.weights or {}).items():
            paths, size = (
                list_shard_paths(self.path / name),
                round(share * _DOCS_PER_WEIGHTED_ROUND),
            )
            candidates = list(islice(read_docs(rng.sample(paths, len(paths)), vocab), 3 * size))
            docs += rng.sample(candidates, min(size, len(candidates)))
        if not docs:
            raise ValueError(f"The .spacy files in {self.path} hold no Docs.")
        rng.shuffle(docs)
        return [build_example(doc, annotated=self.annotated) for doc in docs]


def iter_ordered_examples(path: str | Path, nlp: Language, *, annotated: bool) -> Iterator[Example]:
    for doc in read_docs(list_shard_paths(path), nlp.vocab):
        yield build_example(doc, annotated=annotated)


def build_example(reference: Doc, *, annotated: bool) -> Example:
    """Returns an Example with the tokens of `reference` and, if `annotated`, its annotations."""
    predicted = copy_tokens(reference, with_sentences=False)
    if annotated:
        copy_missing_annotations(reference, predicted)
    return Example(predicted, reference)


def run_listened_components(nlp: Language, name: str, examples: Sequence[Example]) -> None:
    """Stores on the predicted Docs the output of each component that `name` listens to."""
    component: Any
    for _, component in nlp.pipeline:
        if name in getattr(component, "listening_components", ()):
            list(component.pipe(example.predicted for example in examples))


def copy_tokens(doc: Doc, *, with_sentences: bool = True) -> Doc:
    tokens = doc.to_array([ORTH, SPACY])
    copy = Doc(doc.vocab, tokens[:, 0].tolist(), tokens[:, 1].astype(np.bool_).tolist())
    if with_sentences:
        _copy_sentences(doc, copy)
    return copy


def copy_missing_annotations(source: Doc, target: Doc) -> None:
    """Copies each layer that `target` lacks from `source`, which has the same tokens."""
    write_missing_syntax(target, read_syntax(source))
    if not target.has_annotation("DEP"):
        _copy_sentences(source, target)
    for read_columns in (semantics.read_graph_columns, semantics.read_role_columns):
        if (columns := read_columns(source)) is not None and read_columns(target) is None:
            semantics.write_columns(target, columns)


def _copy_sentences(source: Doc, target: Doc) -> None:
    starts: Any = source.to_array([SENT_START])
    target.from_array([SENT_START], starts)
