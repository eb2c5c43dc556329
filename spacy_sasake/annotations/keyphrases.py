"""`doc._.keyphrases` and the attributes of its spans.

Mentions are stored as character offsets, which stay valid after retokenization. A component's span
group contains the listed spans, and these attrs:

    turn      the run order: highest for the component that ran last
    phrases   [key, score, mentions] for each listed phrase, with the listed mention first, and
              then the phrase's label if it has one
    unlisted  the same for those that the user filtered out
    related   [text, probability] for each suggestion, if requested
    refusal   the skip reason, if the text was skipped

A span's label is the component's name. If the phrase has its own label, the span's ID is that name.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from spacy.strings import get_string_id
from spacy.tokens import Doc, Span, SpanGroup

from . import store

GOLD_SPANS_KEY = "keyphrases_gold"


class Keyphrase(NamedTuple):
    """A phrase whose `mentions` are (start, end): token indices to write, characters when read."""

    key: str
    score: float
    mentions: Sequence[Sequence[int]]
    label: str = ""


def write_keyphrases(
    doc: Doc,
    name: str,
    phrases: Sequence[Keyphrase],
    *,
    related: Sequence[tuple[str, float]] | None = None,
    skip_reason: str | None = None,
) -> None:
    stored = [
        [key, score, [[doc[i].idx, (last := doc[j - 1]).idx + len(last)] for i, j in mentions]]
        + [label] * bool(label)
        for key, score, mentions, label in phrases
    ]
    attrs: dict[str, Any] = {"turn": _compute_run_order(doc, name), "phrases": stored}
    if related is not None:
        attrs["related"] = [[str(text), float(probability)] for text, probability in related]
    if skip_reason is not None:
        attrs["refusal"] = skip_reason
    spans = [
        Span(doc, mentions[0][0], mentions[0][1], label or name, span_id=label and name)
        for _, _, mentions, label in phrases
    ]
    store.write_group(doc, name, attrs, spans)


def get_keyphrases(doc: Doc, name: str | None = None) -> list[Span] | None:
    """Returns the listed spans of component `name`, by default the last to run, or None."""
    name, attrs = _get_result(doc, name)
    return _build_listed_spans(doc, name, attrs["phrases"]) if attrs else None


def set_keyphrases(doc: Doc, spans: Iterable[Span] | None) -> None:
    """Lists only the phrases of `spans`, in order; the others keep their attributes."""
    if spans is None:
        for name in dict(store.iter_group_attrs(doc, "phrases")):
            del doc.spans[name]
        return
    selected = list(spans)
    names = {_get_component_name(span) for span in selected if isinstance(span, Span)}
    name, attrs = _get_named_result(doc, names.pop() if len(names) == 1 else "")
    listed: dict[int, Any] = {}
    for span in selected:
        phrase = _find_phrase(span)[1] if isinstance(span, Span) and span.doc is doc else None
        if phrase is None:
            raise ValueError(
                f"doc._.keyphrases can be filtered or reordered, but {span!r:.60} is not one of "
                "its spans or their mentions. Keep other spans in doc.spans."
            )
        offsets = [span.start_char, span.end_char]
        mentions = [offsets, *(mention for mention in phrase[2] if mention != offsets)]
        listed.setdefault(id(phrase), [*phrase[:2], mentions, *phrase[3:]])
    if attrs:
        phrases = list(listed.values())
        unlisted = [phrase for phrase in _get_all_phrases(attrs) if id(phrase) not in listed]
        changes = {"turn": _compute_run_order(doc, name), "phrases": phrases, "unlisted": unlisted}
        store.write_group(doc, name, attrs | changes, _build_listed_spans(doc, name, phrases))


def read_keyphrases(doc: Doc) -> list[tuple[Span, Keyphrase]]:
    """Returns each listed span with its attributes, without building a Span for each mention.

    Mentions are in text order, and include those that retokenization merged into a token.
    """
    name, attrs = _get_result(doc)
    return [
        (span, Keyphrase(key, score, sorted(mentions), *label))
        for key, score, mentions, *label in attrs.get("phrases", ())
        if (span := next(_iter_spans(doc, name, mentions, *label), None)) is not None
    ]


def get_keyphrase_records(doc: Doc) -> list[dict[str, Any]] | None:
    """`doc._.keyphrases` as JSON-serializable dicts, with mentions as character offsets."""
    if not _get_result(doc)[1]:
        return None
    return [
        {"text": span.text, "key": key, "score": score, "mentions": list(map(list, mentions))}
        | ({"label": label} if label else {})
        for span, (key, score, mentions, label) in read_keyphrases(doc)
    ]


def get_related_keyphrases(doc: Doc) -> list[tuple[str, float]] | None:
    """Returns (text, probability) pairs from the last component that ran with `related` set."""
    results = [attrs for _, attrs in store.iter_group_attrs(doc, "related")]
    attrs = max(results, key=lambda attrs: attrs["turn"]) if results else _get_result(doc)[1]
    return (
        [(text, probability) for text, probability in attrs.get("related", ())] if attrs else None
    )


def get_skip_reason(doc: Doc) -> str | None:
    """Returns the last component's message if it skipped this text, or None."""
    return _get_result(doc)[1].get("refusal")


