"""Prepares the analyser's corpus: treebanks, and more text parsed by a teacher pipeline."""

import random
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any, TypeAlias

import spacy
import srsly
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import minibatch

from ..analyser.labels import UNKNOWN_PREDICATES, collect_labels
from ..annotations.semantics import set_graph, set_roles
from ..jobs.worker_pool import WorkerPool
from ..readers.papers import build_paper_text
from .augmentation import lowercase_title_word
from .datasets import list_paper_files, list_split_files, read_papers, read_treebank_rows
from .shards import compute_code_digest, list_shard_paths, read_docs, write_shards

Row: TypeAlias = dict[str, Any]

# Single sentences are joined as paragraphs, to make Docs about as long as abstracts.
_SENTENCES_PER_DOC = 10
_LAYOUTS_PER_ABSTRACT = 3
_LABELLING_CODE = ("training/analyser_corpus.py", "training/augmentation.py")
_EXCLUDED_COMPONENTS = ["ner", "lemmatizer"]


def prepare_analyser_corpus(
    workers: WorkerPool, data: Path, output: Path, teacher: str, teacher_text_count: int
) -> None:
    """Writes `train/SOURCE`, `dev`, `test` and `labels.json` to `output`, from `data`.

    The `teacher` pipeline annotates `teacher_text_count` further abstracts.
    """
    cache_key = teacher + compute_code_digest(*_LABELLING_CODE)
    for split in ("train", "dev", "test"):
        is_train = split == "train"
        for kind in ("syntax", "dm", "srl"):
            for path in list_split_files(data / kind, split):
                if kind == "syntax":
                    build_docs = partial(_build_abstract_docs, augment=is_train)
                else:
                    build_docs = partial(
                        _build_sentence_docs, teacher=teacher if is_train else None
                    )
                write_shards(
                    workers,
                    output / split / kind / path.name.split(".")[0],
                    read_treebank_rows(path),
                    build_docs,
                    cache_key=cache_key,
                    rows_per_shard=250 if kind == "syntax" else 2500,
                )
    write_shards(
        workers,
        output / "train" / "taught",
        islice(_iter_teacher_texts(data), teacher_text_count),
        partial(_annotate_with_teacher, teacher=teacher),
        cache_key=cache_key,
        rows_per_shard=250,
    )
    docs = read_docs(list_shard_paths(output / "train"), spacy.blank("en").vocab)
    srsly.write_json(output / "labels.json", collect_labels(docs))


@cache
def _load_pipeline(name: str | None) -> Language:
    return spacy.load(name, exclude=_EXCLUDED_COMPONENTS) if name else spacy.blank("en")


def _iter_teacher_texts(data: Path) -> Iterator[str]:
    """Yields the training papers that are not in the treebank, shuffled."""
    rows = chain.from_iterable(map(read_treebank_rows, (data / "syntax").iterdir()))
    treebank_ids = {row["id"] for row in rows}
    candidates = chain.from_iterable(map(read_papers, list_paper_files(data, "train")))
    papers = [paper for paper in candidates if paper.id not in treebank_ids]
    random.Random(0).shuffle(papers)
    for paper in papers:
        yield " ".join(build_paper_text(paper).split())


def _annotate_with_teacher(texts: list[str], *, teacher: str) -> Iterator[Doc]:
    rng, nlp = random.Random(texts[0]), _load_pipeline(teacher)
    docs = (_augment_doc(doc, rng) for doc in nlp.pipe(texts, batch_size=32))
    # A teacher with a `semantic_parser` also annotates the graph and the roles.
    return nlp.pipe(docs) if "semantic_parser" in nlp.pipe_names else docs


def _build_abstract_docs(rows: list[Row], *, augment: bool) -> Iterator[Doc]:
    rng = random.Random(rows[0]["id"])
    for row in rows:
        columns = {name: row[name] for name in ("spaces", "tags", "pos", "heads", "deps")}
        doc = Doc(_load_pipeline(None).vocab, row["tokens"], **columns)
        yield from (
            (_augment_doc(doc, rng) for _ in range(_LAYOUTS_PER_ABSTRACT)) if augment else [doc]
        )


