"""Removes the copyright notices that publishers and databases add to an abstract.

A notice starts with a fixed phrase and extends over sentences that contain only names and
`_NOTICE_WORDS`. Sentences about copyright, and prose after a notice, are kept.
"""

# ruff: noqa: SIM905 (word lists are shorter as split strings)

import re
from itertools import islice

_HINTS = (
    "©|Ⓒ|ⓒ|(c)|(C)|opyright|OPYRIGHT|ights reserved|ights Reserved|IGHTS RESERVED|Published "
    "|ABSTRACT FROM|ccess article|Open Access|icense|icence|Creative Commons|CC BY|CC-BY"
    "|overnment work|public domain| Ltd| Inc.|B.V.|The Author|Society|Press.|Publishers"
).split("|")
_FIXED_NOTICE = re.compile(
    r" ?(\[ABSTRACT FROM (AUTHOR|PUBLISHER)S?\]"
    r"|\[Copyright &y& Elsevier\]"
    r"|Copyright of .{1,900}?\(Copyright applies to all Abstracts\.?\)\.?"
    r"|Copyright of .{1,300}? is the property of .{1,300}? content may not be copied.{0,700}"
    r"|\((?i:Psyc\w+ Database Record) [^()]{0,20}(\(c\)|©)[^()]{0,80}\)\.?)"
)
_YEAR = r"(?:19|20)\d\d(?!\d)"
_DOCUMENT = "(?:article|work|chapter|paper|book|manuscript|preprint|study|content|journal)"
_NOTICE_START = re.compile(
    r"[(\[]?(?:"
    r"(?P<sign>(?:(?:Crown |Published \d{4}\. )?(?i:copyright):? ?)?[©Ⓒⓒ])"
    r"|This journal is (?:©|\([cC]\))"
    rf"|(?:Crown )?(?:Copyright|COPYRIGHT):? (?:\([cC]\)|(?:[A-Z][\w.,&()-]* ){{0,6}}\(?{_YEAR})"
    rf"|\([cC]\) ?(?:{_YEAR}|The Author|(?:[A-Z][\w.,&-]* ){{1,6}}{_YEAR})"
    # The sign may have been lost or garbled.
    rf"|(?:[^\0-\x7f] ?)?{_YEAR},? (?=[^.]{{0,80}}(?:\.\w\.|\.) (?i:All rights reserved))"
    r"|Published by (?:Elsevier|Oxford|Wiley|John Wiley|BMJ|Springer|AIP|Cambridge|Informa|Wolters)"
    r"|(?i:All rights reserved)\b(?=\.|$)"
    r"|U\.?S\.? Government work not protected"
    r"|This is an [Oo]pen[ -][Aa]ccess article\b"
    # A licence statement, which may contain any words.
    rf"|(?P<terms>(?:(?:Published {_YEAR}|Open Access)[.:]? ?)?"
    rf"(?:Th(?:is|e) (?i:open.access )?{_DOCUMENT} (?:is|was|has been)|This is) "
    rf"(?:(?:[\w-]+ ){{0,4}}(?:{_DOCUMENT}|licen[cs]ed|distributed|published|available|released)"
    r" under [^.]{0,50}?(?:Creative Commons|CC[ -]?(?:BY|0)|[Ll]icen[cs]e\b)"
    r"|protected by copyright|an? U\.?S\.? [Gg]overnment work"
    r"|[\w. ]{0,90}?in the public domain in the U))"
    # These also start prose, so they match only if the notice extends to the end of the text.
    r"|(?P<weak>C(?i:opyright):? (?:held |remains with )?(?:by )?(?:the [Aa]uthor|[A-Z])"
    r"|\([cC]\) [A-Z]|(?:Published|Licen[cs]ed|Distributed) (?:by|under|with)\b|Licensee\b"
    rf"|Published {_YEAR}|Open Access\b|Creative Commons|CC[ -]BY"
    rf"|{_YEAR},? (?=[^.]{{0,80}}\b(?:Ltd|Inc|B\.V|GmbH|The Author|Society|Press|Publish))"
    r")"
    r")"
)
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\bCo)(?<!\bSt)[.!?][)\]]?(?:\s+|$|(?=[A-Z][a-z]))|\n\s*|$"
    # Scopus prepends the notice to the abstract without a sentence boundary.
    r"|(?:B\.V\.|S\.A\.|Ltd|GmbH|LLC|IEEE|AG|SAS|Authors?(?:\(s\))?|Society|Press)"
    r"\s?(?=[A-Z][a-z]*[ ,:-]+[a-z]|[A-Z][a-z]+:)"
)
# A sentence with one of these phrases continues a notice.
_BOILERPLATE = re.compile(
    r"(?i)for permissions?\b|\bre-?use permitted|commercial re-?use|permits unrestricted"
    r"|rights (are )?reserved|unless otherwise (expressly )?stated|peer.review under"
    r"|derechos reservados|droits réservés|direitos reservados|rechte vorbehalten"
    r"|copy of this licen[cs]e|use of this material is permitted|must be obtained for all other"
    r"|^(this is an open.access article|published|licensed|distributed) (\w+ )?under"
)
# These also continue a notice, except before the abstract, which may discuss them.
_LEGAL_TERM = re.compile(
    r"(?i)creative ?commons|\bCC[ -]BY\b|government work|public domain in the"
    r"|copyright (protection|holder)|exclusive licen[cs]e"
)
_SECTION_LABEL = re.compile(r"(?!Licen|Copyright|Publi)[A-Z]\w+(?: \w+){0,2}: ")
_NOTICE_WORDS = frozenset(
    "access article author authors behalf copyright distributed employer employers exclusive "
    "group held journal licence license licensee open owner part permissions protected published "
    "publishing reserved rights terms their this trading under with hosting licensed services "
    "compilation licensing attribution permission remains".split()
)
_WORD = re.compile(r"(?<![\w/.@-])[^\W\d_]{4,}(?![\w/@]|\.\w)")
_MAX_SENTENCE_LENGTH = 600
_MAX_NOTICE_CHARACTERS = 2000
_MAX_NOTICES = 1000


