"""Registers the model architectures. docs/training.md describes their settings."""

from typing import Any

from spacy.util import registry
from thinc.api import Model


@registry.architectures("spacy_sasake.RecurrentEncoder.v1")
def build_recurrent_encoder(
    embed_width: int,
    width: int,
    depth: int,
    dropout: float,
    word_dropout: float,
    embeddings: str | None = None,
) -> Model[Any, Any]:
    from spacy_sasake.encoder.tok2vec import Encoder

    return Encoder(
        embeddings,
        kind="recurrent",
        embed_width=embed_width,
        width=width,
        depth=depth,
        dropout=dropout,
        word_dropout=word_dropout,
    )


@registry.architectures("spacy_sasake.Analyser.v1")
def build_analyser(
    tok2vec: Model[Any, Any], edge_width: int, role_width: int, dropout: float
) -> Model[Any, Any]:
    from spacy_sasake.encoder.model import WordModel

    settings = {"edge_width": edge_width, "role_width": role_width, "dropout": dropout}
    return WordModel("sasake_analyser", tok2vec, "analyser", settings)


@registry.architectures("spacy_sasake.TransformerEncoder.v1")
def build_transformer_encoder(
    embed_width: int,
    width: int,
    hidden_width: int,
    depth: int,
    n_heads: int,
    subwords: bool,
    dropout: float,
    word_dropout: float,
    embeddings: str | None = None,
) -> Model[Any, Any]:
    from spacy_sasake.encoder.tok2vec import Encoder

    return Encoder(
        embeddings,
        kind="transformer",
        embed_width=embed_width,
        width=width,
        hidden_width=hidden_width,
        depth=depth,
        n_heads=n_heads,
        whole_words=not subwords,
        spelling=subwords,
        dropout=dropout,
        word_dropout=word_dropout,
    )


@registry.architectures("spacy_sasake.Tagger.v1")
def build_tagger(
    tok2vec: Model[Any, Any],
    syntactic_depth: int,
    semantic_depth: int,
    graph_heads: int,
    edge_width: int,
    hidden_width: int,
    lstm_width: int,
    crf: bool,
    scheme: str,
    document: bool,
    n_proposals: int,
    phrase_width: int,
    dropout: float,
    encoder_learn_share: float = 1.0,
    phrase_depth: int = 1,
    phrase_skip: bool = False,
    phrase_gated: bool = False,
) -> Model[Any, Any]:
    from spacy_sasake.encoder.model import WordModel
    from spacy_sasake.phrases.controls import check_choice
    from spacy_sasake.runtime.tag_schemes import TAG_SCHEMES

    check_choice("scheme", scheme, list(TAG_SCHEMES))
    if n_proposals and not document:
        raise ValueError(f"n_proposals = {n_proposals} requires document = true.")
    settings = {
        "syntactic_depth": syntactic_depth,
        "semantic_depth": semantic_depth,
        "graph_heads": graph_heads,
        "edge_width": edge_width,
        "hidden_width": hidden_width,
        "lstm_width": lstm_width,
        "crf": crf,
        "scheme": scheme,
        "document": document,
        "n_proposals": n_proposals,
        "phrase_width": phrase_width,
        "phrase_depth": phrase_depth,
        "phrase_skip": phrase_skip,
        "phrase_gated": phrase_gated,
        "dropout": dropout,
    }
    return WordModel("sasake_tagger", tok2vec, "tagger", settings, encoder_learn_share)
