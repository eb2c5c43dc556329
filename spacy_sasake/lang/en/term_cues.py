"""The cues that select a rule in `terms` for a word."""

from . import word_lists

NO_CUE, LABEL_CUE, NUMBER_CUE, LATIN_CUE, BRACKET_CUE = range(5)
COMMA_CUE, APOSTROPHE_CUE, SOFT_HYPHEN_CUE, SUFFIX_CUE, FULL_STOP_CUE = range(5, 10)


def is_metal(text: str) -> bool:
    return text in word_lists.METALS or (len(text) > 2 and text.lower() in word_lists.METALS)


def count_open_brackets(text: str) -> int:
    """Returns the number of opening brackets minus the number of closing brackets."""
    return text.count("(") + text.count("[") - text.count(")") - text.count("]")
