"""Writes small PDFs. Positions are in points, from a page's top left."""

import textwrap

FONTS = {"F": "Helvetica", "B": "Helvetica-Bold", "T": "Times-Roman"}
HEIGHT = 792


def build_raw_pdf(*streams, title="", page_options=b""):
    """Returns a PDF with one page per stream. Code 1 is the ligature fi, as in TeX's output."""
    fonts = "".join(
        f"/{key}<</Type/Font/Subtype/Type1/BaseFont/{name}"
        "/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[1/fi]>>>>"
        for key, name in FONTS.items()
    )
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(streams)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(streams)}/MediaBox[0 0 612 {HEIGHT}]"
        f"/Resources<</Font<<{fonts}>>>>>>".encode(),
        b"<</Title(%s)>>" % _escape_string(title),
    ]
    for stream in streams:
        contents = len(objects) + 2
        objects.append(b"<</Type/Page/Parent 2 0 R/Contents %d 0 R%s>>" % (contents, page_options))
        objects.append(b"<</Length %d>>stream\n%s\nendstream" % (len(stream), stream))
    numbered = b"".join(b"%d 0 obj%s endobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + numbered + b"trailer<</Root 1 0 R/Info 3 0 R>>\n"


def _escape_string(text):
    return text.encode("cp1252").replace(b"(", b"\\(").replace(b")", b"\\)")


def typeset_line(x, y, text, size=10, font="F"):
    return b"BT /%s %g Tf %g %g Td (%s) Tj ET\n" % (
        font.encode(),
        size,
        x,
        HEIGHT - y,
        _escape_string(text),
    )


def typeset_column(x, y, width, *parts, size=10, leading=1.2, gap=0.7, numbered=False):
    """Returns a column of paragraphs. Each part is a text, or a (text, size, font) tuple."""
    stream, number = b"", 0
    for part in parts:
        text, part_size, font = (*part, "F")[:3] if isinstance(part, tuple) else (part, size, "F")
        max_length = int(width / part_size / {"F": 0.48, "B": 0.52, "T": 0.43}[font])
        for row in text.split("\n"):
            for wrapped in textwrap.wrap(row, max_length, break_on_hyphens=False):
                y, number = y + leading * part_size, number + 1
                stream += typeset_line(x - 20, y, str(number), 6) if numbered else b""
                stream += typeset_line(x, y, wrapped, part_size, font)
        y += gap * size
    return stream
