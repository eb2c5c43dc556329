"""Trains a pipeline's tagger on a user's own papers or annotated Docs."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed, minibatch

from ..annotations.keyphrases import GOLD_SPANS_KEY
from ..phrases.gold import mark_keywords
from ..pipeline.loading import load
from ..pipeline.trainable import has_words
from ..pipeline.training_data import LANGUAGE_SAMPLE_SIZE, GoldSummary, check_english
from ..readers.papers import Paper, build_paper_text
from .base_pipeline import annotate_texts, complete_docs, list_extractors
from .calibration import calibrate_tagger
from .corpus_readers import build_example, run_listened_components
from .driver import train_rounds
from .optimizer import Optimizer

_BATCH_SIZE = 16
# The epoch counts and `Optimizer` settings for pretrained weights, and for random ones.
_EPOCHS, _SETTINGS = 6, {"learn_rate": 0.001}
_NEW_EPOCHS, _NEW_SETTINGS = 3, {"learn_rate": 0.002, "L2": 0.05, "muon": True}
# By default, a small corpus gets enough epochs for this many steps if any weights are random.
_MIN_STEPS = 60
_METRICS = {"present_f_at_5": "present F1@5", "present_f_at_m": "F1@M", "labelled_f": "labelled F1"}


def load_tagger_pipeline(model: str | None) -> Language:
    """Loads `model` with one extractor: its tagger, else the bundled one, else an untrained one."""
    if model is None:
        return load("sasake_tagger")
    nlp = spacy.load(model)
    tagger_name = _find_tagger_name(nlp)
    for name in set(list_extractors(nlp)) - {tagger_name}:
        nlp.remove_pipe(name)
    if tagger_name is None:
        nlp.add_pipe("sasake_tagger", config={"pretrained": nlp.lang == "en"})
    return nlp


def finetune_tagger(
    nlp: Language,
    train: Sequence[Paper | Doc],
    dev: Sequence[Paper | Doc],
    *,
    epochs: int | None,
    spans_key: str,
    log_progress: Callable[[str], None],
    on_best: Callable[[], None],
) -> None:
    """Trains on `train`, and leaves `nlp` with the weights, initial or new, best on `dev`.

    The Docs have their gold under `GOLD_SPANS_KEY`, and the saved config gets `spans_key`.
    `on_best` is called after each epoch that improves the dev score.
    """
    fix_random_seed(0)
    tagger: Any = nlp.get_pipe(_find_tagger_name(nlp) or "")
    tagger.ensure_loaded()
    tagger.spans_key, nlp.get_pipe_config(tagger.name)["spans_key"] = GOLD_SPANS_KEY, spans_key
    examples = _build_examples(nlp, train, "Training", log_progress)
    dev_examples = _build_examples(nlp, dev, "Dev", log_progress)
    run_listened_components(nlp, tagger.name, [*examples, *dev_examples])

    def evaluate_dev(label: str) -> float:
        list(tagger.pipe(example.predicted for example in dev_examples))
        scores = tagger.score(dev_examples)
        names = [name for name in _METRICS if name != "labelled_f" or tagger.labels]
        values = (f"{_METRICS[name]} {100 * (scores[name] or 0):.1f}" for name in names)
        log_progress(f"{label}: dev {', '.join(values)}")
        return scores[names[-1]] or 0.0

    def iter_epochs() -> Iterator[list[list[Example]]]:
        for _ in range(epoch_count):
            random.shuffle(examples)
            yield list(filter(has_words, minibatch(examples, _BATCH_SIZE)))

    def train_examples(batch: list[Example], learn_rate_factor: float) -> float:
        return optimizer.train_batch(tagger.build_training_batch(batch), learn_rate_factor)

    is_new, labeller = not tagger.model.weights_id, tagger.model.labeller
    if is_new:
        tagger.initialize(lambda: examples)
    else:
        tagger.set_labels(GoldSummary((eg.y for eg in examples), GOLD_SPANS_KEY).labels["span"])
    has_random_weights = is_new or tagger.model.labeller not in (None, labeller)
    best = -1.0, b""
    if not has_random_weights:
        best = evaluate_dev("Before"), tagger.to_bytes(exclude=["analyser"])
    if not is_new:
        tagger.update_corpus_statistics(examples)
    optimizer = Optimizer(tagger, **(_NEW_SETTINGS if is_new else _SETTINGS))  # type: ignore[arg-type]
    batch_count = -(-len(examples) // _BATCH_SIZE)
    min_epochs = -(-_MIN_STEPS // batch_count) if has_random_weights else 0
    epoch_count = epochs or max(_NEW_EPOCHS if is_new else _EPOCHS, min_epochs)
    schedule: Any = {"round_count": epoch_count, "step_count": epoch_count * batch_count}
    for epoch, _ in enumerate(train_rounds(train_examples, iter_epochs(), **schedule), 1):
        if (score := evaluate_dev(f"Epoch {epoch}")) > best[0]:
            best = score, tagger.to_bytes(exclude=["analyser"])
            on_best()
    annotator = tagger.annotator
    tagger.from_bytes(best[1]).annotator = annotator
    if is_new:
        calibrate_tagger(tagger, dev_examples)
    evaluate_dev("After")


def _find_tagger_name(nlp: Language) -> str | None:
    names = (name for name in nlp.pipe_names[::-1] if nlp.pipe_factories[name] == "sasake_tagger")
    return next(names, None)


def _build_examples(
    nlp: Language, items: Sequence[Paper | Doc], name: str, log_progress: Callable[[str], None]
) -> list[Example]:
    if nlp.lang == "en":
        sample = items[:: -(-len(items) // LANGUAGE_SAMPLE_SIZE)]
        check_english(
            [i if isinstance(i, Doc) else nlp.make_doc(build_paper_text(i)) for i in sample],
            f"the {name.lower()} set",
            "Name a pipeline for their language, as in --model fr_core_news_md.",
        )
    if docs := [item for item in items if isinstance(item, Doc)]:
        complete_docs(nlp, docs)
        log_progress(f"{name} set: {GoldSummary(docs, GOLD_SPANS_KEY)}")
    if papers := [item for item in items if isinstance(item, Paper)]:
        paper_docs = annotate_texts(nlp, list(map(build_paper_text, papers)))
        keywords = (paper.keywords for paper in papers)
        found_count = sum(map(mark_keywords, minibatch(paper_docs, 64), minibatch(keywords, 64)))
        total = sum(len(paper.keywords) for paper in papers)
        log_progress(
            f"{name} set: {len(papers)} papers, {found_count} of {total} keywords found in the text"
        )
        docs += paper_docs
    if not any(len(doc.spans[GOLD_SPANS_KEY]) for doc in docs):
        raise ValueError(f"No keyword of the {name.lower()} papers occurs in its paper's text.")
    return [build_example(doc, annotated=True) for doc in docs]
