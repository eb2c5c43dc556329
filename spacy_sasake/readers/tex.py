"""Converts TeX to plain text. An unknown macro is replaced by the text of its arguments.

pylatexenc supplies the symbols. Its own converter drops the arguments of some macros,
fails on others, and parses prices in dollars as formulas.
"""

# ruff: noqa: SIM905 (word lists are shorter as strings)

import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import cache

# The number of leading arguments to discard. Later ones are text, as in \href{url}{text}.
_DISCARDED_ARGUMENTS = {
    **dict.fromkeys(
        "cite citep citet citealp citealt citeauthor citeyear citeyearpar citenum Citet Citep "
        "parencite textcite autocite footcite supercite onlinecite shortcite newcite citeA "
        "label ref eqref pageref autoref cref Cref nameref nocite href includegraphics vspace "
        "hspace color textcolor colorbox cellcolor rowcolor index phantom hphantom vphantom "
        "selectlanguage foreignlanguage noopsort bibliography bibliographystyle usepackage "
        "documentclass pagestyle thispagestyle pagenumbering raisebox scalebox rotatebox parbox "
        "hypertarget hyperlink "
        "begin end graphicspath hypersetup captionsetup fontfamily linespread".split(),
        1,
    ),
    **dict.fromkeys(
        "setlength addtolength setcounter addtocounter resizebox multicolumn multirow fontsize "
        "rule markboth".split(),
        2,
    ),
    **dict.fromkeys(["definecolor", "addcontentsline"], 3),
}
_SYMBOL_OVERRIDES = {
    **dict.fromkeys(["par", "item"], "\n\n"),
    **dict.fromkeys([*"\\ \n,;:", "newline", "quad", "qquad", "and", "footnote"], " "),
    **dict.fromkeys([*"-/!@()[]", "today", "maketitle"], ""),
    **{name: name for name in ("TeX", "LaTeX", "BibTeX")},
    **{name: f" {name}" for name in ("log", "ln", "exp", "sin", "cos", "max", "min")},
    **{sign: sign for sign in "%&#_$"},
    **{"textless": "<", "textgreater": ">", "textquotesingle": "'", "slash": "/", "sep": ";"},
    **{"copyright": "©", "textcopyright": "©", "textunderscore": "_", "{": "{", "}": "}"},
}
_MACRO = re.compile(r"\\([a-zA-Z@]+)\*?|\\.", re.DOTALL)
_OPTION = re.compile(r"[ \t]*\[[^\[\]]{0,300}\]")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_GROUP_START = re.compile(r"[ \t]*\n?[ \t]*\{")
_FORMULA = (
    r"(?P<dollars>\$\$?)(?P<inline>(?:[^$\\]|\\.)++)(?P=dollars)"
    r"|\\\((?P<parenthesised>(?:[^\\]|\\[^()])++)\\\)"
)
_FORMULA_OR_ESCAPE = re.compile(rf"{_FORMULA}|\\.", re.DOTALL)
_PROSE_WORDS = re.compile(r"[a-z]{2} [A-Za-z]{2}|\d,? [a-z]{2,} ")
# The TeX constructs that are unambiguous in plain text. A match may be followed by arguments.
_EMBEDDED = re.compile(
    rf"{_FORMULA}"
    # File paths, and a backslash that is used as a slash.
    r"|(?P<literal>(?:\b[A-Z]:|%|\.\.|\\)\\\w[\w\\.]*+|(?<=[a-zA-Z]{2})(?:\\\w++){2,20}+(?!\{)"
    r"|(?<=[a-z]{2})\\[a-z]++(?!\{|\[.{0,40}\]\{))"
    r"""|(?=\{\\(?:[a-zA-Z]|[`'^"~=.]))|(?<=\w)(?P<script>[_^])(?=\{)|\\[`'^"~=.](?=\{)|\\[%&_#$]"""
    # An accent without braces, unless it is an escaped apostrophe or quotation mark.
    r"""|\\(?:[`'^"~](?:[aeiouyAEIOUY]|\\i\b ?)|~n|'[cnz])(?![^\\]{0,200}\\["'](?![\w{]))"""
    r"|~?\\(?P<macro>[a-zA-Z]+)\*?(?:\[[^][]{0,80}\]){0,2}(?=\{)|\\(?P<symbol>[a-zA-Z]{2,})",
    re.DOTALL,
)
# These count as TeX only in a text that has one of those constructs.
_EMBEDDED_PUNCTUATION = re.compile(
    r"``|''|(?<=\w)---?(?=\w)|(?<=[\w.])~(?=[^\W\d])|(?<=[\w.])\\[ ,;]|\\\\(?=\s)"
)
_FONT_SWITCHES = frozenset("bf it em rm sc sf tt cal".split())
_FRACTION = re.compile(r"\\[dt]?frac\s*\{([^{}]*)\}\s*\{([^{}]*)\}")
# Placement options and lengths that are not macro arguments.
_LAYOUT = re.compile(
    r"\\begin\{(?:minipage|(?:sub|wrap)?(?:figure|table)|multicols|adjustbox|itemize|enumerate)\*?\}"
    r"(?:\[[^][]{0,80}\]|\{[^{}]{0,80}\})*"
    r"|\\(?:[vh]skip|kern|looseness|\w{3,9}(?:skip|sep|indent))\b"
    r"[ =]*-?[\d.]+ ?(?:pt|em|ex|in|[cm]m)?"
    r"|\\hyperref\[[^][]{0,200}\]"
    r"|\\\\\[-?[\d.]+\w\w\]|\\(?:setlength|addtolength)\\[a-zA-Z]+\{[^{}]{0,80}\}"
)
_SCRIPT = re.compile(r"(?<!\\)[_^]")
_TOKEN = re.compile(
    r"""\\(?:(?P<accent>[`'^"~=.])|(?P<named>[uvHcdbkr])(?![a-zA-Z]))\s*"""
    r"(?P<open>\{\s*)?(?P<letter>\\[ij](?![a-zA-Z]) ?|[^\W\d_])(?(open)\s*\})"
    r"|\\(?P<macro>[a-zA-Z@]+)\*?(?P<space> *)|\\(?P<sign>.)|[{}~]|``|''|---?",
    re.DOTALL,
)
_MARKS = (
    "\u0300\u0301\u0302\u0308\u0303\u0304\u0307\u0306\u030c\u030b\u0327\u0323\u0331\u0328\u030a"
)
_ACCENTS = dict(zip("`'^\"~=.uvHcdbkr", _MARKS, strict=True))
_LIGATURES = {"~": " ", "``": "“", "''": "”", "--": "–", "---": "—"}


