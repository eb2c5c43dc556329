"""Annotations are either correct or None after any operation on the Doc."""

import pickle

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.vocab import Vocab

from spacy_sasake.annotations import keyphrases
from spacy_sasake.phrases.gold import mark_keywords
from tests.conftest import (
    ABSTRACT,
    COMPONENTS,
    PAPERS,
    TEXTS,
    build_pipeline,
    get_phrase_texts,
    get_shared_pipeline,
    snapshot_keyphrases,
)


def get_semantics(doc):
    frames = [
        (frame.predicate.i, [(span.text, span.label_) for span in frame.arguments])
        for frame in doc._.semantic_roles
    ]
    return list(doc._.semantic_graph), frames


def roundtrip_docbin(doc):
    return next(DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(Vocab()))


COPIES = {
    "bytes": lambda doc: Doc(Vocab()).from_bytes(doc.to_bytes()),
    "pickle": lambda doc: pickle.loads(pickle.dumps(doc)),
    "copy": Doc.copy,
    "docbin": roundtrip_docbin,
}
QUICK_COPIES = ["bytes", "copy", "docbin"]


@pytest.mark.parametrize("copy", COPIES.values(), ids=COPIES)
def test_copy_preserves_annotations(nlp, copy):
    doc = nlp(ABSTRACT)
    assert snapshot_keyphrases(copy(doc)) == snapshot_keyphrases(doc)
    assert get_semantics(copy(doc)) == get_semantics(doc)
    assert copy(nlp(""))._.keyphrases == []


def test_retokenizing_keeps_the_phrases_and_drops_the_graphs(nlp):
    doc = nlp(ABSTRACT)
    before = snapshot_keyphrases(doc)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:3])
        retokenizer.merge(doc[-7:])
    assert doc._.semantic_graph is doc._.semantic_roles is None
    assert snapshot_keyphrases(doc) == snapshot_keyphrases(roundtrip_docbin(doc))
    assert snapshot_keyphrases(doc)[:2] == before[:2]
    assert all(entry[:3] in [old[:3] for old in before] for entry in snapshot_keyphrases(doc))
    assert nlp(doc)._.semantic_graph


@pytest.fixture(scope="module")
def annotated():
    return get_shared_pipeline("semantic_rank")(ABSTRACT)


def retokenize_doc(doc, edits):
    for position, length in edits:
        start = position % (len(doc) - length)
        token = doc[start]
        with doc.retokenize() as retokenizer:
            if length > 1:
                retokenizer.merge(doc[start : start + length])
            elif len(token) > 1:
                retokenizer.split(token, [token.text[0], token.text[1:]], [(token, 0)] * 2)


@given(
    edits=st.lists(st.tuples(st.integers(0, 200), st.integers(1, 12)), min_size=1, max_size=5),
    before=st.sampled_from(QUICK_COPIES),
    after=st.sampled_from(QUICK_COPIES),
    has_checksum=st.booleans(),
)
def test_retokenized_doc_serializes_correct_spans(annotated, edits, before, after, has_checksum):
    doc = COPIES[before](annotated)
    if not has_checksum:  # as the first release wrote it
        del doc.spans["semantic_rank"].attrs["tokens"]
    retokenize_doc(doc, edits)
    surviving = [
        texts
        for span in annotated._.keyphrases
        if (
            texts := {
                mention.text
                for mention in span._.keyphrase_mentions
                if doc.char_span(mention.start_char, mention.end_char) is not None
            }
        )
    ]
    for result in (COPIES[after](doc), doc):
        group = list(result.spans["semantic_rank"])
        assert group == result._.keyphrases
        assert all(span.text in texts for span, texts in zip(group, surviving, strict=True))


def test_merging_tokens_preserves_phrases_across_processes():
    nlp = build_pipeline("semantic_parser", set_syntax=True)
    nlp.add_pipe("semantic_rank")
    nlp.add_pipe("merge_noun_chunks")
    for text, doc in zip(TEXTS, nlp.pipe(TEXTS[:4], n_process=2, batch_size=2), strict=False):
        assert (
            [span.text for span in doc.spans["semantic_rank"]] == get_phrase_texts(nlp(text)) != []
        )


def test_only_our_groups_are_refreshed(annotated):
    doc = annotated.copy()
    doc.spans["mine"] = [doc[3:5]]
    retokenize_doc(doc, [(0, 2)])
    assert [(span.start, span.end) for span in doc.spans["mine"]] == [(3, 5)]
    doc = annotated.copy()
    retokenize_doc(doc, [(20, 60)])
    assert str(doc._.keyphrases) in str(doc.spans)


@pytest.mark.parametrize("has_checksum", [True, False])
def test_preserves_user_edits_of_span_group(annotated, has_checksum):
    doc = annotated.copy()
    doc.spans["semantic_rank"].append(doc[:1])
    if not has_checksum:
        del doc.spans["semantic_rank"].attrs["tokens"]
    stored = roundtrip_docbin(doc)
    assert stored.spans["semantic_rank"][-1].text == doc[0].text


