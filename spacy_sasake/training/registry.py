"""Entry points for the readers and the callback of training configs."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from spacy.language import Language
from spacy.training import Example

Reader = Callable[[Language], Iterable[Example]]


def create_shuffled_reader(
    path: str, annotated: bool, weights: dict[str, float] | None = None
) -> Reader:
    """`weights` maps subdirectories to their shares of the examples."""
    from .corpus_readers import ShuffledCorpus

    return ShuffledCorpus(Path(path), annotated=annotated, weights=weights)


def create_ordered_reader(path: str, annotated: bool) -> Reader:
    from .corpus_readers import iter_ordered_examples

    return partial(iter_ordered_examples, path, annotated=annotated)


def create_calibration_callback(path: str) -> Callable[[Language], Language]:
    """For `before_to_disk`: fits the tagger's calibration to the Docs in the directory `path`."""
    from .calibration import calibrate_on_corpus

    return partial(calibrate_on_corpus, path=path)
