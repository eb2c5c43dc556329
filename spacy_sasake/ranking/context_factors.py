"""The log factors that substitute for parts of speech and corpus frequencies outside English.

Saved rankers store an exponent by factor name, so never redefine a factor: add a new one.
"""

import numpy as np

from ..annotations.array_types import Array
from ..lang import grammars
from ..phrases.noun_phrases import has_pos
from ..phrases.statistics import PhraseStatistics
from ..text.array_ops import get_next_flags, get_previous_flags, sum_over_spans
from ..text.word_classes import CONTENT, LINK, LOWER

_HINTS = {
    "nominal": grammars.NOMINAL,
    "adjectival": grammars.ADJECTIVAL,
    "verbal": grammars.VERBAL,
    "generic": grammars.GENERIC,
}
_TYPICAL_WORD_LENGTH = 8
_MIN_NOUN_FRACTION = 0.05


def compute_context_factors(
    statistics: PhraseStatistics, selected: Array, log_mentions: Array
) -> dict[str, Array]:
    """Returns by name the log factors (selected,). `log_mentions` is the factor "mentions"."""
    text, features = statistics.text, statistics.text.word_features
    starts, ends = statistics.first_starts[selected], statistics.first_ends[selected]
    # Unlike a count of spaces, this applies to Chinese, and is the same after "d'" and "de".
    content_counts, function_counts = (
        sum_over_spans((text.kinds == kind) & ~text.is_chained, starts, ends)
        for kind in (CONTENT, LINK)
    )
    is_single = content_counts <= 1
    factors = {
        "one content word": is_single,
        "content words over two": np.maximum(content_counts - 2, 0),
        "function words": function_counts,
        "mentions, one content word": log_mentions * is_single,
        "length of one word": np.log(features["length"][starts] / _TYPICAL_WORD_LENGTH) * is_single,
        "one word with an inner capital": features["has_inner_capital"][starts] & is_single,
    }
    hints = features["hint"]
    is_not_nominal = (hints == grammars.ADJECTIVAL) | (hints == grammars.VERBAL)
    hints = np.where(is_not_nominal & has_pos(text, "NOUN", "PROPN"), grammars.NO_HINT, hints)
    for name, hint in _HINTS.items():
        factors[f"{name} first word"] = (hints[starts] == hint) & ~is_single
        factors[f"{name} last word"] = (hints[ends - 1] == hint) & ~is_single
        factors[f"{name} only word"] = (hints[starts] == hint) & is_single
    return factors | _compute_neighbour_factors(statistics, selected, log_mentions)


def _compute_neighbour_factors(
    statistics: PhraseStatistics, selected: Array, log_mentions: Array
) -> dict[str, Array]:
    text, phrases = statistics.text, statistics.phrases
    hints, is_inner = text.word_features["hint"], ~text.is_phrase_boundary
    firsts, lasts = phrases.starts, phrases.ends - 1

    def average_mentions(values: Array) -> Array:
        return phrases.reduce_mention_mean(values)[selected]

    def find_neighbours(flags: Array) -> tuple[Array, Array]:
        is_after = get_previous_flags(flags) & is_inner
        return is_after[firsts], get_next_flags(flags & is_inner)[lasts]

    # A verb never continues a noun phrase.
    is_verb = has_pos(text, "VERB", "ADV", "AUX")
    neighbours = {
        "content word": find_neighbours((text.kinds == CONTENT) & ~is_verb),
        "function word": find_neighbours(text.kinds == LINK),
        "linker": find_neighbours(hints == grammars.LINKER),
        "determiner": find_neighbours(hints == grammars.DETERMINER),
    }
    factors = {}
    for name, (is_after, is_before) in neighbours.items():
        factors[f"after a {name}"] = average_mentions(is_after)
        factors[f"before a {name}"] = average_mentions(is_before)
    is_delimited = ~np.logical_or(*neighbours["content word"])
    in_title = statistics.sentence_indices[firsts] == 0
    factors["delimited mentions"] = np.log1p(average_mentions(is_delimited) * np.exp(log_mentions))
    factors["delimited in title"] = average_mentions(is_delimited & in_title) > 0

    # A capital marks a noun in German, and a name in other languages.
    capitalises_nouns = grammars.get_grammar(text.language).capitalises_nouns
    is_name = text.is_name & (not capitalises_nouns)
    is_modifier = (text.word_features["case"] == LOWER) & capitalises_nouns
    after_name, before_name = find_neighbours(is_name)
    noun_fractions = average_mentions(~is_modifier[lasts])
    return factors | {
        "name": average_mentions(is_name[firsts] & is_name[lasts]),
        "name part": average_mentions(after_name & is_name[firsts] | before_name & is_name[lasts]),
        "mentions as a noun": np.log(noun_fractions.clip(_MIN_NOUN_FRACTION)),
    }
