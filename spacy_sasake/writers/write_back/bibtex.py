"""Appends phrases to the `keywords` field of BibTeX entries, creating the field if necessary."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby

from pylatexenc.latexencode import UnicodeToLatexEncoder

from ...readers.bibtex_scanner import KEYWORD_FIELDS, Entry, Field, scan_entries
from ...readers.keywords import find_tex_separators, split_tex_keywords
from .additions import (
    LINE_END_PATTERN,
    AdditionsByLine,
    KeywordAddition,
    filter_new_phrases,
    is_encodable,
    join_phrases,
)

_REST_OF_LINE = re.compile(r"[ \t]*,[ \t]*(?:%[^\r\n]*)?(?=[\r\n])")
_TEX = UnicodeToLatexEncoder(replacement_latex_protection="braces-all", unknown_char_warning=False)
# BibTeX counts braces even after a backslash. JabRef reads ">" as a keyword hierarchy.
_ESCAPES = {"{": r"{\textbraceleft}", "}": r"{\textbraceright}", ">": r"{\textgreater}"}
# Zotero splits at every comma and semicolon, even in braces. This macro is `COMMA_SUBSTITUTE`.
_ESCAPES |= dict.fromkeys(",;", r"{\quotesinglbase}")
_ESCAPES |= {character: rf"\{character}" for character in "&%$#_"}


def patch_bibtex(codec: str, lines: Iterable[str], additions: AdditionsByLine) -> Iterator[str]:
    """Yields the text of `lines` with `additions` inserted, escaped as `codec` requires."""
    text = "".join(lines)
    line_end = match[0] if (match := LINE_END_PATTERN.search(text)) else "\n"
    # An ASCII file stays ASCII, since its BibTeX version may not support other encodings.
    escape = partial(escape_tex, codec="ascii" if text.isascii() else codec)
    position = 0
    for entry, addition in _match_entries(text, additions):
        for index, insertion in _build_insertions(text, entry, addition, escape, line_end):
            yield text[position:index] + insertion
            position = index
    yield text[position:]


def escape_tex(phrase: str, *, codec: str = "ascii") -> str:
    """Escapes `phrase` as one keyword. Non-ASCII characters that `codec` has are kept."""
    return "".join(
        _ESCAPES.get(c)
        or (c if not c.isascii() and is_encodable(c, codec) else _TEX.unicode_to_latex(c))
        for c in phrase
    )


def _match_entries(
    text: str, additions: AdditionsByLine
) -> Iterator[tuple[Entry, KeywordAddition]]:
    """Pairs entries with `additions` by line, and by key if the reader rejected an entry there."""
    for line_number, group in groupby(scan_entries(text), lambda entry: entry.line_number):
        entries = [entry for entry in group if entry.fields]
        line_additions = additions.get(line_number, [])
        if len(entries) == len(line_additions):
            yield from zip(entries, line_additions, strict=True)
            continue
        remaining = iter(entries)
        for addition in line_additions:
            if not (entry := next((e for e in remaining if e.key == addition.id), None)):
                raise ValueError(f"Cannot find the BibTeX entry {addition.id} to add keywords to.")
            yield entry, addition


def _build_insertions(
    text: str, entry: Entry, addition: KeywordAddition, escape: Callable[[str], str], line_end: str
) -> list[tuple[int, str]]:
    """Returns (offset in `text`, string to insert) pairs in ascending order."""
    fields = [field for field in entry.fields if field.name in KEYWORD_FIELDS]
    tags = [tag for field in fields for tag in split_tex_keywords(field.get_tex())]
    new_phrases = filter_new_phrases(addition.phrases, [*addition.existing_keywords, *tags])
    phrases = list(map(escape, new_phrases))
    if not phrases:
        return []
    if not fields:
        return [_add_field(text, entry.fields[-1], phrases, line_end)]
    # Zotero reads only the last non-empty field of either name, and JabRef only `keywords`.
    targets = [field for field in fields if field.get_tex().strip()][-1:] or fields[-1:]
    if targets[0].name != "keywords":
        targets += [f for f in fields if f.name == "keywords" and f.start < targets[0].start][-1:]
    return [_extend_field(text, field, phrases) for field in reversed(targets)]


def _extend_field(text: str, field: Field, phrases: list[str]) -> tuple[int, str]:
    tex = field.get_tex()
    content, indices = tex.rstrip(), find_tex_separators(tex)
    separator = tex[indices[0]] if indices else ","
    is_terminated = indices[-1:] == [len(content) - 1]
    insertion = join_phrases(phrases, separator, content, is_terminated=is_terminated)
    # A trailing backslash would escape the separator, so whitespace stays between the two.
    has_backslash = content.endswith("\\")
    if has_backslash and tex == content:
        insertion = f" {insertion}"
    if text[field.end - 1] not in '}"':  # the name of a macro
        return field.end, f" # {{{insertion}}}"
    value = text[field.start : field.end - 1]
    return field.start + len(value if has_backslash else value.rstrip()), insertion


def _add_field(text: str, last: Field, phrases: list[str], line_end: str) -> tuple[int, str]:
    """Returns the insertion of a `keywords` field after the field `last`, in the same layout."""
    before = text[max(0, last.name_start - 80) : last.name_start]
    indent = re.search(r"[\r\n]([ \t]*)\Z", before)
    whitespace = line_end + indent[1] if indent else " "
    equals = " = " if " " in text[last.name_start + len(last.name) : last.start] else "="
    field = f"{whitespace}keywords{equals}{{{', '.join(phrases)}}}"
    if indent and (rest := _REST_OF_LINE.match(text, last.end)):
        return rest.end(), f"{field},"
    return last.end, f",{field}"
