import io
import json
import re
import unicodedata

import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_sasake.readers.papers import Paper, build_paper_text
from spacy_sasake.readers.reading import read_inputs
from spacy_sasake.readers.references import find_references
from tests.conftest import ROOT, SHARED, run_extract
from tests.readers.pdf import layouts
from tests.readers.pdf.layouts import ABSTRACT, BODY, KEYWORDS, TITLE, format_bold
from tests.readers.pdf.typesetting import build_raw_pdf, typeset_column, typeset_line

FILES = ROOT / "tests/files/pdf"
PUBLISHED = SHARED / "files/pdf"
MOTHS = "Hedgerow trimming lowers moth abundance on dairy farms"


@pytest.fixture
def read_pdf(tmp_path):
    def read_pdf(pdf):
        (tmp_path / "a.pdf").write_bytes(pdf)
        return read_file(tmp_path / "a.pdf")

    return read_pdf


def read_file(path):
    (item,) = read_inputs([path])
    return item


def test_extract_command_returns_pdf_fields(tmp_path):
    (tmp_path / "a.pdf").write_bytes(layouts.build_layout_pdf("elsevier"))
    (record,) = run_extract(tmp_path / "a.pdf", "--with-text", "--top-n=10")[1]
    assert (record["title"], record["year"], record["doi"]) == (TITLE, 2021, layouts.DOI)
    assert record["author_keywords"] == KEYWORDS
    assert record["text"].startswith(f"{TITLE}. {ABSTRACT}")
    assert any("moth" in phrase["key"] for phrase in record["keyphrases"])


@pytest.mark.parametrize("name", layouts.LAYOUTS)
def test_extracts_parts_from_publisher_layouts(read_pdf, name):
    paper = read_pdf(layouts.build_layout_pdf(name))
    assert (paper.title, paper.abstract, paper.year) == (TITLE, ABSTRACT, 2021)
    assert paper.keywords == (
        KEYWORDS if layouts.LAYOUTS[name] in layouts.LAYOUTS_WITH_KEYWORDS else []
    )
    assert [text for text in paper.body.split("\n\n") if text in BODY] == BODY
    assert not [word for word in [*layouts.EXCLUDED_TEXTS, TITLE] if word in paper.body]
    assert paper.doi == (
        layouts.DOI if layouts.DOI.encode() in layouts.build_layout_pdf(name) else ""
    )


@pytest.mark.parametrize(
    "name", ["masthead", "affiliations", "printed-keywords", *(p.stem for p in FILES.glob("refs*"))]
)
def test_excludes_front_matter_and_references(name):
    paper = read_file(FILES / f"{name}.pdf")
    assert paper.title == MOTHS
    assert "Tall hedgerows held more moths" in paper.body
    assert not re.search("ournal|Email|Canada|Author|Lepidoptera|Quantum", build_paper_text(paper))
    if name == "printed-keywords":
        assert paper.keywords == ["Lepidoptera", "field boundaries", "agri-environment schemes"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("private-use-ligatures", "We made a fluorescent dye that glows inside fibre optics."),
        ("tex-accents", "We fit a Poincaré map to the Schrödinger equation."),
        ("math-italics", "with k-means clustering and compared their β-diversity"),
        ("gaps-inside-words", "degradation of RNA polymerase in yeast"),
        ("rotated", "Overturning Circulation responds to warming, and we use a regional climate"),
        ("double-spaced", "Meridional Overturning Circulation weakens in each run of the regional"),
        ("double-spaced", "the sea surface temperature falls."),
    ],
)
def test_repairs_extracted_characters(name, text):
    assert text in build_paper_text(read_file(FILES / f"{name}.pdf"))


def test_repairs_ligatures_hyphens_and_superscript_citations(read_pdf):
    rows = ["We study text classi\x01cation with graph ker-", "nels and with an end-to-"]
    rows += ["end training of the sparse model for the two-", "class case of class labels in CO2."]
    stream = b"".join(typeset_line(72, 300 + 12 * n, row) for n, row in enumerate(rows))
    stream += b"BT /F 10 Tf 72 400 Td (It is like apoptosis) Tj /F 6 Tf 4 Ts (12,13) Tj "
    stream += b"/F 10 Tf 0 Ts ( in all of the cells that we saw.) Tj ET"
    assert read_pdf(build_raw_pdf(stream)).body == (
        "We study text classification with graph kernels and with an end-to-end training of the "
        "sparse model for the two-class case of class labels in CO2.\n\n"
        "It is like apoptosis in all of the cells that we saw."
    )


