"""Suggests a thesaurus: topics that are synonyms of a larger one, or too generic."""

from collections.abc import Iterable, Mapping
from itertools import islice

import Stemmer

from ..lang.en.initials import WORD_PATTERN, compute_initials
from ..lang.en.word_lists import GENERIC_MODIFIERS, GENERIC_NOUNS, parse_word_map, parse_word_set
from .acronyms import is_expanded_acronym, is_ordinary_word, normalize_acronym
from .collection import Topic
from .spelling import normalize_spelling

DEFAULT_TOPIC_COUNT = 200
# Synonyms of the checked topics are sought among this many times as many topics.
_POOL_FACTOR = 10
# A shorter acronym too often has another topic's initials by chance.
_MIN_ACRONYM_LETTERS = 4
# Lower than the ratio at which `Survey` omits a word, since the user reviews the suggestions.
_GENERIC_MENTION_RATIO = 25

# Words that say how research was done, or that every field uses.
_GENERIC_WORDS = GENERIC_NOUNS | parse_word_set(
    """architecture assessment data design development evaluation information management
    methodology modeling modelling opportunity performance prototype review survey systematic
    technology theory tool trend workshop"""
)
_GENERIC_MODIFIERS = GENERIC_MODIFIERS | parse_word_set("case literature research systematic")
# Final words that add nothing to any topic, to one of several words, and to a rarer short form.
_REDUNDANT_HEADS = parse_word_set(
    "algorithm approach method methodology paradigm technique technology"
)
_REDUNDANT_COMPOUND_HEADS = parse_word_set("concept model protocol scheme system")
_ELIDED_HEADS = parse_word_set("computing device")
# Interchangeable within a longer phrase: indoor positioning, indoor localization.
_SYNONYMOUS_WORDS = parse_word_map(
    """positioning:localization farming:agriculture forecasting:prediction intelligent:smart
    usage:consumption therapy:treatment kidney:renal liver:hepatic lung:pulmonary"""
)
_stemmer = Stemmer.Stemmer("english")


def suggest_thesaurus(topics: Iterable[Topic], max_topics: int | None = None) -> dict[str, str]:
    """Returns the merges into the first `max_topics` of `topics`, then their generic topics."""
    limit = max_topics or DEFAULT_TOPIC_COUNT
    pool = list(islice(topics, _POOL_FACTOR * limit))
    long_forms = _find_long_forms(pool, limit)
    word_lists = [_expand_acronyms(topic, long_forms) for topic in pool]
    # From a signature to the index of the largest topic that has it.
    indices: dict[str, int] = {}
    for index, words in enumerate(word_lists):
        indices.setdefault(_build_signature(words), index)

    groups: dict[int, list[int]] = {}
    for index, words in enumerate(word_lists):
        base = indices.get(_build_signature(words[:-1]))
        if base is None or not _is_redundant_head(words, pool[index], pool[base]):
            base = indices[_build_signature(words)]
        groups.setdefault(base, []).append(index)
    thesaurus = {
        pool[index].keyphrase: pool[first].keyphrase
        for first, *others in sorted(groups.values())
        for index in others * (first < limit)
    }
    merged = {*thesaurus, *thesaurus.values()}
    generic = (t.keyphrase for t in pool[:limit] if _is_generic(t) and t.keyphrase not in merged)
    return thesaurus | dict.fromkeys(generic, "")


def _find_long_forms(pool: list[Topic], limit: int) -> dict[str, str]:
    """Maps lower-cased acronyms to the key of the largest topic that defines or spells them."""
    long_forms: dict[str, str] = {}
    for topic in pool:
        for text in (topic.keyphrase, *topic.variants):
            if normalize_acronym(text) and is_expanded_acronym(text, topic.key):
                long_forms.setdefault(normalize_acronym(text), topic.key)
    acronyms = {normalize_acronym(topic.keyphrase) for topic in pool[:limit]}
    for topic in pool:
        for initials in sorted(compute_initials(topic.key) & acronyms):
            if len(initials) >= _MIN_ACRONYM_LETTERS:
                long_forms.setdefault(initials, topic.key)
    return long_forms


def _expand_acronyms(topic: Topic, long_forms: Mapping[str, str]) -> list[str]:
    """Returns the words of the key, with long forms for those that its name writes as acronyms."""
    acronyms = set(map(normalize_acronym, WORD_PATTERN.findall(topic.keyphrase)))
    words = (long_forms.get(word, word) if word in acronyms else word for word in topic.key.split())
    return " ".join(words).split()


def _build_signature(words: list[str]) -> str:
    """Equal for "energy efficient" and "energy efficiency", or "X of Y" and "Y X"."""
    if len(words) < 2:
        return "".join(words)  # the stem of one word is too coarse: animal, animation
    head, _, modifier = " ".join(words).partition(" of ")
    words = list(map(normalize_spelling, [*modifier.split(), *head.split()]))
    return " ".join(_stemmer.stemWords([_SYNONYMOUS_WORDS.get(word, word) for word in words]))


def _is_redundant_head(words: list[str], topic: Topic, base: Topic) -> bool:
    """Whether `topic`, whose key has `words`, means the same as `base`, which lacks the last."""
    if words[-1] in _ELIDED_HEADS:
        return len(words) == 2 and topic.keyphrase_papers >= base.keyphrase_papers
    if len(words) > 2:
        return words[-1] in _REDUNDANT_HEADS | _REDUNDANT_COMPOUND_HEADS
    is_specific = base.keyphrase_papers > topic.keyphrase_papers and not _is_generic(base)
    return words[-1] in _REDUNDANT_HEADS and is_specific


def _is_generic(topic: Topic) -> bool:
    """Whether all its words are generic, or it is a word that is seldom extracted where used."""
    *modifiers, head = topic.key.split() or [""]
    if head in _GENERIC_WORDS and _GENERIC_MODIFIERS.issuperset(modifiers):
        return not normalize_acronym(topic.keyphrase)
    ratio = (topic.mention_papers or 0) / (topic.keyphrase_papers or topic.papers)
    return ratio > _GENERIC_MENTION_RATIO and is_ordinary_word(topic.keyphrase)
