"""Quality rules that reject term fragments, vague phrases and bare adjectives."""

import re
from functools import cache

import numpy as np

from ..annotations.array_types import Array
from ..lang.en import word_lists
from ..lang.en.terms import AS_LABEL, AS_LATIN, AS_TAGGED
from ..text.array_ops import (
    get_next_flags,
    get_previous_flags,
    hash_with_groups,
    match_sorted_values,
    scatter_max,
    sum_over_spans,
)
from ..text.batch_words import ATTACHED
from ..text.word_classes import CAPITALISED, CONTENT, MIXED, NUMBER
from .analysed_text import AnalysedText
from .candidates import Phrases, count_span_words
from .normal_forms import hash_phrases
from .noun_phrases import has_pos

_LATIN_ENDING = re.compile(r"(?:us|a|um|is|i|ae|[ae]ns)$")
_NOT_NOMINAL = "VERB", "ADV", "AUX"
_HEAD_WEIGHT = 3.0
_MIN_NAME_SHARE = 0.75  # of a phrase's mentions that are capitalised
_SPAN_STRIDE = 16  # above a candidate's length in tokens


def find_enclosing_terms(text: AnalysedText, phrases: Phrases) -> tuple[Array, Array]:
    """Returns the phrases that occur only inside a term ("South Wales"), and each one's term."""
    no_start, no_end = _find_term_interiors(text)
    if not no_start.any() and not no_end.any():
        return np.zeros(0, int), np.zeros(0, int)
    is_whole = ~(no_start[phrases.starts] | no_end[phrases.ends])
    is_fragment = phrases.reduce_mention_sum(is_whole) == 0
    # A name is introduced in full and then shortened: "Ada Lovelace", then "Lovelace".
    is_capitalised = text.word_features["case"] == CAPITALISED
    is_short_name = phrases.reduce_mention_mean(is_capitalised[phrases.starts]) >= _MIN_NAME_SHARE
    is_short_name &= no_start[phrases.first_starts] & ~no_end[phrases.first_ends]
    is_short_name &= ~text.word_features["is_of"][phrases.first_starts - 1]
    fragments = (is_fragment | is_short_name).nonzero()[0]
    is_continuation = text.is_chained | text.terms.is_term_continuation
    no_start[:-1] |= is_continuation
    no_end[:-1] |= is_continuation & ~text.terms.is_optional_break
    starts, ends = (~no_start).nonzero()[0], (~no_end).nonzero()[0]
    starts = starts[starts.searchsorted(phrases.first_starts[fragments], "right") - 1]
    ends = ends[ends.searchsorted(phrases.first_ends[fragments])]
    span_keys = phrases.starts * _SPAN_STRIDE + phrases.ends
    terms = span_keys.searchsorted(starts * _SPAN_STRIDE + ends) % len(span_keys)
    # Fragments are kept if the enclosing term is too long to be a candidate.
    exists = (phrases.starts[terms] == starts) & (phrases.ends[terms] == ends)
    return fragments[exists], phrases.phrase_ids[terms[exists]]


def _find_term_interiors(text: AnalysedText) -> tuple[Array, Array]:
    """Returns two masks (words + 1,): where no phrase may start, and where none may end."""
    no_start, no_end = inside = np.zeros((2, len(text) + 1), bool)
    overrides, is_continuation = text.terms.pos_overrides, text.terms.is_term_continuation
    inside[:, :-1] = _find_name_interiors(text)
    # An acronym after a name of several words ends it: "Windows App SDK".
    for index in text.acronym_words:
        no_end[index] |= no_start[index - 1] & ~text.is_phrase_boundary[index]
    for index in _find_species_epithets(text):
        no_start[index] = True
        no_end[index] |= text.word_texts[index - 1][-1] == "."
    marked = (overrides > AS_TAGGED).nonzero()[0].tolist()
    if not marked:
        return no_start, no_end
    is_noun = has_pos(text, "NOUN", "PROPN") & (text.kinds == CONTENT)
    before_noun = get_next_flags(is_noun & ~text.is_phrase_boundary)
    for index in marked:
        if overrides[index] == AS_LABEL:
            inside[:, index] = is_continuation[index] or is_noun[index - 1]
            if text.word_features["is_classifying"][index - 1] and before_noun[index]:
                # "stage IV" requires its noun; "error" in "type I error" also requires its label.
                no_end[index + 1] = True
                no_start[index + 1] = text.word_texts[index - 1].lower() == "type"
        elif overrides[index] == AS_LATIN and is_continuation[index] and before_noun[index]:
            inside[:, index + 1] = True
    inside[:, :-1] &= ~text.is_phrase_boundary
    return no_start, no_end


