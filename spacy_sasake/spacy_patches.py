"""The two patches of spaCy's classes. Each works around a fault for which spaCy has no hook."""

from collections.abc import Callable
from functools import wraps

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup
from spacy.tokens._dict_proxies import SpanGroups


def patch_make_doc(tokenize: Callable[[Language, str], Doc | None]) -> None:
    """Makes `Language.make_doc` return `tokenize(nlp, text)`, unless that is None.

    Fault: `Tokenizer` rescans a run without white space for each affix, in quadratic time.
    A wrapper on one pipeline would be lost when its tokenizer is replaced or loaded, and could
    not be installed for a sourced component, whose factory spaCy does not call.
    """
    make_doc = Language.make_doc

    @wraps(make_doc)
    def make_guarded_doc(nlp: Language, text: str) -> Doc:
        return make_doc(nlp, text) if (doc := tokenize(nlp, text)) is None else doc

    Language.make_doc = make_guarded_doc  # type: ignore[method-assign,assignment]


def patch_span_groups(refresh: Callable[[Doc, str, SpanGroup], None]) -> None:
    """Makes `doc.spans[name]` call `refresh(doc, name, group)` first.

    Fault: `Doc.retokenize` leaves stale token indices in span groups, which then return the wrong
    tokens and make `Doc.to_bytes` raise. A subclass on one Doc would be lost in a DocBin, a copy
    or another process, where spaCy builds a plain `SpanGroups`.
    """
    get_group = SpanGroups.__getitem__

    def get_refreshed_group(groups: SpanGroups, name: str) -> SpanGroup:
        if (doc := groups.doc_ref()) is not None:
            refresh(doc, name, get_group(groups, name))
        return get_group(groups, name)

    def format_groups(groups: SpanGroups) -> str:
        return repr(dict(groups))

    SpanGroups.__getitem__ = get_refreshed_group  # type: ignore[method-assign,assignment]
    SpanGroups.__repr__ = format_groups  # type: ignore[method-assign,assignment]
