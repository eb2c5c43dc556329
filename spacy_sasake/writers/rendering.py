"""Renders keyphrases, dependency trees and semantic graphs with displaCy."""

import html
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from spacy import displacy
from spacy.tokens import Doc, Span

from ..annotations.keyphrases import get_keyphrases
from ..annotations.syntax import DEP, HEAD, get_label_ids
from ..phrases.controls import check_choice
from ..pipeline.annotator import Annotator, RequiredAnnotations
from ..text.batch_words import BatchWords
from .escaping import replace_control_characters


def render(
    doc: Doc | Span, style: str = "keyphrases", *, path: str | Path | None = None, **options: Any
) -> str | None:
    """Show a Doc or sentence in a notebook, or return its markup, or write it to `path`.

    `style` is "keyphrases", "syntax" or "semantics". `options` go to displaCy.
    """
    check_choice("style", style, ["keyphrases", "syntax", "semantics"])
    span = doc[:] if isinstance(doc, Doc) else doc
    if style == "keyphrases":
        kind, data = "span", _build_span_data(span)
        options = {"colors": {s["label"]: "#ffd666" for s in data["spans"]}, **options}
    else:
        kind, data = "dep", _build_arc_data(span, style)
    if path is None:
        return displacy.render(data, kind, manual=True, options=options)
    page = Path(path).suffix.lower() != ".svg"
    markup = displacy.render(data, kind, page=page, jupyter=False, manual=True, options=options)
    # displaCy's page does not declare its encoding.
    Path(path).write_text(markup.replace("<head>", '<head><meta charset="utf-8">', 1), "utf-8")
    return markup


def _build_span_data(span: Span) -> dict[str, Any]:
    keyphrases = get_keyphrases(span.doc)
    if keyphrases is None:
        raise ValueError("The Doc has no keyphrases. Run sasake_tagger or semantic_rank on it.")
    spans = [
        {
            "start_token": mention.start - span.start,
            "end_token": mention.end - span.start,
            "label": f"{phrase._.keyphrase_score:.2f}",
        }
        for phrase in keyphrases
        for mention in phrase._.keyphrase_mentions
        if span.start <= mention.start and mention.end <= span.end
    ]
    tokens = [replace_control_characters(token.text) for token in span]
    return {"text": replace_control_characters(span.text), "tokens": tokens, "spans": spans}


def _build_arc_data(span: Span, style: str) -> dict[str, Any]:
    doc = span.doc
    required = RequiredAnnotations({"dep" if style == "syntax" else "graph": None})
    (analysis,) = (
        Annotator()
        .complete_annotations(BatchWords([doc]), required, language=doc.lang_, name="render")
        .analyses
    )
    edges: Iterable[tuple[int, int, str]]
    if style == "syntax":
        rows = enumerate(analysis.syntax[:, [HEAD, DEP]].tolist())
        labels = Annotator().model.labels["dep"]
        names = dict(zip(get_label_ids(labels).tolist(), labels, strict=True))
        edges = [(i + head, i, names.get(dep) or doc[i].dep_) for i, (head, dep) in rows if head]
    else:
        edges = zip(*analysis.graph or (), strict=True)
    indices = {token.i: i for i, token in enumerate(t for t in span if not t.is_space)}
    arcs = [
        {
            "start": min(indices[head], indices[child]),
            "end": max(indices[head], indices[child]),
            # displaCy escapes only the words.
            "label": html.escape(replace_control_characters(label)),
            "dir": "right" if head < child else "left",
        }
        for head, child, label in edges
        if head in indices and child in indices and head != child
    ]
    return {
        "words": [{"text": replace_control_characters(doc[i].text), "tag": ""} for i in indices],
        "arcs": arcs,
    }
