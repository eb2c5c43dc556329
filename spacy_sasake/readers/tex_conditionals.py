"""Removes what LaTeX does not typeset: false branches and comment environments."""

import re
from collections.abc import Iterator

from .tex import find_group_ends, replace_macros
from .tex_definitions import DEFINITION_PATTERN

_TOKEN = re.compile(
    rf"(?P<definition>{DEFINITION_PATTERN.pattern})"
    r"|\\verb\*?(?P<delimiter>[^\sa-zA-Z])[^\n]{0,200}?(?P=delimiter)"
    r"|\\(?P<boundary>begin|end)\s*\{(?P<environment>[\w@]+\*?)\}"
    r"|\\(?:excludecomment\s*\{|newenvironment\s*\{(?=\w+\}\s*\{\s*\\comment\s*\})"
    r"|NewEnviron\s*\{(?=\w+\}\s*\{\s*\}))(?P<excluded>\w+)\}"
    r"|\\newif\s*\\if(?P<declared>[a-zA-Z@]+)"
    r"|\\let\s*\\(?P<alias>[a-zA-Z@]+)[\s=]*\\(?P<target>[a-zA-Z@]+)"
    r"|(?P<unless>\\unless\s*)?\\if(?!f\b)(?P<test>[a-zA-Z@]*)"
    r"|\\(?P<flag>[a-zA-Z@]+)(?P<value>true|false)(?![a-zA-Z@])"
    r"|\\(?P<name>[a-zA-Z@]+|.)"
)
# An expanded macro is followed by an empty group.
_GAP = r"(?:\{\})*"
_OPERANDS = {
    "": re.compile(rf"\s*(\w){_GAP}(\w|\s)"),
    "num": re.compile(rf"\s*(-?\d{{1,9}}){_GAP}\s*([<=>])\s*(-?\d{{1,9}}){_GAP} ?"),
    "defined": re.compile(r"\s*\\([a-zA-Z@]+)"),
    "x": re.compile(r"\s*(?:\\@?undefined\s*\\([a-zA-Z@]+)|\\([a-zA-Z@]+)\s*\\@?undefined\b)"),
}
_SKIPPED_ENVIRONMENTS = {"comment", "verbatim", "Verbatim", "lstlisting", "minted", "filecontents"}
_GROUP_START = re.compile(r"\s*\{")
_BOOLEAN = re.compile(r"\\ifthenelse\s*\{\s*\\boolean\s*\{(\w+)\}\s*\}")
# The flag macros of the etoolbox and ifthen packages, with their argument counts.
_FLAG_MACROS = {
    **dict.fromkeys(["newtoggle", "newbool", "newboolean"], 1),
    **dict.fromkeys(["toggletrue", "togglefalse", "booltrue", "boolfalse"], 1),
    **dict.fromkeys(["settoggle", "setbool", "setboolean"], 2),
    **dict.fromkeys(["iftoggle", "ifbool", "nottoggle", "notbool"], 3),
}
_MAX_FLAG_MACRO_DEPTH = 5


def remove_untypeset_text(tex: str) -> str:
    """Returns `tex` without false branches. An undecidable conditional keeps both branches."""
    tex = _BOOLEAN.sub(r"\\ifbool{\1}", tex)
    for _ in range(_MAX_FLAG_MACRO_DEPTH):
        tex, previous = replace_macros(tex, _FLAG_MACROS, _convert_flag_macro), tex
        if tex == previous:
            break
    return "".join(_iter_typeset_text(tex))


def _convert_flag_macro(name: str, arguments: list[str]) -> str:
    """Returns the equivalent in TeX's primitives."""
    flag, first, second = [*arguments, "", "", ""][:3]
    flag = re.sub("[^a-zA-Z]", "@", flag) or "@"
    if name.startswith("new"):
        return rf"\newif\if{flag}{{}}"
    if name.startswith(("if", "not")):
        first, second = (first, second) if name.startswith("if") else (second, first)
        return rf"\if{flag}\relax{{}}{first}\else{{}}{second}\fi{{}}"
    is_true = name.endswith("true") or first.strip().lower() == "true"
    return rf"\{flag}{'true' if is_true else 'false'}{{}}"


def _iter_typeset_text(tex: str) -> Iterator[str]:
    ends = find_group_ends(tex)
    flags: dict[str, bool | None] = {"true": True, "false": False}
    defined, excluded = set[str](), set(_SKIPPED_ENVIRONMENTS)
    # The value of each open conditional's current branch. Only the last can be False.
    branches: list[bool | None] = []
    skipped_depth, skipped_environment, position = 0, None, 0
    while token := _TOKEN.search(tex, position):
        is_skipping = bool(skipped_environment) or branches[-1:] == [False]
        if not is_skipping:
            yield tex[position : token.start()]
        position, test, name = token.end(), token["test"], token["name"]
        # Package macros such as \ifthenelse take arguments, and have no \fi.
        is_conditional = test is not None and (
            test in flags or not _GROUP_START.match(tex, position)
        )
        if skipped_environment:
            if token.group("boundary", "environment") == ("end", skipped_environment):
                skipped_environment = None
        elif is_skipping and (is_conditional or (skipped_depth and name == "fi")):
            skipped_depth += 1 if is_conditional else -1
        elif name in ("else", "fi") and branches and not skipped_depth:
            value = branches.pop()
            if name == "else":
                branches.append(None if value is None else not value)
            yield token[0] if value is None else "{}"
        elif is_skipping:
            continue
        elif is_conditional:
            value, position = _evaluate_test(token, flags, defined)
            branches.append(value if value is None else value != bool(token["unless"]))
            yield token[0] if value is None else "{}"
        elif token["boundary"] == "begin" and token["environment"].rstrip("*") in excluded:
            skipped_environment = token["environment"]
            yield "{}"
        elif token["excluded"]:
            excluded.add(token["excluded"])
        elif token.group("boundary", "environment") == ("end", "document"):
            return
        else:
            if token["definition"]:
                # Groups 2 and 5 are DEFINITION_PATTERN's alternatives for the macro's name.
                defined.add(token[2] or token[5])
                position = ends.get(position, position)
            elif flag := token["declared"] or token["flag"]:
                flags[flag] = token["value"] == "true"
            elif token["alias"]:
                defined.add(token["alias"])
                if token["alias"].startswith("if"):
                    flags[token["alias"][2:]] = flags.get(token["target"][2:])
            yield tex[token.start() : position]
    if skipped_environment:
        raise ValueError(f"its {skipped_environment} environment has no \\end")
    if branches[-1:] == [False]:
        raise ValueError("a false conditional in it, such as \\iffalse, has no \\fi")
    yield tex[position:]


def _evaluate_test(
    token: re.Match[str], flags: dict[str, bool | None], defined: set[str]
) -> tuple[bool | None, int]:
    """Returns the conditional's value, or None if unknown, and the offset after its operands."""
    test = token["test"]
    if not (test in _OPERANDS and (operands := _OPERANDS[test].match(token.string, token.end()))):
        return flags.get(test), token.end()
    if test == "num":
        difference = int(operands[1]) - int(operands[3])
        value = {"<": difference < 0, "=": difference == 0, ">": difference > 0}[operands[2]]
    elif test:
        value = ((operands[1] or operands[2]) in defined) == (test == "defined")
    else:
        value = operands[1] == operands[2]
    return value, operands.end()
