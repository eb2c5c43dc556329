"""Expands the macros that a LaTeX document defines."""

# ruff: noqa: SIM905 (word lists are shorter as strings)

import re

from .papers import check_markup_length
from .tex import find_group_ends, replace_macros

# The maximum expansion depth, which also terminates recursive macros.
_MAX_DEPTH = 5
DEFINITION_PATTERN = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|DeclareRobustCommand|DeclareMathOperator)\*?\s*"
    r"\{?\s*\\([a-zA-Z@]+)\s*\}?\s*(?:\[(\d)\]\s*(\[[^][]{0,200}\])?\s*)?\{"
    r"|\\[gex]?def\s*\\([a-zA-Z@]+)((?:#\d){0,9})\s*\{"
)
_PARAMETER = re.compile(r"#([1-9])")
# Authors' notes, deleted text and blank space: the one argument is not part of the paper.
HIDDEN_MACROS = dict.fromkeys(
    "todo Todo ToDo TODO missingfigure fixme FIXME fxnote fxwarning fxerror fxfatal marginpar "
    "marginnote pdfcomment pdfmargincomment comment deleted DIFdel DIFdelFL phantom hphantom "
    "vphantom".split(),
    1,
)
# A document may restyle these, but they keep their meaning.
_RESERVED_MACROS = re.compile(
    r"(sub)*(section|paragraph|title)|abstract|keywords?|author|thanks|cite\w*|ref|label|caption"
    r"|begin|end|and|sep|item|emph|url|email|doi|footnote|maketitle"
)


def expand_definitions(tex: str) -> str:
    """Returns `tex` with its macro definitions removed and their uses expanded."""
    ends = find_group_ends(tex)
    bodies: dict[str, tuple[list[str], str]] = {}
    argument_counts: dict[str, int] = {}
    kept, position = [], 0
    for match in DEFINITION_PATTERN.finditer(tex):
        if match.start() < position or match.end() not in ends:
            continue
        kept.append(tex[position : match.start()])
        position = ends[match.end()] + 1
        name = match[1] or match[4]
        if not (_RESERVED_MACROS.fullmatch(name) or name in HIDDEN_MACROS):
            default = [match[3][1:-1]] if match[3] else []
            bodies[name] = default, tex[match.end() : position - 1]
            argument_counts[name] = int(match[2] or len(match[5] or "") // 2) - len(default)
    tex = "".join(kept) + tex[position:]
    size = 0

    def expand_macro(name: str, arguments: list[str]) -> str:
        nonlocal size
        default, body = bodies[name]
        values = dict(enumerate(default + arguments, 1))
        # Literal text alternates with parameter numbers.
        pieces = _PARAMETER.split(body)
        pieces[1::2] = [values.get(int(number), "") for number in pieces[1::2]]
        check_markup_length(range(size := size + len(body) + sum(map(len, pieces[1::2]))))
        return "".join(pieces) + "{}"

    for _ in range(_MAX_DEPTH if bodies else 0):
        if (expanded := replace_macros(tex, argument_counts, expand_macro)) == tex:
            break
        tex = expanded
    return tex
