"""Reads a Word .docx file, with tracked changes accepted and hidden text removed."""

import re
import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from .archives import open_archive, read_whole_file
from .manuscripts import PARAGRAPH_LEVEL, TITLE_LEVEL, Block, build_manuscript_paper
from .papers import InputItem, NotPapersError
from .source import Source
from .xml_parsing import parse_xml

MAX_XML_SIZE = 50_000_000
_DOCUMENT = re.compile(r"word/document\d*\.xml")
_CHARACTER_ELEMENTS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Properties, deleted text, the second copy of a text box, and displayed formulas.
_SKIPPED_ELEMENTS = {"pPr", "del", "moveFrom", "Fallback", "oMathPara"}
_NO_FILL = ("auto", "none", "nil", "clear", "white", "ffffff")
_NEAR_WHITE = re.compile(r"(?:[ef][\da-f]){3}")
# In half-points.
_MICROSCOPIC_SIZES = ("1", "2", "3", "4")
_NO_PROSE_STYLE = re.compile(
    r"toc|table of|.*bibliography|(authors?|date)$|affiliation|source code"
)


def read_word(source: Source) -> Iterator[InputItem]:
    """Yields the one paper in `source`. Paragraph styles identify its title and headings."""
    archive = open_archive(read_whole_file(source), "docx")
    names = archive.namelist()
    if not (document := next(filter(_DOCUMENT.fullmatch, names), None)):
        raise NotPapersError("it is not a Word document")
    has_styles = "word/styles.xml" in names
    styles = _parse_member(archive, "word/styles.xml") if has_styles else Element("styles")
    root, style_sheet = _parse_member(archive, document), _StyleSheet(styles)
    style_sheet.clear_runs(root, has_background=root.find("background") is not None)
    blocks: list[Block] = []
    abstract = []
    for paragraph in _iter_paragraphs(root):
        style = style_sheet.get_style_name(paragraph)
        text = "".join(_iter_text(paragraph))
        if style == "abstract":
            abstract.append(text)
        elif not _NO_PROSE_STYLE.match(style):
            blocks.append(Block(text, _get_heading_level(style)))
    yield build_manuscript_paper(source, blocks, {"abstract": "\n\n".join(abstract)})


class _StyleSheet:
    """Resolves each run's properties through the style hierarchy (ECMA-376, 17.7)."""

    def __init__(self, styles: Element) -> None:
        self._defaults = _read_properties(styles.find("docDefaults/rPrDefault"))
        self._styles = {_get_attribute(style, "styleId"): style for style in styles.iter("style")}
        self._resolved: dict[str, dict[str, str]] = {}
        self._default_style_id = next(
            (
                style_id
                for style_id, style in self._styles.items()
                if _get_attribute(style, "type") == "paragraph"
                and _is_enabled(_get_attribute(style, "default"))
            ),
            "",
        )

    def get_style_name(self, paragraph: Element) -> str:
        """Returns the lower-case English name. A style's id is in the author's language."""
        style_id = _get_attribute(paragraph.find("pPr/pStyle"), "val")
        style = self._styles.get(style_id)
        return (style_id if style is None else _get_attribute(style.find("name"), "val")).lower()

    def clear_runs(
        self, parent: Element, inherited: dict[str, str] | None = None, *, has_background: bool
    ) -> None:
        """Empties the runs below `parent` that are hidden, microscopic, or white on white."""
        for child in parent:
            properties = inherited or {}
            if child.tag == "p":
                style_id = _get_attribute(child.find("pPr/pStyle"), "val") or self._default_style_id
                properties = self._resolve_style(style_id) | _read_properties(child, "pPr/shd")
            if child.tag == "r" and self._is_hidden(child, properties, has_background):
                child.clear()
            # The fill of a table or text box may come from a theme, which is not read.
            is_filled = has_background or child.tag in ("tbl", "txbxContent")
            self.clear_runs(child, properties, has_background=is_filled)

    def _is_hidden(self, run: Element, paragraph: dict[str, str], has_background: bool) -> bool:
        character = self._resolve_style(_get_attribute(run.find("rPr/rStyle"), "val"))
        direct = _read_properties(run)
        # "vanish" is a toggle property: a character style inverts the paragraph style's value.
        is_toggled = _is_enabled(paragraph.get("vanish")) != _is_enabled(character.get("vanish"))
        is_inherited = is_toggled or _is_enabled(self._defaults.get("vanish"))
        values = self._defaults | paragraph | character | direct
        has_background |= any(
            values.get(name, "auto") not in _NO_FILL for name in ("shd", "highlight")
        )
        return (
            (_is_enabled(direct["vanish"]) if "vanish" in direct else is_inherited)
            or values.get("sz") in _MICROSCOPIC_SIZES
            or (bool(_NEAR_WHITE.fullmatch(values.get("color", ""))) and not has_background)
        )

    def _resolve_style(self, style_id: str) -> dict[str, str]:
        if style_id not in self._resolved:
            # Set first, so that a cycle of `basedOn` terminates.
            self._resolved[style_id] = {}
            if (style := self._styles.get(style_id)) is not None:
                base = self._resolve_style(_get_attribute(style.find("basedOn"), "val"))
                shading = _read_properties(style, "pPr/shd")
                self._resolved[style_id] = base | shading | _read_properties(style)
        return self._resolved[style_id]


def _read_properties(element: Element | None, path: str = "rPr/*") -> dict[str, str]:
    children = [] if element is None else element.findall(path)
    return {
        child.tag: (_get_attribute(child, "fill") or _get_attribute(child, "val") or "on").lower()
        for child in children
    }


def _is_enabled(value: str | None) -> bool:
    return value in ("1", "true", "on")


def _parse_member(archive: zipfile.ZipFile, name: str) -> Element:
    if archive.getinfo(name).file_size > MAX_XML_SIZE:
        raise ValueError(f"its text is over the limit of {MAX_XML_SIZE // 10**6} MB of XML")
    with archive.open(name) as member:
        return parse_xml(member.read(MAX_XML_SIZE).decode("utf-8-sig"))


def _get_attribute(element: Element | None, name: str) -> str:
    items = () if element is None else element.items()
    return next((value for key, value in items if key.endswith(f":{name}")), "")


def _get_heading_level(style: str) -> int:
    if heading := re.search(r"head(?:ing)? ?([1-9])$", style):
        return int(heading[1])
    is_title = re.fullmatch(r"(paper|article|mdpi_1\.2_)? ?title", style)
    return TITLE_LEVEL if is_title else PARAGRAPH_LEVEL


def _iter_paragraphs(element: Element) -> Iterator[Element]:
    for child in element:
        if child.tag == "p":
            yield child
        if child.tag not in _SKIPPED_ELEMENTS:
            yield from _iter_paragraphs(child)


def _iter_text(element: Element) -> Iterator[str]:
    for child in element:
        if child.tag == "t":
            yield child.text or ""
        elif child.tag in _CHARACTER_ELEMENTS:
            yield _CHARACTER_ELEMENTS[child.tag]
        # A paragraph within this one is in a text box, and is read by itself.
        elif child.tag not in _SKIPPED_ELEMENTS and child.tag != "p":
            yield from _iter_text(child)
