"""The package changes nothing in a process until it is imported or a component is added."""

import os
import pickle
import re
from functools import cache

import pytest
import spacy
from hypothesis import example, given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

import spacy_sasake
from tests.conftest import (
    ABSTRACT,
    TEXTS,
    build_pipeline,
    get_phrase_texts,
    get_shared_pipeline,
    run_python,
)

UNTIL_IMPORTED = """
import sys
import spacy
from spacy.tokens import Doc, DocBin, Span
from spacy.tokens.underscore import Underscore

Doc.set_extension("semantic_roles", default="mine")
doc = spacy.blank("en")("Graph theory")
spacy.blank("de")
assert Underscore.get_state() == ({}, {}, {"semantic_roles": ("mine", None, None, None)})
assert "__getitem__" not in vars(type(doc.spans))
assert not hasattr(spacy.Language.make_doc, "__wrapped__")
assert "spacy_sasake" not in sys.modules, "the entry points must not import the package"

import spacy_sasake

assert doc._.semantic_roles == "mine"
(doc,) = DocBin().from_disk("docs.spacy").get_docs(doc.vocab)
print([span.text for span in doc._.keyphrases])
"""

IMPORTED_FIRST = """
import sys
import spacy_sasake

assert "spacy" not in sys.modules, "the package must stay light"
from spacy.tokens import DocBin
from spacy.vocab import Vocab

(doc,) = DocBin().from_disk("docs.spacy").get_docs(Vocab())
assert doc._.semantic_graph, "a deferred layer must not need a Language"
print([span.text for span in doc._.keyphrases])
"""

UNPICKLED = """
import os, pickle
import torch

nlp, text = pickle.load(open("pipeline.pickle", "rb"))
assert len(nlp.make_doc("=" * 300)) == 1
print([span.text for span in nlp(text)._.keyphrases], flush=True)
torch.set_num_threads(2)
nlp(text)  # starts torch's threads before the fork
if os.fork() == 0:
    before = torch.get_num_threads()
    nlp(text)
    print(before, torch.get_num_threads(), flush=True)
    os._exit(0)
os.wait()
print(torch.get_num_threads())
"""


@pytest.mark.parametrize("script", [UNTIL_IMPORTED, IMPORTED_FIRST], ids=["last", "first"])
def test_only_explicit_import_registers_extensions(tmp_path, script):
    doc = get_shared_pipeline("semantic_rank")(ABSTRACT)
    DocBin(docs=[doc]).to_disk(tmp_path / "docs.spacy")
    assert run_python("-c", script, cwd=tmp_path) == str(get_phrase_texts(doc))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_unpickled_pipeline_runs_in_new_and_forked_processes(tmp_path):
    nlp = get_shared_pipeline("sasake_tagger")
    (tmp_path / "pipeline.pickle").write_bytes(pickle.dumps((nlp, ABSTRACT)))
    output = run_python("-c", UNPICKLED, cwd=tmp_path, timeout=200)
    assert output.splitlines() == [str(get_phrase_texts(nlp(ABSTRACT))), "2 1", "2"]


@pytest.fixture
def user_extension():
    """Yields the abstract's expected phrases, while `doc._.keyphrases` is user-defined."""
    expected = get_phrase_texts(get_shared_pipeline("semantic_rank")(ABSTRACT))
    *_, getter, setter = Doc.remove_extension("keyphrases")
    Doc.set_extension("keyphrases", default=None)
    yield expected
    Doc.set_extension("keyphrases", getter=getter, setter=setter, force=True)


def test_preserves_user_defined_extension(user_extension):
    with pytest.warns(UserWarning, match=r"its own doc\._\.keyphrases.*doc\.spans"):
        doc = build_pipeline("semantic_rank")(ABSTRACT)
    doc._.keyphrases = ["mine"]
    assert doc._.keyphrases == ["mine"]
    assert [span.text for span in doc.spans["semantic_rank"]] == user_extension


@pytest.mark.filterwarnings("ignore:This program has its own")
def test_batch_extractor_ignores_user_defined_extension(user_extension):
    (row,) = spacy_sasake.BatchExtractor("semantic_rank")({"text": [ABSTRACT]})["keyphrases"]
    assert [phrase["text"] for phrase in row] == user_extension


load_cached_pipeline = cache(spacy_sasake.load)


def get_token_attributes(doc):
    return [(token.text, token.whitespace_, token.norm_) for token in doc]


@pytest.mark.parametrize(
    "run", ["=" * 10_000, "_" * 300, "('" * 200, "a" + "'s" * 200, "word" + "!?" * 99, "a:" * 9000]
)
def test_slow_run_becomes_one_token(run):
    nlp = get_shared_pipeline("semantic_rank")
    doc = nlp.make_doc(f"{run} We can't (yet).\n{run}  {run}")
    expected = [run, "We", "ca", "n't", "(", "yet", ")", ".", "\n", run, " ", run]
    assert [token.text for token in doc] == expected
    assert (doc[3].norm_, doc[0].norm_) == ("not", run)
    assert doc.text == f"{run} We can't (yet).\n{run}  {run}"


@given(
    st.lists(
        st.sampled_from(
            [
                "(https://example.org/search?" + "q=a%20b&" * 200 + "page=2).",
                '"' + "2-amino-3-(4-hydroxyphenyl)propanoyl-" * 20 + 'glycine",',
                "ACGT" * 500 + ".",
                "=" * 80,
                "a,b;" * 100,
                "can't",
                "\n\n",
            ]
        )
    )
)
def test_guard_preserves_ordinary_tokenization(words):
    nlp, text = get_shared_pipeline("semantic_rank"), " ".join(words)
    assert get_token_attributes(nlp.make_doc(text)) == get_token_attributes(nlp.tokenizer(text))


PIECES = [
    *"aAkmsS019.,:;'’-–+*/()[]°%$©😀^ \n",
    "'s",
    "km",
    "US$",
    "...",
    "e.g.",
    "n't",
    "é",
    "a.org",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
@example(" ".join(TEXTS))
def test_english_tokenizer_matches_spacy(text):
    assert get_token_attributes(load_cached_pipeline().make_doc(text)) == get_token_attributes(
        get_shared_pipeline("semantic_rank").make_doc(text)
    )


def test_guard_applies_to_sourced_component_and_custom_tokenizer(tmp_path):
    text = "#big-data " + "=" * 300
    nlp = spacy.blank("en")
    nlp.tokenizer.token_match = re.compile(r"#\w+-\w+$").match
    assert len(nlp(text)) == 301
    nlp.add_pipe("semantic_rank", source=get_shared_pipeline("semantic_rank"))
    nlp.to_disk(tmp_path)
    for guarded in (nlp, spacy.load(tmp_path)):
        assert [token.text for token in guarded(text)] == text.split()
    nlp.remove_pipe("semantic_rank")
    assert len(nlp(text)) == 301
