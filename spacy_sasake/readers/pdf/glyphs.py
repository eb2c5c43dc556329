"""Reads a page's characters, bounding boxes and fonts through PDFium."""

import ctypes
import math
from collections import Counter
from collections.abc import Callable
from itertools import repeat
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

MAX_PAGE_CHARACTERS = 200_000
# PDFium's code for a hyphen at the end of a line.
LINE_END_HYPHEN = "\ufffe"
_DIRECTION_SAMPLES = 25

Box = tuple[float, float, float, float]  # left, top, right, bottom, from the page's top left


def bind_unchecked(function: Any, result_type: Any = ctypes.c_int) -> Callable[..., Any]:
    """Rebinds a PDFium `function` without argument conversion, which costs more than the call."""
    binding = ctypes.PYFUNCTYPE(result_type)(ctypes.cast(function, ctypes.c_void_p).value or 0)
    binding.argtypes = None  # type: ignore[assignment]
    return binding


_get_box = bind_unchecked(pdfium.FPDFText_GetLooseCharBox)
_get_code = bind_unchecked(pdfium.FPDFText_GetUnicode)
_get_font = bind_unchecked(pdfium.FPDFText_GetFontInfo)
_get_matrix = bind_unchecked(pdfium.FPDFText_GetMatrix)


class Style(NamedTuple):
    font: str
    size: float
    baseline: float
    is_upright: bool


class Glyphs:
    """A page's characters, rotated so that most are upright. Indices refer to `text`."""

    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self._matrix = (ctypes.c_float * 6)()
        self._font_name = ctypes.create_string_buffer(128)
        # PDFium infers spaces and line breaks reliably only in left-to-right text.
        page.set_rotation(0)
        self._load_text_page(page)
        page_box = page.get_bbox()
        if quarter_turns := self._find_modal_rotation():
            rotation = pypdfium2.PdfMatrix().rotate(90 * quarter_turns)
            for page_object in page.get_objects(max_depth=1):
                page_object.transform(rotation)
            page_box = rotation.on_rect(*page_box)
            self._load_text_page(page)
        self._left, bottom, right, self._top = page_box
        self.width, self.height = right - self._left, self._top - bottom
        self.text = self._read_text()

    def get_boxes(self, indices: list[int]) -> list[Box]:
        """Returns the bounding box of the character at each of `indices`."""
        values = (ctypes.c_float * (4 * len(indices)))()
        pointers = map(ctypes.byref, repeat(values), range(0, 16 * len(indices), 16))
        list(map(_get_box, repeat(self._handle), indices, pointers))
        left, top = self._left, self._top
        boxes = zip(values[0::4], values[1::4], values[2::4], values[3::4], strict=True)
        return [(x0 - left, top - y1, x1 - left, top - y0) for x0, y1, x1, y0 in boxes]

    def get_style(self, index: int) -> Style:
        """Returns the font, size, baseline and orientation of the character at `index`."""
        self._font_name.value = b""
        _get_font(self._handle, index, self._font_name, len(self._font_name), None)
        x, y = ctypes.c_double(), ctypes.c_double()
        pdfium.FPDFText_GetCharOrigin(self._text_page.raw, index, x, y)
        is_upright = abs(self._read_angle(index)) < 10
        a, b, c, d = self._matrix[:4]
        scale = abs(a * d - b * c) / (math.hypot(a, b) or 1)
        size = abs(pdfium.FPDFText_GetFontSize(self._text_page.raw, index)) * scale
        font = self._font_name.value.decode("latin-1").rpartition("+")[2]
        return Style(font, size, self._top - y.value, is_upright)

    def _load_text_page(self, page: pypdfium2.PdfPage) -> None:
        self._text_page = page.get_textpage()
        self._handle = ctypes.byref(self._text_page.raw.contents)
        self._character_count = self._text_page.count_chars()
        if self._character_count > MAX_PAGE_CHARACTERS:
            raise ValueError(f"a page is over the limit of {MAX_PAGE_CHARACTERS:,} characters")

    def _read_text(self) -> str:
        text = self._text_page.get_text_range() if self._character_count else ""
        if len(text) == self._character_count:
            return text
        # get_text_range omitted control codes, which may be ligatures, shifting the indices.
        codes = list(map(_get_code, repeat(self._handle), range(self._character_count)))
        characters = [chr(code) if 0 <= code <= 0x10FFFF else " " for code in codes]
        for index in (index for index, code in enumerate(codes) if code == 2):
            if pdfium.FPDFText_IsHyphen(self._text_page.raw, index):
                characters[index] = LINE_END_HYPHEN
        return "".join(characters)

    def _read_angle(self, index: int) -> float:
        _get_matrix(self._handle, index, self._matrix)
        return math.degrees(math.atan2(self._matrix[1], self._matrix[0]))

    def _find_modal_rotation(self) -> int:
        sample = range(0, self._character_count, self._character_count // _DIRECTION_SAMPLES + 1)
        angles = [self._read_angle(i) for i in sample if _get_code(self._handle, i) > 32]
        quarter_turns = Counter(round(angle / 90) % 4 for angle in angles if math.isfinite(angle))
        return max(quarter_turns, key=quarter_turns.__getitem__, default=0)
