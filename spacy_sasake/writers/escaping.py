"""Escapes user text for a terminal, a spreadsheet or XML."""

import re

_CONTROLS = r"\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff"
_CONTROL = re.compile(f"[{_CONTROLS}]")
_SPACE_OR_CONTROL = re.compile(rf"[\s{_CONTROLS}]+")
_FORMULA = re.compile(r"\s*[=+\-@]|\t")


def sanitize_line(text: str) -> str:
    """Collapses white space and control characters to single spaces, giving one line."""
    return _SPACE_OR_CONTROL.sub(" ", text).strip()


def replace_control_characters(text: str) -> str:
    """Replaces each control character except tab and line feed by a space, keeping offsets."""
    return _CONTROL.sub(" ", text)


def escape_cell(text: str) -> str:
    """Prefixes an apostrophe to `text` if a spreadsheet would evaluate it as a formula."""
    text = replace_control_characters(text)
    return f"'{text}" if _FORMULA.match(text) else text
