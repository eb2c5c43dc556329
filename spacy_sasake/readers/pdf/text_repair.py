"""Repairs ligatures, accents and hyphenation in text extracted from a PDF."""

import re
import unicodedata
from collections import Counter, defaultdict

from .glyphs import LINE_END_HYPHEN

# Follows a drop capital "A" or "I", which may be a separate word.
DROP_CAP_MARKER = "\u2060"
ACCENTS = {
    "`": "\u0300",
    "´": "\u0301",
    "ˆ": "\u0302",
    "˜": "\u0303",
    "¯": "\u0304",
    "˘": "\u0306",
    "˙": "\u0307",
    "¨": "\u0308",
    "˚": "\u030a",
    "˝": "\u030b",
    "ˇ": "\u030c",
    "¸": "\u0327",
}
# Which letters take each accent. Elsewhere it is an apostrophe, a quotation mark or mathematics.
_ACCENTED = re.compile(
    r"(?<=[^\W\d])`[aeiıou]|´(?!s\b)[aeiıouycnsz]|[ˆ¨¯˚˝][aeiıouy]|˜[ano]|˘[agu]|˙[ezI]"
    r"|ˇ[cdenrstz]|¸[cst]",
    re.IGNORECASE,
)
_PLAIN = (
    {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
    # Adobe's private codes for small capitals and old-style figures.
    | {chr(0xF700 + code): chr(code) for code in [*range(0x30, 0x3A), *range(0x61, 0x7B)]}
    | {LINE_END_HYPHEN: "-", "\u2010": "-", "\u2011": "-"}
)
_NOT_PLAIN = re.compile(f"[{''.join(_PLAIN)}]")
# U+210E is the italic h, which the mathematical block omits.
_MATH_LETTERS = re.compile("[\u210e\U0001d400-\U0001d7ff]+")
_UNKNOWN = r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\uf8ff\ufffd\uffff]"
# Word encodes Calibri's ligatures ti, tt and ft as other letters.
_AMBIGUOUS = f"{_UNKNOWN[:-1]}ƟƩŌ]"
_UNKNOWN_IN_WORD = re.compile(rf"{_AMBIGUOUS}(?:(?<=[a-z].)|(?=[a-z]))")
# Frequent contexts of each ligature; the underscore marks its position.
_LIGATURE_CONTEXTS = {
    "fi": r"\b_(rst|eld|nd|nal|g|lm|lt|le|ve|t|x|b|n[ei]|sh|re)|(ci|ti|ni|si|ri|li|di|pli|ne)_[cet]"
    r"|de_[nc]|con_[rdgn]|pro_[lt]",
    "fl": r"\b_(ow|uo|ui|ux|uct|ex|at|oo|oa|y|ight|am|ag|ank)|in_[ua]|re_[eu]|con_[iu]|rie_y",
    "ff": r"\b(e_[eo]|di_[eur]|a_[eo]|o_|su_e|bu_|sta_|co_e|tra_)|cuto_",
    "ffi": r"(e|su|di|o|tra)_c|a_[nl]",
    "ft": r"\b(a_er|le_\b|shi_|so_|o_en|dri_|dra_|li_)",
    "ti": r"[acpsnu]_(on|ve|es|al\b|ng\b)|\b_(me|ssue)",
    "tt": r"\b(a_(en|ac|ri|em)|pa_er|be_er|li_le|ma_er|se_ing|wri_en|bo_om)",
    "Th": r"\b_(e|is|ese|ere|us|ey)\b",
}
_CONTEXTS = {letters: re.compile(context) for letters, context in _LIGATURE_CONTEXTS.items()}
_COMPOUND_PREFIXES = {"one", "two", "six", "low", "high", "long", "self", "well", "cross", "non"}
_SPLIT_WORD = re.compile(r"(?<![\w-])([\w-]{1,60})[-\u00ad]\n(?=([\w-]{1,60}))")


