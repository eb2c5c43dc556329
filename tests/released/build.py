"""Writes the fixture of one model format: small saved pipelines, Docs and their expected values.

Run it with the code of that format's release first on the path, from a disposable copy, since it
overwrites the copy's bundled analyser: `python build.py format-N.tar.xz`.
The networks have the release's bundled architectures, with periodic weights that compress well.
"""

import json
import sys
import tarfile
import tempfile
from pathlib import Path

import spacy
import torch
from spacy.tokens import DocBin
from spacy.training import Example
from spacy.util import fix_random_seed

import spacy_sasake
from spacy_sasake.phrases import words
from spacy_sasake.pipeline import analyses

TEXTS = [
    "Heat pumps lose capacity in frost. Defrost cycles restore the capacity of heat pumps.",
    "Soil salinity limits wheat yield. Drip irrigation lowers soil salinity near the roots.",
    "Graph theory explains power grids. Engineers protect power grids with graph theory.",
    "Drip irrigation raises wheat yield in dry regions, and heat pumps warm greenhouses.",
]
PERIOD = 251


def initialize_with_periodic_weights(nlp, name, references, **config):
    component = nlp.add_pipe(name, config={"pretrained": False, **config})
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in references]
    component.initialize(lambda: examples, nlp=nlp)
    for shim in (shim for node in component.model.walk() for shim in node.shims):
        for weights in shim._model.parameters():
            pattern = weights.data.flatten()[:PERIOD]
            pattern = (pattern + 0.05 * torch.randn_like(pattern)).clamp(min=-1).half().float()
            tiled = pattern.repeat(weights.numel() // len(pattern) + 1)[: weights.numel()]
            weights.data.copy_(tiled.view_as(weights))
    return component


def describe_doc(doc):
    return {
        "phrases": [
            [
                span.text,
                span._.keyphrase_key,
                span._.keyphrase_score,
                [[mention.start_char, mention.end_char] for mention in span._.keyphrase_mentions],
            ]
            for span in doc._.keyphrases
        ],
        "syntax": [[token.tag_, token.head.i, token.dep_] for token in doc],
        "graph": doc._.semantic_graph,
        "roles": [
            [predicate.i, [[span.start, span.end, span.label_] for span in arguments]]
            for predicate, arguments in doc._.semantic_roles
        ],
    }


def write_fixture(directory):
    fix_random_seed(0)
    docs = [*spacy_sasake.load().pipe(TEXTS), *spacy_sasake.load("semantic_rank").pipe(TEXTS)]
    expected = {"texts": TEXTS, "stored_docs": list(map(describe_doc, docs))}
    DocBin(docs=docs).to_disk(directory / "docs.spacy")
    references = docs[: len(TEXTS)]
    for doc in references:
        doc.spans["keyphrases_gold"] = doc._.keyphrases

    nlp = spacy.blank("en")
    parser = initialize_with_periodic_weights(nlp, "semantic_parser", references, set_syntax=True)
    # The extractors save the bundled analyser beside their own weights.
    bundled_path = Path(spacy_sasake.__file__).with_name("weights") / "semantic_parser"
    bundled_path.write_bytes(parser.to_bytes())
    analyses._bundled_model.cache_clear()
    tagger = initialize_with_periodic_weights(nlp, "sasake_tagger", references, top_n=100)
    nlp.to_disk(directory / "tagger")
    docs = list(nlp.pipe(TEXTS))
    expected["tagger_docs"] = list(map(describe_doc, docs))
    batch = (words.BatchWords if hasattr(words, "BatchWords") else words.Words)(docs)
    expected["word_probabilities"] = tagger.word_probabilities(batch).tolist()

    nlp = spacy.blank("en")
    ranker = nlp.add_pipe("semantic_rank")
    nlp(TEXTS[0])  # reads the weights
    table = ranker.frequencies
    ranker.frequencies = type(table)(table.keys[:100], table.counts[:100])
    nlp.to_disk(directory / "ranker")
    expected["ranker_docs"] = list(map(describe_doc, nlp.pipe(TEXTS)))
    expected["frequencies"] = [table.keys[:100].tolist(), table.counts[:100].tolist()]
    (directory / "expected.json").write_text(json.dumps(expected))


def remove_owner(member):
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    return member


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary, tarfile.open(sys.argv[1], "w:xz") as archive:
        write_fixture(Path(temporary))
        archive.add(temporary, ".", filter=remove_owner)
