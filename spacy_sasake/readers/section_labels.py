"""Separates a structured abstract's labels from its sentences where an export fused them."""

import re
from collections import Counter

# These mark an abstract as structured. The other label words also start names and sentences.
_MAIN_WORDS = "abstract|background|introduction|objective|purpose|aim|method|result|conclusion"
_OTHER_WORDS = (
    "analysis|approach|context|criteria|design|discussion|evidence|extraction|finding|funding"
    "|hypothesis|implication|importance|interpretation|intervention|limitation|measure|measurement"
    "|methodology|motivation|outcome|participant|patient|presentation|rationale|registration"
    "|relevance|report|selection|setting|significance|source|subject|summary|synthesis|value"
)
_MODIFIERS = (
    "case|clinical|data|eligibility|key|level|main|material|originality|practical|principal"
    "|research|search|study|trial"
)
_HEAD = rf"(?i:(?:{_OTHER_WORDS}|{_MAIN_WORDS})s?)"
_WORD = rf"(?i:(?:{_OTHER_WORDS}|{_MAIN_WORDS}|{_MODIFIERS})s?)"
_CONJUNCTION = r"(?i:,? (?:and |& |of )?|/)"
_LABEL = re.compile(
    rf"(?:^|(?<=[.?!)\n])|(?<=[.?!] ))(?=[A-Z])(?:Abstract ?(?=[A-Z]))?"
    rf"(?P<label>(?:{_WORD}{_CONJUNCTION}){{0,4}}{_HEAD})"
    r"(?:(?P<space> )(?=[A-Z][a-z]|A )|(?<=[a-z])(?=[A-Z\d])|(?=[A-Z][a-z]|A |\d))"
)
_MAIN_LABEL = re.compile(rf"(?i)\b(?:{_MAIN_WORDS})s?\b")
_UNAMBIGUOUS_LABEL = re.compile("(?i)background|objective|methods|results|conclusion")
# Fast path: most abstracts have no such label.
_HINT = re.compile(
    r"(?:Abstract|Background|Introduction|Objective|Purpose|Aim|Method|Result|Conclusion"
    r"|ABSTRACT|BACKGROUND|INTRODUCTION|OBJECTIVE|PURPOSE|AIM|METHOD|RESULT|CONCLUSION)"
    r"[sS]?(?: ?[A-Z\d]|/| and | & )"
)
# In a text with fused labels, matches an unknown label with no space on either side.
_UNKNOWN_LABEL = re.compile(
    r"(?<=[a-z\d)][.?!])((?=[A-Z])(?:[A-Za-z'’]+ ){0,3}[A-Za-z][a-z]{4,})(?=[A-Z][a-z]|A )"
)
_MIN_SPACED_LABELS = 3


def separate_labels(text: str) -> str:
    """Rewrites "BackgroundSoil is" as "Background: Soil is", the form used for markup headings."""
    if not _HINT.search(text):
        return text
    words = Counter(re.findall(r"\w+", text))
    labels = {
        match.start(): match
        for match in _LABEL.finditer(text)
        # A fused word that recurs is a name, such as "DesignBuilder".
        if match["space"] or words[_get_fused_word(match)] < 2
    }
    is_fused = any(map(_is_conclusive, labels.values()))
    spaced_labels = {match["label"] for match in labels.values() if match["space"]}
    if not is_fused and len(spaced_labels) < _MIN_SPACED_LABELS:
        return text
    text = _LABEL.sub(lambda m: _format_label(m) if m.start() in labels else m[0], text)
    return _UNKNOWN_LABEL.sub(r" \1: ", text) if is_fused else text


def _is_conclusive(match: re.Match[str]) -> bool:
    """Whether this label shows that the text's labels are fused. "AIM2" and "ResultSet" do not."""
    if match["space"] or not match.string[match.end()].isalpha():
        return False
    follows_space = match.string[max(match.start() - 1, 0) : match.start()] == " "
    return bool((_UNAMBIGUOUS_LABEL if follows_space else _MAIN_LABEL).search(match["label"]))


def _get_fused_word(match: re.Match[str]) -> str:
    rest = match.string[match.end() : match.end() + 50]
    return re.split(r"\W", match[0])[-1] + re.split(r"\W", rest)[0]


def _format_label(match: re.Match[str]) -> str:
    space = " " if match.string[max(match.start() - 1, 0) : match.start()].strip() else ""
    return space if match["label"].lower() == "abstract" else f"{space}{match['label']}: "
