"""Default `model` configs: the architectures of the bundled weights."""

ANALYSER_MODEL = {
    "@architectures": "spacy_sasake.Analyser.v1",
    "edge_width": 48,
    "role_width": 48,
    "dropout": 0.1,
    "tok2vec": {
        "@architectures": "spacy_sasake.RecurrentEncoder.v1",
        "embed_width": 96,
        "width": 96,
        "depth": 2,
        "dropout": 0.1,
        "word_dropout": 0.08,
    },
}

TAGGER_MODEL = {
    "@architectures": "spacy_sasake.Tagger.v1",
    "syntactic_depth": 1,
    "semantic_depth": 1,
    "graph_heads": 2,
    "edge_width": 16,
    "hidden_width": 32,
    "lstm_width": 64,
    "crf": True,
    "scheme": "BILUO",
    "document": True,
    "n_proposals": 24,
    "phrase_width": 112,
    "phrase_depth": 2,
    "phrase_skip": True,
    "phrase_gated": True,
    "dropout": 0.1,
    "tok2vec": {
        "@architectures": "spacy_sasake.TransformerEncoder.v1",
        "embed_width": 128,
        "width": 48,
        "hidden_width": 48,
        "depth": 1,
        "n_heads": 2,
        "subwords": True,
        "dropout": 0.1,
        "word_dropout": 0.05,
    },
}