def remove_copyright_notices(text: str) -> str:
    if not any(hint in text for hint in _HINTS):
        return text
    text = _FIXED_NOTICE.sub("", text)
    kept, position = [], 0
    for match in islice(_NOTICE_START.finditer(text), _MAX_NOTICES):
        start = match.start()
        if start < position or not _is_notice_start(text, match):
            continue
        if (end := _find_notice_end(text, match)) > start:
            kept.append(text[position:start])
            position = end
    return "".join(kept) + text[position:]


def _is_dated_sign(match: re.Match[str]) -> bool:
    after = match.string[match.end() : match.end() + 10]
    return bool(match["sign"] and re.match(rf"\s*{_YEAR}", after))


def _is_notice_start(text: str, match: re.Match[str]) -> bool:
    """Requires a sentence start: "Matlab© code" and "(b) 12 rats, (c) 2000 mice" are prose."""
    before = text[max(match.start() - 10, 0) : match.start()].rstrip(" ")
    return not before or before[-1] in '.?!)]"”\n' or _is_dated_sign(match)


def _find_notice_end(text: str, match: re.Match[str]) -> int:
    """Returns the offset after the notice, or `match.start()` if `match` starts prose."""
    start = position = match.start()
    # After "(b)", a "(c)" is a list item.
    is_list_item = match[0][0] == "(" and "(b)" in text[max(start - 2000, 0) : start].lower()
    if match["weak"] and (not start or is_list_item):
        return start
    while position < min(len(text), start + _MAX_NOTICE_CHARACTERS):
        search_start = max(position + 1, match.end() if match["terms"] else 0)
        end = _SENTENCE_END.search(text, search_start, position + _MAX_SENTENCE_LENGTH)
        if end is None or end.end() == position + _MAX_SENTENCE_LENGTH:
            break
        if not _is_notice_sentence(text[position : end.end()], match, position == start):
            break
        position = end.end()
        # Stop at a line break: a heading also consists of capitalized words.
        if "\n" in end[0]:
            return position - len(end[0]) + end[0].index("\n")
    return start if match["weak"] and position < len(text) else position


def _is_notice_sentence(sentence: str, match: re.Match[str], is_first: bool) -> bool:
    words = _WORD.findall(sentence)
    prose_word_count = sum(not word[0].isupper() and word not in _NOTICE_WORDS for word in words)
    if is_first and (match["terms"] or match["weak"]):
        return bool(match["terms"]) or not prose_word_count
    has_legal_term = (is_first or match.start()) and _LEGAL_TERM.search(sentence)
    if has_legal_term or _BOILERPLATE.search(sentence):
        return True
    if is_first:
        return prose_word_count <= (2 if _is_dated_sign(match) else 0)
    return not prose_word_count and not _SECTION_LABEL.match(sentence)
