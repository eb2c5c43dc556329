"""Threshold-independent scores of the tagging layer."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.util import minibatch

from ..annotations.keyphrases import GOLD_SPANS_KEY
from ..phrases.gold import align_gold_spans, mark_keywords
from ..pipeline.loading import load_pipeline
from ..readers.papers import Paper, build_paper_text
from ..text.batch_words import BatchWords


def score_tags(pipeline: str, papers: Sequence[Paper]) -> dict[str, float]:
    """Returns the average precision and best F1 of all words of `papers`, ranked by probability."""
    nlp = load_pipeline("sasake_tagger", pipeline, {})
    tagger: Any = nlp.remove_pipe("sasake_tagger")[1]
    probabilities, labels = [], []
    for batch in minibatch(papers, 32):
        docs = list(nlp.pipe(map(build_paper_text, batch)))
        mark_keywords(docs, [paper.keywords for paper in batch])
        words = BatchWords(docs)
        probabilities.append(tagger.predict_word_probabilities(words))
        labels.append(np.zeros(len(words), bool))
        starts, ends, _ = align_gold_spans(words, [doc.spans[GOLD_SPANS_KEY] for doc in docs])
        for start, end in zip(starts, ends, strict=True):
            labels[-1][start:end] = True
    ranked = np.concatenate(labels)[np.argsort(-np.concatenate(probabilities), kind="stable")]
    if not ranked.any():
        raise ValueError("No keyword occurs in its paper, so there are no tags to score.")
    hits, sizes = ranked.cumsum(), np.arange(1, len(ranked) + 1)
    return {
        "average precision": float((hits / sizes)[ranked].mean()),
        "best F1": float((2 * hits / (sizes + hits[-1])).max()),
    }