def test_removes_zero_width_space_after_ligature(read_pdf):
    stream = b"BT /F 10 Tf 72 400 Td [(It is a signi\x01 ) 278 (cant gain for staff there.)] TJ ET"
    assert read_pdf(build_raw_pdf(stream)).body == "It is a significant gain for staff there."


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_rotated_page_returns_same_paper(read_pdf, degrees):
    rotation = pypdfium2.PdfMatrix().rotate(degrees)
    document = pypdfium2.PdfDocument(layouts.build_layout_pdf("ieee"))
    for page in document:
        pypdfium2.raw.FPDFPage_TransFormWithClip(page, rotation.to_raw(), None)
        page.set_mediabox(*rotation.on_rect(0, 0, 612, 792))
    document.save(rotated := io.BytesIO())
    assert read_pdf(rotated.getvalue()) == read_pdf(layouts.build_layout_pdf("ieee"))


def test_reads_columns_from_left_to_right(read_pdf):
    blocks = [(320, 200, "Third"), (72, 200, "First"), (72, 240, "Second"), (320, 240, "Last")]
    stream = b"".join(
        typeset_column(x, y, 200, f"{word} of the paragraphs\nends on this line.")
        for x, y, word in blocks
    )
    openings = [text.split()[0] for text in read_pdf(build_raw_pdf(stream)).body.split("\n\n")]
    assert openings == ["First", "Second", "Third", "Last"]