def _find_species_epithets(text: AnalysedText) -> list[int]:
    """Returns the indices of "flavus" in "A. flavus", and then in "Aspergillus flavus" too."""
    abbreviated, texts, words = text.terms.words_after_initials, text.word_texts, text.words
    if not abbreviated:
        return []

    def get_name_key(index: int) -> tuple[int, str, str]:
        return words.doc_ids.item(index), texts[index - 1][0], texts[index]

    is_used = np.bincount(words.type_ids[abbreviated], minlength=len(words.types)) > 0
    indices = (is_used[words.type_ids] & ~text.is_phrase_boundary).nonzero()[0].tolist()
    full_names = {get_name_key(index) for index in indices if texts[index - 1].isalpha()}
    names = set(map(get_name_key, abbreviated))
    names = {name for name in names if name in full_names or _LATIN_ENDING.search(name[2])}
    return [index for index in indices if get_name_key(index) in names]


def _find_name_interiors(text: AnalysedText) -> Array:
    """Returns a mask of the words that continue a name, by the Doc's entities or by capitals."""
    features, texts, is_name = text.word_features, text.word_texts, text.is_name
    is_capital = features["has_first_capital"] & (text.kinds == CONTENT)
    is_capital &= (features["case"] == CAPITALISED) | (features["case"] == MIXED)
    pairs = (is_capital & get_previous_flags(is_capital) & ~text.is_phrase_boundary).nonzero()[0]
    inside = text.is_name_continuation.copy()
    # The tag decides where a capital is uninformative: at a sentence's start, or in "McCoy".
    is_proper = has_pos(text, "PROPN")
    inside[pairs] |= (is_name[pairs - 1] | is_name[pairs]) & is_proper[pairs - 1] & is_proper[pairs]
    for index in pairs.tolist():
        previous = texts[index - 1].removesuffix(".")
        if previous in word_lists.HONORIFICS or texts[index] in word_lists.WEEKDAYS:
            inside[index] = False
        elif previous in word_lists.NAME_PREFIX_WORDS and is_name[index]:
            inside[index] = True
    # A pair that is a name anywhere in its Doc is one in the title too.
    hashes = hash_with_groups(text.hash_spans(pairs - 1, pairs + 1), text.words.doc_ids[pairs])
    known = set(hashes[inside[pairs]].tolist())
    inside[pairs] = [hash_ in known for hash_ in hashes.tolist()]
    entities = text.entities
    return np.where(
        entities.is_name | get_previous_flags(entities.is_name), entities.is_interior, inside
    )


def find_vague_phrases(
    text: AnalysedText, phrases: Phrases, selected: Array, is_trusted: Array | None = None
) -> Array:
    """Returns a mask over `selected`: "proposed method", "type 1", notation, or an adjective.

    Phrases with `is_trusted` set, such as "Neolithic", are exempt from the adjective rule.
    """
    starts, ends = phrases.first_starts[selected], phrases.first_ends[selected]
    features, last = text.word_features, ends - 1
    specific_counts = sum_over_spans(~features["is_generic_modifier"], starts, last)
    is_vague = features["is_generic_noun"][last] & (specific_counts == 0)
    is_vague |= features["is_variable"][last] & (starts == last)
    is_label = (text.terms.pos_overrides[last] == AS_LABEL) & (last == starts + 1)
    is_vague |= is_label & features["is_classifying"][starts]
    is_vague |= _find_notation(text, phrases)[selected] | _find_non_topics(text, phrases, selected)
    is_probable, is_certain = _find_adjectives(text, phrases)
    is_single = count_span_words(text, starts, ends) == 1
    is_adjective = np.where(is_single, is_probable[selected], is_certain[selected])
    return is_vague | (is_adjective if is_trusted is None else is_adjective & ~is_trusted[selected])


@cache
def _hash_word_lists() -> list[Array]:
    honorifics = [word + stop for word in word_lists.HONORIFICS for stop in ("", ".")]
    lists = word_lists.NON_TOPICS, word_lists.WEEKDAYS, honorifics
    return [np.sort(hash_phrases(list(phrases), "en")) for phrases in lists]


