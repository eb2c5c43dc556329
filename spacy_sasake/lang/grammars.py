"""Word order, closed word classes and endings of the languages other than English.

They supplement spaCy's stop words. A language without an entry has only those.
"""

import re
from functools import cache
from typing import NamedTuple

from spacy.util import get_lang_class

# What a word's characters suggest about its function.
NO_HINT, LINKER, DETERMINER, NOMINAL, ADJECTIVAL, VERBAL, GENERIC = range(7)
# The count of letters that must precede an ending.
_MIN_STEM_LENGTH = 3


class Grammar(NamedTuple):
    """Word lists are separated by spaces, and endings are alternatives of a regular expression.

    Attributes:
        is_noun_first: whether modifiers follow their noun.
        linkers: function words that join two nouns, optionally before one of `determiners`.
        content_words: nouns and adjectives among spaCy's stop words, which occur in terms.
        generic_nouns: nouns that describe a paper, and not its subject.
    """

    is_noun_first: bool = False
    linkers: str = ""
    determiners: str = ""
    content_words: str = ""
    generic_nouns: str = ""
    nominal_endings: str = ""
    adjectival_endings: str = ""
    verbal_endings: str = ""
    capitalises_nouns: bool = False


_GRAMMARS = {
    "fr": Grammar(
        True,
        "de d' du des à au aux en",
        "le la l' les un une ce cet cette ces son sa ses leur leurs notre nos",
        "effet personne gens retour ouvert ouverte ouverts directe relative",
        "analyse analyses approche approches article articles aspect aspects auteur auteurs but "
        "cadre cas chapitre chapitres conclusion conclusions effet étude études exemple mémoire "
        "méthode méthodes objectif objectifs partie question questions recherche recherches "
        "résultat résultats rôle thèse travail travaux type types",
        "(?:tion|sion|ité|isme|age|[ae]nce|ure|ie|ement)s?",
        "(?:ale?|elle|el|if|ive|euse|ienne|ble|aire)s?|aux|eux",
        "[^i]er|ir|[^m]ent|[oi]ns(?<!ions)(?<!ins)|ant|ée?s?(?<!té)(?<!tés)|ai[st]",
    ),
    "es": Grammar(
        True,
        "de del",
        "el la los las un una este esta estos estas su sus",
        "acuerdo estado estados mayor medio poder",
        "análisis artículo artículos aspectos autor autores caso casos conclusión conclusiones "
        "datos ejemplo estudio estudios forma investigación método muestra objetivo objetivos "
        "participantes presente propósito resultado resultados tipo trabajo",
        "[cs]ión|[cs]iones|dad|dades|ismos?|aje|[ae]ncias?|uras?|ías?|mientos?",
        "al|ales|iv[oa]s?|os[oa]s?|icos?|bles?",
        "[aei]r(?<!lar)(?<!iar)(?:se)?|ron|ó|ndo|mente|[aei]mos|[ae]n(?<!gen)|[ai]d[oa]s?",
    ),
    "pt": Grammar(
        True,
        "de do da dos das",
        "o a os as um uma este esta esse essa seu sua seus suas no na nos nas ao à pelo pela",
        "apoio conselho corrente estado grupo local lugar meio nível poder povo sistema tempo "
        "valor área",
        "análise artigo artigos aspectos autor autores caso casos conclusão dados estudo estudos "
        "exemplo método objetivo objetivos pesquisa presente resultado resultados texto trabalho",
        "[çs]ão|[çs]ões|dades?|ismos?|agem|[âê]ncias?|uras?|ias?|mentos?",
        "al|ais|iv[oa]s?|os[oa]s?|icos?|vel|veis",
        "[aei]r(?<!lar)(?<!iar)|ou|ndo|mente|[aei]mos|[ae]m(?<!gem)|[ai]d[oa]s?|-se",
    ),
    "it": Grammar(
        True,
        "di d' del della dello dei degli delle dell'",
        "il lo la l' i gli le un uno una un' questo questa nel nella nell' al alla all'",
        "città consiglio governo gruppo lavoro paese stato tempo vita",
        "analisi articolo autore autori caso conclusioni dati esempio metodo obiettivo presente "
        "ricerca risultati scopo studi studio",
        "[sz]ion[ei]|ità|ism[oi]|aggio|[ae]nz[ae]|ur[ae]|ia|ment[oi]",
        "al[ei]|iv[oaie]|os[oaie]|ic[oi]|bil[ei]",
        "[aei]re(?<!lare)|[ao]no|ndo|mente|iamo|at[oaie]|rsi",
    ),
    "de": Grammar(
        False,
        "der des von",
        "die das den dem ein eine einer eines einem einen im zum zur",
        "recht zeit",
        "abb abbildung ansatz arbeit beitrag beispiele ergebnis ergebnisse fall frage fragen "
        "rahmen studie untersuchung vortrag ziel",
        "ung|ungen|heit|keit|schaft|schaften|ion|ionen|ität|ismus|ie|ik",
        capitalises_nouns=True,
    ),
    "lb": Grammar(False, "vun vum", "d' de den e en eng", capitalises_nouns=True),
    "ca": Grammar(True, "de d' d del dels", "el la l' l els ls les un una"),
    "ro": Grammar(True, "de al a ale", "un o unui unei"),
    "nl": Grammar(False, "van", "de het een"),
    "af": Grammar(False, "van", "die"),
    "da": Grammar(False, "af", "den det en et"),
    "el": Grammar(False, "του της των", "ο η το οι τα τον την"),
    "hi": Grammar(False, "का की के"),
    "ja": Grammar(False, "の"),
    **dict.fromkeys(("nb", "nn", "sv"), Grammar(False, "av", "den det en et ett")),
    **dict.fromkeys(("ar", "fa", "he", "id", "ms", "pl", "th", "vi"), Grammar(True)),
}


def get_grammar(language: str) -> Grammar:
    return _GRAMMARS.get(language, Grammar())


@cache
def load_stop_words(language: str) -> frozenset[str]:
    """Returns the function words of `language`: empty if spaCy has no stop words for it."""
    try:
        stop_words = get_lang_class(language).Defaults.stop_words
    except ImportError:
        return frozenset()
    grammar = get_grammar(language)
    listed = {*stop_words, *grammar.linkers.split(), *grammar.determiners.split()}
    return frozenset(listed.difference(grammar.content_words.split()))


@cache
def _compile_hints(language: str) -> tuple[dict[str, int], list[tuple[int, re.Pattern[str]]]]:
    grammar = get_grammar(language)
    lists = {GENERIC: grammar.generic_nouns, DETERMINER: grammar.determiners}
    lists[LINKER] = grammar.linkers
    endings = {NOMINAL: grammar.nominal_endings, ADJECTIVAL: grammar.adjectival_endings}
    endings[VERBAL] = grammar.verbal_endings
    stem = rf"(?<=\w{{{_MIN_STEM_LENGTH}}})"
    patterns = [(hint, re.compile(f"{stem}(?:{end})$")) for hint, end in endings.items() if end]
    return {word: hint for hint, words in lists.items() for word in words.split()}, patterns


def classify_hint(word: str, language: str) -> int:
    """Returns the hint of the lower-case `word`, from its word list or else its ending."""
    hints, patterns = _compile_hints(language)
    if hint := hints.get(word.replace("’", "'")):
        return hint
    return next((hint for hint, pattern in patterns if pattern.search(word)), NO_HINT)


def is_function_word(word: str, language: str) -> bool:
    """Whether the lower-case `word` is a stop word, or an elided one such as "jusqu'"."""
    return word in load_stop_words(language) or word.endswith(("'", "’"))
