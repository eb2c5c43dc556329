"""Reads a Markdown file's prose, without markup, code, URLs or the reference list."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from .manuscripts import PARAGRAPH_LEVEL, Block, build_manuscript_paper
from .papers import InputItem, check_markup_length
from .source import Source
from .text_cleaning import remove_markup

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(\w+:.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_FRONT_PARTS = ("title", "subtitle", "abstract", "keywords", "year", "date", "doi")
_METADATA_KEYS = ("author", "authors", "journal")
_EMBEDDED_IMAGE = re.compile(r"(?<=;base64,)[\w+/=]+")
# Pandoc's attributes, citations and displayed formulas.
_PANDOC = re.compile(
    r' ?(\{(#[a-zA-Z]|\.[a-z]|[a-z-]+=")[^{}]{0,200}\}|\[-?@\w[^][]{0,200}\]|\$\$[^$]{1,2000}\$\$)'
)
_HTML_CODE = re.compile(r"\s*<(pre|script|style)\b", re.IGNORECASE)
# Within an HTML block, every match is a tag.
_HTML_TAG = re.compile(r"</?[a-zA-Z][\w:-]*(\s[^<>]*)?/?>")
_HTML_HEADING = re.compile(r"<h([1-6])\b[^<>]*>((?:(?!</?h[1-6]).)*)</h\1>", re.DOTALL)
# Code and escapes, in which HTML is literal; a comment's start; a tag.
_HTML_TOKEN = re.compile(
    r"^ {0,3}(?P<fence>```|~~~)[^`\n]*\n.*?(?:^ {0,3}(?P=fence)|\Z)|`[^`\n]+`|\\.|(?P<comment><!--)"
    r"|<(?P<closes>/?)(?P<name>[a-zA-Z][\w-]*+)(?P<attributes>[^<>]*)>",
    re.DOTALL | re.MULTILINE,
)
_HIDING_STYLE = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|color\s*:\s*transparent"
    r"|(?:opacity|font-size)\s*:\s*0(?:\.0+)?(?![.\d]))",
    re.IGNORECASE,
)
_WHITE_STYLE = re.compile(r"""(?i)(?<![\w-])color\s*[:=]["'\s]*(?:white|#fff(?:fff)?)\b""")
_HIDDEN_ATTRIBUTE = re.compile(r""""[^"]*"|'[^']*'|\s(hidden)(?![\w-])""", re.IGNORECASE)


def read_markdown(source: Source) -> Iterator[InputItem]:
    """Yields the one paper in `source`. YAML front matter takes precedence over headings."""
    with source.read_whole_text() as text:
        text = _EMBEDDED_IMAGE.sub("", text.replace("\0", ""))
    # Parsing takes seconds for each million characters.
    check_markup_length(text)
    match = _FRONT_MATTER.match(text)
    parts = _parse_front_matter(match[1]) if match else {}
    # Beyond `maxNesting`, the parser would silently drop text.
    parser = MarkdownIt(options_update={"maxNesting": sys.getrecursionlimit()}).enable("table")
    for part in parts.keys() & {"title", "abstract"}:
        pieces = _remove_hidden_html(parts[part]).split("\n\n")
        tokens = (parser.parseInline(piece)[0] for piece in pieces)
        parts[part] = "\n\n".join(map(_render_inline, tokens))
    blocks, level = [], PARAGRAPH_LEVEL
    for token in parser.parse(_remove_hidden_html(text[match.end() if match else 0 :])):
        if token.children:
            blocks.append(Block(_render_inline(token), level))
        elif token.type == "html_block" and not _HTML_CODE.match(token.content):
            blocks += _iter_html_blocks(token.content)
        level = int(token.tag[1]) if token.type == "heading_open" else PARAGRAPH_LEVEL
    yield build_manuscript_paper(source, blocks, parts)


def _remove_hidden_html(text: str) -> str:
    """Runs before parsing, because a comment or a hidden element may span Markdown blocks."""
    spans: list[tuple[int, int]] = []
    open_tags: defaultdict[str, list[re.Match[str]]] = defaultdict(list)
    position, last_comment_end = 0, text.rfind("-->")
    while token := _HTML_TOKEN.search(text, position):
        position = token.end()
        if token["comment"] and token.start() < last_comment_end:
            position = text.index("-->", token.start()) + len("-->")
            spans.append((token.start(), position))
        elif token["comment"] and text[token.start() - 1 : token.start()] in ("", "\n"):
            # An unclosed comment that starts a block extends to the end of the document.
            spans.append((token.start(), position := len(text)))
        elif token["name"] and not token["closes"]:
            open_tags[token["name"].lower()].append(token)
        elif (tags := open_tags[(token["name"] or "").lower()]) and _is_hidden(tag := tags.pop()):
            spans.append((tag.start(), position))
    kept, position = [], 0
    for start, end in sorted(spans):
        kept.append(text[position:start])
        position = max(position, end)
    # The placeholder keeps the spaces after a span from indenting a code block.
    return "<span></span>".join([*kept, text[position:]])


def _is_hidden(tag: re.Match[str]) -> bool:
    attributes = tag["attributes"]
    return bool(
        tag["name"].lower() in ("template", "script", "style")
        or any(_HIDDEN_ATTRIBUTE.findall(attributes))
        or _HIDING_STYLE.search(attributes)
        or (_WHITE_STYLE.search(attributes) and "background" not in attributes)
    )


def _render_inline(token: Token) -> str:
    return _PANDOC.sub("", "".join(map(_render_token, token.children or ())))


def _render_token(token: Token) -> str:
    if token.type == "html_inline":
        if token.content.startswith("<br"):
            return " "
        # Keeps comparisons such as "a<b and c>d", which parse as tags.
        return token.content if re.fullmatch(r"<\w+( [\w ]+)>", token.content) else ""
    if token.type in ("text", "code_inline"):
        return token.content
    return {"softbreak": " ", "hardbreak": "\n"}.get(token.type, "")


def _iter_html_blocks(html: str) -> Iterator[Block]:
    # Triples of heading level, heading and following text.
    parts = ["", "", *_HTML_HEADING.split(html)]
    for level, heading, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        yield Block(_HTML_TAG.sub("", heading), int(level or PARAGRAPH_LEVEL))
        for paragraph in _HTML_TAG.sub(" ", remove_markup(text)).split("\n\n"):
            yield Block(" ".join(paragraph.split()))


def _parse_front_matter(yaml: str) -> dict[str, Any]:
    import srsly

    try:
        values: Any = srsly.yaml_loads(yaml)
    except ValueError:
        values = None
    if not isinstance(values, dict):
        # Authors omit the quotes that YAML requires around "Heat pumps: a review".
        entries = re.findall(r"(?m)^(\w+):[ |>-]*(.*(?:\n[ -].*)*)", yaml)
        values = {
            key: " ".join(re.sub(r"\n\s*- ", ";", value).split()).strip("\"'[]")
            for key, value in entries
        }
    parts = {}
    for key, value in values.items():
        if (part := str(key).lower()) in _FRONT_PARTS and value is not None:
            items = value if isinstance(value, list) and part == "keywords" else [value]
            if any(isinstance(item, list | dict) for item in items):
                raise ValueError(f"the {part} in its front matter is not text; put it in quotes")
            parts[part] = ";".join(map(str, items))
        elif part in _METADATA_KEYS:
            parts[part] = value
    return parts
