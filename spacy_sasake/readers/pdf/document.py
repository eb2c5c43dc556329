"""Opens a PDF and reads its pages and metadata."""

from contextlib import closing, suppress

import pypdfium2

from ..papers import MAX_CHARACTERS
from .glyphs import Glyphs
from .lines import Page, read_page
from .visibility import deactivate_hidden_text

# Higher than MAX_CHARACTERS, because it includes tables and references.
_MAX_PRINTED_CHARACTERS = 2 * MAX_CHARACTERS
# Unpainted text that is this many times as long as the visible text is the document's OCR layer.
_MIN_OCR_RATIO = 5


def read_document(data: bytes) -> tuple[list[Page], dict[str, str]]:
    """Returns the pages and metadata of `data`. Raises ValueError if it is locked or damaged."""
    try:
        with pypdfium2.PdfDocument(data) as document:
            pages, is_unpainted = _read_pages(document, keep_unpainted=False)
            if is_unpainted:
                pages, _ = _read_pages(document, keep_unpainted=True)
            metadata = dict.fromkeys(("Title", "Subject", "doi"), "")
            for key in metadata:
                with suppress(UnicodeError):
                    metadata[key] = document.get_metadata_value(key)[:1000]
            return pages, metadata
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise ValueError("the PDF is locked; save a copy without the password") from error
        raise ValueError("the PDF is damaged") from error


def _read_pages(document: pypdfium2.PdfDocument, keep_unpainted: bool) -> tuple[list[Page], bool]:
    """Also returns whether nearly all of the document's text is unpainted and was left out."""
    pages, size, visible_length, unpainted_length = [], 0, 0.0, 0.0
    for page in document:
        with closing(page):
            extent = deactivate_hidden_text(page, keep_unpainted=keep_unpainted)
            glyphs = Glyphs(page)
            pages.append(read_page(glyphs))
        visible_length += extent.visible
        unpainted_length += extent.unpainted
        size += len(glyphs.text)
        if size > _MAX_PRINTED_CHARACTERS:
            raise ValueError(f"the PDF is over the limit of {_MAX_PRINTED_CHARACTERS:,} characters")
    return pages, unpainted_length > _MIN_OCR_RATIO * visible_length
