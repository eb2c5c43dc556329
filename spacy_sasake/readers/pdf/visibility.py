"""Deactivates the text objects that a page does not display, before its text is extracted.

Text is visible if drawing it changes the page's pixels. Rendering is slow, so only text whose
graphics state or position could hide it is rendered. A scan's OCR layer stays active.
"""

import ctypes
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import sub
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from .glyphs import bind_unchecked

# Differences in one colour channel, of 255.
_MIN_VISIBLE_CONTRAST, _SAFE_CONTRAST = 30, 80
_PIXELS_PER_POINT, _MAX_BITMAP_SIDE = 2, 2000
# A smaller shape, in points, cannot cover a word.
_MIN_SHAPE_SIDE = 4
# Above this count of (text, shape) pairs, rendering is cheaper than testing each pair.
_MAX_OVERLAP_TESTS = 200_000
_OFF_PAGE_OFFSET = 100_000
_UNPAINTED_MODES = (pdfium.FPDF_TEXTRENDERMODE_INVISIBLE, pdfium.FPDF_TEXTRENDERMODE_CLIP)

Rectangle = Sequence[float]  # left, bottom, right, top, in page space


# These run for every page object, and a page may have thousands.
_get_type = bind_unchecked(pdfium.FPDFPageObj_GetType)
_get_bounds = bind_unchecked(pdfium.FPDFPageObj_GetBounds)
_get_fill_color = bind_unchecked(pdfium.FPDFPageObj_GetFillColor)
_get_render_mode = bind_unchecked(pdfium.FPDFTextObj_GetTextRenderMode)
_get_clip_path = bind_unchecked(pdfium.FPDFPageObj_GetClipPath, pdfium.FPDF_CLIPPATH)
_count_paths = bind_unchecked(pdfium.FPDFClipPath_CountPaths)
_has_transparency = bind_unchecked(pdfium.FPDFPageObj_HasTransparency)
_count_marks = bind_unchecked(pdfium.FPDFPageObj_CountMarks)
_set_is_active = bind_unchecked(pdfium.FPDFPageObj_SetIsActive)
_get_page_object = bind_unchecked(pdfium.FPDFPage_GetObject, pdfium.FPDF_PAGEOBJECT)


@dataclass(slots=True, eq=False)
class _PageObject:
    z_index: int
    handle: Any
    kind: int
    bounds: Rectangle
    color: Sequence[int]
    is_unpainted: bool
    # A clip path, transparency, stroke, optional content group or enclosing form may hide it.
    has_effects: bool


class TextExtent(NamedTuple):
    """The summed length of a page's text objects, in points."""

    visible: float
    unpainted: float


def deactivate_hidden_text(page: pypdfium2.PdfPage, *, keep_unpainted: bool) -> TextExtent:
    """Modifies `page`. `keep_unpainted` treats unpainted text as OCR, even without an image."""
    page.set_rotation(0)
    page_box = page.get_bbox()
    objects: list[_PageObject] = []
    _read_objects(page.raw, objects)
    texts = [item for item in objects if item.kind == pdfium.FPDF_PAGEOBJ_TEXT]
    shapes = [item for item in objects if item.kind != pdfium.FPDF_PAGEOBJ_TEXT]
    on_page = [text for text in texts if _has_overlap(text.bounds, page_box)]
    unpainted = [text for text in on_page if text.is_unpainted]
    kept = list(unpainted if keep_unpainted else _find_ocr_layer(on_page, shapes))
    decided, candidates = {*kept, *unpainted}, list[_PageObject]()
    is_crowded = len(texts) * len(shapes) > _MAX_OVERLAP_TESTS
    for text in on_page:
        if text not in decided:
            (candidates if is_crowded or _is_possibly_hidden(text, shapes) else kept).append(text)
    if len(kept) < len(texts):
        _set_active_state(texts, is_active=False)
        kept += _select_visible(page, candidates) if candidates else ()
        _set_active_state(kept, is_active=True)
        # PDFium skips text that repeats an earlier object in position, even an inactive one.
        for text in set(texts).difference(kept):
            pdfium.FPDFPageObj_Transform(text.handle, 1, 0, 0, 1, _OFF_PAGE_OFFSET, 0)
    return TextExtent(_sum_lengths(kept), _sum_lengths(unpainted))


