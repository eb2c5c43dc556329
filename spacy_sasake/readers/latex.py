"""Reads the title, abstract, keywords and body of a LaTeX document and the files it includes."""

# ruff: noqa: SIM905 (word lists are shorter as strings)

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from .manuscripts import Block, build_manuscript_paper
from .papers import InputItem, Notice, NotPapersError, check_markup_length
from .source import Source, open_decompressed
from .tex import convert_tex_to_text, find_group_ends, replace_macros
from .tex_conditionals import remove_untypeset_text
from .tex_definitions import HIDDEN_MACROS, expand_definitions

MAX_INCLUDED_FILES = 1000
_COMMENT = re.compile(r"(\\[^\n])|%[^\n]*(?:\n(?![ \t]*\n)[ \t]*)?")
_INCLUDE = re.compile(r"\\(?:input|include|subfile)(?:\s*\{([^{}\n]+)\}| +([\w./-]+))")
_DOCUMENT_CLASS = re.compile(r"\\document(class|style)\b(?!.*\{subfiles\})")
_END_OF_FILE = re.compile(r"\\end\{document\}|^[ \t]*\\endinput\b", re.MULTILINE)
_WHITE_GROUP = re.compile(r"\\textcolor\s*\{white\}\s*\{|\{(?=\s*\\color\s*\{white\})")
_BACKGROUND = re.compile(r"\\f?colorbox\b|\\begin\{tcolorbox\}")
_ENVIRONMENT = re.compile(r"\\(begin|end)\s*\{([\w@ ]+)\*?\}|\\[][\\]|\$\$")
_CLOSERS = {"\\[": ("\\]",), "$$": ("$$",)}
_NO_PROSE = frozenset(
    "equation align alignat eqnarray gather multline flalign displaymath math IEEEeqnarray dmath "
    "tabular tabularx longtable tabu tikzpicture picture algorithmic algorithm "
    "thebibliography references CCSXML acks ack "
    "icmlauthorlist CSLReferences".split()
)
_PARTS = {
    "title": "title Title icmltitle",
    "subtitle": "subtitle",
    "abstract": "abstract Abstract",
    "keywords": "keywords keyword Keywords icmlkeywords IEEEkeywords kwd",
    "doi": "doi acmDOI DOI",
    "year": "acmYear pubyear",
}
_MACRO_PARTS = {name: part for part, names in _PARTS.items() for name in names.split()}
_EXTRACTED_ENVIRONMENTS = _NO_PROSE.union(_MACRO_PARTS)
# Classification codes may follow the keywords.
_KEYWORD_BREAK = re.compile(r"\\(and|sep)\b|\\(MSC|PACS|JEL)\b.*", re.DOTALL)
_FRONT_MATTER = dict.fromkeys(
    "author authors Author affiliation affil affiliations address institute institution email ead "
    "thanks date orcid titlerunning authorrunning shorttitle shortauthors icmltitlerunning journal "
    "cortext fntext tnotetext tnoteref corref fnref titlenote authornote ccsdesc pacs subjclass "
    "received accepted revised correspondingauthor url IEEEpubid acmConference "
    "setcopyright".split(),
    1,
)
_HEADINGS = {"chapter": 1, "section": 2, "subsection": 3, "subsubsection": 4, "paragraph": 5}
_BLOCK_MACROS = dict.fromkeys([*_HEADINGS, "caption", "footnote"], 1)
# Marks a heading and its level, in the text.
_HEADING = "\x1e"


def read_latex(source: Source) -> Iterator[InputItem]:
    """Yields the one paper in `source`, with includes, macros and conditionals resolved."""
    tex = _read_uncommented_text(source)
    if source.is_from_directory and not _DOCUMENT_CLASS.search(tex):
        raise NotPapersError("it is a part of another LaTeX document")
    # A conditional may select a definition, and a definition may contain a conditional.
    tex = remove_untypeset_text(_expand_includes(tex, source, []))
    tex = remove_untypeset_text(expand_definitions(tex))
    tex = _remove_white_text(replace_macros(tex, HIDDEN_MACROS, lambda *_: "{}"))
    tex = replace_macros(tex, {"replaced": 2}, lambda _, texts: "".join(texts[:1]))
    parts: dict[str, list[str]] = {part: [] for part in _PARTS}
    tex = replace_macros(tex, _FRONT_MATTER, lambda *_: "{}")
    tex = _extract_parts(_extract_environments(tex, parts), parts)
    body = tex.split("\\begin{document}", 1)[-1].split("\\end{document}", 1)[0]
    body = replace_macros(body, _BLOCK_MACROS, _format_block_macro)
    blocks = [
        Block(text[2:], int(text[1])) if text[0] == _HEADING else Block(text)
        for text in _convert_paragraphs(body)
    ]
    keywords = _KEYWORD_BREAK.sub(";", ";".join(parts.pop("keywords")))
    texts = {
        part: "\n\n".join(_convert_paragraphs("\n\n".join(values)))
        for part, values in parts.items()
    }
    texts["keywords"] = " ".join(_convert_paragraphs(keywords)).strip(" ;.")
    yield build_manuscript_paper(source, blocks, texts)


def list_included_files(path: Path) -> list[Path]:
    """Returns the files that the document at `path` includes, directly or indirectly."""
    files: list[Path] = []
    # Errors are reported when the document is read.
    with suppress(Exception), path.open("rb") as file:
        source = Source(str(path), open_decompressed(file), path=path)
        _expand_includes(_read_uncommented_text(source), source, files)
    return list(dict.fromkeys(files))


