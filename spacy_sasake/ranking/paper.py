"""SemanticRank as published: `variant="paper"`."""

from collections.abc import Sequence

import numpy as np

from ..annotations.array_types import Array
from ..annotations.semantics import RoleColumns
from ..phrases.analysed_text import AnalysedText
from ..phrases.candidates import Phrases
from ..phrases.normal_forms import get_stemmer_name
from ..phrases.noun_phrases import has_pos
from ..phrases.selection import ScoredPhrases
from ..text.array_ops import get_next_flags, get_previous_flags, sum_over_spans
from ..text.word_classes import FUNCTION, OTHER
from .graph import WordGraph
from .weights import apply_focus_terms, compute_node_weights

_MAX_WORDS = 3


def rank_phrases(
    text: AnalysedText, roles: Sequence[RoleColumns | None], role_ranking: str, focus: Sequence[str]
) -> tuple[ScoredPhrases, WordGraph]:
    # The paper's tokenizer keeps a hyphen chain whole; its last part determines its POS.
    starts = np.flatnonzero(~text.is_chained)
    ends = np.flatnonzero(~get_next_flags(text.is_chained)) + 1
    is_word = (text.kinds[starts] <= FUNCTION) & (text.kinds[ends - 1] != OTHER)
    noun = has_pos(text, "NOUN", "PROPN")[ends - 1] & is_word
    adjective = (has_pos(text, "ADJ")[ends - 1] | (ends - starts > 1)) & is_word & ~noun
    is_node = noun | adjective

    def group_spans(starts: Array, ends: Array) -> Phrases:
        return Phrases(starts, ends, text.hash_stems(starts, ends), text.words.doc_ids)

    nodes = group_spans(starts[is_node], ends[is_node])
    position, role, sentence_counts = compute_node_weights(text, nodes, roles, role_ranking)
    restart = position / sentence_counts * role / sentence_counts
    restart = apply_focus_terms(restart, nodes, focus, get_stemmer_name(text.language))
    graph = WordGraph.from_nodes(nodes, restart)

    # The longest matches of (adjective)* (noun)+.
    continues = get_previous_flags(adjective) & is_node | get_previous_flags(noun) & noun
    continues &= ~text.sentence_starts[starts]
    firsts = np.flatnonzero(is_node & ~continues)
    lasts = np.flatnonzero(is_node & ~get_next_flags(continues))
    matches = noun[lasts] & (lasts - firsts < _MAX_WORDS)
    firsts, lasts = firsts[matches], lasts[matches]
    word_scores = np.zeros(len(starts))
    word_scores[is_node] = graph.scores[nodes.phrase_ids]
    phrases = group_spans(starts[firsts], ends[lasts])
    scores = sum_over_spans(word_scores, firsts, lasts + 1)[phrases.first_mentions]
    return ScoredPhrases(text, phrases, scores, np.ones(len(phrases), bool)), graph