def _read_objects(parent: Any, objects: list[_PageObject], matrix: Any = None) -> None:
    """Appends the texts and shapes of `parent` in drawing order. A form has a `matrix`."""
    count_objects = pdfium.FPDFFormObj_CountObjects if matrix else pdfium.FPDFPage_CountObjects
    get_object = pdfium.FPDFFormObj_GetObject if matrix else _get_page_object
    box, rgba = (ctypes.c_float * 4)(), (ctypes.c_uint * 4)()
    left, bottom, right, top = (ctypes.byref(box, 4 * index) for index in range(4))
    red, green, blue, alpha = (ctypes.byref(rgba, 4 * index) for index in range(4))
    for index in range(count_objects(parent)):
        handle = get_object(parent, index)
        kind = _get_type(handle)
        if kind == pdfium.FPDF_PAGEOBJ_FORM:
            pdfium.FPDFPageObj_GetMatrix(handle, raw_matrix := pdfium.FS_MATRIX())
            form_matrix = pypdfium2.PdfMatrix.from_raw(raw_matrix)
            _read_objects(handle, objects, form_matrix.multiply(matrix or pypdfium2.PdfMatrix()))
            continue
        _get_bounds(handle, left, bottom, right, top)
        bounds = matrix.on_rect(*box) if matrix else box[:]
        is_text = kind == pdfium.FPDF_PAGEOBJ_TEXT
        if not is_text and min(bounds[2] - bounds[0], bounds[3] - bounds[1]) < _MIN_SHAPE_SIDE:
            continue
        _get_fill_color(handle, red, green, blue, alpha)
        mode = _get_render_mode(handle)
        is_filled = mode == pdfium.FPDF_TEXTRENDERMODE_FILL
        is_unpainted = not rgba[3] if is_filled else mode in _UNPAINTED_MODES
        has_effects = is_text and (bool(matrix) or not is_filled or _has_effects(handle))
        objects.append(
            _PageObject(len(objects), handle, kind, bounds, rgba[:3], is_unpainted, has_effects)
        )


def _has_effects(handle: Any) -> bool:
    # PDFium removes a rectangular clip path from the objects that lie within it.
    if _count_paths(_get_clip_path(handle)) > 0 or _has_transparency(handle):
        return True
    for index in range(_count_marks(handle)):
        mark, name = pdfium.FPDFPageObj_GetMark(handle, index), (ctypes.c_ushort * 3)()
        pdfium.FPDFPageObjMark_GetName(mark, name, ctypes.sizeof(name), ctypes.c_ulong())
        if bytes(name).decode("utf-16-le", "replace") == "OC\0":
            return True
    return False


def _find_ocr_layer(texts: list[_PageObject], shapes: list[_PageObject]) -> list[_PageObject]:
    """Returns the page's main text if it is unpainted on images, or painted and covered by them."""
    images = [shape for shape in shapes if shape.kind == pdfium.FPDF_PAGEOBJ_IMAGE]
    if not images:
        return []
    scan_box = _compute_union(images)
    # A scan may be stored in strips, but logos in opposite corners are no scan.
    if sum(_compute_area(image.bounds) for image in images) < _compute_area(scan_box) / 2:
        return []
    overlapping = [text for text in texts if _has_overlap(text.bounds, scan_box)]
    unpainted = [text for text in overlapping if text.is_unpainted]
    covered = [
        text
        for text in overlapping
        if text.z_index < images[-1].z_index and not (text.is_unpainted or _is_light(text))
    ]
    half_length = _sum_lengths(texts) / 2
    return next((layer for layer in (unpainted, covered) if _sum_lengths(layer) > half_length), [])


