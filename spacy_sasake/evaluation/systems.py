"""Our components and the peers behind one interface: texts in, ranked phrases out."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from ..annotations.keyphrases import iter_mention_offsets
from ..pipeline.loading import COMPONENTS, load, load_analyser_pipeline, load_pipeline
from ..runtime.optional_dependencies import import_optional_module

_DEFAULT_PEER_TOP_N = 10


class Prediction(NamedTuple):
    """Ranked phrases and, for our components only, the character offsets of their mentions."""

    phrases: list[str]
    mentions: Iterable[tuple[int, int]] | None = None


class System(NamedTuple):
    extract_text: Callable[[str], Prediction]
    extract_batch: Callable[[list[str]], Iterator[Prediction]]


def load_system(name: str, top_n: int | None = None, lang: str = "en", **config: Any) -> System:
    """Loads `name`: a component, a peer or a saved pipeline. `config` applies to ours only.

    `lang` is the language of the texts. A saved pipeline has its own.
    """
    peer_top_n = top_n or _DEFAULT_PEER_TOP_N
    if name in _MULTILINGUAL_PEERS:
        return _MULTILINGUAL_PEERS[name](peer_top_n, lang)
    if name in PEERS:
        if lang != "en":
            raise ValueError(
                f"{name} is set up only for English, and the language is {lang!r}. These peers "
                f"read it: {', '.join(_MULTILINGUAL_PEERS)}."
            )
        return PEERS[name](peer_top_n)
    config |= {} if top_n is None else {"top_n": top_n}
    nlp = (
        load(name, lang=lang, **config) if name in COMPONENTS else load_pipeline(None, name, config)
    )

    def get_prediction(doc: Doc) -> Prediction:
        spans = doc._.keyphrases
        return Prediction([span.text for span in spans], iter_mention_offsets(spans))

    return _wrap_pipeline(nlp, get_prediction)


def _wrap_pipeline(nlp: Language, get_prediction: Callable[[Doc], Prediction]) -> System:
    return System(
        lambda text: get_prediction(nlp(text)), lambda texts: map(get_prediction, nlp.pipe(texts))
    )


def _wrap_function(extract: Callable[[str], list[str]]) -> System:
    return System(
        lambda text: Prediction(extract(text)), lambda texts: map(Prediction, map(extract, texts))
    )


def _load_pytextrank(algorithm: str, exclude: list[str], top_n: int) -> System:
    import_optional_module("pytextrank", "peers")
    nlp = spacy.load("en_core_web_sm", exclude=exclude)
    nlp.add_pipe(algorithm)
    return _wrap_pipeline(nlp, lambda doc: Prediction([p.text for p in doc._.phrases[:top_n]]))


def _load_yake(top_n: int, language: str = "en") -> System:
    extractor = import_optional_module("yake", "peers").KeywordExtractor(
        lan=language, n=3, top=top_n
    )
    return _wrap_function(lambda text: [phrase for phrase, _ in extractor.extract_keywords(text)])


def _load_yake_rust(top_n: int, language: str = "en") -> System:
    extractor = import_optional_module("yake_rust", "peers").Yake(language=language, ngrams=3)
    return _wrap_function(lambda text: [pair[0] for pair in extractor.get_n_best(text, n=top_n)])


def _load_keybert(top_n: int) -> System:
    keybert = import_optional_module("keybert", "peers")
    model = keybert.KeyBERT("sentence-transformers/all-MiniLM-L6-v2")

    def extract_batch(texts: list[str]) -> Iterator[Prediction]:
        keywords = model.extract_keywords(texts, keyphrase_ngram_range=(1, 2), top_n=top_n)
        for pairs in [keywords] if len(texts) == 1 else keywords:
            yield Prediction([phrase for phrase, _ in pairs])

    return System(lambda text: next(extract_batch([text])), extract_batch)


def _load_noun_phrase_baseline(top_n: int) -> System:
    def get_prediction(doc: Doc) -> Prediction:
        chunks = (chunk[chunk[0].pos_ in ("DET", "PRON") :].text for chunk in doc.noun_chunks)
        distinct = dict.fromkeys(chunk.lower() for chunk in chunks if re.search(r"\w", chunk))
        return Prediction(list(distinct)[:top_n])

    return _wrap_pipeline(load_analyser_pipeline(), get_prediction)


_MULTILINGUAL_PEERS = {"yake": _load_yake, "yake-rust": _load_yake_rust}
PEERS: dict[str, Callable[[int], System]] = {
    "textrank": partial(_load_pytextrank, "textrank", []),
    "textrank-no-ner": partial(_load_pytextrank, "textrank", ["ner"]),
    "positionrank": partial(_load_pytextrank, "positionrank", []),
    "topicrank": partial(_load_pytextrank, "topicrank", []),
    **_MULTILINGUAL_PEERS,
    "keybert": _load_keybert,
    "first-noun-phrases": _load_noun_phrase_baseline,
}