def _find_non_topics(text: AnalysedText, phrases: Phrases, selected: Array) -> Array:
    """Masks dates, units, boilerplate and "Dr. Smith", which repeats "Jane Smith", in `selected`.

    A repeated phrase of the title is exempt, unless it is a bare date or has an honorific.
    """
    if text.language != "en":
        return np.zeros(len(selected), bool)
    starts, lasts = phrases.first_starts[selected], phrases.first_ends[selected] - 1
    non_topics, weekdays, honorifics = _hash_word_lists()
    doc_starts = text.words.doc_word_offsets[phrases.group_ids[selected]]
    is_subject = text.sentence_ids[starts] == text.sentence_ids[doc_starts]
    is_subject &= phrases.mention_counts[selected] > 1

    # A part of a non-topic must occur elsewhere too: "privacy" of "privacy policy".
    mentions = match_sorted_values(phrases.hashes, non_topics)[phrases.phrase_ids]
    span_ends = scatter_max(phrases.starts[mentions], phrases.ends[mentions], len(text))
    is_inside = phrases.ends <= np.maximum.accumulate(span_ends)[phrases.starts]
    is_non_topic = (phrases.reduce_mention_sum(~is_inside)[selected] == 0) & ~is_subject

    is_weekday = match_sorted_values(text.word_hashes, weekdays)
    is_event = is_subject & (starts < lasts) & ~text.word_features["is_generic_noun"][lasts]
    is_date = (is_weekday[starts] | is_weekday[lasts]) & ~is_event
    is_titled = match_sorted_values(text.word_hashes[starts], honorifics) & (lasts <= starts + 1)
    is_titled &= get_next_flags(text.is_name & has_pos(text, "PROPN"))[starts]
    return is_non_topic | is_date | is_titled


def _find_notation(text: AnalysedText, phrases: Phrases) -> Array:
    """Masks phrases that always have an end at a unit or inside an entity, or like "FeS2/|C"."""
    attached, lengths = text.words.gaps == ATTACHED, text.word_features["length"]
    is_inner = ~text.is_phrase_boundary
    is_unit = text.word_features["is_unit"] & get_previous_flags(text.kinds == NUMBER)
    is_unit &= ~attached & is_inner
    is_unit |= get_previous_flags(is_unit) & (lengths <= 2) & (text.kinds == CONTENT) & is_inner
    is_tail = (lengths == 1) & attached & get_previous_flags(attached)
    is_unit |= text.entities.is_quantity
    is_cut = text.entities.is_interior
    is_notation = (is_unit | is_tail | is_cut)[phrases.starts]
    is_notation |= (is_unit | get_next_flags(is_cut))[phrases.ends - 1]
    return phrases.reduce_mention_mean(is_notation) == 1


def _find_adjectives(text: AnalysedText, phrases: Phrases) -> tuple[Array, Array]:
    """Returns two masks: whether each phrase's last word is probably, or certainly, an adjective.

    Tags or an ending make it probable, unless some mention heads a noun phrase as a noun. It is
    certain where both agree and a noun always follows, as after "anteromedial temporal".
    """
    is_noun = has_pos(text, "NOUN", "PROPN")
    is_inner, is_adjective = ~text.is_phrase_boundary, text.word_features["is_adjective"]
    modifies = get_next_flags((text.kinds == CONTENT) & is_inner & ~has_pos(text, *_NOT_NOMINAL))
    # "Acute and Chronic Pain", whose capitals suggest nouns.
    links = text.word_features["is_coordinator"] & get_next_flags(is_adjective & is_inner)
    is_paired = is_adjective & get_next_flags(links & is_inner)
    is_head = is_noun & ~modifies & ~is_paired
    evidence = (has_pos(text, "ADJ", "ADV") | is_adjective & ~is_head) - 0.5
    evidence[is_head] = -_HEAD_WEIGHT
    evidence[text.terms.pos_overrides != AS_TAGGED] = evidence[text.acronym_words] = -_HEAD_WEIGHT
    lasts = phrases.ends - 1
    is_probable = phrases.reduce_mention_sum(evidence[lasts]) > 0
    is_truncated = phrases.reduce_mention_mean((is_adjective & modifies)[lasts]) == 1
    return is_probable, is_truncated & (phrases.reduce_mention_sum(~is_noun[lasts]) > 0)