def _is_possibly_hidden(text: _PageObject, shapes: list[_PageObject]) -> bool:
    left, bottom, right, top = text.bounds
    # A space has no ink to test.
    if left == right or bottom == top:
        return False
    if text.has_effects or _is_light(text):
        return True
    x, y = (left + right) / 2, (bottom + top) / 2
    for shape in shapes:
        box = shape.bounds
        if box[1] < y < box[3] and box[0] < x < box[2]:
            contrast = max(map(abs, map(sub, shape.color, text.color)))
            is_similar_fill = shape.kind == pdfium.FPDF_PAGEOBJ_PATH and contrast < _SAFE_CONTRAST
            if is_similar_fill or shape.z_index > text.z_index:
                return True
    return False


def _select_visible(page: pypdfium2.PdfPage, texts: list[_PageObject]) -> Iterator[_PageObject]:
    """Compares the page with and without `texts`. All text is inactive before and after."""
    left, bottom, right, top = _compute_intersection(_compute_union(texts), page.get_bbox())
    scale = min(_PIXELS_PER_POINT, _MAX_BITMAP_SIDE / max(right - left, top - bottom, 1))
    width, height = int((right - left) * scale) + 1, int((top - bottom) * scale) + 1
    page_left, _, _, page_top = page.get_bbox()
    offset = (page_left - left) * scale, (top - page_top) * scale
    matrix = pdfium.FS_MATRIX(scale, 0, 0, scale, *offset)
    clip = pdfium.FS_RECTF(0, 0, width, height)

    def render_pixels() -> bytes:
        bitmap = pypdfium2.PdfBitmap.new_native(width, height, pdfium.FPDFBitmap_BGRx)
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
        pdfium.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix, clip, 0)
        return bytes(bitmap.buffer)

    background = render_pixels()
    # Separate passes, so that white text does not count as visible where it overlaps dark text.
    for is_light in {_is_light(text) for text in texts}:
        group = [text for text in texts if _is_light(text) == is_light]
        _set_active_state(group, is_active=True)
        pixels = render_pixels()
        _set_active_state(group, is_active=False)
        for text in group:
            x0, y0, x1, y1 = _compute_intersection(text.bounds, (left, bottom, right, top))
            start, stop = 4 * int((x0 - left) * scale), 4 * math.ceil((x1 - left) * scale)
            rows = range(int((top - y1) * scale), math.ceil((top - y0) * scale))
            spans = (slice(4 * width * row + start, 4 * width * row + stop) for row in rows)
            if any(_has_contrast(pixels[span], background[span]) for span in spans):
                yield text


def _has_contrast(one: Sequence[int], other: Sequence[int]) -> bool:
    differences = map(abs, map(sub, one, other))
    return one != other and any(map(_MIN_VISIBLE_CONTRAST.__le__, differences))


def _is_light(text: _PageObject) -> bool:
    return min(text.color) > 255 - _SAFE_CONTRAST


def _set_active_state(objects: Iterable[_PageObject], *, is_active: bool) -> None:
    for item in objects:
        _set_is_active(item.handle, is_active)


def _sum_lengths(texts: Iterable[_PageObject]) -> float:
    boxes = (text.bounds for text in texts)
    return sum(max(right - left, top - bottom) for left, bottom, right, top in boxes)


def _has_overlap(one: Rectangle, other: Rectangle) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]


def _compute_intersection(one: Rectangle, other: Rectangle) -> Rectangle:
    return (*map(max, one[:2], other[:2]), *map(min, one[2:], other[2:]))


def _compute_area(box: Rectangle) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def _compute_union(objects: list[_PageObject]) -> Rectangle:
    lefts, bottoms, rights, tops = zip(*(item.bounds for item in objects), strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)
