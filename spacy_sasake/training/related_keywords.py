"""Trains the suggester of related keywords on papers of the tagger's corpus statistics."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import torch
from spacy.language import Language
from spacy.util import minibatch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits

from ..annotations.array_types import Array
from ..phrases.gold import expand_keyword_forms
from ..phrases.normal_forms import get_stemmer_name, hash_phrases
from ..readers.papers import Paper, build_paper_text
from ..runtime.count_table import truncate_hashes
from ..tagger.corpus_statistics import CorpusStatistics
from ..tagger.related_keywords import MIN_PAPERS, KeywordSuggester
from .driver import apply_gradient_step, train_rounds
from .shards import compute_phrase_statistics

_SAMPLE_SIZE, _WIDTH, _STEP_COUNT, _BATCH_SIZE = 16_000, 64, 3000, 4096
# A spelling with fewer capitals is preferred if this share of the papers have it.
_MIN_SPELLING_SHARE = 0.15


def train_suggester(
    corpus: CorpusStatistics, papers: Iterable[Paper], nlp: Language
) -> KeywordSuggester | None:
    """Trains on a reservoir sample of `papers`. Returns None if they share too few keywords."""
    rng = random.Random(0)
    spellings: Counter[str] = Counter()
    sample: list[Paper] = []
    for paper_count, paper in enumerate(papers, 1):
        forms = map(str.split, expand_keyword_forms(paper.keywords))
        spellings.update({" ".join(words).lower(): " ".join(words) for words in forms}.values())
        if paper_count <= _SAMPLE_SIZE:
            sample.append(paper)
        elif (index := rng.randrange(paper_count)) < _SAMPLE_SIZE:
            sample[index] = paper
    if not (keywords := _select_frequent_keywords(spellings)):
        return None
    suggester = KeywordSuggester.from_keywords(keywords, nlp.vocab.lang)
    names, table, labels = _build_examples(suggester, corpus, sample, nlp)
    if not labels.any():
        return None
    suggester.settings["features"] = names
    suggester.weights |= _fit_perceptron(torch.as_tensor(table), torch.as_tensor(labels).float())
    return suggester


def _select_frequent_keywords(spellings: Counter[str]) -> list[str]:
    """Returns keywords by descending frequency, each in its common spelling of fewest capitals."""
    totals: Counter[str] = Counter()
    for spelling, count in spellings.items():
        totals[spelling.lower()] += count
    frequent: dict[str, list[str]] = defaultdict(list)
    for spelling, count in spellings.most_common():
        total = totals[spelling.lower()]
        if total >= MIN_PAPERS and (
            count >= _MIN_SPELLING_SHARE * total or not frequent[spelling.lower()]
        ):
            frequent[spelling.lower()].append(spelling)
    ordered = sorted(frequent, key=totals.__getitem__, reverse=True)
    preferred = (
        min(frequent[key], key=lambda text: sum(map(str.isupper, text))) for key in ordered
    )
    return [keyword for keyword in preferred if any(map(str.isalpha, keyword))]


def _build_examples(
    suggester: KeywordSuggester, corpus: CorpusStatistics, papers: Sequence[Paper], nlp: Language
) -> tuple[list[str], Array, Array]:
    names, tables, labels = [], [], [np.zeros(0, bool)]
    for batch in minibatch(papers, 32):
        passages = compute_phrase_statistics([nlp.make_doc(build_paper_text(p)) for p in batch])
        keywords = [expand_keyword_forms(paper.keywords) for paper in batch]
        shortlists = suggester.build_shortlists(passages, corpus, keywords)
        for gold, (keyword_ids, columns) in zip(keywords, shortlists, strict=True):
            if len(keyword_ids):
                names = list(columns)
                tables.append(np.stack(list(columns.values()), 1, dtype=np.float32))
                forms = truncate_hashes(hash_phrases(gold, get_stemmer_name(nlp.vocab.lang)))
                labels.append(np.isin(suggester.weights["keys"][keyword_ids], forms))
    return names, np.concatenate(tables or [np.zeros((0, 0), np.float32)]), np.concatenate(labels)


def _fit_perceptron(table: torch.Tensor, labels: torch.Tensor) -> dict[str, Array]:
    torch.manual_seed(0)
    hidden, output = nn.Linear(table.shape[1], _WIDTH), nn.Linear(_WIDTH, 1)
    nn.init.constant_(output.bias, -5.0)
    network = nn.Sequential(hidden, nn.ReLU(), output)
    optimizer = torch.optim.AdamW(network.parameters())

    def train_sample(_: int, learn_rate_factor: float) -> float:
        rows = torch.randint(len(table), (min(_BATCH_SIZE, len(table)),))
        loss = binary_cross_entropy_with_logits(network(table[rows])[:, 0], labels[rows])
        return apply_gradient_step(loss, [optimizer], 0.01 * learn_rate_factor)

    steps = range(_STEP_COUNT)
    list(train_rounds(train_sample, [steps], round_count=1, step_count=len(steps), warm_up=False))
    layers = {"hidden": hidden.weight, "hidden bias": hidden.bias}
    layers |= {"output": output.weight, "output bias": output.bias}
    return {name: weights.detach().numpy() for name, weights in layers.items()}
