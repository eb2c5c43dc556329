"""Finds and reads the files of a corpus directory."""

import re
from collections.abc import Iterator
from itertools import chain, filterfalse
from pathlib import Path
from typing import Any

import srsly
from smart_open import open as open_compressed
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..annotations.keyphrases import GOLD_SPANS_KEY
from ..phrases.gold import get_gold_keywords
from ..pipeline.training_data import format_missing_gold
from ..readers.papers import InputFailure, Paper, build_paper_text
from ..readers.reading import read_inputs
from .shards import read_docs

# Licensed for research only, or not labelled by authors: these must not reach the weights.
_EXCLUDED_PREFIXES = ("inspec.", "semeval", "duc2001.", "pmc-full.")
# Titles shorter than this, such as "Editorial", are shared by different papers.
_MIN_UNIQUE_TITLE_LENGTH = 30


def list_split_files(directory: Path, split: str) -> list[Path]:
    """Returns the files in `directory` named `*.SPLIT.*` or `SPLIT.*`, except excluded sets."""
    paths = sorted({*directory.glob(f"*.{split}.*"), *directory.glob(f"{split}.*")})
    return [p for p in paths if not p.name.startswith((*_EXCLUDED_PREFIXES, "."))]


def list_paper_files(data: Path, split: str) -> list[Path]:
    """Returns the files of `split` in `data/keyphrases` or else `data`, and in `data/general`."""
    directory = data / "keyphrases" if (data / "keyphrases").is_dir() else data
    if not (paths := list_split_files(directory, split)):
        raise ValueError(f"{directory} has no *.{split}.jsonl or *.{split}.spacy file.")
    return paths + list_split_files(data / "general", split)


def is_doc_file(path: str | Path) -> bool:
    return Path(path).suffix.lower() == ".spacy"


def read_gold_docs(path: Path, vocab: Vocab, spans_key: str, setting: str) -> Iterator[Doc]:
    """Yields the Docs that have the group `spans_key`, copied to `GOLD_SPANS_KEY`.

    A Doc without that group is unannotated. Errors name `setting` as the source of `spans_key`.
    """
    keys: set[str] = set()
    span_count = 0
    for doc in read_docs([path], vocab):
        keys.update(doc.spans)
        if spans_key in doc.spans and doc.text.strip():
            span_count += len(doc.spans[spans_key])
            doc.spans[GOLD_SPANS_KEY] = doc.spans[spans_key]
            yield doc
    if not span_count:
        raise ValueError(f"{path} has {format_missing_gold(spans_key, keys, setting)}")


def convert_to_paper(doc: Doc) -> Paper:
    return Paper("", abstract=doc.text, keywords=get_gold_keywords(doc))


def read_treebank_rows(path: Path) -> Iterator[dict[str, Any]]:
    with open_compressed(path, encoding="utf-8") as lines:
        yield from (srsly.json_loads(line) for line in lines if line.strip())


def read_papers(path: Path, language: str = "en") -> Iterator[Paper]:
    """Yields the papers that have keywords. An invalid record raises, so none is lost silently."""
    paper_count = 0
    for item in read_inputs([path], prefers_english=language == "en"):
        if isinstance(item, InputFailure):
            raise ValueError(str(item))
        if item.keywords:
            paper_count += 1
            # Shard names hash their papers, so these must not contain the file's directory.
            source = path.name.split(".")[0]
            yield item._replace(id=item.id.removeprefix(str(path)), location=source)
    if not paper_count:
        raise ValueError(f"{path}: no paper has a field 'keyphrases' or 'keywords'.")


def iter_unique_papers(data: Path, split: str, language: str = "en") -> Iterator[Paper]:
    """Yields each paper of `split` once: a duplicate would leak its keywords into the features."""
    seen = set()
    paths = filterfalse(is_doc_file, list_paper_files(data, split))
    for paper in chain.from_iterable(read_papers(path, language) for path in paths):
        title = re.sub(r"\W", "", paper.title.lower())
        key = hash(title if len(title) >= _MIN_UNIQUE_TITLE_LENGTH else build_paper_text(paper))
        if key not in seen:
            seen.add(key)
            yield paper


def iter_unique_docs(data: Path, split: str, vocab: Vocab, spans_key: str) -> Iterator[Doc]:
    """Yields each annotated Doc in the `.spacy` files of `split` once, with its `source`."""
    seen = set()
    for path in filter(is_doc_file, list_paper_files(data, split)):
        for doc in read_gold_docs(path, vocab, spans_key, "--vars.spans_key"):
            if (key := hash(doc.text)) not in seen:
                seen.add(key)
                doc.spans[GOLD_SPANS_KEY].attrs["source"] = path.name.split(".")[0]
                yield doc
