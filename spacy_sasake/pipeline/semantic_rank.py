"""The `semantic_rank` component."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..analyser.decoding import Analysis
from ..annotations.array_types import Array
from ..lang.grammars import load_stop_words
from ..phrases.analysed_text import AnalysedText
from ..phrases.controls import Controls, check_choice
from ..phrases.normal_forms import get_stemmer_name
from ..phrases.selection import PhraseSelector, ScoredPhrases
from ..ranking import default, paper
from ..ranking.graph import WordGraph
from ..ranking.weights import ROLE_RANKINGS
from ..runtime.count_table import CountTable
from ..text.batch_words import BatchWords
from .annotator import Annotator, BatchAnnotation, RequiredAnnotations
from .extractor import Extractor
from .model_file import Scorer

if TYPE_CHECKING:
    import networkx

_DEFAULT_LENGTH = 10


class SemanticRank(Extractor, Pipe):
    factory_name = "semantic_rank"
    extra_controls = ("focus_terms",)

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        variant: str,
        role_ranking: str,
        controls: Controls,
        scorer: Scorer | None,
        splits_characters: bool = False,
    ) -> None:
        """`splits_characters` is true if the tokenizer gives one token for each character."""
        super().__init__(name, variant == "default", scorer)
        check_choice("variant", variant, ["default", "paper"])
        check_choice("role_ranking", role_ranking, list(ROLE_RANKINGS))
        self.language = vocab.lang
        self.variant = variant
        self.role_ranking = role_ranking
        self._splits_characters = splits_characters
        self.annotator = Annotator()
        self.frequencies: CountTable | None = None
        self._normalization_language = (
            self.language if variant == "default" else get_stemmer_name(self.language)
        )
        self.make_selector = partial(
            PhraseSelector,
            language=self._normalization_language,
            apply_quality_rules=variant == "default",
            keep_heads=False,
            get_default_length=_get_default_length,
        )
        self.selector = self.make_selector(controls)

    def word_graph(self, doc: Doc) -> "networkx.Graph[str]":
        """Returns the word graph: nodes have `restart` and `score`, and edges have `weight`."""
        text, annotation = self._analyse_batch(BatchWords([doc]))
        _, graph = self._rank_phrases(text, annotation.analyses, self.selector.controls)
        return graph.to_networkx(text, self._normalization_language)

    def _get_required_annotations(self) -> RequiredAnnotations:
        roles = [] if self.role_ranking == "none" else ["roles"]
        layers = dict.fromkeys(["pos", "sentences", *roles])
        # Stop words substitute for parts of speech, which the paper's method is defined on.
        pos = ["pos"] if self.variant == "default" and load_stop_words(self.language) else []
        return RequiredAnnotations(layers, optional=["sentences", "roles", *pos])

    def _analyse_batch(self, words: BatchWords) -> tuple[AnalysedText, BatchAnnotation]:
        if self._splits_characters:
            _check_word_segmentation(words)
        return super()._analyse_batch(words)

    def _score_phrases(
        self, text: AnalysedText, analyses: Sequence[Analysis], controls: Controls
    ) -> ScoredPhrases:
        return self._rank_phrases(text, analyses, controls)[0]

    def _rank_phrases(
        self, text: AnalysedText, analyses: Sequence[Analysis], controls: Controls
    ) -> tuple[ScoredPhrases, WordGraph]:
        roles = [analysis.roles for analysis in analyses]
        common = text, roles, self.role_ranking, controls.focus_terms
        if self.variant == "paper":
            return paper.rank_phrases(*common)
        has_vocabulary = controls.vocabulary is not None
        return default.rank_phrases(
            *common, self.frequencies, self.cfg["powers"], score_all_candidates=has_vocabulary
        )

    def _get_parts(self, exclude: Sequence[str]) -> dict[str, Any]:
        frequencies = None if "frequencies" in exclude else self.frequencies
        return {
            "settings": self.cfg,
            "frequencies": frequencies and frequencies.to_bytes(),
            **self._get_analyser_parts(exclude),
        }

    def _load_parts(self, parts: dict[str, Any]) -> None:
        self.cfg = parts["settings"]
        has_table = parts["frequencies"] and self.language == "en"
        self.frequencies = CountTable.from_bytes(parts["frequencies"]) if has_table else None
        self.annotator = Annotator(parts["analyser"])


def _check_word_segmentation(words: BatchWords) -> None:
    """Raises unless the user has built each Doc from words."""
    is_segmented = np.bincount(words.doc_ids, words.map_types(len) > 1) > 0
    if (np.bincount(words.doc_ids)[~is_segmented] > 1).any():
        raise ValueError(
            "semantic_rank needs Chinese words, and this pipeline's tokenizer gives single "
            "characters. Run `pip install jieba`, then use spacy_sasake.load('semantic_rank', "
            "lang='zh'), or set nlp.tokenizer.segmenter in the config to 'jieba' or 'pkuseg'."
        )


def _get_default_length(_: Array) -> int:
    return _DEFAULT_LENGTH
