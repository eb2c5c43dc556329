"""Node weights from sentence positions and semantic roles (section 4.3 of the paper)."""

import re
from collections.abc import Sequence
from itertools import chain, repeat

import numpy as np

from ..annotations.array_types import Array
from ..annotations.semantics import RoleColumns
from ..phrases.analysed_text import AnalysedText
from ..phrases.candidates import Phrases
from ..phrases.normal_forms import hash_phrases
from ..text.array_ops import factorize_values

# Focus terms get this many times the weight of all other words.
_FOCUS_WEIGHT = 9

_ROLES = ["ARG0", "ARG1", "ARG2", "ARG3", "ARG4", "ARG5", "ARGA"]
# The ranks of those roles and then of all adjuncts. The paper gives their order, not their values.
ROLE_RANKINGS = {
    "paper": [8, 7, 6, 5, 4, 3, 2, 1],
    "equal_core": [8, 8, 6, 5, 4, 3, 2, 1],  # SentSRL1
    "two_tier": [8, 8, 4, 4, 4, 1, 1, 1],  # SentSRL2
    "none": None,
}
_ROLE_IDS = {prefix + role: i for i, role in enumerate(_ROLES) for prefix in ("", "R-", "C-")}
_NO_ROLES = RoleColumns([], [], [], [], [])


def compute_node_weights(
    text: AnalysedText, nodes: Phrases, roles: Sequence[RoleColumns | None], role_ranking: str
) -> tuple[Array, Array, Array]:
    """Returns the paper's SP(w), SRL(w) and sentence count n, each with shape (nodes,).

    In a Doc without roles, every word has the highest rank in each of its sentences.
    """
    words, heads = text.words, nodes.ends - 1
    sentences = text.sentence_ids[heads]
    first_sentences = text.sentence_ids[words.doc_word_offsets[words.doc_ids[heads]]]
    position = nodes.reduce_mention_sum(1 / (sentences - first_sentences + 1))
    pairs, firsts = factorize_values(nodes.phrase_ids * len(text) + sentences)
    node_ids = nodes.phrase_ids[firsts]
    sentence_counts = np.bincount(node_ids, minlength=len(nodes))
    ranks = ROLE_RANKINGS[role_ranking]
    if ranks is None:
        return position, sentence_counts, sentence_counts
    rank_sums = _sum_role_ranks(text, roles, ranks)
    totals, counts = (np.bincount(pairs, sums[heads]) for sums in rank_sums)
    in_sentence = totals / np.maximum(counts, 1) / max(ranks)
    has_roles = np.array([columns is not None for columns in roles])[nodes.group_ids]
    role_scores = np.bincount(node_ids, in_sentence, len(nodes))
    return position, np.where(has_roles, role_scores, sentence_counts), sentence_counts


def _sum_role_ranks(
    text: AnalysedText, roles: Sequence[RoleColumns | None], ranks: list[int]
) -> list[Array]:
    """Returns for each word the rank sum and the count of the arguments that contain it."""
    known = [columns or _NO_ROLES for columns in roles]
    doc_ids = np.arange(len(known)).repeat([len(columns.labels) for columns in known])
    starts = text.words.get_word_indices(doc_ids, [i for columns in known for i in columns.starts])
    ends = text.words.get_word_indices(doc_ids, [i for columns in known for i in columns.ends])
    labels = chain.from_iterable(columns.labels for columns in known)
    values = np.array(ranks).take(list(map(_ROLE_IDS.get, labels, repeat(-1))))
    size = len(text) + 1
    return [
        (np.bincount(starts, weights, size) - np.bincount(ends, weights, size)).cumsum()
        for weights in (values, None)
    ]


def apply_focus_terms(restart: Array, nodes: Phrases, terms: Sequence[str], language: str) -> Array:
    """Returns `restart` with most of each Doc's weight on the words of `terms` that it contains."""
    words = [word for term in terms for word in (term, *re.findall(r"[\w+#]+", term))]
    if not words:
        return restart
    is_focus = np.isin(nodes.hashes, hash_phrases(words, language))
    totals = np.bincount(nodes.group_ids, restart).clip(min=1e-9)
    shares = totals / np.bincount(nodes.group_ids, is_focus).clip(min=1)
    return restart + _FOCUS_WEIGHT * is_focus * shares[nodes.group_ids]
