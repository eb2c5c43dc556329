"""Matches spans against the noun phrase pattern of each language's word order."""

from functools import cache
from typing import NamedTuple

import numpy as np
from spacy.parts_of_speech import IDS as POS_IDS

from ..annotations.array_types import Array
from ..annotations.syntax import DEP, get_label_ids
from ..lang.en.terms import AS_LABEL, AS_LATIN, AS_NOUN
from ..lang.grammars import DETERMINER, LINKER, get_grammar
from ..text.array_ops import get_next_flags, get_previous_flags
from ..text.word_classes import CONTENT, HYPHEN, INFIX, LOWER, SUFFIX
from .analysed_text import AnalysedText

_MODIFIER_DEPS = get_label_ids(["amod", "compound", "nmod"])[:, None]
_NOMINAL_DEPS = get_label_ids(["nsubj", "nsubjpass", "dobj", "pobj"])[:, None]


class NounPhraseMatches(NamedTuple):
    """For each span: whether it matches, and whether the noun phrase extends past each end."""

    is_match: Array
    continues_left: Array
    continues_right: Array


def has_pos(text: AnalysedText, *names: str) -> Array:
    """Returns a mask (words,) of the words whose universal POS tag is in `names`."""
    return _build_pos_table(names)[text.pos]


@cache
def _build_pos_table(names: tuple[str, ...]) -> Array:
    table = np.zeros(max(POS_IDS.values()) + 1, bool)
    table[[POS_IDS[name] for name in names]] = True
    return table


def match_noun_phrases(text: AnalysedText, starts: Array, ends: Array) -> NounPhraseMatches:
    is_content = text.kinds == CONTENT
    verbs = (has_pos(text, "VERB") & is_content).nonzero()[0]
    deps = text.syntax[verbs, DEP]
    in_chain = text.is_chained | get_next_flags(text.is_chained)
    noun = has_pos(text, "NOUN", "PROPN", "X") & is_content
    noun[verbs] = (deps == _NOMINAL_DEPS).any(0)
    # A chain such as "follow-up", "C#" or "CIFAR-10" ends as a noun does.
    noun |= text.is_chained & (text.kinds != HYPHEN) & ~has_pos(text, "VERB", "ADJ", "ADV")
    adjective = has_pos(text, "ADJ") & is_content
    adjective[verbs] = (deps == _MODIFIER_DEPS).any(0)
    grammar, is_english = get_grammar(text.language), text.language == "en"
    if not is_english:
        # Any untagged content word may be a noun, unless its letter case excludes that.
        is_untagged = is_content & (text.pos == 0)
        is_modifier = (text.word_features["case"] == LOWER) & grammar.capitalises_nouns
        noun |= is_untagged & ~is_modifier
        adjective |= is_untagged
    overrides, is_continuation = text.terms.pos_overrides, text.terms.is_term_continuation
    is_latin = overrides == AS_LATIN
    # A tagger may mistag "type" in "type I" as a verb.
    noun |= (overrides == AS_NOUN) | get_next_flags(is_continuation) & ~is_latin
    is_label = (overrides == AS_LABEL) & get_previous_flags(noun)
    noun = (noun | is_label) & ~is_latin
    inner = noun | adjective | in_chain | is_latin
    can_start, can_end = inner & (text.kinds != SUFFIX) & ~is_label, noun | is_latin
    # "in situ" modifies a following noun, or else is a separate phrase.
    is_adverbial = is_latin & is_continuation & ~get_next_flags(inner)
    is_boundary = text.is_phrase_boundary | get_next_flags(is_adverbial) & ~text.is_chained
    if grammar.is_noun_first:
        can_start, can_end = noun, inner
    else:
        is_link = (text.kinds == INFIX) | text.is_name_continuation
        inner = inner | is_link & get_previous_flags(noun) & get_next_flags(inner)
    if not is_english:
        inner = inner | _find_linkers(text, can_end, can_start)
    joined = inner & get_previous_flags(inner) & ~is_boundary
    runs, lasts = (~joined).cumsum(), ends - 1
    is_match = can_start[starts] & can_end[lasts] & (runs[starts] == runs[lasts])
    continues = get_next_flags(joined & (grammar.is_noun_first | noun | get_next_flags(joined)))
    return NounPhraseMatches(is_match, joined[starts], continues[lasts])


def _find_linkers(text: AnalysedText, can_end: Array, can_start: Array) -> Array:
    """Masks the function words between two noun phrases: "de", or "de la"."""
    hints = text.word_features["hint"]
    is_linker = (hints == LINKER) & get_previous_flags(can_end)
    is_article = (hints == DETERMINER) & get_previous_flags(is_linker) & get_next_flags(can_start)
    return is_article | is_linker & get_next_flags(can_start | is_article)
