"""Builds a training config from a base config and variants that override some settings."""

from pathlib import Path

import srsly
from spacy.util import load_config

from ..pipeline.training_data import CORPUS_SUMMARY


def write_config(directory: Path, name: str, output: Path, corpus: Path | None = None) -> None:
    """Writes `output`. The `name` `paper+narrow` merges `variants/narrow.cfg` into `paper.cfg`.

    The config gets the language of the prepared `corpus`, if given.
    """
    base, *variants = name.split("+")
    config = load_config(directory / f"{base}.cfg")
    for variant in variants:
        config = config.merge(load_config(directory / "variants" / f"{variant}.cfg"))
    if corpus:
        config["nlp"]["lang"] = srsly.read_json(corpus / CORPUS_SUMMARY)["language"]
    output.parent.mkdir(parents=True, exist_ok=True)
    config.to_disk(output, interpolate=False)
