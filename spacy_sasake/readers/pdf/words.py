"""Splits a page's characters into words with bounding boxes."""

import re
from itertools import compress
from typing import Any

from .glyphs import LINE_END_HYPHEN, Glyphs
from .text_repair import ACCENTS, DROP_CAP_MARKER

# Not \S: Python counts as spaces some control codes that TeX's fonts use for ligatures.
_WORD = re.compile(rf"[^ \t\r\n\xa0\u2000-\u200b\u202f\u3000{LINE_END_HYPHEN}]+{LINE_END_HYPHEN}?")
_MARKS = "*∗†‡§¶☆⋆✩"
_NOTE_MARK = re.compile(rf"(?:[a-z]{{3}}|[.,;:)?”’])(\d[\d,–−-]{{0,40}}|[{_MARKS}]+)[.,;:]?$")
_MARK_ENDINGS = frozenset("0123456789" + _MARKS)
# Typesetters hide notes in text that is too small to see.
_MIN_HEIGHT = 2.5
# Some typesetters insert a zero-width space after these.
_LIGATURES = ("ff", "fi", "fl", *"ﬀﬁﬂﬃﬄ")
_MAX_ACCENT_DISTANCE = 30


class Words:
    """Parallel lists: each word's text, first index, height, and first and last letter's box."""

    def __init__(self, glyphs: Glyphs) -> None:
        matches = list(_WORD.finditer(glyphs.text))
        self.glyphs = glyphs
        self.texts = [word[0] for word in matches]
        self.starts = [word.start() for word in matches]
        self.first_boxes = glyphs.get_boxes(self.starts)
        self.last_boxes = glyphs.get_boxes([word.end() - 1 for word in matches])
        self.heights = [bottom - top for _, top, _, bottom in self.first_boxes]
        for index, text in enumerate(self.texts):
            if text in ACCENTS:
                self._attach_accent(index)
            elif text.endswith(_LIGATURES):
                self._join_adjacent_words(index, index + 1)
            elif len(text) == 1 and text.isupper():
                self._join_drop_capital(index)
            elif text.rstrip(".,;:")[-1:] in _MARK_ENDINGS:
                self._remove_note_mark(index)
        # A font without metrics gives its small letters their own low boxes.
        is_kept = [
            bool(text)
            and (height > _MIN_HEIGHT or last[2] - first[0] > 1.5 * len(text))
            and max(first[2], last[2]) > 0
            and min(first[0], last[0]) < glyphs.width
            for text, height, first, last in zip(
                self.texts, self.heights, self.first_boxes, self.last_boxes, strict=True
            )
        ]
        columns: Any = self.texts, self.starts, self.first_boxes, self.last_boxes, self.heights
        for values in columns:
            values[:] = compress(values, is_kept)

    def _join_adjacent_words(self, index: int, other: int) -> None:
        if other < len(self.texts):
            gap = self.first_boxes[other][0] - self.last_boxes[index][2]
            if abs(gap) < 0.08 * self.heights[other]:
                self.texts[index], self.texts[other] = self.texts[index] + self.texts[other], ""
                self.last_boxes[index] = self.last_boxes[other]

    def _join_drop_capital(self, index: int) -> None:
        """Joins a drop capital at `index` to the next word."""
        other = index + 1
        if other == len(self.texts) or self.heights[index] < 1.9 * self.heights[other]:
            return
        (_, top, right, bottom), first = self.first_boxes[index], self.first_boxes[other]
        if abs(first[0] - right) < self.heights[other] and top < first[3] < bottom:
            letter, self.texts[index] = self.texts[index], ""
            self.texts[other] = letter + DROP_CAP_MARKER * (letter in "AI") + self.texts[other]

    def _remove_note_mark(self, index: int) -> None:
        """Removes a superscript citation or footnote mark, as in "apoptosis12"."""
        text = self.texts[index]
        if len(text) < 80 and (mark := _NOTE_MARK.search(text)):
            (box,) = self.glyphs.get_boxes([self.starts[index] + mark.start(1)])
            if box[3] < self.first_boxes[index][3] - 0.2 * self.heights[index]:
                self.texts[index] = text[: mark.start(1)] + text[mark.end(1) :]

    def _attach_accent(self, index: int) -> None:
        """Attaches a separate TeX accent to its letter, which PDFium may list words earlier."""
        left, top, right, bottom = self.first_boxes[index]
        middle, accent = (left + right) / 2, ACCENTS[self.texts[index]]
        self.texts[index] = ""
        if index:
            self._join_adjacent_words(index - 1, index + 1)
        for word_index in range(index - 1, max(index - _MAX_ACCENT_DISTANCE, -1), -1):
            first, text = self.first_boxes[word_index], self.texts[word_index]
            if text and first[0] < middle < self.last_boxes[word_index][2] and first[1] < bottom:
                if first[3] > top:
                    self.texts[word_index] = self._insert_accent(word_index, middle, accent)
                return

    def _insert_accent(self, index: int, middle: float, accent: str) -> str:
        start, text = self.starts[index], self.texts[index]
        boxes = self.glyphs.get_boxes([*range(start, start + min(len(text) + 6, 60))])
        letters = [
            box
            for letter, box in zip(self.glyphs.text[start : start + 60], boxes, strict=False)
            if not letter.isspace() and letter not in ACCENTS
        ]
        accent_count = sum(letter in ACCENTS.values() for letter in text)
        offset = sum(box[0] < middle for box in letters) + accent_count
        return text[:offset] + accent + text[offset:]
