"""Reads a Doc's own annotation layers, and computes the missing ones with our analyser."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from spacy import attrs
from spacy.tokens import Doc
from spacy.util import registry

from spacy_sasake_plugin.defaults import ANALYSER_MODEL

from ..analyser.decoding import Analysis, analyse_batch
from ..annotations import semantics
from ..annotations.store import get_doc_cache
from ..annotations.syntax import DEP, HEAD, POS, SENT_START, TAG, get_label_indices, read_syntax
from ..encoder.model import WordModel
from ..text.batch_words import BatchWords
from .fork_safety import limit_threads_after_fork
from .model_file import deserialize_model, resolve_pretrained_path

# By `weights_id`. A Doc from a file or another process identifies its analyser by that alone.
_loaded_analysers: WeakValueDictionary[str, WordModel] = WeakValueDictionary()

LAYER_BY_KEY = {semantics.GRAPH_KEY: "graph", semantics.ROLES_KEY: "roles"}
# Another DM parser has a few labels that ours lacks; another formalism has mostly such labels.
_MIN_KNOWN_EDGE_RATIO = 0.8
# The first column indicates whether a Doc has the layer.
_COLUMNS = {"tag": [TAG], "pos": [POS], "dep": [DEP, HEAD, SENT_START], "sentences": [SENT_START]}
_PIPES = {
    "tag": ("fine-grained tags", "tagger"),
    "pos": ("part-of-speech tags", "morphologizer"),
    "dep": ("a dependency parse", "parser"),
    "graph": ("a semantic graph", "semantic_parser"),
}


class RequiredAnnotations(NamedTuple):
    """The layers that a component reads, each with its expected labels or None for any.

    `optional` layers are computed for English and omitted in other languages.
    """

    layers: Mapping[str, Sequence[str] | None]
    optional: Sequence[str] = ()


def store_analysis(
    doc: Doc, analysis: Analysis, model: WordModel, deferred: Collection[str]
) -> None:
    """Writes the graph and roles that `doc` lacks, marks `deferred` layers, and caches the rest."""
    if analysis.graph is not None and semantics.read_graph_columns(doc) is None:
        semantics.write_columns(doc, analysis.graph)
    if analysis.roles is not None and semantics.read_role_columns(doc) is None:
        semantics.write_columns(doc, analysis.roles)
    for name in deferred:
        _loaded_analysers[model.weights_id] = model
        semantics.defer_layer(doc, name, model.weights_id)
    # The reference to `model` keeps it loaded for as long as the Doc may need a deferred layer.
    analysis = analysis._replace(syntax=analysis.syntax.copy())
    get_doc_cache(doc).update(analyser=model, analysis=(_compute_cache_key(doc, model), analysis))


def register_analyser(model: WordModel) -> WordModel:
    """Makes `model` available for the deferred layers of Docs from files or other processes."""
    _loaded_analysers.setdefault(model.weights_id, model)
    return model


def compute_deferred_layer(doc: Doc, name: str, weights_id: str) -> None:
    """Computes layer `name` with the analyser `weights_id` if loaded, or else the bundled one."""
    limit_threads_after_fork()
    model = get_doc_cache(doc).get("analyser")
    if model is None or model.weights_id != weights_id:
        model = _loaded_analysers.get(weights_id) or _load_bundled_model()
    if model.weights_id != weights_id:
        warnings.warn(
            f"doc._.{name} was deferred by an analyser that is not loaded, so another computes "
            "it. Load the pipeline that annotated this Doc to get its own result.",
            stacklevel=1,
        )
    (analysis,) = analyse_batch(model, BatchWords([doc]), [LAYER_BY_KEY[name]])
    if (columns := getattr(analysis, LAYER_BY_KEY[name])) is not None:
        semantics.write_columns(doc, columns)


class BatchAnnotation(NamedTuple):
    """One analysis for each Doc, and those that `model` computed, by Doc index."""

    analyses: list[Analysis]
    computed: dict[int, Analysis]
    model: WordModel | None = None

    def store_analyses(self, docs: Sequence[Doc]) -> None:
        for index, analysis in self.computed.items():
            assert self.model is not None
            deferred = [key for key in LAYER_BY_KEY if getattr(analysis, LAYER_BY_KEY[key]) is None]
            store_analysis(docs[index], analysis, self.model, deferred)


class Annotator:
    """Wraps the analyser in `parts`, which a saved pipeline has, or else the bundled one."""

    def __init__(self, parts: dict[str, Any] | None = None) -> None:
        self._model = register_analyser(_build_model(parts)) if parts else None

    def to_parts(self) -> dict[str, Any]:
        return self.model.to_parts()

    @property
    def model(self) -> WordModel:
        return self._model or _load_bundled_model()

    def complete_annotations(
        self, words: BatchWords, required: RequiredAnnotations, *, language: str, name: str
    ) -> BatchAnnotation:
        """Returns the `required` layers of each Doc. `name` is the component's, for errors."""
        docs = words.docs
        analyses = [_read_analysis(doc, required) for doc in docs]
        missing = _find_missing_layers(words, analyses, required)
        if language != "en":
            _check_missing_layers(set().union(*missing.values()) - {*required.optional}, name)
        if language != "en" or not missing:
            return BatchAnnotation(analyses, {})
        cached = {i: _get_cached_analysis(docs[i], self.model, missing[i]) for i in missing}
        computed = {}
        if uncached := [index for index, analysis in cached.items() if analysis is None]:
            if len(uncached) < len(docs):
                words = BatchWords([docs[i] for i in uncached])
            layers = {layer for index in uncached for layer in missing[index]}
            computed = dict(zip(uncached, analyse_batch(self.model, words, layers), strict=True))
        for i in missing:
            analyses[i] = _merge_layers(analyses[i], cached[i] or computed[i], missing[i])
        return BatchAnnotation(analyses, computed, self.model)


