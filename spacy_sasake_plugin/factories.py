"""Registers the component factories and their scorers."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.util import registry

from . import architectures  # noqa: F401 (registers them)
from .defaults import ANALYSER_MODEL, TAGGER_MODEL

Scorer = Callable[..., dict[str, Any]]

_COMMON_DEFAULTS: dict[str, Any] = {
    "top_n": None,
    "min_score": None,
    "min_words": 1,
    "max_words": 6,
    "stop_phrases": [],
    "vocabulary": None,
    "diversity": 0.0,
    "scorer": {"@scorers": "spacy_sasake.keyphrase_scorer.v1"},
}
_KEYPHRASE_SCORES: dict[str, float | None] = {
    "present_f_at_5": 0.5,
    "present_f_at_m": 0.5,
    "keyphrase_token_f": 0.0,
}


@registry.scorers("spacy_sasake.analysis_scorer.v1")
def make_analysis_scorer() -> Scorer:
    from spacy_sasake.pipeline.scorers import score_analysis

    return score_analysis


@Language.factory(
    "semantic_parser",
    assigns=["doc._.semantic_graph", "doc._.semantic_roles"],
    default_config={
        "model": ANALYSER_MODEL,
        "pretrained": True,
        "set_syntax": False,
        "set_roles": True,
        "deferred": [],
        "scorer": {"@scorers": "spacy_sasake.analysis_scorer.v1"},
    },
    default_score_weights={"dm_f": 0.5, "srl_f": 0.5},
)
def make_semantic_parser(
    nlp: Language,
    name: str,
    model: Any,
    pretrained: Any,
    set_syntax: bool,
    set_roles: bool,
    deferred: list[str],
    scorer: Scorer | None,
) -> Any:
    from spacy_sasake.pipeline.semantic_parser import SemanticParser

    return SemanticParser(
        nlp.vocab,
        model,
        name,
        set_syntax,
        set_roles,
        deferred,
        pretrained=pretrained,
        scorer=scorer,
    )


@registry.scorers("spacy_sasake.keyphrase_scorer.v1")
def make_keyphrase_scorer() -> Scorer:
    from spacy_sasake.pipeline.scorers import score_keyphrases

    return score_keyphrases


# The controls are typed Any so that `Controls` reports an invalid value, with the allowed range.
@Language.factory(
    "sasake_tagger",
    assigns=["doc.spans", "doc._.keyphrases"],
    default_config={
        "model": TAGGER_MODEL,
        "pretrained": True,
        "related": 0,
        "spans_key": "keyphrases_gold",
        **_COMMON_DEFAULTS,
    },
    default_score_weights=_KEYPHRASE_SCORES,
)
def make_sasake_tagger(
    nlp: Language,
    name: str,
    model: Any,
    pretrained: Any,
    related: Any,
    spans_key: str,
    top_n: Any,
    min_score: Any,
    min_words: Any,
    max_words: Any,
    stop_phrases: Any,
    vocabulary: Any,
    diversity: Any,
    scorer: Scorer | None,
) -> Any:
    from spacy_sasake.phrases.controls import Controls
    from spacy_sasake.pipeline.sasake_tagger import SasakeTagger

    common = top_n, min_score, min_words, max_words, stop_phrases, vocabulary, diversity
    controls = Controls(*common, related=related)
    return SasakeTagger(
        nlp.vocab, model, name, controls, spans_key, pretrained=pretrained, scorer=scorer
    )


@Language.factory(
    "semantic_rank",
    assigns=["doc.spans", "doc._.keyphrases"],
    default_config={
        "variant": "default",
        "role_ranking": "paper",
        "focus_terms": [],
        **_COMMON_DEFAULTS,
    },
    default_score_weights=_KEYPHRASE_SCORES,
)
def make_semantic_rank(
    nlp: Language,
    name: str,
    variant: str,
    role_ranking: str,
    focus_terms: Any,
    top_n: Any,
    min_score: Any,
    min_words: Any,
    max_words: Any,
    stop_phrases: Any,
    vocabulary: Any,
    diversity: Any,
    scorer: Scorer | None,
) -> Any:
    from spacy_sasake.phrases.controls import Controls
    from spacy_sasake.pipeline.semantic_rank import SemanticRank

    common = top_n, min_score, min_words, max_words, stop_phrases, vocabulary, diversity
    controls = Controls(*common, focus_terms=focus_terms)
    splits_characters = getattr(nlp.tokenizer, "segmenter", None) == "char"
    return SemanticRank(nlp.vocab, name, variant, role_ranking, controls, scorer, splits_characters)
