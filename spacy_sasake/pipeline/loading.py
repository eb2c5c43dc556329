"""Builds pipelines from a component's name or from a saved pipeline."""

from typing import Any

import spacy
from spacy.lang.en import English
from spacy.language import Language

from ..lang.grammars import load_stop_words
from ..phrases.controls import check_choice
from .english_tokenizer import build_english_tokenizer

COMPONENTS = ("sasake_tagger", "semantic_rank")
# The layer that each component does not read, which is computed on first access.
_DEFERRED_LAYERS = {"sasake_tagger": "semantic_roles", "semantic_rank": "semantic_graph"}


def load(component: str = "sasake_tagger", *, lang: str = "en", **config: Any) -> Language:
    """Returns the fastest pipeline for `lang` that ends in `component` with `config`.

    For English it starts with our analyser. Other languages have only `semantic_rank`.
    """
    check_choice("component", component, COMPONENTS)
    if lang == "en":
        nlp = load_analyser_pipeline(_DEFERRED_LAYERS[component])
    elif component == "semantic_rank":
        nlp = _load_blank_pipeline(lang)
    else:
        raise ValueError(
            f"The bundled {component} reads only English. For lang={lang!r}, use semantic_rank."
        )
    nlp.add_pipe(component, config=config)
    _load_weights(nlp)
    return nlp


def _load_blank_pipeline(language: str) -> Language:
    """Raises an ImportError that names the package of a tokenizer that is not installed."""
    if not isinstance(language, str) or not load_stop_words(language):
        raise ValueError(
            f"lang must be the code of a language that spaCy has stop words for, such as 'fr', "
            f"not {language!r}."
        )
    # spaCy's default for Chinese is one token for each character.
    tokenizer = {"segmenter": "jieba"} if language == "zh" else {}
    return spacy.blank(language, config={"nlp": {"tokenizer": tokenizer}} if tokenizer else {})


def load_analyser_pipeline(*deferred: str, pretrained: bool | str = True) -> Language:
    # `spacy.blank` would first build the default tokenizer, which takes 0.15 s.
    nlp = English(create_tokenizer=build_english_tokenizer)
    config = {"pretrained": pretrained, "set_syntax": True, "deferred": list(deferred)}
    nlp.add_pipe("semantic_parser", config=config)
    return nlp


def _load_weights(nlp: Language) -> None:
    """Loads eagerly, so that errors are raised here and forked workers share the weights."""
    for _, component in nlp.pipeline:
        getattr(component, "ensure_loaded", lambda: None)()


def load_pipeline(
    component: str | None, model: str | None, config: dict[str, Any], lang: str = "en"
) -> Language:
    """Loads the pipeline `model` with one extractor, added if absent, and applies `config`.

    Without `model`, it is the bundled pipeline for `lang`.
    """
    if model is None:
        return load(component or COMPONENTS[lang != "en"], lang=lang, **config)
    if component is not None:
        check_choice("component", component, COMPONENTS)
    nlp = spacy.load(model)
    extractors = [name for name in nlp.pipe_names if nlp.pipe_factories[name] in COMPONENTS]
    matching = [name for name in extractors if component in (None, nlp.pipe_factories[name])]
    for name in set(extractors) - set(matching[-1:]):
        nlp.remove_pipe(name)
    if not matching:
        nlp.add_pipe(component or COMPONENTS[nlp.lang != "en"], config=config)
    elif config:
        name = matching[-1]
        weights = nlp.get_pipe(name).to_bytes()  # type: ignore[attr-defined]
        settings = {**nlp.config.interpolate()["components"][name], **config}
        nlp.replace_pipe(name, settings.pop("factory"), config=settings).from_bytes(weights)  # type: ignore[attr-defined]
    _load_weights(nlp)
    return nlp