def test_joins_paragraph_across_table_and_caption(read_pdf):
    offset = BODY[0].index("that trimming")
    cells = b"".join(
        typeset_line(72 + n % 5 * 60, 140 + n // 5 * 10, f"{n}.5", 8) for n in range(20)
    )
    caption = "Table 1. The moths that were caught on each of the farms."
    second = (
        typeset_column(72, 100, 400, (caption, 8))
        + cells
        + typeset_line(72, 190, "y = 2x + 1/n (3)")
    )
    second += typeset_column(72, 220, 400, BODY[0][offset:], BODY[1])
    paper = read_pdf(build_raw_pdf(typeset_column(72, 600, 400, BODY[2], BODY[0][:offset]), second))
    assert paper.body.split("\n\n") == [BODY[2], BODY[0], caption, BODY[1]]


@pytest.mark.parametrize(
    "text",
    [
        "Abstract algebra is the study of structures, and it is the subject of this short paper.",
        "Keywords are chosen by authors, who may or may not be good at choosing them.",
        "Received Signal Strength is a cheap measure of distance, and we used it on every farm.",
        "The maps were downloaded from the national archive in 2019, and they cover every farm.",
        "Most of the photographs are under a Creative Commons licence, which lets anyone count the "
        "moths in them again, and we think that this is the reason why they are so widely used.",
        "This work was approved by the farmers, who let us set traps along all of their hedges.",
        "This paper is organised by season, and this work is distributed over three summers.",
        "Smith (2001), Jones et al. (2004) and Lee (2010) all found that E. coli is rare in moths.",
    ],
)
def test_keeps_prose_that_resembles_labels_or_notices(read_pdf, text):
    paper = read_pdf(
        build_raw_pdf(typeset_column(72, 100, 450, format_bold(TITLE, 16), BODY[0], text, BODY[1]))
    )
    assert (paper.body, paper.keywords) == (f"{BODY[0]}\n\n{text}\n\n{BODY[1]}", [])


@pytest.mark.parametrize("name", ["licence", "cover-sheet", "editor"])
def test_excludes_publication_details_from_files(name):
    paper = read_file(FILES / f"front-{name}.pdf")
    assert paper.abstract.endswith("raised wheat yield in every season.")
    assert paper.body.startswith("1 Introduction")
    assert paper.body.endswith("the benefit builds up over time.")


@pytest.mark.parametrize(
    "statement",
    [
        "This article is made freely available under a CC BY-NC licence, and anyone may share it.",
        "Content from this work may be used under the terms of the Creative Commons licence.",
        "This manuscript has been accepted for publication in a journal, and it may still change.",
        "This is the peer reviewed version of an article that was later printed in a journal.",
        "The associate editor coordinating the review of this manuscript was Kim Example.",
    ],
)
@pytest.mark.parametrize("separator", [" ", "\n"])
def test_excludes_publication_statements(read_pdf, statement, separator):
    parts = (
        format_bold("Abstract"),
        ABSTRACT + separator + statement,
        format_bold("Introduction"),
        BODY[0],
    )
    paper = read_pdf(
        build_raw_pdf(typeset_column(72, 100, 450, format_bold(TITLE, 16), *parts, statement))
    )
    assert (paper.abstract, paper.body) == (ABSTRACT, f"Introduction\n\n{BODY[0]}")


def test_keeps_abstract_about_funding():
    abstract = read_file(FILES / "abstract-as-note.pdf").abstract
    assert abstract.startswith("Research grants shape what young scientists study.")


@pytest.mark.parametrize(
    ("text", "is_abstract"),
    [
        (
            "Editors decide which authors are cited. We read the copyright terms of sixty journals "
            "and found that Creative Commons licences raise citation counts. Creative Commons "
            "terms also helped authors who had no grants.",
            True,
        ),
        (
            "We thank the editor and three referees for their comments on an earlier draft of the "
            "paper. The field work was funded by a grant from the council, and the authors are "
            "grateful to the farmers for their help.",
            False,
        ),
    ],
)
def test_distinguishes_small_font_abstract_from_note(read_pdf, text, is_abstract):
    page = typeset_column(
        72, 100, 450, format_bold(TITLE, 16), (text, 8), format_bold("1 Introduction"), *BODY
    )
    assert read_pdf(build_raw_pdf(page)).abstract == (text if is_abstract else "")


def test_treats_redundant_first_page_as_cover_sheet(read_pdf):
    front = format_bold(TITLE, 16), format_bold("Abstract"), ABSTRACT
    terms = "Items in the repository may be read and printed for private study by anyone."
    paper = typeset_column(72, 100, 450, *front, format_bold("1 Introduction"), *BODY)
    assert read_pdf(build_raw_pdf(typeset_column(72, 300, 400, *front, terms), paper)) == read_pdf(
        build_raw_pdf(paper)
    )
    assert BODY[0] in build_paper_text(
        read_pdf(build_raw_pdf(typeset_column(72, 300, 400, *front, BODY[0], terms), paper))
    )


def test_distinguishes_sections_from_structured_abstract(read_pdf):
    headings = ["Introduction", "Methods", "Results", "Conclusions"]
    sections = [
        part for pair in zip(map(format_bold, headings), BODY, strict=True) for part in pair
    ]
    for front, abstract in [([format_bold("Abstract"), ABSTRACT], ABSTRACT), ([], "")]:
        paper = read_pdf(
            build_raw_pdf(typeset_column(72, 100, 450, format_bold(TITLE, 16), *front, *sections))
        )
        assert paper.abstract == abstract
        assert paper.body.split("\n\n")[1::2] == BODY


@pytest.mark.parametrize(
    ("ending", "kept"),
    [
        ("© 2021 Imaginary Ltd. All rights reserved.", ""),
        ("Imag Ecol 2021;12:17–29.", ""),
        ("(JEL Q15, Q57)", ""),
        ("In 2019, 45 farms agreed.", " In 2019, 45 farms agreed."),
    ],
)
def test_removes_trailing_notice_from_abstract(read_pdf, ending, kept):
    page = typeset_column(
        72, 100, 450, format_bold(TITLE, 16), f"Abstract. {ABSTRACT} {ending}", "1 Introduction"
    )
    assert read_pdf(build_raw_pdf(page)).abstract == ABSTRACT + kept


@given(
    label=st.sampled_from(["Keywords: ", "KEY WORDS ", "Index Terms—", "Key words and phrases. "]),
    separator=st.sampled_from([", ", "; ", " · ", " • ", " | ", " – ", "\n"]),
    width=st.integers(170, 450),
    keywords=st.permutations(KEYWORDS),
)
def test_extracts_keywords_with_any_label_and_separator(
    read_pdf, label, separator, width, keywords
):
    page = typeset_column(72, 100, 450, format_bold(TITLE, 16), f"Abstract: {ABSTRACT}")
    page += typeset_column(
        72, 230, width + 100 * (separator == "\n"), label + separator.join(keywords)
    )
    assert read_pdf(build_raw_pdf(page + typeset_column(72, 330, 450, *BODY))).keywords == keywords


@pytest.mark.parametrize("heading", ["References", "7. BIBLIOGRAPHY", "Literature cited", None])
@pytest.mark.parametrize("style", ["NUMBERED", "VANCOUVER", "PHYSICS", "APA", "CHICAGO"])
def test_find_references_returns_only_list_indices(heading, style):
    entries = [heading] * bool(heading) + getattr(layouts, style)
    before, after = ["Contents", "References", *BODY[:2]], ["Field sites", *BODY[2:]]
    assert find_references([*before, *entries, *after]) == set(range(4, 4 + len(entries)))


def test_markdown_keeps_section_after_references(tmp_path):
    text = "# Corals\n\n## References\n\n1. Doe. Reefs. 2001.\n\n## Sites\n\nTwo reefs."
    (tmp_path / "a.md").write_text(text)
    body = build_paper_text(read_file(tmp_path / "a.md"))
    assert "Doe" not in body
    assert body.endswith("Sites\n\nTwo reefs.")


def test_rejects_scanned_damaged_and_locked_pdfs(read_pdf):
    stamp = typeset_line(72, 780, "This content downloaded on 2 June 2024", 8)
    assert "if it is a scan" in read_pdf(build_raw_pdf(b"0 0 9 9 re f")).message
    assert (
        "if it is a scan"
        in read_pdf(build_raw_pdf(layouts.typeset_hal()[0], stamp, stamp, stamp)).message
    )
    assert "damaged" in read_pdf(b"%PDF-1.4\n1 0 obj").message
    lock = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%s)>>/Root" % (b"a" * 32, b"b" * 32)
    assert "locked" in read_pdf(build_raw_pdf(stamp).replace(b"/Root", lock)).message