def test_assignment_filters_and_reorders_phrases(annotated):
    doc = annotated.copy()
    spans, before = doc._.keyphrases, snapshot_keyphrases(doc)
    doc._.keyphrases = [spans[3], spans[1], spans[3]]
    assert snapshot_keyphrases(roundtrip_docbin(doc)) == [before[3], before[1]]
    assert list(doc.spans["semantic_rank"]) == doc._.keyphrases
    assert spans[0]._.keyphrase_score == 1
    doc._.keyphrases = []
    assert doc._.keyphrases == []
    doc._.keyphrases = (span for span in spans)
    assert snapshot_keyphrases(doc) == before
    mention = spans[0]._.keyphrase_mentions[-1]
    doc._.keyphrases = [doc[mention.start : mention.end]]
    assert doc._.keyphrases == [mention]
    doc._.keyphrases = None
    assert doc._.keyphrases is None


def test_rejects_foreign_spans_and_preserves_result(annotated):
    doc = annotated.copy()
    for invalid in (["power grids"], [doc[:9]], annotated._.keyphrases):
        with pytest.raises(ValueError, match="not one of its spans"):
            doc._.keyphrases = invalid
    assert snapshot_keyphrases(doc) == snapshot_keyphrases(annotated)


def test_assignment_preserves_other_components_results(annotated):
    doc = get_shared_pipeline("sasake_tagger")(annotated.copy())
    tagged = list(doc.spans["sasake_tagger"])
    doc._.keyphrases = list(doc.spans["semantic_rank"])[:2]
    assert snapshot_keyphrases(doc) == snapshot_keyphrases(annotated)[:2]
    assert list(doc.spans["sasake_tagger"]) == tagged


def test_span_attributes_use_cached_mention_index():
    class CountingList(list):
        pass_count = 0

        def __iter__(self):
            self.pass_count += 1
            return super().__iter__()

    doc = Doc(Vocab(), words=[f"w{n}" for n in range(5000)])
    listed = [keyphrases.Keyphrase(f"w{n}", 1 / (n + 1), [(n, n + 1)]) for n in range(5000)]
    keyphrases.write_keyphrases(doc, "ranker", listed)
    counted = doc.spans["ranker"].attrs["phrases"] = CountingList(
        doc.spans["ranker"].attrs["phrases"]
    )
    assert [entry[1:3] for entry in snapshot_keyphrases(doc)] == [phrase[:2] for phrase in listed]
    assert counted.pass_count <= 2


def test_each_scorer_reports_its_own_component():
    both = spacy.blank("en")
    for name in COMPONENTS:
        both.add_pipe(name, source=get_shared_pipeline(name))
    examples = [Example(both.make_doc(text), both.make_doc(text)) for text in TEXTS[:8]]
    for example, paper in zip(examples, PAPERS, strict=False):
        mark_keywords([example.reference], [paper["keyphrases"]])
    together = both.evaluate(examples, per_component=True)
    assert together["sasake_tagger"] != together["semantic_rank"]
    for name in COMPONENTS:
        assert (
            together[name] == get_shared_pipeline(name).evaluate(examples, per_component=True)[name]
        )


def test_extracts_phrases_from_merged_entities(component):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "TASK", "pattern": "Anomaly Detection"}])
    nlp.add_pipe("merge_entities")
    nlp.add_pipe(component, config={"top_n": 10})
    by_key = {span._.keyphrase_key: span for span in nlp(ABSTRACT)._.keyphrases}
    assert [len(m) for m in by_key["anomaly detection"]._.keyphrase_mentions] == [1, 2]


def test_slices_and_joins_have_no_result(nlp):
    docs = list(nlp.pipe(TEXTS[:2]))
    for doc in (docs[0][5:30].as_doc(copy_user_data=True), Doc.from_docs(docs)):
        assert doc._.keyphrases is doc._.semantic_graph is doc._.semantic_roles is None
        assert get_phrase_texts(nlp(doc))


def test_labels_survive_memory_zones(component, nlp):
    fresh = build_pipeline("semantic_parser", set_syntax=True)
    fresh.add_pipe(component)
    for text in TEXTS[:3]:
        with fresh.memory_zone():
            doc = fresh(text)
            assert snapshot_keyphrases(doc) == snapshot_keyphrases(nlp(text))
            assert "ROOT" in {token.dep_ for token in doc}
            assert doc._.keyphrases[0].label_ == component


def test_rejects_newer_doc_format(nlp, component):
    doc = nlp(TEXTS[0])
    doc.spans[component].attrs["sasake_format"] = 99
    with pytest.raises(ValueError, match=r"format 99.*newer release"):
        get_phrase_texts(doc)