def _read_analysis(doc: Doc, required: RequiredAnnotations) -> Analysis:
    graph = semantics.read_graph_columns(doc) if "graph" in required.layers else None
    roles = semantics.read_role_columns(doc) if "roles" in required.layers else None
    return Analysis(read_syntax(doc), graph, roles)


def _find_missing_layers(
    words: BatchWords, analyses: list[Analysis], required: RequiredAnnotations
) -> dict[int, list[str]]:
    """Maps the index of each incomplete Doc to its missing layers."""
    syntax = words.gather_word_rows([analysis.syntax for analysis in analyses])
    missing: dict[int, list[str]] = {}
    for layer, labels in required.layers.items():
        if layer in _COLUMNS:
            values = syntax[:, _COLUMNS[layer][0]]
            is_unknown = values == 0 if labels is None else get_label_indices(values, labels) < 0
            doc_indices = np.bincount(words.doc_ids[is_unknown]).nonzero()[0].tolist()
        else:
            known_labels = labels and frozenset(labels)
            usable = [_has_known_labels(getattr(a, layer), known_labels) for a in analyses]
            doc_indices = [index for index, is_usable in enumerate(usable) if not is_usable]
        for index in doc_indices:
            missing.setdefault(index, []).append(layer)
    return dict(sorted(missing.items()))


def _has_known_labels(columns: Any, known_labels: Any) -> bool:
    if columns is None or known_labels is None or set(columns.labels).issubset(known_labels):
        return columns is not None
    known_count = sum(label in known_labels for label in columns.labels)
    return known_count >= _MIN_KNOWN_EDGE_RATIO * len(columns.labels)


def _get_cached_analysis(doc: Doc, model: WordModel, layers: Sequence[str]) -> Analysis | None:
    cache_key, analysis = get_doc_cache(doc).get("analysis", (None, None))
    if analysis is None or cache_key != _compute_cache_key(doc, model):
        return None
    return analysis if all(getattr(analysis, layer, True) for layer in layers) else None


def _merge_layers(analysis: Analysis, source: Analysis, layers: Sequence[str]) -> Analysis:
    if "pos" in layers and not analysis.syntax[:, DEP].any():
        # Phrase patterns read the dependency labels where there are some.
        layers = [*layers, "dep"]
    columns = [column for layer in layers for column in _COLUMNS.get(layer, ())]
    analysis.syntax[:, columns] = source.syntax[:, columns]
    replaced = {layer: getattr(source, layer) for layer in LAYER_BY_KEY.values() if layer in layers}
    return analysis._replace(**replaced)


def _check_missing_layers(layers: set[str], name: str) -> None:
    for layer, (description, pipe) in _PIPES.items():
        if layer in layers:
            raise ValueError(
                f"{name!r} needs {description} on every word, which it computes only for English. "
                f"Add a trained {pipe!r} to the pipeline before it."
            )


def _compute_cache_key(doc: Doc, model: WordModel) -> tuple[str, int]:
    return model.weights_id, hash(doc.to_array([attrs.ORTH, attrs.SENT_START]).tobytes())


def _build_model(parts: dict[str, Any]) -> WordModel:
    return registry.resolve({"model": ANALYSER_MODEL})["model"].from_parts(parts)


def load_analyser_model(pretrained: bool | str) -> WordModel:
    path = resolve_pretrained_path("semantic_parser", pretrained)
    assert path is not None
    return _build_model(deserialize_model("semantic_parser", path.read_bytes())["model"])


@cache
def _load_bundled_model() -> WordModel:
    return load_analyser_model(True)
