"""Assembles trained components into one pipeline, or into the package's weight files."""

from itertools import chain
from pathlib import Path
from typing import Any

import spacy
import torch

from ..pipeline.annotator import Annotator, load_analyser_model
from ..pipeline.loading import load_analyser_pipeline
from ..runtime.count_table import CountTable
from ..runtime.weights import INT8_SCALE
from .base_pipeline import load_base_pipeline
from .datasets import convert_to_paper, iter_unique_docs, iter_unique_papers
from .ranker_exponents import fit_exponents, fit_other_exponents, sample_other_papers, sample_papers
from .related_keywords import train_suggester


def assemble_pipeline(
    tagger: Path, data: Path, output: Path, analyser: Path | None, base: str | None, spans_key: str
) -> None:
    """Saves `base` or else `analyser`, then `tagger` with a suggester trained on `data`."""
    nlp, trained = load_base_pipeline(base, analyser), spacy.load(tagger)
    if nlp.lang != trained.lang:
        raise ValueError(
            f"The language of {tagger} is {trained.lang!r}, and that of the base pipeline is "
            f"{nlp.lang!r}. Set --vars.base to the pipeline that prepared the corpus."
        )
    config = {**trained.config.interpolate()["components"]["sasake_tagger"], "spans_key": spans_key}
    component: Any = nlp.add_pipe(config.pop("factory"), config=config)
    component.from_bytes(trained.get_pipe("sasake_tagger").to_bytes())  # type: ignore[attr-defined]
    if analyser:
        component.annotator = Annotator(load_analyser_model(str(analyser)).to_parts())
    if len(component.corpus_statistics.paper_index):
        docs = iter_unique_docs(data, "train", nlp.vocab, spans_key)
        papers = iter_unique_papers(data, "train", nlp.vocab.lang)
        papers = chain(papers, map(convert_to_paper, docs))
        component.suggester = train_suggester(component.corpus_statistics, papers, nlp)
    output.parent.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(output)


def bundle_weights(pipeline: Path, data: Path, corpus: Path, output: Path) -> None:
    """Writes the model files of `pipeline`, and of a ranker fitted to `data` and `corpus`."""
    nlp = spacy.load(pipeline)
    components: list[Any] = [component for _, component in nlp.pipeline]
    for component in components:
        _round_weights(component)
    ranker: Any = spacy.blank("en").add_pipe("semantic_rank")
    ranker.ensure_loaded()
    ranker.frequencies = CountTable.from_bytes((corpus / "frequencies").read_bytes())
    analyser = load_analyser_pipeline("semantic_graph", pretrained=str(pipeline))
    papers, previous = sample_papers(data), ranker.cfg["powers"]
    ranker.cfg["powers"] = fit_exponents(papers, ranker.frequencies, previous, analyser)
    if papers := sample_other_papers(data):
        ranker.cfg["powers"] = fit_other_exponents(papers, ranker.cfg["powers"])
    output.mkdir(parents=True, exist_ok=True)
    for component in [*components, ranker]:
        (output / component.factory_name).write_bytes(component.to_bytes(exclude=["analyser"]))


def _round_weights(component: Any) -> None:
    """Rounds the weights to float16 and large embedding tables to int8, for compact storage."""
    for network in component.model.networks:
        for layer in network.module.half().float().modules():
            if isinstance(layer, torch.nn.Embedding) and layer.num_embeddings > 1000:
                quantized = (layer.weight.data / INT8_SCALE).round().clamp(-128, 127)
                layer.weight.data = quantized * INT8_SCALE
        network.mark_weights_changed()
