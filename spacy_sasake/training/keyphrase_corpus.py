"""Prepares the tagger's corpus: papers analysed once, with gold spans and corpus counts."""

import hashlib
import random
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.util import get_lang_class, minibatch
from spacy.vocab import Vocab, create_vocab
from tqdm import tqdm

from ..annotations.keyphrases import GOLD_SPANS_KEY
from ..annotations.semantics import ROLES_KEY
from ..encoder.embedding_files import write_embeddings
from ..encoder.word_pieces import select_frequent_pieces
from ..jobs.worker_pool import WorkerPool
from ..phrases.gold import expand_keyword_forms, get_gold_keywords, mark_keywords
from ..pipeline.training_data import (
    CORPUS_SUMMARY,
    LANGUAGE_SAMPLE_SIZE,
    GoldSummary,
    check_english,
    merge_labels,
)
from ..readers.papers import Paper, build_paper_text
from ..runtime.count_table import CountTable
from ..tagger.corpus_statistics import CorpusStatistics, CorpusUpdate
from ..tagger.keyword_counts import MIN_PAPERS, PAPERS_COLUMN, TITLES_COLUMN
from ..tagger.paper_index import IndexSettings
from ..text.batch_words import BatchWords
from .augmentation import augment_layout
from .base_pipeline import annotate_texts, complete_docs, load_base_pipeline
from .datasets import (
    is_doc_file,
    iter_unique_docs,
    iter_unique_papers,
    list_paper_files,
    read_gold_docs,
    read_papers,
)
from .shards import (
    PHRASE_PACKAGES,
    compute_code_digest,
    compute_phrase_statistics,
    list_shard_paths,
    read_docs,
    write_shards,
)

# SaSAKE's vocabulary size, and the number of shards that words are counted in.
_VOCABULARY_SIZE, _VOCABULARY_SHARDS = 50_000, 600
_SHARDS_PER_TASK = 4
_LABELLING_CODE = (
    "analyser",
    *PHRASE_PACKAGES,
    "training/keyphrase_corpus.py",
    "training/augmentation.py",
    "training/base_pipeline.py",
)


def prepare_keyphrase_corpus(
    data: Path,
    output: Path,
    analyser: Path | None,
    base: str | None = None,
    spans_key: str = GOLD_SPANS_KEY,
) -> None:
    """Writes `train`, `dev`, `memory`, `frequencies` and `vocabulary` to `output`, from `data`.

    The pipeline `base` annotates the texts; by default `analyser` does, or the bundled one.
    """
    nlp = _load_base(base, analyser)
    if nlp.lang == "en":
        _check_language(nlp, data, spans_key)
    cache_key = _compute_weights_id(nlp) + compute_code_digest(*_LABELLING_CODE)
    with WorkerPool() as workers:
        for split in ("train", "dev"):
            options: Any = {"analyser": analyser, "base": base, "augment": split == "train"}
            docs = iter_unique_docs(data, split, nlp.vocab, spans_key)
            papers = iter_unique_papers(data, split, nlp.vocab.lang)
            rows = chain(papers, map(_serialize_doc, docs))
            build_docs = partial(_annotate_rows, **options)
            write_shards(workers, output / split, rows, build_docs, cache_key=cache_key)
        _count_corpus(workers, output, nlp.vocab.lang)


def _check_language(nlp: Language, data: Path, spans_key: str) -> None:
    remedy = "Name a pipeline for their language, as in --vars.base fr_core_news_md."
    for path in list_paper_files(data, "train") + list_paper_files(data, "dev"):
        if is_doc_file(path):
            docs = read_gold_docs(path, nlp.vocab, spans_key, "--vars.spans_key")
        else:
            docs = (nlp.make_doc(build_paper_text(paper)) for paper in read_papers(path))
        check_english(list(islice(docs, LANGUAGE_SAMPLE_SIZE)), str(path), remedy)


def _compute_weights_id(nlp: Language) -> str:
    # The vocabulary's strings grow with use, so they would change the digest between runs.
    return nlp.vocab.lang + hashlib.sha256(nlp.to_bytes(exclude=["vocab", "meta"])).hexdigest()


