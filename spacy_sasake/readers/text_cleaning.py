"""Removes markup, entities, control characters and copyright notices from text."""

import html
import re
import unicodedata
from collections.abc import Iterable
from html.entities import html5

from .copyright_notices import remove_copyright_notices
from .section_labels import separate_labels
from .tex import convert_embedded_tex

_BLOCKS = (
    "p|br|hr|div|h[1-6]|ul|ol|li|dl|dt|dd|table|thead|tbody|tr|td|th|blockquote|section|sec|title"
    "|list|list-item|para|simple-para|abstract|abstracttext|body|html|center|figure|figcaption"
    "|details|summary|caption|break"
)
_INLINE = (
    "i|b|u|a|em|strong|sub|sup|inf|span|font|small|big|tt|code|cite|mark|img|sc|scp|italic|bold"
    "|underline|monospace|roman|it|subscript|superscript|emphasis|math|m[inos]|mrow|msu[bp]"
    "|msubsup|mfrac|msqrt|mtext|mover|mstyle|semantics|formula|tex|tex-math|inline-formula"
    "|alternatives|ext-link|uri|xref|named-content|styled-content|label"
)
_BLOCK_NAME, _INLINE_NAME = re.compile(_BLOCKS), re.compile(_INLINE)
_UNCLOSED_TAGS = ("p", "br", "hr", "li")
# Attributes must have values, which distinguishes a tag from "a<b and c>d".
_TAG = re.compile(
    r"""<(/?)([a-z][a-z\d]{1,9}:)?([a-z][\w-]{0,30})"""
    r"""((?:\s+[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))*)\s*(/?)>""",
    re.IGNORECASE,
)
_HIDDEN = re.compile(
    r"<!--(?:(?!<!--).)*?-->|<!\[CDATA\[|\]\]>(?=\s*(?:<|$))"
    r"|<(script|style|(?:mml:)?annotation)\b[^<>]*>(?:(?!<\1).)*?</\1>",
    re.DOTALL,
)
# A formula may come in TeX beside the same in MathML.
_TEX_ALTERNATIVE = re.compile(r"<((?:jats:)?tex-math)\b[^<>]*>[^<]*</\1>")
_HEADING = re.compile(r"<((?:jats:)?title|h[1-6])>([^<]{0,100})</\1>", re.IGNORECASE)
_ENTITY = re.compile(r"&(#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z]\w{1,30});")
# Springer puts a whole preamble before each formula of an abstract.
_TEX_PREAMBLE = re.compile(
    r"\\documentclass\b(?:(?!\\documentclass).){0,600}?\\begin\{document\}|\\end\{document\}",
    re.DOTALL,
)
_MARKDOWN_BOLD = re.compile(r"(?<![\w*])\*\*(?=[^\W\d_])([^*\n<]{1,200})(?<![\s(])\*\*(?![\w*])")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_INVISIBLE = re.compile("[\0-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\u2060\ufeff]")
_UNICODE_SPACE = re.compile("[\xa0\u2000-\u200a\u202f]")
# Excludes the surrogates that represent undecodable bytes, which are reported later.
_LONE_SURROGATE = re.compile("[\ud800-\udc7f\udd00-\udfff]")
# Marks a block boundary.
_BREAK = "\x1e"


def clean_prose(text: str) -> str:
    """Removes markup and notices from an abstract or a body. Clean `text` is unchanged."""
    return separate_labels(remove_copyright_notices(remove_markup(text)).strip())


def clean_line(text: str) -> str:
    """Removes markup from a title or a keyword and collapses white space. Keeps notices."""
    return " ".join(remove_markup(text).split())


def remove_markup(text: str) -> str:
    # Each step has a fast precheck, since most abstracts need none.
    """Returns `text` in NFC without tags, entities, TeX or control characters."""
    if "&" in text:
        # Exports escape markup, and some do so twice.
        text = _decode_entities(_decode_entities(text))
    text = remove_invisible_characters(text)
    if "<" in text:
        text = _remove_tags(text)
    if "\\" in text or "$" in text or "{" in text:
        text = convert_embedded_tex(_TEX_PREAMBLE.sub("", text))
    if "**" in text:
        text = _MARKDOWN_BOLD.sub(r"\1", text)
    return unicodedata.normalize("NFC", text)


def remove_invisible_characters(text: str) -> str:
    """Removes control characters from `text` and normalizes Unicode spaces."""
    if text.replace("\n", "").isprintable():
        return text
    text = _COLOUR_CODE.sub("", text.replace("\r\n", "\n"))
    return _LONE_SURROGATE.sub("\ufffd", _UNICODE_SPACE.sub(" ", _INVISIBLE.sub("", text)))


def _decode_entities(text: str) -> str:
    """Decodes only terminated entities: `html.unescape` would also change "x&para=1"."""

    def decode_entity(entity: re.Match[str]) -> str:
        is_known = entity[1][0] == "#" or f"{entity[1]};" in html5
        return html.unescape(entity[0]) if is_known else entity[0]

    return _ENTITY.sub(decode_entity, text)


def format_inline_heading(heading: str) -> str:
    """Returns "Heading: " as in PubMed's abstracts, or "" for a generic `heading`."""
    heading = heading.strip().rstrip(":.")
    return "" if heading.lower() in ("", "abstract", "summary", "unlabelled") else f"{heading}: "


def join_blocks(blocks: Iterable[str]) -> str:
    """Joins `blocks` as paragraphs. A block that ends in a colon is followed by a space."""
    pieces = (block + (" " if block[-1] == ":" else "\n\n") for block in blocks if block)
    return "".join(pieces).strip()


def _remove_tags(text: str) -> str:
    original = text
    text = _HIDDEN.sub("", text)
    if "<mml:math" in text:
        text = _TEX_ALTERNATIVE.sub("", text)
    text = _HEADING.sub(lambda heading: _BREAK + format_inline_heading(heading[2]), text)
    closed = {tag[3].lower() for tag in _TAG.finditer(text) if tag[1]}

    def replace_tag(tag: re.Match[str]) -> str:
        is_closing, prefix, name, attributes, is_empty = tag.groups()
        is_block = _BLOCK_NAME.fullmatch(name := name.lower())
        is_known = is_block or _INLINE_NAME.fullmatch(name)
        # An opening tag that is never closed may be mathematics, as in "a<b>c" or a mean "<p>".
        is_complete = is_closing or is_empty or name in closed or _is_bare_break(tag)
        is_markup = (is_complete or is_known) if prefix else (is_complete and is_known)
        if is_markup or '"' in attributes:
            return _BREAK if is_block else ""
        return tag[0]

    text = _TAG.sub(replace_tag, text)
    if text == original:
        return text
    # Collapse white space as HTML does, but keep blank lines as paragraph breaks.
    blocks = (
        re.sub(r"\s+", lambda gap: "\n\n" if gap[0].count("\n") > 1 else " ", block).strip()
        for block in text.split(_BREAK)
    )
    return join_blocks(blocks)


def _is_bare_break(tag: re.Match[str]) -> bool:
    name, before = tag[3].lower(), tag.string[max(tag.start() - 5, 0) : tag.start()].rstrip()
    return name in _UNCLOSED_TAGS and (name != "p" or not before or before[-1] in ".?!:>" + _BREAK)