PIECES = [
    "Abstract",
    "Keywords:",
    "References",
    "Results",
    "A",
    "´",
    "1",
    "-",
    " ",
    "\x01",
    "\x1c",
    BODY[0],
]


@given(
    lines=st.lists(
        st.tuples(
            st.integers(-50, 700),
            st.integers(-50, 900),
            st.lists(st.sampled_from(PIECES), max_size=3).map("".join),
            st.sampled_from([0, 1, 10, 10, 30]),
        )
    ),
    damage=st.lists(st.tuples(st.integers(0, 900), st.binary(max_size=3)), max_size=2),
)
def test_random_pdf_returns_paper_or_failure(read_pdf, lines, damage):
    pdf = build_raw_pdf(b"".join(typeset_line(*arguments) for arguments in lines))
    for offset, replacement in damage:
        pdf = pdf[:offset] + replacement + pdf[offset + 1 :]
    item = read_pdf(pdf)
    assert (
        build_paper_text(item)
        if isinstance(item, Paper)
        else re.match("the PDF (is|has)", item.message)
    )


def normalize_text(text):
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).lower())


@pytest.mark.skipif(not PUBLISHED.exists(), reason="the published PDFs are not in ../shared")
def test_published_papers_match_expected_parts():
    missed_keywords = []
    for key in map(json.loads, (PUBLISHED / "key.jsonl").read_text("utf-8").splitlines()):
        paper = read_file(PUBLISHED / key["file"])
        text, abstract = normalize_text(build_paper_text(paper)), normalize_text(paper.abstract)
        assert normalize_text(paper.title) == normalize_text(key["title"])
        assert bool(abstract) == bool(key["abstract_start"]), key["file"]
        assert abstract.startswith(normalize_text(key["abstract_start"]))
        assert abstract.endswith(normalize_text(key["abstract_end"]))
        assert [piece for piece in key["body"] if normalize_text(piece) not in text] == []
        assert [piece for piece in key["not_text"] if normalize_text(piece) in text] == []
        missed_keywords += set(map(normalize_text, key["keywords"])) - set(
            map(normalize_text, paper.keywords)
        )
    # A scan's text layer has an apostrophe for the comma between two.
    assert len(missed_keywords) <= 2