def _serialize_doc(doc: Doc) -> bytes:
    return DocBin(docs=[doc]).to_bytes()


def _count_corpus(workers: WorkerPool, corpus: Path, language: str) -> None:
    paths = list_shard_paths(corpus / "train")
    summary = corpus / CORPUS_SUMMARY
    cache_key = {"shards": [path.name for path in paths], "code": compute_code_digest("tagger")}
    if summary.exists() and srsly.read_json(summary).get("cache_key") == cache_key:
        return
    groups = list(minibatch(paths, _SHARDS_PER_TASK))
    results = workers.map_items(partial(_summarize_shards, language), groups)
    updates, inventories = zip(*tqdm(results, "counting", len(groups)), strict=True)
    statistics = CorpusStatistics.create_empty().add_papers(updates)
    srsly.write_msgpack(corpus / "memory", statistics.to_parts())
    # The ranker is unsupervised, so keywords do not affect even the choice of its table's rows.
    frequent = statistics.counts.filter_rows(
        statistics.counts.counts[:, PAPERS_COLUMN] >= MIN_PAPERS
    )
    frequencies = CountTable(frequent.keys, frequent.counts[:, [PAPERS_COLUMN, TITLES_COLUMN]])
    (corpus / "frequencies").write_bytes(frequencies.to_bytes())
    groups = list(minibatch(paths[:_VOCABULARY_SHARDS], 8 * _SHARDS_PER_TASK))
    words = workers.map_items(partial(_count_word_types, language), groups)
    write_embeddings(corpus / "vocabulary", select_frequent_pieces(words, _VOCABULARY_SIZE), None)
    labels = merge_labels(inventories)
    srsly.write_json(summary, {"language": language, "labels": labels, "cache_key": cache_key})


_load_base = cache(load_base_pipeline)


def _annotate_rows(
    rows: list[Paper | bytes], *, analyser: Path | None, base: str | None, augment: bool
) -> Iterator[Doc]:
    """Yields the analysed Docs of `rows`, which are papers and results of `_serialize_doc`."""
    if papers := [row for row in rows if isinstance(row, Paper)]:
        yield from annotate_papers(papers, analyser=analyser, augment=augment, base=base)
    nlp = _load_base(base, analyser)
    bins = (DocBin().from_bytes(row) for row in rows if isinstance(row, bytes))
    docs = [doc for doc_bin in bins for doc in doc_bin.get_docs(nlp.vocab)]
    complete_docs(nlp, docs)
    yield from docs


def annotate_papers(
    papers: list[Paper], *, analyser: Path | None, augment: bool, base: str | None = None
) -> Iterator[Doc]:
    """Yields an analysed Doc with gold spans for each paper; `location` becomes their `source`."""
    rng = random.Random(papers[0].id)
    texts = [
        augment_layout(p.title, p.abstract, rng) if augment else build_paper_text(p) for p in papers
    ]
    docs = annotate_texts(_load_base(base, analyser), texts)
    mark_keywords(docs, [paper.keywords for paper in papers])
    for paper, doc in zip(papers, docs, strict=True):
        doc.spans[GOLD_SPANS_KEY].attrs["source"] = paper.location
        doc.spans.pop(ROLES_KEY, None)  # deferred, and each span group slows down reading a shard
        yield doc


@cache
def _load_vocab(language: str) -> Vocab:
    return create_vocab(language, get_lang_class(language).Defaults)


def _summarize_shards(
    language: str, paths: list[Path]
) -> tuple[CorpusUpdate, dict[str, list[str]]]:
    """Returns the contribution of `paths` to the corpus statistics, and their labels."""
    docs = list(read_docs(paths, _load_vocab(language)))
    keywords = [expand_keyword_forms(get_gold_keywords(doc)) for doc in docs]
    statistics = compute_phrase_statistics(docs)
    update = CorpusUpdate.from_papers(statistics, keywords, IndexSettings().term_bits)
    return update, GoldSummary(docs, GOLD_SPANS_KEY).labels


def _count_word_types(language: str, paths: list[Path]) -> dict[str, int]:
    return BatchWords(list(read_docs(paths, _load_vocab(language)))).count_types()