def _augment_doc(doc: Doc, rng: random.Random) -> Doc:
    """Copies `doc` and its parse with random letter case, line breaks and dropped full stops."""
    words = [token.text for token in doc]
    spaces = [bool(token.whitespace_) for token in doc]
    title_end = next(doc.sents).end
    if rng.random() < 0.12:
        words = [word.lower() for word in words]
    elif rng.random() < 0.3:
        words[1:title_end] = map(lowercase_title_word, words[1:title_end])
    elif rng.random() < 0.03:
        words[:title_end] = map(str.upper, words[:title_end])
    dropped = set()
    line_ends = set(range(0, len(doc), 13)) if rng.random() < 0.1 else set()
    for sentence in doc.sents:
        last_token = sentence[-1]
        probability = 0.5 if sentence.start == 0 else 0.3 if sentence.end == len(doc) else 0.01
        if (
            last_token.text == "."
            and last_token.head != last_token
            and not last_token.n_lefts
            and rng.random() < probability
        ):
            dropped.add(last_token.i)
            spaces[last_token.i - 1] = True
            if rng.random() < 0.5:
                line_ends.add(last_token.i - 1)
    rows: list[tuple[str, bool, str, str, int, str]] = []
    new_index = {}
    for token in doc:
        if (i := token.i) not in dropped:
            new_index[i] = len(rows)
            is_line_end = i in line_ends and spaces[i]
            has_space = spaces[i] and not is_line_end
            rows.append((words[i], has_space, token.tag_, token.pos_, token.head.i, token.dep_))
            if is_line_end:
                rows.append(("\n", False, "_SP", "SPACE", i, "dep"))
    texts, gaps, tags, pos, heads, deps = map(list, zip(*rows, strict=True))
    heads = [new_index[head] for head in heads]
    return Doc(doc.vocab, texts, gaps, tags=tags, pos=pos, heads=heads, deps=deps)


def _build_sentence_docs(rows: list[Row], *, teacher: str | None) -> Iterator[Doc]:
    """Yields Docs with gold semantics and, for training the syntax, the teacher's parse."""
    nlp = _load_pipeline(teacher)
    rng = random.Random(rows[0]["id"])
    if teacher:
        rng.shuffle(rows)
    docs = [
        _join_sentences(nlp, group)
        for group in minibatch(rows, _SENTENCES_PER_DOC if teacher else 1)
    ]
    yield from nlp.pipe(docs, batch_size=32)


def _join_sentences(nlp: Language, rows: list[Row]) -> Doc:
    words: list[str] = []
    spaces: list[bool] = []
    offsets = []
    for row in rows:
        if words:
            words, spaces = [*words, "\n\n"], [*spaces[:-1], False, False]
        offsets.append(len(words))
        words += row["tokens"]
        spaces += _infer_spaces(row)
    doc = Doc(nlp.vocab, words, spaces, sent_starts=[i in offsets for i in range(len(words))])
    offset_rows = list(zip(offsets, rows, strict=True))
    if "edges" in rows[0]:
        edges = [(i + h, i + d, label) for i, row in offset_rows for h, d, label in row["edges"]]
        set_graph(doc, edges)
        return doc
    frames = [
        (
            i + frame["predicate"],
            [Span(doc, i + a["start"], i + a["end"], a["role"]) for a in frame["arguments"]],
        )
        for i, row in offset_rows
        for frame in row["frames"]
    ]
    set_roles(doc, frames)
    if "lemmas" not in rows[0]:  # MASC, which marks only verbs as predicates
        doc.spans[UNKNOWN_PREDICATES] = [
            doc[i : i + 1]
            for offset, row in offset_rows
            for i, tag in enumerate(row["tags"], offset)
            if tag.startswith(("NN", "JJ"))
        ]
    return doc


def _infer_spaces(row: Row) -> list[bool]:
    if "spaces" in row:
        return list(row["spaces"])
    if "offsets" in row:
        offsets = row["offsets"]
        return [a[1] < b[0] for a, b in pairwise(offsets)] + [False]
    following = [*row["tokens"][1:], "."]
    return [
        word not in "(-" and after not in ".,;:?!)-" and not after.startswith(("'", "n't"))
        for word, after in zip(row["tokens"], following, strict=True)
    ]