class TextRepairer:
    """Infers ligature codes and a vocabulary from a paper's whole `text`, with its line breaks."""

    def __init__(self, text: str) -> None:
        self._ligatures = _infer_ligatures(_normalize_characters(text))
        whole_words = _SPLIT_WORD.sub("#", self._repair_characters(text)).lower()
        self._words = set(re.findall(rf"(?<![#{DROP_CAP_MARKER}\w-])[\w-]+", whole_words))
        self._words.update(part for word in [*self._words] for part in word.split("-"))

    def repair_text(self, text: str) -> str:
        """Returns `text` on one line, with characters repaired and hyphenated words joined."""
        text = _SPLIT_WORD.sub(self._join_hyphenated_word, self._repair_characters(text))
        text = text.replace("\u00ad", "")
        if DROP_CAP_MARKER in text:
            text = re.sub(rf"([AI]?){DROP_CAP_MARKER}(\w*)", self._join_drop_capital, text)
        text = re.sub(r"(?<=\w[–—/])\n", "", text)
        return " ".join(re.sub(_UNKNOWN, " ", text).split())

    def _repair_characters(self, text: str) -> str:
        if not text.isascii():
            text = _normalize_characters(text)
            text = _ACCENTED.sub(lambda pair: pair[0][1] + ACCENTS[pair[0][0]], text)
            text = unicodedata.normalize("NFC", re.sub("ı(?=[\u0300-\u030c])", "i", text))
        if self._ligatures:
            text = _UNKNOWN_IN_WORD.sub(lambda code: self._ligatures.get(code[0], code[0]), text)
        return text

    def _join_drop_capital(self, match: re.Match[str]) -> str:
        letter, rest = match.groups()
        is_word = rest.lower() in self._words and (letter + rest).lower() not in self._words
        return f"{letter} {rest}" if letter and is_word else letter + rest

    def _join_hyphenated_word(self, match: re.Match[str]) -> str:
        """Keeps the hyphen if the paper's vocabulary indicates a compound."""
        left, right = match.groups()
        last, first = left.lower().rpartition("-")[2], right.lower().partition("-")[0]
        if last + first in self._words:
            return left
        if first in ("and", "or") and len(last) > 2:
            return f"{left}- "
        are_words = first in self._words and (
            last in _COMPOUND_PREFIXES or (last in self._words and len(last) > 3)
        )
        is_compound = f"{last}-{first}" in self._words or are_words
        is_chain = "-" in left + right and (
            last in self._words or first in self._words or last in ("to", "of", "the", "by")
        )
        is_mixed = left[-1].islower() != right[0].islower() or not (last + first).isalpha()
        return f"{left}-" if is_compound or is_chain or is_mixed else left


def decode_supplementary_characters(text: str) -> str:
    """Joins PDFium's UTF-16 surrogate pairs, and maps mathematical letters to plain ones."""
    if text.isascii():
        return text
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")
    return _MATH_LETTERS.sub(lambda letters: unicodedata.normalize("NFKC", letters[0]), text)


def _normalize_characters(text: str) -> str:
    return _NOT_PLAIN.sub(lambda character: _PLAIN[character[0]], text)


def _infer_ligatures(text: str) -> dict[str, str]:
    """Maps font-specific character codes to ligatures, by a vote of their contexts in `text`."""
    contexts = defaultdict(list)
    for code in _UNKNOWN_IN_WORD.finditer(text):
        before = text[max(code.start() - 5, 0) : code.start()]
        after = text[code.end() : code.end() + 5]
        contexts[code[0]].append(f"{before}_{after}".lower())
    ligatures = {}
    for character, samples in contexts.items():
        votes = Counter(
            letters
            for context in samples[:200]
            for letters, pattern in _CONTEXTS.items()
            if pattern.search(context)
        )
        for letters, vote_count in votes.most_common(1):
            if vote_count >= len(samples[:200]) / 4:
                ligatures[character] = letters
    return ligatures
