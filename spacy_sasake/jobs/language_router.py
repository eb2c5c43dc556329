"""Sends each text to the user's pipeline or, if that cannot read it, to its language's ranker."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import fields
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations.keyphrases import get_skip_reason
from ..lang.grammars import load_stop_words
from ..lang.identification import identify_best_language, identify_language
from ..phrases.controls import Controls
from ..pipeline.loading import COMPONENTS, load, load_pipeline

_RANKER = "semantic_rank"
# `variant` is not among these, since the paper's needs parts of speech.
_RANKER_SETTINGS = {field.name for field in fields(Controls)} - {"related"}
# spaCy's codes for a multilingual pipeline.
_ANY_LANGUAGE = ("xx", "mul")


class RoutedText(NamedTuple):
    """`doc` is None if no pipeline reads `language`, and `skip_reason` then says why."""

    language: str
    doc: Doc | None = None
    is_fallback: bool = False
    skip_reason: str = ""


class LanguageRouter:
    """Holds the pipeline of `load_pipeline`, and loads a language's ranker on first use."""

    def __init__(self, component: str | None, model: str | None, config: dict[str, Any]) -> None:
        self._nlp = nlp = load_pipeline(component, model, config)
        # An error that every row would raise, such as an unsupported setting, fails the job here.
        nlp("A trial of the pipeline.")
        name = next(name for name in nlp.pipe_names if nlp.pipe_factories[name] in COMPONENTS)
        # These include the controls that were saved with `model`.
        settings = (nlp.config.interpolate() if model else nlp.config)["components"][name]
        self._ranker_config = {k: v for k, v in settings.items() if k in _RANKER_SETTINGS}
        self._rankers: dict[str, Language] = {}
        self._skip_reasons: dict[str, str] = {}

    def count_lexemes(self) -> int:
        return sum(len(nlp.vocab) for nlp in [self._nlp, *self._rankers.values()])

    def process_texts(self, texts: Sequence[str]) -> list[RoutedText]:
        """Returns the language and the processed Doc of each of `texts`."""
        own_language = self._nlp.lang or "xx"
        if own_language in _ANY_LANGUAGE:
            return list(map(RoutedText, map(identify_best_language, texts), self._nlp.pipe(texts)))
        languages = [identify_language(text, own_language) for text in texts]
        own_indices = [i for i, language in enumerate(languages) if language == own_language]
        routed: dict[int, RoutedText] = {}
        docs = self._nlp.pipe(texts[index] for index in own_indices)
        for index, doc in zip(own_indices, docs, strict=True):
            if get_skip_reason(doc):
                languages[index] = identify_best_language(texts[index], excluded=own_language)
            else:
                routed[index] = RoutedText(own_language, doc)
        indices_by_language = defaultdict(list)
        for index in sorted(set(range(len(texts))) - routed.keys()):
            indices_by_language[languages[index]].append(index)
        for language, indices in indices_by_language.items():
            ranked = self._rank_texts([texts[index] for index in indices], language)
            routed.update(zip(indices, ranked, strict=True))
        return [routed[index] for index in range(len(texts))]

    def _rank_texts(self, texts: list[str], language: str) -> list[RoutedText]:
        if language not in self._rankers and language not in self._skip_reasons:
            self._load_ranker(language)
        if reason := self._skip_reasons.get(language):
            return [RoutedText(language, skip_reason=reason)] * len(texts)
        return [RoutedText(language, doc, True) for doc in self._rankers[language].pipe(texts)]

    def _load_ranker(self, language: str) -> None:
        prefix = f"The text is in the language {language!r}, and gets no keyphrases"
        if not load_stop_words(language):
            self._skip_reasons[language] = f"{prefix}: spaCy has no stop words for it."
            return
        try:
            self._rankers[language] = load(_RANKER, lang=language, **self._ranker_config)
        except ImportError as error:  # its message names the tokenizer's package
            self._skip_reasons[language] = f"{prefix}: {' '.join(str(error).split())}"


def format_fallback_counts(counts: Counter[str]) -> str:
    """Describes the texts that went to the ranker. `counts` is keyed by their languages."""
    languages = ", ".join(f"{language}: {count:,}" for language, count in counts.most_common())
    noun = "text" if counts.total() == 1 else "texts"
    return (
        f"{counts.total():,} {noun} went to {_RANKER} ({languages}), "
        "with scores that are not comparable with those of the main pipeline"
    )