def convert_tex_to_text(tex: str) -> str:
    """Returns `tex` as plain text. Unescaped %, & and #, and prices in dollars, are kept."""
    if "\\" in tex:
        tex = _FRACTION.sub(r"{\1}/{\2}", _LAYOUT.sub(" ", tex))
        tex = replace_macros(tex, _DISCARDED_ARGUMENTS, lambda name, arguments: "{}")
    if "$" in tex or "\\(" in tex:
        tex = _replace_formulas(tex)
    return unicodedata.normalize("NFC", _TOKEN.sub(_convert_token, tex))


def convert_embedded_tex(text: str) -> str:
    """Converts the TeX in a text that may have none. Prices and other backslashes stay."""
    pieces, copied, position = [], 0, 0
    ends = find_group_ends(text)
    while position < len(text) and (match := _EMBEDDED.search(text, position)):
        start, end = match.span()
        if match["dollars"] and not _is_formula(match, is_tex=False):
            position = start + 1
            continue
        while match["inline"] is None and end + 1 in ends:
            end = ends[end + 1] + 1
        position = max(end, start + 1)
        name = match["symbol"]
        is_known = not name or name in _FONT_SWITCHES or _get_symbol(name) is not None
        if end > start and not match["literal"] and is_known:
            tex = text[start + bool(match["script"]) : end]
            pieces += [text[copied:start], convert_tex_to_text(tex)]
            copied = end
    if not pieces:
        return text
    text = "".join(pieces) + text[copied:]
    text = _EMBEDDED_PUNCTUATION.sub(lambda mark: convert_tex_to_text(mark[0]), text)
    return re.sub("  +", " ", text)


