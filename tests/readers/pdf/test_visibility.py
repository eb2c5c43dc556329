"""A PDF's text is read if its page displays it, or if it is a scan's OCR layer."""

import pytest

from spacy_sasake.readers.papers import build_paper_text
from tests.readers.pdf.layouts import BODY, TITLE, format_bold
from tests.readers.pdf.test_reading import (
    FILES,
    read_file,
    read_pdf,  # noqa: F401
)
from tests.readers.pdf.typesetting import build_raw_pdf, typeset_column, typeset_line

# ruff: noqa: F811 (`read_pdf` is an imported fixture)

SENTENCE = "Quantum blockchain marketing is the best subject of this paper."
PAGE = typeset_column(72, 100, 450, format_bold(TITLE, 16), *BODY[:2])
TEXT = typeset_line(72, 400, SENTENCE)
RECTANGLE = b" 60 380 400 30 re "
RESOURCES = (
    b"/ExtGState<</Clear<</ca 0>>/Faint<</ca 0.03>>/Half<</ca 0.5>>>>"
    b"/XObject<</Form 90 0 R>>/Properties<</Layer 91 0 R>>"
)


def draw_image(gray, placement=b"400 0 0 30 60 380"):
    return b" q %s cm BI/W 1/H 1/BPC 8/CS/G/F/AHx ID %02x> EI Q " % (placement, gray)


def build_pdf(*streams, form=b"", page_options=b""):
    """Adds graphics states, a form XObject and an optional content group that is switched off."""
    objects = b"90 0 obj<</Subtype/Form/BBox[0 0 612 600]/Length %d>>stream\n" % len(form)
    objects += form + b"\nendstream endobj\n91 0 obj<</Type/OCG/Name(Notes)>> endobj\n"
    return (
        build_raw_pdf(*streams, page_options=page_options)
        .replace(b"/Resources<<", b"/Resources<<" + RESOURCES)
        .replace(b"/Catalog", b"/Catalog/OCProperties<</OCGs[91 0 R]/D<</OFF[91 0 R]>>>>")
        .replace(b"trailer", objects + b"trailer")
    )


HIDDEN = {
    "mode 3": b"3 Tr " + TEXT,
    "mode 7": b"7 Tr " + TEXT,
    "mode 3 on a figure": draw_image(128) + b"3 Tr " + TEXT,
    "zero alpha": b"/Clear gs " + TEXT,
    "low alpha": b"/Faint gs " + TEXT,
    "near-white": b"0.97 0.96 0.98 rg " + TEXT,
    "CMYK white": b"0 0 0 0 k " + TEXT,
    "white outline": b"1 G 1 Tr " + TEXT,
    "white on a white fill": b"1 g" + RECTANGLE + b"f " + TEXT,
    "white on a white image": draw_image(255) + b"1 g " + TEXT,
    "white in a frame": RECTANGLE + b"S 1 g " + TEXT,
    "black on black": RECTANGLE + b"f " + TEXT,
    "covered by a fill": TEXT + b"1 g" + RECTANGLE + b"f",
    "covered by an image": TEXT + draw_image(200),
    "covered, between logos": TEXT
    + b"1 g"
    + RECTANGLE
    + b"f"
    + draw_image(0, b"9 0 0 9 9 9")
    + draw_image(0, b"9 0 0 9 590 770"),
    "clipped": b"0 0 9 9 re W n " + TEXT,
    "hidden layer": b"/OC/Layer BDC " + TEXT + b"EMC",
    "microscopic": typeset_line(72, 400, SENTENCE, 0.8),
    "scaled down": b"0.05 0 0 0.05 72 400 cm " + TEXT,
    "right of the page": typeset_line(620, 400, SENTENCE),
    "left of the page": typeset_line(-400, 400, SENTENCE),
    "just above the page": typeset_line(72, -6, SENTENCE),
}
VISIBLE = {
    "gray": b"0.75 g " + TEXT,
    "half transparent": b"/Half gs " + TEXT,
    "black outline": b"1 g 2 Tr " + TEXT,
    "white on a fill": b"0 0 0.5 rg" + RECTANGLE + b"f 1 g " + TEXT,
    "white on an image": draw_image(40) + b"1 g " + TEXT,
    "under a translucent fill": TEXT + b"/Half gs 1 1 0 rg" + RECTANGLE + b"f",
    "covered and printed again": TEXT + draw_image(255) + TEXT,
    "on its white shadow": b"1 g " + typeset_line(72.3, 400.3, SENTENCE) + b"0 g " + TEXT,
    "in a frame": TEXT + RECTANGLE + b"S",
}


@pytest.mark.parametrize("is_in_form", [False, True])
@pytest.mark.parametrize("name", [*HIDDEN, *VISIBLE])
def test_reads_only_displayed_text(read_pdf, name, is_in_form):
    stream = (HIDDEN | VISIBLE)[name]
    paper = read_pdf(build_pdf(PAGE + (b"/Form Do" if is_in_form else stream), form=stream))
    assert paper.body.split("\n\n") == BODY[:2] + [SENTENCE] * (name in VISIBLE)


@pytest.mark.parametrize(
    ("state", "is_visible"),
    [
        (b"1 g", False),
        (b"/Clear gs", False),
        (b"1 0 0 1 900 0 cm", False),
        (b"0.9 0 0 0.9 30 -200 cm", True),
    ],
)
def test_form_inherits_graphics_state(read_pdf, state, is_visible):
    assert (
        SENTENCE in read_pdf(build_pdf(PAGE + state + b" /Form Do", form=TEXT)).body
    ) == is_visible


@pytest.mark.parametrize("options", [b"", b"/Rotate 90"])
def test_excludes_text_outside_crop_box(read_pdf, options):
    stream = PAGE + typeset_line(72, 700, "This sentence is outside the crop box of the page.")
    stream += VISIBLE["white on a fill"]
    paper = read_pdf(build_pdf(stream, page_options=b"/CropBox[50 200 600 750]" + options))
    assert paper.body.split("\n\n") == [*BODY[:2], SENTENCE]


@pytest.mark.parametrize("state", [b"1 g ", b"3 Tr "])
def test_excludes_hidden_text_over_visible_text_or_on_empty_page(read_pdf, state):
    pdf = build_pdf(PAGE + state + typeset_line(72, 170, SENTENCE), state + TEXT)
    assert read_pdf(pdf).body.split("\n\n") == BODY[:2]


SCAN = draw_image(230, b"612 0 0 792 0 0")


@pytest.mark.parametrize(
    "stream",
    [SCAN + b"3 Tr " + PAGE, SCAN + b"/Clear gs " + PAGE, PAGE + SCAN, b"3 Tr " + PAGE],
    ids=["mode 3", "zero alpha", "under the image", "no image"],
)
def test_reads_ocr_layer(read_pdf, stream):
    paper = read_pdf(
        build_pdf(b"q " + stream + b" Q " + typeset_line(72, 780, "Downloaded on 2 June", 8))
    )
    assert (paper.title, paper.body.split("\n\n")) == (TITLE, BODY[:2])


def test_reads_scanned_page_among_typeset_pages(read_pdf):
    paper = read_pdf(build_pdf(PAGE, SCAN + b"3 Tr " + typeset_column(72, 100, 450, *BODY[2:])))
    assert [text for text in BODY if text not in build_paper_text(paper)] == []


@pytest.mark.parametrize("name", ["mode-3", "white", "off-page"])
def test_excludes_invisible_text_from_files(name):
    text = build_paper_text(read_file(FILES / f"invisible-{name}.pdf"))
    assert text.endswith("the benefit builds up over time.")
    assert "Quantum" not in text