def get_keyphrase_key(span: Span) -> str | None:
    return (phrase := _find_phrase(span)[1]) and phrase[0]


def get_keyphrase_score(span: Span) -> float | None:
    return (phrase := _find_phrase(span)[1]) and phrase[1]


def get_keyphrase_mentions(span: Span) -> list[Span] | None:
    name, phrase = _find_phrase(span)
    return phrase and list(_iter_spans(span.doc, name, sorted(phrase[2]), *phrase[3:]))


def iter_mention_offsets(spans: Iterable[Span]) -> Iterator[tuple[int, int]]:
    for span in spans:
        yield from ((m.start_char, m.end_char) for m in get_keyphrase_mentions(span) or ())


def _get_all_phrases(attrs: dict[str, Any]) -> list[Any]:
    return [*attrs["phrases"], *attrs.get("unlisted", ())]


def refresh_spans(doc: Doc, name: str, group: SpanGroup) -> None:
    """Rebuilds `group` from its character offsets if it is ours and `doc` was retokenized."""
    attrs = group.attrs
    is_ours = attrs.get(store.FORMAT_KEY) == store.DOC_FORMAT_VERSION and "phrases" in attrs
    if not is_ours or store.has_same_tokens(doc, attrs):
        return
    # A group without a checksum may still be aligned, and may contain the user's edits.
    if "tokens" in attrs or not _has_aligned_spans(doc, group):
        store.write_group(doc, name, attrs, _build_listed_spans(doc, name, attrs["phrases"]))


def _has_aligned_spans(doc: Doc, group: SpanGroup) -> bool:
    try:
        return all(
            (current := doc[span.start : span.end]).start_char == span.start_char
            and current.end_char == span.end_char
            for span in group
        )
    except IndexError:
        return False


def _get_result(doc: Doc, name: str | None = None) -> tuple[str, dict[str, Any]]:
    """Returns the name and attrs (empty if none) of component `name` or the last to run."""
    if name is None:
        results = store.iter_group_attrs(doc, "phrases")
        return max(results, key=lambda result: result[1]["turn"], default=("", {}))
    attrs = store.read_group_attrs(doc, name)
    return name, attrs if attrs and "phrases" in attrs else {}


def _get_component_name(span: Span) -> str:
    names = (name for name in span.doc.spans if span.id and span.id == get_string_id(name))
    return next(names, span.label_)


def _get_named_result(doc: Doc, name: str) -> tuple[str, dict[str, Any]]:
    """Returns the result of the component `name`, or else of the last to run."""
    result = _get_result(doc, name)
    return result if result[1] else _get_result(doc)


def _compute_run_order(doc: Doc, name: str) -> int:
    groups = store.iter_group_attrs(doc, "phrases")
    return max((attrs["turn"] for other, attrs in groups if other != name), default=0) + 1


def _build_listed_spans(doc: Doc, name: str, phrases: Sequence[Any]) -> list[Span]:
    first_mentions = (next(_iter_spans(doc, name, *phrase[2:]), None) for phrase in phrases)
    return [span for span in first_mentions if span is not None]


def _iter_spans(
    doc: Doc, name: str, offsets: Sequence[Sequence[int]], label: str = ""
) -> Iterator[Span]:
    for start, end in offsets:
        # None when retokenization has merged the mention into a longer token.
        if (span := doc.char_span(start, end, label or name, span_id=label and name)) is not None:
            yield span


def _find_phrase(span: Span) -> tuple[str, Any]:
    """Returns the component's name, and the stored phrase that `span` mentions or None."""
    doc = span.doc
    name, attrs = _get_named_result(doc, _get_component_name(span))
    if not attrs:
        return name, None
    cache = store.get_doc_cache(doc)
    phrases, index = cache.get(("mention_index", name), (None, {}))
    if phrases is not attrs["phrases"]:
        index = {(i, j): phrase for phrase in _get_all_phrases(attrs)[::-1] for i, j in phrase[2]}
        cache["mention_index", name] = attrs["phrases"], index
    return name, index.get((span.start_char, span.end_char))