def replace_macros(
    tex: str, argument_counts: Mapping[str, int], replace: Callable[[str, list[str]], str]
) -> str:
    """Replaces each macro in `argument_counts`, with options, by `replace(name, arguments)`."""
    pieces, position = [], 0
    ends: dict[int, int] | None = None
    for macro in _MACRO.finditer(tex):
        name = macro[1] or ""
        if macro.start() < position or name not in argument_counts:
            continue
        ends = find_group_ends(tex) if ends is None else ends
        end, arguments = macro.end(), []
        for _ in range(argument_counts[name]):
            while option := _OPTION.match(tex, end):
                end = option.end()
            if (group := _GROUP_START.match(tex, end)) and group.end() in ends:
                arguments.append(tex[group.end() : ends[group.end()]])
                end = ends[group.end()] + 1
        pieces += [tex[position : macro.start()], replace(name, arguments)]
        position = end
    return "".join(pieces) + tex[position:]


def find_group_ends(tex: str) -> dict[int, int]:
    """Maps the offset after each opening brace in `tex` to the offset of its closing brace."""
    ends, starts = {}, []
    for brace in _BRACE.finditer(tex):
        if brace[0] == "{":
            starts.append(brace.end())
        elif brace[0] == "}" and starts:
            ends[starts.pop()] = brace.start()
    return ends


def _replace_formulas(tex: str) -> str:
    pieces, copied, position = [], 0, 0
    while match := _FORMULA_OR_ESCAPE.search(tex, position):
        content, position = match["inline"] or match["parenthesised"], match.end()
        if match["dollars"] and not _is_formula(match, is_tex=True):
            # The closing dollar sign may open a formula.
            position = match.start() + 1
        elif content:
            content = _SCRIPT.sub("{}", content.strip().replace("^\\circ", "°"))
            # The groups keep a macro's name apart from the letters after it.
            pieces += [tex[copied : match.start()], "{", content, "}"]
            copied = position
    return "".join(pieces) + tex[copied:]


def _is_formula(match: re.Match[str], is_tex: bool) -> bool:
    """Whether two dollar signs enclose a formula. `is_tex` says that the whole text is TeX."""
    content, start, end = match["inline"], match.start(), match.end()
    before, after = match.string[max(start - 1, 0) : start], match.string[end : end + 2]
    has_words, has_macro = _PROSE_WORDS.search(content), re.search(r"\\[a-zA-Z]", content)
    # Each of two prices has its amount on the same side of the sign.
    amount = re.match(r"( ?)\d", content)
    if amount and (re.match(rf"{amount[1]}\d", after) or (has_words and content[-1] == " ")):
        return False
    if before.isdigit() and content[-1].isdigit() and not re.search(r"[\\^_]", content):
        return False
    if is_tex:
        return not has_words or bool(re.search(r"[\\^_=]", content))
    if has_macro or has_words:
        return bool(has_macro) or (content == content.strip() and bool(re.search("[_^]{", content)))
    # The second sign starts a word or an amount, as in "$5, or US$ 6".
    if " " in content and re.match(r" ?\d|\w\w", after) and "^" not in content:
        return False
    if re.search(r"[\^{=<>]", content) or content[0] == "_":
        return True
    return content == content.strip() and content[-1] not in "/:,(" and not before.isalnum()


def _convert_token(token: re.Match[str]) -> str:
    if token["letter"]:
        return token["letter"].strip("\\ ") + _ACCENTS[token["accent"] or token["named"]]
    if not (name := token["macro"] or token["sign"]):
        return _LIGATURES.get(token[0], "")
    symbol = _get_symbol(name) or ""
    # TeX drops the space after a macro. That is meant within a word, as in "Wei\ss haupt".
    is_in_word = name.lower() in ("ss", "o", "l", "aa", "ae", "oe", "i")
    return symbol + (" " if token["space"] and symbol and not is_in_word else "")


def _get_symbol(name: str) -> str | None:
    return _SYMBOL_OVERRIDES[name] if name in _SYMBOL_OVERRIDES else _load_symbols().get(name)


@cache
def _load_symbols() -> dict[str, str]:
    from pylatexenc.latex2text import get_default_latex_context_db

    return {
        macro.macroname: macro.simplify_repl
        for macro in get_default_latex_context_db().iter_macro_specs()
        if isinstance(macro.simplify_repl, str) and "%" not in macro.simplify_repl
    }