def _read_uncommented_text(source: Source) -> str:
    text = ""
    for chunk in source.iter_chunks():
        check_markup_length(text := text + chunk)
    text = _COMMENT.sub(lambda match: match[1] or "", text)
    if error := source.find_decoding_error(text):
        raise ValueError(f"in {Path(source.name).name}, {error}")
    return text


def _expand_includes(tex: str, source: Source, included: list[Path]) -> str:
    """Inlines included files and appends their paths to `included`. Cycles are skipped."""
    size, root = len(tex), source.path and source.path.resolve()

    # Both are cached, so that repeated includes cost no further file system access.
    @cache
    def find_file(name: str) -> Path | None:
        if (path := _resolve_include(source.path, name)) is None:
            message = f"left out {name!r}, which is no .tex file in the document's directory"
            source.on_notice(Notice(source.name, message))
        return path

    @cache
    def read_file(path: Path) -> str:
        with path.open("rb") as file:
            stream = open_decompressed(file)
            return _read_uncommented_text(Source(str(path), stream, encoding=source.encoding))

    def expand_include(command: re.Match[str], ancestors: tuple[Path | None, ...] = (root,)) -> str:
        nonlocal size
        path = find_file((command[1] or command[2]).strip())
        if path is None or path in ancestors:
            return ""
        included.append(path)
        if len(included) > MAX_INCLUDED_FILES:
            raise ValueError(f"it is over the limit of {MAX_INCLUDED_FILES:,} included files")
        part = read_file(path)
        check_markup_length(range(size := size + len(part)))
        part = _END_OF_FILE.split(part.split("\\begin{document}", 1)[-1], maxsplit=1)[0]
        # The empty group separates a preceding macro's name from the file's first word.
        return "{}" + _INCLUDE.sub(lambda inner: expand_include(inner, (*ancestors, path)), part)

    return _INCLUDE.sub(expand_include, tex)


def _resolve_include(document: Path | None, name: str) -> Path | None:
    """Returns the .tex file `name` if it is in or below the directory of `document`."""
    if document is None or "\0" in name or len(name) > 200:
        return None
    directory = document.parent.resolve()
    path = (directory / (name if name.endswith(".tex") else f"{name}.tex")).resolve()
    is_allowed = path.is_relative_to(directory) and path.suffix == ".tex"
    return path if is_allowed and path.is_file() else None


def _remove_white_text(tex: str) -> str:
    """White text stays if a coloured box starts shortly before it."""
    ends = find_group_ends(tex)
    kept, position = [], 0
    for group in _WHITE_GROUP.finditer(tex):
        has_background = _BACKGROUND.search(tex, max(group.start() - 60, 0), group.start())
        if group.start() >= position and group.end() in ends and not has_background:
            kept.append(tex[position : group.start()])
            position = ends[group.end()] + 1
    return "{}".join([*kept, tex[position:]])


def _extract_environments(tex: str, parts: dict[str, list[str]]) -> str:
    """Removes non-prose environments, and moves those that hold a paper's part to `parts`."""
    kept, position = [], 0
    opened: re.Match[str] | None = None
    for match in _ENVIRONMENT.finditer(tex):
        if opened is None:
            is_extracted = match[1] == "begin" and match[2] in _EXTRACTED_ENVIRONMENTS
            opened = match if is_extracted or match[0] in _CLOSERS else None
        elif match[0] in _CLOSERS.get(opened[0], ()) or match.group(1, 2) == ("end", opened[2]):
            inner = tex[opened.end() : match.start()]
            kept += [tex[position : opened.start()], " "]
            if opened[2] in _MACRO_PARTS:
                # Springer's keywords are within the abstract.
                inner = _extract_parts(_extract_environments(inner, parts), parts)
                parts[_MACRO_PARTS[opened[2]]].append(inner)
            position, opened = match.end(), None
    return "".join(kept) + tex[position:]


def _extract_parts(tex: str, parts: dict[str, list[str]]) -> str:
    """Moves the arguments of the macros that hold a paper's part to `parts`."""

    def store_part(name: str, arguments: list[str]) -> str:
        parts[_MACRO_PARTS[name]] += arguments
        return ""

    return replace_macros(tex, dict.fromkeys(_MACRO_PARTS, 1), store_part)


def _format_block_macro(name: str, arguments: list[str]) -> str:
    text = " ".join("".join(arguments).split())
    if name == "footnote":
        return f" ({text})"
    return f"\n\n{_HEADING}{_HEADINGS[name]}{text}\n\n" if name in _HEADINGS else f"\n\n{text}\n\n"


def _convert_paragraphs(tex: str) -> list[str]:
    # Each paragraph is converted separately, so an unmatched dollar sign affects no other.
    # A line that converts to nothing, such as a removed note, must not end its paragraph.
    texts = (convert_tex_to_text(part.replace("\n", " ")) for part in re.split(r"\n[ \t]*\n", tex))
    paragraphs = (re.sub(r"[ \t\n]+", " ", part) for text in texts for part in text.split("\n\n"))
    # A citation leaves a gap before the punctuation.
    return [
        re.sub(r" (?=[.,;)](?: |$))", "", text) for part in paragraphs if (text := part.strip(" "))
    ]
